"""Takes as an artist keys them, with none of the code under test. No name tells whether a take needs its legs."""

import numpy as np
from scipy.spatial.transform import Rotation

from tests.figures import biped, figure, quadruped
from tests.keyed import FPS, Keys, frames_of, joined, take

PERSON, ANIMAL = biped(), quadruped()
FRAMES, SECONDS = 37, 1.2  # of every take
SHARE = np.linspace(0, 1, FRAMES)
THERE, AND_BACK = 0.5 - 0.5 * np.cos(np.pi * SHARE), 0.5 - 0.5 * np.cos(2 * np.pi * SHARE)
DASH = np.array([0.9, 0, 0.5])  # metres that it goes
ARM, FEET = ["forearm.R", "hand.R"], ["foot.L", "foot.R"]


def about(axis, degrees):
    return Rotation.from_euler(axis, np.broadcast_to(degrees, FRAMES)[:, None], degrees=True)


def keyed(turns=(), move=(0, 0, 0), over=None, bones=PERSON):
    """A stand, or the take `over`, with some bones turned about the character's axes and the whole of it moved."""
    base, turns, found = over or frames_of(take(bones, Keys(sunk=0.03)), [0] * FRAMES), dict(turns), {}
    for name, bone in bones.items():
        place, turn = base[name][0] + move, base[name][1]
        if bone.parent:
            start, above = found[bone.parent]
            place = start + above.apply(np.subtract(bone.start, bones[bone.parent].start))
            turn = above * base[bone.parent][1].inv() * turn
        found[name] = place, turns[name] * turn if name in turns else turn
    return found


def _blow(shares, **more):
    return keyed({"upper_arm.R": about("x", -130 * shares), "chest": about("y", 20 * shares)}, **more)


def _steps(speed, frames):
    return take(PERSON, Keys(speed, frames, root_motion=True))


_out = _steps(0.5, FRAMES // 2)
TAKES = {
    "Chop": _blow(AND_BACK),
    "Point": keyed({"upper_arm.R": about("x", -90 * THERE)}),
    "Lunge": _blow(AND_BACK, over=joined(_out, frames_of(_out, range(FRAMES // 2)[::-1]))),
    "Advance": _blow(AND_BACK, over=_steps(0.3, FRAMES - 1)),
    "Cheer": _blow(AND_BACK, move=np.outer(AND_BACK**4, [0, 0.15, 0])),
    "Boot": keyed({"thigh.R": about("x", -75 * AND_BACK)}),
    "Tumble": keyed({"hips": about("x", 360 * THERE)}, np.outer(THERE, [0, 0, 1.5]) + np.outer(AND_BACK, [0, 0.2, 0])),
    "Whirl": keyed({"hips": about("y", 360 * THERE)}),
    "Dash": keyed(move=np.outer(THERE, DASH) + np.outer(np.sin(np.pi * SHARE), [0, 0.15, 0])),
    "Out": keyed(
        {"hips": about("x", -88 * THERE)},
        np.c_[0 * THERE, 0.8 * (np.cos(np.pi / 2 * THERE) - 1), -0.85 * np.sin(np.pi / 2 * THERE)],
    ),
}
NEED_LEGS = ["Boot", "Tumble", "Whirl", "Dash", "Out"]
ANIMAL_TAKES = {
    "Graze": keyed({"neck": about("x", 80 * AND_BACK)}, bones=ANIMAL),
    "Up": keyed(
        {"spine": about("x", -50 * AND_BACK), "front_shin.L": about("x", 60 * AND_BACK)},
        bones=ANIMAL,
    ),
}


def write_pack(path, takes=TAKES, bones=PERSON):
    return figure(bones, takes, FPS).save(path)
