"""How long a network trains: for the steps that its data needs, or for the minutes that were asked for."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from mocap.clip import FPS, STEPPING, DataSet

from .optimiser import Map

# The steps for loops alone; more by the root of the minutes of captured steps, and for each further style; the most.
LOOP_STEPS, CAPTURE_STEPS, STYLE_STEPS, MOST_STEPS = 1400, 400, 600, 8000
STEPS_A_TAKE, TAKES_A_MINUTE, FEWEST_TAKES, MOST_TAKES = 16, 64, 4, 1200


@dataclass(frozen=True)
class StepBudget:
    """The clock has no say, so a seed gives the same network under any load."""

    steps: int
    unit = "steps"
    shards = 2  # of a batch; the same on every machine, as the sum of their gradients depends on it

    @staticmethod
    def for_data(data: DataSet) -> "StepBudget":
        frames = sum(np.isin(clip.labels.gait, STEPPING).sum() for clip in data.originals if not clip.loop)
        steps = LOOP_STEPS + CAPTURE_STEPS * np.sqrt(frames / FPS / 60) + STYLE_STEPS * (len(data.styles) - 1)
        return StepBudget(min(round(steps), MOST_STEPS))

    @property
    def takes(self) -> int:
        return max(self.steps // STEPS_A_TAKE, FEWEST_TAKES)

    def progress(self, start: float, steps: int, preparing: float, learning: float) -> float:
        """The share that is spent, `steps` after it was `start`. The other two are the seconds that each has taken."""
        return min((round(start * self.steps) + steps) / self.steps, 1)

    @contextmanager
    def threads(self) -> Iterator[Map]:
        """One for each shard. These sleep while they wait; torch's own spin, which on a busy core doubles the time."""
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with threadpool_limits(1), ThreadPoolExecutor(self.shards, "shard", torch.set_num_threads, (1,)) as pool:
                yield pool.map
        finally:
            torch.set_num_threads(before)


@dataclass(frozen=True)
class TimeBudget:
    """Preparation is included."""

    minutes: float
    unit = "time"
    shards = 1

    @property
    def takes(self) -> int:
        return int(np.clip(TAKES_A_MINUTE * self.minutes, FEWEST_TAKES, MOST_TAKES))

    def progress(self, start: float, steps: int, preparing: float, learning: float) -> float:
        """Preparation that overruns a very short budget still leaves half of it for learning."""
        return min(start + learning / max(self.minutes * 60 - preparing - 1, self.minutes * 30), 1)

    @contextmanager
    def threads(self) -> Iterator[Map]:
        """As many as torch and numpy choose."""
        yield map


Budget = StepBudget | TimeBudget
