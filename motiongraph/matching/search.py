"""Features, gait filters, and the search for the nearest frame."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial import KDTree

from character.neural.features import PER_FOOT
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS, STEPPING, Gait

from .database import Database

EVERY = 6  # frames between searches
MARGIN = FPS // 3  # frames at the end of a take that are played, but never switched to
# How much each group counts, once it is scaled to a spread of one.
WISHES = {"travel": 6.0, "turns": 3.0, "stirring": 1.5, "crouch": 1.0, "jump": 3.0}
POSES = {"places": 1.5, "velocities": 1.5, "contacts": 0.4, "hips": 0.4, "style": 0.5}
ODDNESS = 0.8


def _scales(groups: dict[str, Floats], weights: dict[str, float]) -> Floats:
    """A group's columns share a scale, so that one which barely varies is not blown up into noise."""
    spreads = {name: np.sqrt(values.var(axis=0).sum()) + 1e-6 for name, values in groups.items()}
    return np.concatenate([np.full(groups[name].shape[1], weights[name] / spreads[name], "f4") for name in groups])


class Search:
    """A feature vector is a wish (the trajectory and manner), a pose (the feet, hips and style), and how odd the
    coming frames are, of which a query wants none.
    """

    def __init__(self, database: Database) -> None:
        self._database, encoder = database, database.encoder
        self._columns = encoder.control_groups
        controls, outputs = database.controls.astype("f4"), database.outputs[:, : encoder.feet.stop + 3].astype("f4")
        feet, hips = outputs[:, :-3].reshape(len(outputs), -1, PER_FOOT), outputs[:, -3:]
        parts = {"places": feet[..., 3:6], "velocities": feet[..., 6:9], "contacts": feet[..., 9:]}
        poses = {name: part.reshape(len(feet), -1) for name, part in parts.items()}
        poses["hips"] = np.diff(hips, axis=0, append=hips[-1:]) * (database.room > 0)[:, None]
        poses["style"], oddness = database.manner[:, :-1].astype("f4"), database.manner[:, -1].astype("f4")
        self._wish_scale = _scales({name: controls[:, self._columns[name]] for name in WISHES}, WISHES)
        self._wish_columns = np.concatenate([self._columns[name] for name in WISHES])
        self._poses = np.concatenate(list(poses.values()), axis=1) * _scales(poses, POSES)
        self.features = self.queries(controls, np.arange(len(controls)))
        self.features[:, -1] = ODDNESS * maximum_filter1d(oddness, MARGIN, origin=-(MARGIN // 2))
        # Along the features' own main axes a k-d tree's boxes are tight, and distances are unchanged.
        self._axes = np.linalg.eigh(np.cov(self.features[::5].T))[1][:, ::-1]
        self._trees: dict[int, tuple[KDTree, Ints]] = {}

    def queries(self, controls: Floats, frames: Ints) -> Floats:
        """(count, features) for characters that are at `frames`, and want `controls`."""
        wishes = controls[:, self._wish_columns] * self._wish_scale
        return np.concatenate([wishes, self._poses[frames], np.zeros((len(frames), 1), np.float32)], axis=1)

    def allowed(self, gait: int, frames: Ints) -> Bools:
        """Which frames suit an asked gait, now and until the next search. One that was not recorded goes by speed."""
        database, suits = self._database, np.ones(len(Gait), bool)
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
        if gait not in self._trees:
            frames = self.candidates(gait)
            self._trees[gait] = KDTree(self.features[frames] @ self._axes, 32, balanced_tree=False), frames
        tree, frames = self._trees[gait]
        distances, found = tree.query(queries @ self._axes)
        return distances, frames[found]
