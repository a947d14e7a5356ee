"""The task of swimming at a wanted velocity and depth."""

from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS
from physanim.engine.engine import PROCESSOR, Engine
from physanim.humanoid.body import ANGLES, PART_OF, Body
from physanim.rl.task import StepResult

from .parameters import SwimmingParameters
from .swimmers import Swimmers

EPISODE = 20 * FPS  # frames at most, and half that at least
CHANGE_EVERY = 7  # seconds between commands, on average
TURN_SHARES = (0.2, 1)  # a new command is within one or the other of these shares of a half turn
SPEED_QUANTILES, SLOWER_SPEEDS = (0.1, 0.15, 0.4, 0.8), (0, 0.25, 0.6)  # m/s of commands; the last is the top speed
MAX_DEPTH_ERROR = 1.2  # metres, at which a swimmer has failed


@dataclass(frozen=True)
class Rewards:
    progress: float = 0.6
    heading: float = 0.25
    heading_speed: float = 0.25  # m/s wanted, from which the heading counts in full
    face_down: float = 0.12
    depth: float = 0.5
    depth_softening: float = 0.01  # m^2, which rounds that term's peak
    smoothness: float = 0.03
    torque: float = 0.05
    offsets: float = 0.05


REWARDS = Rewards()


class SwimmingTask:
    """See `Task`."""

    actions = ANGLES
    discount = 0.985

    def __init__(
        self, body: Body, parameters: SwimmingParameters, frame_skip: int, count: int, engine: Engine = PROCESSOR
    ) -> None:
        self.count = count
        self.step_seconds = frame_skip / FPS
        self.rng = np.random.default_rng()
        self._parameters = parameters
        self._frame_skip = frame_skip
        self._swimmers = Swimmers(body, parameters, count, engine)
        self._saturation = np.array([body.parts[part].max_torque / body.parts[part].stiffness for part in PART_OF])
        self._wanted = engine.zeros(count, 2)
        self._steps_left = engine.zeros(count, dtype=int)

    def _new_commands(self, who: Ints) -> None:
        rng = self.rng
        count = len(who)
        angles = self._swimmers.heading[who] + rng.uniform(-np.pi, np.pi, count) * rng.choice(TURN_SHARES, count)
        speeds = np.interp(rng.random(count), SPEED_QUANTILES, [*SLOWER_SPEEDS, self._parameters.top_speed])
        self._wanted[who] = np.stack([np.sin(angles), np.cos(angles)], axis=1) * speeds[:, None]

    def reset(self, who: Ints) -> Floats:
        self._swimmers.start(who, np.zeros((len(who), 2)), np.zeros(len(who)), self.rng.random(len(who)))
        steps = EPISODE // self._frame_skip
        self._steps_left[who] = self.rng.integers(steps // 2, steps, len(who))
        self._new_commands(who)
        return self._swimmers.observe(self._wanted)

    def step(self, actions: Floats) -> StepResult:
        swimmers = self._swimmers
        before = swimmers.offsets.copy()
        swimmers.act(actions)
        for _ in range(self._frame_skip):
            swimmers.advance()
        depth_error = swimmers.centre[:, 1] - self._parameters.surface + self._parameters.depth
        terms = self._rewards(swimmers.offsets - before, depth_error)
        self._steps_left -= 1
        self._new_commands(np.flatnonzero(self.rng.random(self.count) < self.step_seconds / CHANGE_EVERY))
        failed = ~(np.abs(depth_error) < MAX_DEPTH_ERROR)
        return StepResult(swimmers.observe(self._wanted), terms, failed, (self._steps_left <= 0) & ~failed)

    def _rewards(self, offset_change: Floats, depth_error: Floats) -> dict[str, Floats]:
        swimmers = self._swimmers
        parameters = self._parameters
        velocity_error = rot.length(swimmers.course[:, ::2] - self._wanted)[:, 0] / parameters.top_speed
        moving = np.minimum(np.hypot(*self._wanted.T) / REWARDS.heading_speed, 1)
        heading_error = moving * np.abs(rot.wrap(np.arctan2(*self._wanted.T) - swimmers.heading)) / np.pi
        torques = np.clip((swimmers.targets - swimmers.simulation.coordinates[:, 7:]) / self._saturation, -1, 1)
        changes = offset_change / (parameters.action_filter * parameters.action_scale)
        offsets = swimmers.offsets / parameters.action_scale
        return {
            "progress": REWARDS.progress * (1 - velocity_error),
            "orientation": REWARDS.heading * (1 - heading_error) - REWARDS.face_down * swimmers.axes[:, 1, 2],
            "depth": REWARDS.depth * (1 - np.sqrt(depth_error**2 + REWARDS.depth_softening) / MAX_DEPTH_ERROR),
            "smoothness": -REWARDS.smoothness * _mean_square(changes),
            "effort": -REWARDS.torque * _mean_square(torques) - REWARDS.offsets * _mean_square(offsets),
        }


def _mean_square(values: Floats) -> Floats:
    return np.square(values).mean(axis=1)
