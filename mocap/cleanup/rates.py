"""Frame rates that the motion contradicts. Hundreds of CMU clips say 120 frames a second and are 60."""

from itertools import pairwise

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.base.series import smooth, speed
from mocap.labels.contacts import steadied
from mocap.skeleton import Roles

LOWEST_DOUBLED = 47  # frames a second; nobody captures at less than half of this
# Steps a second with a leg of 0.85 m. People break into a run at about 2.4, and sprinters reach about 4.5.
SLOWEST_RUN, BRISK_WALK, FASTEST_WALK, USUAL_RUN, FASTEST_RUN = 1.9, 2.1, 2.6, 3.4, 4.4
# A walk's steps a second over their length in metres. It is 2 to 3.3 at any speed, so a doubled rate shows in it.
LOWEST_RATIO, USUAL_RATIO, HIGH_RATIO, HIGHEST_RATIO = 1.6, 3.2, 3.6, 4.6
STEADY = 0.17  # the most that velocity changes in a step, as a share of itself: people patter as they brake and turn
FEWEST_STEPS = 4  # for a clip to be judged apart from its actor's others


def judge_steps(roles: Roles, positions: Floats, fps: float, jitter: float = 0) -> Ints:
    """For each full, steady step in a person's clip (frames, joints, 3), in metres with Y up: 1 if it is quicker
    than legs can go, -1 if it would be too slow at half the rate, -2 if it is too slow as it is, and else 0.

    In a walk one foot or the other is always at rest beside the body's speed, and that holds at any frame rate. So
    it may be in a slow jog, but there the hips are lowest, not highest, as the feet pass each other.
    """
    hips, ankles = positions[:, [leg.upper for leg in roles.legs]], positions[:, [leg.end for leg in roles.legs]]
    leg, path = np.linalg.norm(hips - ankles, axis=-1).max(), smooth(hips.mean(axis=1)[:, ::2], 0.15 * fps)
    feet = steadied(positions[:, [[limb.end, limb.chain[-1]] for limb in roles.legs]], jitter * leg, fps)
    supported = speed(smooth(feet, 0.008 * fps), fps).min(axis=(1, 2)) < 0.45 * speed(path, fps)
    travel = np.gradient(path, axis=0)
    apart = ((ankles[:, 0] - ankles[:, 1])[:, ::2] * travel).sum(axis=1) / (np.linalg.norm(travel, axis=1) + 1e-9)
    verdicts = []
    for start, stop in pairwise(np.flatnonzero(np.diff(apart > 0))):
        before, after = travel[[start, stop]]
        steady = np.linalg.norm(after - before) < STEADY * np.linalg.norm(after + before) / 2
        if steady and (spread := np.abs(apart[start:stop]).max()) > 0.35 * leg:
            rate = fps / (stop - start) * np.sqrt(leg / 0.85)
            ratio = rate / (max(spread, np.linalg.norm(path[stop] - path[start])) * 0.85 / leg)
            bounces = hips[(start + stop) // 2, :, 1].mean() > hips[[start, stop], :, 1].mean() + 0.02 * leg
            walking = supported[start:stop].mean() > 0.88 and not bounces
            if ratio < LOWEST_RATIO and rate < (1.3 if walking else SLOWEST_RUN):
                verdicts.append(-2)
            elif walking:
                quick = (rate > FASTEST_WALK and ratio > HIGH_RATIO) or (rate > BRISK_WALK and ratio > HIGHEST_RATIO)
                verdicts.append(1 if quick or rate > FASTEST_RUN else -int(ratio < USUAL_RATIO))
            else:
                verdicts.append(1 if rate > FASTEST_RUN else -int(rate < USUAL_RUN and ratio < USUAL_RATIO))
    return np.array(verdicts, int)


def contradiction(verdicts: Ints) -> str:
    """How nearly all of a clip's steps go, if they go too quickly or too slowly. An actor may mean them to."""
    manners = {"quickly": verdicts == 1, "slowly": verdicts == -2}
    return next((name for name, odd in manners.items() if odd.sum() >= max(FEWEST_STEPS, 0.75 * len(odd))), "")


def rate_factors(verdicts: list[Ints], rates: list[float]) -> list[float]:
    """Each of one actor's clips' true rate over the one that it states. One whose steps leave doubt goes with the
    others that state the same rate.
    """
    pooled = {
        fps: np.concatenate([steps for steps, rate in zip(verdicts, rates, strict=True) if abs(rate - fps) < 1])
        for fps in set(rates)
    }

    def decide(own: Ints, fps: float) -> float:
        if fps < LOWEST_DOUBLED:
            return 1
        if len(own) >= FEWEST_STEPS and abs(np.sign(own).mean()) >= 0.75:
            return 0.5 if np.sign(own).mean() > 0 else 1
        return 0.5 if (pooled[fps] > 0).sum() > max(len(pooled[fps]) / 2, 2) else 1

    return list(map(decide, verdicts, rates))
