"""Clips kept out of training, and how well a network follows them."""

import numpy as np
import torch

from mocap.clip import STEPPING, Clip, DataSet, Gait
from mocap.legs import Legs

from ..world import World
from .capture import Capture, root_of
from .network import Network
from .samples import as_recorded, joined
from .steps import cut

HELD_OUT_SHARE = 0.05
FRAMES = 30  # of a roll-out


def hold_out(data: DataSet, rng: np.random.Generator) -> tuple[list[Clip], list[Clip]]:
    """Clips to train on, and clips to validate on, each with its mirror image.

    A small set cannot spare its only turn or its only run, so the held-out clips are drawn from the plainest walks.
    """
    legs, plain = Legs(data.skeleton), []
    for clip in data.clips[::2]:
        root = root_of(legs, clip)[: len(clip)]
        ahead = np.diff(root[:, 0]) * np.sin(root[1:, 2]) + np.diff(root[:, 1]) * np.cos(root[1:, 2])
        if len(cut(clip)) >= 3 and np.isin(clip.labels.gait, (Gait.WALK, Gait.STAND)).all() and ahead.sum() > 0:
            plain.append((np.ptp(root[:, 2]) + np.ptp(root[:, 3]) + np.std(ahead) / np.mean(ahead), clip.name))
    names = [name for _, name in sorted(plain)[: len(plain) // 3]]
    count = min(len(names), max(1, round(HELD_OUT_SHARE * len(data.clips) / 2)))
    held = set(rng.permutation(names)[:count])
    return [c for c in data.clips if c.name not in held], [c for c in data.clips if c.name in held]


class Validation:
    def __init__(self, capture: Capture, clips: list[Clip]) -> None:
        self._samples = joined([as_recorded(capture, clip, World()) for clip in clips]) if clips else None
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
