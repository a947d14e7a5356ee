/* Generated from the step's kernels by `python -m runtime.generator`. Edit those, and not this. */
#ifndef FOOTWORK_STEP_H
#define FOOTWORK_STEP_H

#define STAND 0
#define JUMP 4
#define LONGEST_STEP 60.0 /* seconds */
#define DT 0.0166666666666667
#define ROUNDING 1e-06 /* of a tick */
#define EXPERTS 4
#define MOST_LEGS 4
#define LEAST_EFFORT 0.75 /* people reverse harder than they set off, as a stand has no lean to begin with */
#define TIE 1e-09 /* radians, so that an exact reversal turns the same way whatever the rounding */
#define NEGLIGIBLE 1e-09
#define SAMPLE_SPACING 0.0968245836551854 /* a sheared grid of nine equal samples then has the variance of that blur */
#define AT_REST 0.1 /* the fed-back feet settle while every "moving" control is under this */
#define FOOT_VALUES 10 /* that are fed back for each leg */
#define DOWN 0.5 /* the contact above which a foot is down */
#define FAINTEST_IDLE 0.0001 /* any less would move nothing by a hundredth of a millimetre */
#define TINY 1e-20 /* keeps a division off zero */
#define FREE_CONTACT 0.25 /* a foot is free under this contact, and grips so many times as fast as that rises */
#define FIRMING 1.8 /* a foot is free under this contact, and grips so many times as fast as that rises */
#define RELEASE_HALF_LIFE 0.047 /* seconds, of the spring that takes a freed foot back to the pose */
#define LN_2 0.693147180559945
#define PITCHED 0.88 /* the cosines of a foot's tilt between which its twist is let go */
#define LEVEL 0.98 /* the cosines of a foot's tilt between which its twist is let go */
#define MOST_TWIST 0.5 /* radians */
#define MIDFOOT 0.06 /* leg lengths ahead of the ankle, where the slope is taken */
#define SLOPE_SPAN 0.1 /* metres each way, over which a slope is taken */
#define STEEPEST_TILT 0.45 /* radians */
#define TILT_HALF_LIFE 0.04
#define ROLLING 0.015 /* leg lengths of heel over ball, across which the point that a foot rolls on passes between them */
#define SLACK 0.3 /* leg lengths that a foot may be held away from where the pose has it; past that it slips */
#define CLEARING_SPEED 1.3 /* m/s; a foot this fast has most of its clearance */
#define CLEARING_HALF_LIFE 0.04
#define GROUNDING_HALF_LIFE 0.0226
#define FORESIGHT 0.05 /* seconds ahead at which a falling foot's depth is foreseen */
#define BRAKING_HALF_LIFE 0.052
#define GIVE 0.008 /* leg lengths that a foot may enter the ground */
#define LEAST_DROP 0.25 /* of a leg's squared reach, that the hip stays above the ankle */
#define SINKING_HALF_LIFE 0.0268 /* of each of the two filters that lower the body */
#define SOFT_RESERVE 1.5 /* times that, which even a straight leg is taken to have in reserve */
#define LEAST_RESERVE 0.004 /* of a leg's length, which IK keeps back: a knee bent by 10 degrees */
#define LEAST_SPAN 0.05 /* of a leg's length, from hip to ankle */
#define KNEE_BIAS 0.3 /* of the thigh's own axis, against the plane of its bones */
#define UP ((Vec){0.0f, 1.0f, 0.0f})
#define SHIN_FORESIGHT 0.058 /* seconds ahead, and twice that, at which they are compared */
#define AVOIDANCE_HALF_LIFE 0.0167 /* seconds, of the overlap that is foreseen */
#define SOFTENING 0.1 /* of the gap, within which a miss is too near to say which way to push */
#define YIELDING 0.25 /* of a push, by which even a planted foot gives way */
#define ZERO ((Vec){0.0f, 0.0f, 0.0f})
#define SOFT 0.01 /* leg lengths over which sinking and rolling set in, so that no joint jolts */
#define IDENTITY ((Quat){0.0f, 0.0f, 0.0f, 1.0f})
#define SHORTEST_FOOT 0.05 /* in leg lengths; and the sine of a raised toe's pitch */
#define STEEPEST_FOOT 0.9 /* in leg lengths; and the sine of a raised toe's pitch */
#define STIFFEST_TOE 0.9 /* radians that a toe bends up */
#define TOE_LIFT 0.05 /* leg lengths off the ground, over which it straightens */
#define MOST_VALUES 16384 /* in any one group, so that no product of two sizes overflows */
#define MOST_STAGES 8
#define MOST_MOVES 8
#define LEAST_SCALE 0.001 /* and its inverse the greatest, which bounds the ticks in a step */
#define MOST_JOINTS 256 /* what fits on the runtime's stack */
#define MOST_EXPERTS 16 /* what fits on the runtime's stack */
#define MOST_WIDTH 1024 /* what fits on the runtime's stack */
#define PANEL 16 /* outputs whose weights lie together */
#define MOST_REFERENCE 1024 /* steps, and heights along a side */
#define SETTLING_TICKS 20 /* taken unseen after a reset, so that the first frame is already a network's own stand */
#define BLUR 0.25 /* metres: the Gaussian that smooths the ground, and where it is cut off */
#define BLUR_REACH 0.8 /* metres: the Gaussian that smooths the ground, and where it is cut off */
#define FILE_VERSION 2

typedef struct {
    double x; /* of the velocity, in the world */
    double z;
    double facing; /* radians, or NaN to face along the travel */
    int32_t gait; /* a Gait, or -1 to go by speed */
} Command;

/* Each channel is a chain of filters: its goal, and then its stages, of which the last is its value. */
typedef struct {
    double x;
    double z;
    double xs[9]; /* of the velocity */
    double zs[9];
    double headings[9];
    SPAN(float) weights; /* a chain for each gait, and then for each style */
    Vec moves[8]; /* x, z and heading: the rate now, then the change by each time ahead */
} Trajectory;

/* What the network is fed from its last outputs. */
typedef struct {
    double phase; /* cycles */
    float settling; /* the share by which the feet are drawn to the stand */
    float feet[40];
} Feedback;

typedef struct {
    Vec position;
    Quat rotation; /* in the world, from the rest pose */
} Joint;

typedef struct {
    double x; /* the root, on the ground under the body */
    double y;
    double z;
    double heading;
    float contacts[4];
    SPAN(Joint) joints; /* measured from the root, along the world's axes */
} Tick;

typedef struct {
    Vec shift; /* from where the pose has it */
    Vec velocity; /* of the shift */
    float twist; /* radians about the vertical */
    float twist_rate;
    float tilt_x; /* radians about each level axis */
    float tilt_z;
    Quat turn; /* the twist and the tilt together */
    Vec heel;
    Vec ball;
    float yaw;
    float lift;
    Vec knee;
    Vec ankle;
} LockedFoot;

typedef struct {
    double x; /* where its places are measured from */
    double y;
    double z;
    LockedFoot feet[4];
    float wanted_rise; /* of the body, filtered once and twice */
    float rise;
    int32_t begun;
} FootLock;

typedef struct {
    double ahead; /* ticks by which the last one is past the present */
    double idle_seconds;
    double jump_seconds; /* since a jump began, up to the length of one */
    int32_t due; /* ticks that the clock is waiting for */
    int32_t jump_pressed; /* since the last tick */
    int32_t landed; /* a bit for each foot that did so in the last step */
    int32_t lifted;
    Command command;
    Trajectory trajectory;
    Feedback feedback;
    Tick before;
    Tick now;
    FootLock lock;
} Character;

typedef struct {
    double x;
    double y;
    double z;
    double heading;
} Root;

/* How the root answers the stick. `TrajectoryParameters` explains the limits. */
typedef struct {
    int32_t stages;
    int32_t moves;
    SPAN(int32_t) gaits; /* the Gait of each chain that is not a style's */
    int32_t styles; /* besides the default */
    double velocity_lag; /* seconds */
    double facing_lag;
    SPAN(double) forecasts; /* (travel and turning, moves, stages + 1): what each stage adds to each move */
    double slowest;
    double side_speed;
    double top_speed;
    double falloff;
    double acceleration;
    double cornering;
    double pivot_speed;
    double full_effort;
} Handling;

/* Skeletons are depth first, so the joints at and below one are a range, which ends before its stop. */
typedef struct {
    int32_t girdle; /* the joint that it hangs from */
    int32_t hip;
    int32_t hip_stop;
    int32_t knee;
    int32_t knee_stop;
    int32_t ankle;
    int32_t ankle_stop;
    int32_t toe; /* the range is empty if there is none */
    int32_t toe_stop;
    Vec heel; /* from the ankle, at rest */
    Vec ball;
    float heel_height; /* in a flat foot */
    float ball_height;
    float knee_side; /* 1 where the knee bends forwards, and -1 where it bends back */
} Leg;

/* A skeleton, and how its legs reach. */
typedef struct {
    SPAN(int32_t) parents;
    SPAN(Vec) offsets;
    SPAN(Leg) legs;
    float leg_length;
    float clearance; /* metres that a swinging foot keeps from the ground */
    float give; /* of the length that a bent leg has in reserve, which it eases towards using */
    float easy; /* of the same, past which the body sinks */
} LeggedSkeleton;

/* Where each group of controls begins, and the constants of `FeatureLayout`. */
typedef struct {
    int32_t controls; /* how many there are; the fed-back feet follow them */
    int32_t travel;
    int32_t turns;
    int32_t speeds;
    int32_t moving;
    int32_t heights;
    int32_t gaits;
    int32_t leans; /* -1 if there are none */
    int32_t styles;
    int32_t jump;
    SPAN(float) lean_table; /* (travel, leans) */
    SPAN(Vec) probes; /* from the root, where the ground is asked for */
    float moving_gain;
    float turn_radius;
    float height_range;
    int32_t jump_marks;
    double mark_seconds;
    double jump_seconds;
} Inputs;

/* A pose as one vector: the hips' place, a quaternion for each turned joint, and a move for each translated one. */
typedef struct {
    int32_t size;
    SPAN(int32_t) turns; /* for each joint, where its quaternion is */
    SPAN(int32_t) translations; /* likewise its move, or -1 */
} Codec;

typedef struct {
    double period; /* seconds */
    double phase; /* cycles, at which it begins */
} IdleMotion;

/* Where each group of outputs begins, and what is done with them. */
typedef struct {
    int32_t count;
    int32_t feet;
    int32_t contact; /* the first foot's */
    int32_t pose;
    int32_t phase_rate;
    int32_t standing;
    SPAN(IdleMotion) idle_motions;
    SPAN(float) idle_poses; /* (idle motions, pose) */
    SPAN(float) standing_feet; /* empty if nothing is fed back */
    SPAN(float) lowest_feet;
    SPAN(float) highest_feet;
    float settling; /* at rest, the share of the way to the stand that the feet go in a tick */
    int32_t has_phase;
    float stand_pull; /* cycles a second, at most, by which a stand draws the phase to a footfall */
} Outputs;

typedef struct {
    LeggedSkeleton skeleton;
    float shin_gap; /* metres that the foot lock keeps between the shins */
    Handling handling;
    Inputs inputs;
    Codec codec;
    Outputs outputs;
} ControllerModel;

typedef struct {
    const Ground *ground;
    double x;
    double y;
    double z;
} Surroundings;

/* Each is lowered by its height in a flat foot, so that a planted one is on the ground. */
typedef struct {
    Vec heel;
    Vec ball;
} Sole;

typedef struct {
    Vec stance; /* from the source's ball to the body's: to the foot's left, up, and ahead */
    int32_t reverses; /* whether the two knees bend opposite ways */
    int32_t sole; /* its range of the hull */
    int32_t sole_stop;
} LegFit;

typedef struct {
    int32_t chest;
    int32_t upper; /* the range of the arm's joints */
    int32_t upper_stop;
    Quat spread; /* in the chest's frame */
} ArmFit;

/* A vertex of the skin that can be the lowest. */
typedef struct {
    int32_t joint;
    Vec offset; /* from that joint, at rest */
} HullPoint;

/* From a controller's skeleton to a rig's body. Its own motion with no `legs` is left as it is. */
typedef struct {
    LeggedSkeleton source; /* at the rig's scale */
    LeggedSkeleton body;
    int32_t own_motion; /* whether the two are the same body */
    SPAN(Quat) from_usual; /* for each source joint, if the body's rest pose stands for another than the source's */
    SPAN(int32_t) sources; /* for each body joint, the source joint whose rotation it takes */
    SPAN(Quat) bends; /* and its turn before that */
    SPAN(LegFit) legs;
    SPAN(ArmFit) arms;
    SPAN(HullPoint) hull; /* the soles, and then the belly */
    int32_t belly; /* where that begins */
    float belly_clearance;
} Retargeting;

/* A joint of the rig's file, which moves rigidly with one joint of the body. */
typedef struct {
    int32_t parent;
    int32_t leader; /* that joint, or -1 for the root */
    Vec offset; /* from it */
    Quat frame;
    float scale; /* metres in the unit of its children */
} Bone;

typedef struct {
    double scale; /* the rig's metres in one of the controller's. Time is scaled by its square root */
    Retargeting retargeting;
    Bone above; /* the parent of the first bone */
    SPAN(Bone) bones;
} RigModel;

/* Room to make a pose in, which any number of characters may use in turn. */
typedef struct {
    SPAN(Joint) source; /* the controller's own, between two ticks */
    SPAN(Joint) body; /* the rig's body */
    Vec ankles[4]; /* where the body's are to go */
    float grounds[4]; /* under its toes */
} Workspace;

typedef struct {
    double position[3];
    Quat rotation;
} WorldJoint;

typedef struct {
    Vec position;
    Quat rotation;
} Transform;

/* Three of them. Each is (panels, experts, its inputs + 1, PANEL), with an expert's bias as its last row. */
typedef struct {
    int32_t inputs;
    int32_t hidden;
    int32_t outputs;
    int32_t experts;
    SPAN(float) first;
    SPAN(float) second;
    SPAN(float) third;
} Layers;

typedef struct {
    SPAN(float) input_mean;
    SPAN(float) input_scale;
    SPAN(float) output_mean;
    SPAN(float) output_scale;
    Layers layers;
    Layers gate; /* unused if the experts are blended by the phase */
    float logit_bound;
} Network;

typedef struct {
    SPAN(uint8_t) letters; /* UTF-8, with a zero after each name, and one more */
    SPAN(int32_t) starts;
} Names;

/* As footwork.h's command has them. */
typedef struct {
    float x;
    float z;
    float facing_x;
    float facing_z;
    int32_t gait;
    float seconds;
} ReferenceStep;

/* A few steps on a square height field, and where Python then had the joints. */
typedef struct {
    SPAN(ReferenceStep) steps;
    int32_t width;
    double cell;
    SPAN(float) heights;
    SPAN(double) positions;
} Reference;

typedef struct {
    ControllerModel controller;
    Network network;
    RigModel rig;
    Names joints;
    Names styles;
    SPAN(int32_t) nodes; /* of the rig's glTF file, for each joint, if they are known */
    Names node_names;
    Reference reference;
} RuntimeModel;

/* In the rig's metres and seconds. A velocity that is not finite is a stand. */
static inline void set_command(Character *character, double x, double z, double facing, int32_t gait, double scale) {
    Command *command = &character->command;
    if (gait == STAND || !isfinite(hypot_double(x, z))) {
        command->x = 0.0;
        command->z = 0.0;
    } else {
        command->x = x / sqrt(scale);
        command->z = z / sqrt(scale);
    }
    command->facing = isfinite(facing) ? facing : NAN;
    command->gait = gait;
    /* a button may be let go before the next tick */
    character->jump_pressed = character->jump_pressed || gait == JUMP;
}

/* Sets how many ticks are due. */
static inline void add_time(Character *character, double seconds, double scale) {
    if (seconds > 0) {
        character->ahead = character->ahead - min_double(seconds, LONGEST_STEP) / sqrt(scale) / DT;
    }
    character->due = (int)ceil(max_double(-character->ahead - ROUNDING, 0.0));
    character->ahead = character->ahead + character->due;
    if (character->ahead < ROUNDING) {
        character->ahead = 0.0;
    }
    character->landed = 0;
    character->lifted = 0;
}

static inline double wrap(double angle) {
    return mod_double(angle + PI, 2 * PI) - PI;
}

/* In the rig's metres. */
static inline Root present_root(Character *character, double scale) {
    Tick *before = &character->before;
    Tick *now = &character->now;
    double back = character->ahead;
    double x = now->x + back * (before->x - now->x);
    double y = now->y + back * (before->y - now->y);
    double z = now->z + back * (before->z - now->z);
    return (Root){x * scale, y * scale, z * scale, now->heading + back * wrap(before->heading - now->heading)};
}

static inline float positive(float value) {
    return value > 0 ? value : 0.0f;
}

/* What the shares leave of 1 goes to the default style, and more is scaled down. */
static inline void set_styles(const Handling *handling, Trajectory *trajectory, float *shares) {
    float total = 0.0f;
    for (int style = 0, style_end = handling->styles; style < style_end; style++) {
        total = total + (isfinite(shares[style]) ? positive(shares[style]) : 0.0f);
    }
    for (int style = 0, style_end = handling->styles; style < style_end; style++) {
        float share = isfinite(shares[style]) ? positive(shares[style]) : 0.0f;
        ITEMS(float, trajectory->weights)[(handling->gaits.count + style) * (handling->stages + 1)] = share /
                max_float(total, 1.0f);
    }
}

/* The weight of one control point, at a phase in cycles. */
static inline float expert_share(double phase, int32_t expert) {
    float away = (float)abs_double(mod_double(phase * EXPERTS - expert + 2, EXPERTS) - 2);
    return away < 1 ? 1 + away * away * (1.5f * away - 2.5f) : -0.5f * (away - 1) * (2 - away) * (2 - away);
}

/* Of a character that is all zeros, and has yet to settle. `idle` is the seconds into its idle motions. */
static inline void stand(const ControllerModel *model, Character *character, double x, double z, double heading, double
        idle) {
    character->trajectory.x = x;
    character->trajectory.z = z;
    for (int stage = 0, stage_end = model->handling.stages + 1; stage < stage_end; stage++) {
        character->trajectory.headings[stage] = heading;
    }
    character->command.facing = NAN;
    character->command.gait = -1;
    character->idle_seconds = idle;
    character->jump_seconds = model->inputs.jump_seconds;
    for (int index = 0, index_end = model->outputs.standing_feet.count; index < index_end; index++) {
        character->feedback.feet[index] = ITEMS(float, model->outputs.standing_feet)[index];
    }
}

static inline void copy_tick(Tick *source, Tick *target) {
    target->x = source->x;
    target->y = source->y;
    target->z = source->z;
    target->heading = source->heading;
    for (int leg = 0; leg < MOST_LEGS; leg++) {
        target->contacts[leg] = source->contacts[leg];
    }
    for (int index = 0, index_end = source->joints.count; index < index_end; index++) {
        Joint *old = &ITEMS(Joint, source->joints)[index];
        Joint *new = &ITEMS(Joint, target->joints)[index];
        new->position = old->position;
        new->rotation = old->rotation;
    }
}

/* Within what the character can do. */
static inline void set_goals(const Handling *handling, Trajectory *trajectory, Command *command) {
    double *xs = trajectory->xs;
    double *zs = trajectory->zs;
    double *headings = trajectory->headings;
    int32_t last = handling->stages;
    double speed = hypot_double(command->x, command->z);
    double course = atan2(command->x, command->z);
    double heading = speed >= handling->slowest ? course : headings[0];
    double limit = handling->top_speed;
    if (isfinite(command->facing)) {
        heading = command->facing;
        double forwards = pow(max_double(cos(course - heading), 0.0), handling->falloff);
        limit = handling->side_speed + (handling->top_speed - handling->side_speed) * forwards;
    }
    double share = speed >= handling->slowest ? min_double(limit / speed, 1.0) : 0.0;
    double effort = min_double(hypot_double(xs[last], zs[last]), speed * share) / handling->full_effort;
    double most = min_double(max_double(effort, LEAST_EFFORT), 1.0) * handling->acceleration * DT;
    double x = command->x * share - xs[0];
    double z = command->z * share - zs[0];
    share = most / max_double(hypot_double(x, z), most);
    xs[0] = xs[0] + x * share;
    zs[0] = zs[0] + z * share;
    double smoothed = headings[min_int(last, 2)];
    double turn = smoothed + wrap(heading - smoothed + TIE) - TIE - headings[0];
    most = handling->cornering * DT / max_double(hypot_double(xs[0], zs[0]), handling->pivot_speed);
    headings[0] = headings[0] + min_double(max_double(turn, -most), most);
    for (int gait = 0, gait_end = handling->gaits.count; gait < gait_end; gait++) {
        ITEMS(float, trajectory->weights)[gait * (last + 1)] = command->gait == ITEMS(int32_t, handling->gaits)[gait] ?
                1.0f : 0.0f;
    }
}

/* Of its gap to the one before it, that each stage of a chain closes in a tick. */
static inline double filter_share(double lag, int32_t stages) {
    return DT / (lag / stages + DT);
}

/* Left to dwindle, the gap would turn denormal, which is slow. */
static inline double filtered(double value, double goal, double share) {
    return abs_double(goal - value) < NEGLIGIBLE ? goal : value + share * (goal - value);
}

/* Sets the moves from the stages. */
static inline void forecast(const Handling *handling, Trajectory *trajectory) {
    int32_t width = handling->stages + 1;
    for (int move = 0, move_end = handling->moves; move < move_end; move++) {
        double x = 0.0;
        double z = 0.0;
        double turn = 0.0;
        for (int stage = 0, stage_end = width; stage < stage_end; stage++) {
            double weight = ITEMS(double, handling->forecasts)[move * width + stage];
            x = x + weight * trajectory->xs[stage];
            z = z + weight * trajectory->zs[stage];
            turn = turn + ITEMS(double, handling->forecasts)[(handling->moves + move) * width + stage] *
                    trajectory->headings[stage];
        }
        trajectory->moves[move] = (Vec){(float)x, (float)z, (float)turn};
    }
}

static inline void advance_trajectory(const Handling *handling, Trajectory *trajectory, Command *command) {
    set_goals(handling, trajectory, command);
    double *xs = trajectory->xs;
    double *zs = trajectory->zs;
    double *headings = trajectory->headings;
    float *weights = ITEMS(float, trajectory->weights);
    int32_t last = handling->stages;
    int32_t gaits = handling->gaits.count;
    double quick = filter_share(handling->velocity_lag, last);
    double slow = filter_share(handling->facing_lag, last);
    for (int stage = 1, stage_end = last + 1; stage < stage_end; stage++) {
        xs[stage] = filtered(xs[stage], xs[stage - 1], quick);
        zs[stage] = filtered(zs[stage], zs[stage - 1], quick);
        headings[stage] = filtered(headings[stage], headings[stage - 1], slow);
    }
    for (int chain = 0, chain_end = gaits + handling->styles; chain < chain_end; chain++) {
        for (int index = chain * (last + 1) + 1, index_end = (chain + 1) * (last + 1); index < index_end; index++) {
            weights[index] = (float)filtered(weights[index], weights[index - 1], chain < gaits ? quick : slow);
        }
    }
    trajectory->x = trajectory->x + xs[last] * DT;
    trajectory->z = trajectory->z + zs[last] * DT;
    forecast(handling, trajectory);
}

static inline void begin_tick(const ControllerModel *model, Character *character) {
    copy_tick(&character->now, &character->before);
    advance_trajectory(&model->handling, &character->trajectory, &character->command);
    character->idle_seconds = character->idle_seconds + DT;
    double lasting = model->inputs.jump_seconds;
    int32_t wanted = character->jump_pressed || character->command.gait == JUMP;
    int32_t begins = wanted && character->jump_seconds > lasting - DT / 2;
    character->jump_seconds = begins ? 0.0 : min_double(character->jump_seconds + DT, lasting);
    character->jump_pressed = 0;
}

static inline Surroundings around(Tick *tick, const Ground *ground) {
    return (Surroundings){ground, tick->x, tick->y, tick->z};
}

/* What a foot stands on. */
static inline float height(Surroundings at, float x, float z) {
    if (is_level(at.ground)) {
        return (float)-at.y;
    }
    float found = query_height(at.ground, at.x + x, at.z + z);
    return (float)(isfinite(found) ? found - at.y : 0.0);
}

/* The lie of the land without its steps and stones, which is what a trunk follows. */
static inline float smooth_height(Surroundings at, float x, float z) {
    if (is_level(at.ground)) {
        return (float)-at.y;
    }
    if (has_smooth_heights(at.ground)) {
        float found = query_smooth_height(at.ground, at.x + x, at.z + z);
        return (float)(isfinite(found) ? found - at.y : 0.0);
    }
    float total = 0.0f;
    for (int row = -1; row < 2; row++) {
        /* sheared, so that no two cross the edge of a stair at once */
        for (int column = -1; column < 2; column++) {
            total = total + height(at, x + (float)(SAMPLE_SPACING * (3 * column + row)), z + (float)(SAMPLE_SPACING * (3
                    * row - column)));
        }
    }
    return total / 9;
}

/* With no ground there, it stays as high as it was. */
static inline void place_root(Tick *tick, double x, double z, double heading, const Ground *ground) {
    tick->x = x;
    tick->z = z;
    tick->heading = heading;
    tick->y = tick->y + smooth_height(around(tick, ground), 0.0f, 0.0f);
}

static inline void encode_ground(const Inputs *layout, int32_t moves, Trajectory *trajectory, Surroundings at, float
        heading, float *inputs) {
    float limit = layout->height_range;
    float along = cosf(heading);
    float across = sinf(heading);
    for (int move = 1, move_end = moves; move < move_end; move++) {
        float rise = smooth_height(at, trajectory->moves[move].x, trajectory->moves[move].y);
        inputs[layout->heights + move - 1] = limit * tanh_float(rise / limit);
    }
    for (int probe = 0, probe_end = layout->probes.count; probe < probe_end; probe++) {
        float side = ITEMS(Vec, layout->probes)[probe].x;
        float front = ITEMS(Vec, layout->probes)[probe].z;
        float rise = smooth_height(at, side * along + front * across, front * along - side * across);
        inputs[layout->heights + moves - 1 + probe] = limit * tanh_float(rise / limit);
    }
}

/* The inputs that come from outside. `jump_seconds` is the layout's own outside a jump. */
static inline void encode_controls(const Inputs *layout, const Handling *handling, Trajectory *trajectory, double
        jump_seconds, Surroundings at, float *inputs) {
    int32_t moves = handling->moves;
    int32_t last = handling->stages;
    int32_t gaits = handling->gaits.count;
    float heading = (float)wrap(trajectory->headings[last]);
    float along = cosf(heading);
    float across = sinf(heading);
    for (int index = 0, index_end = layout->controls; index < index_end; index++) {
        inputs[index] = 0.0f;
    }
    for (int move = 0, move_end = moves; move < move_end; move++) {
        float x = trajectory->moves[move].x;
        float z = trajectory->moves[move].y;
        float turn = trajectory->moves[move].z;
        float speed = hypot_float(x, z);
        inputs[layout->travel + 2 * move] = x * along - z * across;
        inputs[layout->travel + 2 * move + 1] = z * along + x * across;
        inputs[layout->turns + move] = turn;
        inputs[layout->speeds + move] = speed;
        /* Whether to stand turns on small motions, which the plain values would hide among the large. */
        inputs[layout->moving + move] = tanh_float(layout->moving_gain * (speed + layout->turn_radius *
                abs_float(turn)));
    }
    if (!is_level(at.ground)) {
        encode_ground(layout, moves, trajectory, at, heading, inputs);
    }
    int32_t leans = layout->leans >= 0 ? 2 * (moves - 1) : 0;
    for (int lean = 0, lean_end = leans; lean < lean_end; lean++) {
        float total = 0.0f;
        for (int index = 0, index_end = 2 * moves; index < index_end; index++) {
            total = total + inputs[layout->travel + index] * ITEMS(float, layout->lean_table)[index * leans + lean];
        }
        inputs[layout->leans + lean] = total;
    }
    for (int gait = 0, gait_end = gaits; gait < gait_end; gait++) {
        inputs[layout->gaits + gait] = ITEMS(float, trajectory->weights)[gait * (last + 1) + last];
    }
    for (int style = 0, style_end = handling->styles; style < style_end; style++) {
        inputs[layout->styles + style] = ITEMS(float, trajectory->weights)[(gaits + style) * (last + 1) + last];
    }
    if (jump_seconds < layout->jump_seconds) {
        for (int mark = 0, mark_end = layout->jump_marks; mark < mark_end; mark++) {
            float away = (float)abs_double(jump_seconds / layout->mark_seconds - 1 - mark);
            inputs[layout->jump + mark] = away < 1 ? 0.5f + 0.5f * cosf(away * (float)PI) : 0.0f;
        }
    }
}

/* Puts the feet after the controls. Only they are fed back: given its whole pose, a network ignores the stick. */
static inline void encode_feedback(const ControllerModel *model, Feedback *feedback, float *inputs) {
    float moving = 0.0f;
    for (int move = 0, move_end = model->handling.moves; move < move_end; move++) {
        moving = max_float(moving, inputs[model->inputs.moving + move]);
    }
    feedback->settling = model->outputs.settling * positive(1 - moving / (float)AT_REST);
    for (int index = 0, index_end = model->outputs.standing_feet.count; index < index_end; index++) {
        inputs[model->inputs.controls + index] = feedback->feet[index];
    }
}

static inline void encode_tick(const ControllerModel *model, Character *character, const Ground *ground, float *inputs)
        {
    Trajectory *trajectory = &character->trajectory;
    place_root(&character->now, trajectory->x, trajectory->z, trajectory->headings[model->handling.stages], ground);
    Surroundings at = around(&character->now, ground);
    encode_controls(&model->inputs, &model->handling, trajectory, character->jump_seconds, at, inputs);
    encode_feedback(model, &character->feedback, inputs);
}

/* What is not a number gives `lowest`, so that the result is always safe as an index. */
static inline float clamp(float value, float lowest, float highest) {
    float above = value > lowest ? value : lowest;
    return above < highest ? above : highest;
}

/* At rest the feet are drawn to the stand, so that they cannot creep, and the phase to the nearer footfall. */
static inline void feed_back(const Outputs *layout, Feedback *feedback, float *outputs) {
    for (int index = 0, index_end = layout->standing_feet.count; index < index_end; index++) {
        float value = outputs[layout->feet + index];
        value = value + feedback->settling * (ITEMS(float, layout->standing_feet)[index] - value);
        feedback->feet[index] = clamp(value, ITEMS(float, layout->lowest_feet)[index], ITEMS(float,
                layout->highest_feet)[index]);
    }
    if (layout->has_phase) {
        float standing = outputs[layout->standing];
        float angle = (float)(4 * PI * feedback->phase);
        float rate = positive(outputs[layout->phase_rate]) - layout->stand_pull * standing * standing * sinf(angle);
        feedback->phase = mod_double(feedback->phase + rate * (float)DT, 1);
    }
}

static inline void decode_contacts(const Outputs *layout, int32_t legs, float *outputs, Character *character) {
    for (int leg = 0, leg_end = legs; leg < leg_end; leg++) {
        float contact = outputs[layout->contact + FOOT_VALUES * leg];
        int32_t down = contact > (float)DOWN;
        int32_t was_down = character->before.contacts[leg] > (float)DOWN;
        character->now.contacts[leg] = contact;
        if (down && !was_down) {
            character->landed = character->landed | (1 << leg);
        }
        if (was_down && !down) {
            character->lifted = character->lifted | (1 << leg);
        }
    }
}

/* The slight motions that keep a stand alive. They are too small to learn or to match beside steps. */
static inline void add_idle(const Outputs *layout, int32_t size, double seconds, float *outputs) {
    float standing = outputs[layout->standing] * outputs[layout->standing];
    if (standing > (float)FAINTEST_IDLE) {
        for (int motion = 0, motion_end = layout->idle_motions.count; motion < motion_end; motion++) {
            float cycles = (float)mod_double(seconds / ITEMS(IdleMotion, layout->idle_motions)[motion].period +
                    ITEMS(IdleMotion, layout->idle_motions)[motion].phase, 1);
            float sway = standing * sinf((float)(2 * PI) * cycles);
            for (int index = 0, index_end = size; index < index_end; index++) {
                outputs[layout->pose + index] = outputs[layout->pose + index] + sway * ITEMS(float,
                        layout->idle_poses)[motion * size + index];
            }
        }
    }
}

static inline Quat about_y(float angle) {
    return (Quat){0.0f, sinf(angle / 2), 0.0f, cosf(angle / 2)};
}

/* Exact however many turns have been made, and with no change of sign between them. */
static inline Quat from_heading(double heading) {
    return about_y((float)(2 * wrap(heading / 2)));
}

static inline Quat normalized(Quat q) {
    float x = q.x;
    float y = q.y;
    float z = q.z;
    float w = q.w;
    float by = 1 / sqrtf(x * x + y * y + z * z + w * w + (float)TINY);
    return (Quat){x * by, y * by, z * by, w * by};
}

static inline Vec rotate(Quat q, Vec vector) {
    float x = q.x;
    float y = q.y;
    float z = q.z;
    float w = q.w;
    float vx = vector.x;
    float vy = vector.y;
    float vz = vector.z;
    float tx = 2 * (y * vz - z * vy);
    float ty = 2 * (z * vx - x * vz);
    float tz = 2 * (x * vy - y * vx);
    return (Vec){vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx};
}

static inline Vec plus(Vec a, Vec b) {
    return (Vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

/* From the pose vector that begins at `start`. */
static inline void decode_pose(const LeggedSkeleton *skeleton, const Codec *codec, float *values, int32_t start, double
        heading, Joint *joints) {
    Quat spin = from_heading(heading);
    float sine = spin.y;
    float cosine = spin.w;
    for (int index = 0, index_end = skeleton->parents.count; index < index_end; index++) {
        int32_t at = start + ITEMS(int32_t, codec->turns)[index];
        float x = values[at];
        float y = values[at + 1];
        float z = values[at + 2];
        float w = values[at + 3];
        Quat turned = (Quat){cosine * x + sine * z, cosine * y + sine * w, cosine * z - sine * x, cosine * w - sine *
                y};
        joints[index].rotation = normalized(turned);
    }
    joints[0].position = rotate(spin, (Vec){values[start], values[start + 1], values[start + 2]});
    for (int index = 1, index_end = skeleton->parents.count; index < index_end; index++) {
        Joint *parent = &joints[ITEMS(int32_t, skeleton->parents)[index]];
        Vec position = plus(parent->position, rotate(parent->rotation, ITEMS(Vec, skeleton->offsets)[index]));
        if (ITEMS(int32_t, codec->translations)[index] >= 0) {
            int32_t at = start + ITEMS(int32_t, codec->translations)[index];
            position = plus(position, rotate(spin, (Vec){values[at], values[at + 1], values[at + 2]}));
        }
        joints[index].position = position;
    }
}

/* The idle motions are added to the `outputs`. */
static inline void decode_tick(const ControllerModel *model, Character *character, float *outputs) {
    const Outputs *layout = &model->outputs;
    Tick *now = &character->now;
    feed_back(layout, &character->feedback, outputs);
    decode_contacts(layout, model->skeleton.legs.count, outputs, character);
    add_idle(layout, model->codec.size, character->idle_seconds, outputs);
    decode_pose(&model->skeleton, &model->codec, outputs, layout->pose, now->heading, ITEMS(Joint, now->joints));
}

static inline Vec minus(Vec a, Vec b) {
    return (Vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* Measures what is remembered from the root's new place. */
static inline void follow_root(FootLock *lock, Surroundings at, int32_t legs) {
    Vec moved = (Vec){(float)(at.x - lock->x), (float)(at.y - lock->y), (float)(at.z - lock->z)};
    for (int leg = 0, leg_end = legs; leg < leg_end; leg++) {
        LockedFoot *foot = &lock->feet[leg];
        foot->heel = minus(foot->heel, moved);
        foot->ball = minus(foot->ball, moved);
        foot->knee = minus(foot->knee, moved);
        foot->ankle = minus(foot->ankle, moved);
    }
    lock->x = at.x;
    lock->y = at.y;
    lock->z = at.z;
}

/* The share that is left. */
static inline float decay(float half_life, float seconds) {
    return expf((float)-LN_2 * seconds / half_life);
}

/* The velocity, a tick on, of a critically damped spring that takes an offset to zero. */
static inline float released(float offset, float velocity) {
    float left = decay((float)RELEASE_HALF_LIFE, (float)DT);
    return left * left * velocity - (1 - left) * (1 - left) * offset / (float)DT;
}

/* Left to dwindle, a spring's state would turn denormal, which is slow. */
static inline float flush_to_zero(float value) {
    return abs_float(value) < (float)NEGLIGIBLE ? 0.0f : value;
}

/* The turn that undoes the twisting of a foot that is down flat. */
static inline Quat untwist(LockedFoot *foot, Quat rotation, float firm) {
    float x = rotation.x;
    float y = rotation.y;
    float z = rotation.z;
    float w = rotation.w;
    float yaw = atan2f(2 * (w * y - x * z), 1 - 2 * (y * y + z * z));
    float upright = 1 - 2 * (x * x + z * z);
    float turning = (float)(wrap(yaw - foot->yaw) / DT);
    float loose = released(foot->twist, foot->twist_rate);
    float held = firm * clamp((upright - (float)PITCHED) / (float)(LEVEL - PITCHED), 0.0f, 1.0f);
    foot->twist_rate = flush_to_zero(loose - held * (loose + turning));
    foot->twist = flush_to_zero(clamp(foot->twist + foot->twist_rate * (float)DT, (float)-MOST_TWIST,
            (float)MOST_TWIST));
    foot->yaw = yaw;
    return about_y(foot->twist);
}

static inline Vec unit(Vec a) {
    float x = a.x;
    float y = a.y;
    float z = a.z;
    float by = 1 / sqrtf(x * x + y * y + z * z + (float)TINY);
    return (Vec){x * by, y * by, z * by};
}

static inline Vec normal(Surroundings at, float x, float z) {
    float across = height(at, x - (float)SLOPE_SPAN, z) - height(at, x + (float)SLOPE_SPAN, z);
    return unit((Vec){across, (float)(2 * SLOPE_SPAN), height(at, x, z - (float)SLOPE_SPAN) - height(at, x, z +
            (float)SLOPE_SPAN)});
}

static inline float closing_speed(float gap, float half_life) {
    return gap * ((1 - decay(half_life, (float)DT)) / (float)DT);
}

static inline float length(Vec a) {
    float x = a.x;
    float y = a.y;
    float z = a.z;
    return sqrtf(x * x + y * y + z * z);
}

/* From axis times angle in radians. */
static inline Quat from_vector(Vec vector) {
    float angle = length(vector) + (float)TINY;
    float by = sinf(angle / 2) / angle;
    return (Quat){vector.x * by, vector.y * by, vector.z * by, cosf(angle / 2)};
}

static inline Quat align_to_slope(LockedFoot *foot, Surroundings at, Vec midfoot) {
    Vec up = normal(at, midfoot.x + foot->shift.x, midfoot.z + foot->shift.z);
    float within = 1 / max_float(hypot_float(up.x, up.z) / (float)STEEPEST_TILT, 1.0f);
    foot->tilt_x = flush_to_zero(foot->tilt_x + closing_speed(up.z * within - foot->tilt_x, (float)TILT_HALF_LIFE) *
            (float)DT);
    foot->tilt_z = flush_to_zero(foot->tilt_z + closing_speed(-up.x * within - foot->tilt_z, (float)TILT_HALF_LIFE) *
            (float)DT);
    return from_vector((Vec){foot->tilt_x, 0.0f, foot->tilt_z});
}

/* The rotation `b`, then `a`. */
static inline Quat multiply(Quat a, Quat b) {
    float ax = a.x;
    float ay = a.y;
    float az = a.z;
    float aw = a.w;
    float bx = b.x;
    float by = b.y;
    float bz = b.z;
    float bw = b.w;
    return (Quat){aw * bx + ax * bw + ay * bz - az * by, aw * by + ay * bw + az * bx - ax * bz, aw * bz + az * bw + ax *
            by - ay * bx, aw * bw - ax * bx - ay * by - az * bz};
}

static inline Vec raised(Vec a, float by) {
    return (Vec){a.x, a.y + by, a.z};
}

static inline Sole sole_of(const Leg *leg, Vec ankle, Quat foot) {
    Vec heel = plus(ankle, rotate(foot, leg->heel));
    Vec ball = plus(ankle, rotate(foot, leg->ball));
    return (Sole){raised(heel, -leg->heel_height), raised(ball, -leg->ball_height)};
}

static inline Vec lerp(Vec a, Vec b, float share) {
    return (Vec){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

/* How far the point that a foot rolls on moved between two soles. */
static inline Vec slide_of(Sole before, Sole after, float leg_length) {
    float on_ball = 0.5f + 0.5f * tanh_float((after.heel.y - after.ball.y) / ((float)ROLLING * leg_length));
    return lerp(minus(after.heel, before.heel), minus(after.ball, before.ball), on_ball);
}

static inline Vec scaled(Vec a, float by) {
    return (Vec){a.x * by, a.y * by, a.z * by};
}

/* Moves on the offset that undoes a foot's slide, sets it on the ground, and keeps it clear in its swing. */
static inline void contact_update(LockedFoot *foot, const LeggedSkeleton *skeleton, Surroundings at, Sole sole, float
        firm) {
    Vec sliding = scaled(slide_of((Sole){foot->heel, foot->ball}, sole, skeleton->leg_length), (float)(1 / DT));
    float x = foot->shift.x;
    float y = foot->shift.y;
    float z = foot->shift.z;
    float rate_x = (1 - firm) * released(x, foot->velocity.x) - firm * sliding.x;
    float rate_z = (1 - firm) * released(z, foot->velocity.z) - firm * sliding.z;
    Vec held = (Vec){x + rate_x * (float)DT, y, z + rate_z * (float)DT};
    Vec value1 = scaled(held, 1 / max_float(length(held) / ((float)SLACK * skeleton->leg_length), 1.0f));
    x = value1.x;
    y = value1.y;
    z = value1.z;
    Vec heel = sole.heel;
    Vec ball = sole.ball;
    float lift = min_float(heel.y - height(at, heel.x + x, heel.z + z), ball.y - height(at, ball.x + x, ball.z + z));
    float wanted = skeleton->clearance * tanh_float(hypot_float(sliding.x, sliding.z) / (float)CLEARING_SPEED);
    float clearing = released(y, foot->velocity.y) + closing_speed(positive(wanted - lift - y),
            (float)CLEARING_HALF_LIFE);
    float rate_y = (1 - firm) * clearing - firm * closing_speed(lift + y, (float)GROUNDING_HALF_LIFE);
    /* A foot that is about to hit the ground is braked over a few ticks; stopped at once, its knee would snap. */
    float falling = positive(positive(foot->lift - lift) / (float)DT - rate_y);
    rate_y = rate_y + closing_speed(positive((float)FORESIGHT * falling - (lift + y + rate_y * (float)DT)),
            (float)BRAKING_HALF_LIFE);
    y = max_float(y + rate_y * (float)DT, -lift - (float)GIVE * skeleton->leg_length);
    foot->shift = (Vec){flush_to_zero(x), flush_to_zero(y), flush_to_zero(z)};
    foot->velocity = (Vec){flush_to_zero(rate_x), flush_to_zero(rate_y), flush_to_zero(rate_z)};
    foot->heel = heel;
    foot->ball = ball;
    foot->lift = lift;
}

/* How far the hip must sink for the ankle to move by `shift` on no more than `easy` of the leg's reserve. */
static inline float shortfall_of(Vec hip, Vec knee, Vec ankle, Vec shift, float easy) {
    Vec span = minus(ankle, hip);
    Vec value1 = plus(span, shift);
    float x = value1.x;
    float y = value1.y;
    float z = value1.z;
    float now = length(span);
    float reach = now + easy * (length(minus(knee, hip)) + length(minus(ankle, knee)) - now);
    return positive(-y - sqrtf(max_float(reach * reach - x * x - z * z, (float)LEAST_DROP * reach * reach)));
}

static inline Vec cross(Vec a, Vec b) {
    float ax = a.x;
    float ay = a.y;
    float az = a.z;
    float bx = b.x;
    float by = b.y;
    float bz = b.z;
    return (Vec){ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx};
}

static inline Vec plus_scaled(Vec a, Vec b, float by) {
    return (Vec){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

static inline float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too. */
static inline Quat between(Vec a, Vec b) {
    float size = sqrtf(dot(a, a) * dot(b, b)) + (float)(NEGLIGIBLE * NEGLIGIBLE);
    Vec axis = cross(a, b);
    float w = size + dot(a, b);
    if (w < 1e-06f * size) {
        axis = cross(a, abs_float(a.x) < abs_float(a.y) ? (Vec){1.0f, 0.0f, 0.0f} : UP);
        w = 0.0f;
    }
    float x = axis.x;
    float y = axis.y;
    float z = axis.z;
    float by = 1 / sqrtf(x * x + y * y + z * z + w * w);
    return (Quat){x * by, y * by, z * by, w * by};
}

/* Turns a range of joints about the point `old`, and takes that to `new`. */
static inline void turn_about(Joint *joints, int32_t first, int32_t stop, Quat turn, Vec old, Vec new) {
    for (int index = first, index_end = stop; index < index_end; index++) {
        Joint *joint = &joints[index];
        joint->position = plus(new, rotate(turn, minus(joint->position, old)));
        joint->rotation = multiply(turn, joint->rotation);
    }
}

/* Turns a joint and what hangs from it, short of the range from `skip` to `resume`, and puts it at `new`. */
static inline void turn_bone(Joint *joints, int32_t first, int32_t stop, int32_t skip, int32_t resume, Quat turn, Vec
        new) {
    Joint *pivot = &joints[first];
    Vec old = pivot->position;
    pivot->position = new;
    pivot->rotation = multiply(turn, pivot->rotation);
    if (first + 1 < skip) {
        turn_about(joints, first + 1, skip, turn, old, new);
    }
    if (resume < stop) {
        turn_about(joints, resume, stop, turn, old, new);
    }
}

/* Moves the ankle by `shift` and turns the foot, in place. The leg eases towards using `give` of its reserve. */
static inline void two_bone_ik(Joint *joints, const Leg *leg, Vec shift, Quat foot_turn, float give) {
    Vec hip = joints[leg->hip].position;
    Vec knee = joints[leg->knee].position;
    Vec ankle = joints[leg->ankle].position;
    Vec thigh = minus(knee, hip);
    Vec shin = minus(ankle, knee);
    Vec span = minus(ankle, hip);
    float upper = length(thigh);
    float lower = length(shin);
    Vec wanted = plus(span, shift);
    float full = upper + lower;
    float distance = length(wanted) + (float)NEGLIGIBLE;
    Vec along = scaled(wanted, 1 / distance);
    float reserve = hypot_float(full - length(span), (float)(SOFT_RESERVE * LEAST_RESERVE) * full);
    float unhindered = full - reserve;
    float soft = give * (reserve - (float)LEAST_RESERVE * full);
    if (distance > unhindered) {
        distance = unhindered + soft * tanh_float((distance - unhindered) / soft);
    }
    distance = max_float(distance, abs_float(upper - lower) + (float)LEAST_SPAN * full);
    /* The thigh's own sideways axis settles the knee's plane, as a straight leg's bones cannot. */
    Vec sideways = rotate(joints[leg->hip].rotation, (Vec){leg->knee_side, 0.0f, 0.0f});
    Vec out = unit(cross(along, plus_scaled(cross(thigh, shin), sideways, (float)KNEE_BIAS * upper * lower)));
    float down = (upper * upper - lower * lower + distance * distance) / (2 * distance);
    Vec bent = plus_scaled(scaled(along, down), out, sqrtf(positive((upper - down) * (upper + down))));
    Quat thigh_turn = between(thigh, bent);
    Quat shin_turn = between(shin, minus(scaled(along, distance), bent));
    /* by the turns, so that even a collapsed leg keeps its bones */
    Vec new_knee = plus(hip, rotate(thigh_turn, thigh));
    Vec new_ankle = plus(new_knee, rotate(shin_turn, shin));
    turn_bone(joints, leg->hip, leg->hip_stop, leg->knee, leg->knee_stop, thigh_turn, hip);
    turn_bone(joints, leg->knee, leg->knee_stop, leg->ankle, leg->ankle_stop, shin_turn, new_knee);
    turn_bone(joints, leg->ankle, leg->ankle_stop, leg->ankle_stop, leg->ankle_stop, foot_turn, new_ankle);
}

/* From the right shin to the left one where they are nearest, if both go on as they are going. */
static inline Vec shin_gap_ahead(const LeggedSkeleton *skeleton, FootLock *lock, Joint *joints, float seconds) {
    float back = -seconds / (float)DT;
    Vec left_knee = lerp(joints[ITEMS(Leg, skeleton->legs)[0].knee].position, lock->feet[0].knee, back);
    Vec right_knee = lerp(joints[ITEMS(Leg, skeleton->legs)[1].knee].position, lock->feet[1].knee, back);
    Vec left = minus(lerp(joints[ITEMS(Leg, skeleton->legs)[0].ankle].position, lock->feet[0].ankle, back), left_knee);
    Vec right = minus(lerp(joints[ITEMS(Leg, skeleton->legs)[1].ankle].position, lock->feet[1].ankle, back),
            right_knee);
    Vec knees = minus(left_knee, right_knee);
    Vec skew = cross(left, right);
    float both = dot(left, right);
    float on_left = clamp(dot(cross(right, knees), skew) / (dot(skew, skew) + 1e-12f), 0.0f, 1.0f);
    float on_right = clamp((both * on_left + dot(right, knees)) / (dot(right, right) + 1e-12f), 0.0f, 1.0f);
    on_left = clamp((both * on_right - dot(left, knees)) / (dot(left, left) + 1e-12f), 0.0f, 1.0f);
    return plus_scaled(plus_scaled(knees, left, on_left), right, -on_right);
}

/* Changes the offsets' velocities, which only a free foot keeps, and a little the offsets themselves. */
static inline void avoid_shins(const LeggedSkeleton *skeleton, float gap, FootLock *lock, Joint *joints) {
    Vec last = shin_gap_ahead(skeleton, lock, joints, 0.0f);
    Vec nearest = last;
    for (int look = 1; look < 3; look++) {
        Vec later = shin_gap_ahead(skeleton, lock, joints, (float)(look * SHIN_FORESIGHT));
        Vec passing = minus(later, last);
        Vec miss = plus_scaled(last, passing, clamp(-dot(last, passing) / (dot(passing, passing) + 1e-12f), 0.0f,
                1.0f));
        if (dot(miss, miss) < dot(nearest, nearest)) {
            nearest = miss;
        }
        last = later;
    }
    float overlap = lock->begun ? positive(gap - length(nearest)) : 0.0f;
    float by = (1 - decay((float)AVOIDANCE_HALF_LIFE, (float)DT)) * overlap / (hypot_float(nearest.x, nearest.z) +
            (float)SOFTENING * gap);
    for (int side = 0; side < 2; side++) {
        LockedFoot *foot = &lock->feet[side];
        Vec push = scaled((Vec){nearest.x, 0.0f, nearest.z}, side == 0 ? by : -by);
        foot->velocity = plus_scaled(foot->velocity, push, (float)(1 / DT));
        foot->shift = plus_scaled(foot->shift, push, (float)YIELDING);
        foot->knee = joints[ITEMS(Leg, skeleton->legs)[side].knee].position;
        foot->ankle = joints[ITEMS(Leg, skeleton->legs)[side].ankle].position;
    }
}

static inline void translate(Joint *joints, int32_t count, Vec by) {
    for (int joint = 0, joint_end = count; joint < joint_end; joint++) {
        joints[joint].position = plus(joints[joint].position, by);
    }
}

/* Bends the tick's legs in place, and lowers its body if they would not reach. */
static inline void lock_feet(const LeggedSkeleton *skeleton, float shin_gap, FootLock *lock, Surroundings at, Tick
        *tick) {
    Joint *joints = ITEMS(Joint, tick->joints);
    int32_t legs = skeleton->legs.count;
    float shortfall = 0.0f;
    follow_root(lock, at, legs);
    for (int index = 0, index_end = legs; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        LockedFoot *foot = &lock->feet[index];
        Vec ankle = joints[leg->ankle].position;
        Quat rotation = joints[leg->ankle].rotation;
        float firm = clamp((tick->contacts[index] - (float)FREE_CONTACT) * (float)FIRMING, 0.0f, 1.0f);
        Quat turn = untwist(foot, rotation, lock->begun ? firm : 0.0f);
        if (!is_level(at.ground)) {
            Vec midfoot = plus(ankle, rotate(rotation, (Vec){0.0f, 0.0f, (float)MIDFOOT * skeleton->leg_length}));
            Quat slope = align_to_slope(foot, at, midfoot);
            turn = multiply(slope, turn);
        }
        foot->turn = turn;
        Sole sole = sole_of(leg, ankle, multiply(turn, rotation));
        if (!lock->begun) {
            foot->heel = sole.heel;
            foot->ball = sole.ball;
        }
        contact_update(foot, skeleton, at, sole, firm);
        if (firm > 0) {
            Vec hip = joints[leg->hip].position;
            Vec knee = joints[leg->knee].position;
            shortfall = max_float(shortfall, firm * shortfall_of(hip, knee, ankle, foot->shift, skeleton->easy));
        }
    }
    float sinking = 1 - decay((float)SINKING_HALF_LIFE, (float)DT);
    lock->wanted_rise = flush_to_zero(lock->wanted_rise + sinking * (-shortfall - lock->wanted_rise));
    lock->rise = flush_to_zero(lock->rise + sinking * (lock->wanted_rise - lock->rise));
    for (int index = 0, index_end = legs; index < index_end; index++) {
        LockedFoot *foot = &lock->feet[index];
        two_bone_ik(joints, &ITEMS(Leg, skeleton->legs)[index], raised(foot->shift, -lock->rise), foot->turn,
                skeleton->give);
    }
    if (shin_gap > 0 && legs == 2) {
        avoid_shins(skeleton, shin_gap, lock, joints);
    }
    if (lock->rise != 0) {
        translate(joints, tick->joints.count, (Vec){0.0f, lock->rise, 0.0f});
    }
    lock->begun = 1;
}

/* From `a` at 0 to `b` at 1, the short way round. */
static inline Quat nlerp(Quat a, Quat b, float share) {
    float ax = a.x;
    float ay = a.y;
    float az = a.z;
    float aw = a.w;
    float bx = b.x;
    float by = b.y;
    float bz = b.z;
    float bw = b.w;
    float kept = 1 - share;
    float added = ax * bx + ay * by + az * bz + aw * bw < 0 ? -share : share;
    return normalized((Quat){ax * kept + bx * added, ay * kept + by * added, az * kept + bz * added, aw * kept + bw *
            added});
}

static inline void present_joints(Character *character, Joint *joints) {
    float back = (float)character->ahead;
    for (int index = 0, index_end = character->now.joints.count; index < index_end; index++) {
        Joint *now = &ITEMS(Joint, character->now.joints)[index];
        Joint *joint = &joints[index];
        if (back > 0) {
            Joint *before = &ITEMS(Joint, character->before.joints)[index];
            joint->position = lerp(now->position, before->position, back);
            joint->rotation = nlerp(now->rotation, before->rotation, back);
        } else {
            joint->position = now->position;
            joint->rotation = now->rotation;
        }
    }
}

static inline Quat inverse(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

/* The height over the ground of the lowest point in a range of the hull. */
static inline float hull_height(const Retargeting *fit, int32_t first, int32_t stop, Joint *joints, Surroundings at) {
    float lowest = (float)INFINITY;
    int32_t owner = -1;
    int32_t level = is_level(at.ground);
    Vec origin = ZERO;
    Vec across = ZERO;
    Vec up = ZERO;
    Vec ahead = ZERO;
    for (int index = first, index_end = stop; index < index_end; index++) {
        const HullPoint *point = &ITEMS(HullPoint, fit->hull)[index];
        if (point->joint != owner) {
            owner = point->joint;
            Quat back = inverse(joints[owner].rotation);
            origin = joints[owner].position;
            across = rotate(back, (Vec){1.0f, 0.0f, 0.0f});
            up = rotate(back, UP);
            ahead = cross(across, up);
        }
        double under = -at.y;
        if (!level) {
            under = height(at, origin.x + dot(across, point->offset), origin.z + dot(ahead, point->offset));
        }
        float above = (float)(origin.y + dot(up, point->offset) - under);
        lowest = min_float(lowest, above);
    }
    return lowest;
}

/* Zero under zero, and the value itself well above `width`, with no corner between. */
static inline float smooth_positive(float value, float width) {
    return value > 0 ? value * tanh_float(value / width) : 0.0f;
}

/* How far a foot must rise for its skin to be out of the ground. */
static inline float sole_depth(const Retargeting *fit, int32_t leg, Joint *joints, Surroundings at) {
    float lowest = hull_height(fit, ITEMS(LegFit, fit->legs)[leg].sole, ITEMS(LegFit, fit->legs)[leg].sole_stop, joints,
            at);
    return smooth_positive(-lowest, (float)SOFT * fit->body.leg_length);
}

/* Takes the ankles to where they are to go, and raises the body. */
static inline void reach(const LeggedSkeleton *body, Workspace *work, float rise) {
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        Vec shift = minus(work->ankles[index], ITEMS(Joint, work->body)[leg->ankle].position);
        two_bone_ik(ITEMS(Joint, work->body), leg, raised(shift, -rise), IDENTITY, body->give);
    }
    if (rise != 0) {
        translate(ITEMS(Joint, work->body), body->parents.count, (Vec){0.0f, rise, 0.0f});
    }
}

/* The body's ball goes where the source's is, but for the stance.
 *
 * That is measured along the foot's own axes, which are still while it is planted. A foot whose toe is up rolls on
 * its heel, and then both ankles must be as still: the difference between the feet is laid along the ground. */
static inline void place_ankle(const Retargeting *fit, int32_t leg, Workspace *work, Surroundings at) {
    const Leg *theirs = &ITEMS(Leg, fit->source.legs)[leg];
    const Leg *ours = &ITEMS(Leg, fit->body.legs)[leg];
    float leg_length = fit->source.leg_length;
    Vec ankle = ITEMS(Joint, work->source)[theirs->ankle].position;
    Quat foot = ITEMS(Joint, work->source)[theirs->ankle].rotation;
    Sole value1 = sole_of(theirs, ankle, foot);
    Vec heel = value1.heel;
    Vec ball = value1.ball;
    float under_ball = height(at, ball.x, ball.z);
    float toe_up = ball.y - under_ball - (heel.y - height(at, heel.x, heel.z));
    toe_up = toe_up * (0.5f + 0.5f * tanh_float(toe_up / ((float)SOFT * leg_length)));
    float sine = clamp(toe_up / max_float(theirs->ball.z, (float)SHORTEST_FOOT * leg_length), -1.0f,
            (float)STEEPEST_FOOT);
    Quat laid = multiply(foot, normalized((Quat){sine, 0.0f, 0.0f, 1 + sqrtf(1 - sine * sine)}));
    Vec left = rotate(foot, (Vec){1.0f, 0.0f, 0.0f});
    Vec wanted = ITEMS(LegFit, fit->legs)[leg].stance;
    left = unit((Vec){left.x, 0.0f, left.z});
    Vec stance = plus_scaled(scaled(left, wanted.x), cross(left, UP), wanted.z);
    work->grounds[leg] = height(at, ball.x + stance.x, ball.z + stance.z);
    stance = raised(stance, work->grounds[leg] - under_ball + wanted.y);
    work->ankles[leg] = plus(plus(ankle, rotate(laid, minus(theirs->ball, ours->ball))), stance);
}

/* Places the joints of a range, after its first, by their parents' rotations. */
static inline void forward_kinematics(const LeggedSkeleton *body, Joint *joints, int32_t first, int32_t stop) {
    for (int joint = first + 1, joint_end = stop; joint < joint_end; joint++) {
        Joint *parent = &joints[ITEMS(int32_t, body->parents)[joint]];
        joints[joint].position = plus(parent->position, rotate(parent->rotation, ITEMS(Vec, body->offsets)[joint]));
    }
}

/* From one joint to one below it. */
static inline Vec at_rest(const LeggedSkeleton *skeleton, int32_t upper, int32_t lower) {
    Vec total = ZERO;
    int32_t joint = lower;
    while (joint > upper) {
        total = plus(total, ITEMS(Vec, skeleton->offsets)[joint]);
        joint = ITEMS(int32_t, skeleton->parents)[joint];
    }
    return total;
}

static inline float knee_angle(Vec thigh, Vec shin) {
    return acosf(clamp(dot(unit(thigh), unit(shin)), -1.0f, 1.0f));
}

/* From the body's hip to its ankle, if its leg swings as far as the source's, and bends as much more. */
static inline Vec matching_span(const Retargeting *fit, int32_t leg, Joint *source) {
    const Leg *theirs = &ITEMS(Leg, fit->source.legs)[leg];
    const Leg *ours = &ITEMS(Leg, fit->body.legs)[leg];
    Vec thigh = at_rest(&fit->body, ours->hip, ours->knee);
    Vec shin = at_rest(&fit->body, ours->knee, ours->ankle);
    Vec their_thigh = at_rest(&fit->source, theirs->hip, theirs->knee);
    Vec their_shin = at_rest(&fit->source, theirs->knee, theirs->ankle);
    Vec hip = source[theirs->hip].position;
    Vec knee = source[theirs->knee].position;
    Vec ankle = source[theirs->ankle].position;
    float more = knee_angle(minus(knee, hip), minus(ankle, knee)) - knee_angle(their_thigh, their_shin);
    float angle = positive(knee_angle(thigh, shin) + more);
    float span = sqrtf(positive(dot(thigh, thigh) + dot(shin, shin) + 2 * length(thigh) * length(shin) * cosf(angle)));
    Quat girdle = source[theirs->girdle].rotation;
    Quat swing = between(rotate(girdle, plus(their_thigh, their_shin)), minus(ankle, hip));
    return scaled(rotate(multiply(swing, girdle), unit(plus(thigh, shin))), span);
}

/* Turns the body's joints as the source's are, with the arms spread, and puts the hips at the origin. */
static inline void copy_rotations(const Retargeting *fit, Workspace *work) {
    const LeggedSkeleton *body = &fit->body;
    Joint *joints = ITEMS(Joint, work->body);
    int32_t reverses = 0;
    for (int joint = 0, joint_end = body->parents.count; joint < joint_end; joint++) {
        joints[joint].rotation = multiply(ITEMS(Joint, work->source)[ITEMS(int32_t, fit->sources)[joint]].rotation,
                ITEMS(Quat, fit->bends)[joint]);
    }
    for (int index = 0, index_end = fit->arms.count; index < index_end; index++) {
        const ArmFit *arm = &ITEMS(ArmFit, fit->arms)[index];
        Quat chest = joints[arm->chest].rotation;
        Quat spread = multiply(multiply(chest, arm->spread), inverse(chest));
        for (int joint = arm->upper, joint_end = arm->upper_stop; joint < joint_end; joint++) {
            joints[joint].rotation = multiply(spread, joints[joint].rotation);
        }
    }
    /* A knee that bends the other way cannot copy theirs. Its leg keeps its shape, and IK gives it their reach. */
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        if (ITEMS(LegFit, fit->legs)[index].reverses) {
            const Leg *leg = &ITEMS(Leg, body->legs)[index];
            reverses = 1;
            for (int joint = leg->hip, joint_end = leg->hip_stop; joint < joint_end; joint++) {
                if (joint < leg->ankle || joint >= leg->ankle_stop) {
                    joints[joint].rotation = joints[leg->girdle].rotation;
                }
            }
        }
    }
    joints[0].position = ZERO;
    forward_kinematics(body, joints, 0, body->parents.count);
    if (reverses) {
        for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
            const Leg *leg = &ITEMS(Leg, body->legs)[index];
            Vec shift = ZERO;
            if (ITEMS(LegFit, fit->legs)[index].reverses) {
                Vec span = minus(joints[leg->ankle].position, joints[leg->hip].position);
                shift = minus(matching_span(fit, index, ITEMS(Joint, work->source)), span);
            }
            two_bone_ik(joints, leg, shift, IDENTITY, body->give);
        }
    }
}

/* On four legs, puts each end of the back as high as its own pair of legs holds it. */
static inline void pitch_back(const LeggedSkeleton *body, Workspace *work) {
    Joint *joints = ITEMS(Joint, work->body);
    Vec back = ZERO;
    float lift = 0.0f;
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        float side = index < 2 ? -0.5f : 0.5f;
        back = plus_scaled(back, joints[leg->hip].position, side);
        lift = lift + side * (work->ankles[index].y - joints[leg->ankle].position.y);
    }
    Quat turn = between(back, raised(back, lift));
    for (int joint = 0, joint_end = body->parents.count; joint < joint_end; joint++) {
        joints[joint].rotation = multiply(turn, joints[joint].rotation);
    }
    forward_kinematics(body, joints, 0, body->parents.count);
}

/* The legs hang over the same place as the source's, and from as high as their own bend puts them. */
static inline void place_hips(const Retargeting *fit, Workspace *work) {
    const LeggedSkeleton *body = &fit->body;
    Vec shift = ZERO;
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        Vec apart = minus(ITEMS(Joint, work->source)[ITEMS(Leg, fit->source.legs)[index].hip].position, ITEMS(Joint,
                work->body)[leg->hip].position);
        float below = work->ankles[index].y - ITEMS(Joint, work->body)[leg->ankle].position.y;
        shift = plus_scaled(shift, (Vec){apart.x, below, apart.z}, (float)1 / body->legs.count);
    }
    translate(ITEMS(Joint, work->body), body->parents.count, shift);
}

/* The body sinks until its legs reach, short of its belly touching. */
static inline float pelvis_rise(const Retargeting *fit, Workspace *work, Surroundings at) {
    const LeggedSkeleton *body = &fit->body;
    Joint *joints = ITEMS(Joint, work->body);
    float soft = (float)SOFT * body->leg_length;
    float total = 0.0f;
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        Vec hip = joints[leg->hip].position;
        Vec knee = joints[leg->knee].position;
        Vec ankle = joints[leg->ankle].position;
        float shortfall = smooth_positive(shortfall_of(hip, knee, ankle, minus(work->ankles[index], ankle), body->easy),
                soft);
        total = total + shortfall * shortfall * shortfall * shortfall;
    }
    float rise = -sqrtf(sqrtf(total));
    return rise + smooth_positive(fit->belly_clearance - rise - hull_height(fit, fit->belly, fit->hull.count, joints,
            at), soft);
}

/* It lies along the ground while the heel is raised, and straightens as the foot leaves it. */
static inline void bend_toe(const LeggedSkeleton *body, Joint *joints, const Leg *leg, float ground) {
    if (leg->toe < leg->toe_stop) {
        Quat foot = joints[leg->ankle].rotation;
        Vec up = rotate(inverse(foot), UP);
        Quat turn = foot;
        if (up.z < 0) {
            float lift = positive(sole_of(leg, joints[leg->ankle].position, foot).ball.y - ground);
            float angle = (float)STIFFEST_TOE * tanh_float(atan2f(-up.z, abs_float(up.y)) / (float)STIFFEST_TOE);
            angle = angle * expf(-lift / ((float)TOE_LIFT * body->leg_length));
            turn = multiply(foot, (Quat){-sinf(angle / 2), 0.0f, 0.0f, cosf(angle / 2)});
        }
        for (int joint = leg->toe, joint_end = leg->toe_stop; joint < joint_end; joint++) {
            joints[joint].rotation = turn;
        }
        forward_kinematics(body, joints, leg->toe, leg->toe_stop);
    }
}

static inline void bend_toes(const LeggedSkeleton *body, Workspace *work) {
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        bend_toe(body, ITEMS(Joint, work->body), &ITEMS(Leg, body->legs)[index], work->grounds[index]);
    }
}

/* From the workspace's `source`, which is overwritten, to its `body`. `at` is in the rig's metres. */
static inline void retarget(const Retargeting *fit, float scale, Workspace *work, Surroundings at) {
    const LeggedSkeleton *body = &fit->body;
    int32_t legs = fit->legs.count;
    if (scale != 1) {
        for (int joint = 0, joint_end = work->source.count; joint < joint_end; joint++) {
            ITEMS(Joint, work->source)[joint].position = scaled(ITEMS(Joint, work->source)[joint].position, scale);
        }
    }
    if (fit->own_motion) {
        for (int joint = 0, joint_end = work->source.count; joint < joint_end; joint++) {
            ITEMS(Joint, work->body)[joint].position = ITEMS(Joint, work->source)[joint].position;
            ITEMS(Joint, work->body)[joint].rotation = ITEMS(Joint, work->source)[joint].rotation;
        }
        for (int index = 0, index_end = legs; index < index_end; index++) {
            Vec ankle = ITEMS(Joint, work->body)[ITEMS(Leg, body->legs)[index].ankle].position;
            work->ankles[index] = raised(ankle, sole_depth(fit, index, ITEMS(Joint, work->body), at));
        }
        if (legs > 0) {
            reach(body, work, 0.0f);
        }
        return;
    }
    for (int joint = 0, joint_end = fit->from_usual.count; joint < joint_end; joint++) {
        ITEMS(Joint, work->source)[joint].rotation = multiply(ITEMS(Joint, work->source)[joint].rotation, ITEMS(Quat,
                fit->from_usual)[joint]);
    }
    for (int index = 0, index_end = legs; index < index_end; index++) {
        place_ankle(fit, index, work, at);
    }
    copy_rotations(fit, work);
    if (legs == 4) {
        pitch_back(body, work);
    }
    place_hips(fit, work);
    reach(body, work, pelvis_rise(fit, work, at));
    bend_toes(body, work);
    for (int index = 0, index_end = legs; index < index_end; index++) {
        float depth = sole_depth(fit, index, ITEMS(Joint, work->body), at);
        work->ankles[index] = raised(work->ankles[index], depth);
        /* so that the toes stay as bent */
        work->grounds[index] = work->grounds[index] + depth;
    }
    /* soft IK also stops a little short at first */
    reach(body, work, 0.0f);
    bend_toes(body, work);
}

/* Puts the present pose in the workspace's `body`. The `ground` is in the rig's metres. */
static inline Root pose_body(const RigModel *rig, Character *character, const Ground *ground, Workspace *work) {
    Root root = present_root(character, rig->scale);
    present_joints(character, ITEMS(Joint, work->source));
    retarget(&rig->retargeting, (float)rig->scale, work, (Surroundings){ground, root.x, root.y, root.z});
    return root;
}

/* Measured from the root, which is turned by `spin`. */
static inline Transform placed(const Bone *bone, Joint *body, Quat spin) {
    if (bone->leader < 0) {
        return (Transform){rotate(spin, bone->offset), multiply(spin, bone->frame)};
    }
    Joint *leader = &body[bone->leader];
    return (Transform){plus(leader->position, rotate(leader->rotation, bone->offset)), multiply(leader->rotation,
            bone->frame)};
}

static inline void world_bones(const RigModel *rig, Joint *body, Root root, WorldJoint *bones) {
    Quat spin = from_heading(root.heading);
    for (int index = 0, index_end = rig->bones.count; index < index_end; index++) {
        Transform own = placed(&ITEMS(Bone, rig->bones)[index], body, spin);
        WorldJoint *bone = &bones[index];
        bone->position[0] = root.x + own.position.x;
        bone->position[1] = root.y + own.position.y;
        bone->position[2] = root.z + own.position.z;
        bone->rotation = own.rotation;
    }
}

/* Each in its parent's frame and unit. */
static inline void local_bones(const RigModel *rig, Joint *body, Root root, Joint *bones) {
    Quat spin = from_heading(root.heading);
    Transform own = placed(&rig->above, body, spin);
    for (int index = 0, index_end = rig->bones.count; index < index_end; index++) {
        const Bone *bone = &ITEMS(Bone, rig->bones)[index];
        Transform parent = own;
        const Bone *above = index == 0 ? &rig->above : &ITEMS(Bone, rig->bones)[bone->parent];
        if (bone->parent != index - 1) {
            parent = placed(above, body, spin);
        }
        own = placed(bone, body, spin);
        Quat back = inverse(parent.rotation);
        bones[index].position = scaled(rotate(back, minus(own.position, parent.position)), 1 / above->scale);
        bones[index].rotation = multiply(back, own.rotation);
    }
}

static inline void shift_tick(Tick *tick, double x, double z, double turn) {
    tick->x = tick->x + x;
    tick->z = tick->z + z;
    tick->heading = tick->heading + turn;
}

/* Puts the present root elsewhere, and leaves the planted feet where they are. */
static inline void set_root(const Handling *handling, Character *character, double x, double z, double heading, double
        scale) {
    if (isfinite(x + z + heading)) {
        Root root = present_root(character, scale);
        Trajectory *trajectory = &character->trajectory;
        double across = (x - root.x) / scale;
        double along = (z - root.z) / scale;
        double turn = wrap(heading - root.heading);
        shift_tick(&character->before, across, along, turn);
        shift_tick(&character->now, across, along, turn);
        trajectory->x = trajectory->x + across;
        trajectory->z = trajectory->z + along;
        for (int stage = 0, stage_end = handling->stages + 1; stage < stage_end; stage++) {
            trajectory->headings[stage] = trajectory->headings[stage] + turn;
        }
    }
}

/* The goal stays, and the stages lead evenly from it to the velocity, as they would have. */
static inline void set_velocity(const Handling *handling, Character *character, double x, double z, double scale) {
    if (isfinite(x + z)) {
        double *xs = character->trajectory.xs;
        double *zs = character->trajectory.zs;
        int32_t last = handling->stages;
        double across = x / sqrt(scale) - xs[last];
        double along = z / sqrt(scale) - zs[last];
        for (int stage = 1, stage_end = last + 1; stage < stage_end; stage++) {
            xs[stage] = xs[stage] + across * stage / last;
            zs[stage] = zs[stage] + along * stage / last;
        }
    }
}

static inline int32_t in_bounds(int32_t value, int32_t lowest, int32_t highest) {
    return lowest <= value && value <= highest;
}

static inline int32_t is_parent(int32_t parent, int32_t joint) {
    return joint == 0 ? parent == -1 : in_bounds(parent, 0, joint - 1);
}

/* It begins at a joint that is there, even if it is empty. */
static inline int32_t is_range(int32_t first, int32_t stop, int32_t room) {
    return in_bounds(first, 0, room - 1) && in_bounds(stop, 0, room);
}

static inline int32_t skeleton_is_sound(const LeggedSkeleton *skeleton) {
    int32_t joints = skeleton->parents.count;
    int32_t sound = in_bounds(joints, 1, MOST_VALUES) && skeleton->offsets.count == joints && skeleton->legs.count <=
            MOST_LEGS;
    for (int joint = 0, joint_end = joints; joint < joint_end; joint++) {
        sound = sound && is_parent(ITEMS(int32_t, skeleton->parents)[joint], joint);
    }
    for (int index = 0, index_end = skeleton->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        sound = sound && is_range(leg->hip, leg->hip_stop, joints) && is_range(leg->knee, leg->knee_stop, joints);
        sound = sound && is_range(leg->ankle, leg->ankle_stop, joints) && is_range(leg->toe, leg->toe_stop, joints);
        sound = sound && in_bounds(leg->girdle, 0, joints - 1);
    }
    return sound;
}

/* Whether so many values from `start` on lie within the first `room`. */
static inline int32_t fits(int32_t start, int32_t count, int32_t room) {
    return in_bounds(count, 0, room) && in_bounds(start, 0, room - count);
}

static inline int32_t inputs_are_sound(const Inputs *layout, const Handling *handling) {
    int32_t moves = handling->moves;
    int32_t room = layout->controls;
    int32_t sound = in_bounds(handling->stages, 1, MOST_STAGES) && in_bounds(moves, 1, MOST_MOVES) && in_bounds(room, 0,
            MOST_VALUES);
    sound = sound && handling->forecasts.count == 2 * moves * (handling->stages + 1);
    sound = sound && fits(layout->travel, 2 * moves, room) && fits(layout->turns, moves, room);
    sound = sound && fits(layout->speeds, moves, room) && fits(layout->moving, moves, room);
    sound = sound && fits(layout->heights, moves - 1 + layout->probes.count, room);
    sound = sound && fits(layout->gaits, handling->gaits.count, room) && fits(layout->styles, handling->styles, room);
    sound = sound && fits(layout->jump, layout->jump_marks, room);
    sound = sound && layout->lean_table.count == 2 * moves * 2 * (moves - 1);
    return sound && (layout->leans < 0 || fits(layout->leans, 2 * (moves - 1), room));
}

static inline int32_t outputs_are_sound(const Outputs *layout, int32_t legs, int32_t pose) {
    int32_t room = layout->count;
    int32_t feet = layout->standing_feet.count;
    int32_t sound = in_bounds(room, 1, MOST_VALUES) && fits(layout->pose, pose, room) && pose >= 3;
    sound = sound && fits(layout->feet, feet, room) && (feet == 0 || feet == FOOT_VALUES * legs);
    sound = sound && layout->lowest_feet.count == feet && layout->highest_feet.count == feet;
    sound = sound && fits(layout->contact, FOOT_VALUES * (legs - 1) + 1, room);
    sound = sound && fits(layout->phase_rate, 1, room) && fits(layout->standing, 1, room);
    int32_t motions = layout->idle_motions.count;
    return sound && motions <= MOST_VALUES && layout->idle_poses.count == motions * pose;
}

static inline int32_t controller_is_sound(const ControllerModel *model) {
    const Codec *codec = &model->codec;
    int32_t joints = model->skeleton.parents.count;
    int32_t sound = skeleton_is_sound(&model->skeleton) && inputs_are_sound(&model->inputs, &model->handling);
    sound = sound && outputs_are_sound(&model->outputs, model->skeleton.legs.count, codec->size);
    sound = sound && codec->turns.count == joints && codec->translations.count == joints;
    for (int joint = 0, joint_end = joints; joint < joint_end; joint++) {
        sound = sound && fits(ITEMS(int32_t, codec->turns)[joint], 4, codec->size);
        sound = sound && (ITEMS(int32_t, codec->translations)[joint] < 0 || fits(ITEMS(int32_t,
                codec->translations)[joint], 3, codec->size));
    }
    return sound;
}

static inline int32_t retargeting_is_sound(const Retargeting *fit, int32_t source_joints) {
    int32_t joints = fit->body.parents.count;
    int32_t legs = fit->legs.count;
    int32_t points = fit->hull.count;
    int32_t sound = skeleton_is_sound(&fit->source) && skeleton_is_sound(&fit->body) && fit->source.parents.count ==
            source_joints;
    sound = sound && (joints == source_joints || !fit->own_motion) && fit->from_usual.count <= source_joints;
    if (legs > 0 || !fit->own_motion) {
        sound = sound && fit->source.legs.count == legs && fit->body.legs.count == legs;
        sound = sound && fit->sources.count == joints && fit->bends.count == joints;
    }
    for (int joint = 0, joint_end = fit->sources.count; joint < joint_end; joint++) {
        sound = sound && in_bounds(ITEMS(int32_t, fit->sources)[joint], 0, source_joints - 1);
    }
    for (int leg = 0, leg_end = legs; leg < leg_end; leg++) {
        sound = sound && in_bounds(ITEMS(LegFit, fit->legs)[leg].sole, 0, points) && in_bounds(ITEMS(LegFit,
                fit->legs)[leg].sole_stop, 0, points);
    }
    for (int index = 0, index_end = fit->arms.count; index < index_end; index++) {
        const ArmFit *arm = &ITEMS(ArmFit, fit->arms)[index];
        sound = sound && in_bounds(arm->chest, 0, joints - 1) && is_range(arm->upper, arm->upper_stop, joints);
    }
    for (int point = 0, point_end = points; point < point_end; point++) {
        sound = sound && in_bounds(ITEMS(HullPoint, fit->hull)[point].joint, 0, joints - 1);
    }
    return sound && in_bounds(fit->belly, 0, points);
}

static inline int32_t rig_is_sound(const RigModel *rig, int32_t source_joints) {
    int32_t joints = rig->retargeting.body.parents.count;
    int32_t sound = (LEAST_SCALE <= rig->scale && rig->scale <= 1 / LEAST_SCALE) &&
            retargeting_is_sound(&rig->retargeting, source_joints);
    for (int index = 0, index_end = rig->bones.count; index < index_end; index++) {
        const Bone *bone = &ITEMS(Bone, rig->bones)[index];
        sound = sound && is_parent(bone->parent, index) && in_bounds(bone->leader, -1, joints - 1);
    }
    return sound && rig->bones.count > 0 && rig->above.leader == -1;
}

static inline int32_t layer_size(int32_t inputs, int32_t outputs, int32_t experts) {
    return ((outputs + PANEL - 1) & -PANEL) * experts * (inputs + 1);
}

static inline int32_t layers_are_sound(const Layers *layers, int32_t inputs, int32_t outputs) {
    int32_t hidden = layers->hidden;
    int32_t experts = layers->experts;
    int32_t sound = layers->inputs == inputs && layers->outputs == outputs && (0 < experts && experts <= MOST_EXPERTS);
    sound = sound && (0 < inputs && inputs <= MOST_WIDTH) && (0 < hidden && hidden <= MOST_WIDTH) && (0 < outputs &&
            outputs <= MOST_WIDTH);
    sound = sound && layers->first.count == layer_size(inputs, hidden, experts);
    sound = sound && layers->second.count == layer_size(hidden, hidden, experts);
    return sound && layers->third.count == layer_size(hidden, outputs, experts);
}

static inline int32_t network_is_sound(const Network *network, const ControllerModel *controller) {
    int32_t inputs = controller->inputs.controls + controller->outputs.standing_feet.count;
    int32_t outputs = controller->outputs.count;
    int32_t sound = network->input_mean.count == inputs && network->input_scale.count == inputs;
    sound = sound && network->output_mean.count == outputs && network->output_scale.count == outputs;
    sound = sound && layers_are_sound(&network->layers, inputs, outputs);
    int32_t gated = layers_are_sound(&network->gate, inputs, network->layers.experts) && network->gate.experts == 1;
    return sound && (gated || controller->outputs.has_phase);
}

static inline int32_t names_are_sound(const Names *names, int32_t count) {
    int32_t letters = names->letters.count;
    int32_t sound = names->starts.count == count && letters > 0 && ITEMS(uint8_t, names->letters)[letters - 1] == 0;
    for (int index = 0, index_end = names->starts.count; index < index_end; index++) {
        sound = sound && (0 <= ITEMS(int32_t, names->starts)[index] && ITEMS(int32_t, names->starts)[index] < letters);
    }
    return sound;
}

static inline int32_t model_is_sound(const RuntimeModel *model) {
    int32_t joints = model->controller.skeleton.parents.count;
    int32_t bones = model->rig.bones.count;
    const Reference *reference = &model->reference;
    int32_t sound = controller_is_sound(&model->controller) && rig_is_sound(&model->rig, joints);
    sound = sound && max_int(joints, model->rig.retargeting.body.parents.count) <= MOST_JOINTS;
    sound = sound && network_is_sound(&model->network, &model->controller);
    sound = sound && names_are_sound(&model->joints, bones) && names_are_sound(&model->node_names, bones);
    sound = sound && names_are_sound(&model->styles, model->controller.handling.styles);
    sound = sound && reference->steps.count <= MOST_REFERENCE && (2 <= reference->width && reference->width <=
            MOST_REFERENCE);
    return sound && reference->heights.count == reference->width * reference->width && reference->positions.count == 3 *
            bones;
}

static inline size_t lay_out_character(Character *record, int weights, int joints) {
    size_t size = aligned(sizeof *record);
    size = reserve(record, offsetof(Character, trajectory.weights), size, weights, sizeof(float));
    size = reserve(record, offsetof(Character, before.joints), size, joints, sizeof(Joint));
    size = reserve(record, offsetof(Character, now.joints), size, joints, sizeof(Joint));
    return size;
}

static inline size_t lay_out_workspace(Workspace *record, int joints, int body_joints) {
    size_t size = aligned(sizeof *record);
    size = reserve(record, offsetof(Workspace, source), size, joints, sizeof(Joint));
    size = reserve(record, offsetof(Workspace, body), size, body_joints, sizeof(Joint));
    return size;
}

#endif
