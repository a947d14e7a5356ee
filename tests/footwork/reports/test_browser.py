"""The three reports in Chromium, on a laptop and on a phone."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

from footwork.cli import main
from footwork.evaluation import lineage
from footwork.evaluation.comparison import write_comparison
from footwork.evaluation.results import of_controller
from tests.footwork.reports.sources import ODD, add_run, use_puppets
from tests.system import require
from tests.walker import TOUR, write_walker

NAME, LONG = "</script><b>x", "a_long_name_with_no_break_in_it_" * 4
FAULTS = """
const width = document.documentElement.clientWidth, faults = [];
if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
for (const each of document.querySelectorAll("figure")) {
  if (each.scrollWidth > each.clientWidth + 1) faults.push(`cut off: ${each.textContent.slice(0, 40)}`);
}
for (const cell of document.querySelectorAll("td")) {
  const range = document.createRange();
  range.selectNodeContents(cell);
  const number = /^[-\\d.]+$/.test(cell.textContent);
  if (number && range.getClientRects().length > 1) faults.push(`split: ${cell.textContent}`);
}
for (const plot of document.querySelectorAll("svg[role=img]")) {
  const texts = [...plot.querySelectorAll("text")], boxes = texts.map((text) => text.getBoundingClientRect());
  texts.forEach((text, index) => {
    const a = boxes[index], size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    const meets = (b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    if (size < 11) faults.push(`${size} px: ${text.textContent}`);
    if (a.left < 0 || a.right > width) faults.push(`off the screen: ${text.textContent}`);
    if (boxes.slice(0, index).some(meets)) faults.push(`overlaps: ${text.textContent}`);
  });
}
return [innerWidth, document.querySelectorAll("text").length, faults];
"""


@pytest.fixture(scope="module")
def browser():
    require("chromium", "chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    flags = ["headless", "disable-dev-shm-usage", "hide-scrollbars", "disable-back-forward-cache", *quiet.split()]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages") / LONG
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_walker(folder / f"{LONG}.bvh", TOUR, fps=30)
        Path("footwork.toml").write_text('ranges = [{from = 3, to = 4, gait = "other"}]')
        assert main(["preprocess", ".", "-o", "set.h5", "--report", "clips.html"]) == 0

        use_puppets(patch)
        Path(ODD).touch()
        quick = of_controller(ODD, None)
        worse = {course: {key: 3 * x + 100 for key, x in own.items()} for course, own in quick.figures.items()}
        slow = replace(quick, figures=worse, performances={})
        others = [replace(quick, name=f"{LONG}/{i}/model.h5", performances={}) for i in range(7)]
        write_comparison([quick, replace(slow, name="w" * 12)], folder / "two.html")
        write_comparison([quick, slow, *others[:3]], folder / "five.html")
        write_comparison([quick, slow, *others], folder / "nine.html")

        patch.setattr(lineage, "MOST_EACH", 2)
        add_run(folder / "runs.db", "inchworm", [0.1, 0.2, 0.3], 0.1, effort=0.25, sliding=2.5)
        add_run(folder / "runs.db", "dog", [generation / 500 for generation in range(1, 1001)], 1.5)
        with closing(sqlite3.connect("runs.db")) as connection, connection:
            connection.execute("UPDATE species SET definition = replace(definition, 'inchworm', ?)", [NAME])
        assert main(["report", "runs.db", "--genome", "2", "-o", "runs.html"]) == 0
    return folder


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", ["clips", "two", "five", "nine", "runs"])
def test_nothing_is_cut_off_and_all_text_is_legible(browser, pages, name, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get((pages / f"{name}.html").as_uri())
    shown, labels, faults = browser.execute_script(FAULTS)
    assert shown == width and labels > 10 and faults == []


def test_a_report_of_a_thousand_generations_plots_them_all_and_replays(browser, pages):
    browser.get((pages / "runs.html").as_uri())

    def picture():
        return browser.execute_script("return document.getElementById('replay').toDataURL()")

    longest = "return Math.max(...[...document.querySelectorAll('polyline')].map((line) => line.points.length))"
    assert browser.execute_script(longest) == 1000
    choice, first = Select(browser.find_element("id", "genome")), picture()
    assert choice.first_selected_option.text == f"{NAME}, run 1: genome 2, of generation 2"
    WebDriverWait(browser, 30).until(lambda _: picture() != first)
    assert not browser.find_elements("tag name", "b") and not browser.get_log("browser")


def test_the_menu_the_replay_and_the_command_agree_after_a_choice_and_after_back(browser, pages):
    def shown():
        menu, terms, command = (browser.find_element("id", name) for name in ("genome", "terms", "command"))
        replayed = browser.execute_script("return playing.track === recordings[1003].track")
        return menu.get_attribute("value"), terms.text.split()[1], "--genome 1003 " in command.text, replayed

    browser.get((pages / "runs.html").as_uri())
    assert shown() == ("2", "0.200", False, False)
    Select(browser.find_element("id", "genome")).select_by_value("1003")
    assert shown() == ("1003", "2.000", True, True)
    browser.get((pages / "clips.html").as_uri())
    browser.back()
    WebDriverWait(browser, 10).until(lambda _: shown() == ("1003", "2.000", True, True))
