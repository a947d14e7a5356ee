"""Controllers side by side, as one page that runs no script."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from locomotion.metrics.courses import Course
from locomotion.metrics.motion import RESPONSE_BLUR
from locomotion.metrics.scores import steady_frames
from mocap.base.arrays import Floats
from mocap.base.series import smooth, speed
from mocap.clip import FPS
from mocap.root_motion import centre

from . import plots
from .figures import COURSES, COVERS, FIGURES, HIGHER, LOWER, NEITHER
from .page import Cell, bullets, table, wide, write_sections
from .plots import Line, Pen
from .results import Performance, Result
from .table import cell, sections, title

ASKED = Pen("asked for", "#d0d0d0", 8)
ARROWS = {LOWER: "\u00a0↓", NEITHER: "", HIGHER: "\u00a0↑"}
WAYS = {LOWER: " Lower is better.", NEITHER: "", HIGHER: " Higher is better."}
SKATE_WINDOW = FPS // 2  # frames in each point of a plot of skate
FROZEN = 0.2  # of the liveliest controller's liveliness
LONGEST_NAME = 12  # letters at the head of a column
TIMED = "walk", "run", "turns", "agile", "strafe", "hills"  # the courses that are plotted against time

Walkers = dict[Pen, dict[str, Performance]]  # the controllers that walked the courses, and what each did on them


def write_comparison(results: Sequence[Result], path: Path) -> None:
    names = _short_names(results)
    sources = bullets(
        f"{name}: {title(result)}" + (f", which is undertrained: {result.shortfall}" if result.shortfall else "")
        for name, result in zip(names, results, strict=True)
    )
    walked = [(name, result.performances) for name, result in zip(names, results, strict=True) if result.performances]
    walkers = {Pen(name, plots.colour(index), 2, plots.dashes(index)): own for index, (name, own) in enumerate(walked)}
    marks = (
        "↓ lower is better, ↑ higher is better. ✓ marks the better controller; with no ✓ the gap is noise, or neither "
        "way is better. “failed” means that it never did what was asked. A mocap column is the capture. "
        f"A controller with under {FROZEN:.0%} of another's liveliness is not ranked for jitter or pop."
    )
    noise = (
        "Noise is a gap between two values that is too small to rank them: it is within the amount given, or within "
        "that share of the greater value. Holding a command a moment longer can move a figure by about so much. "
        "With --data SET.h5, the tables also give the capture's figures: the medians over its stretches of that gait."
    )
    parts = (
        ("Summary", "The figures in which each controller leads, and on which courses.", _summary(results, names)),
        ("Figures", noise, _definitions(results)),
        ("Courses", f"Speeds suit the length of each body's legs. {marks}", _tables(results, names)),
        ("Paths", "Where the body went. Where two lines agree, their colours alternate.", _paths(walkers)),
        ("Speeds", "Smoothed as for the start, turn and stop times. Each step makes a ripple.", _speeds(walkers)),
        (
            "Sliding",
            f"Skate in each {SKATE_WINDOW / FPS:g} s: how fast the feet slide on the ground. Lower is better. "
            "These show the whole run, with the start and the stop that a steady part leaves out.",
            _sliding(walkers),
        ),
        ("Footfalls", "A bar is a foot on the ground, from a stand to a stand.", _footfalls(walkers)),
        (
            "Expert weights",
            "A network is a blend of several experts, and each line is one's share of it. They should cycle with the "
            "steps. A PFNN's are those of a spline, and dip below zero.",
            _experts(walkers),
        ),
    )
    write_sections("Footwork evaluation", f"Made by footwork evaluate from:{sources}", parts, path)


def _short_names(results: Sequence[Result]) -> list[str]:
    """The files' stems or, if any is long or shared, numbers. The list of sources gives each one's name."""
    stems = ["mocap" if result.kind == "mocap" else Path(title(result)).stem for result in results]
    if len(set(stems)) == len(stems) and max(map(len, stems)) <= LONGEST_NAME:
        return stems
    return ["mocap" if result.kind == "mocap" else f"#{index}" for index, result in enumerate(results, 1)]


def _winners(results: Sequence[Result], course: str, key: str) -> list[bool]:
    """A pose that is nearly frozen cannot shake, so it takes no part in the figures of smoothness."""
    rivals = [each for each in results if each.kind == "controller"]
    if key in ("jitter_mm", "pop_mm"):
        liveliness = [each.figure(course, "liveliness_cm_s") or 0 for each in rivals]
        rivals = [each for each, own in zip(rivals, liveliness, strict=True) if own >= FROZEN * max(liveliness)]
    return FIGURES[key].winners([each.figure(course, key) if each in rivals else None for each in results])


def _summary(results: Sequence[Result], names: Sequence[str]) -> Iterator[str]:
    """In what each controller is the better, if there are several."""
    leads = {name: list[str]() for name, each in zip(names, results, strict=True) if each.kind == "controller"}
    if len(leads) < 2:
        return
    found = sections(results)
    for key, figure in FIGURES.items():
        wins = {course: _winners(results, course, key) for course, keys in found.items() if key in keys}
        for index, name in enumerate(names):
            if courses := [course for course, marks in wins.items() if marks[index]]:
                leads[name].append(f"{figure.label.rsplit(', ', 1)[0]} ({', '.join(courses)})")
    lines = [f"{name} is better in: {'; '.join(own) or 'nothing'}." for name, own in leads.items()]
    yield wide(bullets([*lines, "Any other gap is noise, or is in a figure for which neither way is better."]))


def _definitions(results: Sequence[Result]) -> Iterator[str]:
    shown = {key for keys in sections(results).values() for key in keys}
    rows = [
        (each.label, *(Cell(text, "text") for text in (each.meaning + WAYS[each.better], COVERS[key], each.noise)))
        for key, each in FIGURES.items()
        if key in shown
    ]
    yield wide(table(["figure", *(Cell(head, "text") for head in ("what it is", "what it covers", "noise"))], rows))


def _tables(results: Sequence[Result], names: Sequence[str]) -> Iterator[str]:
    for course, keys in sections(results).items():
        rows = []
        for key in keys:
            marked = zip(results, _winners(results, course, key), strict=True)
            cells = (Cell(cell(result.figure(course, key)), "better" * wins) for result, wins in marked)
            rows.append([FIGURES[key].label + ARROWS[FIGURES[key].better], *cells])
        yield table(["", *(Cell(name, "name") for name in names)], rows, course, _caption(results, course))


def _caption(results: Sequence[Result], name: str) -> str:
    """What the course is, and which seconds of it the body's figures cover."""
    caption = COURSES.get(name.split()[0], "")
    course = next((each.performances[name].take.course for each in results if name in each.performances), None)
    if course and (frames := steady_frames(course)):
        whole = course.spans()[-1].stop / FPS
        return f"{caption} It lasts {whole:g} s, and is steady from {frames.start / FPS:g} to {frames.stop / FPS:g} s."
    return f"{caption} It has no steady part, so skate and pops are of the whole run." if course else caption


def _asked(course: Course) -> Floats:
    """(frames, 2): the commanded velocity."""
    return np.concatenate([np.tile(each.velocity, (round(each.seconds * FPS), 1)) for each in course.stretches])


def _by_time(values: Floats) -> Floats:
    return np.c_[np.arange(len(values)) / FPS, values][::2]


def _paths(walkers: Walkers) -> Iterator[str]:
    for name in ("path", "turns", "strafe", "hills") if walkers else ():
        courses = [own[name].take.course for own in walkers.values()]
        asked = [np.cumsum(_asked(each), axis=0)[::6] / FPS if each.path is None else each.path for each in courses]
        lines = [(pen, own[name].motion().path()[::3]) for pen, own in walkers.items()]
        yield plots.tracks(f"{name}, from above", [(ASKED, each) for each in asked] + lines)


def _speeds(walkers: Walkers) -> Iterator[str]:
    for name in TIMED if walkers else ():
        guides, lines = list[Line](), list[Line]()
        for pen, own in walkers.items():
            take, skeleton, _ = own[name]
            guides.append((ASKED, _by_time(np.linalg.norm(_asked(take.course), axis=1))))
            lines.append((pen, _by_time(speed(smooth(centre(skeleton.roles, take.poses)[:, ::2], RESPONSE_BLUR), FPS))))
        yield plots.curves(f"{name}, speed", guides + lines, ("s", "m/s"))


def _skate(performance: Performance) -> Floats:
    """(windows, 2): seconds and cm/s. With no foot near the ground, nothing slides."""
    starts = np.arange(0, len(performance.take.poses) - SKATE_WINDOW + 1, SKATE_WINDOW)
    skates = [performance.motion(slice(start, start + SKATE_WINDOW + 1)).skate() for start in starts]
    return np.c_[(starts + SKATE_WINDOW / 2) / FPS, 100 * np.nan_to_num(skates)]


def _sliding(walkers: Walkers) -> Iterator[str]:
    for name in TIMED if walkers else ():
        yield plots.curves(f"{name}, skate", [(pen, _skate(own[name])) for pen, own in walkers.items()], ("s", "cm/s"))


def _footfalls(walkers: Walkers) -> Iterator[str]:
    for pen, own in walkers.items():
        for name in ("walk", "run"):
            legs = [leg.name for leg in own[name].skeleton.roles.legs]
            yield plots.footfalls(f"{pen.name}: {name}", own[name].motion().footfalls(), legs, pen.colour)


def _experts(walkers: Walkers) -> Iterator[str]:
    for pen, own in walkers.items():
        for name in ("walk", "run"):
            if (weights := own[name].take.signals.get("experts")) is not None:
                lines = [
                    (Pen(f"expert {i + 1}", plots.colour(i), 1.2, plots.dashes(i // len(plots.COLOURS))), _by_time(w))
                    for i, w in enumerate(weights.T)
                ]
                yield plots.curves(f"{pen.name}: {name}", lines, ("s", ""))
