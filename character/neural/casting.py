"""Choosing recorded steps for a given root: one after another, each the best fit to what the root does next."""

from dataclasses import dataclass

import numpy as np

from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS, STEPPING, Gait
from mocap.gaits import GRAVITY

from .capture import Capture
from .features import JUMP_SECONDS
from .postures import RECOVERY, Postures
from .steps import Steps, travel_of

# What each of these costs 1: a change of pace, as a log ratio; metres of stride in leg lengths, at rest and for
# each m/s; radians of turn; metres of rise; and leg lengths between the pose left and the pose joined.
PACE, RUNNING_PACE = 0.11, 0.07
STRIDE, STRIDE_BY_SPEED, TURN, RISE, JOIN = 0.02, 0.095, 0.22, 0.14, 0.24
QUICKENING, CLIMB = 0.17, 0.12  # m/s gained or lost over a step, and leg lengths risen or fallen in it
DAWDLING = 0.2  # seconds of a step spent with all feet down
# A step quicker than BRISK times sqrt(leg length / gravity) costs 1 for each SCURRYING share. People patter into sharp
# turns, and a network with no phase that has seen much of that may never settle back into its stride.
BRISK, SCURRYING = 1.15, 0.07
ODDNESS, WRONG_GAIT, CHANCE = 0.7, 12.0, 0.3
STIRRING = 0.075  # m/s, with turning counted in; a root that moves less than this is stood on


@dataclass(frozen=True)
class Piece:
    """The capture's frames `first` to `last`, played over `frames`. A stand has no capture, and `first` is -1."""

    frames: int
    first: float = -1
    last: float = -1
    leg: int = -1  # the one that lands at its end, if it is a step
    jump: bool = False
    size: float = 1  # as in Steps


class Casting:
    def __init__(self, capture: Capture, steps: Steps, postures: Postures, lead_by_side: bool) -> None:
        """With `lead_by_side` the first step from a stand is the left foot's, unless the move is to the right.
        Without, the feet keep their turn across a stand, which only a network with a phase can remember.
        """
        self._capture, self._steps, self._postures, self._lead_by_side = capture, steps, postures, lead_by_side
        self._stand = np.r_[capture.landmarks_of(postures.stand).ravel(), np.full(capture.contacts.shape[1], 0.3)]
        lengths = steps.stop - steps.start
        shortest, longest = np.percentile(lengths, [3, 90]) * [0.85, 1]
        self._frames = np.unique(np.geomspace(max(shortest, 3), longest, 22).round().astype(int))
        self._sides = [np.flatnonzero(steps.leg == leg) for leg in (0, 1)]
        self._alternates = len(self._sides[0]) > 0
        pace = np.log(self._frames[:, None] / lengths) / np.where(steps.gait == Gait.RUN, RUNNING_PACE, PACE)
        # Slow steps are hurried more readily than quick ones are slowed, which would look like floating.
        pace *= np.where((pace < 0) & (lengths > np.median(lengths)), 0.6, 1)
        resting = np.cumsum(np.r_[0, capture.contacts.all(axis=1)])
        waits = resting[steps.stop] - resting[steps.start]
        dawdling = waits * self._frames[:, None] / lengths / (DAWDLING * FPS)
        brisk = BRISK * np.sqrt(capture.encoder.legs.length / GRAVITY) * FPS
        scurrying = np.maximum(brisk / self._frames[:, None] - 1, 0) / SCURRYING
        own = (pace**2 + dawdling**4 + scurrying**2 + ODDNESS * steps.oddness**2).astype(np.float32)
        self._own_cost = [np.ascontiguousarray(own[:, side]) for side in self._sides]
        travel = steps.travel.reshape(len(steps), -1).astype(np.float32)
        self._travel = [np.c_[travel[side], travel[side] ** 2].T.copy() for side in self._sides]
        self._openings = [self._joints(steps.start[side], steps.size[side, None]) for side in self._sides]

    def _joints(self, frames: Ints | int, size: Floats | float) -> Floats:
        """What must agree where two pieces meet."""
        landmarks = self._capture.landmarks.reshape(len(self._capture.landmarks), -1)
        stand = self._stand[: landmarks.shape[1]]
        return np.concatenate(
            [stand + size * (landmarks[frames] - stand), 0.3 * self._capture.contacts[frames]], axis=-1
        )

    def _step(self, root: Floats, now: int, leg: int, left: Floats, asked: Floats, rng: np.random.Generator) -> Piece:
        steps, side, leg_length = self._steps, self._sides[leg], self._capture.encoder.legs.length
        wanted = travel_of(root, np.full(len(self._frames), now), self._frames)
        speed = np.hypot(*wanted[:, 1, :2].T).mean() * FPS / self._frames.mean()
        stride = STRIDE * leg_length + STRIDE_BY_SPEED * speed
        # Misses are weighed by the second; else the shortest step, which has least time to go wrong, always wins.
        by_mark = np.outer([1, 1, 0.3], np.array([0.75 * stride, stride, TURN, RISE]) ** -2).ravel()
        weights = np.outer((FPS / 2 / self._frames) ** 2, by_mark)
        # Steps that speed up or brake lean, so a steady root must not get them; one that lurches takes what there is.
        lurch = QUICKENING + 0.6 * np.hypot(*wanted[:, -1, :2].T).mean()
        weights = np.c_[weights, np.tile([(3 * lurch) ** -2, lurch**-2, 0, 0], (len(weights), 1))]
        climb = (wanted[:, 1, 3] / (CLIMB * leg_length)) ** 2  # steep ground is taken in shorter steps
        wanted = wanted.reshape(len(wanted), -1)
        cost = np.c_[-2 * wanted * weights, weights].astype(np.float32) @ self._travel[leg]
        cost += self._own_cost[leg] + (climb + (wanted**2 * weights).sum(axis=1)).astype(np.float32)[:, None]
        others = np.square(self._openings[leg] - left).sum(axis=1) / JOIN**2 - CHANCE * rng.gumbel(size=len(side))
        others -= WRONG_GAIT * asked[steps.gait[side]]
        row, column = np.unravel_index((cost + others.astype(np.float32)).argmin(), cost.shape)
        step = int(side[column])
        return Piece(int(self._frames[row]), steps.start[step], steps.stop[step], leg, size=steps.size[step])

    def _jump(self, leg: int, standing: bool, stirring: Bools) -> Piece:
        leaps, on_the_spot = self._postures.leaps, self._postures.standing_jump
        if not (standing and on_the_spot):
            return Piece(leaps[leg][1] - leaps[leg][0], *leaps[leg], leg, jump=True)
        first, last = on_the_spot
        landed = last - first - RECOVERY + 5
        frames = landed + int(np.r_[stirring[landed : last - first], True].argmax())
        return Piece(frames, first, first + frames, jump=True)

    def cast(self, root: Floats, moves: Floats, gaits: Floats, jump: Bools, rng: np.random.Generator) -> list[Piece]:
        """Pieces that cover `root` (frames, 4), given the outlook's `moves` and `gaits` and when a jump is wanted."""
        now_or_soon = np.maximum(np.abs(moves[:, 0]), np.abs(moves[:, 2]) / 0.35)
        stirring = np.hypot(now_or_soon[:, 0], now_or_soon[:, 1]) + 0.3 * now_or_soon[:, 2] > STIRRING
        asked = gaits * np.isin(np.arange(len(Gait)), STEPPING)
        pieces, now, leg, may_jump = [Piece(2)], 2, int(rng.integers(2) or not self._alternates), 0
        while now < len(root) - 1:
            standing, piece = pieces[-1].leg < 0, None
            if standing and self._lead_by_side and self._alternates:
                aside = travel_of(root, np.array(now), np.array(FPS // 2))[1]
                leg = int(aside[0] + 0.3 * aside[2] < -0.4 * abs(aside[1]))
            if jump[now] and now >= may_jump:
                piece, may_jump = self._jump(leg, standing, stirring[now:]), now + round(JUMP_SECONDS * FPS)
            if piece is None and stirring[now]:
                left = self._stand if pieces[-1].first < 0 else self._joints(int(pieces[-1].last), pieces[-1].size)
                piece = self._step(root, now, leg, left, asked[min(now + 10, len(root) - 1)], rng)
            if piece is None:
                wakes = stirring[now + 1 :] | (jump[now + 1 :] & (np.arange(now + 1, len(root)) >= may_jump))
                piece = Piece(1 + int(np.r_[wakes, True].argmax()))
            pieces.append(piece)
            now, leg = now + piece.frames, 1 - leg if piece.leg >= 0 and self._alternates else leg
        return [*pieces, Piece(1)]
