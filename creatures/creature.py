"""A creature: a species, a genome, and whatever it has learned; and its JSON file."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mocap.arrays import Floats
from mocap.errors import FootworkError
from mocap.files import atomic
from mocap.formats.documents import check_version, document, fields, items, number

from . import genome, species
from .anatomy import Anatomy
from .senses import LAYERS
from .tokens import TOKENS

KIND, VERSION = "creature", 1
FURTHEST, HEAVIEST = 360, 1e4  # a motion's degrees, and a decision maker's weights


@dataclass(frozen=True, eq=False)
class Creature:
    anatomy: Anatomy
    genes: Floats
    motions: Floats | None = None  # (tokens, muscles, TERMS)
    decisions: dict[str, Floats] | None = None  # the weights of its decision maker

    @property
    def name(self) -> str:
        return self.anatomy.species.name

    @property
    def tempo(self) -> float:
        return float(self.genes[0])


def table_of(creature: Creature) -> dict[str, Any]:
    """What `creature_from` takes."""
    anatomy = creature.anatomy
    table = {"footwork_kind": KIND, "format_version": VERSION, "species": species.table_of(anatomy.species)}
    table["genome"] = genome.table_of(anatomy, creature.genes)
    if creature.motions is not None:
        each = zip(TOKENS, creature.motions.round(3).tolist(), strict=True)
        table["motions"] = {token: dict(zip(anatomy.muscles, motion, strict=True)) for token, motion in each}
    if creature.decisions:
        table["decisions"] = {
            name: values.astype(float).round(5).tolist() for name, values in creature.decisions.items()
        }
    return table


def creature_from(content: Any) -> Creature:
    if not isinstance(content, dict) or content.get("footwork_kind") != KIND:
        raise FootworkError("is not a creature; `footwork export runs.db -o creature.json` makes one")
    check_version(content, VERSION)
    needed = ("footwork_kind", "format_version", "species", "genome")
    given = fields(content, "the creature", needed, ("motions", "decisions"))
    anatomy = Anatomy(species.species_from(given["species"]))
    genes, motions, decisions = genome.genes_from(anatomy, given["genome"]), None, None
    if "motions" in given:
        tokens = fields(given["motions"], "motions", TOKENS)
        motions = np.array([_motion(anatomy, tokens[token], f"motions.{token}") for token in TOKENS])
    if "decisions" in given:
        layers = fields(given["decisions"], "decisions", [*LAYERS])
        decisions = {
            name: np.array(_numbers(layers[name], f"decisions.{name}", shape, HEAVIEST), np.float32)
            for name, shape in LAYERS.items()
        }
    return Creature(anatomy, genes, motions, decisions)


def _motion(anatomy: Anatomy, content: Any, key: str) -> list[Any]:
    muscles = fields(content, key, anatomy.muscles)
    return [_numbers(muscles[name], f"{key}.{name}", (genome.TERMS,), FURTHEST) for name in anatomy.muscles]


def _numbers(value: Any, key: str, shape: tuple[int, ...], most: float) -> Any:
    if not shape:
        return number(value, f"each of {key}", -most, most)
    return [_numbers(each, key, shape[1:], most) for each in items(value, key, f"a list of {shape[0]}", shape[0])]


def read_creature(path: Path, text: str | None = None) -> Creature:
    with document(path, text) as content:
        return creature_from(content)


def write_creature(creature: Creature, path: Path) -> None:
    """Each innermost list or object is on one line."""
    text = json.dumps(table_of(creature), indent=1)
    text = re.sub(r"(?<=[\[{])\n[^\[\]{}]*\n *(?=[\]}])", lambda inside: re.sub(r"\n *", " ", inside[0]).strip(), text)
    with atomic(path) as scratch:
        scratch.write_text(text + "\n", "utf-8")
