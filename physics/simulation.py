"""Many copies of one body, stepped together by `mujoco.rollout`."""

import mujoco
import numpy as np
from mujoco import rollout

from mocap import rotations as rot
from mocap.arrays import Floats, Ints

from .body import ANGLES, AXES, AXIS_OF, PART_OF, PARTS, Body
from .flesh import GROUNDS, build_model

_STATE = mujoco.mjtState
_GIVEN = _STATE.mjSTATE_CTRL | _STATE.mjSTATE_XFRC_APPLIED | _STATE.mjSTATE_MOCAP_POS | _STATE.mjSTATE_MOCAP_QUAT


class Simulation:
    """Velocities are the pelvis's, in the world (3); its spin, in its own frame (3); and the angles' rates."""

    def __init__(self, body: Body, count: int, threads: int = 1, grounded: bool = True) -> None:
        self.model = model = build_model(body, grounded)
        names = [f"{PARTS[part].name}_{AXES[axis]}" for part, axis in zip(PART_OF, AXIS_OF, strict=True)]
        hinges = np.array([model.joint(name).qposadr[0] for name in names])
        self._places = 1 + np.r_[0, 1, 2, 4, 5, 6, 3, hinges]  # in a state, which begins with the time
        self._rates = 1 + model.nq + np.r_[:6, hinges - 1]
        self._parts = np.array([model.body(part.name).id for part in PARTS])
        self._state = np.zeros((count, 1 + model.nq + model.nv))
        self._held = np.zeros((count, 6 * model.nbody + 7 * model.nmocap))
        self._data, self._pool = [mujoco.MjData(model) for _ in range(threads)], rollout.Rollout(nthread=threads)

    @property
    def coordinates(self) -> Floats:
        return self._state[:, self._places]

    @property
    def velocities(self) -> Floats:
        return self._state[:, self._rates]

    def put(self, who: Ints, coordinates: Floats, velocities: Floats) -> None:
        self._state[who[:, None], self._places], self._state[who[:, None], self._rates] = coordinates, velocities

    def lay_grounds(self, places: Floats, slopes: Floats) -> None:
        """The planes pass through `places` (count, GROUNDS, 3), and rise by `slopes` (count, GROUNDS, 2) along x, z."""
        turns = np.zeros((*slopes.shape[:2], 4))
        turns[..., 0], turns[..., 1], turns[..., 3] = 1 + np.sqrt(1 + rot.dot(slopes, slopes)[..., 0]), *_lean(slopes)
        self._held[:, -7 * GROUNDS : -4 * GROUNDS] = places.reshape(len(places), -1)
        self._held[:, -4 * GROUNDS :] = rot.unit(turns).reshape(len(places), -1)

    def load(self, parts: Ints | list[int], wrenches: Floats) -> None:
        """From now on these parts feel forces and torques (count, parts, 6), in the world, at their centres of mass."""
        self._held[:, 6 * self._parts[parts, None] + np.arange(6)] = wrenches

    def advance(self, targets: Floats) -> Floats:
        """A time step for each of the servos' `targets` (count, steps, ANGLES). Gives the coordinates after each."""
        count, steps, _ = targets.shape
        given = np.empty((count, steps, ANGLES + self._held.shape[1]))
        given[..., :ANGLES], given[..., ANGLES:] = targets, self._held[:, None]
        states, sensors = np.empty((count, steps, self._state.shape[1])), np.empty((count, steps, 0))
        self._pool.rollout(
            [self.model] * count,
            self._data,
            self._state,
            given,
            control_spec=int(_GIVEN),
            skip_checks=True,
            nstep=steps,
            state=states,
            sensordata=sensors,
        )
        self._state = states[:, -1].copy()
        return states[..., self._places]


def _lean(slopes: Floats) -> tuple[Floats, Floats]:
    """The x and z of the axis that tips +Y to a slope's normal."""
    return -slopes[..., 1], slopes[..., 0]


def velocities_between(before: Floats, after: Floats, seconds: float) -> Floats:
    """The velocities, (count, 6 + ANGLES), that lead from one set of coordinates to another."""
    spin = rot.to_vector(rot.multiply(rot.inverse(before[:, 3:7]), after[:, 3:7]))
    return np.c_[after[:, :3] - before[:, :3], spin, after[:, 7:] - before[:, 7:]] / seconds
