"""Obstacles stop a character that walks straight at them, and deflect one that comes at an angle."""

import numpy as np

from mocap.arrays import Floats

BODY_RADIUS = 0.3  # metres


def _gaps(obstacles: Floats, position: Floats) -> tuple[Floats, Floats]:
    """From each character to each obstacle: the room (count, n), and the direction away from it (count, n, 2)."""
    away = position[:, None] - obstacles[:, :2] + [1e-9, 0]
    distance = np.hypot(away[..., 0], away[..., 1])
    return distance - obstacles[:, 2] - BODY_RADIUS, away / distance[..., None]


def deflected(obstacles: Floats, position: Floats, velocity: Floats, lag: float) -> Floats:
    """Velocities (count, 2) less the part that would close a gap faster than a character so slow to answer can stop."""
    room, away = _gaps(obstacles, position)
    everyone, reach = np.arange(len(position)), 2.2 * lag * np.hypot(velocity[:, :1], velocity[:, 1:])
    for _ in range(3):  # a corner is two walls
        closing = -np.einsum("cnk,ck->cn", away, velocity)
        aside = np.abs(away[..., 0] * velocity[:, 1:] - away[..., 1] * velocity[:, :1]) * 2.2 * lag
        radius = obstacles[:, 2] + BODY_RADIUS
        in_the_way = aside * (room + radius) < radius * reach
        excess = (closing - np.maximum(room, 0) / (2.2 * lag)) * in_the_way
        worst = excess.argmax(axis=1)
        velocity = velocity + away[everyone, worst] * np.maximum(excess[everyone, worst], 0)[:, None]
    return velocity


def kept_out(obstacles: Floats, position: Floats) -> Floats:
    """Positions (count, 2) eased out of any obstacle that they have entered."""
    room, away = _gaps(obstacles, position)
    everyone, deepest = np.arange(len(position)), room.argmin(axis=1)
    depth = np.clip(-room[everyone, deepest], 0, BODY_RADIUS)
    return position + away[everyone, deepest] * (depth**2 / BODY_RADIUS)[:, None]
