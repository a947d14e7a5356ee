"""`footwork run` with the columns for actions and looking."""

import numpy as np
import pytest

from footwork.cli import main
from tests.figures import Film
from tests.locomotion.actions.playing import RATE, degrees_between, keys_at
from tests.locomotion.actions.takes import ARM, PERSON, TAKES

HEADER = "time,vx,vz,action,look_x,look_y,look_z\n"


def run(text, folder, *more):
    (folder / "c.csv").write_text(text)
    return main(["run", "mann", "--commands", str(folder / "c.csv"), "-o", str(folder / "out.glb"), *map(str, more)])


def test_rows_play_a_take_in_any_letter_case_and_look_at_a_point(pack, tmp_path):
    assert (
        run(HEADER + "0,0,0,,,,\n0.5,0,0,cHOP,,,\n0.6,0,0,,,,\n2,0,0,,5,1.5,2\n3,,,,,,\n", tmp_path, "--rig", pack) == 0
    )
    times = np.array([0.9, 1.1, 1.3, 2.95])
    film = Film(tmp_path / "out.glb", PERSON, np.rint(times * RATE).astype(int))
    shown = np.stack([film.joints[name][:3] for name in ARM], axis=1)
    assert np.abs(shown - keys_at(TAKES["Chop"], ARM, times[:3] - 0.5)).max() < 0.06
    assert degrees_between(film.turns["head"][3].apply([0, 0, 1]), (5, 1.5, 2) - film.joints["head"][3]) < 6


def test_an_action_plays_on_a_track_too(pack, tmp_path):
    (tmp_path / "t.csv").write_text("time,x,z\n0,0,0\n2,0,2.4\n")
    assert run(HEADER + "0,0,0,Point,,,\n2,,,,,,\n", tmp_path, "--rig", pack, "--track", tmp_path / "t.csv") == 0
    joints = Film(tmp_path / "out.glb", PERSON, [110]).joints
    assert np.abs(joints["hand.R"] - joints["chest"] - keys_at(TAKES["Point"], ["hand.R"], [9], "chest")).max() < 0.05
    assert joints["hips"][0, 2] == pytest.approx(2.2, abs=0.15)


@pytest.mark.parametrize(
    ("row", "has_rig", "words"),
    [
        ("Chap,,,", True, f"unknown action 'Chap'; choose from {', '.join(TAKES)}"),
        ("Chop,,,", False, "it has none; they are the takes of a rig"),
        (",1,,3", False, "look_y"),
        (",1,up,3", False, "look_y"),
        (",1,2,nan", False, "look_z"),
        (",1e30,2,3", False, "look_"),
    ],
)
def test_a_bad_cell_is_refused_in_one_line(pack, tmp_path, capsys, row, has_rig, words):
    assert run(f"{HEADER}0,0,0,,,,\n1,0,0,{row}\n2,,,,,,\n", tmp_path, *["--rig", pack] * has_rig) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "c.csv, line 3" in line and words in line and not (tmp_path / "out.glb").exists()
