"""What a data set holds, in figures and in words."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mocap.clip import FPS, STEPPING, Clip, DataSet, Gait
from mocap.stored_skeleton import describe_body

from .file import read_set
from .overrides import NAME
from .skipped import count_skipped, some


def minutes_by_gait(clips: list[Clip]) -> dict[str, float]:
    """Minutes of each gait that occurs, before mirroring."""
    frames = np.bincount(np.concatenate([clip.labels.gait for clip in clips if not clip.mirrored]))
    return {Gait(gait).name.lower(): round(float(count) / FPS / 60, 4) for gait, count in enumerate(frames) if count}


def minutes_by_style(data: DataSet) -> dict[str, float]:
    """Of steps."""
    stepping = [(clip.style, np.isin(clip.labels.gait, STEPPING).sum()) for clip in data.originals]
    return {style: round(sum(n for own, n in stepping if own == style) / FPS / 60, 4) for style in data.styles}


def describe(path: Path) -> dict[str, Any]:
    """A stored data set, for `footwork inspect`."""
    data = read_set(path)
    clips = data.originals
    return {
        "clips": len(clips),
        "frames": sum(map(len, clips)),
        "fps": FPS,
        "minutes": minutes_by_gait(clips),
        "styles": {style: minutes for style, minutes in minutes_by_style(data).items() if style},
        "joints": len(data.skeleton),
        **describe_body(data.skeleton),
        "names": [clip.name for clip in clips],
    }


def names_by_note(clips: list[Clip]) -> list[tuple[str, list[str]]]:
    """Each thing that was assumed or changed, the commonest first, and of which clips."""
    noted = defaultdict(list)
    for clip in clips:
        for note in clip.notes:
            noted[note].append(clip.name)
    return sorted(noted.items(), key=lambda entry: -len(entry[1]))


def summarise(data: DataSet, skipped: list[str], reused: int) -> str:
    clips, minutes = data.originals, minutes_by_gait(data.clips)
    skeleton = data.skeleton
    lines = [
        f"{len(clips)} clip{'s' * (len(clips) > 1)}, {sum(minutes.values()):.2f} minutes"
        + " (twice that with mirror images)" * (len(data.clips) > len(clips))
        + f", on {len(skeleton)} joints with {len(skeleton.roles.legs)} legs of {skeleton.leg_length:.2f} m",
        *(f"  {gait:8}{share:6.2f} min" + "  (not trained on)" * (gait == "other") for gait, share in minutes.items()),
    ]
    if not any(gait.name.lower() in minutes for gait in STEPPING):
        lines.append("There is no walking or running here, so no controller can be made from it.")
    if loops := [clip for clip in clips if clip.loop]:
        width = max(len(clip.name) for clip in loops)
        lines.append(f"Loops chosen (gait, speed and skip in a {NAME} override that):")
        lines += [f"  {c.name:{width}}  {Gait(c.labels.gait[0]).name.lower():7}{c.loop}" for c in loops]
    if any(data.styles):
        shares = (f"{style or 'untagged'} {minutes:.2f} min" for style, minutes in minutes_by_style(data).items())
        lines.append(f"Styles, the default first: {', '.join(shares)}")
    lines += [f"Reused from the last run: {reused} of {len(clips)}"] * bool(reused)
    notes = names_by_note(clips)
    lines += [f"Assumed or changed (a {NAME} beside the clips overrides it):"] * bool(notes)
    for note, names in notes:
        lines.append(f"  {note}: {some(names)}")
    lines += [f"Skipped: {count_skipped(skipped) or 'nothing'}", *(f"  {line}" for line in skipped)]
    return "\n".join(lines)
