/* Vectors and unit quaternions. */
#ifndef FOOTWORK_VECTORS_H
#define FOOTWORK_VECTORS_H

#include <math.h>

#define PI 3.14159265358979323846
#define TINY 1e-20f /* keeps a division off zero */

typedef struct { float x, y, z; } Vec;
typedef struct { float x, y, z, w; } Quat;

/* A value that is not a number gives the other one, or `lowest`. */
static inline float greater(float a, float b) { return a > b ? a : b; }
static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float clamp(float value, float lowest, float highest) { return lesser(greater(value, lowest), highest); }
static inline float positive(float value) { return greater(value, 0); }
static inline float planar(float x, float z) { return sqrtf(x * x + z * z); }
static inline double wrap(double angle) { return angle - 2 * PI * floor((angle + PI) / (2 * PI)); }

/* tanh, which libm takes several times as long over. */
static inline float saturated(float x) { return 1 - 2 / (expf(lesser(2 * x, 40)) + 1); }

static inline Vec vec(float x, float y, float z) { Vec v = {x, y, z}; return v; }
static inline Vec plus(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec minus(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec scaled(Vec a, float by) { return vec(a.x * by, a.y * by, a.z * by); }
static inline Vec along(Vec from, Vec way, float times) { return plus(from, scaled(way, times)); }
static inline float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float length(Vec a) { return sqrtf(dot(a, a)); }
static inline Vec unit(Vec a) { return scaled(a, 1 / sqrtf(dot(a, a) + TINY)); }

static inline Vec cross(Vec a, Vec b) {
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline Quat quat(float x, float y, float z, float w) { Quat q = {x, y, z, w}; return q; }
static inline Quat identity(void) { return quat(0, 0, 0, 1); }
static inline Quat inverse(Quat q) { return quat(-q.x, -q.y, -q.z, q.w); }
static inline Quat about_y(float angle) { return quat(0, sinf(angle / 2), 0, cosf(angle / 2)); }

static inline Quat normalized(Quat q) {
    float by = 1 / sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w + TINY);
    return quat(q.x * by, q.y * by, q.z * by, q.w * by);
}

/* The rotation `b`, then `a`. */
static inline Quat multiply(Quat a, Quat b) {
    return quat(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

static inline Vec rotate(Quat q, Vec v) {
    Vec axis = vec(q.x, q.y, q.z), twice = scaled(cross(axis, v), 2);
    return plus(along(v, twice, q.w), cross(axis, twice));
}

/* From axis times angle. */
static inline Quat from_vector(Vec v) {
    float angle = length(v) + TINY, by = sinf(angle / 2) / angle;
    return quat(v.x * by, v.y * by, v.z * by, cosf(angle / 2));
}

/* The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too. */
static inline Quat between(Vec a, Vec b) {
    float size = sqrtf(dot(a, a) * dot(b, b)) + TINY, w = size + dot(a, b);
    Vec axis = cross(a, b);
    if (w < 1e-6f * size) {
        axis = cross(a, fabsf(a.x) < fabsf(a.y) ? vec(1, 0, 0) : vec(0, 1, 0));
        w = 0;
    }
    return normalized(quat(axis.x, axis.y, axis.z, w));
}

/* From `a` at 0 to `b` at 1, the short way round. */
static inline Quat blend(Quat a, Quat b, float share) {
    float kept = 1 - share, by = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -share : share;
    return normalized(quat(a.x * kept + b.x * by, a.y * kept + b.y * by, a.z * kept + b.z * by, a.w * kept + b.w * by));
}

#endif
