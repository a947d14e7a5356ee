import numpy as np


def flexing(positions):
    """The most that any two joints' distance changes in (frames, ..., joints, 3). A frozen pose has none."""
    distances = np.linalg.norm(positions[..., None, :] - positions[..., None, :, :], axis=-1)
    return np.ptp(distances, axis=0).max(axis=(-1, -2))
