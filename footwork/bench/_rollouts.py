"""How much of some work is spent inside `mujoco.rollout`."""

from collections.abc import Callable
from time import process_time
from typing import Any
from unittest.mock import patch

PEER, TARGET = "bare mujoco.rollout", 0.7


def whole_and_bare(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds: of the work, and of the calls that it makes."""
    from mujoco.rollout import Rollout

    bare, inside = Rollout.rollout, [0.0]

    def timed(*arguments: Any, **options: Any) -> None:
        began = process_time()
        bare(*arguments, **options)
        inside[0] += process_time() - began

    with patch.object(Rollout, "rollout", timed):
        began = process_time()
        work()
        return process_time() - began, inside[0]
