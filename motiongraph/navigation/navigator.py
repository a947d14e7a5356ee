"""A controller that plans its own path to a goal."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from locomotion.batch import FootLock
from locomotion.command import Command
from locomotion.controller import DT, DebugInfo, Unstyled
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs

from .moves import Moves
from .planning import make_problem, plan, reachable, start_stances
from .player import Player
from .route import Route
from .scene import Scene

OVERLAY_STRIDE = 6  # frames between the drawn points of the planned path
MIN_CLEARANCE = 0.025  # metres between a bone and an obstacle
PADDING = 0.04  # metres added to the radius and height of an obstacle that a plan came too close to
MAX_PLANS = 4


class Navigator(Unstyled):
    """One character, which starts at the scene's start. See `locomotion.controller`."""

    dt, lag, count = DT, 0.0, 1

    def __init__(self, moves: Moves, scene: Scene, weights: Floats) -> None:
        self._moves, self._weights = moves, weights
        self.skeleton = moves.steps.table.skeleton
        self._begin(scene, start_stances(scene))

    @property
    def position(self) -> Floats:
        return self._player.root[None, :2]

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._player.root[2:])

    @property
    def goal(self) -> Floats:
        return self._scene.goal

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        """A place from which the goal is out of reach raises FootworkError, and changes nothing."""
        stance = np.r_[np.ravel(position), np.ravel(heading)].astype(float)
        self._begin(replace(self._scene, start=stance[:2]), stance[None])

    def step(self, command: Command) -> Pose:
        pose, self._contacts = self._player.advance()
        self._raw = Pose(pose.positions[0].copy(), pose.rotations[0].copy())
        return self._lock.apply(pose, self._contacts**2)

    def ahead(self) -> Floats:
        """(frames, 3): the root's x, z and heading, from now until it stands at the goal."""
        return self._player.ahead()

    def overlays(self) -> dict[str, Floats]:
        way = self.ahead()[:, :2]
        return {"trajectory": np.insert(np.vstack([way[::OVERLAY_STRIDE], way[-1]]), 1, 0, axis=1)[None]}

    def signals(self) -> dict[str, Floats]:
        return {"contacts": self._contacts}

    def workings(self) -> DebugInfo:
        table, frame = self._moves.steps.table, self._player.table_frame
        clip = table.data.clips[table.clip[frame]]
        name = clip.name + ", mirrored" * clip.mirrored
        return DebugInfo(self._raw, name, float(frame - table.starts[table.clip[frame]]), self._player.transitions)

    def move_goal(self, place: ArrayLike) -> None:
        self._change(replace(self._scene, goal=np.array(place, float)))

    def move_obstacle(self, index: int, place: ArrayLike) -> None:
        obstacles = self._scene.obstacles.copy()
        obstacles[index, :2] = place
        self._change(replace(self._scene, obstacles=obstacles))

    def values(self) -> tuple[Floats, Floats]:
        problem = self._policy.problem
        places = problem.grid.places()
        free = reachable(problem, places) & (problem.scene.gaps(places) > 0).all(axis=-1)
        return np.where(free, -self._policy.standing(), np.nan), places[[0, -1], [0, -1]]

    def _begin(self, scene: Scene, stances: Floats) -> None:
        lock = FootLock(Legs(self.skeleton), World(), 1)
        self._plan(scene, self._moves.idle, stances, partial(Player, self._moves), lock)
        self.step(Command())

    def _change(self, scene: Scene) -> None:
        self._plan(
            replace(scene, start=self.position[0]), *self._player.committed(), self._player.following, self._lock
        )

    def _plan(self, scene: Scene, step: int, stances: Floats, play: Callable[[Route], Player], lock: FootLock) -> None:
        """A route is planned with the steps as recorded, and blending moves the limbs a little. So it is simulated
        first, and planned again with more room around whatever it came too close to.
        """
        padded = scene
        for _ in range(MAX_PLANS):
            policy, route = plan(make_problem(self._moves, padded), self._weights, step, stances)
            if not (too_close := self._too_close(scene, play(route), deepcopy(lock))).any():
                self._policy, self._player, self._lock = policy, play(route), lock
                self._scene, self.world = scene, World(obstacles=scene.obstacles)
                return
            padded = replace(padded, obstacles=padded.obstacles + too_close[:, None] * [0, 0, PADDING, PADDING])
        raise FootworkError(f"the goal is out of reach: the character is too near to obstacle {too_close.argmax() + 1}")

    def _too_close(self, scene: Scene, player: Player, lock: FootLock) -> Bools:
        """(obstacles,): those that a bone comes within MIN_CLEARANCE of."""
        if not len(scene.obstacles):
            return np.zeros(0, bool)
        frames = (player.advance() for _ in range(len(player.ahead()) + FPS))
        joints = np.concatenate([lock.apply(pose, contacts**2).positions for pose, contacts in frames])
        ends, starts = joints[:, 1:], joints[:, self.skeleton.parents[1:]]
        points = (starts + (ends - starts) * np.linspace(0, 1, 5)[:, None, None, None]).reshape(-1, 3)
        x, y, z = points.T
        return np.array(
            [
                ((np.hypot(x - a, z - b) < radius + MIN_CLEARANCE) & (y < top + MIN_CLEARANCE)).any()
                for a, b, radius, top in scene.obstacles
            ]
        )
