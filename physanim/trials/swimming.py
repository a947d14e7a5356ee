"""The trial of a swimmer."""

import numpy as np

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from mocap.base import rotations as rot
from mocap.clip import FPS
from physanim.controllers.swimming import SwimmingController
from physanim.trained_policy import TrainedPolicy

from .episodes import directions

TARGET, ARRIVED, TIME_LIMIT = 10.0, 0.5, 30  # metres, metres and seconds
LEAST_SWIM_SPEED, MAX_DEPTH_ERROR = 0.5, 0.5  # m/s and metres, for a success


def targets(trained: TrainedPolicy, count: int) -> Figures:
    """From rest, so the speed takes in the turn towards the target."""
    parameters = trained.parameters.swimming
    swimmer = SwimmingController(trained, count)
    targets = TARGET * directions(np.random.default_rng(0), count)
    seconds = np.full(count, np.inf)
    depth_error = np.zeros(count)
    for frame in range(TIME_LIMIT * FPS):
        left = targets - swimmer.position
        seconds[(rot.length(left)[:, 0] < ARRIVED) & np.isinf(seconds)] = frame / FPS
        if np.isfinite(seconds).all():
            break
        swimmer.step(Command(parameters.top_speed * rot.unit(left)))
        depth_error = np.maximum(
            depth_error, np.abs(swimmer.signals()["depth"][:, 0] - parameters.depth) * np.isinf(seconds)
        )
    speeds = (TARGET - ARRIVED) / seconds
    success = 100 * float(((speeds >= LEAST_SWIM_SPEED) & (depth_error < MAX_DEPTH_ERROR)).mean())
    return {
        "success_percent": success,
        "speed_m_s": float(speeds.mean()),
        "depth_error_cm": 100 * float(depth_error.max()),
    }
