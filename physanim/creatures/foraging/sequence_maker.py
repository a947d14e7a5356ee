"""The sequence maker (Ogaki and Nakamura 2018): a bandit for each token, whose arms are motions.

New arms are variations of the best one, and the first is the evolved gait, or the rest pose if there is none.
"""

from dataclasses import dataclass

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS
from physanim.creatures.body.measures import measure_gait
from physanim.creatures.body.species import WEIGHTS
from physanim.creatures.creature import Creature
from physanim.creatures.evolution.genome import AMPLITUDE, motions_of

from .tokens import AHEAD, LEFT, RIGHT, STAY, TOKEN_FRAMES, TOKENS
from .variations import change, clipped, mirrored

ARMS, MOST_ARMS = 8, 32  # kept for a token; and kept while some are yet to be pulled
PARENTS = 5  # the best arms, which new ones are made from
NEW_ARM_SHARE = 0.7  # of exploring pulls
PARENT_SCALES = (0.8, 1.3)  # of the parents' mean change, in a new arm
ASYMMETRIC_SHARE = 0.8  # of a turn's new arms
MUTATION_SIZES = (0.2, 1)  # of a new arm's own change


@dataclass(frozen=True)
class Search:
    """How boldly new motions are tried and adopted."""

    exploration: float  # the share of motions that are tried rather than the best known
    reward_noise: float  # a reward's usual error, which sets the confidence bounds
    prior_pulls: int  # that an evolved or stored motion is trusted for
    prior_falls: float  # held against an arm before it is relied on, as a few pulls cannot show it safe
    change_costs: tuple[float, ...]  # by token: of departing from the gait or the stand, in the muscles' ranges
    symmetric_size: float  # a further factor on a change that is the same on both sides
    faults: float  # the weight of the gait's faults in a reward


WITH_GAIT = Search(0.1, 0.15, 40, 1.0, (4.0, 0.4, 0.4, 4.0), 0.4, 1)
# Standing still has no faults, and would beat every clumsy first step.
WITHOUT_GAIT = Search(0.3, 0.03, 0, 0.03, (0, 0, 0, 4.0), 1.5, 0)


def search_for(creature: Creature) -> Search:
    return WITH_GAIT if creature.genes[AMPLITUDE].any() else WITHOUT_GAIT


@dataclass(frozen=True)
class Rewards:
    """For one token's motion. Speeds and turn rates are in the body's own units."""

    fall: float = -5.0
    least: float = -1.0  # without a fall
    speed: float = 1.5  # for going ahead
    drift: float = 3.0  # against turning then, and against any motion in a stay
    turn: float = 1.5  # at the `sharpest_turn`, and no more beyond
    sharpest_turn: float = 0.12
    turn_speed: float = 0.2  # against speed in a turn
    faults: float = 0.8  # the share of the fitness's penalties that count
    staggering: float = 2.0  # a further weight on that one, which warns of a fall that a token is too short to show


REWARDS = Rewards()


@dataclass(eq=False)
class Arm:
    token: int
    motion: Floats
    cost: float
    search: Search
    prior_pulls: int = 0
    total: float = 0.0
    pulls: int = 0
    falls: int = 0

    def _bound(self, side: int) -> float:
        if not self.pulls:
            return -np.inf
        known = self.pulls + self.prior_pulls
        mean = self.total / max(self.pulls - self.falls, 1) + REWARDS.fall * self.falls / known
        return mean - self.cost + side * self.search.reward_noise / known**0.5

    @property
    def upper_bound(self) -> float:
        """The confidence bound on its reward. It is minus infinity before the first pull, as the lower one is."""
        return self._bound(1)

    @property
    def lower_bound(self) -> float:
        return self._bound(-1)

    @property
    def safe_value(self) -> float:
        return self.lower_bound + REWARDS.fall * self.search.prior_falls / (self.pulls + self.prior_pulls + 1)

    def update(self, reward: float) -> None:
        self.pulls += 1
        if reward == REWARDS.fall:
            self.falls += 1
        else:
            self.total += reward


class SequenceMaker:
    """`plain` (tokens, muscles, TERMS) is the evolved gait for each token that moves, and the rest pose for a stay."""

    def __init__(self, creature: Creature, rng: np.random.Generator) -> None:
        self._anatomy = creature.anatomy
        self._rng = rng
        self.search = search_for(creature)
        self.plain = motions_of(creature.anatomy, creature.genes) * (np.arange(len(TOKENS)) != STAY)[:, None, None]
        motions = self.plain if creature.motions is None else creature.motions
        self._arms = [[self._arm(token, motion)] for token, motion in enumerate(motions)]
        for token in (AHEAD, STAY) if creature.motions is None else range(len(TOKENS)):
            self._arms[token][0].prior_pulls = self.search.prior_pulls

    def _arm(self, token: int, motion: Floats) -> Arm:
        away = (motion - self.plain[token]) / np.ptp(self._anatomy.muscles.ranges, axis=1)[:, None]
        cost = self.search.change_costs[token] * float(np.sqrt(np.square(away).sum(axis=1).mean()))
        return Arm(token, motion, cost, self.search)

    @property
    def motions(self) -> Floats:
        return np.array([self.best(token).motion for token in range(len(TOKENS))])

    def best(self, token: int) -> Arm:
        return max(self._arms[token], key=lambda arm: arm.safe_value)

    def explore(self, token: int) -> Arm:
        """A new arm, the one that might be best, or the challenger: the safest of those that might beat the best."""
        arms = self._arms[token]
        best = self.best(token)
        draw = self._rng.random()
        if best.pulls < 2:
            return best
        candidates = [arm for arm in arms if arm is not best and arm.upper_bound > best.upper_bound]
        challenger = max(candidates, key=lambda arm: arm.safe_value, default=best)
        if draw >= NEW_ARM_SHARE:
            return challenger if draw > (1 + NEW_ARM_SHARE) / 2 else max(arms, key=lambda arm: arm.upper_bound)
        kept = arms[0], best, challenger, max(arms, key=lambda arm: arm.pulls * (arm.falls == 0))
        others = [arm for arm in arms if arm not in kept and (arm.pulls or len(arms) > MOST_ARMS)]
        if len(arms) >= ARMS and others:
            arms.remove(min(others, key=lambda arm: arm.upper_bound))
        arms.append(self._arm(token, clipped(self._anatomy, self._variation(token))))
        return arms[-1]

    def good_changes(self, token: int) -> list[Floats]:
        """How its arms depart from the plain motion, by falling lower bound. A turn also learns from the other."""
        plain = self.plain[token]
        known = [(arm.lower_bound, arm.motion - plain) for arm in self._arms[token]]
        if token in (LEFT, RIGHT):
            others = self._arms[LEFT + RIGHT - token]
            known += [(arm.lower_bound, mirrored(self._anatomy, arm.motion - plain, plain)) for arm in others]
        return [away for _, away in sorted(known, key=lambda each: -each[0])]

    def _variation(self, token: int) -> Floats:
        """The mean of a few good arms, which evens out their luck, with a change."""
        rng = self._rng
        known = self.good_changes(token)[:PARENTS]
        away = np.mean([each for each in known if rng.random() < 0.5] or known[:1], axis=0) * rng.uniform(
            *PARENT_SCALES
        )
        asymmetric = token in (LEFT, RIGHT) and rng.random() < ASYMMETRIC_SHARE
        size = rng.uniform(*MUTATION_SIZES) * (1 if asymmetric else self.search.symmetric_size)
        motion = self.plain[token] + away + size * change(self._anatomy, self.plain[AHEAD], rng, asymmetric)
        motion[:, 1:] *= token != STAY
        return motion


def rewards(creature: Creature, tokens: Ints, turns: Floats, track: Floats, targets: Floats) -> Floats:
    """(count,) for TOKEN_FRAMES of motion, in which the headings changed by `turns`."""
    anatomy = creature.anatomy
    weights = WEIGHTS | anatomy.species.weights
    measured = measure_gait(anatomy, np.full(len(track), creature.tempo), track, targets)
    speed = measured.terms["speed"]
    turn = turns * anatomy.time_unit * FPS / TOKEN_FRAMES
    sharpness = np.minimum(np.array([turn, -turn]) / REWARDS.sharpest_turn, 1)
    progress = np.empty((len(TOKENS), len(tokens)))
    progress[AHEAD] = REWARDS.speed * speed - REWARDS.drift * np.abs(turn)
    progress[STAY] = -REWARDS.drift * (np.abs(speed) + np.abs(turn))
    progress[[LEFT, RIGHT]] = REWARDS.turn * sharpness - REWARDS.turn_speed * np.abs(speed)
    faults = REWARDS.faults * sum(weights[name] * values for name, values in measured.terms.items() if name != "speed")
    faults += REWARDS.staggering * measured.terms["staggering"]
    found = np.choose(tokens, progress) - search_for(creature).faults * faults
    return np.where(measured.fell, REWARDS.fall, np.maximum(found, REWARDS.least))
