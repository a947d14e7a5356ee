"""From files and folders to a data set, in parallel."""

import os
from collections import Counter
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
from .prepare import finish, read_clean
from .retarget import mirror
from .skeleton import Skeleton

MOST_WORKERS = 6  # each holds a whole file's arrays

Job = TypeVar("Job")
Result = TypeVar("Result")


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the clips anywhere under the folders named, each once."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise FootworkError(at(path, "no such file or folder"))
        inside = (p for p in sorted(path.rglob("*")) if p.suffix.lower() in READABLE and not p.name.startswith("."))
        for file in inside if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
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


def _standardised(files: list[Path], skipped: list[str]) -> dict[Path, Clip]:
    actors: list[dict[Path, Clip]] = []
    stems = Counter(file.stem for file in files)
    for file, clip in zip(files, _each(read_clean, files, "reading"), strict=True):
        if isinstance(clip, FootworkError):
            skipped.append(str(clip))
            continue
        actor = next((a for a in actors if same_body(next(iter(a.values())).skeleton, clip.skeleton)), {})
        if not actor:
            actors.append(actor)
        actor[file] = clip if stems[file.stem] == 1 else replace(clip, name=f"{file.parent.name}/{file.name}")
    clips: dict[Path, Clip] = {}
    for actor, done in zip(actors, _each(lambda a: standardise([*a.values()]), actors, "measuring"), strict=True):
        if isinstance(done, FootworkError):
            skipped += [at(file, str(done)) for file in actor]
        else:
            clips |= zip(actor, done, strict=True)
    return {file: clips[file] for file in files if file in clips}


def preprocess(paths: Sequence[Path]) -> tuple[DataSet, list[str]]:
    """The data set, and a line for each file that was skipped, saying why."""
    skipped: list[str] = []
    clips = _standardised(find_files(paths), skipped)
    if not clips:
        others = f" (and {len(skipped) - 1} more files could not be used)" if len(skipped) > 1 else ""
        raise FootworkError(skipped[0] + others)
    skeleton = _common_skeleton(clips)

    def finished(file: Path) -> list[Clip]:
        clip = clips.pop(file)
        if (legs := len(clip.skeleton.roles.legs)) != len(skeleton.roles.legs):
            raise FootworkError(at(file, f"goes on {legs} legs, and most of the clips on {len(skeleton.roles.legs)}"))
        clip = finish(clip, skeleton)
        return [clip, mirror(clip)]

    results = _each(finished, list(clips), "labelling")
    skipped += [str(result) for result in results if isinstance(result, FootworkError)]
    return DataSet(skeleton, [clip for pair in results if isinstance(pair, list) for clip in pair]), skipped
