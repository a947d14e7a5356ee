"""The parts of a clip that no controller trains on, and what the body is doing in each.

They are the frames labelled `other`. A data set does not store which rule gave that label, so this describes the pose.
"""

from collections.abc import Iterator

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import spans, speed
from mocap.clip import FPS, Clip, Gait
from mocap.dataset.settings import Settings
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import back_line, centre, root_motion, seen_from

RAISED_GROUND, RAISED_HAND = 0.1, -0.12  # leg lengths: of a planted foot over the floor, and a hand over its shoulder
LOW = 0.6  # of the hips' standing height
BENT = np.radians(30)  # of the back from its line at rest
ON_THE_SPOT = 0.35  # leg lengths a second
NOTABLE = 0.3  # the share of a part's frames that a description must fit
IRREGULAR = "steps that fit no gait, as in skipping or stumbling"


def unused_parts(clip: Clip, settings: Settings) -> Iterator[tuple[float, float, str]]:
    """Each one's start and stop by its file's clock, and the reason in words."""
    assert clip.origin
    if not (parts := spans(clip.labels.gait == Gait.OTHER)):
        return
    times = clip.origin.seconds(np.arange(len(clip) + 1))
    descriptions = {"excluded by the overrides file": _excluded(times[:-1], settings)} | _descriptions(clip)
    for start, stop in parts:
        fitting = (text for text, fits in descriptions.items() if fits[start:stop].mean() > NOTABLE)
        reason = next(fitting, IRREGULAR) + ", or its table of labels says so" * bool(settings.labels)
        yield times[start], times[stop], reason


def _excluded(times: Floats, settings: Settings) -> Bools:
    excluded = np.full(len(times), settings.gait == Gait.OTHER)
    for each in settings.ranges:
        if each.gait is not None:
            excluded[(each.start <= times) & (times <= each.stop)] = each.gait == Gait.OTHER
    return excluded


def _descriptions(clip: Clip) -> dict[str, Bools]:
    """The frames that each fits. The most telling comes first."""
    roles, legs, rest = clip.skeleton.roles, Legs(clip.skeleton), clip.skeleton.rest
    place, heading = root_motion(roles, clip.poses)
    local = seen_from(clip.poses, place, heading).positions
    raised = (legs.soles(clip.poses)[..., 1].min(axis=-1) > RAISED_GROUND * legs.length) & clip.labels.contacts
    bend = rot.length(back_line(roles, local) - back_line(roles, rest.positions[None]))[:, 0]
    hands = local[:, [arm.end for arm in roles.arms], 1] - local[:, [arm.upper for arm in roles.arms], 1]
    return {
        "low down, as in lying, crawling or squatting": centre(roles, clip.poses)[:, 1] < LOW * centre(roles, rest)[1],
        "up on something": raised.any(axis=1),
        "bent over or leaning": bend > BENT,
        "a hand raised": (hands > RAISED_HAND * legs.length).any(axis=1),
        "moving on the spot, neither still nor stepping": speed(place, FPS) < ON_THE_SPOT * legs.length,
    }
