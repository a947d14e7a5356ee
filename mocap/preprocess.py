"""From files and folders to a data set, in parallel."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .actors import same_body, standardise
from .clip import Clip, DataSet
from .errors import FootworkError, at
from .formats import READABLE
from .prepare import blaming, finish, read_clean
from .retarget import mirror
from .skeleton import Skeleton

MOST_WORKERS = 6  # each holds a whole file's arrays
UNREAD = {".fbx", ".glb", ".gltf", ".c3d", ".trc"}  # motion that a user would miss, so the summary names it

Job = TypeVar("Job")
Result = TypeVar("Result")


def _clips_under(folder: Path) -> list[Path]:
    """Hidden files and folders hold a system's notes and a user's rubbish."""
    found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in READABLE | UNREAD)
    shown = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return [path for path in shown if not path.is_dir()]


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the clips anywhere under the folders named, each once."""
    files: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise FootworkError(at(path, "no such file or folder"))
        for file in _clips_under(path) if path.is_dir() else [path]:
            files.setdefault(os.path.realpath(file), file)
    if not files:
        raise FootworkError(at(", ".join(map(str, paths)), f"holds no {' or '.join(sorted(READABLE))} files"))
    return list(files.values())


def _each(work: Callable[[Job], Result], jobs: Sequence[Job], title: str) -> list[Result | FootworkError]:
    """Results in order, with the error in place of any that failed. The work is numpy's, which lets threads overlap."""

    def attempt(job: Job) -> Result | FootworkError:
        try:
            return work(job)
        except FootworkError as error:
            return error

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS))
    try:
        with threadpool_limits(1):
            return list(tqdm(pool.map(attempt, jobs), title, len(jobs), leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)


def _common_skeleton(clips: dict[Path, Clip]) -> Skeleton:
    """Of the rig with the most motion, the actor nearest to its usual proportions.

    Motion is exported as BVH, so a BVH rig, whose names engines know, goes before an ASF one.
    """
    legs, rigs = Counter[int](), Counter[tuple[bool, tuple[str, ...]]]()
    for clip in clips.values():
        legs[len(clip.skeleton.roles.legs)] += len(clip)
    clips = {path: clip for path, clip in clips.items() if len(clip.skeleton.roles.legs) == legs.most_common(1)[0][0]}
    for path, clip in clips.items():
        rigs[path.suffix.lower() != ".amc", clip.skeleton.names] += len(clip)
    _, names = max(rigs, key=lambda rig: (rig[0], rigs[rig]))
    skeletons = [clip.skeleton for clip in clips.values() if clip.skeleton.names == names]
    bones = np.array([np.linalg.norm(skeleton.offsets, axis=1) for skeleton in skeletons])
    return skeletons[np.abs(bones - np.median(bones, axis=0)).sum(axis=1).argmin()]


def _names(files: list[Path]) -> dict[Path, str]:
    """Each file's stem or, where that is shared, as much of its path as tells it from the others."""
    alike = defaultdict(list)
    for file in files:
        alike[file.stem].append(file)
    names: dict[Path, str] = {}
    for stem, group in alike.items():
        common = os.path.commonpath([os.path.abspath(file) for file in group])
        names |= {file: Path(os.path.relpath(file, common)).as_posix() if group[1:] else stem for file in group}
    return names


def _measured(actor: dict[Path, Clip]) -> list[Clip | FootworkError]:
    """If an actor's clips fail together, each is tried alone, so that one cannot take the others with it."""
    try:
        with blaming(next(iter(actor))):
            return [*standardise([*actor.values()])]
    except FootworkError as error:
        return [error] if len(actor) == 1 else [_measured({file: clip})[0] for file, clip in actor.items()]


def _standardised(files: list[Path], skipped: list[str]) -> dict[Path, Clip]:
    actors: list[dict[Path, Clip]] = []
    names = _names(files)
    for file, clip in zip(files, _each(read_clean, files, "reading"), strict=True):
        if isinstance(clip, FootworkError):
            skipped.append(str(clip))
            continue
        actor = next((a for a in actors if same_body(next(iter(a.values())).skeleton, clip.skeleton)), {})
        if not actor:
            actors.append(actor)
        actor[file] = replace(clip, name=names[file])
    clips: dict[Path, Clip] = {}
    for actor, results in zip(actors, _each(_measured, actors, "measuring"), strict=True):
        assert isinstance(results, list)
        clips |= {file: clip for file, clip in zip(actor, results, strict=True) if isinstance(clip, Clip)}
        skipped += [str(error) for error in results if isinstance(error, FootworkError)]
    return {file: clips[file] for file in files if file in clips}


def _nothing_usable(skipped: list[str]) -> FootworkError:
    return FootworkError(skipped[0] + f" (and {len(skipped) - 1} more could not be used)" * (len(skipped) > 1))


def preprocess(paths: Sequence[Path]) -> tuple[DataSet, list[str]]:
    """The data set, and a line for each file that was skipped, saying why."""
    skipped: list[str] = []
    clips = _standardised(find_files(paths), skipped)
    if not clips:
        raise _nothing_usable(skipped)
    skeleton = _common_skeleton(clips)

    def finished(file: Path) -> list[Clip]:
        clip = clips.pop(file)
        if (legs := len(clip.skeleton.roles.legs)) != len(skeleton.roles.legs):
            raise FootworkError(at(file, f"goes on {legs} legs, and most of the clips on {len(skeleton.roles.legs)}"))
        with blaming(file):
            clip = finish(clip, skeleton)
        return [clip, mirror(clip)]

    results = _each(finished, list(clips), "labelling")
    skipped += [str(result) for result in results if isinstance(result, FootworkError)]
    kept = [clip for pair in results if isinstance(pair, list) for clip in pair]
    if not kept:
        raise _nothing_usable(skipped)
    return DataSet(skeleton, kept), skipped
