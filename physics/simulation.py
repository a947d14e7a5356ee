"""Many copies of one body, stepped together by `mujoco.rollout`."""

import os
from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco import rollout

from mocap import rotations as rot
from mocap.arrays import Bools, Floats, Ints

from .links import AXES, Link
from .mechanism import TIME_STEP, build_model

_STATE = mujoco.mjtState
_HELD = _STATE.mjSTATE_XFRC_APPLIED | _STATE.mjSTATE_MOCAP_POS | _STATE.mjSTATE_MOCAP_QUAT

mujoco.set_mju_user_warning(lambda _: None)  # it would write a log file; `sound` tells of what it warns of


def processors() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Simulation:
    """Velocities are the first link's, in the world (3); its spin, in its own frame (3); and the angles' rates.

    `sound` (count,) is false for a body whose numbers ran away in the last advance.
    """

    def __init__(self, links: Sequence[Link], count: int, threads: int = 1, time_step: float = TIME_STEP) -> None:
        self.model = model = build_model(links, time_step)
        names = [f"{link.name}_{AXES[hinge.axis]}" for link in links for hinge in link.hinges]
        hinges = np.array([model.joint(name).qposadr[0] for name in names])
        self._places = 1 + np.r_[0, 1, 2, 4, 5, 6, 3, hinges]  # in a state, which begins with the time
        self._rates = 1 + model.nq + np.r_[:6, hinges - 1]
        self._parts = np.array([model.body(link.name).id for link in links])
        self._data, self._pool = [mujoco.MjData(model) for _ in range(threads)], rollout.Rollout(nthread=threads)
        self.resize(count)

    def resize(self, count: int) -> None:
        """So many bodies, which are yet to be `put`, with no loads and on level ground."""
        model, self.sound = self.model, np.ones(count, bool)
        self._state = np.zeros((count, 1 + model.nq + model.nv))
        self._held, self._holding = np.zeros((count, 6 * model.nbody + 7 * model.nmocap)), False
        self._held[:, 6 * model.nbody + 3 * model.nmocap :: 4] = 1

    def keep(self, who: Bools) -> None:
        """Go on with only these."""
        self._state, self._held, self.sound = self._state[who], self._held[who], self.sound[who]

    @property
    def coordinates(self) -> Floats:
        return self._state[:, self._places]

    @property
    def velocities(self) -> Floats:
        return self._state[:, self._rates]

    def put(self, who: Ints, coordinates: Floats, velocities: Floats) -> None:
        self._state[who[:, None], self._places], self._state[who[:, None], self._rates] = coordinates, velocities

    def lay_grounds(self, places: Floats, slopes: Floats) -> None:
        """The planes pass through `places` (count, planes, 3), and rise by `slopes` (count, planes, 2) along x, z."""
        planes, self._holding = self.model.nmocap, True
        turns = np.zeros((*slopes.shape[:2], 4))
        turns[..., 0], turns[..., 1], turns[..., 3] = 1 + np.sqrt(1 + rot.dot(slopes, slopes)[..., 0]), *_lean(slopes)
        self._held[:, -7 * planes : -4 * planes] = places.reshape(len(places), -1)
        self._held[:, -4 * planes :] = rot.unit(turns).reshape(len(places), -1)

    def load(self, parts: Ints | list[int], wrenches: Floats) -> None:
        """From now on these parts feel forces and torques (count, parts, 6), in the world, at their centres of mass."""
        self._held[:, 6 * self._parts[parts, None] + np.arange(6)], self._holding = wrenches, True

    def advance(self, targets: Floats) -> Floats:
        """A time step for each of the servos' `targets` (count, steps, angles). Gives the coordinates after each."""
        count, steps, angles = targets.shape
        given = np.empty((count, steps, angles + self._held.shape[1] * self._holding))
        given[..., :angles], given[..., angles:] = targets, self._held[:, None, : given.shape[2] - angles]
        states, sensors = np.empty((count, steps, self._state.shape[1])), np.empty((count, steps, 0))
        self._pool.rollout(
            [self.model] * count,
            self._data,
            self._state,
            given,
            control_spec=int(_STATE.mjSTATE_CTRL) | int(_HELD) * self._holding,
            skip_checks=True,
            nstep=steps,
            state=states,
            sensordata=sensors,
        )
        self.sound = np.abs(states[:, -1, 0] - self._state[:, 0] - steps * self.model.opt.timestep) < 1e-6
        self._state = states[:, -1].copy()
        return states[..., self._places]


def _lean(slopes: Floats) -> tuple[Floats, Floats]:
    """The x and z of the axis that tips +Y to a slope's normal."""
    return -slopes[..., 1], slopes[..., 0]


def velocities_between(before: Floats, after: Floats, seconds: float) -> Floats:
    """The velocities, (count, 6 + angles), that lead from one set of coordinates to another."""
    spin = rot.to_vector(rot.multiply(rot.inverse(before[:, 3:7]), after[:, 3:7]))
    return np.c_[after[:, :3] - before[:, :3], spin, after[:, 7:] - before[:, 7:]] / seconds
