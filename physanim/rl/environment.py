"""A task as a Gymnasium environment, for other learners than ours."""

from typing import Any

import gymnasium
import numpy as np

from mocap.base.arrays import Floats
from physanim.engine.engine import PROCESSOR

from .task import MakeTask

LARGEST_ACTION = 4.0  # of the task's own, for one of 1
LARGEST_OBSERVATION = 1000.0


class Environment(gymnasium.Env[Floats, Floats]):
    """`info` holds the reward's terms by name. A fall terminates an episode, and a time-out truncates it."""

    def __init__(self, make_task: MakeTask) -> None:
        self._task = make_task(1, PROCESSOR)
        size = self._task.reset(np.arange(1)).shape[1:]
        self.observation_space = gymnasium.spaces.Box(-LARGEST_OBSERVATION, LARGEST_OBSERVATION, size)
        self.action_space = gymnasium.spaces.Box(-1, 1, (self._task.actions,))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._task.rng = self.np_random
        return self._task.reset(np.arange(1))[0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        observations, terms, failed, timed_out = self._task.step(LARGEST_ACTION * action[None])
        info = {name: float(values[0]) for name, values in terms.items()}
        seen = observations[0].clip(-LARGEST_OBSERVATION, LARGEST_OBSERVATION)
        return seen, sum(info.values()), bool(failed[0]), bool(timed_out[0]), info
