/* What the generated code takes for granted: its plain types, and Python's built-in functions for each of them. */
#ifndef FOOTWORK_BUILTINS_H
#define FOOTWORK_BUILTINS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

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

/* libm takes several times as long over these. */
static inline float hypot_float(float x, float y) { return sqrtf(x * x + y * y); }
static inline double hypot_double(double x, double y) { return sqrt(x * x + y * y); }
static inline float tanh_float(float x) { return 1 - 2 / (expf(min_float(2 * x, 40)) + 1); }
static inline double tanh_double(double x) { return tanh(x); }

#endif
