"""Of a character's moves, the plainest of each kind; and why each of the others was left out."""

import numpy as np

from mocap.clip import STEPPING
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .cycles import SHORTEST_CALM
from .moves import NOT_LOCOMOTION, Move
from .takes import Take

ALIKE_SPEEDS = 1.25  # the ratio within which two loops of one gait and direction do one job
# An unnamed stand has its hips within so many leg lengths of their rest, or so high a share of a walk's.
UPRIGHT, AS_HIGH = 0.25, 0.85


def rank(move: Move, oddness: float = 0) -> tuple[object, ...]:
    """The plainest is the least."""
    title, name, forced = move.take.title, move.take.name, move.take.settings.gait is not None
    return not forced, title.kind is None, title.change, oddness, title.extra_words, len(name), name


def _oddness(move: Move, moves: list[Move]) -> float:
    """Of a stand whose name does not say so: how far its joints go from where they are, on average, in a plain walk.
    A moment's pause in another take is the oddest.
    """
    if move.take.title.kind or move.stride:
        return 0
    walks = [each for each in moves if each.stride and each.gait in STEPPING]
    plain = min(walks, key=lambda each: (each.gait, round(abs(np.angle(each.velocity))), rank(each)), default=move)
    own, usual = (each.cycle.poses.positions - each.cycle.poses.positions[:, :1] for each in (move, plain))
    restless = move.cycle.poses.positions.std(axis=0).mean()
    distance = np.linalg.norm(own - usual.mean(axis=0), axis=-1).mean() + restless
    return round(float(distance), 3) if move.cycle.seconds >= SHORTEST_CALM else np.inf


def _stands_for(plain: Move, other: Move) -> bool:
    first, second = ((move.gait, bool(move.velocity), move.take.settings.style) for move in (plain, other))
    if first != second or not plain.velocity:
        return first == second
    ratio, own, title = plain.velocity / other.velocity, plain.take.title, other.take.title
    alike = 1 / ALIKE_SPEEDS < abs(ratio) < ALIKE_SPEEDS
    another_kind = title.kind not in (None, own.kind) and own.extra_words >= title.extra_words
    wanted = other.take.settings.gait is not None or another_kind or (title.blank and own.blank)
    return bool(abs(np.angle(ratio)) < np.pi / 8 and (alike or not wanted))


def choose(moves: list[Move], body: Skeleton) -> tuple[list[Move], dict[Take, str]]:
    """Those to train on, and for each of the others the reason."""
    chosen, left = list[Move](), {}
    sure_steps = any(move.stride and (move.take.title.kind or move.stride.evident) for move in moves)
    heights = {move: centre(body.roles, move.cycle.poses)[:, 1] for move in moves}
    stepping = [heights[move].mean() for move in moves if move.stride and move.gait in STEPPING]
    lowest = min(centre(body.roles, body.rest)[1] - UPRIGHT * body.leg_length, AS_HIGH * max(stepping, default=np.inf))
    for move in sorted(moves, key=lambda move: rank(move, _oddness(move, moves))):
        said = move.take.title.kind or move.take.settings.gait is not None
        if move.stride:
            doubtful = sure_steps and not (move.stride.evident or move.stride.symmetric)
        else:
            doubtful = heights[move].mean() < lowest
        if doubtful and not said:
            left[move.take] = NOT_LOCOMOTION
        elif (plainer := next((each for each in chosen if _stands_for(each, move)), None)) is None:
            chosen.append(move)
        elif move.velocity or move.take.title.kind:
            left[move.take] = f"like {plainer.take.name}, which is plainer (gait overrides that)"
        else:
            left[move.take] = NOT_LOCOMOTION
    return sorted(chosen, key=lambda move: (move.gait, abs(np.angle(move.velocity)).round(1), abs(move.velocity))), left
