"""From a file to a labelled clip."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.errors import FootworkError, blaming
from mocap.cleanup.actors import measure, rate_verdicts, standardise
from mocap.cleanup.drift import without_drift
from mocap.cleanup.rates import rate_factors
from mocap.cleanup.repair import clean
from mocap.cleanup.tilt import leans_sideways
from mocap.clip import Clip, Gait, Labels, Origin
from mocap.formats import read_clip
from mocap.labels.contacts import floor_under, ground_under, on_obstacles, supported
from mocap.labels.corrections import Corrections
from mocap.labels.gaits import label_gaits
from mocap.packs.pack import alone
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import plant_feet
from mocap.rig.kinematics.retarget import retarget
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .overrides import overrides_for
from .settings import Settings
from .sources import Source


def cleaned(clip: Clip, source: Source) -> Clip:
    """A clip as it was read, cleaned and knowing where it came from."""
    notes = tuple(note.removeprefix(str(source.file)).lstrip(":, ") for note in clip.notes)
    notes += ("is no keyed loop, so its speed or loop does nothing",) * bool(
        source.settings.speed or source.settings.loop
    )
    origin = Origin(Path(os.path.abspath(source.file)), source.overrides.path, clip.fps, take=source.take or clip.take)
    why = (f"read as capture, because {source.why_capture}",) * bool(source.why_capture)
    try:
        with blaming(source.place):
            return clean(replace(clip, notes=notes + why, origin=origin), source.settings)
    except FootworkError as error:
        raise FootworkError("; it was ".join([str(error), *why])) from None


def finish(clip: Clip, skeleton: Skeleton, settings: Settings) -> Clip:
    """A standardised clip on `skeleton`: on a level floor, its feet planted, and labelled."""
    (clip, still, sloping), corrections = without_drift(clip, settings), Corrections(clip, settings)
    legs, poses = Legs(skeleton), retarget(clip.poses, clip.skeleton, skeleton)
    floor = floor_under(poses.positions[:, 0], legs.soles(poses), still, legs.length)
    poses = Pose(poses.positions - floor.astype(np.float32)[:, None, None] * rot.UP, poses.rotations)
    soles, body = legs.soles(poses), centre(skeleton.roles, poses)
    contacts = corrections.contacts(supported(soles, still, body, legs.length, settings.flat))
    obstacles = on_obstacles(soles, contacts, legs.length) * (not settings.flat)
    gait = corrections.gait(label_gaits(legs, poses, contacts, obstacles.max(axis=1) > 0))
    labels, ordinary = Labels(contacts, corrections.phase(contacts), gait), ~np.isin(gait, (Gait.OTHER, Gait.JUMP))
    ground = ground_under(soles, contacts & (obstacles == 0), ordinary, legs.length) * (not settings.flat)
    notes = [*clip.notes, *["walks on uneven ground (flat overrides that)"] * bool(ground.any() and not sloping)]
    if sloping or (not settings.flat and leans_sideways(skeleton, poses, labels)):
        notes.append("walks on uneven ground, a steady slope; if it is a tilted camera or drift, set flat = true")
    if obstacles.any():
        notes.append(f"climbs on something {obstacles.max() * 100:.0f} cm high, and is labelled other while on it")
    ground += obstacles
    poses = legs.with_bent_toes(plant_feet(legs, poses, contacts, lambda _: ground[..., None]), ground)
    if not np.isfinite(poses.positions).all():
        raise FootworkError("its motion cannot be measured (some poses are not finite)")
    return replace(clip, skeleton=skeleton, poses=poses, known_labels=labels, notes=(*notes, *corrections.notes))


def prepare_clip(source: Clip, path: Path, overrides_file: Path | None = None) -> Clip:
    """A clip as it was read from `path`, labelled on its own actor's skeleton."""
    overrides = overrides_for(path, overrides_file)
    clip, file = alone(source, Source(path, source.name, overrides, overrides.settings(path, source.take)))
    if clip.loop:
        return clip
    clip, settings = cleaned(clip, file), file.settings
    with blaming(path):
        actor = measure([(clip, settings)])
        (factor,) = rate_factors([rate_verdicts(actor, clip, settings)], [clip.fps])
        return finish(standardise(actor, clip, settings, factor), actor.skeleton, settings)


def prepare_file(path: Path) -> Clip:
    return prepare_clip(read_clip(path), path)
