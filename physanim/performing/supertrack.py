"""SuperTrack (Fussell et al. 2021): learn a world model of the body, and back-propagate the tracking error through it.

Both networks work on the mirror image while the right foot is the lifted one, as `Tracker.observe` says.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mocap.base.arrays import Bools, Floats, Ints
from physanim.humanoid.body import ANGLES, MIRROR, MIRROR_SIGNS
from physanim.humanoid.state import (
    ERROR_COSTS,
    HEIGHT,
    POSE,
    RATES,
    SIGNS,
    SOLE_HEIGHTS,
    TILT,
    TURN,
    TWINS,
    VELOCITY,
    WIDTH,
    mirrored,
)
from physanim.rl.policy import Batch, Policy, Sampler, mlp
from physanim.rl.ppo import (
    ADAM_BETAS,
    LEAST_SCALE,
    OUTPUT_INIT_SCALE,
    TORCH,
    optimiser_state,
    rate_share,
    restore_optimiser,
)
from physanim.rl.task import laid_out
from physanim.tracking.observations import TRAVEL, body_features, catching_up
from physanim.tracking.task import TrackingTask

from .replay import DRIFT, OFFSETS, ROW, Replay, Windows

HIDDEN, WORLD_HIDDEN = (384, 256), (384, 384, 384)
WORLD_WINDOWS, WORLD_STEPS, WORLD_RATE = 384, 4, 1.5e-3  # for one update
POLICY_WINDOWS, POLICY_STEPS, POLICY_RATE = 128, 24, 2e-4
FIRST_STEPS = 40  # of the simulation, before anything is learned
WORLD_UPDATES, WORLD_SHARE = 1000, 0.2  # it first learns alone for so many, or for this share of the time if less
NEWEST = 120  # steps, that the policy's windows are drawn from
FIRST_NOISE, LAST_NOISE = 0.35, 0.25  # standard deviations, on the actions
CONTACT = 0.02  # metres over which the world model sees a sole come down
WORLD_CLIP = 8  # standard deviations, at which its inputs are cut off
# Beside the ERROR_COSTS: of a metre of drift since the window began, and of an action and its change, squared.
DRIFT_COST, ACTION_COST, CHANGE_COST = 2, 0.004, 0.3
STEEPEST = 4  # times the mean, at which a window's gradient is cut off
TOPPLING_COST = 2  # of the squared errors of tilt and velocity, which come before a fall
SCUFFING_COST = 1.5  # of each metre that a heel or toe is too low, which comes before a trip
EVEN_COST = 0.01  # for the world model, besides: of an error as large as a step's usual change


class Imagined(NamedTuple):
    """Each is (steps, count, ...), after a step, and is a mirror image where `mirror` is set."""

    states: Tensor
    wanted: Tensor
    real: Tensor  # the states that the simulation had
    actions: Tensor
    changes: Tensor  # of the offsets
    mirror: Tensor


class SuperTrack:
    """See `Learner`. It steps the `task` itself, whose observations must all be `body_features`."""

    def __init__(
        self, task: TrackingTask, hidden: tuple[int, int], clip: float, initial: Policy | None, seed: list[int]
    ) -> None:
        """The `initial` policy may have fewer units. The further ones then begin with no say."""
        torch.manual_seed(seed[0])
        self.step_seconds = task.step_seconds
        self._task = task
        self._parameters = task.tracker.parameters
        self._sampler = Sampler(task, seed)
        self.replay = Replay(task)
        self._clip = clip
        # Half precision doubles the speed where the processor has it, and is far slower where it has not.
        has_half = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
        self._precision = torch.bfloat16 if has_half else torch.float32
        self._costs = torch.as_tensor(ERROR_COSTS)
        self._twins = torch.as_tensor(np.r_[TWINS, WIDTH + MIRROR, DRIFT.start, DRIFT.start + 1])
        self._signs = torch.as_tensor(np.r_[SIGNS, MIRROR_SIGNS, -1, 1], dtype=torch.float32)
        units = np.eye(ROW, dtype=np.float32)
        nothing = np.zeros((ROW, len(task.tracker.observed_frames), WIDTH), np.float32)
        self._jacobian = torch.as_tensor(self._observations(units, nothing))

        size = self._jacobian.shape[1]
        self._actor = _network((size, *hidden, ANGLES))
        self._scales = {"mean": torch.zeros(size), "scale": torch.full((size,), torch.inf)}
        if initial:
            for name, values in initial.weights.items():
                self._actor[name][..., : values.shape[-1]] = 0
                self._actor[name][tuple(map(slice, values.shape))] = torch.as_tensor(values)
            self._scales = {"mean": torch.tensor(initial.mean).float(), "scale": torch.tensor(initial.scale).float()}
        inputs = _world_inputs(torch.zeros(1, ROW), torch.zeros(1, WIDTH)).shape[1]
        self._world = _network((inputs, *WORLD_HIDDEN, WIDTH)) | {"shortcut": torch.zeros(inputs, WIDTH)}
        self._optimisers = [
            torch.optim.Adam([each.requires_grad_() for each in weights.values()], betas=ADAM_BETAS, fused=True)
            for weights in (self._world, self._actor)
        ]
        self._updates = 0

    @property
    def policy(self) -> Policy:
        weights = {name: each.detach().numpy().copy() for name, each in self._actor.items()}
        return Policy(weights, self._scales["mean"].numpy(), self._scales["scale"].numpy(), self._clip)

    def advance(self, progress: float) -> list[Batch]:
        batches = [self._simulate(progress) for _ in range(max(FIRST_STEPS - self.replay.steps, 1))]
        if "change" not in self._scales:
            self._measure(np.concatenate([batch.observations[0] for batch in batches]))
        world, actor = self._optimisers
        _descend(world, self._world_loss(), WORLD_RATE * rate_share(progress))
        self._updates += 1
        if self._updates > WORLD_UPDATES or progress > WORLD_SHARE:
            _descend(actor, self._policy_loss(), POLICY_RATE * rate_share(progress))
        return batches

    def _simulate(self, progress: float) -> Batch:
        policy, noise = self.policy, FIRST_NOISE + (LAST_NOISE - FIRST_NOISE) * progress
        self.replay.before_step()
        batch = self._sampler.collect(policy, np.full(ANGLES, noise, np.float32), 1)
        ended = batch.failed[0] | batch.timed_out[0]
        self.replay.after_step(batch.actions[0] - policy.act(batch.observations[0]), ended)
        return batch

    def _measure(self, observations: Floats) -> None:
        """The statistics of the world model's inputs and outputs, and of those observations that are new."""
        scales, seen = self._scales, torch.as_tensor(observations)
        known = scales["scale"].isfinite()
        scales["mean"] = scales["mean"].where(known, seen.mean(0))
        scales["scale"] = scales["scale"].where(known, seen.std(0) + LEAST_SCALE)
        rows, following, unbroken = self._transitions(len(observations), 1)
        rows = rows[:, unbroken[0]]
        inputs = _world_inputs(rows[0], following[0, unbroken[0]])
        scales["world_mean"], scales["world_scale"] = inputs.mean(0), inputs.std(0) + LEAST_SCALE
        scales["change"] = (rows[1] - rows[0])[:, :WIDTH].std(0)

    def _observations(self, rows: Floats, reference: Floats) -> Floats:
        """Of rows that hold the velocity of catching up in place of the drift."""
        errors = rows[:, :WIDTH] - reference[:, 0]
        errors[:, TRAVEL] -= rows[:, DRIFT]
        features = body_features(rows[:, :WIDTH], errors, rows[:, OFFSETS], reference, ANGLES)
        return laid_out(features, self._parameters.observations)

    def _mirrored(self, rows: Tensor, which: Tensor) -> Tensor:
        return torch.where(which[..., None], rows[..., self._twins] * self._signs, rows)

    def _reference(self, frames: Ints, ahead: Ints, mirror: Bools) -> Floats:
        """(count, ahead, WIDTH)"""
        return mirrored(self._task.reference.states[frames[:, None] + ahead], mirror)

    def _transitions(self, count: int, steps: int) -> tuple[Tensor, Tensor, Tensor]:
        """Rows (steps + 1, count, ROW) with the offsets of their next actions; the reference after each step; and
        which steps are unbroken.
        """
        rows, frames, _, unbroken = self.replay.windows(count, steps)
        rows[:-1, :, OFFSETS] = rows[1:, :, OFFSETS]
        mirror = self._task.reference.mirror[frames[0]]
        following = self._reference(frames[0], self._task.frame_skip * np.arange(1, steps + 1), mirror).swapaxes(0, 1)
        seen = self._mirrored(torch.as_tensor(rows), torch.as_tensor(mirror))
        return seen, torch.as_tensor(following), torch.as_tensor(unbroken[1:])

    def _predicted(self, world: dict[str, Tensor], rows: Tensor, following: Tensor) -> Tensor:
        """The states after a step."""
        scales = self._scales
        inputs = (_world_inputs(rows, following) - scales["world_mean"]) / scales["world_scale"]
        inputs = inputs.clamp(-WORLD_CLIP, WORLD_CLIP).to(self._precision)
        return rows[:, :WIDTH] + (mlp(world, "", inputs, TORCH) + inputs @ world["shortcut"]) * scales["change"]

    def _world_loss(self) -> Tensor:
        world = {name: each.to(self._precision) for name, each in self._world.items()}
        rows, following, unbroken = self._transitions(WORLD_WINDOWS, WORLD_STEPS)
        states = [rows[0, :, :WIDTH]]
        for row, wanted in zip(rows, following, strict=False):
            states.append(self._predicted(world, torch.cat([states[-1], row[:, WIDTH:]], 1), wanted))
        costs = self._costs + EVEN_COST / (self._scales["change"] + 1e-3)
        return ((torch.stack(states[1:]) - rows[1:, :, :WIDTH]).abs() @ costs * unbroken).mean()

    def imagined(self, windows: Windows) -> Imagined:
        """The `windows` played again through the world model, by the policy as it is now and with their own noise.

        What the model missed of each real step is added to it (Heess et al. 2015). Without that it is too kind: it
        leaves out the scuffs that slow a body down.
        """
        task, parameters, scales = self._task, self._parameters, self._scales
        world = {name: each.detach().to(self._precision) for name, each in self._world.items()}
        actor = {name: each.to(self._precision) for name, each in self._actor.items()}
        frames, noise, real = windows.frames[:-1], torch.as_tensor(windows.noise), torch.as_tensor(windows.rows)
        mirror = task.reference.mirror[frames]
        flips = torch.as_tensor(np.diff(mirror, axis=0, prepend=False))
        seen = self._reference(frames.ravel(), task.tracker.observed_frames, mirror.ravel())
        reference = torch.as_tensor(seen).unflatten(0, frames.shape)
        # An observation is its value for a row of zeros, plus the row times the Jacobian.
        constants = torch.as_tensor(self._observations(np.zeros((len(seen), ROW), np.float32), seen))
        constants = ((constants - scales["mean"]) / scales["scale"]).unflatten(0, frames.shape)
        jacobian = self._jacobian / scales["scale"]

        before, after = (self._mirrored(each, torch.as_tensor(mirror)) for each in (real[:-1], real[1:]))
        before[..., OFFSETS] = after[..., OFFSETS]
        predicted = self._predicted(world, before.flatten(0, 1), reference[:, :, 1].flatten(0, 1))
        misses = after[..., :WIDTH] - predicted.unflatten(0, frames.shape)
        misses *= torch.as_tensor(windows.unbroken[1:, :, None])

        rows, history = real[0], []
        for step in range(len(frames)):
            states, offsets, drift = self._mirrored(rows, flips[step]).split([WIDTH, ANGLES, 2], 1)
            now, following = reference[step, :, 0], reference[step, :, 1]
            extra = torch.as_tensor(catching_up(drift.detach().numpy(), now[:, TRAVEL].numpy(), parameters.catch_up))
            inputs = torch.addmm(constants[step], torch.cat([states, offsets, extra], 1), jacobian)
            actions = mlp(actor, "", inputs.clamp(-self._clip, self._clip).to(self._precision), TORCH).float()
            change = parameters.action_filter * (parameters.action_scale * (actions + noise[step]) - offsets)
            offsets = offsets + change
            states = self._predicted(world, torch.cat([states, offsets], 1), following) + misses[step]
            # The drift is in the frame of the heading, which turns.
            turning = following[:, TURN] * torch.tensor([-1, 1]) * drift.flip(1)
            drift = drift + task.step_seconds * (states[:, TRAVEL] - following[:, TRAVEL] + turning)
            rows = torch.cat([states, offsets, drift], 1)
            rows.register_hook(_without_outliers)
            history.append(torch.cat([rows, actions, change, extra], 1))
        states, _, actions, changes, extra = torch.stack(history).split([WIDTH, ANGLES + 2, ANGLES, ANGLES, 2], 2)
        wanted = reference[:, :, 1].clone()
        wanted[..., TRAVEL] += extra
        return Imagined(states, wanted, after[..., :WIDTH], actions, changes, torch.as_tensor(mirror))

    def _policy_loss(self) -> Tensor:
        windows = self.replay.windows(POLICY_WINDOWS, POLICY_STEPS, NEWEST)
        imagined = self.imagined(windows)
        errors = imagined.states - imagined.wanted
        sides = torch.where(imagined.mirror[..., None], torch.tensor([-1, 1]), 1)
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
        return (costs * (torch.as_tensor(windows.unbroken[1:]) & (down.cumsum(0) == 0))).mean()

    def state(self) -> dict[str, np.ndarray]:
        found = {"updates": np.array([self._updates])} | {name: each.numpy() for name, each in self._scales.items()}
        world, actor = self._optimisers
        return found | optimiser_state(self._world, world, "world.") | optimiser_state(self._actor, actor, "actor.")

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._updates = int(state["updates"][0])
        self._scales = {name: torch.tensor(state[name]) for name in state if name.endswith(("mean", "scale", "change"))}
        world, actor = self._optimisers
        restore_optimiser(self._world, world, state, "world.")
        restore_optimiser(self._actor, actor, state, "actor.")


def _network(sizes: tuple[int, ...]) -> dict[str, Tensor]:
    weights = {}
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        scale = OUTPUT_INIT_SCALE if layer == len(sizes) - 2 else 1
        weights[f"weight{layer}"] = torch.randn(inputs, outputs) * scale / inputs**0.5
        weights[f"bias{layer}"] = torch.zeros(outputs)
    return weights


def _world_inputs(rows: Tensor, following: Tensor) -> Tensor:
    """The state, how far the PD targets are from it, and which soles are down."""
    gaps = following[:, POSE] + rows[:, OFFSETS] - rows[:, POSE]
    contacts = torch.tanh(rows[:, SOLE_HEIGHTS] / CONTACT)
    return torch.cat([rows[:, :WIDTH], gaps, following[:, RATES], following[:, TURN], contacts], 1)


def _without_outliers(gradients: Tensor) -> Tensor:
    """A body that is about to fall has a gradient that grows with each step back, and would drown the rest."""
    sizes = gradients.norm(dim=1, keepdim=True)
    return gradients * (STEEPEST * sizes.mean() / (sizes + 1e-12)).clamp(max=1)


def _descend(optimiser: torch.optim.Adam, loss: Tensor, rate: float) -> None:
    (group,) = optimiser.param_groups
    group["lr"] = rate
    optimiser.zero_grad()
    loss.backward()
    if torch.nn.utils.clip_grad_norm_(group["params"], 1).isfinite():
        optimiser.step()
