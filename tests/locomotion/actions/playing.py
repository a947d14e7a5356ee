"""Driving a character through the public interface, and measuring it against the keys of a take."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from tests.keyed import FPS
from tests.locomotion.actions.takes import FEET, FRAMES, SECONDS

RATE = 60
ENTERED = 18  # frames after which a take is all that shows


@dataclass
class Run:
    """Of one character, by frame."""

    names: list
    places: np.ndarray
    turns: np.ndarray
    root: np.ndarray  # x and z
    heading: np.ndarray
    signals: dict

    def __getitem__(self, frames):
        signals = {name: values[frames] for name, values in self.signals.items()}
        parts = self.places, self.turns, self.root, self.heading
        return Run(self.names, *(each[frames] for each in parts), signals)

    def at(self, joints):
        return self.places[:, [self.names.index(name) for name in joints]]

    def own(self, joints, anchor=None):
        """In the character's axes, from a joint or else from where the run began."""
        away = self.at(joints) - (self.at([anchor]) if anchor else np.insert(self.root[0], 1, 0))
        return np.einsum("fba,fjb->fja", Rotation.from_euler("y", self.heading[:, None]).as_matrix(), away)

    def ahead(self, joint):
        """Where what points ahead at rest points now."""
        return Rotation.from_quat(self.turns[:, self.names.index(joint)]).apply([0, 0, 1])


def play_all(hero, *spells, body=None):
    """A run for each character. A spell is seconds and a command; `body` gives the game's body at any second."""
    commands, rows, signals = [command for seconds, command in spells for _ in range(round(seconds * RATE))], [], []
    for frame, command in enumerate(commands):
        pose = hero.step(command, body=body and body((frame + 1) / RATE))
        rows.append((pose.positions, pose.rotations, hero.position, hero.heading))
        signals.append(hero.signals())
    parts = [np.array(each, float) for each in zip(*rows, strict=True)]
    told = {name: np.array([each[name] for each in signals]) for name in signals[0]}
    return [
        Run(list(hero.skeleton.names), *(p[:, who] for p in parts), {n: v[:, who].squeeze() for n, v in told.items()})
        for who in range(hero.count)
    ]


def play(hero, *spells, body=None):
    return play_all(hero, *spells, body=body)[0]


def keys_at(take, joints, seconds, anchor=None):
    """(len(seconds), joints, 3). Past its end a take keeps its last pose."""
    keys = np.stack([take[name][0] - (take[anchor][0] if anchor else 0) for name in joints], axis=1)
    return np.apply_along_axis(lambda values: np.interp(seconds, np.arange(FRAMES) / FPS, values), 0, keys)


def miss(run, take, joints, anchor=None, loops=False, lag=2):
    """The furthest that a joint is from its keys, in a run that begins with the take. It may `lag` by frames."""
    shown, times = run.own(joints, anchor)[ENTERED:], np.arange(ENTERED, len(run.root)) / RATE
    each = (
        keys_at(take, joints, (times - late / RATE) % (SECONDS if loops else np.inf), anchor) for late in range(lag + 1)
    )
    return min(np.linalg.norm(shown - keys, axis=-1).max() for keys in each)


def speeds(places):
    return RATE * np.linalg.norm(np.diff(places, axis=0), axis=-1)


def jolts(places):
    """Changes of velocity from one frame to the next, m/s."""
    return speeds(np.diff(places, axis=0))


def is_stepping(run, speed, feet=FEET):
    """A pose that is dragged along moves each foot at that speed throughout."""
    slow, fast = np.percentile(speeds(run.at(feet)), [20, 90], axis=0)
    return (slow < 0.35 * speed).all() and (fast > 1.5 * speed).all()


def degrees_between(first, second):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), (first * second).sum(axis=-1)))


def slope(rise):
    """Heights that go up so much a metre along x and along z, and are zero at the origin."""
    marks = np.arange(-120, 121) * 0.1
    return rise[0] * marks[None] + rise[1] * marks[:, None]
