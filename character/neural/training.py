"""Training within a time budget."""

from dataclasses import asdict, dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mocap.clip import FPS, Clip, DataSet

from . import checkpoint
from .experts import Gate
from .fitting import fitted_takes
from .model import Model, Probes, write_model
from .network import Network, find_scaling, first_weights
from .optimiser import Optimiser
from .rehearsal import TAKE, Rehearsal
from .repertoire import prepare_rehearsal
from .samples import Samples, joined
from .strays import Strays
from .validation import Validation, hold_out

BATCH, ROLL_OUT = 128, 8  # windows in a step, and frames in a window
STRAY_SHARE, STRAY_EVERY = 0.3, 100  # of a step's windows, and steps between free runs
TAKES_A_MINUTE, MOST_TAKES = 64, 1200
FITTED_SHARE = 0.04  # clips from uneven ground, as recorded, against the rehearsed frames
REPORT_SECONDS = 20  # between validations and checkpoints


@dataclass(frozen=True)
class Settings:
    minutes: float
    seed: int
    experts: int
    hidden: int


def _rehearse(rehearsal: Rehearsal, settings: Settings) -> Samples:
    count = int(np.clip(TAKES_A_MINUTE * settings.minutes, 4, MOST_TAKES))
    sizes = [len(part) for part in np.array_split(np.arange(count), -(-count // 64))]
    with threadpool_limits(1):
        rng = np.random.default_rng([settings.seed, 0])
        takes = [rehearsal.takes(size, rng) for size in tqdm(sizes, "rehearsing", leave=False, disable=None)]
        return joined(takes + fitted_takes(rehearsal.capture, round(FITTED_SHARE * count * TAKE), rng))


def _learning_rate(progress: float) -> float:
    return min(1, 0.02 + progress / 0.02) * (1 - progress)


def _save(model: Model, network: Network, samples: Samples, path: Path) -> None:
    rows = np.linspace(1, len(samples) - 1, 8).astype(int)
    controls, feet, phase = samples.controls[rows], samples.outputs[rows - 1, model.encoder.feet], samples.phase[rows]
    with torch.no_grad():
        outputs = network.roll_out(controls[None], phase[None], feet).outputs[0].cpu().numpy()
    write_model(model, Probes(np.c_[controls, feet], phase, outputs), path)


def _names(clips: list[Clip]) -> list[str]:
    return [clip.name for clip in clips if not clip.mirrored]


def train(data: DataSet, gate: Gate, settings: Settings, path: Path) -> None:
    """Write a model to `path` within `settings.minutes`, preparation included.

    A checkpoint beside it lets the same call carry on after a kill or a Ctrl-C, which also writes the model so far.
    """
    began = monotonic()
    gate.shapes(1, settings.experts)
    clips, held_out = hold_out(data, np.random.default_rng([settings.seed, 1]))
    rehearsal = prepare_rehearsal(clips, lead_by_side=not gate.uses_phase)
    encoder, samples = rehearsal.capture.encoder, _rehearse(rehearsal, settings)
    scaling, rng = find_scaling(encoder, samples), np.random.default_rng([settings.seed, 2])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = Network(
        gate, encoder, scaling, first_weights(gate, scaling, settings.hidden, settings.experts, rng), device
    )
    optimiser, validation = Optimiser(network.weights), Validation(rehearsal.capture, held_out)
    job = {"gate": gate.name, **asdict(settings), "data": checkpoint.fingerprint(data)}
    tensors, steps, start = network.weights | optimiser.state, 0, 0.0
    if earlier := checkpoint.resume(path, job):
        steps, start, rng.bit_generator.state = (earlier[0][name] for name in ("steps", "progress", "rng"))
        for name, values in tensors.items():
            values.data.copy_(torch.from_numpy(earlier[1][name]))
    print(
        f"{gate.name} on {device}: {len(samples) / FPS / 60:.0f} minutes rehearsed from {len(_names(clips))} clips"
        f", {len(_names(held_out))} held out" + f"; resuming at {start:.0%}" * (steps > 0),
        flush=True,
    )

    now = reported = learning_began = monotonic()
    # Preparation that overruns a very short budget still leaves half of it for learning.
    seconds = max(settings.minutes * 60 - (now - began) - 1, settings.minutes * 30)
    progress, losses, strays, first_step = start, [], Strays(samples), steps

    def model_now(about: dict[str, Any]) -> Model:
        stand = samples.outputs[0, encoder.feet], rehearsal.postures.idle
        return Model(gate, encoder, rehearsal.handling, scaling, network.arrays(), *stand, about)

    def save_checkpoint() -> None:
        state = {"steps": steps, "progress": progress, "rng": rng.bit_generator.state}
        checkpoint.save(path, job, state, {name: values.detach().cpu().numpy() for name, values in tensors.items()})

    bar = tqdm(total=100, initial=round(100 * start), bar_format="{l_bar}{bar}| {remaining} left", disable=None)
    with checkpoint.deferred_interrupt() as stop, bar:
        while progress < 1 and not stop.is_set():
            if steps % STRAY_EVERY == 0 or steps == first_step:
                strays.collect(model_now({}), ROLL_OUT, rng)
            starts = samples.starts(BATCH, ROLL_OUT, rng)
            feet, count = samples.outputs[starts, encoder.feet], round(BATCH * STRAY_SHARE * min(1, progress / 0.15))
            starts[:count], feet[:count] = strays.draw(count, rng)
            loss = network.loss(samples, starts + np.arange(1, ROLL_OUT + 1)[:, None], feet, rng)
            optimiser.step(loss, _learning_rate(progress))
            losses.append(loss.item())
            steps, now = steps + 1, monotonic()
            progress = min(start + (now - learning_began) / seconds, 1)
            bar.update(round(100 * progress) - bar.n)
            if now - reported > REPORT_SECONDS or progress == 1 or stop.is_set():
                save_checkpoint()
                error = validation.error_cm(network)
                shown = "no clip to hold out" if error is None else f"held-out joint error {error:.2f} cm"
                tqdm.write(f"{progress:4.0%}  step {steps}  loss {np.mean(losses):.4f}  {shown}")
                reported, losses = now, []

        about = asdict(settings) | {"steps": steps, "progress": progress, "clips": _names(clips)}
        about |= {"held_out": _names(held_out), "held_out_error_cm": validation.error_cm(network)}
        _save(model_now(about), network, samples, path)
        if progress < 1:
            save_checkpoint()
        checkpoint.finish(path, progress)
