"""Roll-outs of the bundled `physics`, with its policy, observations and rewards, against the bare `mujoco.rollout`
calls that they make.
"""

from collections.abc import Iterator
from pathlib import Path
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np

from ..api import controller_file
from ..gates import GATES
from . import Row

ROUNDS, TARGET = 3, 0.7


def measure(clips: Path | None) -> Iterator[Row]:
    from mujoco.rollout import Rollout

    from physics import lessons
    from physics.policy import Sampler
    from physics.store import read_athlete
    from physics.workers import ENVIRONMENTS, STEPS

    athlete, bare, inside = read_athlete(controller_file("physics"), GATES), Rollout.rollout, [0.0]
    assert athlete.planner

    def timed(*arguments: Any, **options: Any) -> None:
        began = process_time()
        bare(*arguments, **options)
        inside[0] += process_time() - began

    task = lessons.steering(athlete.body, [], athlete.planner, 0, 8)(ENVIRONMENTS, 1)
    sampler, noise = Sampler(task, [0]), np.full(task.actions, 0.3, np.float32)
    sampler.collect(athlete.policy, noise, STEPS)
    with patch.object(Rollout, "rollout", timed):
        began = process_time()
        sampler.collect(athlete.policy, noise, ROUNDS * STEPS)
        whole = process_time() - began
    samples = ROUNDS * STEPS * ENVIRONMENTS
    what, peer = "steering, with pushes and hills", "bare mujoco.rollout"
    yield Row(what, "samples a second", samples / whole, peer, samples / inside[0], TARGET, higher_is_better=True)
