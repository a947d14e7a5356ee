"""From files and folders to a data set, in parallel, reading only the files whose results are not at hand."""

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

from .actors import measure, rate_verdicts, same_body, standardise
from .clip import Clip, DataSet
from .errors import FootworkError, at
from .formats import read_clip
from .prepare import blaming, cleaned, finish
from .rates import rate_factors
from .retarget import mirror
from .reuse import Measured, Memo, Record, body_key, fingerprints
from .skeleton import Skeleton
from .sources import Source, find_sources, unused_tables

MOST_WORKERS = 6  # each holds a whole file's arrays

Job = TypeVar("Job")
Result = TypeVar("Result")


class _Take:
    """One file on its way into the set."""

    measured: Measured
    verdicts: list[int]
    factor: float

    def __init__(self, source: Source, memo: Memo) -> None:
        self.source, self.file, self.settings = source, source.file, source.settings
        self.content, self.key = fingerprints(self.file, self.settings)
        self.earlier, self._clip = memo.earlier.get(self.key), None
        if self.earlier:
            self.rig, self.seconds, self.fps = self.earlier.measured.actor.rig, self.earlier.seconds, self.earlier.fps
        else:
            self._clip = clip = self.clip()
            self.rig, self.seconds, self.fps = clip.skeleton, len(clip) / clip.fps, clip.fps

    def clip(self) -> Clip:
        if self._clip is None:
            clip = cleaned(read_clip(self.file), self.file, self.source.overrides)
            self._clip = replace(clip, name=self.source.name)
        return self._clip

    def belong_to(self, measured: Measured) -> None:
        self.measured = measured
        if self.earlier and self.earlier.measured is measured:
            self.verdicts = self.earlier.verdicts
        else:
            self.verdicts = rate_verdicts(measured.actor, self.clip(), self.settings).tolist()

    def reusable(self, skeleton: Skeleton) -> bool:
        if not (self.earlier and self.earlier.measured is self.measured and self.earlier.factor == self.factor):
            return False
        before = self.earlier.clip.skeleton
        return before.names == skeleton.names and np.array_equal(before.offsets, skeleton.offsets)

    def finished(self, skeleton: Skeleton) -> Record:
        own = self.measured.actor.skeleton.roles
        if len(own.legs) != len(skeleton.roles.legs):
            cause = f"goes on {len(own.legs)} legs, and the set on {len(skeleton.roles.legs)}; if wrongly, set legs"
            raise FootworkError(at(self.file, cause))
        if skeleton.roles.arms and not own.arms:
            raise FootworkError(at(self.file, "found no pair of arms, which the set has; set left_arm and right_arm"))
        if self.earlier and self.earlier.clip.origin and self.reusable(skeleton):
            places = Path(os.path.abspath(self.file)), self.source.overrides.path
            origin = replace(self.earlier.clip.origin, file=places[0], overrides=places[1])
            clip = replace(self.earlier.clip, name=self.source.name, skeleton=skeleton, origin=origin)
        else:
            clip, self._clip = self.clip(), None
            with blaming(self.file):
                clip = standardise(self.measured.actor, clip, self.settings, self.factor)
                clip = finish(clip, skeleton, self.settings)
        return Record(self.measured, self.seconds, self.fps, self.verdicts, self.factor, clip)


def _each(work: Callable[[Job], Result], jobs: Sequence[Job], title: str, skipped: list[str]) -> list[Result]:
    """Results in order, less those that failed. The work is numpy's, which lets threads overlap."""

    def attempt(job: Job) -> Result | FootworkError:
        try:
            return work(job)
        except FootworkError as error:
            return error

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS))
    try:
        with threadpool_limits(1):
            results = list(tqdm(pool.map(attempt, jobs), title, len(jobs), leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)
    skipped += [str(result) for result in results if isinstance(result, FootworkError)]
    return [result for result in results if not isinstance(result, FootworkError)]


def _by_actor(takes: list[_Take]) -> list[list[_Take]]:
    rigs: dict[object, list[list[_Take]]] = defaultdict(list)
    for take in takes:
        actors = rigs[take.rig.names, take.settings.body]
        if actor := next((actor for actor in actors if same_body(actor[0].rig, take.rig)), None):
            actor.append(take)
        else:
            actors.append([take])
    return [actor for actors in rigs.values() for actor in actors]


def _measure(actor: list[_Take], known: list[Measured]) -> list[str]:
    """Gives why any of an actor's takes failed. If they fail together each is tried alone, to save the others."""
    first, body = actor[0], body_key(actor[0].settings.body)
    seconds = {take.content: take.seconds for take in actor}
    fitting = (m for m in known if m.body == body and same_body(m.actor.rig, first.rig) and m.holds_for(seconds))
    try:
        with blaming(first.file):
            measured = next(fitting, None) or Measured(measure([(t.clip(), t.settings) for t in actor]), body, seconds)
            for take in actor:
                take.belong_to(measured)
    except FootworkError as error:
        return [str(error)] if len(actor) == 1 else [cause for take in actor for cause in _measure([take], [])]
    factors = rate_factors([np.array(take.verdicts, int) for take in actor], [take.fps for take in actor])
    for take, factor in zip(actor, factors, strict=True):
        take.factor = 1 if take.settings.fps else factor
    return []


def _common_skeleton(takes: list[_Take]) -> Skeleton:
    """Of the rig with the most motion, the actor nearest to its usual proportions.

    Motion is exported as BVH, so a rig whose names engines know goes before an ASF one.
    """
    takes = [take for take in takes if take.settings.reference] or takes
    skeletons = {take: take.measured.actor.skeleton for take in takes}

    def kind(take: _Take) -> tuple[int, int]:
        return len(skeletons[take].roles.legs), len(skeletons[take].roles.arms)

    kinds, rigs = Counter[tuple[int, int]](), Counter[tuple[bool, tuple[str, ...]]]()
    for take in takes:
        kinds[kind(take)] += round(take.seconds / take.factor * 1000)
    takes = [take for take in takes if kind(take) == kinds.most_common(1)[0][0]]
    for take in takes:
        rigs[take.file.suffix.lower() != ".amc", skeletons[take].names] += round(take.seconds / take.factor * 1000)
    _, names = max(rigs, key=lambda rig: (rig[0], rigs[rig]))
    alike = [skeletons[take] for take in takes if skeletons[take].names == names]
    bones = np.array([np.linalg.norm(skeleton.offsets, axis=1) for skeleton in alike])
    return alike[np.abs(bones - np.median(bones, axis=0)).sum(axis=1).argmin()]


def _nothing_usable(skipped: list[str]) -> FootworkError:
    return FootworkError(skipped[0] + f" (and {len(skipped) - 1} more could not be used)" * (len(skipped) > 1))


def preprocess(
    paths: Sequence[Path], overrides: Path | None = None, memo: Memo | None = None
) -> tuple[DataSet, list[str]]:
    """The data set, and a line for each thing that was skipped, saying why. `memo` is used, and updated."""
    sources, memo, skipped = find_sources(paths, overrides), memo or Memo(), list[str]()
    wanted = [source for source in sources if not source.settings.skip]
    takes = _each(lambda source: _Take(source, memo), wanted, "reading", skipped)
    skipped += [at(each.file, f"{each.overrides.path.name} says to skip it") for each in sources if each.settings.skip]
    known = list(dict.fromkeys(record.measured for record in memo.earlier.values()))
    for causes in _each(lambda actor: _measure(actor, known), _by_actor(takes), "measuring", skipped):
        skipped += causes
    if not (takes := [take for take in takes if hasattr(take, "factor")]):
        raise _nothing_usable(skipped)
    skeleton = _common_skeleton(takes)
    memo.made = _each(lambda take: (take.key, take.finished(skeleton)), takes, "labelling", skipped)
    if not memo.made:
        raise _nothing_usable(skipped)
    memo.reused = sum(take.reusable(skeleton) for take in takes)
    clips = [clip for _, record in memo.made for clip in (record.clip, mirror(record.clip))]
    return DataSet(skeleton, clips), skipped + unused_tables(sources)
