"""However a file spells a motion, preparing it gives the motion that the generator made."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.cleanup.repair import resample
from mocap.clip import Clip, Gait
from mocap.dataset.prepare import prepare_file
from mocap.formats import read_clip, write_clip
from mocap.pose import Pose
from tests.puppets import biped
from tests.walker import NAMINGS, RUN, STAND, WALK, write_walker

SHORT = [(1, 0, 0), (3, 1.2, 0.4)]


def error(clip, truth, axes=slice(None)):
    """The furthest that any joint gets from the truth, in metres."""
    assert len(clip) == round(truth.time[-1] * 60) + 1
    step = round(60 * truth.time[1])
    ours, theirs = slice(None, None, step or 1), slice(None, None, 1 if step else round(1 / (60 * truth.time[1])))
    joints = {joint: clip.skeleton.names.index(name) for joint, name in truth.names.items()}
    return max(
        np.abs(clip.poses.positions[ours, j] - truth.places[k][theirs])[:, axes].max() for k, j in joints.items()
    )


@pytest.mark.parametrize(
    ("options", "reading"),
    [
        ({}, "centimetres, Y up"),
        ({"unit": 1, "up": "Z"}, "metres, Z up"),
        ({"unit": 0.001, "up": "X"}, "millimetres, X up"),
        ({"unit": 0.0254, "rest": "A", "size": 1.12}, "inches, Y up"),
        ({"unit": 0.056444, "rest": "scrambled", "fps": 120}, "CMU units, Y up"),
        ({"unit": 0.3048, "up": "-Z", "fps": 30}, "feet, -Z up"),
        ({"size": 0.75, "toes": False, "floor": 0.7}, "centimetres, Y up"),
        ({"floor": -1.0, "up": "Z", "spine": 4}, "centimetres, Z up"),
    ],
)
def test_units_axes_rates_floors_and_rest_poses(prepared, options, reading):
    clip, truth = prepared(SHORT, **options)
    assert clip.notes == (f"read as {reading}",) and clip.fps == 60
    assert clip.skeleton.leg_length == pytest.approx(truth.leg_length, abs=1e-3)
    assert error(clip, truth) < 0.03


def test_an_unknown_unit_is_scaled_to_a_usual_leg(prepared):
    clip, truth = prepared(SHORT, unit=0.0035)
    assert "no common unit" in clip.notes[0] and error(clip, truth) < 0.03


def test_a_tilted_floor_is_levelled(prepared):
    clip, truth = prepared(WALK, tilt=0.02, floor=0.1)  # it rises by 13 cm
    assert len(clip.notes) == 1 and error(clip, truth, axes=1) < 0.025


def test_the_rest_pose_is_a_t_whatever_the_file_calls_rest(prepared):
    clip, truth = prepared(SHORT, rest="scrambled")
    rest = {joint: clip.skeleton.rest.positions[clip.skeleton.names.index(name)] for joint, name in truth.names.items()}
    np.testing.assert_allclose(rest["left wrist"] - rest["left shoulder"], [0.53, 0, 0], atol=0.01)
    np.testing.assert_allclose(rest["right hip"] - rest["right ankle"], [0, 0.85, 0], atol=0.01)
    np.testing.assert_allclose(rest["right toe"] - rest["right ankle"], [0, -0.05, 0.14], atol=0.015)


@pytest.mark.parametrize("options", [*({"naming": n} for n in NAMINGS), {"naming": "meaningless", "toes": False}])
def test_roles_by_names_and_by_shape(prepared, options):
    clip, truth = prepared(SHORT, rest="scrambled", **options)
    roles, names = clip.skeleton.roles, clip.skeleton.names
    assert (names[roles.hips], names[roles.neck[-1]]) == (truth.names["hips"], truth.names["head"])
    for limbs, parts in ((roles.legs, ("hip", "knee", "ankle")), (roles.arms, ("shoulder", "elbow", "wrist"))):
        for side, limb in zip(("left", "right"), limbs, strict=True):
            assert [names[j] for j in (limb.upper, limb.lower, limb.end)] == [truth.names[f"{side} {p}"] for p in parts]


@pytest.mark.parametrize(("script", "fps"), [(SHORT, 60), (WALK, 120), (RUN, 30)])
def test_an_added_t_pose_is_dropped(prepared, script, fps):
    clip, truth = prepared(script, t_pose=True, fps=fps)
    assert "dropped an added pose at the start" in clip.notes and error(clip, truth) < 0.06


def test_glitches_are_repaired(prepared):
    clip, truth = prepared(SHORT, glitches=[(30, "hips"), (100, "left knee"), (101, "left knee"), (170, "spine0")])
    assert "repaired glitches" in clip.notes and error(clip, truth) < 0.035
    assert Gait.OTHER not in clip.labels.gait


def test_a_glitch_in_a_finger_or_a_toe_is_not_worth_a_note(prepared):
    clip, _ = prepared(SHORT, glitches=[(30, "left finger"), (90, "right toe")])
    assert "repaired glitches" not in clip.notes


@pytest.mark.parametrize("fps", [24, 50, 100, 119.88])
def test_resampling_keeps_slow_motion_in_time_and_removes_noise(fps):
    def wave(time):
        return np.sin(2 * np.pi * 2 * time)[:, None, None] * np.ones((1, len(biped()), 3))

    time = np.arange(int(2 * fps) + 1) / fps
    noisy = wave(time) + 0.1 * (-1) ** np.arange(len(time))[:, None, None]
    clip = resample(Clip("wave", biped(), Pose(noisy, np.tile([0.0, 0, 0, 1], (*noisy.shape[:2], 1))), fps), 60)
    assert len(clip) == int(time[-1] * 60 + 1e-6) + 1
    np.testing.assert_allclose(clip.poses.positions[30:-30], wave(np.arange(len(clip)) / 60)[30:-30], atol=0.02)


@pytest.mark.parametrize("script", [WALK, RUN, [(6, 1.0, 0)]])
def test_a_doubled_frame_rate_is_halved(prepared, script):
    clip, truth = prepared(script, fps=60, stated_fps=120)
    assert (
        "steps too quickly for 120 frames a second; taken as 60 (fps overrides that)" in clip.notes
        and error(clip, truth) < 0.06
    )


@pytest.mark.parametrize(("script", "size"), [([(4, 1.9, 0)], 1), ([(4, 2.3, 0)], 1), (RUN, 1.1), (WALK, 0.75)])
def test_a_true_frame_rate_is_kept(prepared, script, size):
    clip, truth = prepared(script, fps=120, size=size)
    assert len(clip) == round(truth.time[-1] * 60) + 1


@pytest.mark.parametrize("pitch", [-90, 90])
def test_someone_who_only_lies_is_not_taken_to_stand_on_a_wall(tmp_path, pitch):
    write_walker(path := tmp_path / "lying.bvh", STAND)
    clip, turn = read_clip(path), Rotation.from_euler("x", pitch, degrees=True)
    points = clip.poses.positions @ turn.as_matrix().T + [0, 0, 200]
    points[..., 1] -= points[..., 1].min() - 6
    turns = (turn * Rotation.from_quat(clip.poses.rotations.reshape(-1, 4))).as_quat()
    write_clip(Clip("lying", clip.skeleton, Pose(points, turns.reshape(len(clip), -1, 4)), 60), path)
    lying = prepare_file(path)
    assert "read as centimetres, Y up" in lying.notes and (lying.labels.gait == Gait.OTHER).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"script": [(0.1, 0, 0)]}, "too short"),
        ({"stated_fps": 0.5}, "0.5 frames a second.*set fps"),
        ({"unit": 1e12}, "holds no body"),
    ],
)
def test_what_cannot_be_prepared_is_refused_in_one_line(prepared, options, cause):
    with pytest.raises(FootworkError, match=rf"^\S*walker\.bvh: [^\n]*{cause}[^\n]*$"):
        prepared(**{"script": STAND} | options)
