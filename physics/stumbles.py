"""Steps that catch a standing body when it is shoved.

A plan runs ahead of the body, and so answers too late. These are made beforehand, and cut in at once.
"""

import numpy as np

from character.neural.model import Model
from mocap import rotations as rot
from mocap.arrays import Bools, Floats
from mocap.clip import FPS

from .moments import VELOCITY, Moments, foot_heights, mirrored
from .plans import recorded
from .steering import Pacer
from .tracker import AHEAD

WAYS, SPEED = 12, 0.7  # m/s
GOING, WHOLE = round(0.6 * FPS), round(2.2 * FPS)  # frames
STARTLING, STILL = 0.22, 0.15  # m/s: of the body's departure from its plan, and of a plan that counts as a stand
SETTLED = FPS // 2  # frames into a stumble, after which another may follow
RESTED = FPS  # frames that the plan must have stood, so that the sway of a stop or a reversal is not taken for a shove


class Stumbles:
    def __init__(self, describer: Moments, model: Model, count: int) -> None:
        self._ways = rot.turn(np.array([0.0, 1.0]), (np.arange(WAYS) + 0.5) * 2 * np.pi / WAYS)
        steps = Pacer(describer.body, model, WAYS)
        frames = [steps.step(SPEED * self._ways * (frame < GOING), np.zeros(WAYS)) for frame in range(WHOLE)]
        takes = recorded(describer, frames)
        self._moments, self._flipped = (
            np.stack([getattr(take, name) for take in takes]) for name in ("moments", "flipped")
        )
        heights = foot_heights(self._moments)
        lifted = (heights > heights[:, :1] + 0.005).reshape(WAYS, -1).argmax(axis=1)
        self._lifts, right_first = np.divmod(lifted, 2)  # each begins as its first foot leaves
        # A shove loads the leg that it is towards, so the other must step: if need be, in a mirror image.
        wrong = (self._ways[:, 0] > 0) != right_first
        taken = np.where(wrong, np.arange(WAYS)[::-1], np.arange(WAYS))
        self._moments, self._lifts = mirrored(self._moments[taken], wrong), self._lifts[taken]
        self._flipped = self._flipped[taken] ^ wrong[:, None]
        self._way = np.zeros(count, int)
        self.reset()

    def reset(self) -> None:
        self._frame, self._rested = np.full_like(self._way, WHOLE), np.full_like(self._way, RESTED)

    def cancel(self, who: Bools) -> None:
        self._frame[who] = WHOLE

    @property
    def under_way(self) -> Bools:
        return self._frame + AHEAD[-1] < self._moments.shape[1]

    def advance(self, own: Floats, plan: Floats) -> None:
        """One frame on, for bodies in these moments (count, WIDTH) with this plan (count, frames, WIDTH)."""
        self._frame += 1
        wanted = self.cut_in(plan, np.zeros(plan.shape[:2], bool))[0]
        lurch = (own[:, VELOCITY] - wanted[:, 0, VELOCITY])[:, ::2]
        standing = (np.abs(wanted[:, : AHEAD[2], VELOCITY]).max(axis=(1, 2)) < STILL) & (self._frame > SETTLED)
        self._rested = (self._rested + 1) * (np.abs(plan[:, 0, VELOCITY]).max(axis=1) < STILL)
        who = standing & (self._rested > RESTED) & (np.hypot(*lurch.T) > STARTLING)
        self._way[who] = (lurch[who] @ self._ways.T).argmax(axis=1)
        self._frame[who] = self._lifts[self._way[who]]

    def cut_in(self, plan: Floats, flipped: Bools) -> tuple[Floats, Bools]:
        """The plan and its sides, with those of any stumble in their place."""
        who, plan, flipped = self.under_way, plan.copy(), flipped.copy()
        rows = self._way[who, None], self._frame[who, None] + np.arange(plan.shape[1])
        plan[who], flipped[who] = self._moments[rows], self._flipped[rows]
        return plan, flipped
