"""One creature that looks for food, and learns both what to do and how to do it."""

from dataclasses import replace

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats

from .conduct import headings
from .creature import Creature
from .decisions import Decisions
from .herd import Herd
from .senses import CHOICES, RULE, senses
from .sequences import FALL, TOKEN, Sequences, rewards
from .tokens import LEFT, RIGHT, STAY, towards

MANNERS = {"rule": 0, "learning": RULE, "both": CHOICES}  # and the choices that its decision maker has
SLACK = np.radians(25)
CURIOSITY = 0.1  # the share of motions that are tried rather than the best known
EAGERNESS, FAIR_TURN = 0.8, 0.6  # the same for a turn, until its best earns so much
LOST = 1.6  # times the meadow's radius, at which one that cannot turn back is carried to the rim
BITE, STRETCH = 0.6, 1.25  # lengths from its middle, and times its own height, within which it can eat


class Forager:
    """The rule is to go to the nearest food, whether or not that is within reach."""

    def __init__(
        self, creature: Creature, manner: str, rng: np.random.Generator, place: Floats, heading: float
    ) -> None:
        self._born, self.anatomy, self._rng = creature, creature.anatomy, rng
        self.herd, self._sequences = Herd(creature, 1), Sequences(creature, rng)
        self.herd.stand(np.arange(1), place[None], np.array([heading]))
        self._decisions = Decisions(MANNERS[manner], rng, creature.decisions) if MANNERS[manner] else None
        self.meals = self.falls = self._frames = self._held = 0
        self._arm, self._before, self._played = self._sequences.best(STAY), heading, list[tuple[Floats, Floats]]()
        self._chosen: tuple[Floats, int, int] | None = None  # what it saw and chose, and its meals until then
        self._middle = np.array([0, np.mean([self.anatomy.spans[..., 2].min(), self.anatomy.spans[..., 2].max()])])

    @property
    def creature(self) -> Creature:
        """With what it has learned."""
        weights = self._decisions.weights() if self._decisions else self._born.decisions
        return replace(self._born, motions=self._sequences.motions, decisions=weights)

    def advance(self, frames: int, food: Floats, radius: float) -> tuple[Floats, Floats]:
        """`frames` divides a TOKEN, and `food` is (count, 3). Outside the `radius`, it is sent back to the middle.

        Gives its coordinates (frames, ...), and how near it came to each food: under 1 is near enough to eat.
        """
        reachable = food[:, 1] <= STRETCH * self.anatomy.top
        if self._frames % TOKEN == 0:
            if np.hypot(*(place := self.herd.position)[0]) > LOST * radius:
                self.herd.stand(np.arange(1), rot.unit(place) * radius, np.arctan2(*-place.T))
            self._take_up(self._token(food[:, ::2], reachable, radius))
        was_up = not self.herd.lying[0]
        self._played.append(self.herd.play(self._arm.motion[None], frames))
        self._frames, track = self._frames + frames, self._played[-1][0][0]
        if was_up and self.herd.lying[0]:
            self.falls += 1
            self._arm.pay(FALL)
        middles = track[::6, :3:2] + rot.turn(self._middle, headings(track[::6]))
        nearest = np.sqrt(np.square(food[:, None, ::2] - middles).sum(axis=2).min(axis=1))
        return track, np.where(reachable, nearest / (BITE * self.anatomy.length), np.inf)

    def _token(self, food: Floats, reachable: np.ndarray, radius: float) -> int:
        heading = self.herd.heading[0]
        place = self.herd.position[0] + rot.turn(self._middle, heading)
        ways, choice = (food - place) / self.anatomy.length, RULE
        strayed = np.hypot(*place) > radius
        if self._decisions:
            seen = senses(ways, reachable, heading, self._arm.token)
            if self._chosen:
                self._decisions.learn(*self._chosen[:2], self.meals - self._chosen[2], seen)
            choice = self._decisions.choose(seen)
            self._chosen = None if strayed else (seen, choice, self.meals)
        if strayed or choice == RULE:
            return int(towards(-place if strayed else ways[np.hypot(*ways.T).argmin()], heading, SLACK))
        return choice

    def _take_up(self, token: int) -> None:
        """As in practice, a motion is paid for its second token."""
        self._held, heading = self._held + 1, self.herd.heading[0]
        if self._held == 2 and not self.herd.lying[0] and self._played:
            track, targets = (np.hstack(part) for part in zip(*self._played, strict=True))
            turn = np.array([heading - self._before])
            self._arm.pay(rewards(self._born, np.array([self._arm.token]), turn, track, targets)[0])
        if token != self._arm.token or self._held >= 2:
            self._arm, self._held = self._sequences.best(token), 0
            clumsy = token in (LEFT, RIGHT) and self._arm.bound(-1) < FAIR_TURN
            if self._rng.random() < (EAGERNESS if clumsy else CURIOSITY):
                self._arm = self._sequences.explore(token)
        self._before, self._played = heading, []
