"""Clips kept out of training, and how well a network follows them."""

import numpy as np
import torch

from locomotion.analysis.frames import FrameTable
from locomotion.analysis.steps import between_landings, cut_steps
from locomotion.augmentation.samples import as_recorded, joined
from locomotion.features.encoder import Encoder
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.clip import STEPPING, DataSet, Gait

from .network import Network

HELD_OUT_SHARE = 0.05
FEWEST_STEPS = 3  # in a clip that is held out
FRAMES = 30  # of a roll-out


def hold_out(data: DataSet, rng: np.random.Generator) -> tuple[DataSet, DataSet]:
    """Clips to train on, and clips to validate on, each with its mirror image.

    A small set cannot spare its only turn or its only run, so the held-out clips are drawn from the plainest walks.
    Nor can a style or a pack spare any.
    """
    plain = []
    for clip in (clip for clip in data.originals if not clip.sided):
        table = FrameTable.of(clip)
        ahead = table.velocity[:, 1]
        walks = np.isin(clip.labels.gait, (Gait.WALK, Gait.STAND)).all() and ahead.sum() > 0
        if walks and sum(step.gait in STEPPING for step in cut_steps(clip, between_landings)) >= FEWEST_STEPS:
            variety = np.ptp(table.root_motion[:, 2]) + np.ptp(table.ground) + np.std(ahead) / np.mean(ahead)
            plain.append((variety, clip.name))
    names = [name for _, name in sorted(plain)[: len(plain) // 3]]
    count = min(len(names), max(1, round(HELD_OUT_SHARE * len(data.originals))))
    held = set(rng.permutation(names)[:count])
    return (
        DataSet(data.skeleton, [clip for clip in data.clips if clip.name not in held]),
        DataSet(data.skeleton, [clip for clip in data.clips if clip.name in held]),
    )


class Validation:
    def __init__(self, encoder: Encoder, signs: Floats, data: DataSet) -> None:
        clips = data.clips
        self._samples = joined([as_recorded(encoder, signs, clip, World()) for clip in clips]) if clips else None
        starts, first = [], 0
        for clip in clips:
            stepping = np.isin(clip.labels.gait, STEPPING)
            starts += [first + frame for frame in range(0, len(clip) - FRAMES - 1, FRAMES) if stepping[frame]]
            first += len(clip) - 1
        self._windows = np.array(starts, int) + np.arange(FRAMES + 1)[:, None]

    def error_cm(self, network: Network) -> float | None:
        """The mean distance of the main joints from the recorded ones, over half-second roll-outs on their root."""
        if self._samples is None:
            return None
        samples, windows = self._samples, self._windows
        with torch.no_grad():
            feet = samples.outputs[windows[0], network.encoder.feet]
            outputs, _ = network.roll_out(samples.controls[windows[1:]], samples.phase[windows[1:]], feet)
            errors = network.points(outputs) - network.points(network.tensor(samples.outputs[windows[1:]]))
        return 100 * errors.norm(dim=-1).mean().item()
