/* replay MODEL.footwork [--quiet]
 *
 * For each line `vx vz` on standard input, takes a step of 1/60 s and prints every joint's x y z in the world. */
#include <math.h>
#include <string.h>

#include "files.h"

int main(int count, char **arguments) {
    int quiet = count == 3 && !strcmp(arguments[2], "--quiet"), status = 0;
    if (count != 2 + quiet) {
        fprintf(stderr, "usage: replay MODEL.footwork [--quiet]\n");
        return 2;
    }
    FootworkModel *model = load_or_exit(arguments[1]);
    int joints = footwork_joint_count(model);
    FootworkCharacter *hero = malloc(footwork_character_size(model));
    FootworkWorldTransform *bones = malloc((size_t)joints * sizeof *bones);
    if (!hero || !bones) return 1;
    footwork_reset(model, hero, NULL, 0, 0, 0, 0);

    char line[256], extra;
    for (long number = 1; fgets(line, sizeof line, stdin); number++) {
        FootworkCommand command = {{0, 0}, {0, 0}, FOOTWORK_BY_SPEED};
        int found = sscanf(line, "%lf %lf %c", &command.velocity[0], &command.velocity[1], &extra);
        if (found == EOF) continue;
        if (found != 2 || !isfinite(command.velocity[0] + command.velocity[1])) {
            fprintf(stderr, "standard input, line %ld: needs two numbers, vx and vz\n", number);
            status = 1;
            break;
        }
        footwork_step(model, hero, 1, &command, 1.0 / 60, NULL);
        footwork_pose(model, hero, NULL, NULL, NULL, bones);
        for (int joint = 0; !quiet && joint < joints; joint++) {
            const double *place = bones[joint].position;
            printf("%.5f %.5f %.5f%c", place[0], place[1], place[2], joint < joints - 1 ? ' ' : '\n');
        }
    }
    free(bones);
    free(hero);
    footwork_free(model);
    return status;
}
