"""What a policy observes of its body and of the reference, and how a body that has drifted catches up."""

import numpy as np

from mocap.base.arrays import Floats
from physanim.humanoid.state import HEIGHT, POSE, RATES, SOLES, TILT, TRUNK, TURN, VELOCITY

TRAVEL = slice(VELOCITY.start, VELOCITY.stop, 2)  # the velocity along the ground
CATCH_UP_SECONDS = 0.7  # in which a body sets out to make up its drift


def body_features(own: Floats, errors: Floats, offsets: Floats, reference: Floats, actions: int) -> dict[str, Floats]:
    """By name, from states and their errors (count, WIDTH), and the reference (count, observed frames, WIDTH).

    Each is linear in these, which `SuperTrack` relies on.
    """
    wanted, following, future = reference[:, 0], reference[:, 1], reference[:, 2:]
    return {
        "root error": errors[:, : TURN.start],
        "pose error": errors[:, POSE][:, :actions],
        "rate error": errors[:, RATES][:, :actions],
        "sole error": errors[:, SOLES],
        "height error": errors[:, HEIGHT],
        "trunk error": errors[:, TRUNK],
        "sole heights": own[:, SOLES][:, 1::3],
        "catching up": (own - errors - wanted)[:, TRAVEL],
        "reference tilt": wanted[:, TILT],
        "reference velocity": wanted[:, VELOCITY.start : TURN.stop],
        "reference pose": wanted[:, POSE],
        "reference soles": wanted[:, SOLES],
        "reference height": wanted[:, HEIGHT],
        "reference trunk": wanted[:, TRUNK],
        "future tilts": future[..., TILT],
        "future velocities": future[..., VELOCITY.start : TURN.stop],
        "future soles": future[..., SOLES],
        "future trunk": future[..., TRUNK],
        "next rates": following[:, RATES][:, :actions],
        "offsets": offsets[:, :actions],
    }


def catching_up(drift: Floats, travel: Floats, share: float) -> Floats:
    """What to add to the reference's `travel` (count, 2), to make up a `drift` in the same frame.

    It is at most a `share` of that, so that a body that stands does not shuffle.
    """
    wanted = -drift / CATCH_UP_SECONDS
    most, size = (np.sqrt((each * each).sum(axis=1))[:, None] for each in (share * travel, wanted))
    return wanted * np.minimum(most / (size + 1e-6), 1)
