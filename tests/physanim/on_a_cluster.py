"""Run by test_learning.py: collect from two Ray workers, of which one is killed in its second batch; train on them by
the command; and then evolve on them, with another killed.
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
from functools import partial
from pathlib import Path

import numpy as np

from footwork.cli import main
from footwork.methods import controller_file, gates
from physanim.creatures.evolution import algorithm as evolution
from physanim.creatures.evolution.fitness import Evaluator
from physanim.policy_file import read_policy
from physanim.rl import training, workers
from physanim.swimming.task import SwimmingTask

interfaces = [name for _, name in socket.if_nameindex()]
assert interfaces == ["lo"], interfaces
folder = Path(tempfile.mkdtemp(prefix="ray"))
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
options = "--head --node-ip-address=127.0.0.1 --port=6399 --num-cpus=2 --include-dashboard=false --disable-usage-stats"
start = [Path(sys.executable).with_name("ray"), "start", *options.split(), "--object-store-memory=100000000"]
subprocess.run([*start, f"--temp-dir={folder}"], check=True, stdout=sys.stderr)
swimmer = read_policy(controller_file("swimmer"), gates())


def die_if_doomed():
    with suppress(FileNotFoundError):
        (folder / "doom").unlink()
        os.kill(os.getpid(), signal.SIGKILL)


class Mortal(SwimmingTask):
    def step(self, actions):
        die_if_doomed()
        return super().step(actions)


class MortalEvaluator(Evaluator):
    def evaluate(self, genes, starts):
        die_if_doomed()
        return super().evaluate(genes, starts)


def history(name, *flags):
    options = ["--population", "6", "--generations", "2", "-o", f"{folder}/{name}.db", "--csv", f"{folder}/{name}.csv"]
    assert main(["evolve", "inchworm", *options, *flags]) == 0
    return (folder / f"{name}.csv").read_text()


make_task = partial(Mortal, swimmer.body, swimmer.parameters.swimming, swimmer.parameters.frame_skip)
with workers.cluster(make_task, [0], "127.0.0.1:6399") as collect:
    noise = np.full(Mortal.actions, 0.3, "f4")
    first = collect(swimmer.policy, noise)
    (folder / "doom").touch()
    rounds, until = [first, collect(swimmer.policy, noise)], time.monotonic() + 120
    while len(last := collect(swimmer.policy, noise)) < 2 and time.monotonic() < until:
        time.sleep(0.5)  # until Ray has started it again
    rounds.append(last)
training.monotonic = iter(np.arange(100.0)).__next__  # so that it makes three batches
data_set = Path(__file__).parents[1] / "fixtures/data-set-1.h5"
flags = ["--swim", "--hidden", "4", "--minutes", "0.05", "--ray", "127.0.0.1:6399", "-o", f"{folder}/swimmer.h5"]
assert main(["train", "physics", str(data_set), *flags]) == 0
samples = read_policy(folder / "swimmer.h5", gates()).about["samples"]
alone, evolution.Evaluator = history("alone"), MortalEvaluator
(folder / "doom").touch()
same = history("shared", "--ray", "127.0.0.1:6399") == alone and not (folder / "doom").exists()
shutil.rmtree(folder, ignore_errors=True)
differ = not np.array_equal(first[0].actions, first[1].actions)
found = {"interfaces": interfaces, "batches": list(map(len, rounds)), "workers differ": differ, "same history": same}
print(json.dumps(found | {"samples by the command": samples}))
