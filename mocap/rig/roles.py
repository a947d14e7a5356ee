"""What each joint is for: the limbs that `anatomy` finds or settings name, their toes, and the trunk between them."""

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.dataset.settings import GUESSED, Body
from mocap.skeleton import Limb, Roles, Skeleton

from .anatomy.figure import Figure
from .anatomy.joints import Joints
from .anatomy.limbs import find_limbs, given_joints, joint_named
from .names import HELPERS, LEFT, RIGHT


def find_roles(skeleton: Skeleton, positions: Floats, body: Body = GUESSED) -> Roles:
    """Roles for a body with two legs, or four. `positions` (frames, joints, 3), in any unit."""
    figure = Figure(skeleton, positions)
    if not (anatomy := find_limbs(figure, body)):
        raise FootworkError("found no pair of legs, by names or by the skeleton's shape; set left_leg and right_leg")
    hind, front = (given_joints(figure, anatomy.settings, part) for part in ("leg", "arm"))
    assert hind
    four = anatomy.settings.legs == 4
    legs, arms = _limbs(figure, hind, True), _limbs(figure, front, four, "_front" * four) if front else ()
    chest = figure.fork(*(limb.end for limb in arms or legs))
    hips = figure.fork(legs[0].end, legs[1].end, chest)
    spine = figure.path(chest, hips)
    taken = {hips, *spine, *(joint for limb in legs + arms for joint in limb.chain)}
    neck = _neck(figure, hips, chest, taken, body.head, legs + arms if four else ())
    if not arms:
        spine, neck = neck[:-2], neck[-2:]
    rump = [child for joint in (hips, figure.fork(legs[0].end, legs[1].end)) for child in figure.children[joint]]
    tails = [joint for joint in rump if figure.says([joint], "tail") and not figure.says([joint], f"{LEFT}|{RIGHT}")]
    tail = figure.longest(tails[0]) if tails else []
    return Roles(hips, tuple(spine), tuple(neck), tuple(tail), legs + arms * four, arms * (not four))


def _limbs(figure: Figure, joints: Joints, with_toes: bool, suffix: str = "") -> tuple[Limb, ...]:
    uppers, lowers, ends = map(joints.both, (joints.upper, joints.lower, joints.end))
    toes = [_toe(figure, *both) if with_toes else () for both in zip(lowers, ends, strict=True)]
    limbs = zip(("left", "right"), (joints.pair.chain, joints.pair.twin), toes, uppers, lowers, ends, strict=True)
    return tuple(Limb(side + suffix, chain + toe * all(toes), *three) for side, chain, toe, *three in limbs)


def _toe(figure: Figure, knee: int, ankle: int) -> tuple[int, ...]:
    """One, or none."""
    below = figure.children[ankle]
    ahead = [
        j for j in below if figure.bones[j] > 0.03 * figure.bones[knee] and not figure.says([j], f"heel|{HELPERS}")
    ]
    ahead += [toe for joint in below for toe in figure.children[joint] if figure.says([joint], "metatarsals?")]
    return tuple(sorted(ahead, key=lambda j: (not figure.says([j], "toes?|ball|finger"), -figure.reach[j]))[:1])


def _neck(
    figure: Figure, hips: int, chest: int, taken: set[int], head: str | None, legs: tuple[Limb, ...]
) -> list[int]:
    """To the head that is named, or else the longest free branch. With four `legs`, the one that is furthest ahead."""
    skeleton = figure.skeleton
    named = [j for j in range(len(skeleton)) if figure.says([j], "head")]
    heads = [j for j in ([joint_named(skeleton, head, "head")] if head else named) if skeleton.ancestry[j, hips]]
    if heads := [joint for joint in heads if joint not in taken]:
        return figure.path(heads[0], figure.fork(heads[0], chest))

    def prominence(chain: list[int]) -> float:
        if not legs:
            return float(figure.reach[chain[0]])
        hind_left, hind_right, left, right = (figure.distance(chain[-1], leg.upper) for leg in legs)
        return hind_left + hind_right - 2 * max(left, right) - 4 * abs(left - right) + 0.1 * figure.reach[chain[0]]

    chain = max((figure.longest(j) for j in figure.children[chest] if j not in taken), key=prominence, default=[])
    face = next((i for i, joint in enumerate(chain) if len(figure.children[joint]) > 1), len(chain))
    return chain[: face + 1][: None if chest == hips else 3]
