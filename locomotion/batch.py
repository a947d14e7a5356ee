"""Characters as the records that the kernels in `step` work on, and poses into and out of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats
from mocap.base.kernels.records import Quat, RecordArray, Vec, packed
from mocap.base.kernels.vectors import IDENTITY, ZERO
from mocap.pose import Pose
from mocap.rig.kinematics.ik import LeggedSkeleton
from mocap.rig.kinematics.legs import Legs, subtree
from mocap.skeleton import Skeleton

from .command import Command, style_shares, unpack
from .step import crowd
from .step.model import Actions, Bone, Link, Retargeting, RigModel
from .step.rig.spring_records import NO_SPRINGS
from .world.ground import World

SINGLE_PRECISION = 1000.0  # metres from the origin, within which positions are given as float32
NO_ACTIONS = packed(
    Actions(takes=[], upper=[], positions=list[Vec](), rotations=list[Quat](), roots=list[Vec](), contacts=[])
)
ROOT_BONE = Bone(parent=-1, leader=-1, offset=ZERO, frame=IDENTITY, scale=1.0)


class Batch(RecordArray[crowd.Member]):
    """`count` characters of so many `joints`. The other lengths are for those that a network or a search moves."""

    STATE = ("memory",)

    def __init__(
        self, count: int, joints: int, weights: int = 0, styles: int = 0, inputs: int = 0, outputs: int = 0
    ) -> None:
        super().__init__(
            crowd.Member, count, joints=joints, weights=weights, styles=styles, inputs=inputs, outputs=outputs
        )

    def set_command(self, command: Command, styles: Sequence[str]) -> None:
        """A wrong one is refused before anything changes."""
        velocity, facing, gait = unpack(command, self.count)
        shares = 0.0 if command.style is None else style_shares(command, ("", *styles), self.count)
        self["command.x"], self["command.z"] = velocity[:, 0], velocity[:, 1]
        self["command.facing"], self["command.gait"] = facing, gait
        if self["styles"].size:
            self["styles"] = shares

    def root(self) -> Floats:
        """(count, 4): the last tick's x, y, z and heading."""
        return np.stack([self[f"character.now.{part}"] for part in ("x", "y", "z", "heading")], axis=1)

    def place(self, position: ArrayLike, heading: ArrayLike) -> None:
        """The last tick's root, (count, 2) and (count,)."""
        self["character.now.x"], self["character.now.z"] = np.broadcast_to(position, (self.count, 2)).T
        self["character.now.heading"] = heading

    def put(self, pose: Pose) -> None:
        """Poses (count, joints) in the world, as the last tick's. Its root must be in its place."""
        self["work.source.position"] = pose.positions - self.root()[:, None, :3]
        self["work.source.rotation"], self["ticking"] = pose.rotations, True

    def poses(self) -> Pose:
        """The last tick's, in the world, before any rig has had them."""
        positions = self["work.source.position"] + self.root()[:, None, :3].astype(np.float32)
        return Pose(positions, self["work.source.rotation"].copy())


def links_of(skeleton: Skeleton) -> list[Link]:
    if skeleton.known_roles is None:
        return []
    roles, carries = skeleton.roles, skeleton.ancestry[[leg.upper for leg in skeleton.roles.legs]].sum(axis=0)
    spine, neck = ([joint for joint in chain if not carries[joint]] for chain in (roles.spine, roles.neck))
    neck = neck or spine[-1:]
    return [
        Link(
            joint=joint,
            stop=subtree(skeleton, joint)[1],
            trunk_share=(joint in spine) / max(len(spine), 1),
            neck_share=(joint in neck) / len(neck),
        )
        for joint in sorted({*spine, *neck})
    ]


def body_model(fit: Retargeting, body: Skeleton, scale: float = 1.0) -> RigModel:
    """One whose bones are the joints of the body."""
    bones = [replace(ROOT_BONE, parent=parent, leader=joint) for joint, parent in enumerate(fit.body.parents)]
    links = links_of(body)
    return packed(RigModel(scale=scale, retargeting=fit, links=links, springs=NO_SPRINGS, above=ROOT_BONE, bones=bones))


def own_body(parents: Iterable[int], leg_length: float = 1.0) -> Retargeting:
    """Leaves a skeleton's poses as they are."""
    tree = list(parents)
    skeleton = LeggedSkeleton(
        parents=tree, offsets=[ZERO] * len(tree), legs=[], leg_length=leg_length, clearance=0, give=0, easy=0
    )
    nothing: dict[str, list] = {name: [] for name in ("from_usual", "bends", "legs", "arms", "hull")}
    joints = list(range(len(tree)))
    return Retargeting(
        source=skeleton, body=skeleton, own_motion=True, sources=joints, belly=0, belly_clearance=0, **nothing
    )


class Figures(RecordArray[crowd.Posed]):
    """A batch's characters on a rig. The `world` is in the controller's metres."""

    STATE = ("memory",)

    def __init__(self, rig: RigModel, world: World, count: int, acts: bool = False) -> None:
        """With `acts`, it has room for the `actions` that it may then be given."""
        joints = len(rig.retargeting.body.parents)
        lengths = {"acting_joints": joints * acts, "springs": len(rig.springs.bones), "bones": len(rig.bones)}
        super().__init__(crowd.Posed, count, body_joints=joints, **lengths)
        self._rig, self._world, self.actions = rig, world, NO_ACTIONS

    def tick(self, batch: Batch) -> None:
        crowd.tick_figures(batch, self, self._rig, self.actions, self._world.record)

    def poses(self, batch: Batch, seconds: float | None = None) -> Pose:
        """At the present."""
        precision = np.float32 if crowd.pose_all(batch, self, self._rig) < SINGLE_PRECISION else np.float64
        return Pose(self["bones.position"].astype(precision, "C"), self["bones.rotation"].copy(), seconds)


def on_rig(rig: RigModel, world: World, poses: Pose, position: Floats, heading: ArrayLike, height: float = 0.0) -> Pose:
    """A controller's poses (frames, joints), each by itself, with their roots. All but the result is in its metres."""
    batch, figures = Batch(len(poses), poses.positions.shape[1]), Figures(rig, world, len(poses))
    batch.place(position, heading)
    batch["character.now.y"] = height
    batch.put(poses)
    figures.tick(batch)
    return figures.poses(batch)


class FootLock:
    """The step's foot lock, for a controller that makes its poses by itself."""

    STATE = ("batch",)

    def __init__(self, legs: Legs, world: World, count: int, shin_gap: float = 0.0) -> None:
        """`shin_gap` is in leg lengths, and is kept on two legs."""
        self._legs, self._world, self._shin_gap = legs, world, shin_gap * legs.length
        self.batch = Batch(count, len(legs.skeleton))

    def apply(self, pose: Pose, contacts: Floats) -> Pose:
        """The next frame, (count, joints), with its feet held; `contacts` (count, legs) run from 0 to 1."""
        batch = self.batch
        batch.place(pose.positions[:, 0, ::2], 0.0)
        batch.put(pose)
        batch["character.now.contacts"][:, : contacts.shape[1]] = contacts
        crowd.lock_all(batch, self._legs.record, self._shin_gap, self._world.record)
        return batch.poses()
