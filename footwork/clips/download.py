"""Downloading a public data set by its manifest, so that a folder never holds a partial or wrong file."""

import csv
import hashlib
import math
import time
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path, PurePosixPath

import pooch
import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from mocap.base.errors import FootworkError, at
from mocap.base.files import atomic
from mocap.formats import read_clip

RETRY_PAUSES = (0.5, 2.0)  # seconds before each further try
LONGEST_WAIT = 60  # seconds that a server may ask for, before the run stops
TIMEOUT = 30  # seconds of silence


class Unreachable(FootworkError):
    """The server does not answer, or asks for a rest, so the other files are not worth trying."""


@dataclass(frozen=True)
class Entry:
    path: str  # under the data set's address
    fps: float  # the true rate, which the file must state
    sha256: str  # empty where none is pinned

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def manifest(data_set: str) -> list[Entry]:
    lines = (files(__package__) / "manifests" / f"{data_set}.csv").read_text().splitlines()
    return [Entry(row["path"], float(row["fps"]), row["sha256"]) for row in csv.DictReader(lines)]


def fetch(entry: Entry, address: str, folder: Path) -> bool:
    """Make sure that `folder` holds a sound copy of the entry. True if that took a download."""
    target = folder / entry.name
    if target.is_file() and _fault(entry, target) is None:
        return False
    for left_by_a_killed_run in folder.glob(f".{target.stem}.*.part{target.suffix}"):
        left_by_a_killed_run.unlink()
    url = f"{address.rstrip('/')}/{entry.path}"
    with atomic(target) as scratch:
        _download(url, scratch)
        if fault := _fault(entry, scratch):
            raise FootworkError(at(url, fault))
    return True


def _download(url: str, target: Path) -> None:
    for pause in (*RETRY_PAUSES, None):
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=1 << 16)(url, str(target), None)
            return
        except requests.HTTPError as error:
            status = 500 if error.response is None else error.response.status_code
            failure = FootworkError(at(url, f"the server answered {status}"))
            if status == 429 and error.response is not None:
                wait = _retry_after(error.response.headers.get("Retry-After", ""))
                when = f"in {math.ceil(wait / 60)} min" if wait else "later"
                failure = Unreachable(
                    at(url, f"the server answered 429, too many requests; run again {when} to resume")
                )
                pause = None if pause is None or wait > LONGEST_WAIT else max(pause, wait)
            elif status < 500:
                raise failure from error
        except (requests.ConnectionError, requests.Timeout) as error:
            failure = Unreachable(at(url, f"cannot be reached ({type(error).__name__}); run again to resume"))
        except requests.RequestException as error:
            failure = FootworkError(at(url, f"the download broke off ({type(error).__name__})"))
        if pause is None:
            raise failure
        time.sleep(pause)


def _retry_after(header: str) -> float:
    """Seconds, from a number or a date."""
    try:
        return Retry().parse_retry_after(header)
    except InvalidHeader:
        return 0


def _fault(entry: Entry, path: Path) -> str | None:
    """What is wrong with a copy. With no checksum to go by, it must read whole, with no warning, at the right rate."""
    if entry.sha256:
        found = hashlib.sha256(path.read_bytes()).hexdigest()
        return None if found == entry.sha256 else f"its SHA-256 is {found}, not the pinned {entry.sha256}"
    try:
        clip = read_clip(path)
    except FootworkError as error:
        return str(error).removeprefix(str(path)).lstrip(",: ")
    if clip.notes:
        return clip.notes[0].removeprefix(str(path)).lstrip(",: ")
    return None if math.isclose(clip.fps, entry.fps, rel_tol=1e-3) else f"states {clip.fps:g} fps, not {entry.fps:g}"
