"""What a data set holds, in figures and in words."""

from collections import defaultdict

import numpy as np

from .clip import FPS, DataSet, Gait


def minutes_by_gait(data: DataSet) -> dict[str, float]:
    """Minutes of each gait that occurs, before mirroring."""
    frames = np.bincount(np.concatenate([clip.labels.gait for clip in data.clips if not clip.mirrored]))
    return {Gait(gait).name.lower(): round(float(count) / FPS / 60, 3) for gait, count in enumerate(frames) if count}


def summarise(data: DataSet, skipped: list[str]) -> str:
    clips, minutes = [clip for clip in data.clips if not clip.mirrored], minutes_by_gait(data)
    skeleton = data.skeleton
    lines = [
        f"{len(clips)} clips, {sum(minutes.values()):.1f} minutes (twice that with mirror images), on {len(skeleton)} "
        f"joints with {len(skeleton.roles.legs)} legs of {skeleton.leg_length:.2f} m",
        *(f"  {gait:8}{share:6.2f} min" + "  (not trained on)" * (gait == "other") for gait, share in minutes.items()),
        "Assumed or changed:",
    ]
    noted = defaultdict(list)
    for clip in clips:
        for note in clip.notes:
            noted[note].append(clip.name)
    for note, names in sorted(noted.items(), key=lambda entry: -len(entry[1])):
        lines.append(f"  {note}: {', '.join(names[:3])}" + f" and {len(names) - 3} more" * (len(names) > 3))
    return "\n".join([*lines, f"Skipped: {len(skipped) or 'nothing'}", *(f"  {line}" for line in skipped)])
