"""The overrides file, as users write it and as an editor changes it."""

import shutil

import numpy as np
import pytest

from footwork.cli import main
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset.file import read_set
from mocap.dataset.overrides import Overrides
from mocap.dataset.pipeline import preprocess
from mocap.dataset.prepare import prepare_file
from mocap.dataset.settings import Range
from tests.walker import STAND, WALK, write_walker


def test_unit_axis_and_rate(overridden):
    clip, truth = overridden('unit = "cm"\nup = "z"\nfps = 48', size=0.5, up="Z", fps=48, stated_fps=30, script=STAND)
    assert clip.skeleton.leg_length == pytest.approx(truth.leg_length, abs=1e-3) and len(clip) == 121
    assert "read as centimetres, X up" in overridden('up = "X"')[0].notes
    assert len(overridden("fps = 120", stated_fps=120)[0]) == 151


def test_joints_and_legs(overridden):
    text = 'left_leg = ["RightUpLeg", "RightLeg", "RightFoot"]\nright_leg = ["LeftUpLeg", "LeftLeg", "LeftFoot"]'
    skeleton = overridden(f'{text}\nhead = "Neck"')[0].skeleton
    assert [skeleton.names[j] for j in (skeleton.roles.legs[0].end, skeleton.roles.neck[-1])] == ["RightFoot", "Neck"]
    assert len(overridden("legs = 4")[0].skeleton.roles.legs) == 4
    for wrong, cause in (("RightKnee", "'RightKnee', which is no joint"), ("Head", "three joints of one limb")):
        with pytest.raises(FootworkError, match=f"walker.bvh: left_leg .*{cause}"):
            overridden(text.replace("RightLeg", wrong))


def test_switches(overridden):
    assert np.ptp(overridden("in_place = false", in_place=True)[0].poses.positions[:, 0, 2]) < 0.01
    assert len(overridden("repair = false", glitches=[(30, "hips")])[0].notes) == 1
    assert len(overridden("flat = true", ground=lambda z: 0.2 * (z > 5))[0].notes) == 1


def test_trim_and_ranges_go_by_the_sources_clock(overridden):
    text = """[clips."walk*"]
    trim = [0.5, 2.25]
    ranges = [{from = 1, to = 2, gait = "Run"}, {from = 1.5, to = 1.75, gait = "other", contact_left = true}]"""
    clip, truth = overridden(text, stated_fps=120)  # so its clock runs at half speed
    np.testing.assert_allclose(clip.poses.positions[:, 0, 2], truth.places["hips"][60:271, 2], atol=0.02)
    expected = np.repeat([Gait.WALK, Gait.RUN, Gait.OTHER, Gait.RUN, Gait.WALK], [60, 60, 31, 30, 30])
    np.testing.assert_array_equal(clip.labels.gait, expected)
    assert clip.labels.contacts[120:151, 0].all() and not truth.contacts[180:211, 0].all()


def test_the_nearest_file_and_the_most_exact_name_win(tmp_path):
    for name in ("a.bvh", "in/b.bvh", "in/c.bvh", "own/d.bvh", "e[1].bvh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_walker(tmp_path / name, STAND)
    (tmp_path / "own/footwork.toml").touch()
    tables = {"B": "fps = 120", "in/*": "fps = 40", "e[1]": "skip = true", "typo": "skip = true"}
    (tmp_path / "footwork.toml").write_text("fps = 30\n" + "".join(f'[clips."{k}"]\n{v}\n' for k, v in tables.items()))
    data, (skip, typo) = preprocess([tmp_path])
    assert {clip.name: len(clip) for clip in data.clips} == {"a": 241, "b": 61, "c": 181, "d": 121}
    assert "e[1].bvh: footwork.toml says to skip" in skip and "'typo'] matches none" in typo


def test_a_chosen_file_and_a_reference_skeleton(tmp_path):
    write_walker(tmp_path / "long.bvh", WALK)
    write_walker(tmp_path / "small.bvh", STAND, size=0.8, naming="daz")
    (tmp_path / "mine.toml").write_text("clips.small.reference = true")
    assert preprocess([tmp_path], tmp_path / "mine.toml")[0].skeleton.leg_length == pytest.approx(0.68, abs=1e-3)
    with pytest.raises(FootworkError, match=r"gone\.toml: no such file"):
        preprocess([tmp_path], tmp_path / "gone.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nup = Z", "line 2: is not valid TOML"),
        ("fps = 1\nfps = 2", "is not valid TOML"),
        ("format_version = 2\nnew = 1", "newer Footwork"),
        ("format_version = true", "format_version needs"),
        ("units = 'cm'", "did you mean unit"),
        ("unit = 'yards'", "choose from m, cm"),
        ("fps = nan", "fps needs frames a second"),
        ("skip = 'no'", "true or false"),
        ("[[clips]]", "under its name"),
        ("[clips.a.bvh]", "needs quotes"),
        ("[clips.a]\ntrim = [3, 1]", r"in \[clips.'a'\], trim ends at 1 s"),
        ("ranges = [{from = 1, to = 2}]", "entry 1: it needs"),
        ("ranges = [{from = 1, to = 2, gait = 'jog'}]", "choose from stand"),
        ("ranges = [{from = 1, to = 2, contact_left_front = 1}]", "has 2 legs"),
        ("trim = [50, inf]", "trim leaves 0 frames"),
    ],
)
def test_mistakes_get_one_line(overridden, text, cause):
    with pytest.raises(FootworkError, match=rf"^\S*(footwork\.toml|walker\.bvh)[^\n]*{cause}[^\n]*$"):
        overridden(text, STAND)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine\nunit = 'cm' # surely",
        "unit = 'cm'\n[clips.other] # mine\nskip = true\n",
        "[clips.'a.bvh']\nranges = [{from = 0, to = 1, gait = 'run'}] # mine\n",
        "[[clips.'a.bvh'.ranges]] # mine\nfrom = 0\nto = 1\ngait = 'run'\n[clips.other]\nskip = true\n",
        "clips.'a.bvh'.fps = 30 # mine\nclips.other.skip = true\n",
        "clips = {other = {skip = true}} # mine\n",
    ],
)
def test_an_edit_keeps_all_else_and_can_be_undone(tmp_path, text):
    (path := tmp_path / "footwork.toml").write_text(text)
    before, clip, added = Overrides.load(path), tmp_path / "a.bvh", Range(1.25, 2.0, Gait.OTHER, ((1, False),))
    after = before.with_range(clip, added).with_range(clip, added)
    after.save(over=before)
    saved, was = Overrides.load(path), before.settings(clip)
    assert vars(saved.settings(clip)) == vars(was) | {"ranges": (*was.ranges, added, added)}
    assert saved.settings(tmp_path / "other.bvh") == before.settings(tmp_path / "other.bvh")
    assert saved.text.count("# mine") >= text.count("# mine") and saved.text.startswith("format_version = 1\n")
    before.save(over=after)
    assert path.read_text() == text


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path):
    before = Overrides.load(path := tmp_path / "footwork.toml")
    path.write_text("fps = 30")
    with pytest.raises(FootworkError, match="has changed since"):
        before.with_range(tmp_path / "a.bvh", Range(0, 1, Gait.OTHER, ())).save(over=before)
    assert path.read_text() == "fps = 30"


def test_a_frame_of_a_moved_set_leads_back_to_its_source(tmp_path):
    (tmp_path / "old/clips/day").mkdir(parents=True)
    write_walker(tmp_path / "old/clips/day/a.bvh", WALK, stated_fps=120, t_pose=True)
    assert main(["preprocess", str(tmp_path / "old/clips"), "-o", str(tmp_path / "old/set.h5")]) == 0
    shutil.move(tmp_path / "old", new := tmp_path / "new")
    origin = read_set(new / "set.h5").clips[1].origin
    assert (origin.file, origin.overrides) == (new / "clips/day/a.bvh", new / "clips/footwork.toml")
    assert origin.seconds(100) == pytest.approx(101 / 120, abs=1e-4)
    before = Overrides.load(origin.overrides)
    before.with_range(origin.file, Range(origin.seconds(100), origin.seconds(159), Gait.OTHER)).save(over=before)
    assert np.flatnonzero(prepare_file(origin.file).labels.gait == Gait.OTHER).tolist() == list(range(100, 160))
