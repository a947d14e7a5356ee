"""Where a task's bodies are stepped and its arrays lie. This is MuJoCo on the processor; `warp` has the other."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import mujoco
import numpy as np

from locomotion.world.ground import World
from mocap.base.arrays import Floats

from .links import Link
from .simulation import Simulation

Values = TypeVar("Values", bound=np.ndarray)


class Ground(Protocol):
    def height(self, places: Floats) -> Floats:
        """See `World.height`."""


class Engine:
    """A task passes each array that it changes, or looks rows up in, through `array`, and then works in plain numpy."""

    environments = 256  # that it steps at once in a training

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads

    def array(self, values: Values) -> Values:
        return values

    def zeros(self, *shape: int, dtype: type = float) -> np.ndarray:
        return self.array(np.zeros(shape, dtype))

    def ground(self, world: World) -> Ground:
        return world

    def simulation(self, model: mujoco.MjModel, links: Sequence[Link], count: int) -> Simulation:
        return Simulation(model, links, count, self._threads)


PROCESSOR = Engine()
