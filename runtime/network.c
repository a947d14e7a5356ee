/* The layers of a network and of its gate, as locomotion/neural/experts.py and mann/gate.py have them.
 *
 * GCC and Clang get 128-bit vectors, and on x86-64 also AVX2 or AVX-512 where the processor has it. Any other compiler,
 * or FOOTWORK_PORTABLE, gets plain C. FOOTWORK_NO_AVX512 stops at AVX2, which gives the same bits.
 */
#include "internal.h"

enum { LAYERS = 3 };
typedef float Blend[MOST_EXPERTS];

/* The inputs that a layer reads. Any other is zero, and would add nothing. */
typedef struct {
    int count;
    uint16_t inputs[MOST_WIDTH];
} Used;

typedef struct {
    int inputs, experts, columns;
    const float *weights;
    const Used *used;
} Layer;

#ifdef HAS_VECTORS
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define LANES 4
#define LONE_COLUMNS 2
#define TILE_ROWS 2
#else
#define ALWAYS_INLINE inline
#define UNROLLED
#define LANES 1
#define LONE_COLUMNS 1
#define TILE_ROWS 1
#endif
#ifdef __clang__ /* it fuses this by itself, and for Microsoft's ABI its headers hide the intrinsics */
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD FUSED
#endif
#define EACH(index, count) UNROLLED for (int index = 0; index < count; index++)
#define NAMED(name) narrow_##name
#define TARGET
#define TILE_COLUMNS 1
#define FUSED(a, b, c) ((a) * (b) + (c))
#include "layer.h"

#ifdef HAS_AVX2
#include <cpuid.h>

#define NAMED(name) avx2_##name
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define FUSED(a, b, c) __builtin_ia32_vfmaddps256(a, b, c)
#define TILE_ROWS BLOCK
#define TILE_COLUMNS 1
#define LONE_COLUMNS 5
#include "layer.h"

#define NAMED(name) avx512_##name
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define LANES 16
#define FUSED(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4)
#define TILE_ROWS BLOCK
#define TILE_COLUMNS 4
#define LONE_COLUMNS 8
#include "layer.h"

Vectors fw_widest_vectors(void) {
    unsigned a, b, c, d, saved, needed = bit_FMA | bit_OSXSAVE | bit_AVX;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed) return NARROW;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0)); /* the registers that the system keeps for each thread */
    if ((saved & 6) != 6 || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2)) return NARROW;
#ifndef FOOTWORK_NO_AVX512 /* Processors from before VBMI2 lower their clock for it, and so slow the whole game. */
    if ((saved & 0xE0) == 0xE0 && (b & bit_AVX512F) && (b & bit_AVX512DQ) && (c & bit_AVX512VBMI2)) return AVX512;
#endif
    return AVX2;
}
#else
#define avx2_layer narrow_layer
#define avx512_layer narrow_layer
Vectors fw_widest_vectors(void) { return NARROW; }
#endif

/* From `first`, through `second` and `third`, to `second`. */
static void forward(const FootworkModel *model, const Layers *layers, const Span *last, const Used *used, int count,
                    Blend *blends, Row *first, Row *second, Row *third) {
    Used all;
    for (all.count = 0; all.count < layers->hidden; all.count++) all.inputs[all.count] = (uint16_t)all.count;
    Row *const rows[LAYERS + 1] = {first, second, third, second};
    const int sizes[LAYERS + 1] = {layers->inputs, layers->hidden, layers->hidden, layers->outputs};
    const Span *weights[LAYERS] = {&layers->first, &layers->second, last};
    for (int index = 0; index < LAYERS; index++) {
        int columns = (sizes[index + 1] + PANEL - 1) / PANEL * layers->experts;
        Layer layer = {sizes[index], layers->experts, columns, ITEMS(float, *weights[index]), index ? &all : used};
        (model->vectors == AVX512 ? avx512_layer : model->vectors == AVX2 ? avx2_layer : narrow_layer)(
            &layer, count, rows[index], blends, index < LAYERS - 1, rows[index + 1]);
    }
}

static void bounded_softmax(const float *logits, int experts, float bound, float *blend) {
    float total = 0;
    for (int expert = 0; expert < experts; expert++) {
        float logit = logits[expert];
        total += blend[expert] = exp_float(logit / sqrtf(1 + logit * logit / (bound * bound)));
    }
    for (int expert = 0; expert < experts; expert++) blend[expert] /= total;
}

/* Runs a statement on whole vectors of values, and then on the few that are left. AT is an array's values there. */
#define AT(values) (*(Values *)((values) + at))
#define ELEMENTWISE(count, statement)                                                                                  \
    do {                                                                                                               \
        int at = 0, stop = count, lanes = sizeof(narrow_Floats) / sizeof(float);                                       \
        for (; at + lanes <= stop; at += lanes) { typedef narrow_Floats Values; statement; }                           \
        for (; at < stop; at++) { typedef float Values; statement; }                                                   \
    } while (0)

void fw_predict(const FootworkModel *model, Character *const *characters, int count, Row *rows) {
    const Network *network = &model->data.network;
    const float *mean = ITEMS(float, network->input_mean), *scale = ITEMS(float, network->input_scale);
    int experts = network->layers.experts, has_phase = model->data.controller.outputs.has_phase;
    Row second[BLOCK], third[BLOCK];
    Blend blends[BLOCK];
    Used used;
    for (int row = 0; row < count; row++) {
        blends[row][0] = 1; /* of the gate's one expert */
        ELEMENTWISE(network->layers.inputs, AT(rows[row]) = (AT(rows[row]) - AT(mean)) / AT(scale));
    }
    int found = 0;
    for (int at = 0; at < network->layers.inputs; at++) {
        uint32_t bits = 0;
        for (int row = 0; row < count; row++) bits |= (Word){rows[row][at]}.bits;
        used.inputs[found] = (uint16_t)at;
        found += bits << 1 != 0;
    }
    used.count = found;
    if (!has_phase) forward(model, &network->gate, &network->gate.third, &used, count, blends, rows, second, third);
    for (int row = 0; row < count; row++) {
        if (!has_phase) bounded_softmax(second[row], experts, network->logit_bound, blends[row]);
        for (int expert = 0; has_phase && expert < experts; expert++) {
            blends[row][expert] = expert_share(characters[row]->feedback.phase, expert);
        }
    }
    const Span *last = characters[0]->skipped ? &model->data.far_layer.weights : &network->layers.third;
    forward(model, &network->layers, last, &used, count, blends, rows, second, third);
    mean = ITEMS(float, network->output_mean), scale = ITEMS(float, network->output_scale);
    for (int row = 0; row < count; row++) {
        ELEMENTWISE(network->layers.outputs, AT(rows[row]) = AT(second[row]) * AT(scale) + AT(mean));
    }
}
