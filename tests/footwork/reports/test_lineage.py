"""The page that `footwork report` writes."""

import json
import shlex
from types import SimpleNamespace

import numpy as np
import pytest

from footwork.cli import main
from footwork.cli.controllers import export
from footwork.evaluation import lineage
from tests.footwork.reports.sources import (
    add_run,
    legend_of,
    lines_of,
    plots_of,
    read_page,
    rows_of,
    section,
    text_of,
    values_of,
)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "my $runs.db"
    add_run(path, "dog", [1.0, 1.1], 0.8)
    add_run(path, "inchworm", [0.3, 0.4], 0.2)
    add_run(path, "inchworm", [3.0, 4.0], 0.1, effort=0)
    add_run(path, "inchworm", [0.1], 0.9, seed=1, falling=0.5)
    return path


@pytest.fixture(scope="module")
def page(runs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lineage, "SECONDS", 1)
        assert main(["report", str(runs), "-o", str(runs.with_name("page.html"))]) == 0
    return read_page(runs.with_name("page.html"))


def test_a_species_is_shown_by_its_fastest_gait_that_stays_up(page):
    _, _, _, count, run, genome, speed, _ = (cell.text for cell in rows_of(section(page, "Species"))["inchworm"])
    assert (count, run, genome, speed) == ("3", "2", "4", "0.20")
    assert rows_of(section(page, "Runs"))["inchworm, run 4"][-2].text == "0.90, but falls"


def test_fitnesses_share_a_plot_only_under_the_same_weights(page):
    fitness = [(text_of(plot[0]), list(legend_of(plot))) for plot in plots_of(page) if "Best fitness" in text_of(plot)]
    assert [names for _, names in fitness] == [
        ["dog, run 1"],
        ["inchworm, run 2", "inchworm, run 4"],
        ["inchworm, run 3"],
    ]
    assert "effort 0" in fitness[2][0]


def test_the_best_fitness_fills_its_plot_however_low_the_mean(page):
    best, mean = [plot for plot in plots_of(page) if "fitness" in text_of(plot[0])][:2]
    assert np.ptp(lines_of(best)[0][1][:, 1]) > 0.8
    np.testing.assert_allclose(values_of(best, "dog, run 1"), [[1, 2], [1, 1.1]], atol=0.005)
    np.testing.assert_allclose(values_of(mean, "dog, run 1")[1], -20, atol=0.005)


def test_a_species_keeps_its_colour_and_a_run_its_line_in_every_plot(page):
    keys = {key for plot in plots_of(page) for key in legend_of(plot).items()}
    assert len(keys) == len({name for name, _ in keys}) == len({stroke for _, stroke in keys}) == 4
    colours = {(name.split(",")[0], stroke[0]) for name, stroke in keys}
    assert len(colours) == len({colour for _, colour in colours}) == 2
    assert all({stroke for stroke, _ in lines_of(plot)} <= set(legend_of(plot).values()) for plot in plots_of(page))


def test_the_page_names_its_source_and_defines_each_term_that_it_shows(page, runs):
    assert runs.name in text_of(page.find(".//div[@id='source']"))
    assert runs.parent.name not in runs.with_name("page.html").read_text("utf-8")
    _, _, *terms = json.loads(page.find(".//script").text)["1"]["rows"]
    assert [name.split(",")[0] for name, _ in terms] == list(rows_of(section(page, "Fitness")))


def test_each_genome_has_the_command_that_exports_it(page, runs, monkeypatch):
    asked = []
    monkeypatch.setattr(export, "run", lambda args: asked.append((args.source, args.genome, args.output.suffix)))
    for recording in json.loads(page.find(".//script").text).values():
        program, *words = shlex.split(recording["command"])
        assert program == "footwork" and main(words) == 0
    assert asked == [(runs.name, genome, ".json") for genome in range(1, 8)]


def test_the_command_is_quoted_for_windows_there(monkeypatch):
    monkeypatch.setattr(lineage, "sys", SimpleNamespace(platform="win32"))
    assert lineage._export_command(r"C:\my runs\a.db", 7).startswith(r'footwork export "C:\my runs\a.db" --genome 7')
