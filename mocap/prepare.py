"""From a file to a labelled clip."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import rotations as rot
from .actors import standardise
from .cleanup import clean
from .clip import Clip, Labels
from .contacts import floor_under, still_feet, supported
from .errors import FootworkError, at
from .formats import read_clip
from .gaits import label_gaits
from .legs import Legs
from .phase import stride_phase
from .planting import plant_feet
from .pose import Pose
from .retarget import retarget, with_bent_toes
from .skeleton import Skeleton
from .track import centre


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong with its motion, also where that is a body too odd for the arithmetic."""
    try:
        yield
    except FootworkError as error:
        raise FootworkError(at(path, str(error))) from None
    except (ArithmeticError, IndexError, ValueError) as error:
        raise FootworkError(at(path, f"its motion cannot be measured ({' '.join(str(error).split())})")) from error


def _cleaned(clip: Clip, path: Path) -> Clip:
    return clean(replace(clip, notes=tuple(note.removeprefix(str(path)).lstrip(":, ") for note in clip.notes)))


def read_clean(path: Path) -> Clip:
    clip = read_clip(path)
    with blaming(path):
        return _cleaned(clip, path)


def finish(clip: Clip, skeleton: Skeleton) -> Clip:
    """A standardised clip on `skeleton`: on a level floor, its feet planted, and labelled."""
    own = Legs(clip.skeleton)
    still = still_feet(own.soles(clip.poses), centre(clip.skeleton.roles, clip.poses), own.length)
    legs, poses = Legs(skeleton), retarget(clip.poses, clip.skeleton, skeleton)
    floor = floor_under(poses.positions[:, 0], legs.soles(poses), still, legs.length)
    poses = Pose(poses.positions - floor.astype(np.float32)[:, None, None] * rot.UP, poses.rotations)
    contacts, ground = supported(legs.soles(poses), still, centre(skeleton.roles, poses), legs.length)
    labels = Labels(contacts, stride_phase(contacts), label_gaits(legs, poses, contacts))
    notes = (*clip.notes, "walks on uneven ground") if ground.any() else clip.notes
    poses = with_bent_toes(legs, plant_feet(legs, poses, contacts, lambda _: ground[..., None]), ground)
    if not np.isfinite(poses.positions).all():
        raise FootworkError("its motion cannot be measured (some poses are not finite)")
    return replace(clip, skeleton=skeleton, poses=poses, known_labels=labels, notes=notes)


def prepare_clip(source: Clip, path: Path) -> Clip:
    """A clip as it was read from `path`, labelled on its own actor's skeleton."""
    with blaming(path):
        (clip,) = standardise([_cleaned(source, path)])
        return finish(clip, clip.skeleton)


def prepare_file(path: Path) -> Clip:
    return prepare_clip(read_clip(path), path)
