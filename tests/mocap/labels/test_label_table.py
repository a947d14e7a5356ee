"""Labels that are exported, corrected and imported again."""

import numpy as np
import pytest

from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset.prepare import prepare_file
from mocap.labels.phase import footsteps
from mocap.labels.table import read_labels
from tests.walker import WALK, write_walker

TABLE = "frame,time,phase,gait,contact_left,contact_right\n0,0,0.25,walk,1,0\n1,0.1,0.5,run,,1\n"


def exported(folder, **options):
    """The clip's path and its rows, with an overrides file that imports them."""
    write_walker(clip := folder / "walk.bvh", WALK, **options)
    assert main(["label", str(clip), "-o", str(folder / "walk.csv")]) == 0
    (folder / "footwork.toml").write_text('clips.walk.labels = "walk.csv"')
    return clip, [line.split(",") for line in (folder / "walk.csv").read_text().splitlines()]


@pytest.mark.parametrize("options", [{"fps": 30}, {"fps": 120, "t_pose": True}, {"stated_fps": 120}])
def test_an_unchanged_table_comes_back_as_it_was(tmp_path, options):
    clip, rows = exported(tmp_path, **options)
    assert main(["label", str(clip), "-o", str(tmp_path / "again.csv")]) == 0
    ours, theirs = np.loadtxt(tmp_path / "again.csv", str, delimiter=",")[1:], np.array(rows[1:])
    np.testing.assert_array_equal(ours[:, 3:], theirs[:, 3:])
    assert np.abs((ours[:, 2].astype(float) - theirs[:, 2].astype(float) + 0.5) % 1 - 0.5).max() < 0.002


def test_a_table_that_is_imported_is_kept_as_a_backup(tmp_path, capsys):
    clip, _ = exported(tmp_path)
    before = (tmp_path / "walk.csv").read_bytes()
    assert main(["label", str(clip), "-o", str(tmp_path / "walk.csv")]) == 0
    assert "also an input" in capsys.readouterr().err and (tmp_path / "walk.csv1").read_bytes() == before


@pytest.mark.parametrize("renewed", [True, False])
def test_corrections_reach_the_labels(tmp_path, renewed):
    clip, rows = exported(tmp_path)
    right = np.array([row[5] == "1" for row in rows[1:]])
    landing = footsteps(right[:, None])[0][2]
    for row in rows[1 + landing : 11 + landing]:
        row[3], row[5] = "crouch", "0"
    (tmp_path / "walk.csv").write_text("".join(",".join(row[:2] + row[2 + renewed :]) + "\n" for row in rows))
    result = prepare_file(clip)
    assert np.flatnonzero(result.labels.gait == Gait.CROUCH).tolist() == list(range(landing, landing + 10))
    assert footsteps(result.labels.contacts[:, 1:])[0][2] == landing + 10
    assert abs((result.labels.phase[landing + 10 * renewed] + 0.5) % 1 - 0.5) < 0.001
    assert any("out of step" in note for note in result.notes) != renewed


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "\ufeffMy labels\n\n" + TABLE.upper().replace("CONTACT_", "Contact ").replace(",", "\t") + "\t\t\n",
        "frame_time,frame,Phase (cycles),gait,contact-left,contact right,gait notes\n"
        "0,0,.25,walk,1,0,\n9,1,.5,run,,1,x\n",
        "note,contact_right,gait,frame,contact_left,phase\nx,TRUE,run,1,,0.5\ny,false,walk,0.0,1,.25\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    frames, values = read_labels(tmp_path / "a.csv", 2)
    np.testing.assert_equal((frames, values), ([0, 1], [[0.25, Gait.WALK, 1, 0], [0.5, Gait.RUN, np.nan, 1]]))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("run", "jog", "line 3: unknown gait 'jog'"),
        ("0.25", "3.14", "line 2: phase is in cycles"),
        (",,1", ",2,1", "line 3: contact_left needs 0 or 1"),
        ("1,0.1", "0,0.1", "line 3: frame 0 is listed twice"),
        ("1,0.1", "1.5,0.1", "line 3: frame needs a whole number"),
        ("1,0.1", "1.000,0.1", "line 3: frame needs a whole number"),
        ("0.25", "0,25", "line 2: 7 values"),
        ("contact_left,", "contact_left_front,", "line 2: sets contact_left_front, but the body has 2 legs"),
        ("gait", "gate", "line 1: unknown column 'gate'"),
        ("frame", "index", "line 1: no header row"),
    ],
)
def test_a_bad_table_gets_its_line_and_cause(tmp_path, old, new, cause):
    (tmp_path / "a.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(FootworkError, match=f"a.csv, {cause}"):
        read_labels(tmp_path / "a.csv", 2)
