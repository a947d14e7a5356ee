"""Evolved runs as one page, which needs no other file."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base import rotations as rot
from mocap.clip import FPS
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.evolution.genome import motions_of
from physanim.creatures.evolution.runs import Generation, Run, Runs, Scored

from . import plots
from .page import key, table, write_sections

REPLAYS, MOST_EACH = 80, 20  # champions in all, and of one run
SECONDS, EVERY = 5, 2  # of a replay, and the frames between those that are kept
GRAIN = 4000  # steps in a body length, in which places are written

Histories = list[tuple[Run, list[Generation]]]


def write_lineage(runs: Runs, chosen: Sequence[int], path: Path) -> None:
    """The replay opens on the first `chosen` genome, or on the last run's best."""
    first = [runs.find(number) for number in chosen] or [runs.find(None)]
    histories = [(run, history) for run in runs.runs() if (history := runs.history(run))]
    kinds: dict[Anatomy, Histories] = {}
    for run, history in histories:
        kinds.setdefault(run.anatomy, []).append((run, history))
    replayed = {scored.id: (run, scored) for run, scored in first}
    for run, history in histories:
        champions = list(dict.fromkeys(each.champion for each in history))
        picks = np.linspace(len(champions) - 1, 0, np.clip(REPLAYS // len(histories), 1, MOST_EACH)).round().astype(int)
        replayed |= {champions[pick]: (run, runs.genome(run, champions[pick])) for pick in picks}
    parts = (
        ("Replay", "From a stand, as it was simulated. Drag to turn the view.", _replay(replayed, first[0][1].id)),
        (
            "Species",
            "The fittest run of each. Fitnesses compare only under the same weights.",
            _species(kinds.values()),
        ),
        ("Runs", "A faint line is the mean of a generation.", _runs(histories, kinds.values())),
    )
    write_sections("Footwork evolution", parts, path)


def _title(run: Run) -> str:
    return f"{run.anatomy.species.name}, run {run.id}"


def _keys(histories: Histories) -> str:
    return "".join(key(_title(run), plots.colour(index)) for index, (run, _) in enumerate(histories))


def _species(kinds: Iterable[Histories]) -> Iterator[str]:
    bests, rows = list[tuple[Run, list[Generation]]](), []
    for own in kinds:
        bests.append(max(own, key=lambda each: each[1][-1].best))
        body, last = own[0][0].anatomy, bests[-1][1][-1]
        sizes = f"{body.length:.2f}", f"{body.masses.sum():.1f}", len(body.muscles)
        speeds = f"{last.best_speed:.2f}", f"{last.best_speed / body.length:.2f}"
        rows.append((body.species.name, *sizes, len(own), f"{last.best:.3f}", *speeds))
    heads = "species", "length, m", "kg", "muscles", "runs", "fitness", "m/s", "lengths a second"
    yield f'<div class="wide">{table("", heads, rows)}<p>{_keys(bests)}</p></div>'
    yield plots.generations("Best fitness", [np.array(history)[:, 1] for _, history in bests])
    yield plots.generations(
        "Lengths a second", [np.array(history)[:, 3] / run.anatomy.length for run, history in bests]
    )


def _runs(histories: Histories, kinds: Iterable[Histories]) -> Iterator[str]:
    heads = "", "family", "from genome", "seed", "population", "kept", "generations", "best genome", "fitness", "m/s"
    rows = []
    for run, history in histories:
        given, last = [run.settings[name] for name in ("seed", "population", "keep")], history[-1]
        figures = len(history), last.champion, f"{last.best:.3f}", f"{last.best_speed:.2f}"
        rows.append((_title(run), run.family, run.ancestor or "", *given, *figures))
    yield f'<div class="wide">{table("", heads, rows)}</div>'
    for own in kinds:
        _, best, mean, speed, _ = zip(*(np.array(history).T for _, history in own), strict=True)
        yield f'<div class="wide">{_keys(own)}</div>'
        yield plots.generations("Fitness", best, mean)
        yield plots.generations("The best one's speed, m/s", speed)


def _replay(replayed: dict[int, tuple[Run, Scored]], first: int) -> Iterator[str]:
    order, options = sorted(replayed.values(), key=lambda each: (each[0].id, each[1].id)), []
    for run, scored in order:
        text = f"{_title(run)}: genome {scored.id}, of generation {scored.generation}"
        options.append(f'<option value="{scored.id}"{" selected" * (scored.id == first)}>{escape(text)}</option>')
    data = json.dumps({scored.id: _recording(run, scored) for run, scored in order}).replace("<", "\\u003c")
    yield '<canvas id="replay" width="1040" height="600" role="img" aria-label="The chosen genome, walking"></canvas>'
    yield (
        f'<div><label>Genome <select id="genome">{"".join(options)}</select></label><table id="terms"></table></div>'
        f'<script id="recordings" type="application/json">{data}</script>'
        f"<script>{Path(__file__).with_name('replay.js').read_text('utf-8')}</script>"
    )


def _recording(run: Run, scored: Scored) -> dict[str, Any]:
    """In body lengths. `ends` is (frames, limbs, 2, 3) from the `track` on the ground, as little-endian shorts."""
    anatomy = run.anatomy
    batch = BodyBatch(anatomy)
    batch.reset(scored.genes[:1])
    coordinates = batch.play(motions_of(anatomy, scored.genes[None]), SECONDS * FPS)[0][0, ::EVERY]
    ends = np.nan_to_num(anatomy.undersides(coordinates) + anatomy.limbs.radii[:, None, None] * rot.UP) / anatomy.length
    track = ends.mean(axis=(1, 2)) * [1, 0, 1]
    shorts = np.clip(GRAIN * (ends - track[:, None, None]), -32000, 32000).round().astype("<i2")
    rows = [("fitness", f"{scored.fitness:.3f}"), ("metres a second", f"{scored.speed:.2f}")]
    rows += [(f"{name}, weighing {run.settings['weights'][name]:g}", f"{x:.3f}") for name, x in scored.terms.items()]
    return {
        "fps": FPS / EVERY,
        "grain": GRAIN,
        "radii": (anatomy.limbs.radii / anatomy.length).round(4).tolist(),
        "sides": np.sign(anatomy.limbs.spans[..., 0].sum(axis=1)).tolist(),
        "track": track[:, ::2].astype(float).round(3).tolist(),
        "ends": base64.b64encode(shorts.tobytes()).decode(),
        "rows": rows,
    }
