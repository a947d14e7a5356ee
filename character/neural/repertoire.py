"""What a data set lets a character do, and the rehearsal that teaches it."""

from dataclasses import replace

import numpy as np

from mocap.clip import FPS, STEPPING, Clip, Gait
from mocap.errors import FootworkError
from mocap.gaits import GRAVITY

from ..trajectory import Handling
from .capture import Capture
from .casting import Casting
from .features import Encoder
from .postures import find_postures
from .rehearsal import Rehearsal
from .steps import find_steps

FEWEST_STEPS = 4  # with their mirror images
LAGS = {2: (0.38, 0.52), 4: (0.45, 0.52)}  # of velocity and facing, in seconds, by the number of legs
SIDE_PACES = {2: 0.65, 4: 0.3}  # the fastest sideways or backwards; any faster, an animal's made-up steps slide
# The speeds that a player asks for, evenly likely, as shares of sqrt(gravity * leg length). People walk at 0.45.
PACES = (0.04, 0.22, 0.33, 0.42, 0.48, 0.6, 0.9, 1.08, 1.25)


class TooFewSteps(FootworkError):
    """The data set shows no locomotion to learn from."""


def prepare_rehearsal(clips: list[Clip], lead_by_side: bool) -> Rehearsal:
    skeleton = clips[0].skeleton
    capture = Capture(Encoder(skeleton, (), False), clips)
    steps = find_steps(capture)
    recorded = steps.gait[steps.size == 1]
    if len(recorded) < FEWEST_STEPS:
        raise TooFewSteps(f"holds {len(recorded) // 2} whole steps of walking or running; training needs at least 2")
    postures = find_postures(capture)
    gaits = [int(gait) for gait in STEPPING if (recorded == gait).sum() >= FEWEST_STEPS]
    gaits = gaits * (len(gaits) > 1) + [int(Gait.CROUCH)] * bool(postures.crouch.any())
    capture.encoder = replace(capture.encoder, gaits=tuple(gaits), jumps=bool(postures.leaps))

    unit = float(np.sqrt(GRAVITY * skeleton.leg_length))
    speeds = np.hypot(*steps.travel[:, 1, :2].T) * FPS / (steps.stop - steps.start)
    top = float(np.clip(1.15 * np.sort(speeds)[-min(len(speeds), 8)], 0.55 * unit, 2 * unit))
    legs = len(skeleton.roles.legs)
    handling = Handling(*LAGS[legs], top, min(top, SIDE_PACES[legs] * unit))
    asked = (*(pace * unit for pace in PACES if pace * unit < top), top)
    return Rehearsal(capture, postures, Casting(capture, steps, postures, lead_by_side), handling, asked)
