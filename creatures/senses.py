"""What a decision maker sees, and the shape of its network. A change to either needs a new format version."""

from itertools import pairwise

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Bools, Floats

from .tokens import TOKENS

EYES, HIDDEN = 12, 48
SIGHT = 2.0  # body lengths at which food looks half as bright
RULE = len(TOKENS)  # the choice that leaves the token to the rule
SENSES, CHOICES = 2 * EYES + len(TOKENS), len(TOKENS) + 1
LAYERS: dict[str, tuple[int, ...]] = {
    f"{part}{layer}": shape[part == "bias" :]
    for layer, shape in enumerate(pairwise((SENSES, HIDDEN, HIDDEN, CHOICES)))
    for part in ("weight", "bias")
}
_LOOKS = np.linspace(0, 2 * np.pi, EYES, endpoint=False)[:, None]


def senses(ways: Floats, reachable: Bools, heading: float, token: int) -> Floats:
    """(SENSES,) from the ways (food, 2) to the food, in body lengths, and the token under way.

    A ring of eyes gives the nearest food in each direction: first of the food within reach, and then of that above.
    """
    aside = np.abs(rot.wrap(np.arctan2(*ways.T) - heading - _LOOKS)) * EYES / (2 * np.pi)
    bright = np.clip(1.5 - aside, 0, 1) / (1 + np.square(ways).sum(axis=1) / SIGHT**2) ** 0.75
    seen = [bright.max(axis=1, initial=0, where=kind) for kind in (reachable, ~reachable)]
    return np.concatenate([*seen, np.arange(len(TOKENS)) == token], dtype=np.float32)
