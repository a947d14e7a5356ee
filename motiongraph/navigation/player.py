"""Playing steps one after another.

Two steps overlap around the moment that joins them. There they are aligned at the planted foot and cross-faded,
while the body turns about that foot by the pivot between them.
"""

from copy import copy

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.root_motion import placed

from .moves import Moves, compose
from .route import Route

OVERLAP, JUMP_OVERLAP = 16, 8  # frames to each side, at most; a jump's flight must be left as it was recorded


class Player:
    """Plays a route, and then stands. `route` is what is left, from the step before the present one."""

    def __init__(self, moves: Moves, route: Route) -> None:
        """The route begins by standing."""
        self._moves, self._steps, self._table = moves, moves.steps, moves.steps.table
        self.route = Route(np.r_[route.steps[0], route.steps], np.vstack([route.stances[0], route.stances]))
        self._frame, self.transitions = self._length(moves.idle) // 2, 0
        self._pad()

    @property
    def root(self) -> Floats:
        """x, z and heading."""
        return compose(self.route.stances[1], self._moves.root_motions[self.route.steps[1]][self._frame])

    @property
    def table_frame(self) -> int:
        """The row of the frame table that is playing."""
        return int(self._steps.rows["start"][self.route.steps[1]]) + self._frame

    def ahead(self) -> Floats:
        """(frames, 3): the root from now to the end of the route."""
        return self.route.root_motion(self._moves)[self._length(self.route.steps[0]) + self._frame :]

    def committed(self) -> tuple[int, Floats]:
        """The last step that can no longer be changed, and its stance (1, 3)."""
        last = self._last_committed()
        return int(self.route.steps[last]), self.route.stances[[last]]

    def following(self, route: Route) -> "Player":
        """A copy that goes on by a route which begins with the committed step."""
        kept, player = self._last_committed(), copy(self)
        steps, stances = self.route.steps[:kept], self.route.stances[:kept]
        player.route = Route(np.r_[steps, route.steps], np.vstack([stances, route.stances]))
        player._pad()
        return player

    def advance(self) -> tuple[Pose, Floats]:
        """One frame on: the pose (1, joints) in the world, and the contacts (1, legs)."""
        self._frame += 1
        if self._frame == self._length(self.route.steps[1]):
            ended = self.table_frame
            self.route, self._frame = Route(self.route.steps[1:], self.route.stances[1:]), 0
            self.transitions += self.table_frame != ended
            self._pad()
        length = self._length(self.route.steps[1])
        return self._blended(0, self._frame) if 2 * self._frame < length else self._blended(1, self._frame - length)

    def _length(self, step: int) -> int:
        return len(self._moves.root_motions[step]) - 1

    def _last_committed(self) -> int:
        return 1 if 2 * self._frame <= self._length(self.route.steps[1]) else 2

    def _pad(self) -> None:
        steps, stances = self.route.steps, self.route.stances
        if len(steps) < 3:
            end = compose(stances[-1], self._moves.shift[steps[-1]])
            self.route = Route(np.r_[steps, self._moves.idle], np.vstack([stances, end]))

    def _blended(self, index: int, offset: int) -> tuple[Pose, Floats]:
        """`offset` frames from where the route's step `index` gives way to the next."""
        table, steps, pair = self._table, self._steps, self.route.steps[index : index + 2]
        marks = np.array([steps.rows["stop"][pair[0]], steps.rows["start"][pair[1]]])
        first, last = table.starts[table.clip[marks]], table.starts[table.clip[marks] + 1] - 2
        most = JUMP_OVERLAP if self._moves.jumping[pair].any() else OVERLAP
        before = min(most, self._length(pair[0]) // 2, marks[1] - first[1])
        after = min(most, self._length(pair[1]) // 2, last[0] - marks[0])
        share = float(np.clip((offset + before) / (before + after), 0, 1))
        share *= share * (3 - 2 * share)
        times = np.clip(marks + offset, first, last).astype(float)
        hips, rotations = table.body(times, np.array([steps.last[pair[0]], steps.first[pair[1]]]))
        pose = table.skeleton.pose(
            hips[:1] + share * (hips[1:] - hips[:1]), rot.blend(rotations[:1], rotations[1:], share)
        )
        stance, left = self.route.stances[index + 1], self.route.stances[index, 2] + self._moves.shift[pair[0], 2]
        heading = np.array([left + share * (stance[2] - left)])
        return placed(pose, stance[None, :2], heading), np.array([[1 - share, share]]) @ table.support(times)
