"""What a data set holds, in figures and in words."""

from collections import defaultdict
from typing import Any

import numpy as np

from .clip import FPS, STEPPING, Clip, DataSet, Gait
from .overrides import NAME
from .skeleton import Skeleton


def minutes_by_gait(clips: list[Clip]) -> dict[str, float]:
    """Minutes of each gait that occurs, before mirroring."""
    frames = np.bincount(np.concatenate([clip.labels.gait for clip in clips if not clip.mirrored]))
    return {Gait(gait).name.lower(): round(float(count) / FPS / 60, 4) for gait, count in enumerate(frames) if count}


def describe_body(skeleton: Skeleton) -> dict[str, Any]:
    """A prepared skeleton's size, and the names of the joints in each role."""
    roles = skeleton.roles
    chains = {"hips": (roles.hips,), "spine": roles.spine, "neck": roles.neck, "tail": roles.tail}
    chains |= {f"{leg.name}_leg": leg.chain for leg in roles.legs}
    chains |= {f"{arm.name}_arm": arm.chain for arm in roles.arms}
    named = {role: [skeleton.names[joint] for joint in chain] for role, chain in chains.items() if chain}
    return {"legs": len(roles.legs), "leg_length_m": round(skeleton.leg_length, 3), "roles": named}


def names_by_note(clips: list[Clip]) -> list[tuple[str, list[str]]]:
    """Each thing that was assumed or changed, the commonest first, and of which clips."""
    noted = defaultdict(list)
    for clip in clips:
        for note in clip.notes:
            noted[note].append(clip.name)
    return sorted(noted.items(), key=lambda entry: -len(entry[1]))


def summarise(data: DataSet, skipped: list[str], reused: int) -> str:
    clips, minutes = [clip for clip in data.clips if not clip.mirrored], minutes_by_gait(data.clips)
    skeleton = data.skeleton
    lines = [
        f"{len(clips)} clip{'s' * (len(clips) > 1)}, {sum(minutes.values()):.2f} minutes (twice that with mirror "
        f"images), on {len(skeleton)} joints with {len(skeleton.roles.legs)} legs of {skeleton.leg_length:.2f} m",
        *(f"  {gait:8}{share:6.2f} min" + "  (not trained on)" * (gait == "other") for gait, share in minutes.items()),
    ]
    if not any(gait.name.lower() in minutes for gait in STEPPING):
        lines.append("There is no walking or running here, so no controller can be made from it.")
    lines += [f"Reused from the last run: {reused} of {len(clips)}"] * bool(reused)
    lines.append(f"Assumed or changed (a {NAME} beside the clips overrides it):")
    for note, names in names_by_note(clips):
        lines.append(f"  {note}: {', '.join(names[:3])}" + f" and {len(names) - 3} more" * (len(names) > 3))
    lines += [f"Skipped: {len(skipped) or 'nothing'}", *(f"  {line}" for line in skipped)]
    return "\n".join(lines)
