"""Bodies as a game moves them, and figures of the feet that follow, from joints' places alone."""

import numpy as np

from footwork import Body, Command

RATE = 60


def driven(legs, acceleration=30.0):
    """Places (frames, 3) of a body that heads for each (seconds, x, z) velocity in turn."""
    velocity, moves = np.zeros(3), []
    for seconds, x, z in legs:
        for _ in range(round(seconds * RATE)):
            gap = np.array([x, 0, z]) - velocity
            velocity = velocity + gap * min(1, acceleration / RATE / (np.linalg.norm(gap) + 1e-12))
            moves.append(velocity / RATE)
    return np.cumsum(moves, axis=0)


def leap(launch, drop, gravity=14.0):
    """Heights and `grounded` of a body that stands, takes off at `launch` m/s and lands `drop` lower."""
    times = np.arange(1, 4 * RATE) / RATE
    flight = launch * times - gravity * times**2 / 2
    flight = flight[flight > -drop]
    heights = np.r_[np.zeros(RATE), flight, np.full(RATE, -drop)]
    return heights, np.r_[np.ones(RATE), 0 * flight, np.ones(RATE)].astype(bool)


def follow(hero, bodies):
    """Positions (frames, count, joints, 3)."""
    return np.array(
        [hero.step(Command(), body=body if isinstance(body, Body) else Body(body)).positions for body in bodies]
    )


def feet(hero, positions):
    """(..., legs, 2, 3): each ankle, and the joint at the end of its leg."""
    return positions[..., [[leg.end, leg.chain[-1]] for leg in hero.skeleton.roles.legs], :]


def slowest_foot(hero, positions):
    """Its m/s over the ground, for each frame but the first."""
    return RATE * np.linalg.norm(np.diff(feet(hero, positions), axis=0)[..., ::2], axis=-1).min(axis=(-1, -2))


def longest(mask):
    """In seconds."""
    return np.diff(np.flatnonzero(np.r_[True, ~mask, True])).max() / RATE - 1 / RATE


def strides(hero, positions, places):
    """How often each foot swings ahead of its usual place along +Z."""
    ahead = feet(hero, positions)[:, :, 0, 2] - places[:, None, 2]
    ahead -= ahead.mean(axis=0)
    return np.array([(np.diff(np.sign(own[np.abs(own) > 0.4 * own.std()])) > 0).sum() for own in ahead.T])
