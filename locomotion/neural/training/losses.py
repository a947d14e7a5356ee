"""How far a network's roll-outs are from the samples."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from locomotion.augmentation.samples import Samples
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, Gait

from .network import Network

PHASE_NOISE = 0.012  # cycles
JUMP_PHASE_NOISE = 0.1  # a jump must fly and land by its own clock, as the phase may come out of the flight anywhere
FIRST_NOISE, FEEDBACK_NOISE = 0.2, 0.02  # on the feet, in their own scale: as a roll-out starts, and at every frame
# Leg lengths by which whole feet are misplaced as some roll-outs start. Noise in single values is averaged away, and
# teaches no way back from a slow drift.
MISPLACED, MISPLACED_SHARE = 0.1, 0.3
# Where each error turns from square to linear. Outputs are in their own scale, and the rest in leg lengths and frames.
FEET_KNEE, POSE_KNEE, POSITION_KNEE, RATE_KNEE, SKATING_KNEE = 1.0, 0.3, 0.02, 0.002, 0.0005


@dataclass(frozen=True)
class LossWeights:
    """A gate adds a term of its own, and its recipe has the weight of the phase's rate."""

    # The outputs themselves. The first three are shared out among their columns, legs and joints.
    feet: float = 3.0
    contacts: float = 0.5
    rotations: float = 0.3
    keyed_rotations: float = 1.5  # an artist's look lies in joints that the positions below leave out
    standing: float = 0.1
    # The main joints, after forward kinematics.
    positions: float = 12.0
    velocities: float = 120.0
    accelerations: float = 60.0
    skating: float = 200.0
    # How much each of those joints counts, along x, y and z.
    toes_and_ankles: tuple[float, float, float] = (1.5, 2.5, 1.5)
    knees: float = 1.5
    other_joints: float = 0.6


WEIGHTS = LossWeights()


class Loss:
    def __init__(self, network: Network) -> None:
        self._network = network
        encoder = network.encoder
        legs = len(encoder.legs.each)

        by_point = np.full((len(network.point_joints), 3), WEIGHTS.other_joints)
        by_point[: 2 * legs] = WEIGHTS.toes_and_ankles
        by_point[2 * legs : 3 * legs] = WEIGHTS.knees
        self._by_point = network.tensor(by_point / encoder.legs.length)

        rotations = WEIGHTS.keyed_rotations if encoder.gait_speeds else WEIGHTS.rotations
        by_output = np.full(encoder.output_count, rotations / len(encoder.codec.joints))
        by_output[encoder.feet] = WEIGHTS.feet / len(by_output[encoder.feet])
        by_output[encoder.contacts] = WEIGHTS.contacts / legs
        by_output[encoder.phase_rate] = network.gate.recipe.phase_rate_weight
        by_output[encoder.standing] = WEIGHTS.standing
        self._by_output = network.tensor(by_output)

        knees = np.full(encoder.output_count, POSE_KNEE)
        knees[encoder.feet] = FEET_KNEE
        self._knees = network.tensor(knees)
        self._ball_columns = encoder.foot_columns("ball")[:, ::2]

    def __call__(self, samples: Samples, windows: Ints, feet: Floats, rng: np.random.Generator) -> Tensor:
        """Over `windows` (frames, batch) of sample numbers, starting from `feet`."""
        network = self._network
        batch = windows.shape[1]
        noise = rng.standard_normal((len(windows), *feet.shape), np.float32)
        noise[0] *= FIRST_NOISE / FEEDBACK_NOISE * 2 * rng.random((batch, 1), np.float32)
        shifts = rng.normal(0, MISPLACED * network.encoder.legs.length, (batch, *self._ball_columns.shape))
        shifts *= rng.random((batch, 1, 1)) < MISPLACED_SHARE
        feet = feet.copy()
        for part in ("heel", "ball"):
            feet[:, network.encoder.foot_columns(part)[:, ::2] - network.encoder.feet.start] += shifts
        jumping = samples.gait[windows[0]] == Gait.JUMP
        phase = samples.phase[windows] + rng.normal(0, np.where(jumping, JUMP_PHASE_NOISE, PHASE_NOISE))
        controls = samples.controls[windows]
        wanted = network.tensor(samples.outputs[windows])
        outputs, blends = network.roll_out(controls, phase, feet, noise * FEEDBACK_NOISE)

        misses = _huber((outputs - wanted) / (network.output_scale * self._knees), 1).mean((0, 1)) * self._knees
        points = network.points(outputs)
        errors = (points - network.points(wanted)) * self._by_point
        velocity_errors = errors.diff(dim=0)
        return (
            misses @ self._by_output
            + WEIGHTS.positions * _huber(errors, POSITION_KNEE).mean()
            + WEIGHTS.velocities * _huber(velocity_errors, RATE_KNEE).mean()
            + WEIGHTS.accelerations * _huber(velocity_errors.diff(dim=0), RATE_KNEE).mean()
            + WEIGHTS.skating * self._skating(outputs, points, controls)
            + network.gate.loss(
                blends, samples.phase[windows], wanted[..., network.encoder.standing, None], network.backend
            )
        )

    def _skating(self, outputs: Tensor, points: Tensor, controls: Floats) -> Tensor:
        """How far the balls of the feet slide while the network itself says that they are down, in leg lengths.

        The average of a foot that stays and one that steps is a foot that slides, and no sample speaks against that.
        """
        encoder, tensor = self._network.encoder, self._network.tensor
        balls = torch.stack([points[..., : len(encoder.legs.each), ::2], outputs[..., self._ball_columns]])
        velocity, turning = (tensor(rate[1:, :, None] / FPS) for rate in encoder.root_rates(controls))
        swept = balls[:, 1:].flip(-1) * tensor(np.array([1, -1])) * turning[..., None]
        slides = _huber((balls.diff(dim=1) + velocity + swept) / encoder.legs.length, SKATING_KNEE)
        contacts = outputs[..., encoder.contacts, None].detach()
        down = (3 * torch.minimum(contacts[1:], contacts[:-1]) - 1.5).clamp(0, 1)
        return (slides * down).mean()


def _huber(errors: Tensor, knee: float) -> Tensor:
    """Square up to `knee` and linear past it: a step in another style then draws the result little towards itself."""
    return functional.smooth_l1_loss(errors, errors.new_zeros(()).expand_as(errors), reduction="none", beta=knee)
