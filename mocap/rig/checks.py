"""Whether a body, as it was found or as its user named it, would move its mesh as a walker should."""

import numpy as np

from mocap.base.errors import FootworkError
from mocap.skeleton import Skeleton

from .fit import SOLE, below
from .names import side_of
from .skin import Skin

UNDERFOOT = 0.15  # leg lengths by which other skin may hang under the soles
BACKWARD = 0.06  # leg lengths by which the soles lie behind the ankles, for a body to seem to face the wrong way


def check_on_mesh(body: Skeleton, skin: Skin) -> list[str]:
    """Refuses legs that move nothing, and gives a warning for what looks wrong. `skin` rests as the body does."""
    roles, length, notes = body.roles, body.leg_length, []
    lowest = body.names[skin.owners[skin.points[:, 1].argmin()]]
    advice = "set left_leg and right_leg to the hip, knee and ankle that its legs' skin follows"
    for leg in roles.legs:
        if not skin.deforming[below(body, leg.upper)].any():
            raise FootworkError(
                f"{body.names[leg.upper]!r} moves none of its skin, so it would slide as a statue; {advice}"
            )
    if (depth := -skin.points[:, 1].min()) > UNDERFOOT * length:
        notes.append(f"the skin of {lowest!r} hangs {depth:.2f} m under its feet; if it is a leg's, {advice}")
    if len(roles.legs) == 2:
        sole = skin.of_joints(below(body, roles.legs[0].end))
        ahead = sole[sole[:, 1] < SOLE * length, 2] - body.rest.positions[roles.legs[0].end, 2]
        if len(ahead) and (np.min(ahead) + np.max(ahead)) / 2 < -BACKWARD * length:
            notes.append("its feet point backwards; if it walks so, exchange left_leg and right_leg, and the arms")
        notes += ["found no arms; if it has them, set left_arm and right_arm"] * (not roles.arms)
    return notes


def misnamed_sides(skeleton: Skeleton) -> list[str]:
    """A note, if the joints on the body's left are named right."""
    left, right = (skeleton.names[leg.end] for leg in skeleton.roles.legs[:2])
    cause = f"{left!r} is on its left, to go by the way that it faces, so its names' sides were exchanged"
    return [f"{cause} (left_leg and right_leg override that)"] * (side_of(left) < 0 < side_of(right))
