"""The rewind buffer: a snapshot of all that the viewer shows of one controller, for each step of the last 30 s."""

from dataclasses import dataclass

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller, DebugInfo
from locomotion.world.ground import World
from mocap.base.arrays import Bools, Floats
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from viewer.render.camera import floor_of

SECONDS = 30
CHARTED_SECONDS = 3  # before the step that is shown, which even the earliest needs
PLANTED = 0.5  # the contact signal above which a foot is down
_MOST_BYTES = 400 << 20  # of poses; a crowd of several hundred is remembered for less long
_JOINT_BYTES = 28  # a position and a quaternion, in float32
_FOOTPRINTS = 12  # kept for each foot
_SETTLING_STEPS = 7  # after a landing, in which a footprint still follows its foot, which is coming down flat

# The columns of a footprint: two points, and the step at which the foot came down.
HEEL = slice(0, 3)
BALL = slice(3, 6)
LANDED = 6


@dataclass(frozen=True, eq=False)
class StepOutput:
    """All that a controller gives at one step."""

    pose: Pose
    overlays: dict[str, Floats]
    signals: dict[str, Floats]
    debug_info: DebugInfo | None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`pose` and `overlays` are of all the characters, and the rest of the first."""

    step: int
    world: World
    pose: Pose
    overlays: dict[str, Floats]
    place: Floats  # (3,), on the ground
    heading: float
    speed: float  # m/s
    command: Command | None  # None for a controller that ignores commands
    signals: dict[str, Floats]
    debug_info: DebugInfo | None
    footprints: Floats  # (legs, footprints, 7), the newest first


class History:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._legs = Legs(controller.skeleton)
        wanted = round((SECONDS + CHARTED_SECONDS) / controller.dt)
        fitting = _MOST_BYTES // (_JOINT_BYTES * len(controller.skeleton) * controller.count)
        self._capacity = max(min(wanted, fitting), 1) + 1
        self.snapshots: list[Snapshot] = []

    @property
    def most_steps_back(self) -> int:
        return min(max(len(self.snapshots) - 1, 0), round(SECONDS / self._controller.dt))

    def at(self, steps_back: int) -> Snapshot:
        """So many steps ago, or the oldest."""
        return self.snapshots[max(len(self.snapshots) - 1 - steps_back, 0)]

    def until(self, steps_back: int, count: int) -> list[Snapshot]:
        """Up to `count` snapshots, ending with that one."""
        stop = max(len(self.snapshots) - steps_back, 1)
        return self.snapshots[max(stop - count, 0) : stop]

    def add(self, output: StepOutput, command: Command | None) -> None:
        """Call it straight after the controller's step."""
        controller = self._controller
        last = self.snapshots[-1] if self.snapshots else None
        step = last.step + 1 if last else 0
        x, z = where = controller.position[0]
        signals = {name: np.array(values[0]) for name, values in output.signals.items()}
        legs = len(controller.skeleton.roles.legs)
        footprints = last.footprints if last else np.full((legs, _FOOTPRINTS, LANDED + 1), -np.inf)
        if "contacts" in signals:
            down = signals["contacts"] > PLANTED
            landing = down & ~(last.signals["contacts"] > PLANTED) if last else down
            footprints = self._updated(footprints, output.pose[0], down, landing, step)
        snapshot = Snapshot(
            step=step,
            world=controller.world,
            pose=output.pose,
            overlays=output.overlays,
            place=np.array([x, floor_of(controller.world, where), z]),
            heading=float(controller.heading[0]),
            speed=float(np.hypot(x - last.place[0], z - last.place[2])) / controller.dt if last else 0.0,
            command=command,
            signals=signals,
            debug_info=output.debug_info,
            footprints=footprints,
        )
        self.snapshots.append(snapshot)
        del self.snapshots[: -self._capacity]

    def _updated(self, footprints: Floats, pose: Pose, down: Bools, landing: Bools, step: int) -> Floats:
        """Earlier snapshots share the array, so it is copied when it changes."""
        settling = landing | down & (step - footprints[:, 0, LANDED] < _SETTLING_STEPS)
        if not settling.any():
            return footprints
        footprints = footprints.copy()
        footprints[landing, 1:] = footprints[landing, :-1]
        newest = footprints[:, 0]
        newest[landing, LANDED] = step
        newest[landing, HEEL] = np.inf
        # A footprint lies level, at the lowest height that its foot has had since it landed.
        soles = self._legs.soles(pose)
        soles[..., 1] = np.minimum(soles[..., 1].min(axis=1), newest[:, HEEL][:, 1])[:, None]
        newest[settling, HEEL] = soles[settling, 0]
        newest[settling, BALL] = soles[settling, 1]
        return footprints
