"""A creature: a species, a genome, and whatever it has learned; and its JSON file."""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.documents import check_version, document, fields, items, number
from mocap.base.errors import FootworkError, at, warn
from mocap.base.files import atomic
from physanim import version_1
from physanim.parameters import parameter_table, parameters_from

from .body import species
from .body.anatomy import Anatomy
from .body.muscles import TERMS
from .body.parameters import CreatureParameters
from .evolution import genome
from .foraging.observations import FEWEST_ACTIONS, QNetwork, QNetworkParameters
from .foraging.tokens import TOKENS

KIND, VERSION = "creature", 3
MAX_DEGREES, MAX_WEIGHT = 360, 1e4  # in a motion, and in a Q-network


@dataclass(frozen=True, eq=False)
class Creature:
    anatomy: Anatomy
    genes: Floats
    motions: Floats | None = None  # (tokens, muscles, TERMS)
    q_network: QNetwork | None = None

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
    table["parameters"] = parameter_table(anatomy.parameters)
    table["genome"] = genome.table_of(anatomy, creature.genes)
    if creature.motions is not None:
        each = zip(TOKENS, creature.motions.round(3).tolist(), strict=True)
        table["motions"] = {token: dict(zip(anatomy.muscles.names, motion, strict=True)) for token, motion in each}
        table["motions_for"] = _checksum(anatomy, creature.genes)
    if creature.q_network:
        parameters, weights, table["experience"] = creature.q_network
        table["q_network"] = parameter_table(parameters)
        table["decisions"] = {name: values.astype(float).round(5).tolist() for name, values in weights.items()}
    return table


def creature_from(content: Any) -> Creature:
    if not isinstance(content, dict) or content.get("footwork_kind") != KIND:
        raise FootworkError("is not a creature; `footwork export runs.db -o creature.json` makes one")
    check_version(content, VERSION)
    needed = ("footwork_kind", "format_version", "species", "genome")
    learned = ("motions", "motions_for", "experience", "q_network", "decisions")
    given = fields(content, "the creature", needed, ("parameters", *learned))
    parameters = parameters_from(CreatureParameters, given.get("parameters", {}), version_1.CREATURE)
    anatomy = Anatomy(species.species_from(given["species"]), parameters)
    genes = genome.genes_from(anatomy, given["genome"])
    motions = None
    if "motions" in given and given.get("motions_for") in (None, _checksum(anatomy, genes)):
        tokens = fields(given["motions"], "motions", TOKENS)
        motions = np.array([_motion(anatomy, tokens[token], f"motions.{token}") for token in TOKENS])
    return Creature(anatomy, genes, motions, _q_network(given) if "decisions" in given else None)


def _checksum(anatomy: Anatomy, genes: Floats) -> int:
    """Of the genes that motions are variations on. Those of another genome would hide an edit to it."""
    return zlib.crc32(json.dumps(genome.table_of(anatomy, genes)["muscles"], sort_keys=True).encode())


def _q_network(given: dict[str, Any]) -> QNetwork:
    parameters = parameters_from(QNetworkParameters, given.get("q_network", {}), version_1.Q_NETWORK, "q_network")
    layers = fields(given["decisions"], "decisions", [*parameters.shapes])
    weights = {
        name: np.array(_numbers(layers[name], f"decisions.{name}", shape, MAX_WEIGHT), np.float32)
        for name, shape in parameters.shapes.items()
    }
    return QNetwork(parameters, weights, int(number(given.get("experience", FEWEST_ACTIONS), "experience", 0, 1e15)))


def _motion(anatomy: Anatomy, content: Any, key: str) -> list[Any]:
    muscles = fields(content, key, anatomy.muscles.names)
    return [_numbers(muscles[name], f"{key}.{name}", (TERMS,), MAX_DEGREES) for name in anatomy.muscles.names]


def _numbers(value: Any, key: str, shape: tuple[int, ...], most: float) -> Any:
    if not shape:
        return number(value, f"each of {key}", -most, most)
    return [_numbers(each, key, shape[1:], most) for each in items(value, key, f"a list of {shape[0]}", shape[0])]


def read_creature(path: Path, text: str | None = None) -> Creature:
    with document(path, text) as content:
        creature = creature_from(content)
    if "motions" in content and creature.motions is None:
        warn([at(path, "its genome was edited, so its motions are learned again; `footwork export` keeps them")])
    return creature


def write_creature(creature: Creature, path: Path) -> None:
    """Each innermost list or object is on one line."""
    text = json.dumps(table_of(creature), indent=1)
    text = re.sub(r"(?<=[\[{])\n[^\[\]{}]*\n *(?=[\]}])", lambda inside: re.sub(r"\n *", " ", inside[0]).strip(), text)
    with atomic(path) as scratch:
        scratch.write_text(text + "\n", "utf-8")
