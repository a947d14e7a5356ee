"""The last half minute of one controller: all that the viewer shows of it, for every step."""

from dataclasses import dataclass

import numpy as np

from character.command import Command
from character.controller import Controller, Revealing, Workings
from character.world import World
from mocap.arrays import Bools, Floats
from mocap.legs import Legs
from mocap.pose import Pose

from .camera import floor_of

SECONDS = 30
CHARTED_SECONDS = 3  # before the moment that is shown, which even the earliest needs
_MOST_BYTES = 400 << 20  # of poses; a crowd of several hundred is remembered for less long
_PRINTS = 12  # kept for each foot
_SETTLING = 7  # steps after a landing in which a print still follows its foot, which is coming down flat


@dataclass(frozen=True, eq=False)
class Moment:
    """`pose` and `overlays` are of all the characters, and the rest of the first."""

    step: int
    world: World
    pose: Pose
    overlays: dict[str, Floats]
    place: Floats  # (3,), on the ground
    heading: float
    speed: float  # m/s
    command: Command | None  # None for a controller that takes no notice of any
    signals: dict[str, Floats]
    workings: Workings | None
    prints: Floats  # (legs, prints, 7), the newest first: the heel, the ball, and the step at which it landed


@dataclass(frozen=True, eq=False)
class Report:
    """What a controller offers after a step."""

    pose: Pose
    overlays: dict[str, Floats]
    signals: dict[str, Floats]
    workings: Workings | None


class History:
    def __init__(self, controller: Controller) -> None:
        self._controller, self._legs = controller, Legs(controller.skeleton) if controller.skeleton.roles.legs else None
        self._revealing = controller if isinstance(controller, Revealing) else None
        fitting = _MOST_BYTES // (28 * len(controller.skeleton) * controller.count)
        self._most = max(min(round((SECONDS + CHARTED_SECONDS) / controller.dt), fitting), 1) + 1
        self.moments: list[Moment] = []

    @property
    def reach(self) -> int:
        """How many steps back it can be wound."""
        return min(max(len(self.moments) - 1, 0), round(SECONDS / self._controller.dt))

    def at(self, behind: int) -> Moment:
        """So many steps ago, or the oldest."""
        return self.moments[max(len(self.moments) - 1 - behind, 0)]

    def until(self, behind: int, steps: int) -> list[Moment]:
        """Up to so many moments, ending with that one."""
        stop = max(len(self.moments) - behind, 1)
        return self.moments[max(stop - steps, 0) : stop]

    def report(self, command: Command) -> Report:
        """Step the controller, and ask it for all that it has to show."""
        controller = self._controller
        pose = controller.step(command)
        workings = self._revealing.workings() if self._revealing else None
        return Report(pose, controller.overlays(), controller.signals(), workings)

    def add(self, report: Report, command: Command | None) -> None:
        controller, last = self._controller, self.moments[-1] if self.moments else None
        x, z = where = controller.position[0]
        place, step = np.array([x, floor_of(controller.world, where), z]), last.step + 1 if last else 0
        speed = float(np.hypot(x - last.place[0], z - last.place[2])) / controller.dt if last else 0.0
        signals = {name: np.array(values[0]) for name, values in report.signals.items()}
        prints = last.prints if last else np.full((len(controller.skeleton.roles.legs), _PRINTS, 7), -np.inf)
        if "contacts" in signals:
            down = signals["contacts"] > 0.5
            landing = down & ~(last.signals["contacts"] > 0.5) if last else down
            prints = self._trodden(prints, report.pose[0], down, landing, step)
        seen = controller.world, report.pose, report.overlays, place, float(controller.heading[0]), speed
        self.moments.append(Moment(step, *seen, command, signals, report.workings, prints))
        del self.moments[: -self._most]

    def _trodden(self, prints: Floats, pose: Pose, down: Bools, landing: Bools, step: int) -> Floats:
        """Earlier moments share the array, so it is copied when it changes."""
        if not (settling := landing | down & (step - prints[:, 0, 6] < _SETTLING)).any():
            return prints
        prints = prints.copy()
        prints[landing, 1:], prints[landing, 0, 6], prints[landing, 0, 1] = prints[landing, :-1], step, np.inf
        assert self._legs
        soles = self._legs.soles(pose)
        soles[..., 1] = np.minimum(soles[..., 1].min(axis=1), prints[:, 0, 1])[:, None]
        prints[settling, 0, :6] = soles.reshape(-1, 6)[settling]
        return prints
