"""What the drivers in C, JavaScript and C# play, and what they give back. Both are files of doubles.

A script has the frames, the ground's width, depth and cell, and the start's x, z and heading; then the heights; then
for each frame a velocity, a facing, a gait, seconds, and each style's share.

For each frame a driver writes 14 numbers of the root: x, y, z, heading, landed, lifted, two contacts, the state's size
and, at first, the self-test. Then come 14 for each joint: its world and its local position and rotation.
"""

import subprocess
from itertools import islice

import numpy as np

from locomotion.command import Command, style_shares, unpack
from locomotion.drivers.stick import random_stick
from tests.folders import ROOT

RUNTIME = ROOT / "runtime"
WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
START = (1.5, -1.0, 0.7)


def compile_c(out, *arguments):
    sources = sorted(RUNTIME.glob("*.c"))
    subprocess.run(["cc", *WARNINGS, "-I", RUNTIME, *sources, *arguments, "-lm", "-o", out], check=True)
    return out


def random_steps(hero, seconds, seed=0):
    """Commands and uneven frame times, with styles, crouches and jumps."""
    rng = np.random.default_rng(seed)
    stick = random_stick(rng, 1, (0.4, 1.3, 3), ("crouch", "jump", "walk"), styles=dict.fromkeys(hero.styles, 1.2))
    return [(command, rng.choice([1 / 144, 1 / 60, 1 / 37.5])) for command in islice(stick, 60 * seconds)]


def played(hero, steps, start=START):
    """Python's positions (frames, joints, 3) and rotations."""
    hero.reset(start[:2], start[2])
    poses = [hero.step(command, dt)[0] for command, dt in steps]
    return np.array([pose.positions for pose in poses]), np.array([pose.rotations for pose in poses])


def driven(program, model, hero, steps, folder, mirror=1, after=(), start=START):
    """The root (frames, 14) and the joints (frames, joints, 14). With a `mirror` of -1 the script has x negated."""
    heights, rows = np.zeros((2, 2)) if hero.world.heights is None else hero.world.heights[:, ::mirror], []
    for command, dt in steps:
        (velocity,), (facing,), (gait,) = unpack(command, 1)
        ahead = (0, 0) if np.isnan(facing) else (mirror * np.sin(facing), np.cos(facing))
        rows += [*velocity * [mirror, 1], *ahead, gait + 1, dt, *style_shares(command, ("", *hero.styles), 1)[0]]
    head = len(steps), *heights.shape[::-1], hero.world.cell, *np.multiply(start, [mirror, 1, mirror])
    np.r_[head, heights.ravel(), rows].astype(float).tofile(folder / "script")
    subprocess.run([*program, model, folder / "script", folder / "out", *after], check=True)
    out = np.fromfile(folder / "out").reshape(len(steps), -1, 14)
    return out[:, 0], out[:, 1:]


def walking(seconds, velocity=(0.5, 1.2)):
    return [(Command(velocity), 1 / 60)] * (60 * seconds)
