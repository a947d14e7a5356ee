"""Transform coding of takes: principal components across the columns, a cosine transform along time, and rounding.

Both transforms are orthonormal, so each value comes back within about a third of its column's step, as RMS. Motion is
smooth and its columns move together, so nearly all the rounded numbers are zero, and deflate makes little of those.
"""

import numpy as np
from scipy.fft import dct, idct

from mocap.base.arrays import Floats
from mocap.base.store import Group


def write_compressed(file: Group, name: str, takes: Floats, steps: Floats) -> None:
    """`takes` (takes, frames, columns), to within `steps` (columns,)."""
    rows = takes.reshape(-1, len(steps)).astype(np.float32)
    mean = rows.mean(axis=0, dtype=float).astype(np.float32)
    rows = (rows - mean) / steps.astype(np.float32)
    axes = np.linalg.eigh(np.cov(rows[::7].T))[1].T.astype(np.float32)
    spectra = dct((axes @ rows.T).reshape(len(axes), *takes.shape[:2]), norm="ortho", overwrite_x=True)
    rounded = np.rint(spectra).astype(np.int32).swapaxes(1, 2)
    folded = (2 * np.abs(rounded) - (rounded < 0)).astype(np.uint32)  # small numbers of either sign get zero high bytes
    group = file.create_group(name)
    group.create_dataset(
        "spectra", data=folded, chunks=(1, *folded.shape[1:]), compression="gzip", shuffle=True, fletcher32=True
    )
    for key, values in (("axes", (axes * steps).astype(np.float32)), ("mean", mean)):
        group.create_dataset(key, data=values, fletcher32=True)


def read_compressed(group: Group) -> Floats:
    """(takes * frames, columns)."""
    stored = group["spectra"]
    components = np.empty((len(stored), stored.shape[2], stored.shape[1]), np.float32)
    for component, folded in zip(components, stored, strict=True):
        rounded = (folded >> 1).astype(np.int32) ^ -(folded & 1).astype(np.int32)
        component[:] = idct(rounded.T.astype(np.float32), norm="ortho")
    rows = components.reshape(len(stored), -1).T @ group["axes"][()]
    rows += group["mean"][()]
    return rows
