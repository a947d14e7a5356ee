"""A whole step of the bundled networks (trajectory, features, network, foot lock, IK and the rig), once compiled,
against one bare forward pass of the PFNN paper's network.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from footwork.api import load, write_clip
from locomotion.command import Command
from locomotion.drivers.stick import random_stick
from locomotion.step import crowd
from mocap.base.kernels.compiler import compile_all
from mocap.clip import FPS, Clip

from . import Row, seconds
from ._memory import alone

PAPER = (342, 512, 512, 311)
RIGS = (".glb", ".gltf", ".vrm", ".fbx")
CROWD, THRONG, BUDGET_MB = 200, 5000, 200
ROUNDS = 5  # in each of which both sides are timed, so that a busy moment on the machine does not favour one


def measure(clips: Path | None) -> Iterator[Row]:
    compile_all(crowd)
    with TemporaryDirectory() as folder:
        bare, rig = bare_pass(), rig_for(clips, Path(folder))
        for name in ("pfnn", "mann"):
            for about, options in (("bare, flat ground", {}), ("on a rig, hills", {"rig": rig, "terrain": "hills"})):
                one, each, passes = least(_stepper(name, 1, **options), _stepper(name, CROWD, **options), bare)
                yield Row(f"{name}, {about}", "µs alone", one, "3 bare passes", 3 * passes, target=1)
                yield Row(f"{name}, {about}", f"µs each of {CROWD}", each, "half a pass", passes / 2, target=1)
            hero = load(name, rig=rig, terrain="hills")
            snapshot, passes = least(partial(seconds, partial(deepcopy, hero), 20), bare)
            yield Row(f"{name}, a snapshot", "µs", snapshot, "30 bare passes", 30 * passes, target=1)
            each, throng = least(_stepper(name, CROWD), _stepper(name, THRONG))
            yield Row(f"{name}, a crowd of {THRONG}", "µs each", throng, f"a crowd of {CROWD}", each)
            megabytes = alone(_walk, name)[1]
            yield Row(f"{name}, a process that runs one", "MB", megabytes, "the budget", BUDGET_MB, target=1)


def rig_for(clips: Path | None, folder: Path) -> Path:
    """The rig that `clips` names, or else the bare skeleton at three quarters of its size."""
    if clips and clips.suffix.lower() in RIGS:
        return clips
    skeleton = load("mann").skeleton
    small = replace(skeleton, offsets=75 * skeleton.offsets, tips=75 * skeleton.tips, known_roles=None)
    write_clip(Clip("rig", small, small.rest[None], FPS), path := folder / "rig.bvh")
    return path


def least(*timers: Callable[[], float]) -> list[float]:
    return (1e6 * np.min([[timer() for timer in timers] for _ in range(ROUNDS)], axis=0)).tolist()


def bare_pass() -> Callable[[], float]:
    rng = np.random.default_rng(0)
    layers = [((rng.normal(size=(b, a)) / a**0.5).astype("f4"), np.zeros(b, "f4")) for a, b in pairwise(PAPER)]
    inputs = rng.standard_normal((200, PAPER[0]), np.float32)

    def passes() -> None:
        for values in inputs:
            for weight, bias in layers[:-1]:
                values = weight @ values + bias
                values = np.maximum(values, 0) + np.exp(np.minimum(values, 0)) - 1
            values = layers[-1][0] @ values + layers[-1][1]

    return lambda: seconds(passes, 2) / len(inputs)


def _stepper(name: str, count: int, **options: Any) -> Callable[[], float]:
    """Gives the seconds of one character's step."""
    controller, rng = load(name, count, **options), np.random.default_rng(0)
    controller.reset(rng.uniform(-20, 20, (count, 2)))
    stick = islice(random_stick(rng, count, (0.5, 1.4, 3)), max(2, 200 // count, 5000 // max(count, CROWD)))
    commands = [Command(command.velocity, command.facing) for command in stick]
    return lambda: seconds(lambda: list(map(controller.step, commands)), 2) / len(commands) / count


def _walk(name: str) -> None:
    controller = load(name)
    for _ in range(600):
        controller.step(Command((0.0, 1.3)))
