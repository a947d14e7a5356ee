"""When each foot is on the ground, and where that ground is."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap.base.arrays import Bools, Floats
from mocap.base.series import smooth, smoothest, spans, speed, without_short
from mocap.clip import FPS

from .phase import footsteps

SLIP = {2: 0.15, 4: 0.28}  # of the body's speed that a planted foot may seem to keep; galloping paws are down for 50 ms
WORST_SLIP = 0.5  # the same, in a stance that the capture has blurred
STEEPEST_FLOOR = 0.03  # a greater slope is the ground's own
LEVEL = {2: 0.075, 4: 0.16}  # how far off the floor a planted foot may seem, with a leg of 1 m; paws fold and spread
CLEAR_STEP, UNMISTAKABLE_STEP = 1.35, 3  # times LEVEL
BEARING = 0.55  # leg lengths by which the body is above a foot that bears it
OBSTACLE = 0.4  # leg lengths; what is this high, with no lower step up to it, is climbed and not walked on
SHAKE_SECONDS = 0.05  # of smoothing, before a shaking foot's speed is judged
SHAKE_RATE = {2: 70, 4: 100}  # that speed over its noise, a second; a paw has the whole back's jitter too
STEADY_SECONDS = 0.13  # over which such a foot's place is averaged
RESTING, ROLLING = 0.12, 0.08  # rest is under so many m/s, with a leg of 1 m, or this share of the body's speed
STAYING = 0.2  # seconds for which a rest lasts; a foot may hesitate for less on its way down
LANDING = 0.3  # of the body's speed, by which a foot that lands may be faster than at rest
SETTLING, LATEST = 0.08, 0.6  # seconds from a footstep until rest, at most; and by which a footstep may be put off
FAITHFUL = 100  # the weight of a foot's own path, against 1 for smoothness


def _blurred(foot: Floats, pace: Floats, limit: Floats, still: Bools) -> Bools:
    """Stances in which a foot never comes to rest, but falls far behind the body between two swings."""
    found = np.zeros_like(still)
    for start, stop in spans((foot < pace) & (pace > 1)):
        span, slowest = slice(start, stop), start + int(foot[start:stop].argmin())
        if not still[max(start - 2, 0) : stop + 2].any() and foot[slowest] < WORST_SLIP * pace[slowest]:
            found[span] = foot[span] < max(1.25 * limit[slowest], 1.3 * foot[slowest])
            found[slowest : slowest + 2] = True
    return found


def steadied(soles: Floats, noise: float, fps: float = FPS) -> Floats:
    """Soles (frames, legs, 2, 3) that shake by about `noise` metres, held still where that explains their speed.

    Their heights stay: jitter swings a leg, which hardly lifts its foot.
    """
    if not noise:
        return soles
    points = soles.reshape(len(soles), -1, 3).copy()
    speeds = np.linalg.norm(np.diff(gaussian_filter1d(points, SHAKE_SECONDS * fps, axis=0), axis=0), axis=-1) * fps
    stiffness = (STEADY_SECONDS * fps) ** 2 * np.exp(-((speeds / (SHAKE_RATE[soles.shape[1]] * noise)) ** 2))
    hold, rest = np.full(len(points), FAITHFUL), np.zeros((len(speeds), 2))
    for point, stiff in enumerate(stiffness.T):
        points[:, point, ::2] = smoothest(hold, points[:, point, ::2], FAITHFUL * stiff, rest)
    return points.reshape(soles.shape)


def _landing_speed(pace: float, leg_length: float) -> float:
    """The fastest that a foot can be as it lands, which falls with the body's speed."""
    return float(RESTING * np.sqrt(leg_length) + LANDING * pace)


def _settling(sole: Floats, foot: Floats, pace: float, leg_length: float) -> int:
    """The frames for which a foot that has slowed down is still being set down, from its heel and ball
    (frames, 2, 3) and its speed in the stance. It lands just before it comes to rest and stays there.
    """
    foot = foot[: round(2 * LATEST * FPS)]
    quartile, median = np.percentile(foot, [25, 50])  # a noisy or slipping foot never rests
    calm = max(RESTING * np.sqrt(leg_length), ROLLING * pace, min(2 * quartile, 1.25 * median))
    later = sole[np.minimum(np.arange(len(foot)) + round(STAYING * FPS), len(sole) - 1)]
    onward = np.linalg.norm(later - sole[: len(foot)], axis=-1).min(axis=-1)
    rest = int(((foot <= calm) & (onward <= calm * STAYING)).argmax())
    moving = np.flatnonzero(foot[:rest] > _landing_speed(pace, leg_length))
    return int(min(max(rest - round(SETTLING * FPS), moving.max(initial=-1) + 1), LATEST * FPS))


def _set_down(soles: Floats, speeds: Floats, still: Bools, pace: Floats, leg_length: float) -> Bools:
    """A person's stances, less the end of each slow step. A foot can hang only while the other bears the body."""
    down = still.copy()
    for leg in range(2):
        for start, stop in spans(still[:, leg]):
            if start and still[max(start - round(SETTLING * FPS), 0), 1 - leg]:
                borne = int(np.r_[still[start + 1 : stop, 1 - leg], False].argmin())
                late = _settling(soles[start:stop, leg], speeds[start:stop, leg], pace[start], leg_length)
                down[start : start + min(late, borne), leg] = False
    return down


def still_feet(soles: Floats, body: Floats, leg_length: float, noise: float = 0.0) -> Bools:
    """Which feet are at rest, from heels and balls (frames, legs, 2, 3) and the body's centre (frames, 3).

    A foot must come well to rest once; its stance then reaches out to where it is clearly moving. The limits grow
    with the body's speed, as capture error does, and scale with the leg, so one setting serves a child and a dog.
    Feet that shake by some `noise` do not show a slow step's last creep.
    """
    slowest, pace = speed(soles, FPS).min(axis=-1), speed(smooth(body[:, ::2], 0.1 * FPS), FPS)
    limit = 0.3 * np.sqrt(leg_length) + SLIP[2 if soles.shape[1] == 2 else 4] * pace
    still = np.zeros(slowest.shape, bool)
    for leg, foot in enumerate(slowest.T):
        for start, stop in spans(~without_short(foot > 1.25 * limit, 0.07 * FPS)):
            still[start:stop, leg] = (foot[start:stop] < 0.8 * limit[start:stop]).sum() >= 2
        for start, stop in spans(~still[:, leg]):  # a slow step is under the limit well before it ends
            ending = foot[stop : stop + round(0.1 * FPS)] > 0.3 * foot[start:stop].max()
            still[stop : stop + int(np.r_[ending, False].argmin()) * (start > 0), leg] = False
        still[:, leg] |= _blurred(foot, pace, limit, still[:, leg])
    return _set_down(soles, slowest, still, pace, leg_length) if soles.shape[1] == 2 and not noise else still


def footprints(soles: Floats, still: Bools) -> tuple[list[tuple[int, int, int]], Floats]:
    """Each stance as (leg, start, stop), and its footprint (stances, 3)."""
    stances = [(leg, *span) for leg in range(still.shape[1]) for span in spans(still[:, leg])]
    lowest = soles.mean(axis=2)
    lowest[..., 1] = soles[..., 1].min(axis=2)
    return stances, np.array([np.median(lowest[start:stop, leg], axis=0) for leg, start, stop in stances])


def unbiased(soles: Floats, still: Bools, leg_length: float) -> Floats:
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
    stances, prints = footprints(unbiased(soles, still, leg_length), still)
    middle = prints[:, ::2].mean(axis=0)
    terms = np.c_[np.ones(len(prints)), prints[:, ::2] - middle]
    lasting = np.sqrt([min(stop - start, FPS) / FPS for _, start, stop in stances])
    plane = np.array([np.percentile(prints[:, 1], 20, method="inverted_cdf", weights=lasting**2), 0, 0])
    for _ in range(5):
        weights = lasting / (1 + ((prints[:, 1] - terms @ plane) / (0.04 * leg_length)) ** 4)
        normal = terms.T * weights
        plane = np.linalg.solve(normal @ terms + np.diag([1e-9, 0.5, 0.5]), normal @ prints[:, 1])
        plane[1:] *= STEEPEST_FLOOR / max(float(np.linalg.norm(plane[1:])), STEEPEST_FLOOR)
    return plane[0] + (places[:, ::2] - middle) @ plane[1:]


def _skids(soles: Floats, start: int, stop: int, leg_length: float, furthest: float) -> bool:
    """Whether a foot only pivots or slides between two contacts, by under `furthest` leg lengths."""
    way = soles[start - 1 : stop + 1]
    travel, rise = np.linalg.norm(way[..., ::2] - way[0, :, ::2], axis=-1).max(axis=0), np.ptp(way[..., 1].min(axis=1))
    return bool(travel.min() < furthest * leg_length and rise < 0.03 * np.sqrt(leg_length))


def _without_skids(soles: Floats, down: Bools, leg_length: float) -> Bools:
    """One foot's contacts, less the gaps in which it makes no step."""
    down = ~without_short(~down, 0.1 * FPS)
    for start, stop in spans(~down):
        if start and stop < min(len(down), start + 0.5 * FPS):
            down[start:stop] = _skids(soles, start, stop, leg_length, 0.12)
    return without_short(down, 2)


def _taking_turns(soles: Floats, contacts: Bools, leg_length: float) -> Bools:
    """Where a person's foot lands twice running, either the other made a step too slight to see, or this one none."""
    contacts, speeds = contacts.copy(), speed(smooth(soles.mean(axis=2), 1.5), FPS)
    frames, legs = footsteps(contacts)
    for index in np.flatnonzero(np.diff(legs) == 0):
        leg, landed, again = legs[index], frames[index], frames[index + 1]
        lifted = landed + int(contacts[landed:again, leg].argmin())
        other = speeds[landed:lifted, 1 - leg] * contacts[landed:lifted, 1 - leg]
        moves = [(other[a:b].sum() / FPS, a, b) for a, b in spans(other > 0.55 * other.max()) if b - a >= 0.1 * FPS]
        way, start, stop = max(moves, default=(0, 0, 0))
        if way > 0.04 * leg_length and other.max() > 0.2 and contacts[landed + stop : again, 1 - leg].all():
            stop += int(np.r_[other[stop:-1] > _landing_speed(0, leg_length), False].argmin())
            contacts[landed + start : landed + stop, 1 - leg] = False
        elif again - lifted < 0.5 * FPS and _skids(soles[:, leg], lifted, again, leg_length, 0.25):
            contacts[lifted:again, leg] = True
    return contacts


def supported(soles: Floats, still: Bools, body: Floats, leg_length: float, flat: bool) -> Bools:
    """Contacts (frames, legs), for a clip whose floor is at zero.

    A still foot above the floor stands on something only if it bears the body, as on a stair: alone for a moment, or
    beside another for longer than anyone hangs in the air.
    """
    soles, contacts = unbiased(soles, still, leg_length), np.zeros_like(still)
    level, lifts = LEVEL[still.shape[1]] * np.sqrt(leg_length), soles[..., 1].min(axis=2)
    alone, lowest = still.sum(axis=1) <= still.shape[1] // 2, np.where(still, lifts, np.inf).min(axis=1)
    moment = np.interp(speed(body[:, ::2], FPS), [1.5, 3], [0.12, 0.07 if still.shape[1] == 2 else 0.12]) * FPS
    for (leg, start, stop), (_, height, _) in zip(*footprints(soles, still), strict=True):
        span = slice(start, stop)
        under = (body[span, 1] > height + BEARING * leg_length) & (height < lowest[span] + level) & (not flat)
        if height < level:
            contacts[span, leg] = lifts[span, leg] < max(height, 0) + 0.55 * level
        elif (under & alone[span]).sum() > moment[start] or under.sum() > 0.25 * FPS:
            contacts[span, leg] = True
    contacts = np.stack([_without_skids(soles[:, leg], on, leg_length) for leg, on in enumerate(contacts.T)], axis=1)
    return _taking_turns(soles, contacts, leg_length) if contacts.shape[1] == 2 else contacts


def on_obstacles(soles: Floats, contacts: Bools, leg_length: float) -> Floats:
    """(frames, legs): the height of a box or a bench that a planted foot is on, in a clip that has no other steps."""
    tops, level = np.zeros(contacts.shape, np.float32), LEVEL[contacts.shape[1]] * np.sqrt(leg_length)
    stances, prints = footprints(unbiased(soles, contacts, leg_length), contacts)
    for (leg, start, stop), (_, height, _) in zip(stances, prints, strict=True):
        tops[start:stop, leg] = height * (height > CLEAR_STEP * level)
    raised = tops[tops > 0]
    return tops * ((raised > OBSTACLE * leg_length).all() and len(raised) < contacts.sum() / 2)


def ground_under(soles: Floats, contacts: Bools, ordinary: Bools, leg_length: float) -> Floats:
    """(frames, legs): the height of what each planted foot stands on, which is 0 unless the clip shows a clear step.

    Outside the `ordinary` frames a step must be higher to show: a dancer on pointe seems to stand on one, and a hard
    landing to sink into one.
    """
    ground, level = np.zeros(contacts.shape, np.float32), LEVEL[contacts.shape[1]] * np.sqrt(leg_length)
    stances, prints = footprints(unbiased(soles, contacts, leg_length), contacts)
    for (leg, start, stop), (_, height, _) in zip(stances, prints, strict=True):
        ground[start:stop, leg] = height * (abs(height) >= level)
    return ground * (np.abs(ground).max(axis=1) > level * np.where(ordinary, CLEAR_STEP, UNMISTAKABLE_STEP)).any()
