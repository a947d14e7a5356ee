/* What the runtime's files share. Every rule of motion is in step.h, which is generated from locomotion/step. */
#ifndef FOOTWORK_INTERNAL_H
#define FOOTWORK_INTERNAL_H

#include "builtins.h"
#include "footwork.h"

/* The game's ground, in a world that is `scale` times smaller. These are the native parts of step/ground.py. */
typedef struct {
    const FootworkGround *game;
    double scale;
} Ground;

static inline int is_level(const Ground *ground) { return !ground->game; }
static inline int has_smooth_heights(const Ground *ground) { return ground->game->smooth_height != NULL; }

static inline float query_height(const Ground *ground, double x, double z) {
    return ground->game->height(ground->game->user, x * ground->scale, z * ground->scale) / (float)ground->scale;
}

static inline float query_smooth_height(const Ground *ground, double x, double z) {
    return ground->game->smooth_height(ground->game->user, x * ground->scale, z * ground->scale) / (float)ground->scale;
}

#include "step.h"

enum { BLOCK = 6 }; /* characters that go through the network together */
typedef float Row[MOST_WIDTH];
typedef enum { NARROW, AVX2, AVX512 } Vectors;

/* The copy of its file follows it. */
struct FootworkModel {
    RuntimeModel data;
    size_t character_size;
    Vectors vectors; /* the widest that this processor has */
};

static inline int weight_count(const Handling *handling) {
    return (handling->gaits.count + handling->styles) * (handling->stages + 1);
}

/* network.c: from inputs to outputs, in place, for up to BLOCK characters */
Vectors fw_widest_vectors(void);
void fw_predict(const FootworkModel *model, Character *const *characters, int count, Row *rows);

#endif
