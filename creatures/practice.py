"""Finding a creature's motions before it is let loose, with many bodies pulling the bandits' arms side by side."""

from dataclasses import replace

import numpy as np

from mocap.arrays import Floats, Ints
from physics.simulation import processors

from .conduct import went_down
from .creature import Creature
from .fitness import jolts
from .herd import Herd
from .sequences import FALL, TOKEN, Sequences, rewards
from .tokens import AHEAD, LEFT, RIGHT, STAY, TOKENS
from .variations import mirrored

PUPILS, ROUNDS, SHARES = 32, 48, (0.06, 0.45, 0.45, 0.04)  # bodies, pulls by each, and the pulls' shares by token
FINALISTS, SIZES = 4, (1, 0.8, 0.6, 0.4)  # of a turn's best arms, each at these shares of its change to the gait
DISGRACE = -25.0  # a finalist's fall: one in twenty pulls outweighs any turn


def practised(creature: Creature) -> Creature:
    """With a motion for each token. If it had none, this takes ten or twenty seconds."""
    if creature.motions is not None:
        return creature
    rng, herd = np.random.default_rng(0), Herd(creature, PUPILS, processors())
    sequences = Sequences(creature, rng)
    for _ in range(ROUNDS):
        tokens = rng.choice(len(TOKENS), PUPILS, p=SHARES)
        arms = [sequences.explore(token) for token in tokens]
        paid = _pull(creature, herd, tokens, np.array([arm.motion for arm in arms]), 2, rng)
        for arm, reward in zip(arms, paid, strict=True):
            arm.pay(reward)
        fallen = np.flatnonzero(paid == FALL)
        herd.stand(fallen, herd.position[fallen], herd.heading[fallen])
    motions, gait = sequences.motions, sequences.plain[AHEAD]
    for token in (LEFT, RIGHT):
        finalists = [gait + size * away for away in sequences.good_changes(token)[:FINALISTS] for size in SIZES]
        motions[token] = _proven(creature, herd, token, np.array(finalists), motions, rng)
    return replace(creature, motions=motions.round(3))


def _pull(creature: Creature, herd: Herd, tokens: Ints, motions: Floats, held: int, rng: np.random.Generator) -> Floats:
    """Each is `held` for so many tokens, with jolts, and paid for the last, as the first shows the motion before it."""
    fell = np.zeros(PUPILS, bool)
    for _ in range(held):
        herd.troop.jolt(jolts(creature.anatomy, rng, PUPILS))
        before, played = herd.heading, herd.play(motions, TOKEN)
        fell |= went_down(creature.anatomy, played[0])
    return np.where(fell, FALL, rewards(creature, tokens, herd.heading - before, *played))


def _proven(
    creature: Creature, herd: Herd, token: int, finalists: Floats, motions: Floats, rng: np.random.Generator
) -> Floats:
    """Successive halving, with longer pulls that begin and end in other motions: a short one hides a slow fall."""
    totals, tokens = np.zeros(len(finalists)), np.full(PUPILS, token)
    anatomy, gait = creature.anatomy, motions[AHEAD]
    while len(finalists) > 1:
        herd.stand(np.arange(PUPILS), np.zeros((PUPILS, 2)), np.zeros(PUPILS))
        herd.troop.strides[:], tried = rng.random(PUPILS), np.arange(PUPILS) % len(finalists)
        others = np.array(
            [[*motions[[AHEAD, STAY]], mirrored(anatomy, each - gait, gait) + gait] for each in finalists]
        )
        herd.play(others[tried, rng.integers(3, size=PUPILS)], TOKEN)
        paid = _pull(creature, herd, tokens, finalists[tried], 4, rng)
        track = herd.play(others[tried, rng.integers(3, size=PUPILS)], 2 * TOKEN)[0]
        paid[(paid == FALL) | went_down(anatomy, track)] = DISGRACE
        totals += np.bincount(tried, paid) / np.bincount(tried) / len(finalists)
        kept = np.argsort(-totals)[: len(finalists) // 2]
        finalists, totals = finalists[kept], totals[kept]
    return finalists[0]
