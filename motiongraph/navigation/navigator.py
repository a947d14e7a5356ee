"""A character that finds its own way."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from character.command import Command
from character.controller import DT, Workings
from character.footlock import FootLock
from character.world import World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.legs import Legs
from mocap.pose import Pose

from .moves import Moves
from .planning import facing_any_way, plan, pose_problem, reachable
from .player import Player
from .route import Route
from .scene import Scene

DRAWN = 6  # frames between the points of the planned way


class Navigator:
    """One character, which starts at the scene's start. See `character.guided`."""

    dt, lag, count = DT, 0.0, 1

    def __init__(self, moves: Moves, scene: Scene, weights: Floats) -> None:
        self._moves, self._weights = moves, weights
        self.skeleton, self._lock = moves.steps.reel.skeleton, FootLock(Legs(moves.steps.reel.skeleton), World(), 1)
        self._begin(scene, facing_any_way(scene))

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
        return {"trajectory": np.insert(np.vstack([way[::DRAWN], way[-1]]), 1, 0, axis=1)[None]}

    def signals(self) -> dict[str, Floats]:
        return {"contacts": self._contacts}

    def workings(self) -> Workings:
        reel, frame = self._moves.steps.reel, self._player.showing
        clip = reel.data.clips[reel.clip[frame]]
        name = clip.name + ", mirrored" * clip.mirrored
        return Workings(self._raw, name, float(frame - reel.starts[reel.clip[frame]]), self._player.transitions)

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

    def _plan(self, scene: Scene, step: int, stances: Floats) -> Route:
        self._policy, route = plan(pose_problem(self._moves, scene), self._weights, step, stances)
        self._scene, self.world = scene, World(obstacles=scene.obstacles)
        return route

    def _begin(self, scene: Scene, stances: Floats) -> None:
        self._player = Player(self._moves, self._plan(scene, self._moves.idle, stances))
        self._lock.reset()
        self.step(Command())

    def _change(self, scene: Scene) -> None:
        self._player.follow(self._plan(replace(scene, start=self.position[0]), *self._player.promised()))
