"""The network in torch, and how far its roll-outs are from the samples."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mocap.arrays import Floats, Ints
from mocap.clip import FPS

from .experts import Backend, Forward, Gate, expert_shapes, forward
from .features import PER_FOOT, Encoder
from .model import Scaling
from .samples import Samples

SKATING, GATE_RHYTHM, GATE_CALM = 200, 4, 10  # weights in the loss
PHASE_NOISE = 0.012  # cycles
FIRST_NOISE, FEEDBACK_NOISE = 0.2, 0.02  # on the feet, in their own scale: as a roll-out starts, and at every frame


def find_scaling(encoder: Encoder, samples: Samples) -> Scaling:
    """Like quantities share a scale, so that one which barely varies is not blown up into noise."""
    outputs, controls = samples.outputs[::7], samples.controls[::7]
    scale = outputs.std(axis=0)
    feet, turns = scale[encoder.feet].reshape(-1, PER_FOOT), scale[encoder.shape][3:]
    for group in (feet[:, :6], feet[:, 6:9], turns):
        group[:] = np.maximum(group, 0.5 * group.mean())
    scale, mean = np.maximum(scale, 1e-3), outputs.mean(axis=0)
    input_scale = np.r_[np.maximum(controls.std(axis=0), 0.15), scale[encoder.feet]]
    return Scaling(np.r_[controls.mean(axis=0), mean[encoder.feet]], input_scale, mean, scale)


def first_weights(
    gate: Gate, scaling: Scaling, hidden: int, experts: int, rng: np.random.Generator
) -> dict[str, Floats]:
    """Experts start as one network with a little of their own, so that any blend of them is well scaled."""
    inputs, outputs, weights = len(scaling.input_mean), len(scaling.output_mean), {}
    for name, shape in (gate.shapes(inputs, experts) | expert_shapes(inputs, hidden, outputs, experts)).items():
        values = (rng.normal(size=shape[-2:]) + rng.normal(size=shape)) / np.sqrt(2 * shape[-2:][0])
        weights[name] = (values * (0 if "bias" in name else 0.2 if shape[-1] == outputs else 1)).astype(np.float32)
    return weights


class RollOut(NamedTuple):
    outputs: Tensor  # (frames, batch, outputs)
    blends: Tensor  # (frames, batch, experts)


class Network:
    def __init__(self, gate: Gate, encoder: Encoder, scaling: Scaling, weights: dict[str, Floats], device: str) -> None:
        def tensor(values: np.ndarray) -> Tensor:
            return torch.as_tensor(values, dtype=torch.float32, device=device)

        self.gate, self.encoder, self.tensor = gate, encoder, tensor
        self.layers: Forward = forward
        self.weights = {name: tensor(values.copy()).requires_grad_() for name, values in weights.items()}
        self._backend = Backend(functional.elu, lambda x: x.softmax(-1), tensor)
        self._input_mean, self._input_scale = tensor(scaling.input_mean), tensor(scaling.input_scale)
        self._mean, self._scale = tensor(scaling.output_mean), tensor(scaling.output_scale)
        skeleton, roles = encoder.skeleton, encoder.skeleton.roles
        feet = [leg.chain[-1] for leg in roles.legs] + [leg.end for leg in roles.legs]
        others = [limb.lower for limb in roles.legs + roles.arms] + [arm.end for arm in roles.arms]
        points = feet + others + [roles.hips, *roles.neck[-1:]]
        table = np.zeros((len(encoder.joints), 16, len(points), 3), np.float32)
        np.add.at(table, encoder.leaders, skeleton.position_table.reshape(len(skeleton), 16, -1, 3)[:, :, points])
        self._position_table = tensor(table.reshape(-1, 3 * len(points)))
        emphasis = np.full((len(points), 3), 0.6)
        emphasis[: len(feet)], emphasis[len(feet) : len(feet) + len(roles.legs)] = (1.5, 2.5, 1.5), 1.5  # and knees
        self._emphasis = tensor(emphasis / skeleton.leg_length)
        importance = np.full(len(scaling.output_mean), 0.3 / len(encoder.joints))
        importance[encoder.feet] = 3 / encoder.feet.stop
        importance[encoder.contacts] = 0.5 / len(roles.legs)
        importance[[encoder.phase_rate, encoder.standing]] = 0.5 * gate.uses_phase, 0.1
        self._importance = tensor(importance)

    def arrays(self) -> dict[str, Floats]:
        return {name: values.detach().cpu().numpy().copy() for name, values in self.weights.items()}

    def roll_out(self, controls: Floats, phase: Floats, feet: Floats, noise: Floats | None = None) -> RollOut:
        """From (frames, batch, controls), (frames, batch) and the feet just before.

        Each frame is fed the network's own feet, as at runtime. `noise` (frames, batch, feet) is added to them.
        """
        count = controls.shape[-1]
        scaled = (self.tensor(controls) - self._input_mean[:count]) / self._input_scale[:count]
        fed, outputs, blends = (self.tensor(feet) - self._input_mean[count:]) / self._input_scale[count:], [], []
        for frame in range(len(controls)):
            inputs = torch.cat([scaled[frame], fed if noise is None else fed + self.tensor(noise[frame])], dim=1)
            blends.append(self.gate.blend(self.weights, inputs, phase[frame], self._backend))
            outputs.append(self.layers(self.weights, inputs, blends[-1], self._backend))
            fed = outputs[-1][:, self.encoder.feet]
        return RollOut(torch.stack(outputs) * self._scale + self._mean, torch.stack(blends))

    def points(self, outputs: Tensor) -> Tensor:
        """(..., points, 3): feet, knees, elbows, hands, hips and head, by forward kinematics."""
        shapes = outputs[..., self.encoder.shape]
        turns = shapes[..., 3:].unflatten(-1, (-1, 4)).transpose(-1, -2).contiguous()
        turns = turns * (turns * turns).sum(-2, keepdim=True).rsqrt()
        outer = (turns[..., :, None, :] * turns[..., None, :, :]).flatten(-3)
        table = self._position_table.unflatten(0, (-1, 16)).transpose(0, 1).flatten(0, 1)
        return (outer @ table).unflatten(-1, (-1, 3)) + shapes[..., None, :3]

    def loss(self, samples: Samples, windows: Ints, feet: Floats, rng: np.random.Generator) -> Tensor:
        """Over `windows` (frames, batch) of sample numbers, starting from `feet`."""
        batch = windows.shape[1]
        noise = rng.standard_normal((len(windows), batch, self.encoder.feet.stop), np.float32)
        noise[0] *= FIRST_NOISE / FEEDBACK_NOISE * 2 * rng.random((batch, 1), np.float32)
        phase = samples.phase[windows] + rng.normal(0, PHASE_NOISE, batch)
        controls, wanted = samples.controls[windows], self.tensor(samples.outputs[windows])
        outputs, blends = self.roll_out(controls, phase, feet, noise * FEEDBACK_NOISE)
        misses, own = (outputs - wanted) / self._scale, self.encoder.feet.stop
        plain = torch.cat([_size(misses[..., :own], 1), _size(misses[..., own:], 0.3)], -1).mean((0, 1))
        loss = plain @ self._importance
        if not self.gate.uses_phase:
            loss = loss + self._gate_faults(blends, phase, wanted[..., self.encoder.standing, None])
        points = self.points(outputs)
        errors = (points - self.points(wanted)) * self._emphasis
        slips = errors.diff(dim=0)
        terms = (12, _size(errors, 0.02)), (120, _size(slips, 0.002)), (60, _size(slips.diff(dim=0), 0.002))
        loss = loss + SKATING * self._skating(outputs, points, controls)
        return loss + sum(weight * term.mean() for weight, term in terms)

    def _gate_faults(self, blends: Tensor, phase: Floats, standing: Tensor) -> Tensor:
        """A gate that is never given the phase is still taught to keep time: to pass through its experts once a
        stride, and smoothly. Left alone it sorts by gait, and slow steps average into a dragged pose.
        """
        count = blends.shape[-1]
        beats = self.tensor(np.cos(2 * np.pi * (phase[..., None] + np.arange(count) / count)))
        offbeat = blends - (1 + beats * (1 - standing)) / count
        return GATE_RHYTHM * offbeat.square().sum(-1).mean() + GATE_CALM * blends.diff(dim=0).square().sum(-1).mean()

    def _skating(self, outputs: Tensor, points: Tensor, controls: Floats) -> Tensor:
        """How far the balls of the feet slide while the network itself says that they are down, in leg lengths.

        The average of a foot that stays and one that steps is a foot that slides, and no sample speaks against that.
        """
        legs = len(self.encoder.legs.ankles)
        fed = outputs[..., self.encoder.feet].unflatten(-1, (legs, PER_FOOT))
        balls = torch.stack([points[..., :legs, ::2], fed[..., 3:6:2]])
        velocity, turning = (self.tensor(rate[1:, :, None] / FPS) for rate in self.encoder.root_rates(controls))
        swept = balls[:, 1:].flip(-1) * self.tensor(np.array([1, -1])) * turning[..., None]
        slides = _size((balls.diff(dim=1) + velocity + swept) / self.encoder.legs.length, 0.0005)
        down = (3 * torch.minimum(fed[1:, ..., -1:], fed[:-1, ..., -1:]).detach() - 1.5).clamp(0, 1)
        return (slides * down).mean()


def _size(errors: Tensor, knee: float) -> Tensor:
    """Square up to `knee` and linear past it: a step in another style then draws the result little towards itself."""
    return functional.smooth_l1_loss(errors, errors.new_zeros(()).expand_as(errors), reduction="none", beta=knee)
