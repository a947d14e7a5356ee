"""The page that `footwork preprocess --report` writes, and its coverage map."""

from xml.etree import ElementTree

import numpy as np
import pytest

from footwork.cli import main
from mocap.dataset.coverage import coverage, gaps
from mocap.dataset.pipeline import preprocess
from tests.walker import TOUR, write_walker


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


def test_the_page_stands_alone_and_keeps_text_as_text(tmp_path):
    truth = write_walker(tmp_path / "<img src=x>&.bvh", TOUR, fps=30, t_pose=True)
    (tmp_path / "<script>.bvh").write_text("junk")
    assert (
        main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5"), "--report", str(tmp_path / "r.html")]) == 0
    )
    page = ElementTree.parse(tmp_path / "r.html").getroot()
    assert not [each for each in page.iter() if each.tag in ("img", "script", "link") or "href" in each.attrib]
    text = " ".join(page.itertext())
    assert "<img src=x>&" in text and "<script>.bvh" in text and "dropped an added pose" in text
    (timeline,) = page.findall(".//svg[@aria-label='Gait, phase and contacts']")
    assert len(timeline.findall("polyline[@stroke='#555'][@stroke-width='12']")) == len(truth.landings) + 2


@pytest.mark.parametrize("name", ["set.h5", "a.bvh", "gone/r.html"])
def test_a_bad_place_for_the_report_is_refused_at_once(tmp_path, capsys, name):
    write_walker(tmp_path / "a.bvh", [(1, 0, 0)])
    assert main(["preprocess", str(tmp_path), "-o", str(tmp_path / "set.h5"), "--report", str(tmp_path / name)]) == 1
    assert name in capsys.readouterr().err and not (tmp_path / "set.h5").exists()
