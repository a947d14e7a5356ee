/* What the runtime's files share. Every rule of motion is in step.h, which is generated from locomotion/step. */
#ifndef FOOTWORK_INTERNAL_H
#define FOOTWORK_INTERNAL_H

#if (defined(__GNUC__) || defined(__clang__)) && !defined(FOOTWORK_PORTABLE)
#define HAS_VECTORS
#define ALIGNED __attribute__((aligned(64)))
#ifdef __x86_64__
#define HAS_AVX2
#endif
#if !defined(__clang__) && defined(__OPTIMIZE__)
/* Strict C stops GCC fusing a * b + c, and its own vectors of a few floats are slower than none. */
#pragma GCC optimize("fp-contract=fast", "no-tree-vectorize")
#endif
#else
#define ALIGNED
#endif

#include "builtins.h"
#include "footwork.h"

/* The game's ground, in a world that is `scale` times smaller. These are the native parts of step/feet/ground.py. */
typedef struct {
    const FootworkGround *game;
    double scale;
} Ground;

#include "step.h"

static inline int32_t is_level(const Ground *ground) { return !ground->game; }
static inline int32_t has_smooth_heights(const Ground *ground) { return ground->game->smooth_height != NULL; }

static inline float query_height(const Ground *ground, double x, double z) {
    return ground->game->height(ground->game->user, x * ground->scale, z * ground->scale) / (float)ground->scale;
}

static inline float query_smooth_height(const Ground *ground, double x, double z) {
    return ground->game->smooth_height(ground->game->user, x * ground->scale, z * ground->scale) / (float)ground->scale;
}

/* A ground of probes has this for its `height`. */
float fw_probed_height(void *probes, double x, double z);
static inline int32_t has_probes(const Ground *ground) { return ground->game && ground->game->height == fw_probed_height; }

static inline Hit query_probe(const Ground *ground, double x, double y, double z, double reach) {
    const FootworkProbes *probes = ground->game->user;
    double scale = ground->scale;
    FootworkHit hit = {0, {0, 1, 0}};
    if (!probes->probe(probes->user, x * scale, y * scale, z * scale, reach * scale, &hit)) return (Hit){NAN, 0, 0};
    return (Hit){hit.height / (float)scale, -hit.normal[0] / hit.normal[1], -hit.normal[2] / hit.normal[1]};
}

enum { BLOCK = 6 }; /* characters that go through the network together */
typedef float Row[MOST_WIDTH + PANEL] ALIGNED; /* rows exactly 4 kB apart would fight over the cache */
typedef enum { NARROW, AVX2, AVX512 } Vectors;

/* The copy of its file follows it. */
struct FootworkModel {
    RuntimeModel data;
    size_t character_size;
    Vectors vectors; /* the widest that this processor has */
};

/* The bytes of a character. Unless it is NULL, its spans are set. */
static inline size_t lay_out(const RuntimeModel *model, Instance *instance) {
    const Handling *handling = &model->controller.handling;
    int weights = (handling->gaits.count + handling->styles) * (handling->stages + 1);
    return lay_out_instance(instance, weights, model->actions.upper.count, model->rig.retargeting.body.parents.count,
                            model->rig.springs.bones.count);
}

/* avx2.c */
void fw_avx2_tick(const FootworkModel *model, Character *const *characters, int count, const FootworkGround *game);
void fw_avx2_pose_bones(const FootworkModel *model, Instance *own, const Root *root, Joint *local, WorldJoint *world);

/* network.c: from inputs to outputs, in place, for up to BLOCK characters of one detail */
Vectors fw_widest_vectors(void);
void fw_predict(const FootworkModel *model, Character *const *characters, int count, Row *rows);

#endif
