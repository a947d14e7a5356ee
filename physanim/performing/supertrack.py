"""SuperTrack (Fussell et al. 2021): learn a world model of the body, and back-propagate the tracking error through it.

Both networks work on the mirror image while the right foot is the lifted one, as `Tracker.observe` says.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from locomotion.neural.training.optimiser import Optimiser
from mocap.base.arrays import Floats
from physanim.humanoid.body import ANGLES
from physanim.humanoid.state import (
    ERROR_COSTS,
    HEIGHT,
    POINT_HEIGHTS,
    POSE,
    RATES,
    SOLE_HEIGHTS,
    TILT,
    TURN,
    VELOCITY,
    WIDTH,
)
from physanim.rl.policy import Batch, Policy, Sampler, mlp
from physanim.rl.ppo import LEAST_SCALE, OUTPUT_INIT_SCALE, TORCH, rate_share
from physanim.rl.task import laid_out
from physanim.tracking.observations import TRAVEL, body_features
from physanim.tracking.task import TrackingTask
from physanim.tracking.tracker import feature_sizes

from .replay import (
    AFTER,
    BEFORE,
    NOISE,
    OFFSETS,
    RISES,
    ROW,
    ROW_SIGNS,
    ROW_TWINS,
    SURROUNDINGS,
    WANTED,
    Replay,
    Windows,
)

HIDDEN, WORLD_HIDDEN = (384, 256), (256, 256, 256)
WORLD_WINDOWS, WORLD_STEPS, WORLD_RATE = 384, 4, 0.8  # for one update; a rate is a share of the `Optimiser`'s
POLICY_WINDOWS, POLICY_STEPS, POLICY_RATE = 96, 24, 0.22
FIRST_STEPS = 40  # of the simulation, before anything is learned
# It first learns alone for so many updates; for more where there is a trained policy to spoil; or for this share.
WORLD_UPDATES, WARM_WORLD_UPDATES, WORLD_SHARE = 300, 800, 0.2
FIRST_NOISE, LAST_NOISE = 0.35, 0.25  # standard deviations, on the actions
CONTACT = 0.02  # metres over which the world model sees a sole come down
WORLD_CLIP = 8  # standard deviations, at which its inputs are cut off
# Beside the ERROR_COSTS: of a metre of drift since the window began, and of an action and its change, squared.
DRIFT_COST, ACTION_COST, CHANGE_COST = 2, 0.004, 0.3
STEEPEST = 4  # times the mean, at which a window's gradient is cut off
TOPPLING_COST = 2  # of the squared errors of tilt and velocity, which come before a fall
SCUFFING_COST = 1.5  # of each metre that a heel or toe is too low, which comes before a trip
EVEN_COST = 0.01  # for the world model, besides: of an error as large as a step's usual change
_SILU = replace(TORCH, elu=functional.silu)  # for the world model, as it takes a third of the time


class Imagined(NamedTuple):
    """Each is (steps, count, ...), after a step, and mirrored as in its `Windows`."""

    states: Tensor
    actions: Tensor
    changes: Tensor  # of the offsets


class SuperTrack:
    """See `Learner`. It steps the `task` itself."""

    def __init__(
        self, task: TrackingTask, hidden: tuple[int, int], clip: float, initial: Policy | None, seed: list[int]
    ) -> None:
        """The `initial` policy may have fewer units. The further ones then begin with no say."""
        torch.manual_seed(seed[0])
        self.step_seconds = task.step_seconds
        self._task = task
        self._parameters = task.tracker.parameters
        self._sampler = Sampler(task, seed)
        self._clip = clip
        # Half precision doubles the speed where the processor has it, and is far slower where it has not.
        has_half = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
        self._precision = torch.bfloat16 if has_half else torch.float32
        self._costs = torch.as_tensor(ERROR_COSTS)
        self._twins, self._signs = torch.as_tensor(ROW_TWINS), torch.as_tensor(ROW_SIGNS)
        self._jacobian = torch.as_tensor(_jacobian(task))
        size = self._jacobian.shape[1]
        self.replay = Replay(task, size)

        self._actor = _network((size, *hidden, ANGLES))
        self._scales = {"mean": torch.zeros(size), "scale": torch.full((size,), torch.inf)}
        if initial:
            for name, values in initial.weights.items():
                self._actor[name][..., : values.shape[-1]] = 0
                self._actor[name][tuple(map(slice, values.shape))] = torch.as_tensor(values)
            self._scales = {"mean": torch.tensor(initial.mean).float(), "scale": torch.tensor(initial.scale).float()}
        inputs = _world_inputs(torch.zeros(1, ROW), torch.zeros(1, SURROUNDINGS.stop)).shape[1]
        self._world = _network((inputs, *WORLD_HIDDEN, WIDTH)) | {"shortcut": torch.zeros(inputs, WIDTH)}
        self._optimisers = {"world.": _optimiser(self._world), "actor.": _optimiser(self._actor)}
        self._first_updates = WARM_WORLD_UPDATES if initial else WORLD_UPDATES
        self._updates = dict.fromkeys(self._optimisers, 0)

    @property
    def policy(self) -> Policy:
        weights = {name: each.detach().squeeze(0).numpy().copy() for name, each in self._actor.items()}
        return Policy(weights, self._scales["mean"].numpy(), self._scales["scale"].numpy(), self._clip)

    def advance(self, progress: float) -> list[Batch]:
        batches = [self._simulate(progress) for _ in range(max(FIRST_STEPS - self.replay.steps, 1))]
        if "change" not in self._scales:
            self._measure(np.concatenate([batch.observations[0] for batch in batches]))
        self._descend("world.", self._world_loss(), WORLD_RATE * rate_share(progress))
        if self._updates["world."] > self._first_updates or progress > WORLD_SHARE:
            self._descend("actor.", self._policy_loss(), POLICY_RATE * rate_share(progress))
        return batches

    def _descend(self, network: str, loss: Tensor, rate: float) -> None:
        if loss.isfinite():
            with torch.autocast("cpu", enabled=self._precision == torch.bfloat16):
                self._optimisers[network].step([lambda: loss], rate)
            self._updates[network] += 1

    def _simulate(self, progress: float) -> Batch:
        policy, noise = self.policy, FIRST_NOISE + (LAST_NOISE - FIRST_NOISE) * progress
        self.replay.before_step()
        batch = self._sampler.collect(policy, np.full(ANGLES, noise, np.float32), 1)
        ended = batch.failed[0] | batch.timed_out[0]
        self.replay.after_step(batch.observations[0], batch.actions[0] - policy.act(batch.observations[0]), ended)
        return batch

    def _measure(self, observations: Floats) -> None:
        """The statistics of the world model's inputs and outputs, and of those observations that are new."""
        scales, seen = self._scales, torch.as_tensor(observations)
        known = scales["scale"].isfinite()
        scales["mean"] = scales["mean"].where(known, seen.mean(0))
        scales["scale"] = scales["scale"].where(known, seen.std(0) + LEAST_SCALE)
        windows = self.replay.windows(len(observations), 1)
        steps = torch.as_tensor(windows.steps[windows.unbroken])
        inputs = _world_inputs(_acted(steps), steps)
        scales["world_mean"], scales["world_scale"] = inputs.mean(0), inputs.std(0) + LEAST_SCALE
        scales["change"] = (steps[:, AFTER] - steps[:, BEFORE])[:, :WIDTH].std(0)

    def _mirrored(self, rows: Tensor, which: Tensor) -> Tensor:
        return torch.where(which[:, None], rows.index_select(1, self._twins) * self._signs, rows)

    def _changes(self, world: dict[str, Tensor], rows: Tensor, steps: Tensor) -> Tensor:
        """Of the states in these `steps`, from `rows` with the new offsets, were the ground under them to stay."""
        scales = self._scales
        inputs = (_world_inputs(rows, steps) - scales["world_mean"]) / scales["world_scale"]
        inputs = inputs.clamp(-WORLD_CLIP, WORLD_CLIP).to(self._precision)
        return (mlp(world, "", inputs, _SILU) + inputs @ world["shortcut"]) * scales["change"]

    def _world_loss(self) -> Tensor:
        world = {name: each.squeeze(0).to(self._precision) for name, each in self._world.items()}
        windows = self.replay.windows(WORLD_WINDOWS, WORLD_STEPS)
        steps, flips = torch.as_tensor(windows.steps), _flips(windows)
        real = (steps[..., AFTER] - steps[..., BEFORE])[..., :WIDTH]
        real[..., POINT_HEIGHTS] += steps[..., RISES]
        gaps, history = torch.zeros(WORLD_WINDOWS, ROW), []
        for step, flip, change in zip(steps, flips, real, strict=True):
            gaps = self._mirrored(gaps, flip)
            predicted = self._changes(world, _acted(step) + gaps, step)
            gaps = gaps + functional.pad(predicted - change, (0, ANGLES))
            history.append(gaps)
        costs = self._costs + EVEN_COST / (self._scales["change"] + 1e-3)
        return (torch.stack(history)[..., :WIDTH].abs() @ costs * torch.as_tensor(windows.unbroken)).mean()

    def imagined(self, windows: Windows) -> Imagined:
        """The `windows` played again through the world model, by the policy as it is now and with their own noise.

        The model gives only the gaps from the real steps (Heess et al. 2015). Alone it is too kind: it leaves out the
        scuffs that slow a body down. The ground, the pushes and the reference stay as they really were.
        """
        parameters, scales = self._parameters, self._scales
        world = {name: each.detach().squeeze(0).to(self._precision) for name, each in self._world.items()}
        actor = {name: each.squeeze(0).to(self._precision) for name, each in self._actor.items()}
        steps = torch.as_tensor(windows.steps)
        observations = (torch.as_tensor(windows.observations) - scales["mean"]) / scales["scale"]
        jacobian = self._jacobian / scales["scale"]
        every = steps.flatten(0, 1)
        usual = self._changes(world, _acted(every), every).unflatten(0, steps.shape[:2])
        misses = (steps[..., AFTER] - steps[..., BEFORE])[..., :WIDTH] - usual

        gaps, history = torch.zeros(steps.shape[1], ROW), []
        for step, flip, seen, missed in zip(steps, _flips(windows), observations, misses, strict=True):
            gaps = self._mirrored(gaps, flip)
            inputs = torch.addmm(seen, gaps, jacobian).clamp(-self._clip, self._clip)
            actions = mlp(actor, "", inputs.to(self._precision), TORCH).float()
            states, offsets = (step[:, BEFORE] + gaps).split([WIDTH, ANGLES], 1)
            change = parameters.action_filter * (parameters.action_scale * (actions + step[:, NOISE]) - offsets)
            offsets = offsets + change
            states = states + self._changes(world, torch.cat([states, offsets], 1), step) + missed
            rows = torch.cat([states, offsets], 1)
            rows.register_hook(_without_outliers)
            gaps = rows - step[:, AFTER]
            history.append((rows, actions, change))
        rows, actions, changes = map(torch.stack, zip(*history, strict=True))
        return Imagined(rows[..., :WIDTH], actions, changes)

    def _policy_loss(self) -> Tensor:
        windows = self.replay.windows(POLICY_WINDOWS, POLICY_STEPS, observed=True)
        imagined = self.imagined(windows)
        errors = imagined.states - torch.as_tensor(windows.steps[..., WANTED])
        sides = torch.where(torch.as_tensor(windows.mirror[..., None]), torch.tensor([-1, 1]), 1)
        costs = (
            errors.abs() @ self._costs
            + ACTION_COST * imagined.actions.square().sum(2)
            + CHANGE_COST * imagined.changes.square().sum(2)
            + DRIFT_COST * self.step_seconds * (errors[..., TRAVEL] * sides).cumsum(0).norm(dim=2)
            + TOPPLING_COST * (errors[..., TILT].square() + (errors[..., VELOCITY] / 2).square()).sum(2)
            + SCUFFING_COST * (-errors[..., SOLE_HEIGHTS]).relu().sum(2)
        )
        # The world model has seen nothing of what follows a fall.
        down = errors[..., HEIGHT] < -self._parameters.fall_drops[0] * self._task.tracker.body.length
        return (costs * (torch.as_tensor(windows.unbroken) & (down.cumsum(0) == 0))).mean()

    def state(self) -> dict[str, np.ndarray]:
        found = {name: each.numpy() for name, each in self._scales.items()}
        for network, optimiser in self._optimisers.items():
            if updates := self._updates[network]:
                own = optimiser.state() | {"updates": np.array([updates])}
                found |= {network + name: values for name, values in own.items()}
        return found

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._scales = {name: torch.tensor(values) for name, values in state.items() if "." not in name}
        for network, optimiser in self._optimisers.items():
            if own := {name.removeprefix(network): state[name] for name in state if name.startswith(network)}:
                self._updates[network] = int(own["updates"][0])
                optimiser.restore(own, self._updates[network])


def _network(sizes: tuple[int, ...]) -> dict[str, Tensor]:
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        scale = OUTPUT_INIT_SCALE if layer == len(sizes) - 2 else 1
        weights[f"weight{layer}"] = torch.randn(inputs, outputs) * scale / inputs**0.5
        weights[f"bias{layer}"] = torch.zeros(outputs)
    return weights


def _jacobian(task: TrackingTask) -> Floats:
    """(ROW, observations): how they change with a row. Those of the ground count as fixed."""
    tracker, units = task.tracker, np.eye(ROW, dtype=np.float32)
    nothing = np.zeros((ROW, len(tracker.observed_frames), WIDTH), np.float32)
    fixed = {
        name: np.zeros((ROW, size))
        for name, size in feature_sizes(tracker.body, tracker.parameters, task.frame_skip).items()
    }
    linear = body_features(units[:, :WIDTH], units[:, :WIDTH], units[:, OFFSETS], nothing, ANGLES)
    return laid_out(fixed | linear, tracker.parameters.observations)


def _flips(windows: Windows) -> Tensor:
    """At which steps the mirror changes."""
    return torch.as_tensor(np.diff(windows.mirror, axis=0, prepend=False))


def _acted(steps: Tensor) -> Tensor:
    """The rows before the `steps`, with the offsets that those took."""
    return torch.cat([steps[:, BEFORE][:, :WIDTH], steps[:, AFTER][:, OFFSETS]], 1)


def _world_inputs(rows: Tensor, steps: Tensor) -> Tensor:
    """The state, how far the PD targets are from it, which soles are down, and the surroundings."""
    wanted = steps[:, WANTED]
    gaps = wanted[:, POSE] + rows[:, OFFSETS] - rows[:, POSE]
    contacts = torch.tanh(rows[:, SOLE_HEIGHTS] / CONTACT)
    return torch.cat([rows[:, :WIDTH], gaps, wanted[:, RATES], wanted[:, TURN], contacts, steps[:, SURROUNDINGS]], 1)


def _without_outliers(gradients: Tensor) -> Tensor:
    """A body that is about to fall has a gradient that grows with each step back, and would drown the rest."""
    sizes = gradients.norm(dim=1, keepdim=True)
    return gradients * (STEEPEST * sizes.mean() / (sizes + 1e-12)).clamp(max=1)


def _optimiser(weights: dict[str, Tensor]) -> Optimiser:
    """Muon, which learns far faster here than Adam, takes the matrices of all layers but the last, as stacks of one."""
    last = f"weight{sum(name.startswith('weight') for name in weights) - 1}"
    for name, each in weights.items():
        weights[name] = (each[None] if name.startswith("weight") and name != last else each).requires_grad_()
    return Optimiser(weights)
