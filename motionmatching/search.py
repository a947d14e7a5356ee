"""Features, gait filters, and the search for the nearest frame."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial import KDTree

from locomotion.analysis.quality import usual_for_kind
from locomotion.command import BY_SPEED
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, STEPPING, Gait

from .database import Database

EVERY = 6  # frames between searches
MARGIN = FPS // 3  # frames at the end of a take that are played, but never switched to
PRESSED = -2  # in place of a gait: a jump that has just been asked for
HEAD_START = (3, 5)  # frames into a jump on the move at which it is joined, to make up for inertialization
GENTLE = 0.15  # radians; a lesser lean excuses nothing, or steady travel would play it
LEAN_BAND, SPEED_BAND, GOOD = 0.05, 0.5, 25  # radians, m/s and the percentile, by which like frames are compared


def _scales(groups: dict[str, Floats], weights: dict[str, float]) -> Floats:
    """A group's columns share a scale, so that one which barely varies is not blown up into noise."""
    spreads = {name: np.sqrt(values.var(axis=0).sum()) + 1e-6 for name, values in groups.items()}
    return np.concatenate([np.full(groups[name].shape[1], weights[name] / spreads[name], "f4") for name in groups])


def _coming_cost(cost: Floats, lean: Floats, velocity: Floats) -> Floats:
    """(frames,): the worst cost of the next frames, against others that go as fast and lean as hard.

    Every hard turn is unusual. Were that held against it, straight steps would play in its place, out of balance. So is
    every run, beside a walk; were only the turns excused, a steady run would be pieced together from them.
    """
    cost, lean = maximum_filter1d(np.array([cost, np.hypot(*lean.T)], "f4"), MARGIN, origin=-(MARGIN // 2))
    leans = (np.maximum(lean - GENTLE, 0) / LEAN_BAND).astype(int)
    speeds = (np.hypot(*velocity.T) / SPEED_BAND).astype(int)
    ahead = velocity[:, 1] > np.abs(velocity[:, 0])
    usual = usual_for_kind(cost, 2 * (speeds * (leans.max() + 1) + leans) + ahead, GOOD) + 1e-6
    return cost * np.percentile(cost[leans == leans.min()], GOOD) / usual


class Search(Immutable):
    """A feature vector is the trajectory and the gait that were asked for, the pose (feet, hips, style and phase), and
    the cost of the coming frames, of which a query wants none.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        encoder, parameters = database.encoder, database.parameters
        controls = database.controls.astype("f4")
        columns = {name: np.r_[where] for name, where in encoder.control_columns.items()}
        self._control_columns = np.concatenate([columns[name] for name in parameters.trajectory_weights])
        wanted = {name: controls[:, columns[name]] for name in parameters.trajectory_weights}
        self._control_scales = _scales(wanted, parameters.trajectory_weights)

        self._gait_columns = np.flatnonzero(np.isin(self._control_columns, columns["gaits"]))
        asked = np.diag(self._control_scales[self._gait_columns])
        self._as_asked = {gait: row for gait, row in zip(encoder.gaits, asked, strict=True) if gait in STEPPING}

        feet = ("ball", "velocity", "contact")
        poses = {part: database.outputs[:, encoder.foot_columns(part).ravel()].astype("f4", "C") for part in feet}
        hips = database.outputs[:, encoder.pose][:, :3].astype("f4")
        poses["hips"] = np.diff(hips, axis=0, append=hips[-1:]) * (database.room > 0)[:, None]
        poses["style"] = database.style[:, :-1].astype("f4")
        poses["phase"] = database.phase
        poses = {name: poses[name] for name in parameters.pose_weights}
        self._poses = np.concatenate(list(poses.values()), axis=1) * _scales(poses, parameters.pose_weights)

        self.features = self.queries(controls, np.arange(len(controls)))
        # A slow step could else be switched back for ever, and the character would glide.
        self._poses[:, -2:] = rot.turn(self._poses[:, -2:], np.array(-2 * np.pi * parameters.phase_lead))
        cost = _coming_cost(database.style[:, -1], encoder.lean(controls), encoder.root_rates(controls)[0])
        self.features[:, -1] = parameters.cost_weight * cost
        # Along the features' own main axes a k-d tree's boxes are tight, and distances are unchanged.
        self._axes = np.linalg.eigh(np.cov(self.features[::5].T))[1][:, ::-1]
        frames = np.arange(len(controls))
        self.into_jump = frames - np.maximum.accumulate(frames * (database.gait != Gait.JUMP))  # 0 outside one
        self._trees = {gait: self._tree(gait) for gait in (BY_SPEED, *encoder.gaits, Gait.JUMP, PRESSED)}

    def _tree(self, gait: int) -> tuple[KDTree, Ints]:
        frames = self.candidates(gait)
        return KDTree(self.features_of(frames, gait) @ self._axes, 32, balanced_tree=False), frames

    def queries(self, controls: Floats, frames: Ints) -> Floats:
        """(count, features) for characters that are at `frames`, and want `controls`."""
        wanted = controls[:, self._control_columns] * self._control_scales
        return np.concatenate([wanted, self._poses[frames], np.zeros((len(frames), 1), np.float32)], axis=1)

    def features_of(self, frames: Ints, gait: int) -> Floats:
        features = self.features[frames]
        if gait in self._as_asked:  # the filter sees to the gait, so frames that took it by speed serve as well
            features[:, self._gait_columns] = self._as_asked[gait]
        if gait == Gait.WALK:
            features[:, -1] *= self._database.parameters.asked_walk_cost
        return features

    def allowed(self, gait: int, frames: Ints) -> Bools:
        """Which frames suit an asked gait, now and until the next search. One that was not recorded goes by speed."""
        database, suits = self._database, np.ones(len(Gait), bool)
        if gait == PRESSED:
            into, standing = self.into_jump[frames], database.gait[frames - self.into_jump[frames]] == Gait.STAND
            return np.where(standing, into == 1, (into >= HEAD_START[0]) & (into <= HEAD_START[1]))
        suits[[Gait.CROUCH, Gait.JUMP]] = False
        if gait in database.encoder.gaits or (gait == Gait.JUMP and database.encoder.jumps):
            suits[:], suits[Gait.STAND], suits[gait] = False, gait in STEPPING, True
        soon = database.gait.take(frames + 2 * EVERY * (gait != Gait.JUMP), mode="clip")
        return suits[database.gait[frames]] & suits[soon] & (database.room[frames] >= 2 * EVERY)

    def candidates(self, gait: int) -> Ints:
        frames = np.flatnonzero(self._database.room >= MARGIN)
        allowed = self.allowed(gait, frames)
        return frames[allowed] if allowed.any() else frames

    def nearest(self, queries: Floats, gait: int) -> tuple[Floats, Ints]:
        """The distance to the nearest candidate, and its frame. The answer is exact."""
        tree, frames = self._trees[gait]
        distances, found = tree.query(queries @ self._axes)
        return distances, frames[found]
