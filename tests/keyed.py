"""Loops as an artist keys them, for the `figures`, with their true speeds and contacts known."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from tests.figures import Bone, biped, figure, quadruped

FPS = 30
PROPS = {"cape": Bone("chest", (0, 1.42, -0.13), (0, 0.9, -0.16), 0.02), "orb": Bone("chest", (0, 1.9, 0), (0, 2, 0))}
HERO, BEAST = biped(PROPS), quadruped()
WALK, TROT, GALLOP = (0, 0.5, 0.25, 0.75), (0, 0.5, 0.5, 0), (0, 0.12, 0.5, 0.62)  # when each foot lands, in cycles


@dataclass(frozen=True)
class Keys:
    speed: float = 0
    frames: int = 32
    duty: float = 0.6
    way: float = 0  # degrees to the left
    landings: tuple = WALK
    lift: float = 0.12  # of a swinging foot; 0 slides it along the floor
    uneven: float = 0  # how much a stance's speed varies
    sunk: float = 0.1  # the hips, under their rest
    floor: float = 0
    root_motion: bool = False
    closed: bool = True  # whether the last frame repeats the first
    cycles: float = 1

    def down(self, cycles, leg):
        return (cycles - self.landings[leg]) % 1 < self.duty

    def foot(self, cycles, leg):
        """(frames, 3), from its rest."""
        phase, stride = (cycles - self.landings[leg]) % 1, self.speed * self.frames / FPS * self.duty
        stance, swing = phase / self.duty, np.maximum(phase - self.duty, 0) / (1 - self.duty)
        stance = stance + self.uneven * np.sin(2 * np.pi * stance) / (2 * np.pi)
        along = stride * np.where(phase < self.duty, 0.5 - stance, -0.5 * np.cos(np.pi * swing))
        return np.outer(along, self.direction) + np.outer(
            self.lift * np.sin(np.pi * swing) * (self.speed > 0), [0, 1, 0]
        )

    @property
    def direction(self):
        return np.array([np.sin(np.radians(self.way)), 0, np.cos(np.radians(self.way))])


def _turning(before, after):
    axes = np.cross(before, after)
    sines = np.linalg.norm(axes, axis=1, keepdims=True)
    return Rotation.from_rotvec(axes / (sines + 1e-12) * np.arctan2(sines, after @ np.reshape(before, (3, 1))))


def take(bones, keys):
    """The left arm is held forward, as for a shield, and the right swings. The cape flaps and the orb bobs."""
    cycles = np.arange(round(keys.frames * keys.cycles) + keys.closed) / keys.frames
    count, wave = len(cycles), np.sin(2 * np.pi * cycles)
    body = np.outer(0.01 * np.sin(4 * np.pi * cycles) - keys.sunk, [0, 1, 0])
    still = Rotation.identity(count)
    turns = {
        "upper_arm.L": Rotation.from_euler("y", np.full((count, 1), -80), degrees=True),
        "upper_arm.R": Rotation.from_euler(
            "zx", np.c_[np.full(count, 75), wave * (30 if keys.speed else 6)], degrees=True
        ),
        "cape": Rotation.from_euler("x", 25 + 20 * wave[:, None], degrees=True),
        "tail": Rotation.from_euler("y", 25 * wave[:, None], degrees=True),
    }
    legs = [f"{end}{{}}{side}" for end in ("", "front_") for side in (".L", ".R") if f"{end}thigh{side}" in bones]
    for leg, name in enumerate(legs):
        thigh, shin = (bones[name.format(part)] for part in ("thigh", "shin"))
        first, second = np.subtract(thigh.end, thigh.start), np.subtract(shin.end, shin.start)
        span, (upper, lower) = first + second + keys.foot(cycles, leg) - body, np.linalg.norm([first, second], axis=1)
        reach = np.linalg.norm(span, axis=1, keepdims=True)
        down = (upper**2 - lower**2 + reach**2) / (2 * reach)
        out = np.cross(span, [1, 0, 0])
        knee = span / reach * down + out / np.linalg.norm(out, axis=1, keepdims=True) * np.sqrt(upper**2 - down**2)
        turns |= {name.format("thigh"): _turning(first, knee), name.format("shin"): _turning(second, span - knee)}
        turns |= {name.format("foot"): still, name.format("hoof"): still}
    travel = np.outer(cycles * keys.frames / FPS * keys.speed * keys.root_motion, keys.direction)
    travel[:, 1] = keys.floor
    found = {}
    for name, bone in bones.items():
        if bone.parent:
            place, turn = found[bone.parent]
            place = place + turn.apply(np.subtract(bone.start, bones[bone.parent].start))
        else:
            place, turn = bone.start + body + travel, still
        found[name] = place + np.outer(0.1 * wave * (name == "orb"), [0, 1, 0]), turns.get(name, turn)
    return found


def frames_of(motion, order):
    """Those frames of a take, in that order."""
    return {name: (places[list(order)], turns[list(order)]) for name, (places, turns) in motion.items()}


def joined(*motions):
    """End to end."""
    return {
        name: (np.concatenate([each[name][0] for each in motions]), Rotation.concatenate([e[name][1] for e in motions]))
        for name in motions[0]
    }


def resting(bones, frames=1):
    return {name: (np.tile(bone.start, (frames, 1)), Rotation.identity(frames)) for name, bone in bones.items()}


def placed(motion, degrees=0, size=1):
    """Turned to the left, and scaled."""
    turn = Rotation.from_euler("y", degrees, degrees=True)
    return {name: (size * turn.apply(places), turn * turns) for name, (places, turns) in motion.items()}


def pack(path, takes, bones=HERO, mesh=True):
    return figure(bones, {name: take(bones, keys) for name, keys in takes.items()}, FPS, mesh).save(path)


IDLE, WALKING, RUNNING = Keys(frames=60, sunk=0.03), Keys(1.1), Keys(3.4, frames=20, duty=0.3, lift=0.3)
