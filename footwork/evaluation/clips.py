"""What preprocessing made of each clip, and what the set lacks, as one page."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np

from mocap.clip import FPS, Clip, DataSet, Gait
from mocap.dataset.coverage import ENOUGH, SPEEDS, TURNS, coverage, gaps
from mocap.dataset.summary import minutes_by_gait, names_by_note
from mocap.labels.phase import footsteps
from mocap.root_motion import root_motion

from . import plots
from .page import key, write_sections

GAIT_COLOURS = {gait: "#b0b0b0" if gait == Gait.OTHER else plots.colour(gait - (gait > Gait.OTHER)) for gait in Gait}
STRIP = 20 * FPS  # the most frames in one timeline, so that each step can be seen


def write_report(data: DataSet, skipped: list[str], path: Path) -> None:
    clips, minutes = data.originals, minutes_by_gait(data.clips)
    keys = "".join(key(f"{name} {share:.2f} min", GAIT_COLOURS[Gait[name.upper()]]) for name, share in minutes.items())
    notes = [
        f"{note}: " + ("all clips" if len(names) == len(clips) else ", ".join(names))
        for note, names in names_by_note(clips)
    ]
    body = f"{len(data.skeleton.roles.legs)} legs of {data.skeleton.leg_length:.2f} m"
    sections = (
        ("Coverage", f"{len(clips)} clips, {sum(minutes.values()):.2f} minutes, on {body}.", _coverage(data)),
        ("Assumed or changed", "A footwork.toml beside the clips overrides any of these.", map(_line, notes)),
        ("Skipped", "These are not in the data set.", map(_line, skipped)),
        ("Clips", f"Labels are automatic unless noted. Times are by each file's clock.<br/>{keys}", map(_clip, clips)),
    )
    write_sections("Footwork data set", sections, path)


def _line(text: str) -> str:
    return f'<div class="wide">{escape(text)}</div>'


def _coverage(data: DataSet) -> Iterator[str]:
    seconds = coverage(data)
    caption = "Seconds of stepping by speed and turn rate. Mirroring makes left and right alike."
    yield plots.grid(caption, seconds, SPEEDS, TURNS, ("m/s", "°/s"), ENOUGH)
    advice = "".join(f"<li>{escape(line)}</li>" for line in gaps(data, seconds))
    yield f"<div><b>Capture next</b><ul>{advice or '<li>Nothing is lacking.</li>'}</ul></div>"


def _clip(clip: Clip) -> str:
    assert clip.origin
    labels, legs = clip.labels, [leg.name for leg in clip.skeleton.roles.legs]
    colours, times = np.array([*GAIT_COLOURS.values()])[labels.gait], clip.origin.seconds(np.arange(len(clip) + 1))
    place, _ = root_motion(clip.skeleton.roles, clip.poses)
    metres = np.linalg.norm(np.diff(place, axis=0), axis=1).sum()
    facts = [f"{len(clip) / FPS:.1f} s, {metres:.1f} m, {len(footsteps(labels.contacts)[0])} footsteps", *clip.notes]
    strips = (
        plots.timeline(times[part[0] : part[-1] + 2], colours[part], labels.phase[part], labels.contacts[part], legs)
        for part in np.array_split(np.arange(len(clip)), -(-len(clip) // STRIP))
    )
    title = f"<b>{escape(clip.name)}</b> {escape('; '.join(facts))}"
    figures = f"{plots.route(place, colours)}<div>{''.join(strips)}</div>"
    return f'<div class="wide">{title}<div class="grid">{figures}</div></div>'
