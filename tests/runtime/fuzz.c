/* fuzz MODEL ROUNDS: loads changed copies, with the checksum mended so that they get past it, and steps those that
 * load. It prints how many did. The sanitizers are the test. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "footwork.h"

static uint32_t random_bits(uint64_t *state) { return (uint32_t)((*state = *state * 6364136223846793005u + 1) >> 33); }

static void seal(uint32_t *words, size_t size) {
    uint32_t crc = 0xFFFFFFFF;
    for (size_t index = 64; index < size; index++) {
        crc ^= ((unsigned char *)words)[index];
        for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    words[3] = (uint32_t)size;
    words[4] = ~crc;
}

/* Answers anything at all, or nothing. */
static int odd_probe(void *state, double x, double y, double z, double reach, FootworkHit *hit) {
    const float odd[] = {0, 1, -1, 0.1f, 3e38f, NAN, -INFINITY, (float)(fabs(y) + reach < 1e9 ? y - reach / 2 : x < z)};
    hit->height = odd[random_bits(state) % 8];
    for (int axis = 0; axis < 3; axis++) hit->normal[axis] = odd[random_bits(state) % 8];
    return (int)(random_bits(state) % 4);
}

/* About a quarter of its numbers are odd. */
static FootworkBody odd_body(uint64_t *state) {
    const double odd[] = {9e8, -2.5, 1e30, -1e300, NAN, INFINITY, 1e-320, 40};
    double values[8];
    for (int index = 0; index < 8; index++) values[index] = random_bits(state) % 4 ? 0.05 : odd[random_bits(state) % 8];
    return (FootworkBody){{values[0], values[1], values[2]}, values[3], {values[4], values[5], values[6]}, values[7],
                          (int32_t)(random_bits(state) % 3) - 1, random_bits(state) % 8 == 0};
}

static void follow(const FootworkModel *model, FootworkCharacter *hero, FootworkWorldTransform *world, uint64_t *state) {
    const double seconds[] = {0, 1e-9, 0.004, 0.04, -1, NAN};
    FootworkProbes probes = {odd_probe, state};
    FootworkBody body = odd_body(state);
    FootworkCommand command = {{1, 0}, {0, 0}, FOOTWORK_BY_SPEED};
    FootworkGround ground;
    FootworkStatus status;
    footwork_probe_ground(&probes, &ground);
    if (random_bits(state) % 8 == 0) footwork_reset_on_body(model, hero, &ground, &body, 0);
    for (int frame = 0; frame < 6; frame++) {
        body = odd_body(state);
        footwork_set_body(model, hero, frame == 4 ? NULL : &body);
        footwork_step(model, hero, 1, &command, seconds[random_bits(state) % 6], &ground);
        footwork_pose(model, hero, NULL, NULL, NULL, world);
        footwork_status(model, hero, &status);
    }
}

static void play(const FootworkModel *model, uint64_t *state) {
    const double odd[] = {0, 1, -2.5, 1e30, -1e300, NAN, INFINITY, 1e-320};
    const float heights[] = {0, 0.1f, 0.3f, -0.2f}, shares[1024] = {NAN, 3, -1};
    FootworkHeightField field = {heights, random_bits(state) % 2 ? heights : NULL, 2, 2, 1};
    FootworkGround ground;
    FootworkRoot root;
    size_t joints = (size_t)footwork_joint_count(model);
    FootworkCharacter *hero = malloc(footwork_character_size(model));
    FootworkLocalTransform *local = malloc(joints * sizeof *local);
    FootworkWorldTransform *world = malloc(joints * sizeof *world);
    footwork_field_ground(&field, &ground);
    footwork_reset(model, hero, &ground, 0, 0, 0, 0);
    footwork_set_styles(model, hero, shares);
    for (int frame = 0; frame < 4; frame++) {
        FootworkCommand command = {
            {odd[random_bits(state) % 8], 1}, {odd[random_bits(state) % 8], 0}, (int)(random_bits(state) % 13) - 1};
        footwork_set_root(model, hero, odd[random_bits(state) % 8], 0, odd[random_bits(state) % 8],
                          frame % 2 ? odd + 1 : NULL);
        footwork_set_detail(model, hero, frame > 0);
        footwork_step(model, hero, 1, &command, frame == 3 ? NAN : 0.01, &ground);
        footwork_pose(model, hero, &ground, &root, local, world);
    }
    for (int frame = 0; frame < 6; frame++) {
        const int actions[] = {0, 1, 2, 0, 1, 2, -1, footwork_action_count(model), INT32_MIN, INT32_MAX};
        const int action = actions[random_bits(state) % 10];
        const double point[] = {odd[random_bits(state) % 8], odd[random_bits(state) % 3], odd[random_bits(state) % 3]};
        const char *name = footwork_action_name(model, action);
        FootworkCommand command = {{0, frame % 2}, {0, 0}, 0};
        FootworkActionStatus status;
        footwork_set_action(model, hero, action);
        footwork_set_look(model, hero, frame == 4 ? NULL : point);
        footwork_step(model, hero, 1, &command, 0.04, &ground);
        footwork_pose(model, hero, &ground, &root, local, world);
        footwork_action_status(model, hero, &status);
        if (status.action < -1 || status.action >= footwork_action_count(model)) abort();
        *state += name ? strlen(name) : 0;
    }
    follow(model, hero, world, state);
    for (int index = -1; index <= (int)joints; index++) {
        const char *name = footwork_joint_name(model, index), *style = footwork_style_name(model, index);
        *state += (name ? strlen(name) : 0) + (style ? strlen(style) : 0) + (size_t)footwork_joint_parent(model, index);
    }
    free(hero), free(local), free(world);
}

int main(int count, char **arguments) {
    static uint32_t whole[1 << 20], places[1 << 16];
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 2;
    size_t size = fread(whole, 1, sizeof whole, file), known = 0;
    fclose(file);
    /* Each record's sizes and first values, and all its integers and structures. */
    for (size_t at = 16; at < size / 4; at += 16 + (whole[at + 15] + 63) / 64 * 16) {
        uint32_t values = whole[at + 15] / 4;
        for (uint32_t word = 14; word < 16 + (whole[at + 14] == 'i' || whole[at + 14] == 'r' || values < 2 ? values : 2); word++)
            places[known++] = (uint32_t)at + word;
    }
    uint64_t state = 1;
    int loaded = 0;
    for (int round = atoi(arguments[2]); round > 0; round--) {
        const uint32_t odd[] = {0,    1,          2,          3,          4,          255,       256,
                                1024, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000, 0x7F7FFFFF, 0x7FC00000};
        size_t length = round % 16 ? size : 64 + random_bits(&state) % (size - 64);
        uint32_t *words = memcpy(malloc(length), whole, length);
        for (int changes = 1 + round % 3; changes > 0; changes--) {
            uint32_t place = places[random_bits(&state) % known], kind = random_bits(&state) % 4;
            if (place >= length / 4) continue;
            words[place] = kind == 0   ? odd[random_bits(&state) % 13]
                           : kind == 1 ? random_bits(&state)
                                       : words[place] + random_bits(&state) % 9 - 4;
        }
        seal(words, length);
        FootworkModel *model = footwork_load(words, length, NULL);
        free(words);
        if (model) play(model, &state), loaded++;
        footwork_free(model);
    }
    printf("%d\n", loaded);
    return 0;
}
