"""What a policy can be trained on."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.errors import FootworkError
from physanim.engine.engine import Engine


class StepResult(NamedTuple):
    """For each environment. A failure ends an episode's rewards; running out of time does not."""

    observations: Floats
    terms: dict[str, Floats]  # of the reward, by name
    failed: Bools
    timed_out: Bools


class Task(Protocol):
    """`count` environments, stepped together."""

    count: int
    actions: int
    discount: float
    step_seconds: float
    rng: np.random.Generator

    def reset(self, who: Ints) -> Floats:
        """Begin new episodes in these, and give the observations of all."""

    def step(self, actions: Floats) -> StepResult:
        """Actions are (count, actions), and mostly within 3 of zero."""


MakeTask = Callable[[int, Engine], Task]  # from the number of environments, and what steps them


def laid_out(features: Mapping[str, Floats], layout: Sequence[str]) -> Floats:
    """Observations (count, size): those of the `features`, each (count, ...), that a policy's `layout` names."""
    if unknown := [name for name in layout if name not in features]:
        raise FootworkError(f"needs the unknown observation {unknown[0]!r}; there are {', '.join(features)}")
    columns = [features[name].reshape(len(features[name]), -1) for name in layout]
    return np.concatenate(columns, axis=1, dtype=np.float32)
