/* drive MODEL SCRIPT OUT, as script.py describes them. The character is also stepped in a crowd, and must be the same
 * there. */
#include <math.h>
#include <string.h>

#include "examples/files.h"

enum { CROWD = 7 };

int main(int count, char **arguments) {
    if (count != 4) return 2;
    FootworkModel *model = load_or_exit(arguments[1]);
    FILE *script = fopen(arguments[2], "rb"), *out = fopen(arguments[3], "wb");
    double head[7], row[64];
    if (!script || !out || fread(head, sizeof head, 1, script) != 1) return 1;
    size_t cells = (size_t)(head[1] * head[2]), size = footwork_character_size(model);
    int joints = footwork_joint_count(model), styles = footwork_style_count(model);
    float *heights = calloc(3 * cells, sizeof *heights), shares[64];
    for (size_t cell = 0; cell < cells; cell++) heights[cell] = fread(row, sizeof *row, 1, script) ? (float)row[0] : 0;
    FootworkHeightField field = {heights, heights + cells, (int)head[1], (int)head[2], head[3]};
    FootworkGround ground;
    footwork_blur(model, &field, heights + cells, heights + 2 * cells);
    footwork_field_ground(&field, &ground);

    char *crowd = calloc(CROWD + 2, size), *alone = crowd + CROWD * size, *saved = alone + size;
    FootworkLocalTransform *local = calloc((size_t)joints, sizeof *local);
    FootworkWorldTransform *world = calloc((size_t)joints, sizeof *world);
    for (int who = 0; who <= CROWD; who++)
        footwork_reset(model, (void *)(crowd + who * size), &ground, head[4], head[5], head[6], 0);
    for (int frame = 0; frame < head[0] && fread(row, sizeof *row, 6 + (size_t)styles, script); frame++) {
        FootworkCommand own = {{row[0], row[1]}, {row[2], row[3]}, (int)row[4]}, commands[CROWD];
        FootworkRoot root;
        for (int style = 0; style < styles; style++) shares[style] = (float)row[6 + style];
        for (int who = 0; who < CROWD; who++) {
            commands[who] = own;
            if (who != 3) commands[who].velocity[0] += abs(who - 3) * 0.3;
        }
        footwork_set_styles(model, (void *)(crowd + 3 * size), shares);
        footwork_set_styles(model, (void *)alone, shares);
        footwork_step(model, (void *)crowd, CROWD, commands, row[5], &ground);
        memcpy(saved, alone, size); /* a wrong guess at the input, rolled back */
        footwork_step(model, (void *)alone, 1, commands, 0.05, &ground);
        memcpy(alone, saved, size);
        footwork_step(model, (void *)alone, 1, &own, row[5], &ground);
        if (memcmp(alone, crowd + 3 * size, size)) return fprintf(stderr, "frame %d differs in a crowd\n", frame), 1;

        footwork_pose(model, (void *)alone, &ground, &root, local, world);
        double first[14] = {root.position[0], root.position[1], root.position[2], root.heading, root.landed,
                            root.lifted,      root.contacts[0], root.contacts[1], (double)size};
        first[9] = frame ? 0 : footwork_self_test(model);
        fwrite(first, sizeof first, 1, out);
        for (int joint = 0; joint < joints; joint++) {
            double values[14];
            for (int axis = 0; axis < 3; axis++)
                values[axis] = world[joint].position[axis], values[7 + axis] = local[joint].translation[axis];
            for (int part = 0; part < 4; part++)
                values[3 + part] = world[joint].rotation[part], values[10 + part] = local[joint].rotation[part];
            fwrite(values, sizeof values, 1, out);
        }
    }
    free(heights), free(crowd), free(local), free(world), footwork_free(model), fclose(script);
    return fclose(out) != 0;
}
