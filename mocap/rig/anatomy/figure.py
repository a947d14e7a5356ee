"""A skeleton with what is known of its shape: some poses of it, or a skin in which it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.rig.hierarchy import far_end
from mocap.rig.names import says, side_of
from mocap.rig.skin import Skin
from mocap.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Figure:
    """With a `skin` it has one pose, its rest, with x across it, y up and z along it. With none, up is not known."""

    skeleton: Skeleton
    positions: Floats  # (frames, joints, 3), in any unit
    skin: Skin | None = None
    axes: Floats | None = None  # (3, 3): x, y and z in the file, if it has a skin

    @classmethod
    def standing(cls, skeleton: Skeleton, skin: Skin, up: Floats, across: Floats) -> "Figure":
        axes = np.array([across, up, np.cross(across, up)])
        return cls(skeleton, skeleton.rest.positions[None] @ axes.T, replace(skin, points=skin.points @ axes.T), axes)

    def pitched(self, angle: float) -> "Figure":
        """Turned about x, so that what was `angle` from y towards z is up."""
        assert self.skin and self.axes is not None
        turn = rot.to_matrix(rot.from_vector(np.array([angle, 0, 0])))
        skin = replace(self.skin, points=self.skin.points @ turn)
        return Figure(self.skeleton, self.positions @ turn, skin, turn.T @ self.axes)

    @property
    def places(self) -> Floats:
        return self.positions[0]

    @cached_property
    def height(self) -> float:
        assert self.skin
        return float(np.ptp(self.skin.points[:, 1]))

    @cached_property
    def children(self) -> list[list[int]]:
        return [np.flatnonzero(self.skeleton.parents == joint).tolist() for joint in range(len(self.skeleton))]

    @cached_property
    def bones(self) -> Floats:
        """(joints,): how far each is from its parent."""
        bones = np.median(rot.length(self.positions - self.positions[:, self.skeleton.parents]), axis=0)[:, 0]
        return bones * (self.skeleton.parents >= 0)

    @cached_property
    def reach(self) -> Floats:
        """(joints,): the length of the longest way from each one's parent down to a leaf."""
        reach = self.bones.copy()
        for joint in reversed(range(len(reach))):
            reach[joint] += max(reach[self.children[joint]], default=0)
        return reach

    def path(self, joint: int, below: int = -1) -> list[int]:
        """From just under `below` down to `joint`."""
        return [above for above in np.flatnonzero(self.skeleton.ancestry[joint]).tolist() if above > below]

    def fork(self, *joints: int) -> int:
        return int(np.flatnonzero(self.skeleton.ancestry[list(joints)].all(axis=0))[-1])

    def longest(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=lambda child: self.reach[child]))
        return chain

    def distance(self, first: int, second: int) -> float:
        return float(np.median(rot.length(self.positions[:, first] - self.positions[:, second])))

    def skin_below(self, joint: int) -> Floats:
        """(n, 3): the vertices that it and the joints under it move."""
        assert self.skin
        return self.skin.points[self.skeleton.ancestry[self.skin.owners, joint] > 0]

    def tip(self, joint: int) -> Floats:
        """Where the skin that it moves ends."""
        return far_end(self.places[joint], self.skin_below(joint))

    def remaining(self, chain: Sequence[int]) -> Floats:
        """(chain,): the way from each joint, through the later ones, to where the last bone ends."""
        last = self.tip(chain[-1]) - self.places[chain[-1]] if self.skin else self.skeleton.tips[chain[-1]]
        along = self.skeleton.ancestry[list(chain)] @ self.bones
        return along[-1] - along + np.linalg.norm(last)

    def says(self, joints: Sequence[int], pattern: str) -> bool:
        return any(says(self.skeleton.names[joint], pattern) for joint in joints)


def symmetry_axis(skeleton: Skeleton, skin: Skin, up: Floats) -> Floats:
    """The level direction across which the joints mirror best. Its sign means nothing."""
    points = skeleton.rest.positions[skin.deforming]
    level = points - np.outer(points @ up, up)
    named = np.array([side_of(name) for name in skeleton.names])[skin.deforming] @ level
    principal = np.linalg.svd(level - level.mean(axis=0), full_matrices=False)[2]
    axes = [axis for axis in (*np.eye(3), rot.unit(named), *principal) if abs(axis @ up) < 0.5 < axis @ axis]

    def misfit(axis: Floats) -> float:
        along = points @ axis - np.median(points @ axis)
        gaps = np.linalg.norm((points - 2 * along[:, None] * axis)[:, None] - points, axis=-1).min(axis=1)
        return float(gaps.mean() / (np.abs(along).mean() + 1e-20) + (along.std() < 1e-9))

    return axes[int(np.argmin([misfit(axis) + 0.02 * rank for rank, axis in enumerate(axes)]))]
