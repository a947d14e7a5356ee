"""How much of some work is spent inside `mujoco.rollout`."""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from locomotion.metrics.clock import clock

PEER, TARGET = "bare mujoco.rollout", 0.7


def whole_and_bare(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds: of the work, and of the calls that it makes."""
    from mujoco.rollout import Rollout

    bare, inside = Rollout.rollout, [0.0]

    def timed(*arguments: Any, **options: Any) -> None:
        began = clock()
        bare(*arguments, **options)
        inside[0] += clock() - began

    with patch.object(Rollout, "rollout", timed):
        began = clock()
        work()
        return clock() - began, inside[0]
