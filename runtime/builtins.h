/* What the generated code takes for granted: its plain types, and Python's built-in functions for each of them. */
#ifndef FOOTWORK_BUILTINS_H
#define FOOTWORK_BUILTINS_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Of a short function. GCC would call many of them, and pass their vectors through memory. */
#if (defined(__GNUC__) || defined(__clang__)) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define INLINE inline __attribute__((always_inline))
#else
#define INLINE inline
#endif

#define PI 3.14159265358979323846

typedef struct { float x, y, z; } Vec;
typedef struct { float x, y, z, w; } Quat;

/* So many values, which begin so many bytes after the span itself. */
typedef struct { int32_t offset, count; } Span;
#define SPAN(Item) Span
#define ITEMS(Item, span) ((Item *)(void *)((char *)&(span) + (span).offset))

static inline size_t aligned(size_t size) { return (size + 7) / 8 * 8; }

/* Gives the span `at` bytes into a record the room that follows its first `size` bytes, and says where that ends. */
static inline size_t reserve(void *record, size_t at, size_t size, int count, size_t item) {
    if (record) *(Span *)(void *)((char *)record + at) = (Span){(int32_t)(size - at), count};
    return aligned(size + (size_t)count * item);
}

/* As in Python, the first value is kept unless the second is sure to be past it. */
#define ORDERED(type)                                                                                                  \
    static inline type min_##type(type a, type b) { return b < a ? b : a; }                                            \
    static inline type max_##type(type a, type b) { return b > a ? b : a; }
ORDERED(int)
ORDERED(float)
ORDERED(double)

static inline int abs_int(int x) { return x < 0 ? -x : x; }
static inline float abs_float(float x) { return fabsf(x); }
static inline double abs_double(double x) { return fabs(x); }
static inline float mod_float(float x, float y) { return x - y * floorf(x / y); }
static inline double mod_double(double x, double y) { return x - y * floor(x / y); }

/* In single precision, libm takes several times as long over these. They are right to a millionth. */
typedef union { float real; uint32_t bits; } Word;
#define ROUNDER 12582912.0f /* adding it leaves the nearest whole number in the lowest bits */
static inline int32_t whole(Word rounded) { return (int32_t)(rounded.bits & 0x7FFFFF) - 0x400000; }

static INLINE float exp_float(float x) {
    float within = min_float(max_float(x, -87), 88);
    int32_t power = whole((Word){within * 1.442695041f + ROUNDER});
    float r = within - (float)power * 0.693359375f + (float)power * 2.12194440e-4f, r2 = r * r;
    float series = 1 + r + r2 * (0.499991417f + 0.166664556f * r + r2 * (0.0418988504f + 0.00837474223f * r));
    return series * (Word){.bits = (uint32_t)(power + 127) << 23}.real;
}

/* The sine or the cosine, from those of what is left after whole half turns. */
static INLINE float wave(float x, int is_sine) {
    int32_t halves = whole((Word){x * (float)(1 / PI) + ROUNDER});
    float r = x - (float)halves * 3.140625f - (float)halves * 9.67653590e-4f, r2 = r * r, r4 = r2 * r2;
    float sine = r + r * r2 * (-0.166666567f + 0.00833301619f * r2 + r4 * (-1.98065289e-4f + 2.59986155e-6f * r2));
    float cosine = 1 + r2 * (-0.499999315f + 0.0416639782f * r2 + r4 * (-0.00138558447f + 2.31923987e-5f * r2));
    return (Word){.bits = (Word){is_sine ? sine : cosine}.bits ^ (uint32_t)halves << 31}.real;
}

static INLINE float atan2_float(float y, float x) {
    float up = fabsf(y), along = fabsf(x), r = min_float(up, along) / max_float(max_float(along, up), FLT_MIN);
    float r2 = r * r, r4 = r2 * r2, last = -0.0577735044f + 0.0230400711f * r2 - 0.00435538683f * r4;
    float angle = -0.333316594f + 0.199627042f * r2 + r4 * (-0.139765799f + 0.0979422927f * r2 + r4 * last);
    angle = up > along ? (float)(PI / 2) - (r + r * r2 * angle) : r + r * r2 * angle;
    return copysignf(signbit(x) ? (float)PI - angle : angle, y);
}

static INLINE float sin_float(float x) { return wave(x, 1); }
static INLINE float cos_float(float x) { return wave(x, 0); }
static INLINE float tanh_float(float x) { return 1 - 2 / (exp_float(min_float(2 * x, 40)) + 1); }
static inline float hypot_float(float x, float y) { return sqrtf(x * x + y * y); }
static inline double hypot_double(double x, double y) { return sqrt(x * x + y * y); }
#define exp_double exp
#define sin_double sin
#define cos_double cos
#define atan2_double atan2
#define tanh_double tanh

#endif
