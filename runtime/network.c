/* The layers of a network and of its gate, as locomotion/neural/experts.py and mann/gate.py have them.
 *
 * GCC and Clang get 128-bit vectors, and on x86-64 also AVX2 where the processor has it. Any other compiler, or
 * FOOTWORK_PORTABLE, gets plain C.
 */
#include <string.h>

#include "internal.h"

enum { LAYERS = 3 };
typedef float Blend[MOST_EXPERTS];

typedef struct {
    int inputs, outputs, experts;
    const float *weights;
} Layer;

#if (defined(__GNUC__) || defined(__clang__)) && !defined(FOOTWORK_PORTABLE)
#define HAS_VECTORS
#endif

#ifdef HAS_VECTORS
#define INLINE inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* Under zero it is exp(x) - 1, as a power of two times the Taylor series of what that leaves. */
#define VECTOR_ELU(x, Floats, Integers)                                                                                \
    do {                                                                                                               \
        Integers negative = x < 0, deep = x < -80;                                                                     \
        Floats below = (Floats)(((Integers)x & negative & ~deep) | ((Integers)SPLAT(-80.0f) & deep));                  \
        Integers power = __builtin_convertvector(below * 1.442695041f - 0.5f, Integers);                               \
        Floats rest = below - __builtin_convertvector(power, Floats) * 0.693147181f, series = SPLAT(1.0f / 720);       \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f / 120));                                                        \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f / 24));                                                         \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f / 6));                                                          \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f / 2));                                                          \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f));                                                              \
        series = MULTIPLY_ADD(series, rest, SPLAT(1.0f));                                                              \
        x = (Floats)((Integers)x & ~negative) + (series * (Floats)((power + 127) << 23) - 1);                          \
    } while (0)

typedef float Floats4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t Integers4 __attribute__((vector_size(16)));
#define LANES 4
#define VECTOR Floats4
#define SPLAT(x) ((Floats4){x, x, x, x})
#define ELU(x) VECTOR_ELU(x, Floats4, Integers4)
#define TILE_ROWS 2
#define TILE_PANELS 2
#else
#define INLINE inline
#define UNROLLED
#define LANES 1
#define VECTOR float
#define SPLAT(x) (x)
#define ELU(x) x = x < 0 ? expf(x) - 1 : x
#define TILE_ROWS 1
#define TILE_PANELS 1
#endif
#define NAMED(name) narrow_##name
#define TARGET
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "layer.h"

#if defined(HAS_VECTORS) && defined(__x86_64__)
#include <cpuid.h>

typedef float Floats8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t Integers8 __attribute__((vector_size(32)));
#define NAMED(name) wide_##name
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define VECTOR Floats8
#define SPLAT(x) ((Floats8){x, x, x, x, x, x, x, x})
#ifdef __clang__ /* it fuses this by itself, and for Microsoft's ABI its headers hide the intrinsic */
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD(a, b, c) __builtin_ia32_vfmaddps256(a, b, c)
#endif
#define ELU(x) VECTOR_ELU(x, Floats8, Integers8)
#define TILE_ROWS BLOCK
#define TILE_PANELS 5
#include "layer.h"

int fw_has_wide_vectors(void) {
    unsigned a, b, c, d, needed = bit_FMA | bit_OSXSAVE | bit_AVX;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed) return 0;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    int saved_by_the_system = (a & 6) == 6;
    return saved_by_the_system && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#else
#define wide_layer narrow_layer
int fw_has_wide_vectors(void) { return 0; }
#endif

/* From `first`, through `second` and `third`, to `second`. */
static void forward(const FootworkModel *model, const Layers *layers, int count, Blend *blends, Row *first, Row *second,
                    Row *third) {
    Row *const rows[LAYERS + 1] = {first, second, third, second};
    const int sizes[LAYERS + 1] = {layers->inputs, layers->hidden, layers->hidden, layers->outputs};
    const Span *weights[LAYERS] = {&layers->first, &layers->second, &layers->third};
    for (int index = 0; index < LAYERS; index++) {
        Layer layer = {sizes[index], sizes[index + 1], layers->experts, ITEMS(float, *weights[index])};
        (model->wide_vectors ? wide_layer : narrow_layer)(&layer, count, rows[index], blends, index < LAYERS - 1,
                                                          rows[index + 1]);
    }
}

static void bounded_softmax(const float *logits, int experts, float bound, float *blend) {
    float total = 0;
    for (int expert = 0; expert < experts; expert++) {
        total += blend[expert] = expf(logits[expert] / sqrtf(1 + logits[expert] * logits[expert] / (bound * bound)));
    }
    for (int expert = 0; expert < experts; expert++) blend[expert] /= total;
}

void fw_predict(const FootworkModel *model, Character *const *characters, int count, Row *rows) {
    const Network *network = &model->data.network;
    const float *mean = ITEMS(float, network->input_mean), *scale = ITEMS(float, network->input_scale);
    int experts = network->layers.experts, has_phase = model->data.controller.outputs.has_phase;
    Row second[BLOCK], third[BLOCK];
    Blend blends[BLOCK];
    for (int row = 0; row < count; row++) {
        for (int at = 0; at < network->layers.inputs; at++) rows[row][at] = (rows[row][at] - mean[at]) / scale[at];
    }
    if (!has_phase) forward(model, &network->gate, count, NULL, rows, second, third);
    for (int row = 0; row < count; row++) {
        if (!has_phase) bounded_softmax(second[row], experts, network->logit_bound, blends[row]);
        for (int expert = 0; has_phase && expert < experts; expert++) {
            blends[row][expert] = expert_share(characters[row]->feedback.phase, expert);
        }
    }
    forward(model, &network->layers, count, blends, rows, second, third);
    mean = ITEMS(float, network->output_mean), scale = ITEMS(float, network->output_scale);
    for (int row = 0; row < count; row++) {
        for (int at = 0; at < network->layers.outputs; at++) rows[row][at] = second[row][at] * scale[at] + mean[at];
    }
}
