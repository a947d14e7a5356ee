/* crowd MODEL.footwork COUNT [far | acting]
 *
 * Walks a crowd in circles, and prints the microseconds that one character's step and pose take at best.
 * Those that are `acting` play the first action again and again, and look at a point. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "files.h"

enum { ROUNDS = 7, STEPS_IN_A_ROUND = 3000 };

int main(int given, char **arguments) {
    int detail = given == 4 && !strcmp(arguments[3], "far") ? FOOTWORK_FAR : FOOTWORK_NEAR;
    int acting = given == 4 && !strcmp(arguments[3], "acting");
    int count = given == 3 || acting || detail == FOOTWORK_FAR ? atoi(arguments[2]) : 0;
    if (count < 1) {
        fprintf(stderr, "usage: crowd MODEL.footwork COUNT [far | acting]\n");
        return 2;
    }
    FootworkModel *model = load_or_exit(arguments[1]);
    size_t size = footwork_character_size(model);
    char *crowd = calloc((size_t)count, size);
    FootworkCommand *commands = calloc((size_t)count, sizeof *commands);
    FootworkLocalTransform *bones = calloc((size_t)footwork_joint_count(model), sizeof *bones);
    if (!crowd || !commands || !bones) return 1;
    for (int who = 0; who < count; who++) {
        footwork_reset(model, (void *)(crowd + who * size), NULL, who, 0, 0, who);
        footwork_set_detail(model, (void *)(crowd + who * size), detail);
    }

    double least = INFINITY;
    for (int round = 0, frames = STEPS_IN_A_ROUND / count + 18; round < ROUNDS; round++) {
        for (int who = 0; who < count; who++) {
            commands[who].velocity[0] = (1 + who % 3) * sin(who + round);
            commands[who].velocity[1] = (1 + who % 3) * cos(who + round);
        }
        clock_t start = clock();
        for (int frame = 0; frame < frames; frame++) {
            FootworkRoot root;
            for (int who = 0; acting && who < count; who++) {
                footwork_set_action(model, (void *)(crowd + who * size), frame % 60 ? -1 : 0);
                footwork_set_look(model, (void *)(crowd + who * size), (double[]){0, 2, 0});
            }
            footwork_step(model, (void *)crowd, count, commands, 1.0 / 60, NULL);
            for (int who = 0; who < count; who++)
                footwork_pose(model, (void *)(crowd + who * size), NULL, &root, bones, NULL);
        }
        least = fmin(least, 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / frames / count);
    }
    printf("%.3f\n", least);
    free(bones);
    free(commands);
    free(crowd);
    footwork_free(model);
    return 0;
}
