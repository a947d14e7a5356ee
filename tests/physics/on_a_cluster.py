"""Run by test_learning.py: collect from two Ray workers, of which one is killed in its second batch; and then evolve
on them, with another killed.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from creatures import evolution
from creatures.fitness import Course
from footwork.api import controller_file
from footwork.cli import main
from footwork.gates import GATES
from physics import workers
from physics.store import read_athlete
from physics.swimming import Swimming

interfaces = [name for _, name in socket.if_nameindex()]
assert interfaces == ["lo"], interfaces
folder = Path(tempfile.mkdtemp(prefix="ray"))
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
options = "--head --node-ip-address=127.0.0.1 --port=6399 --num-cpus=2 --include-dashboard=false --disable-usage-stats"
start = [Path(sys.executable).with_name("ray"), "start", *options.split(), "--object-store-memory=100000000"]
subprocess.run([*start, f"--temp-dir={folder}"], check=True, stdout=sys.stderr)
swimmer = read_athlete(controller_file("swimmer"), GATES)
body = swimmer.body


def die_if_doomed():
    with suppress(FileNotFoundError):
        (folder / "doom").unlink()
        os.kill(os.getpid(), signal.SIGKILL)


class Mortal(Swimming):
    def step(self, actions):
        die_if_doomed()
        return super().step(actions)


class MortalCourse(Course):
    def walks(self, genes, starts):
        die_if_doomed()
        return super().walks(genes, starts)


def history(name, *flags):
    options = ["--population", "6", "--generations", "2", "-o", f"{folder}/{name}.db", "--csv", f"{folder}/{name}.csv"]
    assert main(["evolve", "inchworm", *options, *flags]) == 0
    return (folder / f"{name}.csv").read_text()


workers.ENVIRONMENTS, workers.FEWEST = 4, 1
with workers.cluster(lambda count, threads: Mortal(body, count, threads), [0], "127.0.0.1:6399") as collect:
    noise = np.full(Mortal.actions, 0.3, "f4")
    first = collect(swimmer.policy, noise)
    (folder / "doom").touch()
    rounds, until = [first, collect(swimmer.policy, noise)], time.monotonic() + 120
    while len(last := collect(swimmer.policy, noise)) < 2 and time.monotonic() < until:
        time.sleep(0.5)  # until Ray has started it again
    rounds.append(last)
alone, evolution.Course = history("alone"), MortalCourse
(folder / "doom").touch()
same = history("shared", "--ray", "127.0.0.1:6399") == alone and not (folder / "doom").exists()
shutil.rmtree(folder, ignore_errors=True)
differ = not np.array_equal(first[0].actions, first[1].actions)
found = {"interfaces": interfaces, "batches": list(map(len, rounds)), "workers differ": differ, "same history": same}
print(json.dumps(found))
