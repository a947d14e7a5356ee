"""A body's muscles, one for each hinge, and the motions that they play.

A motion is (muscles, TERMS): a Fourier series over the stride for each muscle's angle, in degrees. Zero is at rest.
"""

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError

from .limbs import Limbs
from .species import JOINTS, Species

TERMS = 5  # a constant, and the sine and cosine of once and twice the stride


def basis(strides: Floats) -> Floats:
    """(..., TERMS): what a motion's terms are multiplied by, so many strides from its start."""
    sin, cos = np.sin(2 * np.pi * strides), np.cos(2 * np.pi * strides)
    return np.stack([np.ones_like(sin), sin, cos, 2 * sin * cos, cos * cos - sin * sin], axis=-1)


class Muscles:
    """Each belongs to one of a genome's `waves`, which the two of a pair share. `ranges` (muscles, 2) are in degrees.

    `force` is in newtons: a muscle's greatest torque over its bone's length.
    """

    def __init__(self, species: Species, limbs: Limbs, force: float) -> None:
        hinges = [(index, limb, joint) for index, limb in enumerate(limbs.descriptions) for joint in limb.joints]
        self.names = [f"{limbs.names[index]}.{joint}" for index, _, joint in hinges]
        if len(set(self.names)) < len(self.names):
            twice = max(self.names, key=self.names.count).split(".")[0]
            raise FootworkError(f"limbs.{twice} has the name of one of a pair; give it another")
        self.limb_of = np.array([index for index, _, _ in hinges])
        self.axes = np.array([JOINTS.index(joint) for _, _, joint in hinges])
        self.sides = limbs.sides[self.limb_of]
        self.signs = np.where((self.sides < 0) & (self.axes > 0), -1, 1)  # from the left one's angles
        self.ranges = np.sort([limb.joints[joint] for _, limb, joint in hinges] * self.signs[:, None])
        self.waves = [f"{limb.name}.{joint}" for limb in species.limbs for joint in limb.joints]
        self.wave_of = np.array([self.waves.index(f"{limb.name}.{joint}") for _, limb, joint in hinges])
        self.firsts = np.unique(self.wave_of, return_index=True)[1]  # each wave's left or only muscle
        levers = np.linalg.norm(limbs.bones, axis=1) * [limb.strength for limb in limbs.descriptions]
        self.max_torques = force * levers[self.limb_of]

    def __len__(self) -> int:
        return len(self.names)
