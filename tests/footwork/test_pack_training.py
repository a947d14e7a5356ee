"""From a pack to a playable character, which moves as its artist keyed it."""

import numpy as np

import footwork
from footwork import Command
from footwork.cli import main
from locomotion.drivers.scripts import record
from tests.keyed import HERO, IDLE, RUNNING, WALKING, pack, take

JOINTS = ["foot.L", "foot.R", "shin.L", "shin.R", "hand.L", "hand.R", "orb"]


def loop_miss(loop, played):
    """From each pose to the nearest of the other's, over how much the loop moves. A frozen pose gets 1 or more."""
    loop, played = (each - each.mean(axis=1, keepdims=True) * [1, 0, 1] for each in (loop, played))
    gaps = np.linalg.norm((loop[:, None] - played).reshape(len(loop), len(played), -1), axis=-1)
    size = np.linalg.norm((loop - loop.mean(axis=0)).reshape(len(loop), -1), axis=1).mean()
    return max(gaps.min(axis=0).mean(), gaps.min(axis=1).mean()) / size


def test_a_character_trained_on_its_own_pack_plays_its_loops(tmp_path, budget):
    file = pack(tmp_path / "hero.glb", {"Idle": IDLE, "Walk": WALKING, "Run": RUNNING})
    assert (
        main(["train", "mann", str(file), "-o", str(tmp_path / "hero.h5"), "--minutes", "0.8", "--hidden", "64"]) == 0
    )
    hero = footwork.load(tmp_path / "hero.h5", rig=file)
    joints = [hero.skeleton.names.index(name) for name in JOINTS]
    for keys in (WALKING, RUNNING):
        hero.reset()
        played = record(hero, [Command((0, keys.speed))] * 330).positions[150:, 0, joints]
        keyed = take(HERO, keys)
        assert loop_miss(np.stack([keyed[name][0] for name in JOINTS], axis=1), played) < 0.4
        assert abs(np.ptp(played[..., 2].mean(axis=1)) / 3 / keys.speed - 1) < 0.08
