"""Checks of motion that a frozen pose fails."""

import numpy as np

import footwork
from locomotion.drivers.scripts import record
from mocap.rig.kinematics.legs import Legs


def check_steps(controller):
    soles = Legs(controller.skeleton).soles(record(controller, [footwork.Command((0, 1.2))] * 400))[160:, 0, :, 1]
    speeds = np.linalg.norm(np.diff(soles, axis=0), axis=-1) * 60
    # A dragged pose would move both feet at 1.2 m/s throughout.
    assert (np.percentile(speeds, 30, axis=0) < 0.4).all() and (np.percentile(speeds, 90, axis=0) > 2.2).all()
