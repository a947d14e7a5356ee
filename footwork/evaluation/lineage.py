"""Evolved runs as one page, which needs no other file."""

import base64
import json
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.clip import FPS
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.species import WEIGHTS
from physanim.creatures.evolution.genome import motions_of
from physanim.creatures.evolution.runs import Generation, Run, Runs, Scored

from . import plots
from .page import Cell, bullets, table, wide, write_sections
from .plots import Line, Pen

REPLAYS, MOST_EACH = 80, 20  # champions in all, and of one run
SECONDS, EVERY = 5, 2  # of a replay, and the frames between those that are kept
GRAIN = 4000  # steps in a body length, in which places are written

TERMS = {
    "speed": "the square root of its forward speed, for its size",
    "falling": "0 if it always stays up, and up to 1 for an early fall",
    "tilting": "how far the trunk tilts",
    "wobbling": "how fast the trunk spins",
    "staggering": "how much one stride differs from the last",
    "veering": "how fast it turns off a straight line",
    "hopping": "the time with both legs of a pair in the air",
    "limping": "legs that are used unequally",
    "dragging": "feet that are not lifted",
    "sliding": "feet that move on the ground",
    "sinking": "limbs that go into the floor",
    "effort": "the muscles' power",
}


class _History(NamedTuple):
    run: Run
    generations: list[Generation]
    best: Scored
    pen: Pen  # in every plot, its species' colour and its own dashes

    def line(self, field: str, per: float = 1) -> Line:
        return self.pen, np.array([(each.generation, getattr(each, field) / per) for each in self.generations])


def write_lineage(runs: Runs, source: str, chosen: Sequence[int], path: Path) -> None:
    """`source` names the file of the `runs`. The replay opens on the first `chosen` genome, or the last run's best."""
    first = [runs.find(number) for number in chosen] or [runs.find(None)]
    species = _by_species(runs)
    histories = [history for own in species for history in own]
    replayed = {scored.id: (run, scored) for run, scored in first}
    for run, generations, *_ in histories:
        champions = list(dict.fromkeys(each.champion for each in generations))
        picks = np.linspace(len(champions) - 1, 0, np.clip(REPLAYS // len(histories), 1, MOST_EACH)).round().astype(int)
        replayed |= {champions[pick]: (run, runs.genome(run, champions[pick])) for pick in picks}
    parts = (
        (
            "Replay",
            "A genome is one evolved gait. It is shown from a stand, as it was simulated. Drag to turn the view.",
            _replay(replayed, first[0][1].id, source),
        ),
        ("Species", "Of each, the run whose best genome is the fastest that does not fall.", _species(species)),
        (
            "Runs",
            "A run breeds a population of genomes for some generations, from the fittest that it keeps. A branch "
            "starts from another run's genome, and joins its family. Fitnesses compare only under the same weights.",
            _runs(histories, species),
        ),
        ("Fitness", "It is the weighted speed less all the other weighted terms. Higher is better.", [_terms()]),
    )
    write_sections("Footwork evolution", f"Made by footwork report from:{bullets([source])}", parts, path)


def _title(run: Run) -> str:
    return f"{run.anatomy.species.name}, run {run.id}"


def _by_species(runs: Runs) -> list[list[_History]]:
    species: dict[Anatomy, list[_History]] = {}
    for run in runs.runs():
        if generations := runs.history(run):
            own = species.setdefault(run.anatomy, [])
            width = 2.5 / (1 + len(own) // len(plots.DASHES))
            pen = Pen(_title(run), plots.colour([*species].index(run.anatomy)), width, plots.dashes(len(own)))
            own.append(_History(run, generations, runs.best(run, 1)[0], pen))
    return list(species.values())


def _falls(scored: Scored) -> bool:
    return scored.terms["falling"] > 0


def _speed(scored: Scored) -> str:
    return f"{scored.speed:.2f}" + ", but falls" * _falls(scored)


def _weights(run: Run) -> str:
    """Those that are not its species' own."""
    usual = WEIGHTS | run.anatomy.species.weights
    changed = (f"{term} {weight:g}" for term, weight in run.settings["weights"].items() if weight != usual[term])
    return ", ".join(changed) or "usual"


def _species(species: Iterable[list[_History]]) -> Iterator[str]:
    rows, lines = [], []
    for own in species:
        fastest = max(own, key=lambda each: (not _falls(each.best), each.best.speed))
        body, best = fastest.run.anatomy, fastest.best
        sizes = f"{body.length:.2f}", f"{body.masses.sum():.1f}", len(body.muscles)
        speeds = _speed(best), f"{best.speed / body.length:.2f}"
        rows.append((Cell(body.species.name, "name"), *sizes, len(own), fastest.run.id, best.id, *speeds))
        lines.append((fastest.line("best_speed"), fastest.line("best_speed", per=body.length)))
    heads = "species", "length, m", "kg", "muscles", "runs", "fastest run", "its best genome", "m/s", "lengths a second"
    yield table(heads, rows)
    for unit, alike in zip(("m/s", "body lengths a second"), zip(*lines, strict=True), strict=True):
        yield plots.curves(f"Speed of the best genome in {unit}, by generation", alike, ("", ""))


def _runs(histories: Iterable[_History], species: Iterable[list[_History]]) -> Iterator[str]:
    heads = "", "family", "from genome", "seed", "population", "kept", "generations", "best genome", "fitness", "m/s"
    rows = []
    for run, generations, best, _ in histories:
        given = [run.settings[name] for name in ("seed", "population", "keep")]
        figures = len(generations), best.id, f"{best.fitness:.3f}", _speed(best), Cell(_weights(run), "text")
        rows.append((Cell(_title(run), "name"), run.family, run.ancestor or "", *given, *figures))
    yield table([*heads, Cell("weights", "text")], rows)
    for own in species:
        comparable = defaultdict(list)
        for history in own:
            comparable[_weights(history.run)].append(history)
        yield wide(f"<h3>{escape(own[0].run.anatomy.species.name)}</h3>")
        for weights, alike in comparable.items():
            for field in ("best", "mean"):
                caption = f"{field.capitalize()} fitness, by generation (weights: {weights})"
                yield plots.curves(caption, [each.line(field) for each in alike], ("", ""), from_zero=False)
        caption = "Speed of the best genome in m/s, by generation"
        yield plots.curves(caption, [each.line("best_speed") for each in own], ("", ""))


def _terms() -> str:
    return table(("term", Cell("measures", "text")), ((term, Cell(TERMS[term], "text")) for term in WEIGHTS))


def _export_command(source: str, genome: int) -> str:
    """Quoted for this system's shell."""
    file = f"./{source}" if source.startswith("-") else source
    words = ["footwork", "export", file, "--genome", str(genome), "-o", f"creature-{genome}.json"]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _replay(replayed: dict[int, tuple[Run, Scored]], first: int, source: str) -> Iterator[str]:
    options, recordings = [], {}
    for run, scored in sorted(replayed.values(), key=lambda each: (each[0].id, each[1].id)):
        text = f"{_title(run)}: genome {scored.id}, of generation {scored.generation}"
        selected = ' selected=""' * (scored.id == first)
        options.append(f'<option value="{scored.id}"{selected}>{escape(text)}</option>')
        recordings[scored.id] = _recording(run, scored) | {"command": _export_command(source, scored.id)}
    data = json.dumps(recordings).replace("<", "\\u003c")
    yield '<canvas id="replay" width="1040" height="600" role="img" aria-label="The chosen genome, walking"></canvas>'
    yield (
        f'<div><label>Genome <select id="genome">{"".join(options)}</select></label>'
        '<p>To take it out as a creature, in the folder of the runs:<code id="command"></code></p>'
        '<table id="terms"></table>'
        "<p>The terms are defined at the end of the page. For all but speed, lower is better.</p></div>"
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
    rows += [(f"{name}, of weight {run.settings['weights'][name]:g}", f"{x:.3f}") for name, x in scored.terms.items()]
    return {
        "fps": FPS / EVERY,
        "grain": GRAIN,
        "radii": (anatomy.limbs.radii / anatomy.length).round(4).tolist(),
        "sides": np.sign(anatomy.limbs.spans[..., 0].sum(axis=1)).tolist(),
        "track": track[:, ::2].astype(float).round(3).tolist(),
        "ends": base64.b64encode(shorts.tobytes()).decode(),
        "rows": rows,
    }
