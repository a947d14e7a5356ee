"""A user's own character: its skeleton and mesh as its file has them, and the body in them that can be driven."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from . import rotations as rot
from .actors import measure
from .arrays import Floats, Ints
from .clip import Clip
from .errors import FootworkError, at
from .formats import read_source
from .formats.armature import Armature
from .formats.gltf_meshes import embed_images, read_mesh
from .formats.transforms import affine
from .legs import BALL_HEIGHT, Legs
from .mesh import SkinnedMesh
from .overrides import overrides_for
from .pose import Pose
from .prepare import blaming
from .roles import find_roles
from .settings import Body
from .skeleton import Roles, Skeleton
from .stance import stance_from_rest, standing_up, with_heels_down
from .track import facing
from .units import find_unit, find_up, leg_length

SAMPLE_FRAMES = 500
BELIEVABLE_LEGS = (0.1, 4.0)  # metres; outside this, a file's stated unit is a slip of its exporter
PELVIS = 0.35  # leg lengths from the hips, within which a joint above them is a part of the body
HIGHEST_BALL = 0.2  # leg lengths over the origin, at which a character can still be standing on it


@dataclass(frozen=True, eq=False)
class Model:
    """What a file shows, whether or not it is a body: in metres, with Y up."""

    skeleton: Skeleton  # the file's joints, resting as they do in the file
    basis: Floats  # (3, 3): from the file's unit and axes
    armature: Armature | None  # the scene of an FBX or glTF file
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rig:
    """`body` is the model from its hips down, with roles, resting as every controller's skeleton does."""

    model: Model
    body: Skeleton
    joints: Ints  # (body joints,): which of the model's each is
    stance: Floats  # (body joints, 4): each one's turn from the model's rest pose to the body's
    sole: float  # metres by which the model's soles lie further under its toes than `Legs` supposes

    @cached_property
    def inverse_binds(self) -> Floats:
        """(body joints, 4, 4): from the `mesh` into each joint's frame in a pose of the `body`."""
        turns = rot.to_matrix(self.stance)
        return affine(turns, -np.einsum("jab,jb->ja", turns, self.model.skeleton.rest.positions[self.joints]))

    @cached_property
    def mesh(self) -> SkinnedMesh | None:
        """The file's, around the model's rest pose, and following the joints of the `body`."""
        mesh = read_mesh(self.model.armature) if self.model.armature else None
        if mesh is None:
            return None
        in_body, basis = np.zeros(len(self.model.skeleton), int), self.model.basis.T
        in_body[self.joints] = range(len(self.joints))
        normals = rot.unit(mesh.normals @ basis)
        return replace(mesh, points=mesh.points @ basis, normals=normals, joints=in_body[mesh.joints])

    @cached_property
    def pelvis(self) -> int:
        """The model's topmost joint that goes with the hips. Any above it stay on the ground, as its root."""
        rest, hips = self.model.skeleton.rest.positions, self.joints[0]
        near = np.linalg.norm(rest - rest[hips], axis=1) < PELVIS * self.body.leg_length
        return int(np.flatnonzero(near & (self.model.skeleton.ancestry[hips] > 0))[0])

    def model_poses(self, poses: Pose, root: Floats) -> Pose:
        """Poses (frames, joints) of the `body`, on the model's own skeleton.

        What is not under the `pelvis` goes rigidly with the `root` (frames, 4): a place on the ground, and a heading.
        """
        rest, hips = self.model.skeleton.rest, self.joints[0]
        turned = (root[:, 3:] - facing(self.body.roles, rest[self.joints])).astype(np.float32)
        positions = rot.turn(rest.positions - rest.positions[0], turned) + root[:, None, :3].astype(np.float32)
        rotations = np.repeat(rot.about_y(turned), len(rest), axis=1)
        positions[:, self.joints] = poses.positions
        for joint, own in enumerate(self.joints):
            rotations[:, own] = rot.multiply(poses.rotations[:, joint], self.stance[joint])
        for rider in np.setdiff1d(np.flatnonzero(self.model.skeleton.ancestry[:, self.pelvis]), self.joints):
            away = rot.rotate(rotations[:, hips], rest.positions[rider] - rest.positions[hips])
            positions[:, rider], rotations[:, rider] = positions[:, hips] + away, rotations[:, hips]
        return Pose(positions, rotations)

    def body_poses(self, poses: Pose) -> Pose:
        """Poses of the model's skeleton, on the `body`."""
        turns = rot.multiply(poses.rotations[:, self.joints], rot.inverse(self.stance))
        return Pose(poses.positions[:, self.joints], turns)


def read_rig(path: Path) -> Rig:
    clip, armature = read_source(path, meshes=True)
    return find_rig(clip, stated_model(clip, armature), path)[0]


def own_rig(skeleton: Skeleton) -> Rig:
    """A controller's skeleton, as a rig with no mesh."""
    unturned = np.tile(rot.IDENTITY, (len(skeleton), 1))
    return Rig(Model(skeleton, np.eye(3), None, ()), skeleton, np.arange(len(skeleton)), unturned, 0.0)


def stated_model(clip: Clip, armature: Armature | None) -> Model:
    """In the unit and axes that the file states. BVH and AMC state none, and are taken as centimetres with Y up."""
    basis: Floats = 0.01 * np.eye(3)
    notes = []
    if armature:
        document = armature.document
        basis, notes = document.metres * rot.to_matrix(rot.between(document.up, rot.UP)), embed_images(document)
    return Model(_rebased(clip.skeleton, basis), basis, armature, tuple(notes))


def rebased_poses(poses: Pose, basis: Floats, rest_basis: Floats) -> Pose:
    """Poses as read, through `basis`, on a skeleton that went through `rest_basis`."""
    turn, rest_turn = (rot.from_matrix(rot.unit(matrix)).astype(np.float32) for matrix in (basis, rest_basis))
    turns = rot.multiply(rot.multiply(turn, poses.rotations), rot.inverse(rest_turn))
    return Pose(poses.positions @ basis.T.astype(np.float32), turns)


def _rebased(skeleton: Skeleton, basis: Floats) -> Skeleton:
    across = basis.T.astype(np.float32)
    return replace(skeleton, offsets=skeleton.offsets @ across, tips=skeleton.tips @ across)


def find_rig(clip: Clip, stated: Model, path: Path) -> tuple[Rig, Floats]:
    """The rig, and the basis (3, 3) of the file's own motion, whose up need not be that of the rest pose."""
    settings, armature = overrides_for(path).settings(path), stated.armature
    shown = clip.poses.positions[:: len(clip) // SAMPLE_FRAMES + 1] if len(clip) else clip.skeleton.rest.positions[None]
    with blaming(path):
        joints = np.flatnonzero(clip.skeleton.ancestry[:, find_roles(clip.skeleton, shown, settings.body).hips])
        roles = find_roles(_part(clip.skeleton, joints), shown[:, joints], settings.body)
        metres, turn, odd = _unit_and_up(stated, roles, shown[:, joints], settings.body)
        rest_up = standing_up(roles, clip.skeleton.rest.positions[joints] @ turn.T)
        basis = metres * (turn if rest_up is None else rot.to_matrix(rot.between(rest_up, rot.UP)) @ turn)
        notes = (*stated.notes, *(at(path, cause) for cause in odd))
        model = Model(_rebased(clip.skeleton, basis), basis, armature, notes)
        own = replace(_part(model.skeleton, joints), known_roles=roles)
        if rest_up is not None:
            stance = stance_from_rest(own)
        elif len(clip) > 1:
            moving = replace(clip, skeleton=own, poses=rebased_poses(clip.poses[:, joints], basis, basis))
            stance = measure([(moving, replace(settings, body=replace(settings.body, unit=1, up="Y")))]).rest
        else:
            raise FootworkError("does not rest in a stand, and has no motion to show one; save it in a T- or A-pose")
        modelled = armature is not None and rest_up is not None  # then its feet are as meant, high heels and all
        stance = (stance if modelled else with_heels_down(own, stance)).astype(np.float32)
        body = _body(own, stance)
    ankles = model.skeleton.rest.positions[joints[[leg.end for leg in roles.legs]]]
    ball = float((ankles + Legs(body).balls)[:, 1].min()) / body.leg_length
    on_origin = modelled and 0 <= ball < HIGHEST_BALL
    return Rig(model, body, joints, stance, (ball - BALL_HEIGHT) * body.leg_length * on_origin), metres * turn


def _part(skeleton: Skeleton, joints: Ints) -> Skeleton:
    """A joint and all that are below it."""
    parents = np.r_[-1, np.searchsorted(joints, skeleton.parents[joints[1:]])]
    return Skeleton(tuple(skeleton.names[j] for j in joints), parents, skeleton.offsets[joints], skeleton.tips[joints])


def _unit_and_up(stated: Model, roles: Roles, positions: Floats, given: Body) -> tuple[float, Floats, list[str]]:
    """Metres in a unit, the turn (3, 3) to Y up, and a note if what the file states is not to be believed."""
    turn = rot.unit(stated.basis) if stated.armature else rot.to_matrix(find_up(roles, positions, given.up)[1])
    if not stated.armature:
        return find_unit(roles, positions, given.unit)[1], turn, []
    leg = leg_length(roles, positions)
    for metres in (given.unit or 0, float(np.linalg.norm(stated.basis[0]))):
        if BELIEVABLE_LEGS[0] < leg * metres < BELIEVABLE_LEGS[1]:
            return metres, turn, []
    unit, found = find_unit(roles, positions)
    return found, turn, [f"says that its legs are {leg * metres:.3g} m long; read it as {unit}"]


def _body(own: Skeleton, stance: Floats) -> Skeleton:
    """Unlike an actor's calibrated skeleton it is not made symmetric, so that every bone stays the model's own."""
    offsets, tips = rot.rotate(stance[own.parents], own.offsets), rot.rotate(stance, own.tips)
    offsets[0] = 0
    for leg in own.roles.legs:
        if leg.chain[-1] == leg.end and tips[leg.end, 2] < 0.05 * own.leg_length:
            tips[leg.end] = np.array([0, -0.06, 0.15]) * own.leg_length
    floating = replace(own, offsets=offsets.copy(), tips=tips)
    offsets[0, 1] = -Legs(floating).soles(floating.rest)[..., 1].min()
    return replace(floating, offsets=offsets)
