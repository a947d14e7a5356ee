"""Roll-outs of the bundled `physics`, with its policy, observations and rewards, against the bare `mujoco.rollout`
calls that they make.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..api import controller_file
from ..gates import GATES
from . import Row
from ._rollouts import PEER, TARGET, whole_and_bare

ROUNDS = 3


def measure(clips: Path | None) -> Iterator[Row]:
    from physics import lessons
    from physics.policy import Sampler
    from physics.store import read_athlete
    from physics.workers import ENVIRONMENTS, STEPS

    athlete = read_athlete(controller_file("physics"), GATES)
    assert athlete.planner
    task = lessons.steering(athlete.body, [], athlete.planner, 0, 8)(ENVIRONMENTS, 1)
    sampler, noise = Sampler(task, [0]), np.full(task.actions, 0.3, np.float32)
    sampler.collect(athlete.policy, noise, STEPS)
    whole, bare = whole_and_bare(lambda: sampler.collect(athlete.policy, noise, ROUNDS * STEPS))
    what, samples = "steering, with pushes and hills", ROUNDS * STEPS * ENVIRONMENTS
    yield Row(what, "samples a second", samples / whole, PEER, samples / bare, TARGET, higher_is_better=True)
