/* Height fields, and their blur. */
#include "internal.h"

static double within(double value, double highest) { return value > highest ? highest : value > 0 ? value : 0; }

static float interpolated(const FootworkHeightField *field, const float *heights, double x, double z) {
    x = within(x / field->cell + (field->width - 1) / 2.0, field->width - 1);
    z = within(z / field->cell + (field->depth - 1) / 2.0, field->depth - 1);
    int column = (int)within(x, field->width - 2), row = (int)within(z, field->depth - 2);
    const float *front = heights + (size_t)row * (size_t)field->width + column, *back = front + field->width;
    float across = (float)(x - column), first = front[0] + (front[1] - front[0]) * across;
    return first + (back[0] + (back[1] - back[0]) * across - first) * (float)(z - row);
}

static float field_height(void *field, double x, double z) {
    return interpolated(field, ((FootworkHeightField *)field)->heights, x, z);
}

static float field_smooth_height(void *field, double x, double z) {
    return interpolated(field, ((FootworkHeightField *)field)->smooth_heights, x, z);
}

void footwork_field_ground(const FootworkHeightField *field, FootworkGround *ground) {
    ground->height = field_height;
    ground->smooth_height = field->smooth_heights ? field_smooth_height : NULL;
    ground->user = (void *)field;
}

/* Blurs each row by a Gaussian, and writes it as a column. */
static void blur_rows(const float *from, float *to, int width, int depth, double sigma, int reach) {
    double total = 0;
    for (int tap = -reach; tap <= reach; tap++) total += exp(-0.5 * tap * tap / (sigma * sigma));
    for (size_t index = 0; index < (size_t)width * (size_t)depth; index++) to[index] = 0;
    for (int tap = -reach; tap <= reach; tap++) {
        float weight = (float)(exp(-0.5 * tap * tap / (sigma * sigma)) / total);
        for (size_t row = 0; row < (size_t)depth; row++) {
            for (int column = 0; column < width; column++) {
                size_t source = row * (size_t)width + (size_t)within(column + tap, width - 1);
                to[(size_t)column * (size_t)depth + row] += weight * from[source];
            }
        }
    }
}

void footwork_blur(const FootworkModel *model, const FootworkHeightField *field, float *smooth_heights,
                   float *scratch) {
    double cells = model->data.rig.scale / field->cell; /* in a metre of the controller's own */
    int reach = (int)within(BLUR_REACH * cells + 0.5, MOST_WIDTH);
    blur_rows(field->heights, scratch, field->width, field->depth, BLUR * cells, reach);
    blur_rows(scratch, smooth_heights, field->depth, field->width, BLUR * cells, reach);
}

float fw_probed_height(void *probes, double x, double z) {
    const FootworkGround game = {fw_probed_height, NULL, probes};
    return query_probe(&(Ground){&game, 1}, x, SKY, z, 2 * SKY).height;
}

void footwork_probe_ground(const FootworkProbes *probes, FootworkGround *ground) {
    *ground = (FootworkGround){fw_probed_height, NULL, (void *)probes};
}
