"""Run by test_learning.py: collect from two Ray workers, of which one is killed in its second batch."""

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
from pathlib import Path

import numpy as np

from footwork.api import controller_file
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


class Mortal(Swimming):
    def step(self, actions):
        try:
            (folder / "doom").unlink()
        except FileNotFoundError:
            return super().step(actions)
        os.kill(os.getpid(), signal.SIGKILL)


workers.ENVIRONMENTS, workers.FEWEST = 4, 1
with workers.cluster(lambda count, threads: Mortal(body, count, threads), [0], "127.0.0.1:6399") as collect:
    noise = np.full(Mortal.actions, 0.3, "f4")
    first = collect(swimmer.policy, noise)
    (folder / "doom").touch()
    rounds, until = [first, collect(swimmer.policy, noise)], time.monotonic() + 120
    while len(last := collect(swimmer.policy, noise)) < 2 and time.monotonic() < until:
        time.sleep(0.5)  # until Ray has started it again
    rounds.append(last)
shutil.rmtree(folder, ignore_errors=True)
differ = not np.array_equal(first[0].actions, first[1].actions)
print(json.dumps({"interfaces": interfaces, "batches": list(map(len, rounds)), "workers differ": differ}))
