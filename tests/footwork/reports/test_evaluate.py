"""`footwork evaluate`: its table, its JSON and its page."""

import json
from contextlib import redirect_stdout
from io import StringIO
from math import nan

import numpy as np
import pytest

from footwork.cli import main
from footwork.evaluation.comparison import write_comparison
from footwork.evaluation.figures import COVERS, FIGURES
from footwork.evaluation.results import Result
from mocap.clip import Clip, DataSet, Gait, Labels
from mocap.dataset.file import write_set
from tests.footwork.reports.sources import (
    ODD,
    legend_of,
    lines_of,
    plots_of,
    read_page,
    rows_of,
    section,
    text_of,
    use_puppets,
    values_of,
)
from tests.puppets import biped, glide

SHORT = ODD.removesuffix(".h5")


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("controllers")
    with pytest.MonkeyPatch.context() as patch:
        use_puppets(patch)
        patch.chdir(path)
        (path / "slow.h5").write_bytes(bytes(250_000))
        (path / ODD).touch()
        yield path


@pytest.fixture(scope="module")
def printed(folder):
    with redirect_stdout(StringIO()) as output:
        assert main(["evaluate", "slow.h5", ODD, "--report", "page.html"]) == 0
    return output.getvalue()


@pytest.fixture(scope="module")
def page(folder, printed):
    return read_page(folder / "page.html")


def tables_of(page):
    return {table.find(".//h3").text: table for table in section(page, "Courses")}


def plot_of(page, caption):
    return next(plot for plot in plots_of(page) if plot[0].text == caption)


def test_json_has_each_controller_and_the_capture(capsys, folder):
    labels = Labels(np.ones((120, 2), bool), np.zeros(120), np.full(120, Gait.WALK))
    write_set(DataSet(biped(), [Clip("a", biped(), glide(120).poses, 60, labels)]), folder / "set.h5")
    assert main(["evaluate", "slow.h5", "--json", "--data", "set.h5"]) == 0
    slow, capture = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (slow["name"], capture["kind"]) == ("slow.h5", "mocap")
    assert list(slow["figures"]) == ["stand", "walk", "run", "turns", "agile", "strafe", "path", "hills", "cost"]
    assert slow["figures"]["cost"]["size_mb"] == 0.25
    assert slow["figures"]["run"]["skate_cm_s"] == pytest.approx(300, rel=0.01)
    assert capture["figures"]["walk"]["speed_m_s"] == pytest.approx(1.2)


def test_the_table_and_the_page_keep_names_as_text(printed, page):
    head, *lines = printed.splitlines()
    starts = next(line for line in lines if "start" in line).split()[-2:]
    assert head.endswith(ODD) and np.allclose(np.array(starts, float), np.log(5) * np.array([0.4, 0.2]), atol=0.04)
    assert not any(part.tag in ("b", "script") or {"src", "href"} & set(part.attrib) for part in page.iter())
    captions = [caption.text for caption in page.iter("figcaption")]
    assert (captions.count(f"{SHORT}: walk"), captions.count("slow: walk")) == (2, 1)  # only one has experts


def test_the_page_names_its_sources_and_defines_each_figure_and_course(page):
    sources = [each.text for each in page.find(".//div[@id='source']").iter("li")]
    assert sources == ["slow: slow.h5", f"{SHORT}: {ODD}, which is undertrained: it had one step"]
    defined = {label: cells[0].text for label, cells in rows_of(section(page, "Figures")).items()}
    for table in tables_of(page).values():
        assert table.find(".//h3").tail
        for label in rows_of(table):
            name, _, arrow = label.partition("\u00a0")
            assert defined[name].endswith("Lower is better.") == (arrow == "↓")


def test_the_page_says_what_each_figure_covers_and_what_is_noise(page):
    rows = {label: [cell.text for cell in cells[1:]] for label, cells in rows_of(section(page, "Figures")).items()}
    assert rows["skate, cm/s"][0].startswith("The steady part") and rows["skate, cm/s"][1] == "Up to 0.5 cm/s, or 30%"
    assert rows["speed, m/s"][1] == "Not ranked" and COVERS.keys() == FIGURES.keys()
    captions = {name: table.find(".//h3").tail for name, table in tables_of(page).items()}
    assert "12 s, and is steady from 2.5 to 9 s" in captions["walk"] and "the whole run" in captions["turns"]


def test_neither_the_page_nor_the_json_holds_a_folder_that_they_do_not_need(folder, capsys, monkeypatch):
    monkeypatch.setattr("footwork.evaluation.results.courses", lambda leg_length: [])
    files = [folder / "old" / "a.h5", folder / "new" / "a.h5", folder / "slow.h5"]
    for file in files[:2]:
        file.parent.mkdir()
        file.touch()
    assert main(["evaluate", *map(str, files), f"../{folder.name}/{ODD}", "--json", "--report", "paths.html"]) == 0
    assert [each["name"] for each in json.loads(capsys.readouterr().out)] == ["old/a.h5", "new/a.h5", "slow.h5", ODD]
    assert folder.name not in (folder / "paths.html").read_text("utf-8")


def test_the_better_controller_is_marked_and_named_at_the_top(page):
    walk = rows_of(tables_of(page)["walk"])
    assert [cell.get("class") for cell in walk["start, s\u00a0↓"]] == [None, "better"]
    assert [cell.get("class") for cell in walk["facing error, degrees\u00a0↓"] + walk["speed, m/s"]] == [None] * 4
    slow, quick, _ = map(text_of, section(page, "Summary").iter("li"))
    assert quick.startswith(f"{SHORT} is better in: start (walk, run,") and "start" not in slow


@pytest.mark.parametrize(
    ("key", "values", "marked"),
    [
        ("start_s", [0.5, 0.7], [0]),
        ("start_s", [0.52, 0.53], []),
        ("start_s", [0.52, 0.9, 0.53], [0, 2]),
        ("sink_cm", [0.001, 0.03], []),
        ("pop_mm", [100, 110], []),
        ("success_percent", [60, 100], [1]),
        ("start_s", [nan, 3], [1]),
        ("start_s", [nan, nan], []),
        ("start_s", [None, 0.5], []),
        ("liveliness_cm_s", [0, 90], []),
    ],
)
def test_a_value_is_marked_only_if_another_is_worse_by_more_than_noise(key, values, marked):
    assert np.flatnonzero(FIGURES[key].winners(values)).tolist() == marked


@pytest.mark.parametrize(
    ("names", "heads"),
    [
        (["a/long/way/down/old.h5", "new.h5"], ["old", "new"]),
        (["a/model.h5", "b/model.h5"], ["#1", "#2"]),
        (["a_very_long_name.h5", "b.h5"], ["#1", "#2"]),
    ],
)
def test_columns_have_short_names_of_their_own_and_the_capture_does_not_compete(folder, names, heads):
    results = [Result(name, "controller", {"walk": {"skate_cm_s": 9}}) for name in names]
    results.append(Result("set.h5", "mocap", {"walk": {"skate_cm_s": 1}}))
    write_comparison(results, folder / "names.html")
    page = read_page(folder / "names.html")
    assert [head.text for head in tables_of(page)["walk"].findall(".//thead//th")[1:]] == [*heads, "mocap"]
    assert f"{heads[0]}: {names[0]}" in text_of(page) and not page.findall(".//td[@class='better']")


def test_a_frozen_pose_is_not_the_smoother_controller(folder):
    each = {"frozen": (0.1, 0.0), "smooth": (90, 0.4), "rough": (80, 3.0)}
    results = [Result(k, "controller", {"walk": {"liveliness_cm_s": a, "jitter_mm": b}}) for k, (a, b) in each.items()]
    write_comparison(results, folder / "frozen.html")
    cells = rows_of(tables_of(read_page(folder / "frozen.html"))["walk"])["jitter, mm\u00a0↓"]
    assert [cell.get("class") for cell in cells] == [None, "better", None]


def test_every_line_is_in_its_legend_and_none_hides_another(page):
    plots = [plot for name in ("Paths", "Speeds", "Sliding", "Expert weights") for plot in section(page, name)]
    for plot in plots:
        assert {stroke for stroke, _ in lines_of(plot)} == set(legend_of(plot).values())
    for plot in plots[:-2]:
        (_, _, under), (_, _, over) = (legend_of(plot)[name] for name in ("slow", SHORT))
        assert under is None and over is not None
    assert list(legend_of(plots[-1])) == ["expert 1", "expert 2", "expert 3"]


@pytest.mark.parametrize("course", ["walk", "run"])
def test_the_plots_agree_with_the_table(page, course):
    rows, late = rows_of(tables_of(page)[course]), 1.5 / 60  # the table counts to the end of a whole frame
    for column, name in enumerate(("slow", SHORT)):
        start, stop, skate = (float(rows[f"{x}\u00a0↓"][column].text) for x in ("start, s", "stop, s", "skate, cm/s"))
        times, speeds = values_of(plot_of(page, f"{course}, speed"), name)
        shares, rising = speeds / float(rows["speed, m/s"][column].text), times < 3
        assert np.interp(0.8, shares[rising], times[rising]) - 1 == pytest.approx(start - late, abs=0.015)
        assert np.interp(-0.2, -shares[times > 9], times[times > 9]) - 9 == pytest.approx(stop - late, abs=0.015)
        times, skates = values_of(plot_of(page, f"{course}, skate"), name)
        assert skates[(times > 3) & (times < 9)] == pytest.approx(skate, rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["slow.h5", "absent.h5"], "absent.h5: no such file"),
        (["slow.h5", "--data", "slow.h5"], "not a Footwork"),
    ],
)
def test_bad_arguments_get_one_line(capsys, arguments, cause):
    assert main(["evaluate", *arguments]) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
