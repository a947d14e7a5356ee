"""A user's own character: its skeleton and mesh as its file has them, and the body in them that can be driven."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.snapshots import Immutable
from mocap.clip import Clip
from mocap.formats.gltf.armature import Armature
from mocap.formats.gltf.transforms import affine
from mocap.pose import Pose
from mocap.root_motion import facing
from mocap.skeleton import Skeleton

from .fit import Fit
from .mesh import SkinnedMesh


@dataclass(frozen=True, eq=False)
class Model:
    """What a file shows, whether or not it is a body: in metres, with Y up."""

    skeleton: Skeleton  # the file's joints, resting as they do in the file
    basis: Floats  # (3, 3): from the file's unit and axes
    armature: Armature | None  # the scene of an FBX or glTF file
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rig(Immutable):
    """`body` is the joints that move the model's skin, from the hips down and with roles, resting as every
    controller's skeleton does. Its parents are the anatomical ones, which the file's need not be.
    """

    file: Path | None
    model: Model
    body: Skeleton
    joints: Ints  # (body joints,): which of the model's each is, or ends
    added: Bools  # (body joints,): a wrist or an ankle that the model lacks
    stance: Floats  # (body joints, 4): each one's turn from the model's rest pose to the body's
    leaders: Ints  # (model joints,): the body's joint that each is, or goes with; -1 is the root, on the ground
    fit: Fit
    file_mesh: SkinnedMesh | None = None  # in the file's unit and axes

    @cached_property
    def _places(self) -> Floats:
        """(body joints, 3): where each rests in the model."""
        ends = rot.rotate(rot.inverse(self.stance[self.body.parents]), self.body.offsets)
        return self.model.skeleton.rest.positions[self.joints] + ends * self.added[:, None]

    @cached_property
    def inverse_binds(self) -> Floats:
        """(body joints, 4, 4): from the `mesh` into each joint's frame in a pose of the `body`."""
        turns = rot.to_matrix(self.stance)
        return affine(turns, -np.einsum("jab,jb->ja", turns, self._places))

    @cached_property
    def mesh(self) -> SkinnedMesh | None:
        """The file's, around the model's rest pose, and following the joints of the `body`."""
        if (mesh := self.file_mesh) is None:
            return None
        basis = self.model.basis.T
        normals = rot.unit(mesh.normals @ basis)
        return replace(mesh, points=mesh.points @ basis, normals=normals, joints=self.leaders.clip(0)[mesh.joints])

    @cached_property
    def pelvis(self) -> int:
        """The model's topmost joint that goes with the hips. Any above it stay on the ground, as its root."""
        return int(np.flatnonzero((self.leaders == 0) & (self.model.skeleton.ancestry[self.joints[0]] > 0))[0])

    def model_poses(self, poses: Pose, root: Floats) -> Pose:
        """Poses (frames, joints) of the `body`, on the model's own skeleton.

        What has no leader goes rigidly with the `root` (frames, 4): a place on the ground, and a heading.
        """
        rest, led = self.model.skeleton.rest.positions, self.leaders >= 0
        turned = (root[:, 3:] - facing(self.body.roles, Pose(self._places, self.stance))).astype(np.float32)
        positions = rot.turn(rest - rest[0], turned) + root[:, None, :3].astype(np.float32)
        rotations = np.repeat(rot.about_y(turned), len(rest), axis=1)
        leaders = self.leaders[led]
        rotations[:, led] = turns = rot.multiply(poses.rotations[:, leaders], self.stance[leaders])
        positions[:, led] = poses.positions[:, leaders] + rot.rotate(turns, self._from_leaders[led])
        return Pose(positions, rotations)

    @cached_property
    def _from_leaders(self) -> Floats:
        """(model joints, 3). An IK target that rests elsewhere than its hand or foot is put on it."""
        model = self.model.skeleton
        away = model.rest.positions - self._places[self.leaders]
        own_leader = self.leaders != self.leaders[model.parents]
        return (
            away
            * ~(
                own_leader
                & (model.ancestry[self.joints[0]] == 0)
                & (rot.length(away)[:, 0] > 0.1 * self.body.leg_length)
            )[:, None]
        )

    def body_poses(self, poses: Pose) -> Pose:
        """Poses (..., joints) of the model's skeleton, on the `body`."""
        turns = poses.rotations[..., self.joints, :]
        ends = rot.rotate(turns, self._places - self.model.skeleton.rest.positions[self.joints])
        return Pose(poses.positions[..., self.joints, :] + ends, rot.multiply(turns, rot.inverse(self.stance)))


def own_rig(skeleton: Skeleton) -> Rig:
    """A controller's skeleton, as a rig with no mesh."""
    joints, unturned = np.arange(len(skeleton)), np.tile(rot.IDENTITY, (len(skeleton), 1))
    fit = Fit(skeleton.rest.positions[[leg.end for leg in skeleton.roles.legs], 0])
    return Rig(None, Model(skeleton, np.eye(3), None, ()), skeleton, joints, joints < 0, unturned, joints, fit)


def stated_model(clip: Clip, armature: Armature | None) -> Model:
    """In the unit and axes that the file states. BVH and AMC state none, and are taken as centimetres with Y up."""
    basis: Floats = 0.01 * np.eye(3)
    notes = []
    if armature:
        document = armature.document
        from mocap.formats.gltf.images import embed_images

        basis, notes = document.metres * rot.to_matrix(rot.between(document.up, rot.UP)), embed_images(document)
    return Model(rebased_skeleton(clip.skeleton, basis), basis, armature, tuple(notes))


def rebased_poses(poses: Pose, basis: Floats, rest_basis: Floats) -> Pose:
    """Poses as read, through `basis`, on a skeleton that went through `rest_basis`."""
    turn, rest_turn = (rot.from_matrix(rot.unit(matrix)).astype(np.float32) for matrix in (basis, rest_basis))
    turns = rot.multiply(rot.multiply(turn, poses.rotations), rot.inverse(rest_turn))
    return Pose(poses.positions @ basis.T.astype(np.float32), turns)


def rebased_skeleton(skeleton: Skeleton, basis: Floats) -> Skeleton:
    across = basis.T.astype(np.float32)
    return replace(skeleton, offsets=skeleton.offsets @ across, tips=skeleton.tips @ across)
