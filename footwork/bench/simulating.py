"""Roll-outs of the bundled `physics`, with its policy, observations and rewards, against the bare `mujoco.rollout`
calls that they make.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from footwork.methods import controller_file, gates

from . import Row
from ._rollouts import PEER, TARGET, whole_and_bare

ROUNDS = 3


def measure(clips: Path | None) -> Iterator[Row]:
    from physanim import tasks
    from physanim.engine.engine import PROCESSOR
    from physanim.policy_file import read_policy
    from physanim.rl.policy import Sampler
    from physanim.rl.workers import STEPS

    trained = read_policy(controller_file("physics"), gates())
    assert trained.planner
    make_task = tasks.steering(trained.body, trained.parameters, [], trained.planner, 0, 8)
    task = make_task(PROCESSOR.environments, PROCESSOR)
    sampler = Sampler(task, [0])
    noise = np.full(task.actions, 0.3, np.float32)
    sampler.collect(trained.policy, noise, STEPS)
    whole, bare = whole_and_bare(lambda: sampler.collect(trained.policy, noise, ROUNDS * STEPS))
    what, samples = "steering, with pushes and terrain", ROUNDS * STEPS * task.count
    yield Row(what, "samples a second", samples / whole, PEER, samples / bare, TARGET, higher_is_better=True)
