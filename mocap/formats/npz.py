"""World joint positions as plain arrays, for `numpy.load`."""

from pathlib import Path

import numpy as np

from mocap.clip import Clip


def write_npz(clip: Clip, path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, names=np.array(clip.skeleton.names), frame_time=1 / clip.fps, positions=clip.poses.positions)
