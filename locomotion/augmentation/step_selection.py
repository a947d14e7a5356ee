"""Choosing recorded steps for a given root: one after another, each the best fit to what the root does next."""

from dataclasses import dataclass, replace

import numpy as np

from locomotion.features.encoder import Encoder
from locomotion.trajectory import FutureTrajectory
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, GRAVITY, STEPPING, Gait

from .encoded_frames import EncodedFrames
from .jumping import JumpTiming
from .postures import Postures
from .step_library import RootAhead, StepLibrary, travel_of

# What each of these costs 1: a change of pace, as a log ratio; metres of stride in leg lengths, at rest and for
# each m/s; radians of turn; metres of rise; and leg lengths between the pose left and the pose joined.
PACE, RUNNING_PACE, LOOP_PACE = 0.11, 0.07, 0.45
STRIDE, STRIDE_BY_SPEED, TURN, RISE, JOIN = 0.02, 0.095, 0.22, 0.14, 0.24
SPEED_CHANGE, CLIMB = 0.17, 0.12  # m/s gained or lost over a step, and leg lengths risen or fallen in it
DOUBLE_SUPPORT = 0.2  # seconds of a step spent with all feet down
# A step shorter than SHORT_STEP times sqrt(leg length / gravity) costs 1 for each SHORTER share. People take very quick
# steps into sharp turns, and a network with no phase that has seen many of those may never settle back into its stride.
SHORT_STEP, SHORTER = 1.15, 0.07
HURRYING = 0.6  # of the cost of pace, for a slow step that is sped up; a quick one slowed would look like floating
CONTACT_SCALE = 0.3  # leg lengths that a contact counts as in a join
OUTLIER_WEIGHT, ASKED_GAIT_BONUS, NOISE = 0.7, 12.0, 0.3
OTHER_STYLE, OTHER_POSTURE = 12.0, 25.0  # for a step that is borrowed from another style; and a crouching one, upright
LOOP_SHRINKING, LOOP_JOIN = 0.3, 0.15  # the share of a loop's size whose loss costs 1; and of the cost of its joins
LOW_AMPLITUDE_WEIGHT = 6.0
SHRUNK = 1.5  # for a captured step that is not at its own size
OTHER_SPEED = 6.0  # for a loop other than the one whose own speed is nearest, or a walk that is too fast, unasked
TOO_FAST = 0.1  # the share past its limit for which such a walk costs as much again
SLOW_MOTION = 0.25  # in place of LOOP_PACE, for a loop with a flight in it that is slowed
LOOP_DURATIONS = (0.6, 1.5)  # of its steps' own
MOVING_SPEED = 0.075  # m/s, with turning counted in; a root that moves less than this is stood on
SOON = 0.35  # seconds ahead at which a root that will move counts as moving
STYLE_DRAW = (0.15, 0.85)  # each step of a blend takes a style at random, but not one whose share is slight
PUSHING, MOST_HURRIED = 4, 0.5  # frames on the foot that a jump leaves from; and of the step before it
LEAST_GAIT_SHARE, OWN_SPEEDS = 0.1, 1.2  # of a style's steps, for it to have a gait; and how far past its own it goes
FIRST_STEP, SHORT_FIRST_STEP = 0.4, 0.03  # leg lengths that a root goes in its first step; and a lack that costs 1
SLOWEST_FIRST_STEP = 0.62 * FPS
DURATIONS = 22  # that are tried for each step


@dataclass(frozen=True)
class Segment:
    """The capture's frames `first` to `last`, played over `frames`. A stand has no capture, and `first` is -1."""

    frames: int
    first: float = -1
    last: float = -1
    leg: int = -1  # the one that lands at its end, if it is a step
    airborne: bool = False
    size: float = 1  # these two are as in StepLibrary
    style: int = 0


class StepSelector:
    def __init__(self, table: EncodedFrames, steps: StepLibrary, postures: Postures, lead_by_side: bool) -> None:
        """With `lead_by_side` the first step from a stand is the left foot's, unless the move is to the right.

        Without, the feet keep their turn across a stand, which only a network with a phase can remember.
        """
        self._table = table
        self._steps = steps
        self._postures = postures
        self._lead_by_side = lead_by_side
        self._stand = np.r_[table.landmarks_of(postures.stand).ravel(), np.full(table.contacts.shape[1], CONTACT_SCALE)]
        lengths = steps.stop - steps.start
        shortest, longest = np.percentile(lengths, [3, 90]) * [0.85, 1]
        for style in np.unique(steps.style):
            usual = np.median(lengths[steps.style == style])
            shortest, longest = min(shortest, 0.85 * usual), max(longest, usual)
        if steps.keyed.any():
            shortest = min(shortest, LOOP_DURATIONS[0] * lengths[steps.keyed].min())
            longest = max(longest, LOOP_DURATIONS[1] * lengths[steps.keyed].max())
        self._frames = np.unique(np.geomspace(max(shortest, 3), longest, DURATIONS).round().astype(int))
        # Four legs step in whole strides, and over a long one any miss leaves a paw out of reach.
        self._longest_weighed = FPS // 2 if len(table.legs.each) == 4 else self._frames[-1]
        self._sides = [np.flatnonzero(steps.leg == leg) for leg in (0, 1)]
        self._alternates = len(self._sides[0]) > 0
        self._ranges = [self._range_of(style) for style in range(len(table.styles))]
        own = self._own_costs()
        self._own_cost = [np.ascontiguousarray(own[:, side]) for side in self._sides]
        travel = steps.travel.reshape(len(steps), -1).astype(np.float32)
        self._travel = [np.c_[travel[side], travel[side] ** 2].T.copy() for side in self._sides]
        self._openings = [self._join_features(steps.start[side], steps.size[side, None]) for side in self._sides]

    def _range_of(self, style: int) -> tuple[set[int], float, float]:
        """The gaits that a style has, and the speeds between which it keeps to them."""
        own = (self._steps.style == style) & (self._steps.size == 1)
        if not own.any():
            return set(), 0, 0
        slowest, fastest = np.percentile(np.hypot(*self._steps.velocity[own].T), [10, 90])
        gaits = np.flatnonzero(np.bincount(self._steps.gait[own]) >= LEAST_GAIT_SHARE * own.sum())
        return set(gaits.tolist()) if style else set(STEPPING), slowest / OWN_SPEEDS, fastest * OWN_SPEEDS

    def _own_costs(self) -> Floats:
        """(durations, steps): the part of the cost that does not depend on the root."""
        steps, durations = self._steps, self._frames[:, None]
        lengths = steps.stop - steps.start
        pace = np.log(durations / lengths) / np.where(steps.gait == Gait.RUN, RUNNING_PACE, PACE)
        pace *= np.where((pace < 0) & (lengths > np.median(lengths)), HURRYING, 1)
        resting = np.cumsum(np.r_[0, self._table.contacts.all(axis=1)])
        waiting = (resting[steps.stop] - resting[steps.start]) * durations / lengths / (DOUBLE_SUPPORT * FPS)
        short = SHORT_STEP * np.sqrt(self._table.legs.length / GRAVITY) * FPS
        too_short = np.maximum(short / durations - 1, 0) / SHORTER
        plain = (waiting**4 + too_short**2) * (np.array(self._table.styles)[steps.style] == "")
        captured = pace**2 + plain + OUTLIER_WEIGHT * steps.outlier_cost**2 + SHRUNK * (steps.size < 1)
        captured += LOW_AMPLITUDE_WEIGHT * steps.low_amplitude_cost
        floats = (durations > lengths) & ~np.isin(steps.gait, (Gait.WALK, Gait.CROUCH))
        keyed = (np.log(durations / lengths) / np.where(floats, SLOW_MOTION, LOOP_PACE)) ** 2
        keyed += ((1 - steps.size) / LOOP_SHRINKING) ** 2
        beyond = np.maximum(LOOP_DURATIONS[0] * lengths / durations, durations / (LOOP_DURATIONS[1] * lengths))
        keyed += (np.maximum(beyond - 1, 0) / SHORTER) ** 2
        return np.where(steps.keyed, keyed, captured).astype(np.float32)

    def _join_features(self, frames: Ints | int, size: Floats | float) -> Floats:
        """What must agree where two segments meet."""
        landmarks = self._table.landmarks[frames].reshape(*np.shape(frames), 3 * self._table.landmarks.shape[1])
        stand = self._stand[: landmarks.shape[-1]]
        contacts = CONTACT_SCALE * self._table.contacts[frames]
        return np.concatenate([stand + size * (landmarks - stand), contacts], axis=-1)

    def _step(
        self,
        root_ahead: RootAhead,
        now: int,
        leg: int,
        before: Segment,
        asked: Floats,
        style: int,
        rng: np.random.Generator,
    ) -> Segment:
        steps, side, leg_length = self._steps, self._sides[leg], self._table.legs.length
        wanted = travel_of(root_ahead, np.full(len(self._frames), now), self._frames)
        speed = np.hypot(*wanted[:, 1, :2].T).mean() * FPS / self._frames.mean()
        stride = STRIDE * leg_length + STRIDE_BY_SPEED * speed
        # Misses are weighed by the second; else the shortest step, which has least time to go wrong, always wins.
        by_mark = np.outer([1, 1, 0.3], np.array([0.75 * stride, stride, TURN, RISE]) ** -2).ravel()
        weights = np.outer((FPS / 2 / np.minimum(self._frames, self._longest_weighed)) ** 2, by_mark)
        # Steps that speed up or brake lean, so a steady root must not get them; one that lurches takes what there is.
        lurch = SPEED_CHANGE + 0.6 * np.hypot(*wanted[:, -1, :2].T).mean()
        weights = np.c_[weights, np.tile([(3 * lurch) ** -2, lurch**-2, 0, 0], (len(weights), 1))]
        climb = (wanted[:, 1, 3] / (CLIMB * leg_length)) ** 2  # steep ground is taken in shorter steps
        wanted = wanted.reshape(len(wanted), -1)
        cost = np.c_[-2 * wanted * weights, weights].astype(np.float32) @ self._travel[leg]
        cost += self._own_cost[leg] + (climb + (wanted**2 * weights).sum(axis=1)).astype(np.float32)[:, None]

        left = self._stand if before.first < 0 else self._join_features(int(before.last), before.size)
        joins = np.square(self._openings[leg] - left).sum(axis=1) / JOIN**2
        others = np.where(steps.keyed[side], LOOP_JOIN * joins, joins - NOISE * rng.gumbel(size=len(side)))
        others -= ASKED_GAIT_BONUS * asked[steps.gait[side]]
        outside = (speed < steps.speed_bands[side, 0]) | (speed > steps.speed_bands[side, 1])
        too_fast = (1 + (speed / steps.speed_bands[side, 1] - 1) / TOO_FAST) * (1 - asked[steps.gait[side]])
        others += OTHER_SPEED * outside * np.where(steps.keyed[side], 1, too_fast)
        others += OTHER_POSTURE * (steps.gait[side] == Gait.CROUCH) * (asked[Gait.CROUCH] < 0.5)
        if before.first < 0 and self._alternates:
            cost += self._cost_of_starting(root_ahead, now)[:, None]
        rows = cost.argmin(axis=0)
        costs = cost[rows, np.arange(len(side))] + others
        column = (costs + OTHER_STYLE * (steps.style[side] != 0)).argmin()
        if not self._borrows(style, steps.gait[side[column]], speed, asked):
            column = (costs + OTHER_STYLE * (steps.style[side] != style)).argmin()
        step, frames = int(side[column]), int(self._frames[rows[column]])
        return Segment(frames, steps.start[step], steps.stop[step], leg, False, steps.size[step], steps.style[step])

    def _borrows(self, style: int, gait: int, speed: float, asked: Floats) -> bool:
        """Whether a style takes the default's step, of a gait that it lacks and that the speed or the player needs."""
        gaits, slowest, fastest = self._ranges[style]
        return gait in STEPPING and gait not in gaits and (asked[gait] > 0.5 or not slowest < speed < fastest)

    def _cost_of_starting(self, root_ahead: RootAhead, now: int) -> Floats:
        """(durations,). A first step that lands before the root has gone anywhere would be a shuffle on the spot."""
        gone = np.hypot(*travel_of(root_ahead, np.full(len(self._frames), now), self._frames)[:, 1, :2].T)
        wanted = min(FIRST_STEP * self._table.legs.length, gone[self._frames <= SLOWEST_FIRST_STEP].max(initial=0))
        return np.square(np.maximum(wanted - gone, 0) / (SHORT_FIRST_STEP * self._table.legs.length)).astype(np.float32)

    def select(
        self, future: FutureTrajectory, ground: Floats, take_offs: Ints, encoder: Encoder, rng: np.random.Generator
    ) -> list[Segment]:
        """Segments that cover one character's frames, given those at which it leaves the ground."""
        layout, ahead = encoder.layout, np.array(encoder.trajectory.ahead)
        soon = int(np.abs(ahead - SOON).argmin())
        rates = np.maximum(np.abs(future.moves[:, 0]), np.abs(future.moves[:, 1 + soon]) / ahead[soon])
        moving = np.hypot(rates[:, 0], rates[:, 1]) + layout.turn_radius * rates[:, 2] > MOVING_SPEED
        root = np.c_[future.position, future.heading, ground]
        frames = len(root)

        def root_ahead(start: Ints, later: Ints) -> Floats:
            return root[np.minimum(start + later, frames - 1)]

        asked = future.gaits * np.isin(np.arange(len(Gait)), (*STEPPING, Gait.CROUCH))
        styles = np.cumsum(np.c_[1 - future.styles.sum(axis=1), future.styles], axis=1)
        flight = JumpTiming.of(encoder.skeleton).flight
        leg = int(rng.integers(2) or not self._alternates)
        segments, now = [Segment(2)], 2
        while now < frames - 1:
            if segments[-1].leg < 0 and self._lead_by_side and self._alternates:
                aside = travel_of(root_ahead, np.array(now), np.array(FPS // 2))[1]
                leg = int(aside[0] + layout.turn_radius * aside[2] < -0.4 * abs(aside[1]))
            if moving[now]:
                later = min(now + 10, frames - 1)
                style = int((styles[later] > rng.uniform(*STYLE_DRAW)).argmax())
                segment = self._step(root_ahead, now, leg, segments[-1], asked[later], style, rng)
                leg = 1 - leg if self._alternates else leg
            else:
                segment = Segment(1 + int(np.r_[moving[now + 1 :], True].argmax()))
            coming = take_offs[(take_offs > now) & (take_offs <= now + segment.frames)]
            for part in self._jumping(segment, int(coming[0]) - now, flight) if len(coming) else [segment]:
                segments.append(part)
                now += part.frames
        return [*segments, Segment(1)]

    def _jumping(self, segment: Segment, frames: int, flight: int) -> list[Segment]:
        """Its first `frames`, and then the rest of it drawn out over a flight.

        A runner who would be in the air by then hurries the step instead, and jumps from the next one. A phase is
        hard to hurry so, and a network that has one is left to reach down with a foot.
        """
        middle = segment.first + (segment.last - segment.first) * frames / segment.frames
        airborne = segment.leg >= 0 and not self._table.contacts[max(int(middle) - 1, 0) : int(middle) + 1].any()
        if airborne and self._lead_by_side and frames - PUSHING >= MOST_HURRIED * segment.frames:
            return [replace(segment, frames=frames - PUSHING)]
        flying = replace(segment, frames=flight, first=middle, airborne=True)
        return [replace(segment, frames=frames, last=middle), flying]
