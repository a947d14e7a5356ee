"""Finding a creature's first motions, with many bodies pulling the bandits' arms side by side."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from mocap.base.arrays import Floats, Ints
from physanim.creatures.body.measures import fell_during
from physanim.creatures.body.respawning import RespawningBodies
from physanim.creatures.creature import Creature
from physanim.creatures.evolution.fitness import perturbations
from physanim.creatures.evolution.genome import bounds, motions_of
from physanim.engine.simulation import processors

from .sequence_maker import REWARDS, SequenceMaker, rewards
from .tokens import AHEAD, LEFT, RIGHT, STAY, TOKEN_FRAMES, TOKENS
from .variations import mirrored

BODIES, ROUNDS = 32, 48  # and the pulls by each
TOKEN_SHARES = (0.06, 0.45, 0.45, 0.04)  # of the pulls
FINALISTS, SIZES = 4, (1, 0.8, 0.6, 0.4)  # of a turn's best arms, each at these shares of its change to the gait
PULL_TOKENS, FINAL_PULL_TOKENS = 2, 4  # that a pull lasts
FINAL_FALL_REWARD = -25.0  # a fall in one of twenty pulls outweighs any turn


def practised(creature: Creature) -> Creature:
    """With a motion for each token. If it had none, this takes ten or twenty seconds."""
    if creature.motions is not None:
        return creature
    rng = np.random.default_rng(0)
    bodies = RespawningBodies(creature.anatomy, creature.tempo, BODIES, processors())
    maker = SequenceMaker(creature, rng)
    for _ in tqdm(range(ROUNDS), "learning to turn", leave=False, disable=None):
        tokens = rng.choice(len(TOKENS), BODIES, p=TOKEN_SHARES)
        arms = [maker.explore(token) for token in tokens]
        earned = _pull(creature, bodies, tokens, np.array([arm.motion for arm in arms]), PULL_TOKENS, rng)
        for arm, reward in zip(arms, earned, strict=True):
            arm.update(reward)
        down = np.flatnonzero(earned == REWARDS.fall)
        bodies.stand(down, bodies.position[down], bodies.heading[down])
    motions = maker.motions
    for token in (LEFT, RIGHT):
        changes = maker.good_changes(token)[:FINALISTS]
        finalists = np.array([maker.plain[AHEAD] + size * change for change in changes for size in SIZES])
        motions[token] = _successive_halving(creature, bodies, token, finalists, motions, rng)
    return replace(creature, motions=motions.round(3))


def unpractised(creature: Creature) -> Creature:
    """The same body with no gait and nothing learned: every token holds the rest pose, at a middling tempo."""
    anatomy = creature.anatomy
    least, most = bounds(anatomy)
    genes = np.clip(0, least, most)
    genes[0] = (least[0] + most[0]) / 2
    return Creature(anatomy, genes, np.array([motions_of(anatomy, genes)] * len(TOKENS)))


def _pull(
    creature: Creature, bodies: RespawningBodies, tokens: Ints, motions: Floats, held: int, rng: np.random.Generator
) -> Floats:
    """Each is `held` for so many tokens, perturbed, and rewarded for the last, as the first shows the motion before."""
    fell = np.zeros(BODIES, bool)
    for _ in range(held):
        bodies.batch.perturb(perturbations(creature.anatomy, rng, BODIES))
        before = bodies.heading
        track, targets = bodies.play(motions, TOKEN_FRAMES)
        fell |= fell_during(creature.anatomy, track)
    return np.where(fell, REWARDS.fall, rewards(creature, tokens, bodies.heading - before, track, targets))


def _successive_halving(
    creature: Creature,
    bodies: RespawningBodies,
    token: int,
    finalists: Floats,
    motions: Floats,
    rng: np.random.Generator,
) -> Floats:
    """The best finalist, by longer pulls that begin and end in other motions: a short one hides a slow fall."""
    anatomy = creature.anatomy
    gait = motions[AHEAD]
    totals = np.zeros(len(finalists))
    while len(finalists) > 1:
        bodies.stand(np.arange(BODIES), np.zeros((BODIES, 2)), np.zeros(BODIES))
        bodies.batch.phases[:] = rng.random(BODIES)
        tried = np.arange(BODIES) % len(finalists)
        others = np.array(
            [[*motions[[AHEAD, STAY]], mirrored(anatomy, each - gait, gait) + gait] for each in finalists]
        )
        bodies.play(others[tried, rng.integers(3, size=BODIES)], TOKEN_FRAMES)
        earned = _pull(creature, bodies, np.full(BODIES, token), finalists[tried], FINAL_PULL_TOKENS, rng)
        track = bodies.play(others[tried, rng.integers(3, size=BODIES)], 2 * TOKEN_FRAMES)[0]
        earned[(earned == REWARDS.fall) | fell_during(anatomy, track)] = FINAL_FALL_REWARD
        totals += np.bincount(tried, earned) / np.bincount(tried) / len(finalists)
        kept = np.argsort(-totals)[: len(finalists) // 2]
        finalists, totals = finalists[kept], totals[kept]
    return finalists[0]
