"""The one encoder, which both training and the runtime go through. `layout` says what the features are.

Only the feet are fed back: given its whole last pose, a network learns to ignore the stick.
"""

from collections.abc import Mapping
from math import cos, hypot, pi, sin, tanh

import numpy as np

from locomotion.balance import lean_for
from locomotion.trajectory import FutureTrajectory, TrajectoryParameters
from locomotion.world.ground import World, height_at
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import Table, kernel
from mocap.base.scalars import vec
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton

from .layout import FeatureLayout, columns
from .root_space import PoseCodec

FOOT_WIDTHS = {"heel": 3, "ball": 3, "velocity": 3, "contact": 1}


class Encoder:
    def __init__(
        self,
        skeleton: Skeleton,
        gaits: tuple[int, ...],
        jumps: bool,
        trajectory: TrajectoryParameters,
        layout: FeatureLayout,
        styles: tuple[str, ...] = ("",),
        gait_speeds: Mapping[str, float] | None = None,
    ) -> None:
        """`gaits` are those that can be asked for. `styles` are as a data set gives them, and `gait_speeds` are those
        of an artist's loops.
        """
        self.styles = styles
        self.gait_speeds = dict(gait_speeds or {})
        self.skeleton = skeleton
        self.gaits = gaits
        self.jumps = jumps
        self.trajectory = trajectory
        self.layout = layout
        self.legs = Legs(skeleton)
        self.codec = PoseCodec(skeleton)

        moves = 1 + len(trajectory.ahead)
        widths = {
            "travel": 2 * moves,
            "turns": moves,
            "speeds": moves,
            "moving": moves,
            "leans": 2 * len(trajectory.ahead),
            "heights": len(trajectory.ahead) + len(layout.ground_probes),
            "gaits": len(gaits),
            "styles": len(styles) - 1,
            "jump": layout.jump_marks * jumps,
        }
        self.control_columns = columns(layout.controls, widths)
        self.control_count = sum(widths[name] for name in layout.controls)

        self._foot = columns(layout.foot, FOOT_WIDTHS)
        self._per_foot = sum(FOOT_WIDTHS[name] for name in layout.foot)
        widths = {"feet": self._per_foot * len(self.legs.each), "pose": self.codec.size, "phase_rate": 1, "standing": 1}
        outputs = columns(layout.outputs, widths)
        self.output_count = sum(widths[name] for name in layout.outputs)
        self.feet = outputs["feet"]
        self.pose = outputs["pose"]
        self.phase_rate = outputs["phase_rate"].start
        self.standing = outputs["standing"].start
        self.contacts = slice(int(self.foot_columns("contact")[0, 0]), self.feet.stop, self._per_foot)

        self._move_starts = tuple(self.control_columns[name].start for name in ("travel", "turns", "speeds", "moving"))
        times = np.array(trajectory.ahead)
        leans = np.r_[[-times], np.eye(len(times))] * 2 / (GRAVITY * times**2)
        self.lean_table = np.kron(leans, np.eye(2)).astype(np.float32)  # from the travel controls
        self._gaits = np.array(gaits, int)
        self._probes = self.legs.length * np.array(layout.ground_probes, float)

    def foot_columns(self, part: str) -> Ints:
        """(legs, width): where one part of each foot is among the outputs."""
        starts = np.arange(self.feet.start, self.feet.stop, self._per_foot)
        return starts[:, None] + np.r_[self._foot[part]]

    def root_rates(self, controls: Floats) -> tuple[Floats, Floats]:
        """The root's velocity (..., 2), in its own frame, and its turn rate (...), read back out of controls."""
        travel, turns = self._move_starts[:2]
        return controls[..., travel : travel + 2], controls[..., turns]

    def lean(self, controls: Floats) -> Floats:
        """(..., 2): the lean that the root needs now, in its own frame, read back out of controls."""
        return lean_for(controls[..., self.control_columns["travel"]] @ (GRAVITY * self.lean_table[:, :2]))

    def controls(self, future: FutureTrajectory, world: World, jump_seconds: Floats) -> tuple[Floats, Floats]:
        """The inputs that come from outside, (count, controls), and the height of the ground at each root, (count,).

        `jump_seconds` counts from the start of a jump, and is the layout's `jump_seconds` outside one.
        """
        layout, where = self.layout, self.control_columns
        heading = future.heading.astype(float)
        moves = future.moves.astype(float, "C")
        controls = np.zeros((len(moves), self.control_count), np.float32)
        ground = np.zeros(len(moves))
        _moves(heading, moves, self._move_starts, layout.moving_gain, layout.turn_radius, controls)
        if "leans" in where:
            controls[:, where["leans"]] = controls[:, where["travel"]] @ self.lean_table
        controls[:, where["gaits"]] = future.gaits.take(self._gaits, axis=1)
        if self.styles[1:]:
            controls[:, where["styles"]] = future.styles
        if self.jumps:
            timing = layout.mark_seconds, layout.jump_seconds
            _jump_marks(jump_seconds, where["jump"].start, layout.jump_marks, *timing, controls)
        if world.heights is not None:
            position = future.position.astype(float, "C")
            sampling = world.smoothed.grid, world.cell, self._probes, layout.height_range, where["heights"].start
            _heights(position, heading, moves, *sampling, controls, ground)
        return controls, ground

    def encode_feet(self, poses: Pose, contacts: Floats, future: FutureTrajectory, world: World) -> Floats:
        """(frames, feet) of a recording in the world, with `contacts` (frames, legs) from 0 to 1."""
        soles = self.legs.soles(poses)
        heading = -future.heading[:, None]
        velocity = rot.turn(np.gradient(soles[:, :, 1], axis=0) * FPS, heading)
        soles[..., 1] -= world.height(soles)
        soles[..., ::2] -= future.position[:, None, None]
        soles = rot.turn(soles, heading[..., None])
        parts = {"heel": soles[:, :, 0], "ball": soles[:, :, 1], "velocity": velocity, "contact": contacts[..., None]}
        feet = np.concatenate([parts[name] for name in self.layout.foot], axis=-1, dtype=np.float32)
        return feet.reshape(len(poses), -1)


@kernel
def _moves(heading: Table, moves: Table, starts: tuple[int, ...], gain: float, radius: float, controls: Table) -> None:
    travel, turns, speeds, moving = starts
    for row in range(len(heading)):
        along, across = cos(heading[row]), sin(heading[row])
        for move in range(moves.shape[1]):
            x, z, turn = vec(moves, row, move)
            controls[row, travel + 2 * move] = x * along - z * across
            controls[row, travel + 2 * move + 1] = z * along + x * across
            controls[row, turns + move] = turn
            controls[row, speeds + move] = hypot(x, z)
            # Whether to stand turns on small motions, which the plain values would hide among the large.
            controls[row, moving + move] = tanh(gain * (hypot(x, z) + radius * abs(turn)))


@kernel
def _jump_marks(seconds: Table, start: int, marks: int, spacing: float, lasting: float, controls: Table) -> None:
    for row in range(len(seconds)):
        if seconds[row] < lasting:
            for mark in range(marks):
                away = min(abs(seconds[row] / spacing - 1 - mark), 1.0)
                controls[row, start + mark] = 0.5 + 0.5 * cos(away * pi)


@kernel
def _heights(
    position: Table,
    heading: Table,
    moves: Table,
    grid: Table,
    cell: float,
    probes: Table,
    limit: float,
    start: int,
    controls: Table,
    ground: Table,
) -> None:
    ahead = moves.shape[1] - 1
    for row in range(len(position)):
        x, z = position[row, 0], position[row, 1]
        ground[row] = here = height_at(grid, cell, x, z)
        for time in range(ahead):
            rise = height_at(grid, cell, x + moves[row, time + 1, 0], z + moves[row, time + 1, 1]) - here
            controls[row, start + time] = limit * tanh(rise / limit)
        along, across = cos(heading[row]), sin(heading[row])
        for probe in range(len(probes)):
            side, front = probes[probe, 0], probes[probe, 1]
            rise = height_at(grid, cell, x + side * along + front * across, z + front * along - side * across) - here
            controls[row, start + ahead + probe] = limit * tanh(rise / limit)
