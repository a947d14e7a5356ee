"""Setting a loaded controller up to drive a rig of any size."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import affine_transform

from character.controller import Controller
from character.rigged import Rigged, stride_scale
from mocap.prepare import blaming
from mocap.rig import Rig

MOST_HEIGHTS = 4096**2


def on_rig(controller: Controller, rig: Rig, path: Path, load_on: Callable[[Path], Controller]) -> Controller:
    """`load_on` gives the same controller on a terrain file, for a rig whose strides need the world scaled.

    Where the world cannot be scaled, among obstacles or on vast terrain, the rig takes the controller's own strides.
    """
    world, scale = controller.world, stride_scale(controller.skeleton, rig)
    if (len(world.obstacles) > 0) if world.heights is None else (world.heights.size / scale**2 > MOST_HEIGHTS):
        scale = 1.0
    if scale != 1 and world.heights is not None:
        middle = (np.array(world.heights.shape) - 1) / 2
        half = np.ceil(middle / scale).astype(int)
        heights = affine_transform(
            world.heights, [scale, scale], middle - scale * half, tuple(2 * half + 1), order=1, mode="nearest"
        )
        with tempfile.TemporaryDirectory() as folder:
            np.save(file := Path(folder) / "terrain.npy", heights / scale)
            controller = load_on(file)
    with blaming(path):
        return Rigged(controller, rig, world, scale)
