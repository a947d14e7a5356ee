"""Many copies of one body, stepped together by `mujoco.rollout`."""

import os
from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco import rollout

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints

from .links import Link

_STATE = mujoco.mjtState
_EXTERNAL = _STATE.mjSTATE_XFRC_APPLIED | _STATE.mjSTATE_MOCAP_POS | _STATE.mjSTATE_MOCAP_QUAT

mujoco.set_mju_user_warning(lambda _: None)  # it would write a log file; `stable` tells of what it warns of


def processors() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Simulation:
    """Velocities are the first link's, in the world (3); its spin, in its own frame (3); and the angles' rates.

    `stable` (count,) is false for a body whose simulation diverged in the last advance.
    """

    STATE = ("stable", "_state", "_external")

    def __init__(self, model: mujoco.MjModel, links: Sequence[Link], count: int, threads: int = 1) -> None:
        """`model` is what `build_model` made of the `links`."""
        self.model = model
        hinges = np.array([model.joint(link.hinge_name(hinge)).qposadr[0] for link in links for hinge in link.hinges])
        self._coordinate_columns = 1 + np.r_[0, 1, 2, 4, 5, 6, 3, hinges]  # in a state, which begins with the time
        self._velocity_columns = 1 + model.nq + np.r_[:6, hinges - 1]
        self._body_ids = np.array([model.body(link.name).id for link in links])
        self._data = [mujoco.MjData(model) for _ in range(threads)]
        self._pool = rollout.Rollout(nthread=threads)
        self.resize(count)

    def __getstate__(self) -> dict[str, object]:
        """For `copy.deepcopy`. A pool of threads cannot be copied, and holds nothing between calls."""
        return {name: value for name, value in vars(self).items() if name != "_pool"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._pool = rollout.Rollout(nthread=len(self._data))

    def resize(self, count: int) -> None:
        """So many bodies, on level ground and with no external forces. Each needs a `set_state`."""
        model = self.model
        self.stable = np.ones(count, bool)
        self._state = np.zeros((count, 1 + model.nq + model.nv))
        self._external = np.zeros((count, 6 * model.nbody + 7 * model.nmocap))  # wrenches, and the planes' poses
        self._external[:, 6 * model.nbody + 3 * model.nmocap :: 4] = 1
        self._has_external = False

    def keep(self, who: Bools) -> None:
        """Go on with only these."""
        self._state = self._state[who]
        self._external = self._external[who]
        self.stable = self.stable[who]

    @property
    def coordinates(self) -> Floats:
        return self._state[:, self._coordinate_columns]

    @property
    def velocities(self) -> Floats:
        return self._state[:, self._velocity_columns]

    def set_state(self, who: Ints, coordinates: Floats, velocities: Floats) -> None:
        self._state[who[:, None], self._coordinate_columns] = coordinates
        self._state[who[:, None], self._velocity_columns] = velocities

    @property
    def balls(self) -> Floats:
        """(count, 3): their places, if the model has one."""
        return self._state[:, self.model.nq - 6 : self.model.nq - 3]

    def set_balls(self, who: Bools, places: Floats, velocities: Floats) -> None:
        end = 1 + self.model.nq
        self._state[who, end - 7 : end] = np.c_[places, np.tile([1, 0, 0, 0], (len(places), 1))]
        self._state[who, -6:] = np.c_[velocities, 0 * velocities]

    def set_ground_planes(self, places: Floats, slopes: Floats) -> None:
        """The planes pass through `places` (count, planes, 3), and rise by `slopes` (count, planes, 2) along x, z."""
        planes = self.model.nmocap
        rotations = np.zeros_like(slopes, shape=(*slopes.shape[:2], 4))  # wxyz, from +Y to each slope's normal
        rotations[..., 0] = 1 + np.sqrt(1 + rot.dot(slopes, slopes)[..., 0])
        rotations[..., 1] = -slopes[..., 1]
        rotations[..., 3] = slopes[..., 0]
        self._external[:, -7 * planes : -4 * planes] = places.reshape(len(places), -1)
        self._external[:, -4 * planes :] = rot.unit(rotations).reshape(len(places), -1)
        self._has_external = True

    def set_wrenches(self, links: Ints | list[int], wrenches: Floats) -> None:
        """From now on these links feel forces and torques (count, links, 6), in the world, at their centres of mass."""
        self._external[:, 6 * self._body_ids[links, None] + np.arange(6)] = wrenches
        self._has_external = True

    def advance(self, targets: Floats) -> Floats:
        """A time step for each of the PD `targets` (count, steps, angles). Gives the coordinates after each."""
        count, steps, angles = targets.shape
        controls = np.empty((count, steps, angles + self._external.shape[1] * self._has_external))
        controls[..., :angles] = targets
        controls[..., angles:] = self._external[:, None, : controls.shape[2] - angles]
        states = np.empty((count, steps, self._state.shape[1]))
        self._pool.rollout(
            [self.model] * count,
            self._data,
            self._state,
            controls,
            control_spec=int(_STATE.mjSTATE_CTRL) | int(_EXTERNAL) * self._has_external,
            skip_checks=True,
            nstep=steps,
            state=states,
            sensordata=np.empty((count, steps, 0)),
        )
        self.stable = np.abs(states[:, -1, 0] - self._state[:, 0] - steps * self.model.opt.timestep) < 1e-6
        self._state = states[:, -1].copy()
        return states[..., self._coordinate_columns]


def staggered_phases(count: int) -> Floats:
    """In cycles, so that the bodies of a crowd do not move in step."""
    return np.arange(count) * 0.37 % 1


def velocities_between(before: Floats, after: Floats, seconds: float) -> Floats:
    """The velocities, (count, 6 + angles), that lead from one set of coordinates to another."""
    spin = rot.to_vector(rot.multiply(rot.inverse(before[:, 3:7]), after[:, 3:7]))
    return np.concatenate([after[:, :3] - before[:, :3], spin, after[:, 7:] - before[:, 7:]], axis=1) / seconds
