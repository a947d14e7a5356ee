"""One vector or one quaternion at a time, as tuples, for kernels. `rotations` has the same for arrays."""

from math import cos, pi, sin, sqrt

from .kernels import Table, part

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]


@part
def vec(table: Table, row: int, column: int) -> Vec:
    """In double precision, whatever the table's."""
    return table[row, column, 0] + 0.0, table[row, column, 1] + 0.0, table[row, column, 2] + 0.0


@part
def quat(table: Table, row: int, column: int) -> Quat:
    x, y, z, w = table[row, column, 0], table[row, column, 1], table[row, column, 2], table[row, column, 3]
    return x + 0.0, y + 0.0, z + 0.0, w + 0.0


@part
def put_vec(table: Table, row: int, column: int, value: Vec) -> None:
    table[row, column, 0], table[row, column, 1], table[row, column, 2] = value


@part
def put_quat(table: Table, row: int, column: int, value: Quat) -> None:
    table[row, column, 0], table[row, column, 1], table[row, column, 2], table[row, column, 3] = value


@part
def clamp(value: float, lowest: float, highest: float) -> float:
    """What is not a number gives `lowest`, so that the result is always safe as an index."""
    return highest if value > highest else value if value > lowest else lowest


@part
def positive(value: float) -> float:
    return value if value > 0 else 0.0


@part
def wrap(angle: float) -> float:
    return (angle + pi) % (2 * pi) - pi


@part
def minus(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@part
def scaled(a: Vec, by: float) -> Vec:
    return a[0] * by, a[1] * by, a[2] * by


@part
def plus(a: Vec, b: Vec, times: float) -> Vec:
    """`a` and so many `times` `b`."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@part
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@part
def length(a: Vec) -> float:
    x, y, z = a
    return sqrt(x * x + y * y + z * z)


@part
def cross(a: Vec, b: Vec) -> Vec:
    (ax, ay, az), (bx, by, bz) = a, b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@part
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b`, then `a`."""
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


@part
def rotate(q: Quat, vector: Vec) -> Vec:
    (x, y, z, w), (vx, vy, vz) = q, vector
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx


@part
def from_vector(vector: Vec) -> Quat:
    """From axis times angle in radians."""
    angle = length(vector) + 1e-20
    by = sin(angle / 2) / angle
    return vector[0] * by, vector[1] * by, vector[2] * by, cos(angle / 2)


@part
def between(a: Vec, b: Vec) -> Quat:
    """The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too."""
    (x, y, z), size = cross(a, b), length(a) * length(b) + 1e-20
    w = size + a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    if w < 1e-9 * size:
        (x, y, z), w = cross(a, (1.0, 0.0, 0.0) if abs(a[0]) < abs(a[1]) else (0.0, 1.0, 0.0)), 0.0
    by = 1 / sqrt(x * x + y * y + z * z + w * w)
    return x * by, y * by, z * by, w * by
