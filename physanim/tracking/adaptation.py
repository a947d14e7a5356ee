"""Fitting reference motion, which is made on the flat, to the ground that a body is on.

Each foot and the pelvis has a level, which stands in for the flat's zero. A foot's is the highest ground on its way, so
that it clears a step. The pelvis takes the lowest that a foot is on or will land on, so that both legs reach. IK bends
the legs by the difference, and the policy has only to keep its balance.
"""

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.engine.engine import Engine
from physanim.humanoid.body import ANGLES, FEET, PART_OF, SHINS, THIGHS, Body
from physanim.humanoid.state import HEIGHT, POSE, SOLES, TILT, TURN, VELOCITY

from .parameters import AdaptationParameters

_HIPS, _KNEES, _ANKLES = (np.searchsorted(PART_OF, parts) for parts in (THIGHS, SHINS, FEET))  # their pitches
_ALONG = np.array([-0.4, 0, 0.5, 1, 1.4], np.float32)  # from heel to toe, where the ground is sampled
_UNDER = slice(1, 4)  # those of them that are under the sole
_ENDS = np.array([-0.5, 0.5], np.float32)  # the heel and the toe, from the middle
# The levels are the left foot's, the right's and the pelvis's, and then how far each toe is above its heel.
_FEET, _PELVIS, _RISES = slice(2), slice(2, 3), slice(3, 5)
_TWINS = [1, 0, 2, 4, 3]


class TerrainAdapter:
    """`frames` are those of the reference that a policy observes: now, its next step, and two or more beyond."""

    STATE = ("_levels", "_rates", "_goals")

    def __init__(
        self, body: Body, parameters: AdaptationParameters, frames: Ints, world: World, count: int, engine: Engine
    ) -> None:
        self._parameters = parameters
        self._ground = engine.ground(world)
        self._length = body.length
        self._bones = rot.length(body.ends - body.places)[[THIGHS[0], SHINS[0]], 0].tolist()
        sizes = body.parameters.proportions
        self._sole = float(body.legs.balls[0, 2]) + (sizes.heel + sizes.toe) * body.length
        halves = np.diff(frames) / FPS / 2
        spans = (np.eye(len(halves), len(frames)) + np.eye(len(halves), len(frames), 1)) * halves[:, None]
        self._integral = np.cumsum(np.r_[0 * spans[:1], spans], axis=0).astype(np.float32)  # by the trapezium rule
        self._step_seconds = int(frames[1]) / FPS
        self._filters = np.full(5, parameters.foot_filter, np.float32)
        self._filters[_PELVIS] = parameters.pelvis_filter
        self._scan = np.outer(parameters.scan, [0, body.length]).astype(np.float32)
        self._levels = engine.zeros(count, 5, dtype=np.float32)
        self._rates = np.zeros_like(self._levels)
        self._goals = np.zeros_like(self._levels)

    @property
    def climb(self) -> Floats:
        """(count,): the rate of the pelvis's level."""
        return self._rates[:, 2]

    def floors(self, who: Ints | slice) -> Floats:
        """(count, 8): the height that stands for zero at each of a state's points."""
        levels = self._levels[who]
        soles = levels[:, _FEET, None] + levels[:, _RISES, None] * _ENDS
        return np.concatenate([soles.reshape(-1, 4), levels[:, [2] * 4]], axis=1)

    def start(self, who: Ints, states: Floats, points: Floats) -> Floats:
        """For bodies in reference `states`, with these `points` in the world. Gives their legs' `bends`."""
        soles = points[:, :4, ::2].reshape(-1, 2, 1, 2, 2)
        heights = self._heights_along(soles)
        self._levels[who] = self._wanted(states, heights, heights, self._ground.height(points[:, -1]))
        self._rates[who] = 0
        return self._bends(states, self._levels[who])

    def look(self, reference: Floats, points: Floats, heading: Floats, mirror: Bools) -> dict[str, Floats]:
        """Sets the levels' goals from the `reference` (count, frames, WIDTH), and gives what a policy may observe."""
        headings = heading[:, None] + reference[..., TURN.start] @ self._integral.T
        travel = self._integral @ rot.turn(reference[..., VELOCITY][..., ::2], headings)
        soles = reference[..., SOLES].reshape(len(reference), -1, 4, 3)[..., ::2]
        soles = rot.turn(soles, headings[..., None]) + travel[:, :, None]
        soles = soles - soles[:, :1] + points[:, None, :4, ::2]
        soles = np.concatenate([(soles[:, 1:2] + soles[:, 2:3]) / 2, soles], axis=1)
        heights = self._heights_along(soles.reshape(len(soles), -1, 2, 2, 2).swapaxes(1, 2))
        near, now = heights[:, :, :4], heights[:, :, 1:]
        self._goals = self._wanted(reference[:, 0], near, now, self._ground.height(points[:, -1]))

        floor = self._levels[:, _PELVIS]
        under = np.concatenate([now[:, :, :1], now[:, :, 2:]], axis=2) - self._levels[:, _FEET, None, None]
        levels = np.stack([self._levels, self._goals - self._levels], axis=1)
        levels[:, 0, :3] -= floor
        ahead = points[:, -1:, ::2] + rot.turn(self._scan + 0 * points[:, -1:, ::2], heading[:, None])
        return {
            "levels": np.where(mirror[:, None, None], levels[..., _TWINS], levels),
            "ground under feet": np.where(mirror[:, None, None, None], under[:, [1, 0]], under),
            "ground ahead": self._ground.height(ahead) - floor,
        }

    def aim(self, following: Floats) -> Floats:
        """Sets off for the goals. Gives the `bends` for the end of the step, where the reference is `following`."""
        change = self._filters * (self._goals - self._levels)
        change[:, :3] = np.maximum(change[:, :3], -self._parameters.lowering * self._step_seconds)
        self._rates = change / self._step_seconds
        return self._bends(following, self._levels + change)

    def advance(self, seconds: float) -> None:
        self._levels += self._rates * seconds

    def _heights_along(self, soles: Floats) -> Floats:
        """(count, feet, times, _ALONG) under heels and toes (count, feet, times, 2, 2)."""
        heels, toes = soles[..., :1, :], soles[..., 1:, :]
        return self._ground.height(heels + (toes - heels) * _ALONG[:, None])

    def _wanted(self, states: Floats, near: Floats, coming: Floats, under_body: Floats) -> Floats:
        """Levels, from the ground on the feet's `near` way, and on all that is `coming`, which begins with now."""
        rear, front = (coming[:, :, 0, index + 1] - coming[:, :, 0, index] for index in (1, 2))
        # The lesser of two rises that agree is a slope's, and nothing at the edge of a step.
        rises = 2 * (np.maximum(np.minimum(rear, front), 0) + np.minimum(np.maximum(rear, front), 0))
        rises = np.clip(rises, -self._parameters.steepest * self._sole, self._parameters.steepest * self._sole)
        pitched = rises[..., None, None] * (_ALONG[_UNDER] - 0.5)
        feet = (near[..., _UNDER] - pitched).max(axis=(2, 3))
        landings = (coming[:, :, -1:, _UNDER] - pitched).max(axis=(2, 3))
        pelvis = np.minimum(feet, landings).min(axis=1)
        lying = under_body[:, None] * np.array([1, 1, 1, 0, 0], np.float32)
        low, high = self._parameters.upright
        upright = np.clip((states[:, HEIGHT, None] / self._length - low) / (high - low), 0, 1)
        return lying + upright * (np.concatenate([feet, pelvis[:, None], rises], axis=1) - lying)

    def _bends(self, states: Floats, levels: Floats) -> Floats:
        """(count, ANGLES): what to add to the states' angles, to lift and pitch the feet by their levels."""
        thigh, shin = self._bones
        upper = states[:, TILT][:, :1] + states[:, POSE][:, _HIPS]
        lower = upper + states[:, POSE][:, _KNEES]
        back = thigh * np.sin(upper) + shin * np.sin(lower)
        down = thigh * np.cos(upper) + shin * np.cos(lower)
        down = np.stack([down, down - levels[:, _FEET] + levels[:, _PELVIS]])
        knees = np.arccos(np.clip((down**2 + back**2 - thigh**2 - shin**2) / (2 * thigh * shin), -0.85, 1))
        hips = np.arctan2(back, down) - np.arctan2(shin * np.sin(knees), thigh + shin * np.cos(knees))
        bends = np.zeros_like(states, shape=(len(states), ANGLES))
        bends[:, _HIPS] = hip = rot.wrap(hips[1] - hips[0])
        bends[:, _KNEES] = knee = knees[1] - knees[0]
        bends[:, _ANKLES] = -hip - knee - np.arctan(levels[:, _RISES] / self._sole)
        return bends
