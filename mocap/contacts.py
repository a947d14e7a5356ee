"""When each foot is on the ground, and where that ground is."""

import numpy as np

from .arrays import Bools, Floats
from .clip import FPS
from .series import smooth, spans, speed, without_short

SLIP = {2: 0.15, 4: 0.28}  # of the body's speed that a planted foot may seem to keep; galloping paws are down for 50 ms


def still_feet(soles: Floats, body: Floats, leg_length: float) -> Bools:
    """Which feet are at rest, from heels and balls (frames, legs, 2, 3) and the body's centre (frames, 3).

    A foot must come well to rest once; its stance then reaches out to where it is clearly moving. The limits grow
    with the body's speed, as capture error does, and scale with the leg, so one setting serves a child and a dog.
    """
    slowest = speed(soles, FPS).min(axis=-1)
    limit = 0.3 * np.sqrt(leg_length) + SLIP[soles.shape[1]] * speed(smooth(body[:, ::2], 0.1 * FPS), FPS)
    still = np.zeros(slowest.shape, bool)
    for leg, foot in enumerate(slowest.T):
        for start, stop in spans(~without_short(foot > 1.25 * limit, 0.07 * FPS)):
            still[start:stop, leg] = (foot[start:stop] < 0.8 * limit[start:stop]).sum() >= 2
    return still


def _stances(soles: Floats, still: Bools) -> tuple[list[tuple[int, int, int]], Floats]:
    """Each stance as (leg, start, stop), and its footprint (stances, 3)."""
    stances = [(leg, *span) for leg in range(still.shape[1]) for span in spans(still[:, leg])]
    lowest = soles.mean(axis=2)
    lowest[..., 1] = soles[..., 1].min(axis=2)
    return stances, np.array([np.median(lowest[start:stop, leg], axis=0) for leg, start, stop in stances])


def _levelled(soles: Floats, still: Bools, leg_length: float) -> Floats:
    """The soles less each foot's bias: markers sit higher on one foot than on another, and on a dog's front paws."""
    if not still.any(axis=0).all():
        return soles
    lows = np.array([np.percentile(soles[on, leg, :, 1].min(axis=1), 30) for leg, on in enumerate(still.T)])
    most = 0.012 * np.sqrt(leg_length) * len(lows)
    return soles - np.clip(lows - lows.mean(), -most, most)[:, None, None] * [0, 1, 0]


def floor_under(places: Floats, soles: Floats, still: Bools, leg_length: float) -> Floats:
    """The height, under (frames, 3) places, of the plane through the low footprints. Capture floors tilt a little."""
    if not still.any():
        return np.full(len(places), soles[..., 1].min())
    stances, prints = _stances(_levelled(soles, still, leg_length), still)
    middle = prints[:, ::2].mean(axis=0)
    terms = np.c_[np.ones(len(prints)), prints[:, ::2] - middle]
    lasting = np.sqrt([min(stop - start, FPS) / FPS for _, start, stop in stances])
    plane = np.array([np.percentile(prints[:, 1], 20, method="lower"), 0, 0])
    for _ in range(5):
        weights = lasting / (1 + ((prints[:, 1] - terms @ plane) / (0.04 * leg_length)) ** 4)
        normal = terms.T * weights
        plane = np.linalg.solve(normal @ terms + np.diag([1e-9, 0.5, 0.5]), normal @ prints[:, 1])
    return plane[0] + (places[:, ::2] - middle) @ plane[1:]


def supported(soles: Floats, still: Bools, body: Floats, leg_length: float, flat: bool) -> Bools:
    """Contacts (frames, legs), for a clip whose floor is at zero.

    A still foot above the floor stands on something only if it bears the body alone for a while, as on a stair.
    """
    soles, contacts = _levelled(soles, still, leg_length), np.zeros_like(still)
    alone = still.sum(axis=1) <= still.shape[1] // 2
    for (leg, start, stop), (_, height, _) in zip(*_stances(soles, still), strict=True):
        span = slice(start, stop)
        if height < 0.075 * np.sqrt(leg_length):
            contacts[span, leg] = soles[span, leg, :, 1].min(axis=1) < height + 0.04 * np.sqrt(leg_length)
        elif not flat and (alone[span] & (body[span, 1] > height + 0.6 * leg_length)).sum() > 0.12 * FPS:
            contacts[span, leg] = True
    for foot in contacts.T:
        foot[:] = without_short(~without_short(~foot, 0.1 * FPS), 2)
    return contacts


def ground_under(soles: Floats, contacts: Bools, leg_length: float) -> Floats:
    """(frames, legs): the height of what each planted foot stands on, which is 0 unless that is clearly a step."""
    ground = np.zeros(contacts.shape, np.float32)
    stances, prints = _stances(_levelled(soles, contacts, leg_length), contacts)
    for (leg, start, stop), (_, height, _) in zip(stances, prints, strict=True):
        ground[start:stop, leg] = height * (height >= 0.075 * np.sqrt(leg_length))
    return ground
