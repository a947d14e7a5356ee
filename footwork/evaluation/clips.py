"""What preprocessing made of each clip, and what the set lacks, as one page."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from html import escape
from itertools import pairwise
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats
from mocap.clip import FPS, Clip, DataSet, Gait
from mocap.dataset.coverage import ENOUGH, SPEEDS, TURNS, coverage, gaps, lacking_loops
from mocap.dataset.overrides import NAME, Overrides
from mocap.dataset.skipped import Skipped
from mocap.dataset.summary import names_by_note, summarise
from mocap.labels.phase import footsteps
from mocap.root_motion import root_motion

from . import plots
from .page import Cell, bullets, table, wide, write_sections
from .plots import Pen
from .unused import unused_parts

_COLOURS = {gait: "#b0b0b0" if gait == Gait.OTHER else plots.colour(gait - (gait > Gait.OTHER)) for gait in Gait}
GAITS = {int(gait): Pen(gait.name.lower(), colour, plots.BAR) for gait, colour in _COLOURS.items()}
THIN = Pen(f"under {ENOUGH} s: too little", "#fbe3cf", plots.BAR)
COVERED = Pen(f"{ENOUGH} s or more", "#c5e2f6", plots.BAR)
STRIP = 20 * FPS  # the most frames in one timeline, so that each step can be seen
LONGEST_LIST = 12  # lines of the summary that are shown unfolded


def write_report(data: DataSet, skipped: list[str], inputs: Collection[Path], path: Path) -> None:
    """The page is made to be sent on, so its paths start from the `inputs`: the files and folders that were given."""
    clips, private = data.originals, _private_folders(inputs)
    notes = [
        f"{private.sub('', note)}: " + ("all clips" if len(names) == len(clips) else ", ".join(names))
        for note, names in names_by_note(clips)
    ]
    unused = (
        "Motion that is not standing, stepping, crouching or jumping is labelled “other”, and no controller learns "
        f"from it. To use a part that is labelled wrongly, give its times a gait under “ranges” in a {NAME}."
    )
    gaits = [GAITS[gait] for gait in np.unique(np.concatenate([clip.labels.gait for clip in clips]))]
    keys = plots.legend([*gaits, plots.PHASE, plots.CONTACT])
    figures = (_clip(clip, private) for clip in clips)
    sections = (
        ("Summary", "", _summary(private.sub("", summarise(data, skipped, reused=0)))),
        ("Takes", "What became of each keyed animation.", _takes(clips, skipped, private)),
        ("Not trained on", unused, _unused(clips)),
        ("Coverage", *(_loop_coverage(data) if all(clip.loop for clip in clips) else _coverage(data))),
        ("Assumed or changed", "The summary's list, with every clip named.", [wide(bullets(notes))] if notes else []),
        ("Clips", f"Labels are automatic unless noted. Times are by each file's clock.<br/>{keys}", figures),
    )
    write_sections("Footwork data set", _source(clips, private), sections, path)


def _private_folders(inputs: Collection[Path]) -> re.Pattern[str]:
    """Matches the start of an absolute path, down to a folder that was given or that holds a file that was."""
    places = [place for path in inputs for place in (path.absolute(), Path(os.path.abspath(path)))]
    folders = {folder for place in places for folder in (place, *place.parents)}
    starts = (re.escape(os.path.join(folder, "")) for folder in sorted(folders, key=lambda each: -len(each.parts)))
    return re.compile(rf"(?<![^\s'\"(])(?:{'|'.join(starts)})(?=\S)")


def _source(clips: list[Clip], private: re.Pattern[str]) -> str:
    """The name of the one file, or of the deepest folder that holds them on each drive; and their overrides."""
    origins, drives = [clip.origin for clip in clips if clip.origin], defaultdict(list)
    for origin in origins:
        drives[origin.file.anchor].append(origin.file)
    names = [os.path.basename(os.path.commonpath(files)) or "several folders" for files in drives.values()]
    overrides = sorted({private.sub("", str(origin.overrides)) for origin in origins if origin.overrides.exists()})
    return "Made by footwork preprocess from:" + bullets([*names, *overrides])


def _takes(clips: list[Clip], skipped: list[str], private: re.Pattern[str]) -> Iterator[str]:
    fates = [(clip.name, f"{Gait(clip.labels.gait[0]).name.lower()}: {clip.loop}") for clip in clips if clip.loop]
    left = [(take, private.sub("", line.cause)) for line in skipped if isinstance(line, Skipped) for take in line.takes]
    for title, head, rows in (("Used", "as", fates), ("Left out", "why", left)):
        if rows:
            cells = ([Cell(name, "name"), Cell(text, "text")] for name, text in rows)
            yield wide(table(["take", Cell(head, "text")], cells, f"{title}: {len(rows)}"))


def _summary(text: str) -> Iterator[str]:
    """What the terminal prints, so that the page lacks none of its warnings. Indented lines make a list."""
    blocks = []
    for heading, *lines in (block.split("\n") for block in re.split(r"\n(?! )", text)):
        if len(lines) > LONGEST_LIST:
            blocks.append(f"<details><summary>{escape(heading)}</summary>{bullets(lines)}</details>")
        else:
            blocks.append(f"<h3>{escape(heading)}</h3>{bullets(lines)}")
    yield wide("".join(blocks))


def _unused(clips: list[Clip]) -> Iterator[str]:
    whole, partly, load = list[list[Cell]](), list[list[Cell]](), cache(Overrides.load)
    for clip in clips:
        assert clip.origin
        settings, times = load(clip.origin.overrides).settings(clip.origin.file, clip.origin.take), defaultdict(list)
        for start, stop, reason in unused_parts(clip, settings):
            times[reason].append(f"{start:.2f} to {stop:.2f} s")
        text = "; ".join(f"{reason} ({', '.join(parts)})" for reason, parts in times.items())
        if times:
            rows = whole if (clip.labels.gait == Gait.OTHER).all() else partly
            rows.append([Cell(clip.name, "name"), Cell(text, "text")])
    for title, rows in (("All of", whole), ("Parts of", partly)):
        if rows:
            yield wide(table(["clip", Cell("why", "text")], rows, f"{title} {len(rows)} clip{'s' * (len(rows) > 1)}"))


def _bands(edges: Floats) -> list[str]:
    return [f"{low:g} to {high:g}" if np.isfinite(high) else f"over {low:g}" for low, high in pairwise(edges)]


def _loop_coverage(data: DataSet) -> tuple[str, list[str]]:
    advice = f"<div><h3>Loops to add</h3>{bullets(lacking_loops(data) or ['Nothing is lacking.'])}</div>"
    return "A controller makes its starts, stops and turns from the loops.", [advice]


def _coverage(data: DataSet) -> tuple[str, list[str]]:
    seconds = coverage(data)
    rows = (
        [band, *(Cell(f"{value:.1f}", fill=(THIN if value < ENOUGH else COVERED).colour) for value in row)]
        for band, row in zip(_bands(SPEEDS), seconds, strict=True)
    )
    heads = ["m/s", *(f"{band}°/s" for band in _bands(TURNS))]
    grid = table(heads, rows, "Seconds of stepping", "By speed, and rate of turn over a stride to either side.")
    advice = f"<div><h3>Capture next</h3>{bullets(gaps(data, seconds) or ['Nothing is lacking.'])}</div>"
    items = [f"<div>{grid}{plots.legend([THIN, COVERED])}</div>", advice]
    return "A controller moves best at the speeds and turns that it has seen.", items


def _clip(clip: Clip, private: re.Pattern[str]) -> str:
    clip = clip.cut(slice(clip.loop.frames)) if clip.loop else clip
    assert clip.origin
    labels, legs = clip.labels, [leg.name for leg in clip.skeleton.roles.legs]
    times = clip.origin.seconds(np.arange(len(clip) + 1))
    place, _ = root_motion(clip.skeleton.roles, clip.poses)
    metres = np.linalg.norm(np.diff(place, axis=0), axis=1).sum()
    stated, true = f"{times[-1] - times[0]:.1f} s", f"{len(clip) / FPS:.1f} s"
    length = stated if stated == true else f"{stated} by the file's clock ({true} at its true rate)"
    steps = len(footsteps(labels.contacts)[0])
    fact = f"a loop: {clip.loop}" if clip.loop else f"{length}, {metres:.1f} m, {steps} footstep{'s' * (steps != 1)}"
    facts = [fact, *(private.sub("", note) for note in clip.notes)]
    strips = (
        plots.timeline(
            times[part[0] : part[-1] + 2], labels.gait[part], GAITS, labels.phase[part], labels.contacts[part], legs
        )
        for part in np.array_split(np.arange(len(clip)), -(-len(clip) // STRIP))
    )
    figures = f"{plots.route(place, labels.gait, GAITS)}<div>{''.join(strips)}</div>"
    return wide(f'<h3>{escape(clip.name)}</h3>{escape("; ".join(facts))}<div class="grid">{figures}</div>')
