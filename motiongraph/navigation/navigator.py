"""A character that finds its own way."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from character.command import Command
from character.controller import DT
from character.footlock import FootLock
from character.world import World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.legs import Legs
from mocap.pose import Pose

from .moves import Moves
from .planning import plan, reachable
from .player import Player
from .scene import Scene

DRAWN = 6  # frames between the points of the planned way


class Navigator:
    """One character, which starts at the scene's start. See `character.guided`."""

    dt, lag, count = DT, 0.0, 1

    def __init__(self, moves: Moves, scene: Scene, weights: Floats) -> None:
        self._moves, self._weights, self._scene = moves, weights, scene
        self.skeleton, self._lock = moves.steps.reel.skeleton, FootLock(Legs(moves.steps.reel.skeleton), World(), 1)
        self.reset(scene.start, scene.heading)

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
        self._plan(self._scene, Player(self._moves, np.r_[np.ravel(position), np.ravel(heading)].astype(float)))
        self._contacts: Floats = np.ones((1, 2))
        self._lock.reset()

    def step(self, command: Command) -> Pose:
        pose, self._contacts = self._player.advance()
        return self._lock.apply(pose, self._contacts**2)

    def ahead(self) -> Floats:
        """(frames, 3): the root's x, z and heading, from now until it stands at the goal."""
        return self._player.ahead()

    def overlays(self) -> dict[str, Floats]:
        way = self.ahead()[:, :2]
        return {"trajectory": np.insert(np.vstack([way[::DRAWN], way[-1]]), 1, 0, axis=1)[None]}

    def signals(self) -> dict[str, Floats]:
        return {"contacts": self._contacts}

    def move_goal(self, place: ArrayLike) -> None:
        self._plan(replace(self._scene, goal=np.array(place, float)), self._player)

    def move_obstacle(self, index: int, place: ArrayLike) -> None:
        obstacles = self._scene.obstacles.copy()
        obstacles[index, :2] = place
        self._plan(replace(self._scene, obstacles=obstacles), self._player)

    def values(self) -> tuple[Floats, Floats]:
        problem = self._policy.problem
        places = problem.grid.places()
        free = reachable(problem, places) & (problem.scene.gaps(places) > 0).all(axis=-1)
        return np.where(free, -self._policy.standing(), np.nan), places[[0, -1], [0, -1]]

    def _plan(self, scene: Scene, player: Player) -> None:
        scene = replace(scene, start=player.root[:2])
        self._policy, route = plan(self._moves, scene, self._weights, *player.promised())
        player.follow(route)
        self._scene, self._player, self.world = scene, player, World(obstacles=scene.obstacles)
