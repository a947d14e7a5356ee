import numpy as np
import pytest

from footwork.cli import main

BVH = """HIERARCHY ROOT hips { OFFSET 0 0 0 CHANNELS 2 Yposition Yrotation JOINT toe { OFFSET 0 0 10 } }
MOTION
Frames: 1
Frame Time: 0.025
90 0
80 90
"""


def test_npz_is_the_file_as_read_and_warnings_go_to_stderr(tmp_path, capsys):
    (tmp_path / "in.bvh").write_text(BVH)
    assert main(["convert", str(tmp_path / "in.bvh"), str(tmp_path / "out.NPZ")]) == 0
    printed = capsys.readouterr()
    assert not printed.out and "warning" in printed.err and "in.bvh, line 3: Frames says 1" in printed.err
    with np.load(tmp_path / "out.NPZ", allow_pickle=False) as stored:
        assert stored["names"].tolist() == ["hips", "toe"] and stored["frame_time"] == 0.025
        expected = [[[0, 90, 0], [0, 90, 10]], [[0, 80, 0], [10, 80, 0]]]
        np.testing.assert_allclose(stored["positions"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("gone.bvh", "no such file"), ("", "is a folder"), ("16.asf", "name an .amc"), ("a.c3d", "choose from .bvh")],
)
def test_a_wrong_source_gets_one_line(tmp_path, capsys, source, cause):
    assert main(["convert", str(tmp_path / source), str(tmp_path / "out.bvh")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())
