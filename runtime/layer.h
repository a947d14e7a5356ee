/* One layer of blended experts, written once for any width of vector. network.c includes this for each width, with:
 *
 *     NAMED(name)               a name for this width
 *     TARGET                    the attributes that its functions need
 *     LANES                     the floats in a vector
 *     FUSED                     a * b + c, as one instruction if there is one
 *     TILE_ROWS, TILE_COLUMNS   characters and columns whose sums fill the registers. A column is one expert's panel
 *     LONE_COLUMNS              likewise columns, for one character
 *
 * Both tiles add in the same order, so a character gets the same bits alone as in a crowd.
 */
#define VECTORS (PANEL / LANES)
#define Floats NAMED(Floats)
#define Integers NAMED(Integers)
#define SPLAT(x) ((x) - (Floats){0})

#if LANES > 1
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(4 * LANES)));

/* Under zero it is exp(x) - 1, as a power of two times the Taylor series of what that leaves. */
static ALWAYS_INLINE TARGET Floats NAMED(elu)(Floats x) {
    Integers negative = x < 0, deep = x < -80;
    Floats below = (Floats)(((Integers)x & negative & ~deep) | ((Integers)SPLAT(-80.0f) & deep));
    Integers power = __builtin_convertvector(below * 1.442695041f - 0.5f, Integers);
    Floats rest = below - __builtin_convertvector(power, Floats) * 0.693147181f, series = SPLAT(1.0f / 720);
    const float terms[] = {1.0f / 120, 1.0f / 24, 1.0f / 6, 1.0f / 2, 1, 1};
    UNROLLED for (int term = 0; term < 6; term++) series = MULTIPLY_ADD(series, rest, SPLAT(terms[term]));
    return (Floats)((Integers)x & ~negative) + (series * (Floats)((power + 127) << 23) - 1);
}
#else
typedef float Floats;
static inline float NAMED(elu)(float x) { return x < 0 ? exp_float(x) - 1 : x; }
#endif

/* `rows` and `columns` are constants wherever this is inlined. */
static ALWAYS_INLINE TARGET void NAMED(tile)(const Layer *layer, int first, int rows, int columns, Row *inputs, Blend *blends,
                                      Row *outputs) {
    int count = layer->inputs, panel = first / layer->experts, expert = first % layer->experts;
    const float *weights[LONE_COLUMNS];
    Floats sums[TILE_ROWS][LONE_COLUMNS][VECTORS], weight[LONE_COLUMNS][VECTORS];
    EACH(column, columns) {
        weights[column] = layer->weights + (size_t)min_int(first + column, layer->columns - 1) * (count + 1) * PANEL;
        const Floats *bias = (const Floats *)(weights[column] + count * PANEL);
        EACH(row, rows) EACH(part, VECTORS) sums[row][column][part] = bias[part];
    }
    for (int index = 0; index < layer->used->count; index++) {
        size_t input = layer->used->inputs[index];
        EACH(column, columns) EACH(part, VECTORS) {
            weight[column][part] = ((const Floats *)(weights[column] + input * PANEL))[part];
        }
        EACH(row, rows) EACH(column, columns) EACH(part, VECTORS) {
            Floats *sum = &sums[row][column][part];
            *sum = MULTIPLY_ADD(SPLAT(inputs[row][input]), weight[column][part], *sum);
        }
    }
    EACH(column, columns) {
        if (first + column >= layer->columns) continue;
        EACH(row, rows) EACH(part, VECTORS) {
            Floats *output = (Floats *)(outputs[row] + panel * PANEL) + part;
            Floats share = SPLAT(blends[row][expert]), sum = sums[row][column][part];
            if (expert) *output = MULTIPLY_ADD(share, sum, *output);
            else *output = share * sum;
        }
        if (++expert == layer->experts) expert = 0, panel++;
    }
}

static TARGET void NAMED(layer)(const Layer *layer, int count, Row *inputs, Blend *blends, int activates,
                                Row *outputs) {
    int tiled = count - count % TILE_ROWS;
    for (int column = 0; column < layer->columns; column += TILE_COLUMNS) {
        for (int row = 0; row < tiled; row += TILE_ROWS) {
            NAMED(tile)(layer, column, TILE_ROWS, TILE_COLUMNS, inputs + row, blends + row, outputs + row);
        }
    }
    for (int column = 0; column < layer->columns; column += LONE_COLUMNS) {
        for (int row = tiled; row < count; row++) {
            NAMED(tile)(layer, column, 1, LONE_COLUMNS, inputs + row, blends + row, outputs + row);
        }
    }
    for (int row = 0, vectors = layer->columns / layer->experts * VECTORS; activates && row < count; row++) {
        Floats *values = (Floats *)outputs[row];
        for (int index = 0; index < vectors; index++) values[index] = NAMED(elu)(values[index]);
    }
}

#undef NAMED
#undef TARGET
#undef LANES
#undef FUSED
#undef TILE_ROWS
#undef TILE_COLUMNS
#undef LONE_COLUMNS
