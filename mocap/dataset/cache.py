"""What one run of preprocessing leaves in its data set, so that the next can pass over the clips that are unchanged."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base.errors import FootworkError
from mocap.cleanup.actors import Actor
from mocap.clip import Clip
from mocap.formats import SCENES
from mocap.formats.gltf.document import buffer_files
from mocap.skeleton import Skeleton
from mocap.stored_skeleton import roles_from, roles_text

from .file import read_cache
from .settings import Body, Settings


@dataclass(frozen=True, eq=False)
class Measured:
    actor: Actor
    body: str  # the settings that it was measured with
    seconds: dict[str, float]  # of the files that it was measured from, by their digests

    def holds_for(self, seconds: dict[str, float]) -> bool:
        """While half of the motion, then and now, is the same."""
        same = sum(min(length, seconds.get(digest, 0)) for digest, length in self.seconds.items())
        return same >= 0.5 * max(sum(self.seconds.values()), sum(seconds.values()))


@dataclass(frozen=True, eq=False)
class Record:
    """A finished clip, and what the decisions that clips make together need to know of it."""

    measured: Measured
    seconds: float
    fps: float
    verdicts: list[int]
    factor: float
    clip: Clip


@cache
def _code() -> bytes:
    """Another version of the code may label otherwise."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).digest()


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in filter(Path.is_file, files):
        try:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError:
            digest.update(b"unreadable")  # its reader will say why
    return digest.hexdigest()[:32]


def _companions(file: Path) -> list[Path]:
    """The other files that a clip's reader may open."""
    if file.suffix.lower() == ".amc":
        beside = [other for other in sorted(file.parent.iterdir()) if other.suffix.lower() == ".asf"]
        return [other for other in beside if file.stem.startswith(other.stem)] or beside
    return buffer_files(file) if file.suffix.lower() in set(SCENES) - {".fbx"} else []


def fingerprints(file: Path, settings: Settings, take: str = "") -> tuple[str, str]:
    """Of a clip's file, and of all that decides its result. Neither changes when a folder is moved or touched."""
    content, table = _digest([file]) + take, _digest([settings.labels] if settings.labels else [])
    rest = (
        file.name,
        content,
        _digest(_companions(file)),
        table,
        replace(settings, labels=None, reference=False, style=""),
    )
    return content, hashlib.sha256(_code() + ascii(rest).encode()).hexdigest()[:32]


def body_key(body: Body) -> str:
    return _code().hex()[:16] + ascii(body)


def _plain(skeleton: Skeleton) -> list[Any]:
    arrays = [array.tolist() for array in (skeleton.parents, skeleton.offsets, skeleton.tips)]
    return [skeleton.names, *arrays, skeleton.known_roles and roles_text(skeleton.roles)]


def _skeleton(names: list[str], parents: list[int], offsets: Any, tips: Any, roles: str | None) -> Skeleton:
    known = roles_from(roles) if roles else None
    return Skeleton(tuple(names), np.array(parents), np.array(offsets, "f4"), np.array(tips, "f4"), known)


def _measured(rig: Any, skeleton: Any, metres: float, to_y: Any, rest: Any, notes: Any, *basis: Any) -> Measured:
    turns = np.array(to_y, "f4"), np.array(rest, "f4")
    return Measured(Actor(_skeleton(*rig), _skeleton(*skeleton), metres, *turns, tuple(notes)), *basis)


@dataclass
class Cache:
    """Records by fingerprint: the last run's, and this one's in the order of its clips."""

    earlier: dict[str, Record] = field(default_factory=dict)
    made: list[tuple[str, Record]] = field(default_factory=list)
    reused: int = 0

    @classmethod
    def of(cls, path: Path) -> "Cache":
        """Empty, unless the file is a sound data set."""
        try:
            clips, text = read_cache(path)
            stored = json.loads(text)
            if stored["code"] != _code().hex():
                return cls()
        except (FootworkError, ValueError):
            return cls()
        actors = [_measured(*entry) for entry in stored["actors"]]
        rows = zip(stored["clips"], [clip for clip in clips if not clip.loop], strict=True)
        return cls(
            {key: Record(actors[n], secs, fps, steps, by, clip) for (key, n, secs, fps, steps, by), clip in rows}
        )

    def text(self) -> str:
        numbers = {each: n for n, each in enumerate(dict.fromkeys(record.measured for _, record in self.made))}
        actors = [
            [_plain(a.rig), _plain(a.skeleton), a.metres, a.to_y.tolist(), a.rest.tolist(), a.notes, m.body, m.seconds]
            for m in numbers
            for a in [m.actor]
        ]
        clips = [[key, numbers[r.measured], r.seconds, r.fps, r.verdicts, r.factor] for key, r in self.made]
        return json.dumps({"code": _code().hex(), "actors": actors, "clips": clips})
