"""Cutting a clip into steps.

Augmentation joins steps as a foot lands, so that each holds one whole swing. The step graph joins them in mid-stance,
where the body can pivot on one foot. Those are two kinds of bounds for the one cutter.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import spans
from mocap.clip import FPS, STEPPING, Clip, Gait
from mocap.labels.phase import footsteps
from mocap.root_motion import centre

# All in frames.
SHORTEST, LONGEST = round(0.17 * FPS), 2 * FPS
LEAST_FLIGHT = 0.25 * FPS  # of a jump
PAUSE = 0.4 * FPS  # on all feet, after which the next step is a first one
PREPARING = round(0.13 * FPS)  # from the start of a first step to the foot's lifting
SETTLING = round(0.4 * FPS)  # of a stand, that belong to the stop before it or to the start after it
BRUSH = 3  # on one foot alone; no longer than this is no stance

MOST_CROUCH = 0.25  # of a step's frames
LEAST_SWING, LEAST_STRIDE = 0.15, 0.7  # leg lengths that a foot travels: on two legs, and each on four
UNEVEN_DUTY = 0.35  # the most by which four feet's shares of a stride on the ground may differ

Bounds = Iterator[tuple[int, int]]


class Step(NamedTuple):
    start: int
    stop: int  # the frame that it hands on to the next
    gait: Gait


def cut_steps(clip: Clip, bounds: Callable[[Clip], Bounds]) -> list[Step]:
    """Only the step with the flight in it is a jump. What is not locomotion gives no steps, nor a captured crouch."""
    steps = []
    for start, stop in bounds(clip):
        contacts = clip.labels.contacts[start : stop + 1]
        labels = clip.labels.gait[start:stop]
        if (
            not SHORTEST <= stop - start <= LONGEST
            or Gait.OTHER in labels
            or ((labels == Gait.CROUCH).mean() > MOST_CROUCH and not clip.loop)
        ):
            continue
        stepping = labels[np.isin(labels, STEPPING)]
        if contacts.all():
            gait = Gait.STAND
        elif clip.loop:
            gait = Gait(int(np.bincount(labels).argmax()))
        elif _leaps(clip, start, stop):
            gait = Gait.JUMP
        elif len(stepping):
            gait = Gait(int(np.bincount(stepping).argmax()))
        elif contacts.shape[1] == 2:  # it leads into a jump, or out of one
            gait = Gait.WALK if contacts.any(axis=1).all() else Gait.RUN
        else:
            continue
        steps.append(Step(start, stop, gait))
    return steps


def _leaps(clip: Clip, start: int, stop: int) -> bool:
    flying = ~clip.labels.contacts[start:stop].any(axis=1) & (clip.labels.gait[start:stop] == Gait.JUMP)
    return bool(flying.sum() > LEAST_FLIGHT)


def landing_leg(contacts: Bools, frame: int) -> int:
    """The leg whose landing ends a step that `between_landings` gave."""
    return int(contacts.shape[1] > 2 or (contacts[frame, 1] and not contacts[frame - 1, 1]))


def between_landings(clip: Clip) -> Bounds:
    """From one foot's landing to the other's. One that follows a pause starts just before a foot lifts.

    On four legs, whose hind feet land almost together in a gallop, a step is the right hind foot's whole stride.
    """
    contacts = clip.labels.contacts
    ankles = clip.poses.positions[:, [leg.end for leg in clip.skeleton.roles.legs]] / clip.skeleton.leg_length
    two_legs = contacts.shape[1] == 2
    resting = contacts.sum(axis=1) == contacts.shape[1]
    frames, legs = footsteps(contacts[:, :2])
    frames, legs = (frames, legs) if two_legs else (frames[legs == 1], legs[legs == 1])
    for index, (stop, leg) in enumerate(zip(frames.tolist(), legs.tolist(), strict=True)):
        start = int(frames[index - 1]) if index else 0
        follows = index > 0 and (legs[index - 1] != leg or not two_legs)
        rests = [end for begin, end in spans(resting[start:stop]) if end - begin > (PAUSE if follows else PREPARING)]
        start += rests[-1] - PREPARING if rests else 0
        swung = np.linalg.norm(ankles[stop] - ankles[start], axis=-1)
        if (
            (rests or follows)
            and leg == landing_leg(contacts, stop)
            and (clip.loop or _is_whole(contacts[start:stop], swung, leg))
        ):
            yield start, stop


def _is_whole(contacts: Bools, swung: Floats, leg: int) -> bool:
    """A shuffle is no step. A stride on four legs must bear repeating: each foot has one stance and one long swing."""
    if contacts.shape[1] == 2:
        return bool(swung[leg] > LEAST_SWING)
    landings = (contacts > np.roll(contacts, 1, axis=0)).sum(axis=0)
    return bool((landings == 1).all() and np.ptp(contacts.mean(axis=0)) < UNEVEN_DUTY and swung.min() > LEAST_STRIDE)


def between_mid_stances(clip: Clip, margin: int) -> Bounds:
    """On two legs: from the middle of one foot's stance to the other's, or to a stand, or within one.

    None comes within `margin` frames of the clip's ends.
    """
    contacts = clip.labels.contacts
    marks = sorted(
        mark for mark in [*_mid_stances(clip), *_in_stands(clip, margin)] if margin <= mark < len(clip) - margin
    )
    for start, stop in pairwise(marks):
        hops = (contacts[start] == contacts[stop]).all() and not contacts[start:stop].all()
        if not hops or _leaps(clip, start, stop):
            yield start, stop


def _mid_stances(clip: Clip) -> Iterator[int]:
    """A runner's stance is too short for its middle to say much, so its mark is where the body passes the foot."""
    contacts, roles = clip.labels.contacts, clip.skeleton.roles
    flying = np.r_[~contacts.any(axis=1), False]
    for foot, leg in enumerate(roles.legs):
        reach = rot.length((clip.poses.positions[:, leg.end] - centre(roles, clip.poses))[:, ::2])
        for start, stop in spans(contacts[:, foot] & ~contacts[:, 1 - foot]):
            if stop - start <= BRUSH:
                continue
            if flying[start - 1] or flying[stop]:
                yield start + int(reach[start:stop].argmin())
            elif start > 0 and stop < len(clip):
                yield (start + stop) // 2


def _in_stands(clip: Clip, margin: int) -> Iterator[int]:
    """About a second apart."""
    for start, stop in spans((clip.labels.gait == Gait.STAND) & clip.labels.contacts.all(axis=1)):
        settling = min(max(stop - start - 1 - SHORTEST - margin, SETTLING // 2), SETTLING)
        first = start + (settling if start else margin)
        last = stop - 1 - (settling if stop < len(clip) else margin)
        if last - first >= SHORTEST:
            yield from np.linspace(first, last, round((last - first) / FPS + 0.5) + 1).astype(int).tolist()
        elif stop - start > SETTLING / 2:
            yield min(max((first + last) // 2, start), stop - 1)
