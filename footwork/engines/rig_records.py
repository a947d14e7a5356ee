"""The bones of a rig's file, as the runtime gives them: in their own frames and units, and by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from locomotion.batch import ROOT_BONE
from locomotion.step.model import RigModel
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import packed
from mocap.formats.gltf.armature import Armature, find_armature, world_of
from mocap.formats.gltf.transforms import affine, decomposed
from mocap.formats.gltf.writer import skeleton_document
from mocap.rig.model import Rig

from .runtime_model import Names

UNEVEN = 0.02  # by which the scales of a bone's three axes may differ


def armature_of(rig: Rig) -> Armature:
    """Of the GLB that Footwork writes of it."""
    return rig.model.armature or find_armature(skeleton_document(Path("skeleton"), rig.model.skeleton))


def _frames(matrices: Floats, names: Sequence[str], has_children: Sequence[bool]) -> tuple[Floats, Floats]:
    """The rotations and the scales of (n, 4, 4)."""
    parts = decomposed(matrices)
    scales = parts[:, 7:]
    uneven = np.ptp(scales, axis=1) > UNEVEN * np.abs(scales).max(axis=1)
    for name in np.array(names)[uneven & has_children][:1]:
        raise FootworkError(f"its bone {str(name)!r} is scaled unevenly, or mirrored; apply its scale first")
    return parts[:, 3:7], scales.mean(axis=1)


def rig_record(rig: Rig, posed: RigModel) -> RigModel:
    """From the one that Python poses the rig by, whose rotations are from the rest pose."""
    model, armature = rig.model.skeleton, armature_of(rig)
    basis = affine(rig.model.basis if rig.model.armature else np.eye(3))
    above = basis @ world_of(armature.parts, armature.ancestors)
    has_children = [True, *np.isin(range(len(model)), model.parents)]
    turns, scales = _frames(np.r_[above[None], basis @ armature.rest], ["armature", *model.names], has_children)
    bones = [
        replace(bone, frame=tuple(rot.multiply(np.array(bone.frame), turn)), scale=scale)
        for bone, turn, scale in zip(posed.bones, turns[1:], scales[1:], strict=True)
    ]
    top = replace(ROOT_BONE, offset=tuple(above[:3, 3]), frame=tuple(turns[0]), scale=scales[0])
    return packed(replace(posed, above=top, bones=bones))


def node_names(rig: Rig) -> list[str]:
    """Of its joints, as the file has them: empty or repeated too."""
    armature = armature_of(rig)
    return [str(armature.document.item("nodes", node).get("name", "")) for node in armature.nodes]


def names_of(names: Sequence[str]) -> Names:
    texts = [name.encode(errors="replace").replace(b"\0", b"?") + b"\0" for name in names]
    return Names(letters=list(b"".join(texts) + b"\0"), starts=np.cumsum([0, *map(len, texts)])[:-1].tolist())
