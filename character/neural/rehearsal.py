"""Training samples: the recorded steps, re-timed and re-planted along the very roots that the runtime will give.

Capture holds few starts, stops and sharp turns, and none as abrupt as a stick asks for. So a random player drives the
runtime's own trajectory over random ground, and for every step the best-fitting recorded one is laid on it.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap.arrays import Bools, Floats
from mocap.clip import FPS, Gait, Labels
from mocap.gaits import GRAVITY
from mocap.legs import Legs
from mocap.planting import plant_feet
from mocap.retarget import with_bent_toes
from mocap.series import without_short

from ..command import unpack
from ..drivers import random_stick
from ..terrain import random_patch
from ..trajectory import Handling, Outlook, Trajectory
from ..world import World
from .capture import Capture
from .casting import Casting, Piece
from .features import JUMP_SECONDS
from .postures import Postures
from .samples import Samples, encoded, joined

TAKE = 20 * FPS  # frames
PATCH_METRES = 50
# Swinging feet go this much higher at a walk and at a run: averaging many steps flattens their arcs by about as much.
LIFTS, LIFT_PACES = (0.35, 0.75), (0.6, 1.0)  # the paces are shares of sqrt(gravity * leg length)


@dataclass(frozen=True, eq=False)
class Rehearsal:
    capture: Capture
    postures: Postures
    casting: Casting
    handling: Handling
    speeds: tuple[float, ...]  # what the player asks for, as `random_stick` takes them
    uneven_share: float = 0.3  # of the takes

    @cached_property
    def _legs(self) -> Legs:
        """Knees may go nearly straight here; the network smooths over the odd snap."""
        return Legs(self.capture.encoder.skeleton, give=0.97, easy=0.85)

    def _played(self, piece: Piece) -> tuple[Floats, Bools]:
        """A piece's shapes and contacts, with one frame more than it lasts."""
        capture = self.capture
        if piece.first < 0:
            contacts = np.ones((piece.frames + 1, capture.contacts.shape[1]), bool)
            return np.tile(self.postures.stand, (piece.frames + 1, 1)), contacts
        times = np.linspace(piece.first, piece.last, piece.frames + 1)
        before, share = times.astype(int), (times % 1).astype(np.float32)[:, None]
        shapes = capture.shapes[before] * (1 - share) + capture.shapes[before + 1] * share
        shapes += (1 - piece.size) * (self.postures.stand - shapes)
        return shapes, capture.contacts[np.rint(times).astype(int)]

    def _spliced(self, pieces: list[Piece]) -> tuple[Floats, Bools]:
        """The pieces end to end. Where two meet, each bends part of the way to the other."""
        shapes, contacts = zip(*map(self._played, pieces), strict=True)
        for index, (before, after) in enumerate(pairwise(pieces)):
            gap = shapes[index + 1][0] - shapes[index][-1]
            share = 0 if before.first < 0 or after.jump else 0.75 if after.first < 0 else 0.5
            for part, piece, amount in ((shapes[index][::-1], before, share), (shapes[index + 1], after, share - 1)):
                fading = np.linspace(0, np.pi, min(piece.frames, FPS // 2) + 1, dtype=np.float32)
                part[: len(fading)] += amount * gap * (0.5 + 0.5 * np.cos(fading))[:, None]
            if after.leg >= 0 and contacts[index].shape[1] == 2:  # a foot on its way does not touch down in passing
                contacts[index + 1][:-1, after.leg] &= contacts[index][-2, after.leg]
        planted = np.concatenate([part[:-1] for part in contacts])
        planted = np.stack([without_short(~without_short(~foot, 4), 3) for foot in planted.T], axis=1)
        return gaussian_filter1d(np.concatenate([part[:-1] for part in shapes]), 0.8, axis=0), planted

    def take(self, outlook: Outlook, jump: Bools, world: World, rng: np.random.Generator) -> Samples:
        encoder, frames = self.capture.encoder, len(jump)
        root = np.c_[outlook.position, outlook.heading, world.smoothed.height(outlook.position)]
        pieces = self.casting.cast(root, outlook.moves, outlook.gaits, jump, rng)
        shapes, contacts = self._spliced(pieces)
        shapes, contacts = shapes[:frames], contacts[:frames]
        starts, jump_seconds = np.cumsum([0] + [piece.frames for piece in pieces]), np.full(frames, JUMP_SECONDS)
        knots, values = [0], [0.0]
        for piece, start, stop in zip(pieces, starts, starts[1:], strict=False):
            if piece.jump and start < frames:
                jump_seconds[start:] = np.minimum(np.arange(frames - start) / FPS, JUMP_SECONDS)
            if piece.leg >= 0:
                share = 0.5 if contacts.shape[1] == 2 else 1  # of a cycle
                opening = values[-1] + (0.5 - piece.leg / 2 - share - values[-1]) % 1
                knots += [start - 0.5, start, stop - 0.51]
                values += [values[-1], opening, opening + share]
        cycles = np.interp(np.arange(frames), knots, values)
        shapes += outlook.gaits[:, Gait.CROUCH, None] * self.postures.crouch
        controls, ground = encoder.controls(outlook, world, jump_seconds)
        poses = encoder.pose(shapes, outlook.position, outlook.heading, ground)
        pace = np.hypot(*outlook.moves[:, 0, :2].T) / np.sqrt(GRAVITY * encoder.legs.length)
        lift = np.interp(pace, LIFT_PACES, LIFTS)
        # The runtime tilts the feet to the slope, so here each is level, at the height under its middle.
        poses = plant_feet(self._legs, poses, contacts, lambda soles: world.height(soles.mean(axis=2))[..., None], lift)
        poses = with_bent_toes(encoder.legs, poses, world.height(encoder.legs.soles(poses).mean(axis=2)))
        own = [self.capture.gait[int(p.first + p.last) // 2] if p.leg >= 0 else Gait.STAND for p in pieces]
        gait = np.where(outlook.gaits[:, Gait.CROUCH] > 0.5, Gait.CROUCH, np.repeat(own, np.diff(starts))[:frames])
        labels = Labels(contacts, cycles, np.where(jump_seconds < JUMP_SECONDS, Gait.JUMP, gait))
        return encoded(self.capture, poses, labels, outlook, world, controls)

    def takes(self, count: int, rng: np.random.Generator) -> Samples:
        """`count` takes of TAKE frames."""
        encoder, trajectory = self.capture.encoder, Trajectory(self.handling, World(), count)
        names = [Gait(gait).name.lower() for gait in (*encoder.gaits, *[Gait.JUMP] * encoder.jumps)]
        stick = random_stick(rng, count, self.speeds, names, strafing=0.3)
        commands = [unpack(command, count) for command in islice(stick, TAKE)]
        outlooks = [trajectory.advance(*command) for command in commands]
        columns = [np.stack([getattr(each, field.name) for each in outlooks], axis=1) for field in fields(Outlook)]
        jumps = np.stack([gait == Gait.JUMP for *_, gait in commands], axis=1)
        parts = []
        for who in range(count):
            world = random_patch(rng, PATCH_METRES) if rng.random() < self.uneven_share else World()
            take = self.take(Outlook(*(column[who] for column in columns)), jumps[who], world, rng)
            parts.append(take.first(TAKE - FPS))  # the last second was cast with no future to fit
        return joined(parts)
