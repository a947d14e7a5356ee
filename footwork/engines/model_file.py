"""A network on a rig as a .footwork file."""

from collections.abc import Sequence
from pathlib import Path

from footwork.controllers.rigging import actions_of, open_controller, open_rig
from locomotion.game_loop import GameController
from locomotion.neural.controller import NeuralController
from locomotion.world.ground import World
from mocap.base.errors import naming
from mocap.base.files import atomic
from mocap.rig.model import Rig, own_rig

from .container import to_bytes, version_of
from .far_layer import far_layer
from .network_records import check_fits, network_record
from .reference import played
from .rig_records import armature_of, names_of, node_names, rig_record
from .runtime_model import FILE_VERSION, MOST_JOINTS, RuntimeModel
from .version_1 import migrated


def runtime_file(source: Path, rig_file: Path | None, actions: Sequence[str] = ()) -> tuple[bytes, Rig, GameController]:
    """The file's content, the rig that its bones are of, and the controller that it stands for.

    It holds the takes that match the patterns in `actions`.
    """
    hero = open_controller(source, 1, World(), open_rig(rig_file) if rig_file else None)
    assert isinstance(hero.inner, NeuralController)
    model, rig = hero.inner.model, hero.rig or own_rig(hero.skeleton)
    with naming(source):
        check_fits("joints in its body", len(hero.inner.skeleton), MOST_JOINTS)
        network = network_record(model)
    with naming(rig_file or source):
        check_fits("joints in its body", len(rig.body), MOST_JOINTS)
        bones = rig_record(rig, hero.rig_model)
    names, takes = actions_of(rig, actions)
    whole = RuntimeModel(
        controller=model.record,
        network=network,
        far_layer=far_layer(model.record, network, bones.scale),
        rig=bones,
        actions=takes,
        action_names=names_of(names),
        joints=names_of(rig.model.skeleton.names),
        styles=names_of(model.encoder.styles[1:]),
        nodes=list(armature_of(rig).nodes),
        node_names=names_of(node_names(rig)),
        reference=played(model.record, network, bones),
    )
    return to_bytes(whole), rig, hero


def write_runtime_model(source: Path, rig_file: Path | None, out: Path, actions: Sequence[str] = ()) -> None:
    _write(runtime_file(source, rig_file, actions)[0], out)


def update_runtime_model(source: Path, out: Path) -> None:
    """From a .footwork file of any version."""
    content = source.read_bytes()
    with naming(source):
        content = content if version_of(content) == FILE_VERSION else to_bytes(migrated(content))
    _write(content, out)


def _write(content: bytes, out: Path) -> None:
    with atomic(out) as scratch:
        scratch.write_bytes(content)
