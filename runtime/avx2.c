/* The generated step once more, with fused and three-operand instructions. It is called only where they exist. */
#include <math.h>

#if defined(__x86_64__) && defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif defined(__x86_64__) && defined(__GNUC__)
#pragma GCC target("avx2,fma")
#endif

#include "internal.h"

#ifdef HAS_AVX2
#define STAGE(name) fw_avx2_##name
#define STAGE_LINKAGE
#include "stages.h"
#endif

#if defined(__x86_64__) && defined(__clang__)
#pragma clang attribute pop
#endif
