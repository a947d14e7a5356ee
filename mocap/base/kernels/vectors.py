"""One number, vector or quaternion at a time, for kernels. `rotations` has the same for arrays."""

from math import cos, exp, log, pi, sin, sqrt, tanh

from . import Table, part
from .records import Double, Quat, Vec

TINY = 1e-20  # keeps a division off zero
NEGLIGIBLE = 1e-9
LN_2 = log(2)
ZERO: Vec = 0.0, 0.0, 0.0
UP: Vec = 0.0, 1.0, 0.0
IDENTITY: Quat = 0.0, 0.0, 0.0, 1.0


@part
def vec(table: Table, row: int, column: int) -> Vec:
    return table[row, column, 0], table[row, column, 1], table[row, column, 2]


@part
def quat(table: Table, row: int, column: int) -> Quat:
    return table[row, column, 0], table[row, column, 1], table[row, column, 2], table[row, column, 3]


@part
def put_vec(table: Table, row: int, column: int, value: Vec) -> None:
    table[row, column, 0], table[row, column, 1], table[row, column, 2] = value


@part
def clamp(value: float, lowest: float, highest: float) -> float:
    """What is not a number gives `lowest`, so that the result is always safe as an index."""
    above = value if value > lowest else lowest
    return above if above < highest else highest


@part
def positive(value: float) -> float:
    return value if value > 0 else 0.0


@part
def smooth_positive(value: float, width: float) -> float:
    """Zero under zero, and the value itself well above `width`, with no corner between."""
    return value * tanh(value / width) if value > 0 else 0.0


@part
def flush_to_zero(value: float) -> float:
    """Left to dwindle, a spring's state would turn denormal, which is slow."""
    return 0.0 if abs(value) < NEGLIGIBLE else value


@part
def decay(half_life: float, seconds: float) -> float:
    """The share that is left."""
    return exp(-LN_2 * seconds / half_life)


@part
def approach(value: float, goal: float, half_life: float, seconds: float) -> float:
    return goal + flush_to_zero((value - goal) * decay(half_life, seconds))


@part
def smoothstep(value: float, start: float, stop: float) -> float:
    share = clamp((value - start) / (stop - start), 0.0, 1.0)
    return share * share * (3 - 2 * share)


@part
def wrap(angle: Double) -> Double:
    return (angle + pi) % (2 * pi) - pi


@part
def plus(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@part
def minus(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@part
def scaled(a: Vec, by: float) -> Vec:
    return a[0] * by, a[1] * by, a[2] * by


@part
def plus_scaled(a: Vec, b: Vec, by: float) -> Vec:
    return a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by


@part
def lerp(a: Vec, b: Vec, share: float) -> Vec:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@part
def raised(a: Vec, by: float) -> Vec:
    return a[0], a[1] + by, a[2]


@part
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@part
def length(a: Vec) -> float:
    x, y, z = a
    return sqrt(x * x + y * y + z * z)


@part
def unit(a: Vec) -> Vec:
    x, y, z = a
    by = 1 / sqrt(x * x + y * y + z * z + TINY)
    return x * by, y * by, z * by


@part
def from_segment(point: Vec, end: Vec) -> Vec:
    """To a point, from the nearest place between the origin and `end`."""
    return plus_scaled(point, end, -clamp(dot(point, end) / (dot(end, end) + TINY), 0.0, 1.0))


@part
def cross(a: Vec, b: Vec) -> Vec:
    ax, ay, az = a
    bx, by, bz = b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@part
def normalized(q: Quat) -> Quat:
    x, y, z, w = q
    by = 1 / sqrt(x * x + y * y + z * z + w * w + TINY)
    return x * by, y * by, z * by, w * by


@part
def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@part
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b`, then `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


@part
def rotate(q: Quat, vector: Vec) -> Vec:
    x, y, z, w = q
    vx, vy, vz = vector
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx


@part
def about_y(angle: float) -> Quat:
    return 0.0, sin(angle / 2), 0.0, cos(angle / 2)


@part
def from_heading(heading: Double) -> Quat:
    """Exact however many turns have been made, and with no change of sign between them."""
    return about_y(2 * wrap(heading / 2))


@part
def from_vector(vector: Vec) -> Quat:
    """From axis times angle in radians."""
    angle = length(vector) + TINY
    by = sin(angle / 2) / angle
    return vector[0] * by, vector[1] * by, vector[2] * by, cos(angle / 2)


@part
def to_rodrigues(q: Quat) -> Vec:
    """Modified Rodrigues parameters, the short way round: nearly axis times a quarter of the angle, with no sines."""
    by = 1 / (1 + q[3]) if q[3] >= 0 else -1 / (1 - q[3])
    return q[0] * by, q[1] * by, q[2] * by


@part
def from_rodrigues(p: Vec) -> Quat:
    by = 2 / (1 + dot(p, p))
    return p[0] * by, p[1] * by, p[2] * by, by - 1


@part
def between(a: Vec, b: Vec) -> Quat:
    """The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too."""
    size = sqrt(dot(a, a) * dot(b, b)) + NEGLIGIBLE * NEGLIGIBLE
    axis, w = cross(a, b), size + dot(a, b)
    if w < 1e-6 * size:
        axis, w = cross(a, (1.0, 0.0, 0.0) if abs(a[0]) < abs(a[1]) else UP), 0.0
    x, y, z = axis
    by = 1 / sqrt(x * x + y * y + z * z + w * w)
    return x * by, y * by, z * by, w * by


@part
def nlerp(a: Quat, b: Quat, share: float) -> Quat:
    """From `a` at 0 to `b` at 1, the short way round."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    kept, added = 1 - share, -share if ax * bx + ay * by + az * bz + aw * bw < 0 else share
    return normalized((ax * kept + bx * added, ay * kept + by * added, az * kept + bz * added, aw * kept + bw * added))
