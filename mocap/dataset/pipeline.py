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

from mocap.base.errors import FootworkError, at, blaming
from mocap.cleanup.actors import measure, rate_verdicts, same_body, standardise
from mocap.cleanup.rates import rate_factors
from mocap.clip import Clip, DataSet
from mocap.formats import SCENES, read_clip
from mocap.formats.links import inheriting
from mocap.packs.pack import Pack, find_pack
from mocap.packs.scenes import Scene, by_character, read_scene
from mocap.packs.tiling import on_skeleton
from mocap.rig.kinematics.retarget import with_mirrors
from mocap.skeleton import Skeleton

from .cache import Cache, Measured, Record, body_key, fingerprints
from .prepare import cleaned, finish
from .skipped import nothing_usable
from .sources import Source, find_sources, unused_tables

MOST_WORKERS = 6  # each holds a whole file's arrays
MOSTLY_CAPTURE = 30  # seconds of it, from which a set that also has a pack is put on a captured skeleton

Job = TypeVar("Job")
Result = TypeVar("Result")


class _Take:
    """One captured clip on its way into the set."""

    measured: Measured
    verdicts: list[int]
    factor: float

    def __init__(self, source: Source, read: Clip | None, cache: Cache) -> None:
        self.source, self.file, self.settings, self._read = source, source.file, source.settings, read
        self.content, self.key = fingerprints(self.file, self.settings, source.take)
        self.earlier, self._clip = cache.earlier.get(self.key), None
        if self.earlier:
            self.rig, self.seconds, self.fps = self.earlier.measured.actor.rig, self.earlier.seconds, self.earlier.fps
        else:
            self._clip = clip = self.clip()
            self.rig, self.seconds, self.fps = clip.skeleton, len(clip) / clip.fps, clip.fps

    def clip(self) -> Clip:
        if self._clip is None:
            clip = cleaned(read_clip(self.file) if self._read is None else self._read, self.source)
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
            raise FootworkError(at(self.source.place, cause))
        if skeleton.roles.arms and not own.arms:
            raise FootworkError(
                at(self.source.place, "found no pair of arms, which the set has; set left_arm and right_arm")
            )
        if self.earlier and self.earlier.clip.origin and self.reusable(skeleton):
            places = Path(os.path.abspath(self.file)), self.source.overrides.path
            origin = replace(self.earlier.clip.origin, file=places[0], overrides=places[1])
            clip = replace(self.earlier.clip, name=self.source.name, skeleton=skeleton, origin=origin)
        else:
            clip, self._clip = self.clip(), None
            with blaming(self.source.place):
                clip = standardise(self.measured.actor, clip, self.settings, self.factor)
                clip = finish(clip, skeleton, self.settings)
        clip = replace(clip, style=self.settings.style)
        return Record(self.measured, self.seconds, self.fps, self.verdicts, self.factor, clip)


def _each(work: Callable[[Job], Result], jobs: Sequence[Job], title: str, skipped: list[str]) -> list[Result]:
    """Results in order, less those that failed. The work is numpy's, which lets threads overlap."""

    def attempt(job: Job) -> Result | FootworkError:
        try:
            return work(job)
        except FootworkError as error:
            return error

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS), initializer=inheriting())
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
        with blaming(first.source.place):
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


def _skeleton_of_set(takes: list[_Take], packs: list[Pack]) -> Skeleton:
    """The one that the overrides name; else a captured one if there is much capture; else the fullest pack's."""
    packs = [pack for pack in packs if pack.loops]
    named = [pack for pack in packs if any(take.settings.reference for take in pack.takes)]
    captured = any(take.settings.reference for take in takes) or (
        not named and sum(take.seconds for take in takes) >= MOSTLY_CAPTURE
    )
    if captured or not packs:
        return _common_skeleton(takes)
    return max(named or packs, key=lambda pack: len(pack.loops)).loops[0].skeleton


def _sorted_out(scenes: list[Scene], skipped: list[str]) -> tuple[list[Pack], list[tuple[Source, Clip | None]]]:
    """Each character's pack, and the takes in them that are capture."""
    packs, captured = [], list[tuple[Source, Clip | None]]()
    for group in by_character(scenes):
        for pack in _each(find_pack, [group], "choosing", skipped):
            packs.append(pack)
            posed = not (pack.loops or pack.captured or any(scene.moves for scene in group))
            skipped += [] if posed else pack.left_out
            for take in pack.captured:  # the cache knows a file that is one clip without its being read
                plain = pack.stepless and len(take.scene.clips) == 1 and take.settings == take.scene.source.settings
                captured.append((replace(take.source, take="") if plain else take.source, take.clip))
            for scene in (scene for scene in group[bool(pack.loops) :] if posed or not scene.clips):
                beside = ", and the takes beside it are no loops; it can be a --rig" * bool(pack.captured)
                skipped.append(at(scene.source.file, f"has no animation{beside}"))
    return packs, captured


def preprocess(
    paths: Sequence[Path], overrides: Path | None = None, cache: Cache | None = None, folder_styles: bool = False
) -> tuple[DataSet, list[str]]:
    """The data set, and a line for each thing that was skipped, saying why. `cache` is used, and updated."""
    sources, cache, skipped = find_sources(paths, overrides, folder_styles), cache or Cache(), list[str]()
    wanted = [source for source in sources if not source.settings.skip]
    files = [source for source in wanted if source.file.suffix.lower() in SCENES]
    if all(fingerprints(source.file, source.settings)[1] in cache.earlier for source in files):
        files = []  # they were capture, and nothing has come that could make a pack of them
    scenes = _each(read_scene, files, "reading", skipped)
    packs, captured = _sorted_out(scenes, skipped)
    captured += [(part, None) for source in wanted if source not in files for part in source.parts()]
    order = {source.file: number for number, source in enumerate(wanted)}
    captured.sort(key=lambda each: order[each[0].file])
    takes = _each(lambda each: _Take(*each, cache), captured, "reading", skipped)
    skipped += [at(each.file, f"{each.overrides.path.name} says to skip it") for each in sources if each.settings.skip]
    known = list(dict.fromkeys(record.measured for record in cache.earlier.values()))
    for causes in _each(lambda actor: _measure(actor, known), _by_actor(takes), "measuring", skipped):
        skipped += causes
    takes = [take for take in takes if hasattr(take, "factor")]
    if not (takes or any(pack.loops for pack in packs)):
        raise nothing_usable(skipped)
    skeleton = _skeleton_of_set(takes, packs)
    cache.made = _each(lambda take: (take.key, take.finished(skeleton)), takes, "labelling", skipped)
    cache.reused = sum(take.reusable(skeleton) for take in takes)
    loops = _each(lambda clip: on_skeleton(clip, skeleton), [c for pack in packs for c in pack.loops], "loops", skipped)
    if not (clips := [record.clip for _, record in cache.made] + loops):
        raise nothing_usable(skipped)
    named = [take.source for pack in packs for take in pack.takes] + [source for source, _ in captured]
    return DataSet(skeleton, with_mirrors(clips)), skipped + unused_tables(sources, named)
