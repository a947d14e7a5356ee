"""The sequence maker (Ogaki and Nakamura 2018): a bandit for each token, whose arms are motions.

New arms are variations of the best one, and the first is the evolved gait.
"""

from dataclasses import dataclass

import numpy as np

from mocap.arrays import Floats, Ints
from mocap.clip import FPS

from .conduct import conduct
from .creature import Creature
from .genome import motions_of
from .species import WEIGHTS
from .tokens import AHEAD, LEFT, RIGHT, STAY, TOKENS
from .variations import change, mirrored, possible

TOKEN = FPS  # frames that a token lasts
ARMS, PARENTS = 8, 5  # kept for a token, and the best of them, which new ones are made from
NOVELTY = 0.7  # the share of exploring pulls that are of new arms
DOUBT, KNOWN = 0.15, 40  # a reward's usual error, and the pulls that an evolved or stored motion is trusted for
SUSPICION = 1.0  # falls that are held against an arm before it is relied on, as a few pulls cannot show it safe
FALL, FAULTS = -5.0, 0.8  # a fall's reward, and the share of the fitness's faults that count against a motion
UNSTEADY = 2.0  # a further weight on staggering, which warns of a fall that one token is too short to show
SHARPEST = 0.12  # radians a beat; a faster turn earns no more
STRAYING = (4.0, 0.4, 0.4, 4.0)  # by token: the cost of departing from the gait or the stand, in the muscles' ranges


@dataclass(eq=False)
class Arm:
    token: int
    motion: Floats
    cost: float
    trust: int = 0
    total: float = 0.0
    pulls: int = 0
    falls: int = 0

    def bound(self, side: int) -> float:
        """Its worth, at the top (1) or the bottom (-1) of what is likely. It has none before it is pulled."""
        if not self.pulls:
            return -np.inf
        known = self.pulls + self.trust
        mean = self.total / max(self.pulls - self.falls, 1) + FALL * self.falls / known
        return mean - self.cost + side * DOUBT / known**0.5

    @property
    def assured(self) -> float:
        return self.bound(-1) + FALL * SUSPICION / (self.pulls + self.trust + 1)

    def pay(self, reward: float) -> None:
        fell = reward == FALL
        self.total, self.pulls, self.falls = self.total + reward * (not fell), self.pulls + 1, self.falls + int(fell)


class Sequences:
    def __init__(self, creature: Creature, rng: np.random.Generator) -> None:
        self._anatomy, self._rng = creature.anatomy, rng
        self.plain = motions_of(creature.anatomy, creature.genes) * (np.arange(len(TOKENS)) != STAY)[:, None, None]
        motions = self.plain if creature.motions is None else creature.motions
        self._arms = [[self._arm(token, motion)] for token, motion in enumerate(motions)]
        for token in (AHEAD, STAY) if creature.motions is None else range(len(TOKENS)):
            self._arms[token][0].trust = KNOWN

    def _arm(self, token: int, motion: Floats) -> Arm:
        away = (motion - self.plain[token]) / np.ptp(self._anatomy.ranges, axis=1)[:, None]
        return Arm(token, motion, STRAYING[token] * float(np.sqrt(np.square(away).sum(axis=1).mean())))

    @property
    def motions(self) -> Floats:
        return np.array([self.best(token).motion for token in range(len(TOKENS))])

    def best(self, token: int) -> Arm:
        return max(self._arms[token], key=lambda arm: arm.assured)

    def explore(self, token: int) -> Arm:
        """A new arm, the one that might be best, or the challenger: the surest of those that might beat the best."""
        arms, best, draw = self._arms[token], self.best(token), self._rng.random()
        if best.pulls < 2:
            return best
        hopefuls = [arm for arm in arms if arm is not best and arm.bound(1) > best.bound(1)]
        challenger = max(hopefuls, key=lambda arm: arm.assured, default=best)
        if draw >= NOVELTY:
            return challenger if draw > (1 + NOVELTY) / 2 else max(arms, key=lambda arm: arm.bound(1))
        kept = arms[0], best, challenger, max(arms, key=lambda arm: arm.pulls * (arm.falls == 0))
        others = [arm for arm in arms if arm not in kept and (arm.pulls or len(arms) > 4 * ARMS)]
        if len(arms) >= ARMS and others:
            arms.remove(min(others, key=lambda arm: arm.bound(1)))
        arms.append(self._arm(token, possible(self._anatomy, self._variation(token))))
        return arms[-1]

    def good_changes(self, token: int) -> list[Floats]:
        """How its arms depart from the plain motion, the surely best first. A turn also learns from the other."""
        anatomy, plain = self._anatomy, self.plain[token]
        known = [(arm.bound(-1), arm.motion - plain) for arm in self._arms[token]]
        if token in (LEFT, RIGHT):
            others = self._arms[LEFT + RIGHT - token]
            known += [(arm.bound(-1), mirrored(anatomy, arm.motion - plain, plain)) for arm in others]
        return [away for _, away in sorted(known, key=lambda each: -each[0])]

    def _variation(self, token: int) -> Floats:
        """The mean of a few good arms, which evens out their luck, with a change."""
        rng, known = self._rng, self.good_changes(token)[:PARENTS]
        away = np.mean([each for each in known if rng.random() < 0.5] or known[:1], axis=0) * rng.uniform(0.8, 1.3)
        lopsided = token in (LEFT, RIGHT) and rng.random() < 0.8
        size = rng.uniform(0.2, 1) * (1 if lopsided else 0.4)
        motion = self.plain[token] + away + size * change(self._anatomy, self.plain[AHEAD], rng, lopsided)
        motion[:, 1:] *= token != STAY
        return motion


def rewards(creature: Creature, tokens: Ints, turns: Floats, track: Floats, targets: Floats) -> Floats:
    """(count,) for a TOKEN of motion, in which the headings changed by `turns`."""
    anatomy, weights = creature.anatomy, WEIGHTS | creature.anatomy.species.weights
    seen = conduct(anatomy, np.full(len(track), creature.tempo), track, targets)
    speed, turn = seen.terms["speed"], turns * anatomy.beat * FPS / TOKEN
    earned = np.empty((len(TOKENS), len(tokens)))
    earned[AHEAD], earned[STAY] = 1.5 * speed - 3 * np.abs(turn), -3 * (np.abs(speed) + np.abs(turn))
    earned[[LEFT, RIGHT]] = 1.5 * np.minimum(np.array([turn, -turn]) / SHARPEST, 1) - 0.2 * np.abs(speed)
    faults = FAULTS * sum(weights[name] * values for name, values in seen.terms.items() if name != "speed")
    found = np.choose(tokens, earned) - faults - UNSTEADY * seen.terms["staggering"]
    return np.where(seen.fell, FALL, np.maximum(found, -1))
