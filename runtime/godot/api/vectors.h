/* Godot's vectors and transforms, as its single-precision builds lay them out. */
#ifndef FOOTWORK_GODOT_VECTORS_H
#define FOOTWORK_GODOT_VECTORS_H

#include <math.h>

typedef struct {
    float x, y, z;
} Vector3;

typedef struct {
    float x, y, z, w;
} Quaternion;

typedef struct {
    Vector3 rows[3];
} Basis;

typedef struct {
    Basis basis;
    Vector3 origin;
} Transform3D;

typedef struct {
    Vector3 position, size;
} AABB;

#define UP ((Vector3){0, 1, 0})

static inline Vector3 plus(Vector3 a, Vector3 b) { return (Vector3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector3 minus(Vector3 a, Vector3 b) { return (Vector3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vector3 times(Vector3 a, float by) { return (Vector3){a.x * by, a.y * by, a.z * by}; }
static inline Vector3 lerp(Vector3 a, Vector3 b, float share) { return plus(a, times(minus(b, a), share)); }
static inline Vector3 absolute(Vector3 a) { return (Vector3){fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
static inline float dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float length(Vector3 a) { return sqrtf(dot(a, a)); }
static inline Vector3 normalized(Vector3 a) { return times(a, 1 / length(a)); }
static inline Vector3 from_doubles(const double *a) { return (Vector3){(float)a[0], (float)a[1], (float)a[2]}; }

static inline Vector3 cross(Vector3 a, Vector3 b) {
    return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Quaternion about_y(float angle) { return (Quaternion){0, sinf(angle / 2), 0, cosf(angle / 2)}; }
static inline Quaternion conjugate(Quaternion q) { return (Quaternion){-q.x, -q.y, -q.z, q.w}; }

static inline Quaternion product(Quaternion a, Quaternion b) {
    Vector3 u = {a.x, a.y, a.z}, v = {b.x, b.y, b.z}, axis = plus(plus(times(v, a.w), times(u, b.w)), cross(u, v));
    return (Quaternion){axis.x, axis.y, axis.z, a.w * b.w - dot(u, v)};
}

static inline Vector3 rotated(Quaternion q, Vector3 v) {
    Vector3 axis = {q.x, q.y, q.z}, twice = times(cross(axis, v), 2);
    return plus(plus(v, times(twice, q.w)), cross(axis, twice));
}

static inline Quaternion unit_quaternion(Quaternion q) {
    float by = 1 / sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (Quaternion){q.x * by, q.y * by, q.z * by, q.w * by};
}

/* The short way round. */
static inline Quaternion nlerp(Quaternion a, Quaternion b, float share) {
    float keep = 1 - share, take = copysignf(share, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    return unit_quaternion((Quaternion){a.x * keep + b.x * take, a.y * keep + b.y * take, a.z * keep + b.z * take,
                                        a.w * keep + b.w * take});
}

static inline Vector3 applied(Basis basis, Vector3 v) {
    return (Vector3){dot(basis.rows[0], v), dot(basis.rows[1], v), dot(basis.rows[2], v)};
}

static inline Vector3 transformed(Transform3D by, Vector3 v) { return plus(applied(by.basis, v), by.origin); }
static inline float determinant(Basis basis) { return dot(basis.rows[0], cross(basis.rows[1], basis.rows[2])); }
static inline float mean_scale(Basis basis) { return cbrtf(fabsf(determinant(basis))); }

/* The vector that the basis takes to `v`. */
static inline Vector3 unapplied(Basis basis, Vector3 v) {
    const Vector3 *rows = basis.rows;
    Vector3 sum = plus(times(cross(rows[1], rows[2]), v.x), times(cross(rows[2], rows[0]), v.y));
    return times(plus(sum, times(cross(rows[0], rows[1]), v.z)), 1 / determinant(basis));
}

/* The rotation that takes +Y to `up`, and +Z as near to `forward` as that allows. */
static inline Quaternion looking(Vector3 forward, Vector3 up) {
    Vector3 y = normalized(up), x = normalized(cross(y, forward)), z = cross(x, y);
    Quaternion q = {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    if (q.w > 0.5f) return unit_quaternion(q);
    if (x.x >= y.y && x.x >= z.z) return unit_quaternion((Quaternion){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, q.x});
    if (y.y >= z.z) return unit_quaternion((Quaternion){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, q.y});
    return unit_quaternion((Quaternion){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, q.z});
}

static inline Quaternion rotation_of(Basis basis) {
    return looking(applied(basis, (Vector3){0, 0, 1}), applied(basis, UP));
}

#endif
