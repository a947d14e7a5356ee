"""The add-on in real Godot: the level with three characters, the ways that games are set up, and an exported pack.

These share one imported project, so they share a file.
"""

import shutil

import numpy as np
import pytest

from tests.godot.playing import export, godot, play, run, said, script

RIGS = ("characters/knight.glb", "characters/platformer.glb", "file-cases/colon-names.glb")
DECK = 1.2  # the top of the stairs and the ramp
OPEN = [-18, 0, 14]  # with level ground to the east
SPEEDS = (0.3, 0.7, 1.5, 2.5, 3.5, 6.0)
LEVEL_GROUND = {
    **{f"at {speed}": run(OPEN, (0.5, {"x": speed}), (6, {})) for speed in SPEEDS},
    "backwards": run([10, 0, -15], (0.5, {"z": 3.5}), (6, {}), turns="nothing"),
    "reversal": run([0, 0, 14], (0.5, {"x": 5}), (2, {"x": -5}), (4, {"x": 5}), (5, {})),
    "bridge": run([3, 0, -2], (0.5, {"z": -1.5}), (3, {}), (4, {"z": -1.5})),
    "at the ledge": run([-8, DECK, -7], (0.5, {"z": -1}), (2.65, {}), (4, {"x": 0.7}), (7, {})),
}
IN_THE_AIR = {
    "jump": run(OPEN, (1, {"jump": True})),
    "off the ledge": run([-8, DECK, -7], (0.5, {"z": -3}), (3, {})),
    "off the bridge": run([3, 2.8, -6], (0.5, {"z": 2}), (3, {})),
    "on to the box": run([-2, 0, 0], (0.5, {"z": -2}), (1.4, {"z": -2, "jump": True}), (2.5, {})),
}
SLOPES = {
    "up the stairs": run([-6, 0, -1], (0.5, {"z": -1}), (7.5, {})),
    "down the stairs": run([-6, DECK, -6], (0.5, {"z": 1}), (7, {})),
    "down the stairs, unsnapped": run([-6, DECK, -6], (0.5, {"z": 2}), (4, {}), snap=0.1),
    "up the ramp": run([-10, 0, 0], (0.5, {"z": -1}), (7.5, {})),
    "down the ramp": run([-10, DECK, -6], (0.5, {"z": 1}), (7, {})),
}
PLATFORMS = {
    "Lift": run([7.5, 0.1, -6], platform="Lift"),
    "Ferry": run([-15, 0.1, -2], platform="Ferry"),
    "Turntable": run([14.2, 0.1, -5], platform="Turntable"),
    "turning with it": run([14.2, 0.1, -5], platform="Turntable", turns="with platforms"),
}


@pytest.fixture(scope="module")
def project(shared, tmp_path_factory):
    """The knight's level, with the other characters added, after one import and nothing else."""
    folder = tmp_path_factory.mktemp("godot") / "my game"
    for rig in RIGS:
        assert export(folder, shared / rig) == 0
    godot(folder, "--import")
    return folder


@pytest.fixture(scope="module", params=["knight", "platformer", "colon-names"])
def level(request, project):
    return play(project, request.param, LEVEL_GROUND | IN_THE_AIR | SLOPES | PLATFORMS, seconds=8)


def footfalls(played, foot):
    """The frames at which a sole has overtaken the body, or swivelled in the air, and then is at rest or nearly so."""
    pace = np.linalg.norm(np.diff(played.foot[:, ::2], axis=0), axis=1)
    moves = np.linalg.norm(np.diff(played.soles[:, foot, :, ::2], axis=0), axis=2).min(axis=1)
    x, _, z = (played.soles[:, foot, 1] - played.soles[:, foot, 0]).T
    yaws, lifted = np.unwrap(np.arctan2(x, z)), played.soles[:, foot, :, 1].min(axis=1) - played.foot[:, 1] > 0.04
    swivels = lifted & (np.abs(yaws - np.roll(yaws, 8)) > np.radians(12))
    found, swinging = [], False
    for frame in np.flatnonzero(pace > 0.9 * pace.max()):
        if swinging and moves[frame] < 0.4 * pace[frame]:
            found.append(frame + 1)
        swinging = moves[frame] > (0.4 if swinging or swivels[frame] else 1.2) * pace[frame]
    return np.array(found)


@pytest.mark.parametrize("part", [*LEVEL_GROUND, *IN_THE_AIR])
def test_soles_are_never_far_under_the_capsule(level, part):
    played = level[part]
    assert played.over_capsule.min() > -0.1
    assert abs(played.over_capsule[-1]) < 0.1 and np.abs(played.soles[-1] - played.foot[-1]).max() < 1


def test_it_is_not_lifted_under_the_bridge(level):
    played = level["bridge"]
    assert played.foot[-1, 2] < -8 and played.over_capsule.max() < 0.1


@pytest.mark.parametrize("part", SLOPES)
def test_feet_are_on_the_stairs_and_the_ramp(level, part):
    played = level[part]
    on_it = (played.foot[:, 1] > 0.1) & (played.foot[:, 1] < DECK - 0.1)
    assert np.ptp(played.foot[:, 1]) > DECK - 0.01 and not len(played.landings)
    shares = np.random.default_rng(0).dirichlet([0.3] * 4, 50)
    points = np.einsum("sp,ntpa->ntsa", shares, played.soles[on_it])  # spread over each sole
    along = -2 - points[..., 2]
    ground = np.clip(0.15 * np.ceil(along / 0.4) if "stairs" in part else (along + 1) * DECK / 4.2, 0, DECK)
    assert np.median(np.abs(points[..., 1] - ground).min(axis=(1, 2))) < 0.03
    assert np.mean((ground - points[..., 1]).min(axis=2) > 0.05) < 0.05
    assert on_it[played.steps[:, 0].astype(int)].sum() >= 2


@pytest.mark.parametrize("platform", PLATFORMS)
def test_feet_do_not_drift_on_a_platform(level, platform):
    played = level[platform]
    planted = played.on_platform[30:]
    assert np.ptp(played.foot, axis=0).max() > 2 and not len(played.steps) and played.over_capsule[30:].min() > -0.03
    assert np.linalg.norm(planted - planted[0], axis=3).max(axis=0).min(axis=1).max() < 0.03


@pytest.mark.parametrize("part", [*(f"at {speed}" for speed in SPEEDS), "backwards"])
def test_every_step_has_one_signal(level, part):
    played = level[part]
    for foot in (0, 1):
        seen, told = footfalls(played, foot), played.steps[played.steps[:, 1] == foot]
        assert len(seen) >= 3
        near = np.abs(seen[:, None] - told[:, 0]) < 0.3 * np.median(np.diff(seen))
        assert (near.sum(axis=1) == 1).all()
        assert near.any(axis=0)[(told[:, 0] > seen[0]) & (told[:, 0] < seen[-1])].all()


def test_a_step_is_told_of_where_its_sole_is(level):
    played = level["at 1.5"]
    frames, feet = played.steps[:, :2].T.astype(int)
    soles, told = played.soles[frames, feet], played.steps[:, 2:]
    assert (soles.min(axis=1) - 0.05 < told).all() and (told < soles.max(axis=1) + 0.05).all()


@pytest.mark.parametrize("part", IN_THE_AIR)
def test_it_lands_once_with_the_body_and_at_its_speed(level, part):
    played = level[part]
    ((frame, speed),) = played.landings
    down = np.flatnonzero(~played.on_floor)[-1] + 1
    assert abs(frame - down) <= 2
    assert speed == pytest.approx(-60 * np.diff(played.foot[:, 1]).min(), rel=0.2)


EAST = ((0.5, {"x": 1.2}),)
SET_UPS = {
    "plain": run(OPEN, *EAST),
    "centred": run(OPEN, *EAST, centred=True),
    "offset": run(OPEN, *EAST, centred=True, offset=[0.2, -0.7, 0.1]),
    "mesh turned": run(OPEN, *EAST, turns="mesh"),
    "facing its travel": run(OPEN, *EAST, turns="nothing", set={"facing": 1}),
    "half size": run(OPEN, (0.5, {"x": 0.6}), scale=0.5),
    "twice the size": run(OPEN, *EAST, scale=2),
    "moved by hand": run(OPEN, *EAST, slides=False, turns="mesh"),
    "shape shrunk": run(OPEN, *EAST, (1, {"x": 1.2, "crouch": 1.7}), centred=True),
    "far": run(OPEN, *EAST, set={"detail": 1}),
}
ARM, LEG = "lowerarm.r", "lowerleg.r"
MIXED = {"bones": [ARM, LEG], "take": "Cheer"}
OTHERS = {
    "never turned": run(OPEN, (0.5, {"x": 0.3}), turns="nothing"),
    "teleported": run(OPEN, (2, {"put": [-8, DECK, -7]})),
    "off the turntable": run([14.2, 0.1, -5], (1.2, {"z": -1.0}), turns="nothing"),
    "ramp": run([-10, 0.7, -3]),
    "ramp, masked": run([-10, 0.7, -3], set={"collision_mask": 4}),
    "ours": run(OPEN, *EAST, **MIXED),
    "theirs": run(OPEN, *EAST, **MIXED, set={"influence": 0}),
    "arms theirs": run(OPEN, *EAST, **MIXED, set={"bone_weights": {"chest": 0}}),
    "arms halved": run(OPEN, *EAST, **MIXED, set={"bone_weights": {"spine": 0, "chest": 0.5}}),
    "upright": run(OPEN, *EAST, bones=[LEG]),
    "crouching": run(OPEN, *EAST, bones=[LEG], set={"gait": 4}),
}


@pytest.fixture(scope="module")
def set_ups(project):
    return play(project, "knight", SET_UPS | OTHERS, seconds=4)


def assert_walks(played, toes=(1, 0), frames=120):
    """Over its last frames: on the floor, facing that way, and with a foot at rest."""
    moves = np.linalg.norm(np.diff(played.soles[-frames:], axis=0), axis=3).min(axis=(1, 2))
    pace = np.linalg.norm(played.foot[-1] - played.foot[-frames]) / frames
    assert abs(np.median(played.over_capsule[-frames:])) < 0.03 and played.over_capsule[-frames:].min() > -0.05
    assert np.median(played.toes[-frames:] @ toes) > 0.9
    assert np.abs((played.soles.mean(axis=(1, 2)) - played.foot)[-frames:].mean(axis=0)[::2]).max() < 0.15
    assert np.median(moves) < 0.15 * pace and len(played.steps) >= 3


@pytest.mark.parametrize("set_up", SET_UPS)
def test_it_follows_however_the_game_is_set_up(set_ups, set_up):
    assert_walks(set_ups[set_up])
    assert not len(set_ups[set_up].landings)


def test_a_body_that_is_never_turned_is_followed_sideways(set_ups):
    assert_walks(set_ups["never turned"], toes=(0, -1))


def test_after_a_ride_it_faces_as_the_mesh_does_again(set_ups):
    played = set_ups["off the turntable"]
    assert played.toes[70] @ (0, -1) < 0.85
    assert np.median(played.toes[-40:] @ (0, -1)) > 0.95


def test_a_teleport_takes_the_feet_along(set_ups):
    played = set_ups["teleported"]
    stance = played.soles - played.foot[:, None, None]
    assert played.foot[-1, 1] > 1 and np.abs(stance[60:] - stance[60]).max() < 0.05
    assert not len(played.steps) and not len(played.landings)


def test_the_mask_says_what_is_ground(set_ups):
    def slope(played):
        heel, toe = played.soles[-1, 0, :2]
        return (toe[1] - heel[1]) / (heel[2] - toe[2])

    assert slope(set_ups["ramp"]) - slope(set_ups["ramp, masked"]) == pytest.approx(DECK / 4.2, abs=0.1)


def test_weights_share_the_bones_with_an_animation(set_ups):
    ours, theirs, split, halved = (
        set_ups[name].bones[40:90] for name in ("ours", "theirs", "arms theirs", "arms halved")
    )

    def apart(first, second):
        return np.linalg.norm(first - second, axis=2).mean(axis=0)

    arms, legs = apart(ours, theirs)
    assert arms > 0.3 and legs > 0.1
    assert apart(split, theirs)[0] < 1e-3 and apart(split, theirs)[1] > 0.1 and np.ptp(split[:, 1], axis=0).max() > 0.2
    assert 0.3 * arms < apart(halved, theirs)[0] < 0.7 * arms


def test_the_gait_counts(set_ups):
    upright, crouching = (set_ups[name].bones[-120:, 0].mean(axis=0) for name in ("upright", "crouching"))
    assert np.linalg.norm(upright - crouching) > 0.2


@pytest.mark.parametrize("interpolated", [False, True])
def test_it_is_smooth_at_144_frames_a_second(project, interpolated):
    played = play(project, "knight", {"walk": SET_UPS["plain"]}, 4, 144, interpolated)["walk"]
    stance = (played.soles - played.foot[:, None, None])[-288:, 0, 0]
    moves = np.linalg.norm(np.diff(stance, axis=0), axis=1)
    assert moves.min() > 0 and np.median(np.abs(np.diff(moves))) < 0.1 * np.median(moves)
    if interpolated:
        assert_walks(played, frames=288)


def test_the_level_plays_with_keys_and_walkers(project):
    seen = said(script(project, "watch.gd"))
    assert len(seen) == 5 and all(one["metres"] > 1 and one["steps"] > 3 for one in seen.values())
    assert seen["Player"]["landings"] == 1


def test_an_exported_pack_plays(project, tmp_path):
    """A pack holds no libraries: an exported game has them beside it."""
    (project / "export_presets.cfg").write_text(
        '[preset.0]\nname="game"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\n'
        'include_filter=""\nexclude_filter=""\n[preset.0.options]\nbinary_format/architecture="x86_64"\n'
    )
    script(project, "watch.gd")
    godot(project, "--export-pack", "game", tmp_path / "game.pck")
    shutil.copytree(project / "addons", tmp_path / "addons")
    seen = said(godot(tmp_path, "--main-pack", "game.pck", "--fixed-fps", "60", "--script", "res://watch.gd"))
    assert seen["Player"]["steps"] > 3


def test_actions_play_and_the_head_looks(project):
    seen = said(script(project, "act.gd"))
    assert seen["actions"] == 76 and seen["ended"] == {"once": ["Throw"], "twice": ["Throw", "Throw"], "plain": []}
    assert seen["arm from the take"]["once"] < 0.3 * seen["arm from the take"]["plain"]
    assert seen["progress"] == pytest.approx(0.5, abs=0.05)
    assert seen["looks aside"] == pytest.approx(np.pi / 4, abs=0.15) and abs(seen["looks aside, target freed"]) < 0.15
    assert seen["dodge"]["whole body"] and seen["dodge"]["backwards"] > 0.2


def test_a_wrong_set_up_is_named_and_a_game_may_do_anything_to_the_node(project):
    content = (project / "knight.footwork").read_bytes()
    (project / "cut.footwork").write_bytes(content[:1000])
    printed = script(project, "misuse.gd", complaints=True)
    (project / "cut.footwork").unlink()
    seen = said(printed)
    causes = {
        "no model": "Set Model",
        "no skeleton": "child of the character's Skeleton3D",
        "other rig": "not the model's rig",
        "style": 'no style "sneaky"',
        "action": 'no action "Dance"',
        "bone": 'no bone "tail"',
        "no shape": "no collision shape",
        "beside": "put the character under it",
    }
    assert {case: len(seen[case]) for case in causes} == dict.fromkeys(causes, 1)
    assert all(cause in seen[case][0] for case, cause in causes.items()) and seen["right"] == []
    assert not seen["cut loads"] and "res://cut.footwork: " in printed and "leaked" not in printed
    assert seen["freed by their own steps"] == 6 and min(seen["steps after"].values()) >= 2
    assert seen["style turns the arm by"] > 0.1
