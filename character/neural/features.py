"""What a network is fed and what it gives back. Training and the runtime both go through this one encoder.

Inputs are the controls, then the feet as they were a frame ago. Outputs are the feet, the shape, the phase's rate
and how far the character is standing. Only the feet are fed back: given its whole last pose, a network learns to
ignore the stick. All is seen from the root, in metres.
"""

from dataclasses import dataclass
from functools import cached_property
from math import cos, hypot, pi, sin, tanh

import numpy as np

from mocap import rotations as rot
from mocap.arrays import BLOCK, Floats, Ints, blocks
from mocap.clip import FPS, Gait
from mocap.kernels import Table, kernel, part
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.retarget import riders
from mocap.scalars import vec
from mocap.skeleton import Skeleton

from ..trajectory import AHEAD, Outlook
from ..world import World, height_at

PER_FOOT = 10  # heel and ball, with their heights over the ground (6); the ball's velocity (3); and contact (1)
JUMP_MARKS, MARK_SECONDS = 8, 0.15  # a jump has so many inputs, which peak one after another, this far apart
JUMP_SECONDS = 1.35
AROUND = ((0.0, 0.45), (0.0, -0.45), (0.25, 0.0), (-0.25, 0.0))  # where the ground is felt, in leg lengths
# The controls begin with each move's x and z. These are where the other groups begin; the jump's marks come last.
_MOVES = 1 + len(AHEAD)
_TURNS, _SPEEDS, _STIRRING, _HEIGHTS = (_MOVES * group for group in (2, 3, 4, 5))
_GAITS = _HEIGHTS + len(AHEAD) + len(AROUND)


@dataclass(frozen=True, eq=False)
class Encoder:
    skeleton: Skeleton
    gaits: tuple[int, ...]  # those that can be asked for
    jumps: bool

    @cached_property
    def legs(self) -> Legs:
        return Legs(self.skeleton)

    @cached_property
    def _gaits(self) -> Ints:
        return np.array(self.gaits, int)

    @cached_property
    def joints(self) -> Ints:
        """The joints whose rotations are in a shape."""
        return np.array(self.skeleton.roles.joints)

    @cached_property
    def leaders(self) -> Ints:
        """For every joint, where in `joints` its rotation is."""
        return np.searchsorted(self.joints, riders(self.skeleton))

    @cached_property
    def feet(self) -> slice:
        return slice(0, PER_FOOT * len(self.legs.ankles))

    @cached_property
    def contacts(self) -> slice:
        return slice(PER_FOOT - 1, self.feet.stop, PER_FOOT)

    @cached_property
    def shape(self) -> slice:
        """The hips' position, then each joint's rotation as a quaternion."""
        return slice(self.feet.stop, self.feet.stop + 3 + 4 * len(self.joints))

    @property
    def phase_rate(self) -> int:
        return self.shape.stop

    @property
    def standing(self) -> int:
        return self.shape.stop + 1

    @cached_property
    def relevance(self) -> Floats:
        """(controls,): how much each counts in saying that two moments are alike."""
        counts = [_HEIGHTS, _GAITS - _HEIGHTS, len(self.gaits), JUMP_MARKS * self.jumps]
        return np.repeat(np.array([1, 0.3, 0.7, 1], np.float32), counts)

    @cached_property
    def control_groups(self) -> dict[str, Ints]:
        """The columns of some kinds of control."""
        marks = _GAITS + len(self.gaits)
        bounds = {"travel": (0, _TURNS), "turns": (_TURNS, _SPEEDS), "stirring": (_STIRRING, _HEIGHTS)}
        groups = {name: np.arange(*span) for name, span in (bounds | {"jump": (marks, len(self.relevance))}).items()}
        return groups | {"crouch": _GAITS + np.flatnonzero(self._gaits == Gait.CROUCH)}

    @staticmethod
    def root_rates(controls: Floats) -> tuple[Floats, Floats]:
        """The root's velocity (..., 2), in its own frame, and its turn rate (...), read back out of controls."""
        return controls[..., :2], controls[..., _TURNS]

    def controls(self, outlook: Outlook, world: World, jump_seconds: Floats) -> tuple[Floats, Floats]:
        """The inputs that come from outside, (count, controls), and the height of the ground at each root, (count,).

        `jump_seconds` counts from the start of a jump, and is JUMP_SECONDS outside one.
        """
        heading, moves = outlook.heading.astype(float), outlook.moves.astype(float, "C")
        controls, ground = np.zeros((len(moves), len(self.relevance)), np.float32), np.zeros(len(moves))
        _travel(heading, moves, controls)
        _manner(outlook.gaits.astype(float, "C"), self._gaits, jump_seconds, self.jumps, controls)
        if world.heights is not None:
            position = outlook.position.astype(float, "C")
            _feel(position, heading, moves, world.smoothed.grid, self.legs.length, controls, ground)
        return controls, ground

    def shapes(self, local: Pose, signs: Floats) -> Floats:
        """(..., shape) of poses seen from the root. Each quaternion takes the sign nearer to its row of `signs`."""
        turns = rot.same_side(local.rotations[..., self.joints, :], signs)
        return np.concatenate([local.positions[..., 0, :], turns.reshape(*turns.shape[:-2], -1)], axis=-1)

    def pose(self, shapes: Floats, position: Floats, heading: Floats, ground: Floats) -> Pose:
        """Shapes (count, shape), put in the world on roots."""
        count, joints = len(shapes), len(self.skeleton)
        if count > BLOCK:
            whole = Pose(np.empty((count, joints, 3), np.float32), np.empty((count, joints, 4), np.float32))
            for rows in blocks(count):
                some = self.pose(shapes[rows], position[rows], heading[rows], ground[rows])
                whole.positions[rows], whole.rotations[rows] = some.positions, some.rotations
            return whole
        hips, spins = shapes[:, :3].astype(np.float32), np.zeros((count, 4, 4), np.float32)
        _place(hips, position.astype(float, "C"), heading.astype(float), ground.astype(float), spins)
        turns = rot.unit(shapes[:, 3:].reshape(count, -1, 4) @ spins)
        return self.skeleton.pose(hips, turns.take(self.leaders, axis=1))

    def footing(self, poses: Pose, contacts: Floats, outlook: Outlook, world: World) -> Floats:
        """(frames, feet) of a recording in the world, with `contacts` (frames, legs) from 0 to 1."""
        soles, heading = self.legs.soles(poses), -outlook.heading[:, None]
        velocity = rot.turn(np.gradient(soles[:, :, 1], axis=0) * FPS, heading)
        soles[..., 1] -= world.height(soles)
        soles[..., ::2] -= outlook.position[:, None, None]
        parts = [rot.turn(soles, heading[..., None]).reshape(*contacts.shape, 6), velocity, contacts[..., None]]
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(len(poses), -1)


@part
def stirring_of(controls: Table, row: int) -> float:
    """0 where the root is at rest and will stay so, and soon 1 as it moves."""
    most = 0.0
    for column in range(_STIRRING, _HEIGHTS):
        most = max(most, controls[row, column])
    return most


@kernel
def _travel(heading: Table, moves: Table, controls: Table) -> None:
    for row in range(len(heading)):
        along, across = cos(heading[row]), sin(heading[row])
        for move in range(_MOVES):
            x, z, turn = vec(moves, row, move)
            controls[row, 2 * move], controls[row, 2 * move + 1] = x * along - z * across, z * along + x * across
            controls[row, _TURNS + move], controls[row, _SPEEDS + move] = turn, hypot(x, z)
            # Whether to stand turns on small motions, which the plain values would hide among the large.
            controls[row, _STIRRING + move] = tanh(4 * (hypot(x, z) + 0.3 * abs(turn)))


@kernel
def _manner(shares: Table, gaits: Table, jump_seconds: Table, jumps: bool, controls: Table) -> None:
    for row in range(len(shares)):
        for index in range(len(gaits)):
            controls[row, _GAITS + index] = shares[row, gaits[index]]
        if jumps and jump_seconds[row] < JUMP_SECONDS:
            for mark in range(JUMP_MARKS):
                away = min(abs(jump_seconds[row] / MARK_SECONDS - 1 - mark), 1.0)
                controls[row, _GAITS + len(gaits) + mark] = 0.5 + 0.5 * cos(away * pi)


@kernel
def _feel(
    position: Table, heading: Table, moves: Table, grid: Table, leg_length: float, controls: Table, ground: Table
) -> None:
    for row in range(len(position)):
        x, z = position[row, 0], position[row, 1]
        ground[row] = here = height_at(grid, x, z)
        for move in range(1, _MOVES):
            rise = height_at(grid, x + moves[row, move, 0], z + moves[row, move, 1]) - here
            controls[row, _HEIGHTS + move - 1] = 0.8 * tanh(rise / 0.8)
        along, across = leg_length * cos(heading[row]), leg_length * sin(heading[row])
        for index, (side, ahead) in enumerate(AROUND):
            rise = height_at(grid, x + side * along + ahead * across, z + ahead * along - side * across) - here
            controls[row, _HEIGHTS + _MOVES - 1 + index] = 0.8 * tanh(rise / 0.8)


@kernel
def _place(hips: Table, position: Table, heading: Table, ground: Table, spins: Table) -> None:
    """Moves `hips` onto their roots, and gives the matrices that turn rows of quaternions to each heading."""
    for row in range(len(hips)):
        along, across, x, z = cos(heading[row]), sin(heading[row]), hips[row, 0], hips[row, 2]
        hips[row, 0] = position[row, 0] + x * along + z * across
        hips[row, 1] += ground[row]
        hips[row, 2] = position[row, 1] + z * along - x * across
        along, across = cos(heading[row] / 2), sin(heading[row] / 2)
        spins[row, 0, 0] = spins[row, 1, 1] = spins[row, 2, 2] = spins[row, 3, 3] = along
        spins[row, 2, 0], spins[row, 3, 1], spins[row, 0, 2], spins[row, 1, 3] = across, across, -across, -across
