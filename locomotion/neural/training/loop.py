"""Training within a budget of steps or of time."""

import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.augmentation.samples import Samples, joined
from locomotion.augmentation.synthesis import TAKE, Augmentation
from locomotion.augmentation.terrain_fitting import fitted_takes
from locomotion.features.encoder import Encoder
from locomotion.features.stored import features
from locomotion.neural.gate import Gate
from locomotion.neural.model import Model
from locomotion.neural.model_file import NetworkProbes, effort_of, write_model
from mocap.base.arrays import Ints
from mocap.base.series import widened
from mocap.clip import FPS, DataSet, Gait

from . import checkpoint
from .budget import Budget, StepBudget, TimeBudget
from .dagger import DaggerBuffer
from .losses import Loss
from .network import Network, first_weights, fit_normalizer, with_new_inputs
from .optimiser import Map, Optimiser
from .validation import Validation, hold_out

BATCH, ROLL_OUT = 128, 8  # windows in a step, and frames in a window
DEMANDING = (32, 6, 5)  # of those windows, for each kind that `_demanding` finds
HARD_LEAN = 0.3  # radians
DAGGER_SHARE, DAGGER_EVERY = 0.3, 100  # of a step's windows, and steps between free runs
DAGGER_RAMP, WARM_UP = 0.15, 0.02  # shares of the training over which that share, and the learning rate, come in
FITTED_SHARE = 0.04  # clips from uneven ground, as recorded, against the synthesised frames
REPORT_SECONDS = 20  # between validations and checkpoints
PREPARATION = 0.12  # about its share of the time, for the progress bar
PROBES = 8
RELEARNING = 0.3  # the most progress that a checkpoint keeps, if it was made with other features


@dataclass(frozen=True)
class Settings:
    minutes: float | None  # None for as many steps as the data needs
    seed: int
    experts: int
    hidden: int
    response: float | None = None


def _synthesise(augmentation: Augmentation, count: int, seed: int, show: Callable[[float], object]) -> Samples:
    with threadpool_limits(1):
        rng = np.random.default_rng([seed, 0])
        synthesised = []
        for take in augmentation.takes(count, rng):
            synthesised.append(take)
            show(PREPARATION * len(synthesised) / count)
        fitted = fitted_takes(augmentation.encoder, augmentation.frames, round(FITTED_SHARE * count * TAKE), rng)
        return joined([*synthesised, *fitted])


def _demanding(encoder: Encoder, samples: Samples) -> list[Ints]:
    """The starts of windows with a jump or a hard lean; with a jump on the spot; and with a hard start from a stand.

    They are rare, and a network would give only a part of each.
    """
    leans, jumps = np.hypot(*encoder.lean(samples.controls).T) > HARD_LEAN, samples.gait == Gait.JUMP
    stands = samples.outputs[:, encoder.standing] > 0
    kinds = leans | jumps, jumps & stands, leans & widened(stands, FPS // 2)
    return [np.flatnonzero(widened(kind, ROLL_OUT) & (samples.room >= ROLL_OUT)) for kind in kinds]


def _learning_rate(progress: float) -> float:
    return min(1, WARM_UP + progress / WARM_UP) * (1 - progress)


def _save(model: Model, network: Network, samples: Samples, path: Path) -> None:
    rows = np.linspace(1, len(samples) - 1, PROBES).astype(int)
    controls, feet, phase = samples.controls[rows], samples.outputs[rows - 1, model.encoder.feet], samples.phase[rows]
    with torch.no_grad():
        outputs = network.roll_out(controls[None], phase[None], feet).outputs[0].cpu().numpy()
    write_model(model, NetworkProbes(np.c_[controls, feet], phase, outputs), path)


def _names(data: DataSet) -> list[str]:
    return [clip.name for clip in data.originals]


def train(data: DataSet, gate: Gate, settings: Settings, path: Path, device: str = "cpu") -> None:
    """Write a model to `path` within `settings.minutes`, preparation included, or in the steps that the data needs.

    A checkpoint beside it lets the same call carry on after a kill or a Ctrl-C, which also writes the model so far.
    """
    gate.shapes(1, settings.experts)  # it may refuse that many
    budget = StepBudget.for_data(data) if settings.minutes is None else TimeBudget(settings.minutes)
    bar = tqdm(total=1000, bar_format="{l_bar}{bar}| {remaining} left", smoothing=0.02, leave=False, disable=None)
    with bar, budget.threads() as each:
        about = _train(
            data, gate, settings, path, device, budget, each, lambda share: bar.update(int(1000 * share) - bar.n)
        )
    checkpoint.finish(path, effort_of(about))


def _train(
    data: DataSet,
    gate: Gate,
    settings: Settings,
    path: Path,
    device: str,
    budget: Budget,
    each: Map,
    show: Callable[[float], object],
) -> dict[str, Any]:
    """`show` is given the share of the whole that is done. Returns what the model's file says of its training."""
    began = monotonic()
    seen, held_out = hold_out(data, np.random.default_rng([settings.seed, 1]))
    augmentation = prepare_augmentation(seen, gate.recipe.lead_by_side, settings.response)
    encoder = augmentation.encoder
    samples = _synthesise(augmentation, budget.takes, settings.seed, show)
    normalizer = fit_normalizer(encoder, samples)

    rng = np.random.default_rng([settings.seed, 2])
    weights = first_weights(gate, normalizer, settings.hidden, settings.experts, rng)
    network = Network(gate, encoder, normalizer, weights, device)
    loss_of = Loss(network)
    optimiser = Optimiser(network.weights, each)
    shard_count = budget.shards if device == "cpu" else 1
    dagger = DaggerBuffer(samples)
    demanding = _demanding(encoder, samples)
    validation = Validation(encoder, augmentation.frames.signs, held_out)

    job = {"gate": gate.name, **asdict(settings), "data": checkpoint.fingerprint(data)}
    steps, start = 0, 0.0
    if earlier := checkpoint.resume(path, job):
        state, arrays = earlier
        steps, start, rng.bit_generator.state = state["steps"], state["progress"], state["rng"]
        if state.get("features") != features(encoder):
            arrays, start = with_new_inputs(arrays, encoder), min(start, RELEARNING)
            tqdm.write("the checkpoint is from an earlier Footwork, so some of its training is done again")
        optimiser.restore(arrays, steps)
    tqdm.write(
        f"{gate.name} on {device}: {len(samples) / FPS / 60:.0f} minutes synthesised from {len(_names(seen))} clips"
        f", {len(_names(held_out))} held out" + f"; resuming at {start:.0%}" * (steps > 0)
    )
    sys.stdout.flush()

    def model_now(about: dict[str, Any]) -> Model:
        standing_feet = samples.outputs[0, encoder.feet]
        return Model(gate, encoder, normalizer, network.arrays(), standing_feet, augmentation.postures.idle, about)

    def save_checkpoint() -> None:
        state = {"steps": steps, "progress": progress, "rng": rng.bit_generator.state, "features": features(encoder)}
        checkpoint.save(path, job, state, optimiser.state())

    now = reported = learning_began = monotonic()
    progress, first_step, losses = start, steps, []
    with checkpoint.deferred_interrupt() as stop:
        ending = False
        while not ending:
            if steps % DAGGER_EVERY == 0 or steps == first_step:
                dagger.collect(model_now({}), ROLL_OUT, rng)
            starts = samples.starts(BATCH, ROLL_OUT, rng)
            rare = [rng.choice(kind, count) for kind, count in zip(demanding, DEMANDING, strict=True) if len(kind)]
            starts = np.concatenate([starts, *rare])[-BATCH:]
            feet = samples.outputs[starts, encoder.feet]
            visited = round(BATCH * DAGGER_SHARE * min(1, progress / DAGGER_RAMP))
            starts[:visited], feet[:visited] = dagger.draw(visited, rng)
            windows = starts + np.arange(1, ROLL_OUT + 1)[:, None]
            shards = [
                partial(loss_of, samples, windows[:, rows], feet[rows], np.random.default_rng(rng.integers(2**63)))
                for rows in np.array_split(np.arange(BATCH), shard_count)
            ]
            losses.append(optimiser.step(shards, _learning_rate(progress)))
            steps += 1
            now = monotonic()
            progress = budget.progress(start, steps - first_step, learning_began - began, now - learning_began)
            show(PREPARATION + (1 - PREPARATION) * progress)
            ending = progress == 1 or stop.is_set()
            if ending or now - reported > REPORT_SECONDS:
                save_checkpoint()
                error = validation.error_cm(network)
                shown = "no clip to hold out" if error is None else f"held-out joint error {error:.2f} cm"
                tqdm.write(f"{progress:4.0%} of the {budget.unit}  step {steps}  loss {np.mean(losses):.4f}  {shown}")
                reported, losses = now, []

        about = asdict(settings) | {"steps": steps, "progress": progress, "clips": _names(seen)}
        about |= {"held_out": _names(held_out), "held_out_error_cm": validation.error_cm(network)}
        _save(model_now(about), network, samples, path)
    return about
