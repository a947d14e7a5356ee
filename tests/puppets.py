"""Small skeletons with roles, and a controller that slides them about behind its commands."""

import threading

import numpy as np

from locomotion.command import Command, unpack
from locomotion.controller import DebugInfo, Unstyled
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected, kept_out
from mocap.base import rotations as rot
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.pose import Pose
from mocap.skeleton import Limb, Roles, Skeleton


def _skeleton(trunk, limbs, neck, legs, tail=()):
    """`trunk` is (parent, place) for each middle joint; `limbs` is (parent, places) for each left limb."""
    parents, places, made = [parent for parent, _ in trunk], [place for _, place in trunk], []
    for parent, chain in limbs:
        for name, side in (("left", 1), ("right", -1)):
            joints = tuple(range(len(places), len(places) + len(chain)))
            parents += [parent, *joints[:-1]]
            places += [(side * x, y, z) for x, y, z in chain]
            made.append(Limb(name, joints, *joints[:3]))
    places = np.array(places, np.float32)
    offsets = np.vstack([places[:1], places[1:] - places[parents[1:]]])
    roles = Roles(0, (1, 2), neck, tail, tuple(made[:legs]), tuple(made[legs:]))
    return Skeleton(tuple(map(str, range(len(places)))), np.array(parents), offsets, 0 * offsets, roles)


def biped():
    """1.75 m tall."""
    trunk = [(-1, (0, 0.98, 0)), (0, (0, 1.12, 0)), (1, (0, 1.28, 0)), (2, (0, 1.48, 0)), (3, (0, 1.58, 0))]
    leg = [(0.09, 0.92, 0), (0.09, 0.5, 0), (0.09, 0.07, 0), (0.09, 0.02, 0.14)]
    arm = [(0.18, 1.42, 0), (0.46, 1.42, 0), (0.71, 1.42, 0)]
    return _skeleton(trunk, [(0, leg), (2, arm)], (3, 4), 2)


def quadruped():
    trunk = [(-1, (0, 0.5, -0.25)), (0, (0, 0.5, 0)), (1, (0, 0.5, 0.2)), (2, (0, 0.62, 0.42))]
    trunk += [(0, (0, 0.52, -0.32)), (4, (0, 0.5, -0.55))]
    hind = [(0.08, 0.48, -0.25), (0.08, 0.28, -0.18), (0.08, 0.1, -0.32), (0.08, 0.01, -0.28)]
    front = [(0.07, 0.46, 0.25), (0.07, 0.26, 0.2), (0.07, 0.07, 0.23), (0.07, 0.01, 0.26)]
    return _skeleton(trunk, [(0, hind), (2, front)], (3,), 4, (4, 5))


def glide(frames=31, fps=60.0, velocity=(0.0, 1.2), heading=0.0):
    """A clip of the biped at rest, carried in a straight line from (2, 3)."""
    skeleton = biped()
    places = np.array([2, 3]) + np.arange(frames)[:, None] / fps * np.array(velocity)
    turns = np.tile(rot.about_y(heading), (frames, len(skeleton), 1))
    return Clip("glide", skeleton, skeleton.pose(np.insert(places, 1, 0.98, axis=1), turns), fps)


class Puppet(Unstyled):
    """Its velocity follows the command through `stages` equal first-order lags. It keeps its last command."""

    dt = 1 / 60

    def __init__(self, count=1, world=None, skeleton=None, lag=0.4, stages=1):
        self.count, self.world, self.skeleton = count, world or World(), skeleton or biped()
        self.lag, self._stages, self.steps = lag, stages, 0
        self.reset()

    def reset(self, position=(0.0, 0.0), heading=0.0):
        self.position, self.heading = np.zeros((self.count, 2)) + position, np.zeros(self.count) + heading
        self._velocities = np.zeros((self._stages, self.count, 2))

    def move(self, command):
        self.wanted, self.facing, self.gait = unpack(command, self.count)
        velocity = self.wanted
        for stage in self._velocities:
            stage += (velocity - stage) * self.dt * self._stages / self.lag
            velocity = stage
        self.position, self.steps = self.position + velocity * self.dt, self.steps + 1
        along = np.where(np.hypot(*velocity.T) > 0.05, np.arctan2(*velocity.T), self.heading)
        self.heading = np.where(np.isnan(self.facing), along, self.facing)

    def step(self, command):
        self.move(command)
        turns = np.repeat(rot.about_y(self.heading)[:, None], len(self.skeleton), axis=1)
        root = rot.turn(self.skeleton.offsets[0], self.heading)
        return self.skeleton.pose(self._on_ground(self.position) + root, turns)

    def overlays(self):
        ahead = self.position[:, None] + np.linspace(0, 1, 5)[:, None] * self._velocities[-1][:, None]
        return {"trajectory": self._on_ground(ahead)}

    def signals(self):
        return {"velocity": self._velocities[-1].copy()}

    def _on_ground(self, places):
        return np.insert(places, 1, self.world.height(places), axis=-1)


class SolidPuppet(Puppet):
    """Obstacles stop it, as they do the real controllers."""

    def move(self, command):
        velocity = unpack(command, self.count)[0]
        super().move(Command(deflected(self.world.obstacles, self.position, velocity, self.lag)))
        self.position = kept_out(self.world.obstacles, self.position)


class Teller(Puppet):
    """It offers all that the viewer can show. A stride takes a second, in which it changes clips twice, and its raw
    pose is 0.6 m to its left.
    """

    def step(self, command):
        self.pose = super().step(command)
        return self.pose

    def signals(self):
        phase = np.full((self.count, 1), self.steps % 60 / 60)
        contacts = np.hstack([phase >= 0.5, phase < 0.5]).astype(float)
        return {"phase": phase, "contacts": contacts, "experts": np.hstack([phase, 1 - phase])}

    def workings(self):
        raw = Pose(self.pose.positions[0] + [0.6, 0, 0], self.pose.rotations[0])
        return DebugInfo(raw, f"clip {self.steps // 30}", self.steps % 30, self.steps // 30)


class Guide(Puppet):
    """It makes straight for its goal. Nothing past x = 3 can be reached, and each plan waits for `allowed`."""

    def __init__(self):
        self.goal, self.allowed = np.array([0.0, 4.0]), threading.Event()
        self.allowed.set()
        super().__init__(world=World(obstacles=np.array([[-2.0, 2.0, 0.5, 1.5]])))
        self.reset((1, -1))

    def step(self, command):
        way = self.goal - self.position[0]
        return super().step(Command(way / max(np.linalg.norm(way), 1)))

    def move_goal(self, place):
        self.goal = self._planned(place)

    def move_obstacle(self, index, place):
        obstacles = self.world.obstacles.copy()
        obstacles[index, :2] = self._planned(place)
        self.world = World(obstacles=obstacles)

    def values(self):
        z, x = np.mgrid[-4:8.1:0.25, -5:5.1:0.25]
        return np.where(x > 3, np.nan, -np.hypot(x - self.goal[0], z - self.goal[1])), np.array([[-5.0, -4], [5, 8]])

    def _planned(self, place):
        assert self.allowed.wait(120)
        if place[0] > 3:
            raise FootworkError("that is out of reach")
        return np.array(place)
