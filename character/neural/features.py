"""What a network is fed and what it gives back. Training and the runtime both go through this one encoder.

Inputs are the controls, then the feet as they were a frame ago. Outputs are the feet, the shape, the phase's rate
and how far the character is standing. Only the feet are fed back: given its whole last pose, a network learns to
ignore the stick. All is seen from the root, in metres.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.retarget import riders
from mocap.skeleton import Skeleton

from ..trajectory import AHEAD, Outlook
from ..world import World

PER_FOOT = 10  # heel and ball, with their heights over the ground (6); the ball's velocity (3); and contact (1)
JUMP_MARKS = np.linspace(0.15, 1.2, 8)  # seconds into a jump at which each of its inputs peaks
JUMP_SECONDS = 1.35
_AROUND = np.array([[0, 0.45], [0, -0.45], [0.25, 0], [-0.25, 0]])  # where the ground is felt, in leg lengths


@dataclass(frozen=True, eq=False)
class Encoder:
    skeleton: Skeleton
    gaits: tuple[int, ...]  # those that can be asked for
    jumps: bool

    @cached_property
    def legs(self) -> Legs:
        return Legs(self.skeleton)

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
        counts = [5 * (1 + len(AHEAD)), len(AHEAD) + len(_AROUND), len(self.gaits), len(JUMP_MARKS) * self.jumps]
        return np.repeat(np.array([1, 0.3, 0.7, 1], np.float32), counts)

    @staticmethod
    def root_rates(controls: Floats) -> tuple[Floats, Floats]:
        """The root's velocity (..., 2), in its own frame, and its turn rate (...), read back out of controls."""
        return controls[..., :2], controls[..., 2 * (1 + len(AHEAD))]

    @staticmethod
    def stirring(controls: Floats) -> Floats:
        """(...): 0 where the root is at rest and will stay so, and soon 1 as it moves."""
        return controls[..., 4 * (1 + len(AHEAD)) : 5 * (1 + len(AHEAD))].max(axis=-1)

    def controls(self, outlook: Outlook, world: World, jump_seconds: Floats) -> tuple[Floats, Floats]:
        """The inputs that come from outside, (..., controls), and the height of the ground at the root, (...).

        `jump_seconds` counts from the start of a jump, and is JUMP_SECONDS outside one.
        """
        lead, moves = outlook.heading.shape, outlook.moves
        travel = rot.turn(moves[..., :2], -outlook.heading[..., None])
        speeds = np.hypot(moves[..., 0], moves[..., 1])
        # Whether to stand turns on small motions, which the plain values would hide among the large.
        stirring = np.tanh(4 * (speeds + 0.3 * np.abs(moves[..., 2])))
        ground: Floats = np.zeros(lead)
        heights: Floats = np.zeros((*lead, len(AHEAD) + len(_AROUND)))
        if world.heights is not None:
            around = rot.turn(_AROUND * self.legs.length, outlook.heading[..., None])
            places = np.concatenate([0 * moves[..., :1, :2], moves[..., 1:, :2], around], axis=-2)
            felt = world.smoothed.height(places + outlook.position[..., None, :])
            ground, heights = felt[..., 0], 0.8 * np.tanh((felt[..., 1:] - felt[..., :1]) / 0.8)
        parts = [travel.reshape(*lead, -1), moves[..., 2], speeds, stirring, heights]
        parts.append(outlook.gaits.take(self.gaits, axis=-1) if self.gaits else outlook.gaits[..., :0])
        if self.jumps:
            parts.append(0.5 + 0.5 * np.cos(np.minimum(np.abs(jump_seconds[..., None] - JUMP_MARKS) / 0.15, 1) * np.pi))
        return np.concatenate(parts, axis=-1, dtype=np.float32), ground

    def shapes(self, local: Pose, signs: Floats) -> Floats:
        """(..., shape) of poses seen from the root. Each quaternion takes the sign nearer to its row of `signs`."""
        turns = rot.same_side(local.rotations[..., self.joints, :], signs)
        return np.concatenate([local.positions[..., 0, :], turns.reshape(*turns.shape[:-2], -1)], axis=-1)

    def pose(self, shapes: Floats, position: Floats, heading: Floats, ground: Floats) -> Pose:
        """Shapes, put in the world on a root."""
        turns = rot.unit(shapes[..., 3:].reshape(*shapes.shape[:-1], -1, 4))
        turns = rot.multiply(rot.about_y(heading)[..., None, :], turns).take(self.leaders, axis=-2)
        hips = rot.turn(shapes[..., :3], heading)
        hips[..., ::2] += position
        hips[..., 1] += ground
        return self.skeleton.pose(hips, turns)

    def footing(self, poses: Pose, contacts: Floats, outlook: Outlook, world: World) -> Floats:
        """(frames, feet) of a recording in the world, with `contacts` (frames, legs) from 0 to 1."""
        soles, heading = self.legs.soles(poses), -outlook.heading[:, None]
        velocity = rot.turn(np.gradient(soles[:, :, 1], axis=0) * FPS, heading)
        soles[..., 1] -= world.height(soles)
        soles[..., ::2] -= outlook.position[:, None, None]
        parts = [rot.turn(soles, heading[..., None]).reshape(*contacts.shape, 6), velocity, contacts[..., None]]
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(len(poses), -1)
