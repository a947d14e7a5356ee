"""One creature that looks for food, and learns both what to do and how to do it."""

from dataclasses import replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from physanim.creatures.body.measures import headings
from physanim.creatures.body.respawning import RespawningBodies
from physanim.creatures.creature import Creature

from .dqn import DQN
from .observations import ACTIONS, RULE, observe
from .sequence_maker import REWARDS, SequenceMaker, rewards
from .tokens import LEFT, RIGHT, STAY, TOKEN_FRAMES, towards

MODES = {"rule": 0, "learning": RULE, "both": ACTIONS}  # and the actions that its DQN has
RULE_TOLERANCE = np.radians(25)  # off course, within which the rule goes ahead
TURN_EXPLORATION, GOOD_TURN = 0.8, 0.6  # the share of turns that explore, until the best earns so much
OUT_OF_BOUNDS = 1.6  # times the field's radius, at which one that cannot turn back is carried to the rim
REACH, REACH_UP = 0.6, 1.25  # lengths from its middle, and times its own height, within which it can eat


class Forager:
    """The rule is to go to the nearest food, whether or not that is within reach.

    Unless it `senses_reach`, its network sees all food alike too.
    """

    def __init__(
        self,
        creature: Creature,
        mode: str,
        rng: np.random.Generator,
        place: Floats,
        heading: float,
        senses_reach: bool = True,
    ) -> None:
        self.anatomy = creature.anatomy
        self.body = RespawningBodies(creature.anatomy, creature.tempo, 1)
        self.body.stand(np.arange(1), place[None], np.array([heading]))
        self.meals = 0
        self.falls = 0
        self._original = creature
        self._rng = rng
        self._senses_reach = senses_reach
        self._maker = SequenceMaker(creature, rng)
        self._dqn = DQN(MODES[mode], rng, creature.q_network) if MODES[mode] else None
        self._frames = 0
        self._arm = self._maker.best(STAY)
        self._held = 0  # tokens for which that has been played
        self._heading_before = heading  # at the start of this token
        self._played: list[tuple[Floats, Floats]] = []  # since then
        self._last_decision: tuple[Floats, int, int] | None = None  # its observation and action, and the meals by then
        along = self.anatomy.limbs.spans[..., 2]
        self._middle = np.array([0, np.mean([along.min(), along.max()])])

    @property
    def creature(self) -> Creature:
        """With what it has learned."""
        network = self._dqn.network() if self._dqn else self._original.q_network
        return replace(self._original, motions=self._maker.motions, q_network=network)

    def advance(self, frames: int, food: Floats, radius: float) -> tuple[Floats, Floats]:
        """`frames` divides TOKEN_FRAMES, and `food` is (count, 3). Outside the `radius`, it is sent back to the middle.

        Gives its coordinates (frames, ...), and how near it came to each food: under 1 is near enough to eat.
        """
        reachable = food[:, 1] <= REACH_UP * self.anatomy.top
        if self._frames % TOKEN_FRAMES == 0:
            if np.hypot(*(place := self.body.position)[0]) > OUT_OF_BOUNDS * radius:
                self.body.stand(np.arange(1), rot.unit(place) * radius, np.arctan2(*-place.T))
            self._begin_token(self._choose_token(food[:, ::2], reachable | (not self._senses_reach), radius))
        was_up = not self.body.frames_down[0]
        self._played.append(self.body.play(self._arm.motion[None], frames))
        self._frames += frames
        if was_up and self.body.frames_down[0]:
            self.falls += 1
            self._arm.update(REWARDS.fall)
        track = self._played[-1][0][0]
        middles = track[::6, :3:2] + rot.turn(self._middle, headings(track[::6]))
        nearest = np.sqrt(np.square(food[:, None, ::2] - middles).sum(axis=2).min(axis=1))
        return track, np.where(reachable, nearest / (REACH * self.anatomy.length), np.inf)

    def _choose_token(self, food: Floats, reachable: np.ndarray, radius: float) -> int:
        heading = self.body.heading[0]
        place = self.body.position[0] + rot.turn(self._middle, heading)
        offsets = (food - place) / self.anatomy.length
        outside = np.hypot(*place) > radius
        action = RULE
        if self._dqn:
            observation = observe(self._dqn.parameters, offsets, reachable, heading, self._arm.token)
            if self._last_decision:
                earlier, taken, meals = self._last_decision
                self._dqn.learn(earlier, taken, self.meals - meals, observation)
            action = self._dqn.act(observation)
            self._last_decision = None if outside else (observation, action, self.meals)
        if outside or action == RULE:
            return int(towards(-place if outside else offsets[np.hypot(*offsets.T).argmin()], heading, RULE_TOLERANCE))
        return action

    def _begin_token(self, token: int) -> None:
        """As in practice, a motion is rewarded for its second token."""
        self._held += 1
        heading = self.body.heading[0]
        if self._held == 2 and not self.body.frames_down[0] and self._played:
            track, targets = (np.hstack(part) for part in zip(*self._played, strict=True))
            turn = np.array([heading - self._heading_before])
            self._arm.update(rewards(self._original, np.array([self._arm.token]), turn, track, targets)[0])
        if token != self._arm.token or self._held >= 2:
            self._arm = self._maker.best(token)
            self._held = 0
            poor_turn = token in (LEFT, RIGHT) and self._arm.lower_bound < GOOD_TURN
            if self._rng.random() < (TURN_EXPLORATION if poor_turn else self._maker.search.exploration):
                self._arm = self._maker.explore(token)
        self._heading_before = heading
        self._played = []
