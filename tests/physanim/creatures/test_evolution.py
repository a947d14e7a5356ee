import csv
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from footwork.cli import main
from physanim.creatures.body.species import WEIGHTS
from physanim.creatures.creature import read_creature, write_creature
from physanim.creatures.evolution import algorithm as evolution
from physanim.creatures.evolution.genome import CENTRE, bounds
from physanim.creatures.evolution.runs import open_runs
from tests.folders import FIXTURES

SMALL = ["inchworm", "--population", "10", "--seed", "1"]


def evolve(*arguments):
    assert main(["evolve", *map(str, arguments)]) == 0


def rows(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.fixture(scope="module")
def worm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worm")
    evolve(*SMALL, "--generations", 4, "-o", folder / "runs.db", "--csv", folder / "history.csv")
    return folder


def test_the_inchworm_travels_in_its_first_generation(tmp_path):
    evolve("inchworm", "--generations", 1, "-o", tmp_path / "runs.db")
    assert rows(tmp_path / "runs.db", "SELECT speed FROM genomes ORDER BY fitness DESC")[0][0] > 0.03


def test_the_history_never_worsens(worm):
    head, *history = csv.reader((worm / "history.csv").read_text().splitlines())
    generation, best, mean, speed = np.array(history, float).T
    assert head == ["generation", "best", "mean", "best_speed"] and generation.tolist() == [1, 2, 3, 4]
    assert (np.diff(best) >= 0).all() and (best > mean).all() and best[-1] > best[0]
    assert speed[-1] == rows(worm / "runs.db", "SELECT speed FROM genomes ORDER BY fitness DESC")[0][0]


def test_a_run_that_is_killed_resumes_to_the_very_same_genomes(worm, tmp_path):
    command = [sys.executable, "-m", "footwork", "evolve", *SMALL, "--generations", "999", "-o", tmp_path / "runs.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"generation 1")
        process.send_signal(signal.SIGKILL)
    assert rows(tmp_path / "runs.db", "SELECT count(*) FROM generations")[0][0] >= 1
    evolve(*SMALL, "--generations", 4, "-o", tmp_path / "runs.db")
    first = "SELECT * FROM genomes WHERE generation <= 4"
    assert rows(tmp_path / "runs.db", first) == rows(worm / "runs.db", first)


def test_a_branch_joins_its_family_and_a_genome_goes_out_and_in_as_json(worm, tmp_path):
    path = Path(shutil.copy(worm / "runs.db", tmp_path))
    evolve(path, "--genome", 7, "--population", 4, "--generations", 1, "--weight", "effort=3", "-o", path)
    with open_runs(path) as runs:
        write_creature(runs.creature(7), tmp_path / "seven.json")
    evolve(tmp_path / "seven.json", "--population", 2, "--generations", 1, "-o", path)
    assert rows(path, "SELECT family, ancestor FROM runs") == [(1, None), (1, 7), (2, None)]
    founders = rows(
        path, "SELECT genes FROM genomes WHERE id = 7 OR id IN (SELECT min(id) FROM genomes WHERE run > 1 GROUP BY run)"
    )
    assert len(founders) == 3 and len(set(founders)) == 1
    fitness, terms = rows(path, "SELECT fitness, terms FROM genomes WHERE run = 2")[0]
    weights, terms = (
        WEIGHTS | read_creature(tmp_path / "seven.json").anatomy.species.weights | {"effort": 3},
        json.loads(terms),
    )
    assert fitness == pytest.approx(
        2 * weights["speed"] * terms["speed"] - sum(weights[k] * terms[k] for k in terms), abs=1e-5
    )


@pytest.mark.parametrize(("flags", "length"), [(["--goal", "-9"], 1), (["--plateau", "2"], 3)])
def test_it_stops_at_a_goal_or_a_plateau(flags, length, tmp_path):
    unpaid = [word for term in WEIGHTS for word in ("--weight", f"{term}=0")]
    evolve("inchworm", "--population", 2, *unpaid, *flags, "-o", tmp_path / "runs.db")
    assert len(rows(tmp_path / "runs.db", "SELECT * FROM generations")) == length


def climb(runs, anatomy, generations, population, keep, seed=0):
    """On a hill whose top is known: every centre at a third of its range."""
    least, most = bounds(anatomy)

    def evaluate(genes, starts):
        found = np.zeros((len(genes), len(starts), len(WEIGHTS)))
        misses = (genes - least - (most - least) / 3)[:, CENTRE]
        found[..., 0], found[..., -1] = 0.1, np.sqrt(np.square(misses).mean(axis=1, keepdims=True))
        return found

    run = evolution.begin(runs, anatomy, evolution.Settings(seed, population, keep, WEIGHTS), None)
    for generation in range(1, generations + 1):
        evolution.breed(runs, run, generation, evaluate)
    return runs.best(run, 1)[0].terms["effort"]


def test_breeding_climbs_a_known_hill_far_better_than_chance(bundled, tmp_path):
    with open_runs(tmp_path / "runs.db", create=True) as runs:
        bred, drawn = (climb(runs, bundled["dog"].anatomy, 30, 32, keep) for keep in (4, 0))
    assert bred < 1 < 4 < drawn


def test_none_breeds_on_its_first_starts_alone(bundled, tmp_path):
    def evaluate(genes, starts):
        """The quicker its tempo, the faster it goes; but the quickest fall in the later starts."""
        found = np.zeros((len(genes), len(starts), len(WEIGHTS)))
        found[..., 0], found[..., 1] = genes[:, :1], (genes[:, :1] > 1.8) * (starts[0] > 0)
        return found

    with open_runs(tmp_path / "runs.db", create=True) as runs:
        run = evolution.begin(runs, bundled["dog"].anatomy, evolution.Settings(0, 40, 5, WEIGHTS), None)
        evolution.breed(runs, run, 1, evaluate)
        assert all(1.5 < each.genes[0] <= 1.8 for each in runs.best(run, 5))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evolve cat -o new.db", "cat: no such file; the shipped species are dog"),
        ("evolve dog -o new.db --weight sped=2", "unknown key 'sped'"),
        ("evolve dog -o new.db --weight speed", "needs a term and a number"),
        ("evolve dog -o new.db --keep 64", "must be more than --keep"),
        ("evolve dog -o new.db --csv new.db", "is also the file of runs"),
        ("evolve dog -o runs.db --csv runs.db", "is also the file of runs"),
        ("evolve dog -o notes.db", "notes.db: cannot be used as a file of runs"),
        ("evolve dog -o other.db", "other.db: is a database that `footwork evolve` did not write"),
        ("evolve dog -o newer.db", "from a newer Footwork"),
        ("evolve runs.db -o runs.db", "needs --genome"),
        ("evolve mann -o new.db", "is not a creature"),
        ("export runs.db --genome 999 -o a.json", "has no genome 999"),
        ("export runs.db -o a.fbx", "cannot be written"),
        ("report cut.db -o a.html", "cut.db: cannot be used"),
        ("report broken.db -o a.html", "broken.db: is damaged"),
        ("report none.db -o a.html", "none.db: no such file"),
        ("run runs.db --crowd 2 --terrain hills -o a.npz", "flat ground only"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(arguments, cause, worm, tmp_path, monkeypatch, refusal):
    monkeypatch.chdir(tmp_path)
    for name in ("runs", "newer", "broken"):
        shutil.copy(worm / "runs.db", f"{name}.db")
    rows("newer.db", "PRAGMA user_version = 3"), rows("other.db", "CREATE TABLE mine (x)")
    rows("broken.db", "UPDATE genomes SET genes = 'lost'")
    Path("notes.db").write_text("my notes\n" * 50), Path("cut.db").write_bytes(Path("runs.db").read_bytes()[:9000])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in refusal(*arguments.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_first_format_of_runs_is_still_read_and_carried_on(tmp_path, capsys):
    path = shutil.copy(FIXTURES / "runs-1.db", tmp_path)
    evolve(FIXTURES / "species-1.toml", "--population", 4, "--generations", 3, "-o", path)
    assert "resuming run 1 after generation 2" in capsys.readouterr().out
    assert main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["run 1"]["generations"] == 3
