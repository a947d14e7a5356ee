"""Opening a controller, and putting it or a clip on a user's rig of any size."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from footwork.methods import load_in
from locomotion.controller import Movable
from locomotion.features.controller import FeatureController
from locomotion.game_loop import GameController
from locomotion.neural.controller import NeuralController
from locomotion.retargeting import Retargeter, stride_scale, usual_turns
from locomotion.springs.records import springs_of
from locomotion.step import crowd
from locomotion.step.model import Actions
from locomotion.step.rig.spring_records import NO_SPRINGS
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, at, blaming, shown, warn
from mocap.pose import Pose
from mocap.rig.model import Rig, own_rig
from mocap.skeleton import Skeleton


def open_rig(path: Path) -> Rig:
    from mocap.rig.reading import read_rig

    rig = read_rig(path)
    warn(rig.model.notes)
    return rig


def open_controller(
    controller: str | PathLike[str],
    count: int,
    world: World,
    rig: Rig | None = None,
    body_only: bool = False,
    **options: Any,
) -> GameController:
    """With `body_only`, poses are of the rig's body, and not of all its joints. `options` are as for `load_in`."""
    from mocap.base.kernels.compiler import compile_without_waiting

    compile_without_waiting(crowd)
    load = partial(load_in, controller=controller, **options)
    inner, retargeter = load(world=world, count=count), None
    world = inner.world
    if rig:
        from mocap.rig.reading import with_legs_of

        rig = with_legs_of(inner.skeleton, rig)
        assert rig.file
        scale = stride_scale(inner.skeleton, rig) if world.water is None else 1.0
        if scale != 1:
            inner = load(world=world.shrunk(scale), count=count)
        animal = len(inner.skeleton.roles.legs) == 4 and inner.skeleton.capsules is None
        with blaming(rig.file):
            retargeter = Retargeter(inner.skeleton, rig, scale, usual_turns(load(world=World())) if animal else None)
    acts = rig and isinstance(inner, FeatureController | Movable)
    find_actions = partial(actions_of, rig) if rig and acts else None
    springs = NO_SPRINGS
    if inner.skeleton.known_roles and not options.get("raw"):
        springs = springs_of(rig or own_rig(inner.skeleton), inner.skeleton, isinstance(inner, NeuralController))
    return GameController(inner, partial(load, world=inner.world), world, retargeter, body_only, find_actions, springs)


def actions_of(rig: Rig, patterns: Sequence[str] = ("*",)) -> tuple[tuple[str, ...], Actions]:
    """The takes whose names match any of the patterns, in any letter case."""
    from locomotion.action_set import action_set
    from mocap.packs.gathering import gather_takes

    takes, chosen = gather_takes(rig) if patterns else [], set[str]()
    for pattern in patterns:
        names = {take.name for take in takes if take.name == pattern or fnmatchcase(take.name.lower(), pattern.lower())}
        if not names and pattern != "*":
            known = f"choose from {', '.join(take.name for take in takes)}" if takes else "it has none"
            raise FootworkError(at(rig.file or "the rig", f"no take is named {shown(pattern)}; {known}"))
        chosen |= names
    with blaming(rig.file or Path()):
        return action_set(rig, [take for take in takes if take.name in chosen])


def clip_on_rig(skeleton: Skeleton, poses: Pose, rig: Rig) -> Pose:
    """Poses (frames, joints) on level ground, as poses of the rig's `body`."""
    assert rig.file
    with blaming(rig.file):
        return Retargeter(skeleton, rig, stride_scale(skeleton, rig)).apply(poses, World())
