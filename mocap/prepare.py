"""From a file to a labelled clip."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import rotations as rot
from .actors import measure, rate_verdicts, standardise
from .cleanup import clean
from .clip import Clip, Gait, Labels, Origin
from .contacts import floor_under, ground_under, still_feet, supported
from .corrections import Corrections
from .errors import FootworkError, at, naming
from .formats import read_clip
from .gaits import label_gaits
from .legs import Legs
from .overrides import Overrides, overrides_for
from .planting import plant_feet
from .pose import Pose
from .rates import rate_factors
from .retarget import retarget, with_bent_toes
from .settings import Settings
from .skeleton import Skeleton
from .track import centre


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong with its motion, also where that is a body too odd for the arithmetic."""
    try:
        with naming(path):
            yield
    except (ArithmeticError, IndexError, ValueError) as error:
        raise FootworkError(at(path, f"its motion cannot be measured ({' '.join(str(error).split())})")) from error


def cleaned(source: Clip, path: Path, overrides: Overrides) -> Clip:
    """A clip as it was read from `path`, cleaned and knowing where it came from."""
    notes = tuple(note.removeprefix(str(path)).lstrip(":, ") for note in source.notes)
    origin = Origin(Path(os.path.abspath(path)), overrides.path, source.fps)
    with blaming(path):
        return clean(replace(source, notes=notes, origin=origin), overrides.settings(path))


def finish(clip: Clip, skeleton: Skeleton, settings: Settings) -> Clip:
    """A standardised clip on `skeleton`: on a level floor, its feet planted, and labelled."""
    own, corrections = Legs(clip.skeleton), Corrections(clip, settings)
    still = still_feet(own.soles(clip.poses), centre(clip.skeleton.roles, clip.poses), own.length)
    legs, poses = Legs(skeleton), retarget(clip.poses, clip.skeleton, skeleton)
    floor = floor_under(poses.positions[:, 0], legs.soles(poses), still, legs.length)
    poses = Pose(poses.positions - floor.astype(np.float32)[:, None, None] * rot.UP, poses.rotations)
    soles, body = legs.soles(poses), centre(skeleton.roles, poses)
    contacts = corrections.contacts(supported(soles, still, body, legs.length, settings.flat))
    labels = Labels(contacts, corrections.phase(contacts), corrections.gait(label_gaits(legs, poses, contacts)))
    ground = ground_under(soles, contacts, labels.gait != Gait.OTHER, legs.length) * (not settings.flat)
    notes = (*clip.notes, *["walks on uneven ground (flat overrides that)"] * bool(ground.any()), *corrections.notes)
    poses = with_bent_toes(legs, plant_feet(legs, poses, contacts, lambda _: ground[..., None]), ground)
    if not np.isfinite(poses.positions).all():
        raise FootworkError("its motion cannot be measured (some poses are not finite)")
    return replace(clip, skeleton=skeleton, poses=poses, known_labels=labels, notes=notes)


def prepare_clip(source: Clip, path: Path, overrides_file: Path | None = None) -> Clip:
    """A clip as it was read from `path`, labelled on its own actor's skeleton."""
    overrides = overrides_for(path, overrides_file)
    clip, settings = cleaned(source, path, overrides), overrides.settings(path)
    with blaming(path):
        actor = measure([(clip, settings)])
        (factor,) = rate_factors([rate_verdicts(actor, clip, settings)], [clip.fps])
        return finish(standardise(actor, clip, settings, factor), actor.skeleton, settings)


def prepare_file(path: Path) -> Clip:
    return prepare_clip(read_clip(path), path)
