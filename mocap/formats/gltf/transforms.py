"""Affine matrices (..., 4, 4), and the same as ten numbers: a translation, a quaternion and three scales."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats

PARTS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
UNMOVED = np.array([0.0, 0, 0, 0, 0, 0, 1, 1, 1, 1])


def affine(linear: Floats, shift: Floats | float = 0.0) -> Floats:
    matrices = np.zeros((*linear.shape[:-2], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, shift, 1
    return matrices


def composed(parts: Floats) -> Floats:
    return affine(rot.to_matrix(rot.unit(parts[..., 3:7])) * parts[..., None, 7:], parts[..., :3])


def decomposed(matrices: Floats, like: Floats = UNMOVED) -> Floats:
    """Shear is lost. Of the ways to spell a mirror, this takes the signs of the scales in `like` where they fit."""
    linear = matrices[..., :3, :3]
    scales = np.linalg.norm(linear, axis=-2) * np.where(like[7:] < 0, -1, 1)
    scales[..., 0] *= np.where(np.linalg.det(linear) * scales.prod(axis=-1) < 0, -1, 1)
    turns = rot.from_matrix(linear / np.where(scales == 0, 1, scales)[..., None, :])
    return np.concatenate([matrices[..., :3, 3], turns, scales], axis=-1)
