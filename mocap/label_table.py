"""A clip's labels as a table, with a row for each frame of the file that it came from."""

import csv
from pathlib import Path

import numpy as np

from .cleanup import true_take
from .clip import FPS, Clip, Gait, Labels
from .files import atomic
from .phase import wrapped


def _at_source_frames(source: Clip, prepared: Clip) -> Labels:
    """Added poses are OTHER, with no foot down and the phase of the nearest captured frame."""
    take, labels, frames = true_take(source), prepared.labels, np.arange(len(source))
    stated_seconds = (take.stop - take.start - 1) / source.fps
    slowed = round((len(prepared) - 1) / FPS / stated_seconds)  # 2 if the stated rate was found to be doubled
    moments = np.clip((frames - take.start) * slowed * FPS / source.fps, 0, len(prepared) - 1)
    nearest, captured = np.floor(moments + 0.5).astype(int), (frames >= take.start) & (frames < take.stop)
    phase = np.interp(moments, np.arange(len(prepared)), np.unwrap(labels.phase.astype(float), period=1))
    gait = np.where(captured, labels.gait[nearest], Gait.OTHER)
    return Labels(labels.contacts[nearest] & captured[:, None], wrapped(phase.round(4)), gait)


def write_labels(source: Clip, prepared: Clip, path: Path) -> None:
    """`source` is the clip as it was read. Times are by its own clock, so that they line up with it in any player."""
    labels, legs = _at_source_frames(source, prepared), prepared.skeleton.roles.legs
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["frame", "time", "phase", "gait", *(f"contact_{leg.name}" for leg in legs)])
        for frame, (phase, gait, feet) in enumerate(zip(labels.phase, labels.gait, labels.contacts, strict=True)):
            time = f"{frame / source.fps:.6f}"
            table.writerow([frame, time, f"{phase:.4f}", Gait(gait).name.lower(), *map(int, feet)])
