"""The SQLite file of species, families, runs and genomes.

A run that starts from nothing founds a family, and one that branches from a stored genome joins that genome's.
Each run's settings hold its body's parameters, except where version 1 began it.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mocap.base.arrays import Floats
from mocap.base.documents import check_version
from mocap.base.errors import FootworkError, at, naming
from physanim import version_1
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.parameters import CreatureParameters
from physanim.creatures.body.species import species_from
from physanim.creatures.body.species import table_of as species_table
from physanim.creatures.creature import Creature
from physanim.parameters import parameter_table, parameters_from

from .genome import genes_from, table_of

APPLICATION, VERSION = int.from_bytes(b"Foot"), 2
_SCHEMA = (
    "species (id INTEGER PRIMARY KEY, name TEXT NOT NULL, definition TEXT NOT NULL UNIQUE)",
    "families (id INTEGER PRIMARY KEY, species INTEGER NOT NULL REFERENCES species)",
    """runs (id INTEGER PRIMARY KEY, family INTEGER NOT NULL REFERENCES families, ancestor INTEGER REFERENCES genomes,
        settings TEXT NOT NULL)""",
    """genomes (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, generation INTEGER NOT NULL,
        mother INTEGER REFERENCES genomes, father INTEGER REFERENCES genomes, genes TEXT NOT NULL,
        fitness REAL NOT NULL, speed REAL NOT NULL, terms TEXT NOT NULL)""",
    """generations (run INTEGER NOT NULL REFERENCES runs, generation INTEGER NOT NULL,
        champion INTEGER NOT NULL REFERENCES genomes, mean REAL NOT NULL, PRIMARY KEY (run, generation))""",
)
_BODY = "runs JOIN families ON families.id = family JOIN species ON species.id = families.species"


class Scored(NamedTuple):
    genes: Floats
    fitness: float
    speed: float  # m/s
    terms: dict[str, float]
    mother: int | None = None
    father: int | None = None
    generation: int = 0  # these two once it is stored
    id: int = 0


class Generation(NamedTuple):
    generation: int
    best: float
    mean: float
    best_speed: float
    champion: int


class Run(NamedTuple):
    id: int
    family: int
    ancestor: int | None
    settings: dict[str, Any]
    anatomy: Anatomy


@contextmanager
def open_runs(path: Path, create: bool = False) -> Iterator["Runs"]:
    if not path.is_file() and not create:
        raise FootworkError(at(path, "is a folder, not a file" if path.is_dir() else "no such file"))
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            yield Runs(path, connection, create)
    except sqlite3.Error as error:
        raise FootworkError(at(path, f"cannot be used as a file of runs: {error}")) from None


class Runs:
    def __init__(self, path: Path, connection: sqlite3.Connection, create: bool) -> None:
        self._path = path
        self._connection = connection
        if create:
            with self._writing():
                if not self._rows("SELECT 1 FROM sqlite_master"):
                    for statement in (
                        *(f"CREATE TABLE {table}" for table in _SCHEMA),
                        "CREATE INDEX fittest ON genomes (run, fitness DESC, id)",
                        f"PRAGMA application_id = {APPLICATION}",
                        f"PRAGMA user_version = {VERSION}",
                    ):
                        self._rows(statement)
        if self._rows("PRAGMA application_id")[0][0] != APPLICATION:
            raise FootworkError(at(path, "is a database that `footwork evolve` did not write"))
        with naming(path):
            check_version({"format_version": self._rows("PRAGMA user_version")[0][0]}, VERSION)

    def _rows(self, statement: str, *values: Any) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._connection:
            self._rows("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            with naming(self._path):
                yield
        except (ValueError, TypeError) as error:
            raise FootworkError(at(self._path, f"is damaged: {error}")) from None

    def runs(self) -> list[Run]:
        rows = self._rows(f"SELECT runs.id, family, ancestor, settings, definition FROM {_BODY} ORDER BY runs.id")
        found = []
        bodies: dict[tuple[str, CreatureParameters], Anatomy] = {}
        with self._decoding():
            for run, family, ancestor, text, definition in rows:
                settings = dict(json.loads(text))
                parameters = parameters_from(CreatureParameters, settings.pop("parameters", {}), version_1.CREATURE)
                if (definition, parameters) not in bodies:
                    bodies[definition, parameters] = Anatomy(species_from(json.loads(definition)), parameters)
                found.append(Run(run, family, ancestor, settings, bodies[definition, parameters]))
        return found

    def begin(self, anatomy: Anatomy, settings: dict[str, Any], ancestor: int | None) -> Run:
        """The run of this species with these settings, which is made if there is none.

        A run keeps the parameters that it began with, whatever the defaults are now. A branch has its founder's, so
        a founder with others begins another run.
        """
        definition = json.dumps(species_table(anatomy.species))
        with self._writing():
            for run in self.runs():
                same = run.settings == settings and json.dumps(species_table(run.anatomy.species)) == definition
                if same and (not settings["founder"] or run.anatomy.parameters == anatomy.parameters):
                    return run
            self._rows(f"PRAGMA user_version = {VERSION}")
            self._rows("INSERT OR IGNORE INTO species VALUES (NULL, ?, ?)", anatomy.species.name, definition)
            family = self._rows("SELECT family FROM runs JOIN genomes ON run = runs.id WHERE genomes.id = ?", ancestor)
            if not family:
                self._rows("INSERT INTO families SELECT NULL, id FROM species WHERE definition = ?", definition)
                family = self._rows("SELECT last_insert_rowid()")
            text = json.dumps(settings | {"parameters": parameter_table(anatomy.parameters)}, sort_keys=True)
            self._rows("INSERT INTO runs VALUES (NULL, ?, ?, ?)", family[0][0], ancestor, text)
            return self.runs()[-1]

    def add(self, run: Run, generation: int, offspring: Sequence[Scored], mean: float) -> None:
        """All of a generation, or none of it."""
        with self._writing():
            if self._rows("SELECT 1 FROM generations WHERE run = ? AND generation = ?", run.id, generation):
                raise FootworkError(at(self._path, f"run {run.id} is being evolved by another command"))
            for each in offspring:
                genes, terms = (
                    json.dumps(table, separators=(",", ":"))
                    for table in (table_of(run.anatomy, each.genes), each.terms)
                )
                row = run.id, generation, each.mother, each.father, genes, each.fitness, each.speed, terms
                self._rows("INSERT INTO genomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self._rows("INSERT INTO generations VALUES (?, ?, ?, ?)", run.id, generation, self.best(run, 1)[0].id, mean)

    def history(self, run: Run) -> list[Generation]:
        columns = "generations.generation, fitness + 0.0, mean + 0.0, speed + 0.0, genomes.id"
        source = "generations JOIN genomes ON genomes.id = champion WHERE generations.run = ? ORDER BY 1"
        return [Generation(*row) for row in self._rows(f"SELECT {columns} FROM {source}", run.id)]

    def _genomes(self, anatomy: Anatomy, where: str, *values: Any) -> list[Scored]:
        columns = "genes, fitness, speed, terms, mother, father, generation, id"
        with self._decoding():
            return [
                Scored(genes_from(anatomy, json.loads(genes)), float(fitness), float(speed), json.loads(terms), *rest)
                for genes, fitness, speed, terms, *rest in self._rows(f"SELECT {columns} FROM genomes {where}", *values)
            ]

    def best(self, run: Run, count: int) -> list[Scored]:
        return self._genomes(run.anatomy, "WHERE run = ? ORDER BY fitness DESC, id LIMIT ?", run.id, count)

    def genome(self, run: Run, number: int) -> Scored:
        return self._genomes(run.anatomy, "WHERE id = ?", number)[0]

    def find(self, number: int | None) -> tuple[Run, Scored]:
        """A genome by its number. None is the best of the run that was added to last."""
        if not (last := self._rows("SELECT id, run FROM genomes ORDER BY id DESC LIMIT 1")):
            raise FootworkError(at(self._path, "holds no genomes yet"))
        if number is not None and number > last[0][0]:
            raise FootworkError(at(self._path, f"has no genome {number}; they run from 1 to {last[0][0]}"))
        owner = self._rows("SELECT run FROM genomes WHERE id = ?", last[0][0] if number is None else number)
        if (run := next((each for each in self.runs() if [(each.id,)] == owner), None)) is None:
            raise FootworkError(at(self._path, f"has no genome {number or last[0][0]} in any run"))
        return run, self.best(run, 1)[0] if number is None else self.genome(run, number)

    def creature(self, number: int | None) -> Creature:
        run, scored = self.find(number)
        return Creature(run.anatomy, scored.genes)
