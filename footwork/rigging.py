"""Setting a loaded controller up to drive a rig of any size."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import affine_transform

from character.controller import Controller
from character.rigged import Rigged, stride_scale
from character.world import World
from mocap.arrays import Floats
from mocap.prepare import blaming
from mocap.rig import Rig

MOST_HEIGHTS = 4096**2


def on_rig(controller: Controller, rig: Rig, path: Path, load_in: Callable[[World], Controller]) -> Controller:
    """`load_in` gives the same controller in another world, for a rig whose strides need the world scaled.

    On terrain too vast to scale, the rig takes the controller's own strides.
    """
    world, scale = controller.world, stride_scale(controller.skeleton, rig)
    if world.water is not None or (world.heights is not None and world.heights.size / scale**2 > MOST_HEIGHTS):
        scale = 1.0
    if scale != 1:
        controller = load_in(World(_shrunk(world.heights, scale), world.obstacles / scale))
    with blaming(path):
        return Rigged(controller, rig, world, scale)


def _shrunk(heights: Floats | None, scale: float) -> Floats | None:
    if heights is None:
        return None
    middle = (np.array(heights.shape) - 1) / 2
    half = np.ceil(middle / scale).astype(int)
    shape = tuple(2 * half + 1)
    return affine_transform(heights, [scale, scale], middle - scale * half, shape, order=1, mode="nearest") / scale
