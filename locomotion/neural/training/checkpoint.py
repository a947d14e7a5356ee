"""Stopping a training and carrying on: the checkpoint beside its output, and Ctrl-C."""

import hashlib
import json
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base import store
from mocap.base.errors import FootworkError, at, say, warn
from mocap.base.store import read_arrays, write_arrays
from mocap.clip import DataSet

from .effort import Effort

KIND, VERSION = "checkpoint", 1


def path_for(model: Path) -> Path:
    return model.with_name(f"{model.name}.checkpoint")


def fingerprint(data: DataSet) -> str:
    digest = hashlib.sha256()
    for clip in data.clips:
        for values in (clip.poses.rotations, clip.labels.contacts, clip.labels.gait):
            digest.update(values.tobytes())
    return digest.hexdigest()


def save(model: Path, job: dict[str, Any], state: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """`job` and `state` are plain values: what is being trained, and how far it has got."""
    with store.create(path_for(model), KIND, VERSION) as file:
        file["state"] = json.dumps({"job": job, **state})
        write_arrays(file, "arrays", arrays)


def resume(model: Path, job: dict[str, Any]) -> tuple[dict[str, Any], dict[str, np.ndarray]] | None:
    """The state and the arrays of an earlier go at the same job, if there was one."""
    path = path_for(model)
    if not path.exists():
        return None
    with store.read(path, KIND, VERSION) as file:
        state = json.loads(file["state"][()])
        if changed := [name for name in job if state["job"].get(name) != job[name]]:
            cause = f"is from a training with other {' and '.join(changed)}; repeat that one, or delete this file"
            raise FootworkError(at(path, cause))
        return state, read_arrays(file, "arrays")


def finish(model: Path, effort: Effort) -> None:
    """Once the model is written: drop the checkpoint or, if the training was interrupted, say how to carry on."""
    if effort.progress < 1:
        say(f"{model} holds the model so far; the same command carries on from {effort.progress:.0%}")
        raise KeyboardInterrupt
    if effort.shortfall:
        warn([effort.note(model)])
    path_for(model).unlink(missing_ok=True)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, so that it cannot land in the middle of an update or a save."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return
    previous = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, previous)
