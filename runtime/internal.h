/* What the runtime's files share. Python is the reference: each file names the modules that it follows, and those
 * explain the constants, which all come from the model's file. */
#ifndef FOOTWORK_INTERNAL_H
#define FOOTWORK_INTERNAL_H

#include "footwork.h"
#include "vectors.h"

/* What fits on the stack. The exporter refuses a model that needs more. */
enum { MOST_JOINTS = 256, MOST_WIDTH = 1024, MOST_EXPERTS = 16, MOST_STAGES = 8, MOST_MOVES = 8, MOST_LEGS = 4 };
enum { PANEL = 16 }; /* outputs whose weights lie together */
enum { BLOCK = 6 };  /* characters that go through the network together */
enum { LAYERS = 3, FOOT_VALUES = 10 };

/* The numbers that stand alone in a file, by their names there. */
#define FLOAT_CONSTANTS(X)                                                                                             \
    X(moving_gain) X(turn_radius) X(height_range) X(at_rest) X(settling) X(logit_bound) X(stand_pull) X(down)          \
    X(standing) X(slack) X(steepest_tilt) X(keep) X(pull) X(braking) X(foresight) X(ground_give) X(free_contact)       \
    X(firming) X(level) X(pitched) X(midfoot) X(tilting) X(clearing) X(grounding) X(sinking) X(yielding)               \
    X(most_twist) X(clearing_speed) X(clearance) X(slope_span) X(shin_gap) X(shin_steering) X(shin_softening)          \
    X(least_reserve) X(soft_reserve) X(least_span) X(knee_bias) X(rolling) X(least_drop) X(stiffest_toe) X(toe_lift)   \
    X(soft) X(shortest_foot) X(steepest_foot) X(belly_clearance)
#define DOUBLE_CONSTANTS(X)                                                                                            \
    X(dt) X(rounding) X(longest_step) X(scale) X(slowest) X(side_speed) X(top_speed) X(falloff) X(acceleration)        \
    X(cornering) X(pivot_speed) X(full_effort) X(least_effort) X(tie) X(mark_seconds) X(jump_seconds) X(blur)          \
    X(blur_reach)

typedef struct {
#define X(name) float name;
    FLOAT_CONSTANTS(X)
#undef X
#define X(name) double name;
    DOUBLE_CONSTANTS(X)
#undef X
} Constants;

/* The joints at and below one are a range, as skeletons are depth first. */
typedef struct { int32_t first, stop; } Subtree;

typedef struct {
    Subtree hip, knee, ankle, toe; /* the toe is empty if there is none */
    Subtree girdle;                /* the joint that the leg hangs from */
} LegJoints;

typedef struct {
    Vec heel, ball; /* from the ankle, at rest */
    float heel_height, ball_height, knee_side;
} LegShape;

typedef struct {
    int joints, legs;
    const int32_t *parents;
    const Vec *offsets;
    const LegJoints *leg;
    const LegShape *shape;
    float leg_length, give, easy;
} Skeleton;

/* The weights are (panels, experts, inputs + 1, PANEL), with each expert's bias as its last row. */
typedef struct {
    int inputs, outputs, experts;
    const float *weights;
} Layer;

typedef struct {
    int count;
    const int32_t *joints;
    const Vec *offsets;
} Hull;

typedef struct {
    int fits, own_motion, arms, reverses;
    Skeleton source, body;
    const int32_t *sources, *reversed;
    const Quat *from_usual, *bends, *spreads;
    const Subtree *arm; /* for each arm, its chest and its upper joint */
    const Vec *stances;
    Hull soles[MOST_LEGS], belly;
} Retargeter;

/* A joint of the rig's file, from the joint of the body that it goes with. */
typedef struct {
    Vec offset;
    Quat frame;
    float scale; /* metres in the unit of its children */
} Bone;

typedef struct {
    int count;
    const int32_t *parents, *leaders; /* a leader of -1 is the root */
    const Bone *bones, *above;        /* `above` is the parent of joint 0 */
    const int32_t *name_starts;       /* the joints', and then the styles' */
    const char *names;
} Rig;

typedef struct {
    int frames, width;
    const double *commands, *positions; /* (frames, 6): velocity, facing, gait and seconds; (joints, 3) at the end */
    const float *heights;
    double cell;
} Reference;

struct FootworkModel {
    Constants k;
    int wide_vectors; /* whether this processor has AVX2 and FMA */
    int stages, moves, gaits, styles, probes, jump_marks, jump_waits, settling_steps;
    const double *shares, *forecasts; /* (channels,) and (3, moves, stages + 1) */
    const int32_t *gait_numbers;
    const float *probe_places, *lean_table, *shin_foresight;
    struct { int controls, travel, turns, speeds, moving, heights, gaits, leans, styles, jump; } input;
    struct { int count, feet, pose, phase_rate, standing, contact; } output;
    int has_phase;
    Layer gate[LAYERS], network[LAYERS];
    const float *input_mean, *input_scale, *output_mean, *output_scale, *standing_feet, *feet_range;
    int turned, translated, idles;
    const int32_t *leaders, *translations; /* for each joint, which of the turned and of the translated it takes */
    const float *idle;
    const double *idle_periods, *idle_phases;
    Skeleton skeleton;
    Retargeter retargeter;
    Rig rig;
    Reference reference;
};

/* Places are measured from the root along x and z, so that floats serve however far it goes. */
typedef struct {
    Vec position;
    Quat rotation;
} Joint;

typedef struct { Vec heel, ball; } Sole;
typedef struct { Vec knee, ankle; } Shin;

typedef struct {
    Vec shift, rate;
    Sole sole;
    Shin shin;
    float twist, twist_rate, yaw, tilt_x, tilt_z, lift;
} LockedFoot;

typedef struct {
    double x, z; /* where the places below are measured from */
    LockedFoot feet[MOST_LEGS];
    float rises[2];
    int32_t begun;
} FootLock;

typedef struct {
    double x, z, heading;
    float ground, contacts[MOST_LEGS];
} Tick;

/* It is in the controller's own scale. The trajectory's stages and the joints of the two ticks follow it. */
struct FootworkCharacter {
    double ahead; /* ticks by which the last one is past the present */
    double idle_seconds, jump_seconds, phase;
    Tick ticks[2];
    int32_t newest, jump_missed, jump_wanted, may_jump;
    uint32_t landed, lifted;
    float feet[MOST_LEGS * FOOT_VALUES], settling; /* what is fed back, and how far it is drawn to the stand */
    FootLock lock;
};

/* The channels are x, z, heading, the gaits and the styles. Each has its goal, and then its stages. */
static inline int channel_count(const FootworkModel *model) { return 3 + model->gaits + model->styles; }

static inline double *channel(const FootworkModel *model, const FootworkCharacter *character, int index) {
    return (double *)(character + 1) + index * (model->stages + 1);
}

static inline Joint *joints_of(const FootworkModel *model, const FootworkCharacter *character, int tick) {
    return (Joint *)channel(model, character, channel_count(model)) + tick * model->skeleton.joints;
}

/* The ground as seen from a place, in a world that is `scale` times smaller. */
typedef struct {
    const FootworkGround *ground;
    double x, z, scale;
} Surroundings;

static inline float height_at(const Surroundings *at, float x, float z) {
    if (!at->ground) return 0;
    return at->ground->height(at->ground->user, (at->x + x) * at->scale, (at->z + z) * at->scale) / (float)at->scale;
}

/* ground.c */
float fw_smooth_height(const Constants *k, const Surroundings *at, float x, float z);

/* features.c */
void fw_advance_root(const FootworkModel *model, FootworkCharacter *character, const FootworkCommand *command);
void fw_encode(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground, float *inputs);
void fw_decode(const FootworkModel *model, FootworkCharacter *character, float *outputs);

/* network.c: from inputs to outputs, in place, for up to BLOCK characters */
int fw_has_wide_vectors(void);
void fw_predict(const FootworkModel *model, FootworkCharacter *const *characters, int count, float (*rows)[MOST_WIDTH]);

/* legs.c */
Sole fw_sole(const LegShape *shape, Vec ankle, Quat foot);
float fw_shortfall(const Constants *k, const Skeleton *skeleton, const Joint *joints, int leg, Vec shift);
void fw_bend(const Constants *k, const Skeleton *skeleton, Joint *joints, int leg, Vec shift, Quat foot_turn);

/* footlock.c */
void fw_lock_feet(const FootworkModel *model, FootLock *lock, const Surroundings *at, const float *contacts,
                  Joint *joints);

/* retargeting.c: from the controller's joints, which it changes, to those of the rig's body */
void fw_retarget(const FootworkModel *model, const Surroundings *at, Joint *source, Joint *body);

#endif
