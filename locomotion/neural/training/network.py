"""The network in torch: its normalizer, its first weights, and roll-outs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from locomotion.augmentation.samples import Samples
from locomotion.features.encoder import Encoder
from locomotion.neural.experts import Backend, Forward, expert_shapes, forward
from locomotion.neural.gate import Gate
from locomotion.neural.model import Normalizer
from mocap.base.arrays import Floats

LEAST_SHARE = 0.5  # of its group's mean scale, that an output's own may be
LEAST_OUTPUT_SCALE, LEAST_CONTROL_SCALE = 1e-3, 0.15
LAST_LAYER_GAIN = 0.2  # of the first weights


def fit_normalizer(encoder: Encoder, samples: Samples) -> Normalizer:
    """Like quantities share a scale, so that one which barely varies is not blown up into noise."""
    outputs, controls = samples.outputs[::7], samples.controls[::7]
    mean, scale = outputs.mean(axis=0), outputs.std(axis=0)
    soles = np.hstack([encoder.foot_columns("heel"), encoder.foot_columns("ball")])
    for group in (soles, encoder.foot_columns("velocity"), np.r_[encoder.pose][encoder.codec.turns]):
        scale[group] = np.maximum(scale[group], LEAST_SHARE * scale[group].mean())
    scale = np.maximum(scale, LEAST_OUTPUT_SCALE)
    input_scale = np.r_[np.maximum(controls.std(axis=0), LEAST_CONTROL_SCALE), scale[encoder.feet]]
    return Normalizer(np.r_[controls.mean(axis=0), mean[encoder.feet]], input_scale, mean, scale)


def first_weights(
    gate: Gate, normalizer: Normalizer, hidden: int, experts: int, rng: np.random.Generator
) -> dict[str, Floats]:
    """Experts start as one network with a little of their own, so that any blend of them is well scaled."""
    inputs, outputs, weights = len(normalizer.input_mean), len(normalizer.output_mean), {}
    for name, shape in (gate.shapes(inputs, experts) | expert_shapes(inputs, hidden, outputs, experts)).items():
        values = (rng.normal(size=shape[-2:]) + rng.normal(size=shape)) / np.sqrt(2 * shape[-2:][0])
        gain = 0 if "bias" in name else LAST_LAYER_GAIN if shape[-1] == outputs else 1
        weights[name] = (values * gain).astype(np.float32)
    return weights


def with_new_inputs(arrays: dict[str, Floats], encoder: Encoder) -> dict[str, Floats]:
    """Weights, and their optimiser's state, from a version with other inputs after the gaits. Those start anew."""
    kept, feet = encoder.control_columns["leans"].start, encoder.feet.stop - encoder.feet.start

    def widened(matrix: Floats) -> Floats:
        anew = np.zeros((*matrix.shape[:-2], encoder.control_count - kept, matrix.shape[-1]), np.float32)
        return np.concatenate([matrix[..., :kept, :], anew, matrix[..., -feet:, :]], axis=-2)

    return {name: widened(values) if name.endswith("weight0") else values for name, values in arrays.items()}


class RollOut(NamedTuple):
    outputs: Tensor  # (frames, batch, outputs)
    blends: Tensor  # (frames, batch, experts)


class Network:
    def __init__(
        self, gate: Gate, encoder: Encoder, normalizer: Normalizer, weights: dict[str, Floats], device: str
    ) -> None:
        def tensor(values: np.ndarray) -> Tensor:
            return torch.as_tensor(values, dtype=torch.float32, device=device)

        self.gate = gate
        self.encoder = encoder
        self.tensor = tensor
        self.layers: Forward = forward
        self.weights = {name: tensor(values.copy()).requires_grad_() for name, values in weights.items()}
        self.backend = Backend(functional.elu, lambda x: x.softmax(-1), tensor)
        self.output_scale = tensor(normalizer.output_scale)
        self._output_mean = tensor(normalizer.output_mean)
        self._input_mean = tensor(normalizer.input_mean)
        self._input_scale = tensor(normalizer.input_scale)

        skeleton, roles = encoder.skeleton, encoder.skeleton.roles
        feet = [leg.chain[-1] for leg in roles.legs] + [leg.end for leg in roles.legs]
        others = [limb.lower for limb in roles.legs + roles.arms] + [arm.end for arm in roles.arms]
        self.point_joints = feet + others + [roles.hips, *roles.neck[-1:]]  # toes, ankles and knees come first
        by_joint = skeleton.position_table.reshape(len(skeleton), 16, -1, 3)[:, :, self.point_joints]
        table = np.zeros((len(encoder.codec.joints), *by_joint.shape[1:]), np.float32)
        np.add.at(table, encoder.codec.leaders, by_joint)
        moving = np.flatnonzero(table.any(axis=(1, 2, 3)))  # fingers, capes and the like move no point
        self._turn_columns = torch.as_tensor(
            np.arange(encoder.output_count)[encoder.pose][encoder.codec.turns].reshape(-1, 4)[moving].T.ravel(),
            device=device,
        )
        self._position_table = tensor(table[moving].swapaxes(0, 1).reshape(-1, 3 * len(self.point_joints)))
        carried = skeleton.ancestry[self.point_joints][:, roles.translated]
        self._translation_table = tensor(np.kron(carried.T, np.eye(3)))

    def arrays(self) -> dict[str, Floats]:
        return {name: values.detach().cpu().numpy().copy() for name, values in self.weights.items()}

    def roll_out(self, controls: Floats, phase: Floats, feet: Floats, noise: Floats | None = None) -> RollOut:
        """From (frames, batch, controls), (frames, batch) and the feet just before.

        Each frame is fed the network's own feet, as at runtime. `noise` (frames, batch, feet) is added to them.
        """
        count = controls.shape[-1]
        normalized = (self.tensor(controls) - self._input_mean[:count]) / self._input_scale[:count]
        fed = (self.tensor(feet) - self._input_mean[count:]) / self._input_scale[count:]
        outputs, blends = [], []
        for frame in range(len(controls)):
            inputs = torch.cat([normalized[frame], fed if noise is None else fed + self.tensor(noise[frame])], dim=1)
            blends.append(self.gate.blend(self.weights, inputs, phase[frame], self.backend))
            outputs.append(self.layers(self.weights, inputs, blends[-1], self.backend))
            fed = outputs[-1][:, self.encoder.feet]
        return RollOut(torch.stack(outputs) * self.output_scale + self._output_mean, torch.stack(blends))

    def points(self, outputs: Tensor) -> Tensor:
        """(..., points, 3): where the `point_joints` are, by forward kinematics."""
        poses = outputs[..., self.encoder.pose]
        # (4, joints, samples): with the long axis last, the products vectorise.
        turns = outputs.flatten(0, -2).T.contiguous().index_select(0, self._turn_columns).unflatten(0, (4, -1))
        outer = (turns[:, None] * (turns / (turns * turns).sum(0))).flatten(0, 2)
        points = (outer.T @ self._position_table).unflatten(0, outputs.shape[:-1])
        points = points + poses[..., self.encoder.codec.turns.stop :] @ self._translation_table
        return points.unflatten(-1, (-1, 3)) + poses[..., None, :3]
