"""A user's own labels, from a table and from ranges, in place of the automatic ones."""

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.dataset.settings import FEET, Settings

from .phase import footsteps, stride_phase, wrapped
from .table import read_labels

OUT_OF_STEP = 0.1  # cycles between a table's phase and its own footsteps


class Corrections:
    """For a clip at FPS. Each method takes the automatic labels, and gives them corrected."""

    def __init__(self, clip: Clip, settings: Settings) -> None:
        assert clip.origin
        legs, rate = len(clip.skeleton.roles.legs), clip.origin.fps
        moments = clip.origin.seconds(np.arange(len(clip))) * rate  # in the source's frames
        self.notes: list[str] = []
        self._given = np.full((len(clip), 2 + legs), np.nan)  # phase, gait and contacts
        if settings.gait is not None:
            self._given[:, 1] = settings.gait
        if settings.labels:
            frames, table = read_labels(settings.labels, legs)
            rows = np.minimum(np.searchsorted(frames, nearest := np.floor(moments + 0.5)), len(frames) - 1)
            listed = frames[rows] == nearest
            self._given[listed] = table[rows[listed]]
            if (phased := np.isfinite(table[:, 0])).any():
                phase = np.interp(moments, frames[phased], np.unwrap(table[phased, 0], period=1))
                self._given[:, 0] = phase + 0 * self._given[:, 0]
            self.notes.append("takes its labels from a table" if listed.any() else "its table has none of its frames")
        for each in settings.ranges:
            slack = (moments[1] - moments[0]) / 2
            inside = (moments > each.start * rate - slack) & (moments <= each.stop * rate + slack)
            if not inside.any():
                self.notes.append(f"its range from {each.start:g} to {each.stop:g} s lies outside it")
            if each.gait is not None:
                self._given[inside, 1] = each.gait
            for leg, down in each.contacts:
                if leg >= legs:
                    raise FootworkError(f"a range sets {FEET[leg]}, but the body has {legs} legs")
                self._given[inside, 2 + leg] = down
        self.notes += ["has ranges relabelled"] * bool(settings.ranges)

    def contacts(self, automatic: Bools) -> Bools:
        return np.where(np.isnan(self._given[:, 2:]), automatic, self._given[:, 2:] > 0)

    def gait(self, automatic: Ints) -> Ints:
        return np.where(np.isnan(self._given[:, 1]), automatic, self._given[:, 1]).astype(automatic.dtype)

    def phase(self, contacts: Bools) -> Floats:
        """It follows the corrected contacts wherever the table leaves it empty."""
        automatic, landings = stride_phase(contacts), footsteps(contacts[:, :2])[0]
        phase = wrapped(np.where(np.isnan(self._given[:, 0]), automatic, self._given[:, 0]))
        if (np.abs((phase - automatic + 0.5) % 1 - 0.5)[landings] > OUT_OF_STEP).any():
            self.notes.append("its table's phase is out of step with its contacts; empty that column to renew it")
        return phase
