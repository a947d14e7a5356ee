"""A whole step of the bundled networks (trajectory, features, network, foot lock and IK), against one bare forward
pass of the PFNN paper's network.
"""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from footwork.api import load
from locomotion.command import Command
from locomotion.drivers.stick import random_stick
from mocap.base.kernels import FEW

from . import Row, seconds
from ._memory import alone

PAPER = (342, 512, 512, 311)
CROWD, THRONG, BUDGET_MB = 500, 5000, 200
ROUNDS = 5  # in each of which both sides are timed, so that a busy moment on the machine does not favour one


def measure(clips: Path | None) -> Iterator[Row]:
    bare = bare_pass()
    for name in ("pfnn", "mann"):
        for terrain in ("flat", "hills"):
            one, crowd, passes = _least(_stepper(name, 1, terrain), _stepper(name, CROWD, terrain), bare)
            yield Row(f"{name}, {terrain} ground", "µs alone", one, "9 bare passes", 9 * passes, target=1)
            yield Row(f"{name}, {terrain} ground", f"µs each of {CROWD}", crowd, "a third of a pass", passes / 3, 1)
        few, more, passes = _least(_stepper(name, FEW, "flat"), _stepper(name, 20, "flat"), bare)
        yield Row(f"{name}, the most that are interpreted", f"µs each of {FEW}", few, "9 bare passes", 9 * passes)
        yield Row(f"{name}, a small crowd", "µs each of 20", more, "a bare pass", passes, target=1)
        crowd, throng = _least(_stepper(name, CROWD, "flat"), _stepper(name, THRONG, "flat"))
        yield Row(f"{name}, a crowd of {THRONG}", "µs each", throng, f"a crowd of {CROWD}", crowd, target=1)
        yield Row(f"{name}, a process that runs one", "MB", alone(_walk, name)[1], "the budget", BUDGET_MB, target=1)


def _least(*timers: Callable[[], float]) -> list[float]:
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


def _stepper(name: str, count: int, terrain: str) -> Callable[[], float]:
    """Gives the seconds of one character's step."""
    controller, rng = load(name, count, terrain=terrain), np.random.default_rng(0)
    controller.reset(rng.uniform(-20, 20, (count, 2)))
    stick = islice(random_stick(rng, count, (0.5, 1.4, 3)), max(2, 100 // count, 5000 // max(count, CROWD)))
    commands = [Command(command.velocity, command.facing) for command in stick]
    return lambda: seconds(lambda: list(map(controller.step, commands)), 2) / len(commands) / count


def _walk(name: str) -> None:
    controller = load(name)
    for _ in range(600):
        controller.step(Command((0.0, 1.3)))
