"""Unit quaternions, xyzw, with free leading axes that broadcast.

Products are written as an outer product times a constant table. That is a few numpy calls whatever the batch, which
is what a single character's step is bound by, and the same tables serve torch in training.
"""

import numpy as np

from .arrays import Floats

IDENTITY = np.array([0, 0, 0, 1], np.float32)
UP = np.array([0, 1, 0], np.float32)
_CONJUGATE = np.array([-1, -1, -1, 1], np.float32)


def _tables() -> tuple[Floats, Floats, Floats]:
    crossing = np.zeros((3, 3, 3), np.float32)
    for a, b, c in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        crossing[a, b, c], crossing[b, a, c] = 1, -1
    product = np.zeros((4, 4, 4), np.float32)
    product[:3, :3, :3], product[:3, :3, 3] = crossing, -np.eye(3)
    product[3, :, :] = product[:, 3, :] = np.eye(4)
    sandwich = np.einsum("avm,mbr,b->abrv", product[:, :3], product[:, :, :3], _CONJUGATE)
    return crossing.reshape(9, 3), product.reshape(16, 4), sandwich.reshape(16, 9)


_CROSS, _PRODUCT, MATRIX_TABLE = _tables()
_ONES = {3: np.ones((3, 1), np.float32), 4: np.ones((4, 1), np.float32), 2: np.ones((2, 1), np.float32)}


def _bilinear(a: Floats, b: Floats, table: Floats) -> Floats:
    outer = a[..., :, None] * b[..., None, :]
    return (outer.reshape(-1, len(table)) @ table).reshape(*outer.shape[:-2], table.shape[1])


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products of 2-, 3- or 4-vectors, keeping the last axis with length one."""
    both = a * b
    return (both.reshape(-1, both.shape[-1]) @ _ONES[both.shape[-1]]).reshape(*both.shape[:-1], 1)


def length(vectors: Floats) -> Floats:
    """Lengths, keeping the last axis with length one."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors or quaternions scaled to length one; zero stays zero."""
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-20)


def cross(a: Floats, b: Floats) -> Floats:
    return _bilinear(a, b, _CROSS)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b`, then `a`."""
    return _bilinear(a, b, _PRODUCT)


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def to_matrix(q: Floats) -> Floats:
    """(..., 3, 3) matrices that act on column vectors."""
    return _bilinear(q, q, MATRIX_TABLE).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrices: Floats) -> Floats:
    flat = matrices.reshape(-1, 9)
    table = (MATRIX_TABLE.reshape(4, 4, 9) + MATRIX_TABLE.reshape(4, 4, 9).swapaxes(0, 1)).reshape(16, 9) / 2
    outer = (flat @ table.T).reshape(-1, 4, 4) + np.eye(4, dtype=flat.dtype)  # 4 q q^T
    surest = outer[np.arange(len(outer)), outer.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    return unit(surest).reshape(*matrices.shape[:-2], 4)


def rotate(q: Floats, vectors: Floats) -> Floats:
    return dot(to_matrix(q), vectors[..., None, :])[..., 0]


def about_y(angles: Floats) -> Floats:
    """Turns about +Y, in radians: a quarter turn takes +Z to +X."""
    half = np.divide(angles, 2)
    q = np.zeros_like(half, np.float32, shape=(*half.shape, 4))
    q[..., 1], q[..., 3] = np.sin(half), np.cos(half)
    return q


def between(a: Floats, b: Floats) -> Floats:
    """The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too."""
    along = dot(a, b)
    size = np.sqrt(dot(a, a) * dot(b, b)) + 1e-20
    q = np.concatenate([cross(a, b), size + along], axis=-1) / size
    opposite = q[..., 3:] < 1e-6
    if opposite.any():
        sideways = cross(a, np.eye(3, dtype=q.dtype)[np.abs(a).argmin(axis=-1)])
        q = np.where(opposite, np.concatenate([sideways, 0 * sideways[..., :1]], axis=-1), q)
    return unit(q)


def from_vector(vectors: Floats) -> Floats:
    """From axis times angle in radians."""
    angle = length(vectors)
    return np.concatenate([vectors * np.sinc(angle / (2 * np.pi)) / 2, np.cos(angle / 2)], axis=-1)


def to_vector(q: Floats) -> Floats:
    """Axis times angle in radians, the short way round."""
    q = same_side(q, IDENTITY)
    sine = length(q[..., :3]) + 1e-20
    return q[..., :3] * (2 * np.arctan2(sine, q[..., 3:]) / sine)


def same_side(q: Floats, reference: Floats) -> Floats:
    """`q` or `-q`, whichever is nearer to `reference`."""
    return np.where(dot(q, reference) < 0, -q, q)


def continuous(q: Floats) -> Floats:
    """A series along axis 0, with signs chosen so that it can be filtered and interpolated."""
    flips = np.cumsum(dot(q[1:], q[:-1]) < 0, axis=0) % 2 == 1
    return np.concatenate([q[:1], np.where(flips, -q[1:], q[1:])])


def blend(a: Floats, b: Floats, share: Floats | float) -> Floats:
    """From `a` at 0 to `b` at 1, by normalised linear interpolation. `share` broadcasts against (..., 4)."""
    return unit(a + (same_side(b, a) - a) * share)


def mean(q: Floats) -> Floats:
    """The average over axis 0, whatever the signs (Markley et al. 2007)."""
    _, vectors = np.linalg.eigh(np.einsum("f...a,f...b->...ab", q, q, dtype=np.float64))
    return same_side(vectors[..., -1].astype(q.dtype), IDENTITY)


def wrap(angles: Floats) -> Floats:
    """Radians, brought into [-pi, pi)."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def turn(points: Floats, angles: Floats) -> Floats:
    """Ground vectors (..., 2) as (x, z), or (..., 3) vectors, turned about +Y by (...) radians."""
    cos, sin = np.cos(angles), np.sin(angles)
    x, z = points[..., 0], points[..., -1]
    new_x = x * cos + z * sin
    out = np.empty_like(points, shape=(*new_x.shape, points.shape[-1]))
    out[..., 0], out[..., -1] = new_x, z * cos - x * sin
    if points.shape[-1] == 3:
        out[..., 1] = points[..., 1]
    return out
