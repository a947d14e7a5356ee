"""The page that `footwork preprocess --report` writes, and its coverage map."""

import os
from dataclasses import replace

import numpy as np
import pytest

from footwork.cli import main
from mocap.dataset.coverage import coverage, gaps
from mocap.dataset.pipeline import preprocess
from tests.footwork.reports.sources import legend_of, lines_of, plots_of, read_page, rows_of, section, text_of
from tests.keyed import IDLE, WALKING, Keys, pack
from tests.walker import STAND, TOUR, WALK, write_walker


def report(clips, folder):
    assert main(["preprocess", *map(str, clips), "-o", str(folder / "set.h5"), "--report", str(folder / "r.html")]) == 0
    return read_page(folder / "r.html")


def test_coverage_counts_seconds_by_speed_and_turn(tmp_path):
    for name, script in {"a": [(5, 1.3, 0)], "b": [(4, 0.8, -1.1)], "c": [(2, 3.4, 0.5)], "d": [(2, 0, 0)]}.items():
        write_walker(tmp_path / f"{name}.bvh", script, fps=30)
    data, _ = preprocess([tmp_path])
    expected = np.zeros((7, 5))
    expected[2, 0], expected[1, 2], expected[5, 1] = 5, 4, 2
    np.testing.assert_allclose(coverage(data), expected, atol=0.15)
    advice = gaps(data, coverage(data))
    assert advice[:4] == ["Starts from a stand", "Stops to a stand", "Stepping sideways", "Stepping backwards"]
    assert "At 0.5 to 1 m/s: straight, turning 20 to 45°/s, turning 90 to 150°/s" in advice


def test_the_sway_of_straight_walks_is_no_turning(shared):
    walks = [file for file in sorted((shared / "mocap/cmu").rglob("0[78]_*")) if file.suffix != ".asf"]
    seconds = coverage(preprocess(walks[::3])[0])
    assert seconds[:, 1:].sum() < 0.01 * seconds.sum()


def test_the_page_of_a_pack_names_every_take_and_shows_one_cycle(tmp_path):
    takes = {"Idle": IDLE, "Walk": WALKING, "Walk_B": WALKING, "Sit": Keys(sunk=0.45), "Aim": replace(IDLE, cycles=0)}
    page = report([pack(tmp_path / "hero.glb", takes)], tmp_path)
    fates = {name.removeprefix("hero/"): row[0].text for name, row in rows_of(section(page, "Takes")).items()}
    assert set(fates) == set(takes) and fates["Walk"] == "walk: 1.10 m/s forward, 1.07 s"
    assert "plainer" in fates["Walk_B"] and fates["Aim"] == "a single pose"
    assert "Skipped: 3" in text_of(section(page, "Summary"))
    assert plots_of(section(page, "Clips")[1])[-1][0].text.split()[-2] == "1.1"
    advice = text_of(section(page, "Coverage"))
    assert "A run" in advice and not any(word in advice for word in ("Starts", "Stops", "An idle", "°/s"))


def test_the_page_stands_alone_and_keeps_text_as_text(tmp_path):
    truth = write_walker(tmp_path / "<img src=x>&.bvh", TOUR, fps=30, t_pose=True)
    (tmp_path / "<script>.bvh").write_text("junk")
    page = report([tmp_path], tmp_path)
    assert not [each for each in page.iter() if each.tag in ("img", "script", "link") or "href" in each.attrib]
    text = " ".join(page.itertext())
    assert "<img src=x>&" in text and "<script>.bvh" in text and "dropped an added pose" in text
    _, timeline = plots_of(page)
    keys, strokes = legend_of(page), [stroke for stroke, _ in lines_of(timeline)]
    assert strokes.count(keys["that foot is on the ground"]) == len(truth.landings) + 2
    assert set(strokes) <= set(keys.values())
    assert [part.split()[0] for part in timeline[0].text.split(", ")] == ["stand", "walk", "run", "walk", "stand"]
    assert {"walk", "run"} <= {label.text for label in timeline.iter("text")}
    cells = [cell for row in rows_of(section(page, "Coverage")).values() for cell in row]
    fills = {(float(cell.text) >= 3, cell.get("style").split()[1]) for cell in cells}
    assert fills == {(False, keys["under 3 s: too little"][0]), (True, keys["3 s or more"][0])}


def test_the_page_names_its_sources_and_has_every_line_that_the_terminal_prints(tmp_path, capsys):
    write_walker(tmp_path / "still.bvh", STAND)
    for number in range(13):
        (tmp_path / f"{number}.bvh").write_text("junk")
    (tmp_path / "footwork.toml").write_text("[clips.misspelt]\nskip = true")
    page, printed = report([tmp_path], tmp_path), capsys.readouterr()
    assert "no controller can be made" in printed.out and "misspelt" in printed.out
    for line in (printed.out + printed.err).splitlines():
        assert " ".join(line.replace(f"{tmp_path}{os.sep}", "").split()) in text_of(section(page, "Summary"))
    sources = [item.text for item in page.find(".//div[@id='source']").iter("li")]
    assert sources == ["still.bvh", "footwork.toml"]
    assert tmp_path.parent.name not in (tmp_path / "r.html").read_text("utf-8")


def test_overridden_clips_are_listed_and_headed_by_the_clock_of_their_timelines(tmp_path):
    for name in ("part", "slowed", "whole"):
        write_walker(tmp_path / f"{name}.bvh", WALK, fps=30)
    overrides = 'whole.gait = "other"', 'part.ranges = [{from = 2, to = 3, gait = "other"}]', "slowed.fps = 24"
    (tmp_path / "footwork.toml").write_text("\n".join(["[clips]", *overrides]))
    page = report([tmp_path], tmp_path)
    whole, partly = section(page, "Not trained on")
    assert text_of(whole).startswith("All of 1 clip clip why whole excluded by the overrides file (0.00 to")
    assert text_of(partly) == "Parts of 1 clip clip why part excluded by the overrides file (2.00 to 3.02 s)"
    for clip in section(page, "Clips"):
        assert clip[0].tail.split()[0] == plots_of(clip)[-1][0].text.split()[-2] == "5.0"
        assert ("6.3 s at its true rate" in clip[0].tail) == (clip[0].text == "slowed")


def test_the_page_says_what_the_body_does_where_it_is_not_trained_on(shared, tmp_path):
    reasons = {"A9_LieDown": "lying", "A13_Skipping": "skipping", "A5_PickUpBox": "bent", "A6_LiftBox": "hand raised"}
    clips = [shared / f"mocap/accad/male1/Male1_{name}.bvh" for name in (*reasons, "B3_Walk")]
    rows = rows_of(section(report(clips, tmp_path), "Not trained on"))
    assert len(rows) == len(reasons)
    for name, reason in reasons.items():
        assert reason in rows[f"Male1_{name}"][0].text


@pytest.mark.parametrize("name", ["set.h5", "a.bvh", "gone/r.html"])
def test_a_bad_place_for_the_report_is_refused_at_once(tmp_path, capsys, name):
    write_walker(tmp_path / "a.bvh", [(1, 0, 0)])
    assert main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5"), "--report", str(tmp_path / name)]) == 1
    assert name in capsys.readouterr().err and not (tmp_path / "set.h5").exists()
