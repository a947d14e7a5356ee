"""What a policy can be trained on."""

from typing import NamedTuple, Protocol

import numpy as np

from mocap.arrays import Bools, Floats, Ints


class Outcome(NamedTuple):
    """Of one step, for each environment. A failure ends an episode's rewards; running out of time does not."""

    observations: Floats
    terms: dict[str, Floats]  # of the reward, by name
    failed: Bools
    timed_out: Bools


class Task(Protocol):
    """`count` environments, stepped together."""

    count: int
    actions: int
    discount: float
    rng: np.random.Generator

    def restart(self, who: Ints) -> Floats:
        """Begin new episodes in these, and give the observations of all."""

    def step(self, actions: Floats) -> Outcome:
        """Actions are (count, actions), and mostly within 3 of zero."""
