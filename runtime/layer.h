/* One layer of blended experts, written once for any width of vector. network.c includes this for each width, with:
 *
 *     NAMED(name)            a name for this width
 *     TARGET                 the attributes that its functions need
 *     LANES, VECTOR          the floats in a vector, and its type
 *     SPLAT, MULTIPLY_ADD    a float in every lane, and a * b + c
 *     ELU                    the activation of a vector
 *     TILE_ROWS              characters, against one panel, whose sums fill the registers
 *     TILE_PANELS            likewise panels, for one character
 *
 * Both tiles add in the same order, so a character gets the same bits alone as in a crowd.
 */
#define VECTORS (PANEL / LANES)

/* `rows` and `panels` are constants wherever this is inlined. */
static INLINE TARGET void NAMED(tile)(const Layer *layer, int first_panel, int rows, int panels, Row *inputs,
                                      Blend *blends, Row *outputs) {
    int last_panel = (layer->outputs - 1) / PANEL, count = layer->inputs;
    size_t expert_size = (size_t)(count + 1) * PANEL;
    for (int expert = 0; expert < layer->experts; expert++) {
        const float *weights[TILE_PANELS];
        VECTOR sums[TILE_ROWS][TILE_PANELS][VECTORS], weight[VECTORS];
        UNROLLED for (int panel = 0; panel < panels; panel++) {
            int index = first_panel + panel < last_panel ? first_panel + panel : last_panel;
            weights[panel] = layer->weights + (size_t)(index * layer->experts + expert) * expert_size;
            UNROLLED for (int row = 0; row < rows; row++) {
                UNROLLED for (int part = 0; part < VECTORS; part++) {
                    sums[row][panel][part] = *(const VECTOR *)(weights[panel] + count * PANEL + part * LANES);
                }
            }
        }
        for (int input = 0; input < count; input++) {
            UNROLLED for (int panel = 0; panel < panels; panel++) {
                UNROLLED for (int part = 0; part < VECTORS; part++) {
                    weight[part] = *(const VECTOR *)(weights[panel] + input * PANEL + part * LANES);
                }
                UNROLLED for (int row = 0; row < rows; row++) {
                    VECTOR value = SPLAT(inputs[row][input]);
                    UNROLLED for (int part = 0; part < VECTORS; part++) {
                        sums[row][panel][part] = MULTIPLY_ADD(value, weight[part], sums[row][panel][part]);
                    }
                }
            }
        }
        UNROLLED for (int panel = 0; panel < panels; panel++) {
            if (first_panel + panel > last_panel) continue;
            UNROLLED for (int row = 0; row < rows; row++) {
                VECTOR share = SPLAT(blends ? blends[row][expert] : 1.0f);
                UNROLLED for (int part = 0; part < VECTORS; part++) {
                    VECTOR *output = (VECTOR *)(outputs[row] + (first_panel + panel) * PANEL + part * LANES);
                    if (expert) *output = MULTIPLY_ADD(share, sums[row][panel][part], *output);
                    else *output = share * sums[row][panel][part];
                }
            }
        }
    }
}

static TARGET void NAMED(layer)(const Layer *layer, int count, Row *inputs, Blend *blends, int activates,
                                Row *outputs) {
    int panels = (layer->outputs + PANEL - 1) / PANEL, row = 0;
    for (; row + TILE_ROWS <= count; row += TILE_ROWS) {
        for (int panel = 0; panel < panels; panel++) {
            NAMED(tile)(layer, panel, TILE_ROWS, 1, inputs + row, blends ? blends + row : NULL, outputs + row);
        }
    }
    for (; row < count; row++) {
        for (int panel = 0; panel < panels; panel += TILE_PANELS) {
            NAMED(tile)(layer, panel, 1, TILE_PANELS, inputs + row, blends ? blends + row : NULL, outputs + row);
        }
    }
    for (row = 0; activates && row < count; row++) {
        for (int index = 0; index < panels * PANEL; index += LANES) {
            VECTOR *values = (VECTOR *)(outputs[row] + index), x = *values;
            ELU(x);
            *values = x;
        }
    }
}

#undef VECTORS
#undef NAMED
#undef TARGET
#undef LANES
#undef VECTOR
#undef SPLAT
#undef MULTIPLY_ADD
#undef ELU
#undef TILE_ROWS
#undef TILE_PANELS
