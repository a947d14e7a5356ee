/* Generated from the step's kernels by `python -m runtime.generator`. Edit those, and not this. */
#ifndef FOOTWORK_STEP_H
#define FOOTWORK_STEP_H

#define STAND 0
#define JUMP 4
#define MOST_LEGS 4
#define FOLLOWED 2 /* who moves the root: the stick, the stick and then the game, or the game */
#define EXPERTS 4
#define DT 0.0166666666666667
#define SETTLING_TICKS 20 /* taken unseen after a reset, so that the first frame is already a network's own stand */
#define LONGEST_STEP 60.0 /* seconds */
#define SHORTEST_STEP 1e-05 /* seconds, in which a body's velocity can be measured */
#define HARDEST_PUSH 100.0 /* m/s², that may also take it off its course */
#define TELEPORT_RISE 1.2 /* the same, up or down */
#define TELEPORT 0.4 /* leg lengths off its course in one step, past which it was put there */
#define MOST_STAGES 8
#define FOOT_SAMPLES 4
#define ZERO ((Vec){0.0f, 0.0f, 0.0f})
#define SLOWEST_TRAVEL 0.15 /* m/s, under which a body that faces its travel keeps its heading */
#define ROUNDING 1e-06 /* of a tick */
#define GRACE 0.1 /* seconds off the ground, as on stairs, that are no fall */
#define TAKE_OFF_SPEED 1.0 /* m/s upwards, which is a jump at once */
#define RECOVERY 0.3 /* seconds of a jump after its flight */
#define FLIGHT_START 0.22 /* the shares of a flight that the fastest rise and fall are given */
#define FLIGHT_END 0.85 /* the shares of a flight that the fastest rise and fall are given */
#define FLIGHT_SPEED 3.0 /* m/s up or down, at which most of the flight's pose is reached */
#define LONG_FALL 0.35 /* how far a long fall goes back from there to the pose at the top */
#define FLIGHT_HALF_LIFE 0.05 /* seconds */
#define LN_2 0.693147180559945
#define NEGLIGIBLE 1e-09
#define PACE_HALF_LIFE 0.025 /* seconds */
#define TAKE_OFF_HALF_LIFE 0.025 /* seconds */
#define FIRST_TAKE_OFF 0.2 /* of the full rate, at which the flight's pose begins to take over */
#define DEEPEST_DIP 0.32 /* a faster fall in m/s dips so much for each, to so many legs */
#define DIP_SECONDS 0.04 /* a faster fall in m/s dips so much for each, to so many legs */
#define SOFT_LANDING 3.0 /* a faster fall in m/s dips so much for each, to so many legs */
#define TOUCH_DOWN 1.7 /* times as fast as usual, at which the rest of a flight is played once the body has landed */
#define VELOCITY_HALF_LIFE 0.025 /* seconds */
#define TINY 1e-20 /* keeps a division off zero */
#define GRAVITY 9.81 /* m/s² */
#define LEAD_HALF_LIFE 0.06 /* seconds */
#define ORIENTATION_WARP 1.05 /* radians that the legs may turn towards the travel, or away from it */
#define BACKWARD 1.85 /* radians from the heading, past which travel is backwards */
#define BACKWARD_WARP 0.7 /* radians that the legs may turn towards the travel, or away from it */
#define TURNING_LAG 0.14 /* seconds by which the legs trail the body's heading */
#define MOST_TRUNK_TWIST 1.2 /* radians, and radians a second */
#define TWIST_RATE 14.0 /* radians, and radians a second */
#define EASY_SPEED 0.9 /* of the controller's limit, past which steps are quickened and lengthened */
#define EXCESS_HALF_LIFE 0.08 /* seconds */
#define LONGEST_STRIDE 1.3
#define QUICKEST_TEMPO 4.0
#define TOLD_HALF_LIFE 0.03 /* seconds, of a second filter on all that the network is told */
#define CORRECTED 1 /* who moves the root: the stick, the stick and then the game, or the game */
#define LEAST_EFFORT 0.75 /* people reverse harder than they set off, as a stand has no lean to begin with */
#define TIE 1e-09 /* radians, so that an exact reversal turns the same way whatever the rounding */
#define OWN_ROOT 0 /* who moves the root: the stick, the stick and then the game, or the game */
#define DIP_HALF_LIFE 0.03 /* seconds */
#define IMPACT_HALF_LIFE 0.13 /* seconds */
#define REACHING_DIP 0.05 /* metres of a dip, in which the feet are still half kept down */
#define FLAILING_SECONDS 0.8 /* in the air, by which the knees are drawn up in turn */
#define REACH_HALF_LIFE 0.06 /* seconds */
#define SAMPLE_SPACING 0.0968245836551854 /* a sheared grid of nine equal samples then has the variance of that blur */
#define QUICKEST_LIFT 1.5 /* m/s, by which a grounded body may rise faster than it travels, and not be on a stair */
#define HIGHEST_STEP 0.6 /* leg lengths above and below the character, between which a foot probes */
#define DEEPEST_STEP 0.45 /* leg lengths above and below the character, between which a foot probes */
#define SKY 1000.0 /* metres above and below zero, between which a root that has no height yet looks for the ground */
#define PROBE_SPAN 0.02 /* metres, over which heights give the slope at a probe's hit */
#define STEEPEST_GROUND 1.2 /* a hit on a steeper slope is on a wall or an edge */
#define SLOPE_SPAN 0.1 /* metres over which a slope is taken */
#define MOST_HOVER 0.35 /* leg lengths */
#define GRADE_SPAN 0.8 /* leg lengths of travel over which the grade is taken */
#define HOVER_HALF_LIFE 0.07 /* seconds */
#define SITES_IN_TURN 7 /* ticks in which each site is probed once */
#define SITE_STEP 0.3 /* a site's probe reaches so many metres each way, and so many for each of its distance */
#define SITE_SLOPE 0.8 /* a site's probe reaches so many metres each way, and so many for each of its distance */
#define FURTHEST_REACH 1.5 /* metres, which keeps it under a bridge */
#define SITE_HALF_LIFE 0.09 /* seconds */
#define AT_REST 0.1 /* the fed-back feet settle while every "moving" control is under this */
#define FAINTEST_IDLE 0.01 /* a share of them that is taken for none, as a network's is never quite zero */
#define HIPS_HALF_LIFE 0.15 /* seconds */
#define SOFT_FLIGHT 0.02 /* leg lengths over which the network's own lift begins to be taken out */
#define FLAILING_RATE 1.1 /* leg lengths that a falling foot is raised by, and times a second */
#define FLAILING_LIFT 0.25 /* leg lengths that a falling foot is raised by, and times a second */
#define LEAP_PITCH 0.3 /* radians */
#define LEAP_HALF_LIFE 0.04
#define LEAST_PITCH 0.001 /* radians */
#define SHORTEST_BACK 0.001 /* metres */
#define SLOWEST 0.08 /* Froude numbers, between which the pose begins to tell of contacts */
#define TRAVELLING 0.2 /* Froude numbers, between which the pose begins to tell of contacts */
#define STRAYED 0.12 /* leg lengths that a standing foot is left behind, before it is moved */
#define SURE 0.7 /* a contact that holds a foot */
#define TWIST_RADIUS 0.2 /* leg lengths that a radian of its twist counts as */
#define SHUFFLE_SECONDS 0.28 /* how long that takes, and how many leg lengths it is raised */
#define FOOT_VALUES 10 /* that are fed back for each leg */
#define ROLLING 0.015 /* leg lengths of heel over ball, across which the point that a foot rolls on passes between them */
#define PLANTED_SLIP 0.45 /* a foot's speed over the root's */
#define FREE_SLIP 0.85 /* a foot's speed over the root's */
#define PLANTED_LIFT 0.05 /* leg lengths over the ground */
#define FREE_LIFT 0.15 /* leg lengths over the ground */
#define SHUFFLE_LIFT 0.06 /* how long that takes, and how many leg lengths it is raised */
#define GRIPPING 12.0 /* the other feet take hold in that time over this, before the one that moves has let go */
#define SWINGING_SLIP 1.25 /* a foot's speed over the root's */
#define LANDED 0.5 /* the contacts above which a foot has landed, and under which it has lifted */
#define TOUCHING 0.03 /* and within which a foot that only the pose says is down has landed */
#define LIFTED 0.2 /* the contacts above which a foot has landed, and under which it has lifted */
#define HOLDING 0.9 /* of the foot lock's slack, past which it no longer does */
#define SLACK 0.3 /* leg lengths that a foot may be held away from where the pose has it; past that it slips */
#define FLIGHT_SECONDS 0.12 /* that a body may have no foot down, and as many more for each of its Froude number */
#define LONGEST_FLIGHT 0.23 /* at most; and on its own root, which leaves keyed bounds as they are */
#define LONGEST_OWN_FLIGHT 0.55 /* at most; and on its own root, which leaves keyed bounds as they are */
#define URGE_GROWTH 12.0 /* for each second that the glide goes on */
#define MOST_URGE 3.0 /* for each second that the glide goes on */
#define URGE_HALF_LIFE 0.03 /* seconds */
#define EASING_HALF_LIFE 0.07 /* seconds */
#define TRUST_HALF_LIFE 0.8 /* seconds */
#define BALL 3 /* among a foot's fed-back values, after its heel */
#define FAINT_URGE 0.1 /* leg lengths behind the other, at which a foot gives up its turn to any stronger urge */
#define SPLIT 0.5 /* leg lengths behind the other, at which a foot gives up its turn to any stronger urge */
#define URGED_SPEED 0.2 /* the Froude number at which it moves one, at most */
#define VELOCITY 6 /* among a foot's fed-back values, after its heel */
#define URGING 0.2 /* the share of the way to a plant or a swing that an urge of 1 takes a foot in a tick */
#define CONTACT 9 /* among a foot's fed-back values, after its heel */
#define LOOK_AHEAD 0.05 /* seconds ahead of a swinging foot at which it probes */
#define REFRESH 4 /* ticks between probes under feet that have not moved */
#define MOVED 0.03 /* leg lengths that a foot goes before it probes again */
#define STAIR 0.22 /* metres, which the shortest legs probe too */
#define SAMPLE_HALF_LIFE 0.018 /* seconds */
#define MOST_STEERED 0.17
#define SWING_OVER 0.8 /* the contacts under which a foot is in the air, and over which it is down */
#define SWINGING 0.3 /* the contacts under which a foot is in the air, and over which it is down */
#define SLOWEST_SWING 0.6 /* m/s */
#define BRAKING_SECONDS 0.085 /* a foot at its top speed has so long's travel left, and less by the cube as it slows */
#define SLOWING 0.97 /* of a swing's top speed, at which the ground is probed */
#define FOOT_MIDDLE 0.55 /* of the way from the ankle to the ball */
#define TREAD_PROBES 13
#define TREAD_SPACING 0.055
#define SMOOTH_HEIGHT 0.02 /* within which two places lie on one slope */
#define FOOT_SPACES 4 /* between probes, that a foot takes up */
#define EDGE_SLOPE 0.55 /* past which a rise between two probes counts as an edge */
#define DETOUR 0.08 /* of edge that it is worth going a leg's length to avoid */
#define BEND_SECONDS 0.22 /* of a turn, by which the shoulders are ahead of the hips; and radians */
#define MOST_BEND 0.35 /* of a turn, by which the shoulders are ahead of the hips; and radians */
#define BEND_HALF_LIFE 0.12
#define UP ((Vec){0.0f, 1.0f, 0.0f})
#define STEEPEST_BACK 0.6 /* radians */
#define PITCH_SHARE 0.77 /* of the slope. The legs take the rest, and a rig of other proportions may pitch further */
#define PITCH_HALF_LIFE 0.07 /* seconds, of each of two filters */
#define SOFT_RESERVE 1.5 /* times that, which even a straight leg is taken to have in reserve */
#define LEAST_RESERVE 0.004 /* of a leg's length, which IK keeps back: a knee bent by 10 degrees */
#define LEAST_SPAN 0.05 /* of a leg's length, from hip to ankle */
#define KNEE_BIAS 0.3 /* of the thigh's own axis, against the plane of its bones */
#define FREE_CONTACT 0.25 /* a foot is free under this contact, and grips so many times as fast as that rises */
#define FIRMING 1.8 /* a foot is free under this contact, and grips so many times as fast as that rises */
#define RELEASE_HALF_LIFE 0.047 /* seconds, of the spring that takes a freed foot back to the pose */
#define PITCHED 0.88 /* the cosines of a foot's tilt between which its twist is let go */
#define LEVEL 0.98 /* the cosines of a foot's tilt between which its twist is let go */
#define MOST_TWIST 0.5 /* radians that a planted foot is held against the pose */
#define MIDFOOT 0.06 /* leg lengths ahead of the ankle, where the slope is taken */
#define STEEPEST_TILT 0.45 /* radians */
#define TILT_HALF_LIFE 0.04
#define SKIDDING_SPEED 2.0 /* m/s, and m/s² */
#define MOST_GRIP 32.0 /* m/s, and m/s² */
#define STAIR_FORESIGHT 0.07 /* and at which a swinging one begins to clear what is in its way */
#define CLEARING_SPEED 1.3 /* m/s; a foot this fast has most of its clearance */
#define CLEARING_HALF_LIFE 0.04
#define GROUNDING_HALF_LIFE 0.0226
#define FORESIGHT 0.05 /* seconds ahead at which a falling foot's depth is foreseen */
#define BRAKING_HALF_LIFE 0.052
#define GIVE 0.008 /* leg lengths that a foot may enter the ground */
#define LEAST_DROP 0.25 /* of a leg's squared reach, that the hip stays above the ankle */
#define MOST_SINKING 0.13 /* leg lengths that the body sinks for a far foot, and for a low one as much more as that is low */
#define SINKING_HALF_LIFE 0.0268 /* of each of the two filters that lower the body */
#define RISING_HALF_LIFE 0.07 /* of the first, as it comes back up, or each stair would jolt it */
#define SHIN_FORESIGHT 0.058 /* seconds ahead, and twice that, at which they are compared */
#define AVOIDANCE_HALF_LIFE 0.0167 /* seconds, of the overlap that is foreseen */
#define SOFTENING 0.1 /* of the gap, within which a miss is too near to say which way to push */
#define YIELDING 0.25 /* of a push, by which even a planted foot gives way */
#define SOFT 0.01 /* leg lengths over which sinking and rolling set in, so that no joint jolts */
#define IDENTITY ((Quat){0.0f, 0.0f, 0.0f, 1.0f})
#define SHORTEST_FOOT 0.05 /* in leg lengths; and the sine of a raised toe's pitch */
#define STEEPEST_FOOT 0.9 /* in leg lengths; and the sine of a raised toe's pitch */
#define STIFFEST_TOE 0.9 /* radians that a toe bends up */
#define TOE_LIFT 0.05 /* leg lengths off the ground, over which it straightens */
#define STOOP 1.3 /* radians that the trunk pitches for each leg length of a landing's dip; the head comes back by half */
#define LEAD 0.35 /* seconds of a turn by which an animal's head is ahead, and radians */
#define MOST_LEAD 0.6 /* seconds of a turn by which an animal's head is ahead, and radians */
#define NECK_HALF_LIFE 0.06 /* of each of two filters */
#define STEADYING 0.6 /* of its back's pitch, that its neck takes back */
#define LEAST_BEND 0.001 /* radians */
#define TRUNK_TWIST 0.6 /* of a twist, that the spine takes; the neck has the rest */
#define MOST_PUSH 1.4 /* of the clearance */
#define HOLD_HALF_LIFE 1.5 /* an arm stays out for the next stride, and is not knocked by each */
#define PUSH_HALF_LIFE 0.025 /* seconds, of each of two filters */
#define LEAST_PUSH 0.001 /* of the clearance */
#define FADING 0.6 /* seconds after the last take, in which the offset is gone */
#define PIVOT_RADIUS 0.4 /* leg lengths that a radian of turn counts as in that */
#define CROUCHED 0.72 /* of the hips' height at rest, outside which the legs are busy too */
#define RAISED 1.12 /* of the hips' height at rest, outside which the legs are busy too */
#define STANDING 0.03 /* Froude numbers, between which the legs go back to the controller */
#define MOVING 0.12 /* Froude numbers, between which the legs go back to the controller */
#define LEGS_HALF_LIFE 0.035 /* of each of the two filters that hand the legs to a take, or take them back */
#define ENTRY_HALF_LIFE 0.048 /* seconds, of the offset */
#define EXIT_HALF_LIFE 0.08 /* seconds, of the offset */
#define LYING 0.4 /* of the same, between which a person stops lying along the slope */
#define UPRIGHT 0.7 /* of the same, between which a person stops lying along the slope */
#define SLOPE_REACH 0.5 /* leg lengths each way, over which that slope is taken */
#define SETTLING 0.2 /* seconds after a switch for which that holds, and then as long in which it fades */
#define FLAT 0.2 /* of the same, under which a person's feet are not held, but lie as they were keyed */
#define FOOT_DOWN 0.02 /* leg lengths up, between which a foot that a switch left raised is not yet planted */
#define FOOT_UP 0.1 /* leg lengths up, between which a foot that a switch left raised is not yet planted */
#define STOPPING_HALF_LIFE 0.03 /* of the root's own velocity, under a take that has the whole body */
#define BEHIND 2.6 /* radians, past which a point is looked at over whichever shoulder the head is at */
#define MOST_YAW 1.7 /* radians from straight ahead */
#define MOST_PITCH 1.0 /* radians from straight ahead */
#define LOOK_HALF_LIFE 0.06 /* seconds, of each of two filters */
#define FAINTEST_LOOK 0.001
#define TRUNK_LOOKING 0.3 /* its share, where it does not aim */
#define MOST_TRUNK_YAW 1.2 /* of those, that the trunk may take */
#define MOST_TRUNK_PITCH 0.8 /* of those, that the trunk may take */
#define LEAST_TAUT 0.5 /* of a bone's pull along itself, that gravity leaves */
#define SHARPEST_CHANGE 30.0 /* m/s in one tick, past which a tip was put there */
#define SOFT_BACKSTOP 0.05 /* of swing, over which it sets in */
#define OUTWARD_BIAS 0.6 /* a bone that is driven straight into the ground slides away from the trunk */
#define SLIDE_RATE 15.0 /* radians a second, by which the way that it slides may turn */
#define LIFT_HALF_LIFE 0.06 /* seconds, in which it falls back */
#define STEEPEST_LIFT 0.5 /* the sine of the angle over the ground, to which a vertex is raised if its joint is under it */
#define MOST_LIFT 3.0 /* as a state has it */
#define BUMP 0.05 /* of a bone's length: the depth of a vertex in one, over which it sets in */
#define FURTHEST 1000000000.0 /* metres */
#define LEAST_CORRECTION 0.0001 /* metres or radians */
#define CORRECTION_SECONDS 1.0 /* for which a root is followed as a body, after the game last moved it */
#define SCATTER 7.618 /* turns a second, which spreads any evenly spaced clocks evenly */
#define MOST_VALUES 16384 /* in any one group, so that no product of two sizes overflows */
#define MOST_MOVES 8
#define MOST_SITES 16
#define LEAST_SCALE 0.001 /* and its inverse the greatest, which bounds the ticks in a step */
#define MOST_JOINTS 256 /* what fits on the runtime's stack */
#define MOST_FRAMES 120000 /* of all actions, likewise */
#define MOST_EXPERTS 16 /* what fits on the runtime's stack */
#define MOST_WIDTH 1024 /* what fits on the runtime's stack */
#define PANEL 16 /* outputs whose weights lie together */
#define MOST_FAR_TICKS 6
#define MOST_REFERENCE 1024 /* steps, and heights along a side */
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
} RootMotion;

typedef struct {
    RootMotion root;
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
    double x; /* the root, on the ground under the body */
    double y;
    double z;
    double heading;
    float contacts[4];
} Tick;

typedef struct {
    Vec warp; /* from where the pose has it to where it is wanted, which an earlier stage may set */
    Vec stance; /* from its ball to a rig's, along its own axes */
    float toes; /* how far the rig's reach past that */
    Vec shift; /* from there */
    Vec velocity; /* of the shift */
    float aim_x; /* the shift that it goes to while it is free */
    float aim_z;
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
    float wanted_pitch; /* of an animal's back, nose up, likewise */
    float pitch;
    float leap; /* the pitch of its jump */
    int32_t begun;
} FootLock;

/* Of a foot that chooses its tread. Places are along its way, from where it was first expected to land. */
typedef struct {
    float top_speed;
    Vec way; /* zero until the ground has been probed */
    float gone; /* where the pose has it now */
    float earliest; /* between which it may land */
    float latest;
} Swing;

/* A plane that stands for the ground under part of a foot. */
typedef struct {
    Vec place; /* on it */
    float slope_x;
    float slope_z;
    int32_t found; /* whether the last probe hit anything */
    float hit; /* and how high */
    int32_t fresh; /* whether that probe still counts */
} GroundSample;

/* What a few probes a tick have shown. It stands for the ground while it is `active`. */
typedef struct {
    int32_t active;
    int32_t airborne; /* nothing is probed then */
    int32_t count; /* of the ticks that have been sampled, which take turns at the probes */
    double x; /* where its places are measured from */
    double y;
    double z;
    double level; /* the height that the character stands at */
    float hover; /* how far above that its trunk takes the ground to be, so that steps do not jolt it */
    float grade; /* metres up for each that it has lately travelled */
    GroundSample feet[4];
    float hits[16]; /* the rise to each place that a network is told of */
    float rises[16]; /* the same, smoothed */
} GroundSamples;

/* The game's own, at the present. */
typedef struct {
    int32_t mode;
    double x;
    double y;
    double z;
    double heading;
    int32_t grounded;
    int32_t faces_travel;
    int32_t placed; /* whether it was put where it is, so that its move says nothing of its velocity */
    Vec move; /* of its own, since time last passed */
    Vec velocity;
    Vec last_velocity; /* as it was measured, even if that was taken for a teleport */
    float corrected_seconds; /* for which a root that the game corrected is still followed */
    RootMotion root; /* that root */
} Body;

/* How the motion is bent to fit a body. */
typedef struct {
    Vec velocity; /* the body's, smoothed */
    Vec lead; /* the change of it that is foreseen */
    float excess; /* its speed over the fastest that the controller has that way */
    float stride; /* by which steps are lengthened */
    float warp; /* radians by which the legs are to turn towards the travel */
    float twist; /* radians from the legs' heading to the body's */
    int32_t airborne;
    float air_seconds;
    float jump_weight; /* how far the network is told of the jump */
    float pace; /* the share of a tick by which the stride goes on */
    float jump_rate; /* at which the rest of a jump is played, once the body has landed */
    float flail; /* how far the knees are drawn up in turn, from 0 to 1 */
    float reach; /* how far the legs are let down for the ground, from 0 to 1 */
    float hips; /* their usual height */
    float fall_speed;
    float impact; /* metres that a landing still asks the body to sink */
    float wanted_dip; /* that, filtered once and twice */
    float dip;
} Following;

typedef struct {
    int32_t down; /* a bit for each foot */
    Vec heels[4]; /* from the root, as the last tick had them before the foot lock */
    Vec balls[4];
    float glide; /* seconds of travel since a foot was surely down */
    float urge; /* how hard the stride is pushed on */
    int32_t support; /* the foot that it takes to be planted */
    float doubt; /* of the network's contacts, from 0 to 1 */
    float shuffle; /* the share that is left of a standing foot's step */
    int32_t shuffling; /* which that is */
} Steps;

typedef struct {
    double ahead; /* ticks by which the last one is past the present */
    double tempo; /* by which its ticks are quickened */
    double tick_seconds; /* that each of those now due stands for */
    double idle_seconds;
    double jump_seconds; /* since a jump began, up to the length of one */
    int32_t due; /* ticks that the clock is waiting for */
    int32_t skipped; /* ticks that get no pose before each one that does. There are none at near detail */
    int32_t far_skipped; /* as many as the game has asked for */
    int32_t near_ticks; /* that it takes first, so that a crowd's poses are not all made in one frame */
    int32_t rooted; /* an action has the whole body, and the stick is not heard */
    int32_t keeps_height; /* whether its last two poses are far apart, and both on the ground */
    int32_t jump_pressed; /* since the last tick */
    int32_t landed; /* a bit for each foot that did so in the last step */
    int32_t lifted;
    float landing_speed; /* if a jump or a fall ended in the last step */
    float carried_turn; /* radians that a platform has turned it since its figure's last tick */
    float back_bend; /* radians that an animal's spine is bent to the left */
    Command command;
    Trajectory trajectory;
    Feedback feedback;
    Tick before;
    Tick now;
    FootLock lock;
    Swing swings[2];
    GroundSamples samples;
    Body body;
    Following following;
    Steps steps;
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
    double push_seconds;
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
    int32_t strides; /* whether it is added to a stride, and not to a stand */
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

/* Places are asked for, and heights given, in metres of which `scale` make one of the ground's. */
typedef struct {
    const Ground *ground;
    GroundSamples *samples;
    double x;
    double y;
    double z;
    float scale;
    float seconds; /* of the controller's, since the last pose */
} Surroundings;

typedef struct {
    float height; /* above the root, or NaN */
    float slope_x;
    float slope_z;
} Hit;

typedef struct {
    Vec position;
    Quat rotation; /* in the world, from the rest pose */
} Joint;

/* Each is lowered by its height in a flat foot, so that a planted one is on the ground. */
typedef struct {
    Vec heel;
    Vec ball;
} Sole;

typedef struct {
    Quat turn;
    Vec old; /* the point that it is about, and where that goes */
    Vec new;
} Pitching;

/* Room for a tick, in which nothing is kept for the next. */
typedef struct {
    SPAN(Joint) source; /* the controller's own pose, from the root and along the world's axes */
    Vec ankles[4]; /* where the body's are to go */
    float grounds[4]; /* under its toes */
    float profile[13]; /* heights, about where a foot will land */
} Workspace;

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
    int32_t wrist;
    Vec palm; /* from the wrist to the middle of the hand, at rest */
    float clearance; /* that it keeps from the thigh's bone */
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
    int32_t own_motion; /* whether the two are the same body, but for joints that only the rig has */
    SPAN(Quat) from_usual; /* for each source joint, if the body's rest pose stands for another than the source's */
    SPAN(int32_t) sources; /* for each body joint, the source joint whose rotation it takes */
    SPAN(Quat) bends; /* and its turn before that */
    SPAN(LegFit) legs;
    SPAN(ArmFit) arms;
    SPAN(HullPoint) hull; /* the soles, and then the belly */
    int32_t belly; /* where that begins */
    float belly_clearance;
} Retargeting;

/* A joint of the spine or the neck that carries no leg. Each is below the one before. */
typedef struct {
    int32_t joint;
    int32_t stop; /* of its range */
    float trunk_share; /* of a turn of the trunk */
    float neck_share; /* and of the head on that */
} Link;

/* A joint of the body that swings, or that hangs from one that does. Vectors are at rest, and from the joint.
 *
 * A swing is added to the bone's direction, so its size is the tangent of an angle. */
typedef struct {
    int32_t joint;
    int32_t parent; /* the spring that it hangs from, or -1 */
    Vec direction;
    float length; /* 0 if it only goes with its parent */
    int32_t keyed; /* whether the motion swings it already. It then feels only the root's starts and turns */
    Vec place; /* of its tip, from the root */
    float period; /* seconds */
    float half_life; /* of its swinging */
    float inertia; /* swing for each metre that its tip is moved at once */
    float drag; /* swing for each m/s */
    Vec gravity; /* swing, in the world */
    float support; /* swing along the joint's own up, which cancels that much gravity at rest */
    float limit; /* the most swing */
    Vec outward; /* from the trunk, across the bone */
    float backstop; /* the most swing against that */
    float radius; /* that is kept from the ground and the colliders */
    float width; /* of its skin, from the bone */
    int32_t hull; /* its range of those points */
    int32_t hull_stop;
    int32_t colliders; /* and of these */
    int32_t colliders_stop;
} Spring;

/* A capsule on a joint of the body, or a sphere. */
typedef struct {
    int32_t joint;
    Vec start;
    Vec line; /* from there to its end */
    float radius;
} Collider;

typedef struct {
    SPAN(Spring) bones; /* in the order of their joints */
    SPAN(Vec) hull; /* the vertices that can touch the ground first */
    SPAN(Collider) colliders;
} Springs;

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
    SPAN(Link) links;
    Springs springs;
    Bone above; /* the parent of the first bone */
    SPAN(Bone) bones;
} RigModel;

typedef struct {
    int32_t first; /* of its frames, of which there are at least two, evenly spaced */
    int32_t frames;
    float seconds;
    int32_t loops;
    int32_t whole; /* whether it needs its legs, and so always has the whole body */
} Take;

/* Takes on a rig's body, end to end, as seen from their own roots. */
typedef struct {
    SPAN(Take) takes;
    SPAN(float) upper; /* for each joint, how far it is of the upper body. Empty if there are no takes */
    SPAN(Vec) positions; /* (frames, joints), each in its parent's frame */
    SPAN(Quat) rotations; /* (frames, joints), in the character's space */
    SPAN(Vec) roots; /* (frames,) */
    SPAN(float) contacts; /* (frames, legs) */
} Actions;

/* How far an arm is swung out from its thigh, in clearances. */
typedef struct {
    float held;
    float wanted; /* that, filtered once and twice */
    float now;
} ArmPush;

/* What a joint showed at a switch of actions, less what then played. */
typedef struct {
    Vec turn; /* in its own frame, as `to_rodrigues` gives it */
    Vec turn_rate;
    Vec move; /* in its parent's */
    Vec move_rate;
    Quat base; /* the controller's own rotation, a tick ago */
} Offset;

/* Actions count from 1, and 0 is none. */
typedef struct {
    int32_t asked;
    int32_t pending; /* asked for, and not yet begun */
    int32_t playing;
    int32_t ended; /* in the last step */
    float seconds; /* into it */
    float fading; /* seconds until the offsets are gone */
    float planting; /* likewise until the foot lock is let go */
    float wanted_legs; /* how far it has the hips and the legs, filtered once and twice */
    float legs;
    float hips; /* their height, and the turn from the character's space, a tick ago */
    Quat spin;
    Vec velocity; /* of the take's root motion */
    float contacts[4];
    FootLock lock;
    SPAN(Offset) offsets;
} ActionState;

typedef struct {
    int32_t wanted;
    double x; /* of the point, in the rig's metres */
    double y;
    double z;
    Vec goal; /* the yaw, the pitch and the weight, filtered once and twice */
    Vec turn;
    float aiming; /* how far the trunk turns for an action, and not the head for itself */
} Look;

/* Along the world's axes. */
typedef struct {
    Vec tip; /* from the root, as the motion last had it */
    Vec velocity; /* of that, in the world */
    Vec swing;
    Vec rate; /* of the swing */
    Vec slide; /* the way along the ground that its tip was pushed, or zero */
    float lift; /* the tangent of half the angle that this raised it by */
    Vec old;
    Vec new;
    Quat turn;
} SpringState;

/* A character on its rig. Poses are of the rig's body, from the root and along the world's axes. */
typedef struct {
    int32_t begun;
    float wanted_lead; /* radians by which an animal's head leads a turn, filtered once and twice */
    float lead;
    ArmPush arms[2];
    ActionState action;
    Look look;
    SPAN(Joint) before;
    SPAN(Joint) now;
    SPAN(SpringState) springs;
} Figure;

typedef struct {
    float yaw; /* radians to the left */
    float pitch; /* and down */
} Bend;

/* Between two frames of a take, or no take if `first` is negative. */
typedef struct {
    int32_t first;
    int32_t second;
    float share;
    float legs; /* how far it has the hips and the legs */
    Quat spin; /* from the character's space to the world's axes */
} Frame;

typedef struct {
    Vec position;
    Quat rotation;
} Transform;

typedef struct {
    Vec normal;
    float height; /* along that, from a joint */
} Plane;

typedef struct {
    double position[3];
    Quat rotation;
} WorldJoint;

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

/* Takes the place of the network's third, and moves the pose on by several ticks at once. */
typedef struct {
    int32_t ticks;
    SPAN(float) weights;
} FarLayer;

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
    FarLayer far_layer;
    RigModel rig;
    Actions actions;
    Names action_names;
    Names joints;
    Names styles;
    SPAN(int32_t) nodes; /* of the rig's glTF file, for each joint, if they are known */
    Names node_names;
    Reference reference;
} RuntimeModel;

/* All that the C runtime keeps of one. */
typedef struct {
    Character character;
    Figure figure;
} Instance;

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

/* Whether one was due. The last then becomes the one before. */
static inline int32_t take_tick(Character *character) {
    if (character->due <= 0) {
        return 0;
    }
    character->due = character->due - (character->skipped + 1);
    Tick *before = &character->before;
    Tick *now = &character->now;
    before->x = now->x;
    before->y = now->y;
    before->z = now->z;
    before->heading = now->heading;
    for (int leg = 0; leg < MOST_LEGS; leg++) {
        before->contacts[leg] = now->contacts[leg];
    }
    return 1;
}

/* How far the present is from the last pose towards the one before. */
static INLINE double share_back(Character *character) {
    return character->ahead / (character->skipped + 1);
}

static INLINE double wrap(double angle) {
    return mod_double(angle + PI, 2 * PI) - PI;
}

/* In the rig's metres. */
static INLINE Root present_root(Character *character, double scale) {
    Tick *before = &character->before;
    Tick *now = &character->now;
    double back = share_back(character);
    Body *body = &character->body;
    if (body->mode == FOLLOWED) {
        return (Root){body->x * scale, body->y * scale, body->z * scale, body->heading};
    }
    double x = now->x + back * (before->x - now->x);
    double y = now->y + back * (before->y - now->y);
    double z = now->z + back * (before->z - now->z);
    return (Root){x * scale, y * scale, z * scale, now->heading + back * wrap(before->heading - now->heading)};
}

static INLINE float positive(float value) {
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
static INLINE float expert_share(double phase, int32_t expert) {
    float away = (float)abs_double(mod_double(phase * EXPERTS - expert + 2, EXPERTS) - 2);
    return away < 1 ? 1 + away * away * (1.5f * away - 2.5f) : -0.5f * (away - 1) * (2 - away) * (2 - away);
}

/* Of a character that is all zeros. The ticks that settle it are then due. `idle` is the seconds into its idle. */
static inline void stand(const ControllerModel *model, Character *character, double x, double z, double heading, double
        idle) {
    RootMotion *root = &character->trajectory.root;
    root->x = x;
    root->z = z;
    character->now.x = x;
    character->now.z = z;
    character->now.heading = heading;
    for (int stage = 0, stage_end = model->handling.stages + 1; stage < stage_end; stage++) {
        root->headings[stage] = heading;
    }
    character->command.facing = NAN;
    character->command.gait = -1;
    character->idle_seconds = idle;
    character->jump_seconds = model->inputs.jump_seconds;
    character->tempo = 1.0;
    character->tick_seconds = DT;
    character->due = SETTLING_TICKS;
    character->following.stride = 1.0f;
    character->following.excess = 1.0f;
    for (int index = 0, index_end = model->outputs.standing_feet.count; index < index_end; index++) {
        character->feedback.feet[index] = ITEMS(float, model->outputs.standing_feet)[index];
    }
}

static INLINE Vec scaled(Vec a, float by) {
    return (Vec){a.x * by, a.y * by, a.z * by};
}

static INLINE Vec minus(Vec a, Vec b) {
    return (Vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static INLINE int32_t is_off_course(Vec move, Vec velocity, float seconds, float leg_length) {
    Vec value1 = minus(move, scaled(velocity, seconds));
    float x = value1.x;
    float y = value1.y;
    float z = value1.z;
    float allowed = (float)HARDEST_PUSH * seconds * seconds;
    int32_t rises = min_float(abs_float(y), abs_float(move.y)) > (float)TELEPORT_RISE * leg_length + allowed;
    return rises || hypot_float(x, z) > (float)TELEPORT * leg_length + allowed;
}

static inline void move_root(RootMotion *root, double x, double z, double turn) {
    root->x = root->x + x;
    root->z = root->z + z;
    for (int stage = 0; stage < MOST_STAGES + 1; stage++) {
        root->headings[stage] = root->headings[stage] + turn;
    }
}

static inline void move_tick(Tick *tick, double x, double y, double z, double turn) {
    tick->x = tick->x + x;
    tick->y = tick->y + y;
    tick->z = tick->z + z;
    tick->heading = tick->heading + turn;
}

static INLINE Quat about_y(float angle) {
    return (Quat){0.0f, sin_float(angle / 2), 0.0f, cos_float(angle / 2)};
}

static INLINE Vec rotate(Quat q, Vec vector) {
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

static inline void turn_memories(Character *character, float turn) {
    Quat spin = about_y(turn);
    Body *body = &character->body;
    Following *following = &character->following;
    Steps *steps = &character->steps;
    for (int leg = 0; leg < MOST_LEGS; leg++) {
        LockedFoot *foot = &character->lock.feet[leg];
        foot->shift = rotate(spin, foot->shift);
        foot->velocity = rotate(spin, foot->velocity);
        foot->heel = rotate(spin, foot->heel);
        foot->ball = rotate(spin, foot->ball);
        foot->knee = rotate(spin, foot->knee);
        foot->ankle = rotate(spin, foot->ankle);
        foot->yaw = foot->yaw + turn;
        Vec value1 = rotate(spin, steps->balls[leg]);
        steps->heels[leg] = rotate(spin, steps->heels[leg]);
        steps->balls[leg] = value1;
    }
    for (int leg = 0; leg < 2; leg++) {
        character->swings[leg].way = rotate(spin, character->swings[leg].way);
    }
    for (int index = 0; index < FOOT_SAMPLES; index++) {
        character->samples.feet[index].place = rotate(spin, character->samples.feet[index].place);
    }
    Vec value2 = rotate(spin, following->velocity);
    body->velocity = rotate(spin, body->velocity);
    following->velocity = value2;
    body->last_velocity = rotate(spin, body->last_velocity);
    following->lead = rotate(spin, following->lead);
    RootMotion *root = &character->trajectory.root;
    for (int stage = 0; stage < MOST_STAGES + 1; stage++) {
        Vec velocity = rotate(spin, (Vec){(float)root->xs[stage], 0.0f, (float)root->zs[stage]});
        float value3 = velocity.z;
        root->xs[stage] = velocity.x;
        root->zs[stage] = value3;
    }
    character->carried_turn = character->carried_turn + turn;
}

/* Moves it whole, with its planted feet and the ground that it knows, and turns it about its root. */
static inline void carry(Character *character, double x, double y, double z, double turn) {
    FootLock *lock = &character->lock;
    GroundSamples *samples = &character->samples;
    move_root(&character->trajectory.root, x, z, turn);
    move_tick(&character->before, x, y, z, turn);
    move_tick(&character->now, x, y, z, turn);
    lock->x = lock->x + x;
    lock->y = lock->y + y;
    lock->z = lock->z + z;
    samples->x = samples->x + x;
    samples->y = samples->y + y;
    samples->z = samples->z + z;
    samples->level = samples->level + y;
    if (turn != 0) {
        turn_memories(character, (float)turn);
    }
}

/* Until they are probed again, the feet have level ground. */
static inline void forget_samples(GroundSamples *samples) {
    for (int index = 0; index < FOOT_SAMPLES; index++) {
        GroundSample *sample = &samples->feet[index];
        sample->place = (Vec){sample->place.x, (float)(samples->level - samples->y), sample->place.z};
        sample->slope_x = 0.0f;
        sample->slope_z = 0.0f;
        sample->found = 0;
        sample->fresh = 0;
    }
}

static INLINE Vec lerp(Vec a, Vec b, float share) {
    return (Vec){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

/* Its velocity over so many seconds. A move that no body could make is a teleport, unless it goes on. */
static inline void measure_body(Character *character, float seconds, float leg_length) {
    Body *body = &character->body;
    Vec velocity = scaled(body->move, 1 / seconds);
    if (is_off_course(body->move, body->velocity, seconds, leg_length) && is_off_course(body->move, body->last_velocity,
            seconds, leg_length)) {
        Vec value1 = minus(body->move, scaled(body->velocity, seconds));
        float x = value1.x;
        float y = value1.y;
        float z = value1.z;
        carry(character, x, y, z, 0.0);
        forget_samples(&character->samples);
    } else if (!body->placed) {
        /* over about a tick, as a game's physics may move it in only some of its frames */
        body->velocity = lerp(body->velocity, velocity, min_float(seconds / (float)DT, 1.0f));
    }
    body->last_velocity = velocity;
    body->move = ZERO;
    body->placed = 0;
    if (body->faces_travel && hypot_float(body->velocity.x, body->velocity.z) > (float)SLOWEST_TRAVEL) {
        body->heading = body->heading + wrap(atan2_float(body->velocity.x, body->velocity.z) - body->heading);
    }
}

/* In the controller's seconds. It sets how many ticks are due. */
static inline void add_time(Character *character, double seconds) {
    character->tick_seconds = DT / character->tempo;
    character->ahead = character->ahead - seconds / character->tick_seconds;
    character->due = (int)ceil(max_double(-character->ahead - ROUNDING, 0.0));
    if (character->due > 0) {
        character->skipped = character->near_ticks <= 0 ? character->far_skipped : 0;
        character->near_ticks = max_int(character->near_ticks - character->due, 0);
        character->due = (int)ceilf((float)character->due / (character->skipped + 1)) * (character->skipped + 1);
    }
    character->ahead = character->ahead + character->due;
    if (character->ahead < ROUNDING) {
        character->ahead = 0.0;
    }
    character->landed = 0;
    character->lifted = 0;
    character->landing_speed = 0.0f;
}

/* By the rig's seconds, once its command and its body have been set. */
static inline void begin_step(Character *character, double seconds, double scale, float leg_length) {
    double own = seconds > 0 ? min_double(seconds, LONGEST_STEP) / sqrt(scale) : 0.0;
    if (character->body.mode == FOLLOWED && own > SHORTEST_STEP) {
        measure_body(character, (float)own, leg_length);
    }
    character->tempo = max_double(character->tempo, 1.0);
    add_time(character, own);
}

/* What is not a number gives `lowest`, so that the result is always safe as an index. */
static INLINE float clamp(float value, float lowest, float highest) {
    float above = value > lowest ? value : lowest;
    return above < highest ? above : highest;
}

static INLINE float smoothstep(float value, float start, float stop) {
    float share = clamp((value - start) / (stop - start), 0.0f, 1.0f);
    return share * share * (3 - 2 * share);
}

/* The share that is left. */
static INLINE float decay(float half_life, float seconds) {
    return exp_float((float)-LN_2 * seconds / half_life);
}

/* Left to dwindle, a spring's state would turn denormal, which is slow. */
static INLINE float flush_to_zero(float value) {
    return abs_float(value) < (float)NEGLIGIBLE ? 0.0f : value;
}

static INLINE float approach(float value, float goal, float half_life, float seconds) {
    return goal + flush_to_zero((value - goal) * decay(half_life, seconds));
}

/* The pose goes by how fast the body rises or falls, so a flight lasts as long as it must. */
static inline void fly(const ControllerModel *model, Character *character) {
    Following *following = &character->following;
    float rising = character->body.velocity.y;
    double push = model->inputs.push_seconds;
    float flight = (float)(model->inputs.jump_seconds - push - RECOVERY);
    if (!following->airborne) {
        following->airborne = 1;
        following->jump_weight = 0.0f;
        following->fall_speed = 0.0f;
        character->jump_seconds = push + (float)FLIGHT_START * flight;
    }
    float share = (float)FLIGHT_START + (float)(FLIGHT_END - FLIGHT_START) * (0.5f - 0.5f * tanh_float(rising /
            (float)FLIGHT_SPEED));
    share = share - (float)LONG_FALL * smoothstep(following->air_seconds, flight, 2 * flight) * positive(2 * share - 1);
    float seconds = approach((float)character->jump_seconds, (float)(push + share * flight), (float)FLIGHT_HALF_LIFE,
            (float)DT);
    float pace = following->air_seconds < flight ? clamp((float)((seconds - character->jump_seconds) / DT), 0.0f, 1.0f)
            : 0.0f;
    following->pace = approach(following->pace, pace, (float)PACE_HALF_LIFE, (float)DT);
    following->jump_rate = 0.0f;
    float eased = (float)TAKE_OFF_HALF_LIFE / ((float)FIRST_TAKE_OFF + following->jump_weight);
    following->jump_weight = approach(following->jump_weight, 1.0f, eased, (float)DT);
    following->fall_speed = positive(-rising);
    character->jump_seconds = seconds;
}

/* `speed_scale` is the rig's m/s in one of the controller's. */
static inline void jump_with_body(const ControllerModel *model, Character *character, float speed_scale) {
    Body *body = &character->body;
    Following *following = &character->following;
    double lasting = model->inputs.jump_seconds;
    following->air_seconds = (float)(body->grounded ? 0.0 : following->air_seconds + character->tick_seconds);
    if (!body->grounded && (following->airborne || following->air_seconds > (float)GRACE || body->velocity.y >
            (float)TAKE_OFF_SPEED)) {
        fly(model, character);
        return;
    }
    if (following->airborne) {
        character->landing_speed = max_float(following->fall_speed * speed_scale, 0.001f);
        float deepest = (float)DEEPEST_DIP * model->skeleton.leg_length;
        following->impact = deepest * tanh_float((float)DIP_SECONDS * positive(following->fall_speed -
                (float)SOFT_LANDING) / deepest);
    }
    following->airborne = 0;
    following->pace = approach(following->pace, 1.0f, (float)PACE_HALF_LIFE, (float)DT);
    float rate = (float)(character->jump_seconds < lasting - RECOVERY ? TOUCH_DOWN : 1.0);
    following->jump_rate = approach(following->jump_rate, rate, (float)PACE_HALF_LIFE, (float)DT);
    character->jump_seconds = min_double(character->jump_seconds + following->jump_rate * character->tick_seconds,
            lasting);
}

static INLINE float length(Vec a) {
    float x = a.x;
    float y = a.y;
    float z = a.z;
    return sqrtf(x * x + y * y + z * z);
}

static INLINE float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static INLINE Vec plus_scaled(Vec a, Vec b, float by) {
    return (Vec){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

static INLINE Vec unit(Vec a) {
    float x = a.x;
    float y = a.y;
    float z = a.z;
    float by = 1 / sqrtf(x * x + y * y + z * z + (float)TINY);
    return (Vec){x * by, y * by, z * by};
}

/* Towards the stick, if it is known and the body answers it; and else as the body has been going. */
static INLINE Vec foreseen_change(const Handling *handling, Vec velocity, Vec acceleration, Command *command) {
    Vec change = scaled(acceleration, (float)handling->velocity_lag);
    float speed = length(velocity);
    /* not past a stop */
    change = plus_scaled(change, velocity, positive(-dot(change, velocity) / (speed * speed + (float)TINY) - 1));
    if (hypot_double(command->x, command->z) >= handling->slowest) {
        Vec wanted = minus((Vec){(float)min_double(max_double(command->x, -100.0), 100.0), 0.0f,
                (float)min_double(max_double(command->z, -100.0), 100.0)}, velocity);
        change = lerp(change, wanted, smoothstep(dot(unit(wanted), acceleration), 0.0f, 2.0f));
    }
    float most = (float)(min_double(handling->acceleration, GRAVITY) * handling->velocity_lag);
    return scaled(change, most / max_float(length(change), most));
}

/* For travel at an angle to the heading. */
static INLINE double speed_limit(const Handling *handling, double angle) {
    /* In single precision, as the double `cos` and `pow` are each 8 kB of WebAssembly. */
    float within = (float)wrap(angle);
    float falloff = (float)handling->falloff;
    float forwards = powf(max_float(cos_float(within), 0.0f), falloff);
    return handling->side_speed + (handling->top_speed - handling->side_speed) * forwards;
}

/* How far the legs turn, for travel at an angle to the body. */
static INLINE float orientation_warp(const Handling *handling, Vec velocity, float angle) {
    float wanted = clamp(angle, (float)-ORIENTATION_WARP, (float)ORIENTATION_WARP);
    if (abs_float(angle) > (float)BACKWARD) {
        wanted = clamp(angle > 0 ? angle - (float)PI : angle + (float)PI, (float)-BACKWARD_WARP, (float)BACKWARD_WARP);
    }
    return wanted * smoothstep((float)(length(velocity) / speed_limit(handling, angle)), 0.7f, 1.1f);
}

/* Of its gap to the one before it, that each stage of a chain closes in a tick. */
static INLINE double filter_share(double lag, int32_t stages) {
    return DT / (lag / stages + DT);
}

/* Left to dwindle, the gap would turn denormal, which is slow. */
static INLINE double filtered(double value, double goal, double share) {
    return abs_double(goal - value) < NEGLIGIBLE ? goal : value + share * (goal - value);
}

/* Sets the stages of the trajectory, but not its place. */
static inline void follow_body(const ControllerModel *model, Character *character) {
    const Handling *handling = &model->handling;
    Body *body = &character->body;
    Following *following = &character->following;
    RootMotion *root = &character->trajectory.root;
    float seconds = (float)character->tick_seconds;
    int32_t last = handling->stages;
    Vec before = following->velocity;
    Vec velocity = lerp((Vec){body->velocity.x, 0.0f, body->velocity.z}, before, decay((float)VELOCITY_HALF_LIFE,
            seconds));
    float speed = length(velocity);
    float course = atan2_float(velocity.x, velocity.z);
    following->velocity = speed > 1e-06f ? velocity : ZERO;
    Vec change = foreseen_change(handling, velocity, scaled(minus(velocity, before), 1 / seconds), &character->command);
    Vec lead = lerp(change, following->lead, decay((float)LEAD_HALF_LIFE, seconds));
    following->lead = length(lead) > 1e-06f ? lead : ZERO;
    double *headings = root->headings;
    float warp = orientation_warp(handling, velocity, (float)wrap(course - body->heading));
    headings[0] = headings[0] + (wrap(body->heading - (headings[0] - following->warp)) + warp - following->warp);
    following->warp = warp;
    for (int stage = 1, stage_end = last + 1; stage < stage_end; stage++) {
        headings[stage] = filtered(headings[stage], headings[stage - 1], filter_share(TURNING_LAG, last));
    }
    float behind = (float)(headings[0] - warp - headings[last]);
    behind = (float)MOST_TRUNK_TWIST * tanh_float(behind / (float)MOST_TRUNK_TWIST);
    following->twist = following->twist + clamp(behind - following->twist, (float)-TWIST_RATE * seconds,
            (float)TWIST_RATE * seconds);
    float excess = (float)(speed / (EASY_SPEED * speed_limit(handling, course - headings[last])));
    following->excess = approach(following->excess, max_float(excess, 1.0f), (float)EXCESS_HALF_LIFE, seconds);
    float stride = clamp(sqrtf(following->excess), 1.0f, (float)LONGEST_STRIDE);
    character->tempo = following->airborne ? 1.0f : clamp(following->excess / stride, 1.0f, (float)QUICKEST_TEMPO);
    float told = 1 / max_float(following->excess, (float)EASY_SPEED * excess);
    following->stride = stride;
    for (int stage = 0, stage_end = last + 1; stage < stage_end; stage++) {
        Vec coming = plus_scaled(scaled(velocity, told), lead, (float)(last - stage) / last * min_float(told, 1.0f));
        root->xs[stage] = approach((float)root->xs[stage], coming.x, (float)TOLD_HALF_LIFE, seconds);
        root->zs[stage] = approach((float)root->zs[stage], coming.z, (float)TOLD_HALF_LIFE, seconds);
    }
}

/* The seconds from the present to this tick. */
static INLINE double past_present(Character *character) {
    return (character->ahead - character->due) * character->tick_seconds;
}

static inline void jump_by_button(const ControllerModel *model, Character *character) {
    double lasting = model->inputs.jump_seconds;
    int32_t wanted = character->jump_pressed || character->command.gait == JUMP;
    int32_t begins = wanted && character->jump_seconds > lasting - DT / 2;
    character->jump_seconds = begins ? 0.0 : min_double(character->jump_seconds + DT, lasting);
    Following *following = &character->following;
    following->airborne = 0;
    following->jump_weight = 1.0f;
    following->pace = 1.0f;
}

/* Within what the character can do. */
static inline void set_goals(const Handling *handling, RootMotion *root, Command *command) {
    double *xs = root->xs;
    double *zs = root->zs;
    double *headings = root->headings;
    int32_t last = handling->stages;
    double speed = hypot_double(command->x, command->z);
    double course = atan2_double(command->x, command->z);
    double heading = speed >= handling->slowest ? course : headings[0];
    double limit = handling->top_speed;
    if (isfinite(command->facing)) {
        heading = command->facing;
        limit = speed_limit(handling, course - heading);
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
}

/* By a tick, which stands for so many seconds of travel. */
static inline void advance_root(const Handling *handling, RootMotion *root, Command *command, double seconds) {
    set_goals(handling, root, command);
    double *xs = root->xs;
    double *zs = root->zs;
    double *headings = root->headings;
    int32_t last = handling->stages;
    double quick = filter_share(handling->velocity_lag, last);
    double slow = filter_share(handling->facing_lag, last);
    for (int stage = 1, stage_end = last + 1; stage < stage_end; stage++) {
        xs[stage] = filtered(xs[stage], xs[stage - 1], quick);
        zs[stage] = filtered(zs[stage], zs[stage - 1], quick);
        headings[stage] = filtered(headings[stage], headings[stage - 1], slow);
    }
    root->x = root->x + xs[last] * seconds;
    root->z = root->z + zs[last] * seconds;
}

static inline void copy_root(RootMotion *source, RootMotion *target) {
    target->x = source->x;
    target->z = source->z;
    for (int stage = 0; stage < MOST_STAGES + 1; stage++) {
        double value1 = source->zs[stage];
        target->xs[stage] = source->xs[stage];
        target->zs[stage] = value1;
        target->headings[stage] = source->headings[stage];
    }
}

static inline void follow_corrected_root(const ControllerModel *model, Character *character) {
    Body *body = &character->body;
    RootMotion *root = &character->trajectory.root;
    int32_t last = model->handling.stages;
    advance_root(&model->handling, &body->root, &character->command, character->tick_seconds);
    body->move = (Vec){(float)(body->root.x - root->x), 0.0f, (float)(body->root.z - root->z)};
    body->heading = body->root.headings[last];
    measure_body(character, (float)character->tick_seconds, model->skeleton.leg_length);
    follow_body(model, character);
    root->x = body->root.x;
    root->z = body->root.z;
    body->corrected_seconds = (float)(body->corrected_seconds - character->tick_seconds);
    if (body->corrected_seconds <= 0) {
        body->mode = OWN_ROOT;
        copy_root(&body->root, root);
    }
}

static inline void stop_following(Character *character) {
    Following *following = &character->following;
    character->tempo = 1.0;
    following->excess = 1.0f;
    following->warp = 0.0f;
    following->stride = approach(following->stride, 1.0f, (float)EXCESS_HALF_LIFE, (float)DT);
    following->twist = approach(following->twist, 0.0f, (float)EXCESS_HALF_LIFE, (float)DT);
}

static inline void absorb_landing(Character *character) {
    Following *following = &character->following;
    double seconds = character->tick_seconds;
    following->wanted_dip = approach(following->wanted_dip, following->impact, (float)DIP_HALF_LIFE, (float)seconds);
    following->dip = approach(following->dip, following->wanted_dip, (float)DIP_HALF_LIFE, (float)seconds);
    following->impact = approach(following->impact, 0.0f, (float)IMPACT_HALF_LIFE, (float)seconds);
    float falls = following->airborne ? following->fall_speed / (float)FLIGHT_SPEED : following->dip / (following->dip +
            (float)REACHING_DIP);
    float flails = smoothstep(following->air_seconds, (float)GRACE, (float)FLAILING_SECONDS);
    following->flail = approach(following->flail, flails, (float)FLIGHT_HALF_LIFE, (float)seconds);
    following->reach = approach(following->reach, min_float(falls, 1.0f), (float)REACH_HALF_LIFE, (float)seconds);
}

static inline void advance_weights(const Handling *handling, float *weights, int32_t gait) {
    int32_t last = handling->stages;
    int32_t gaits = handling->gaits.count;
    double quick = filter_share(handling->velocity_lag, last);
    double slow = filter_share(handling->facing_lag, last);
    for (int chain = 0, chain_end = gaits; chain < chain_end; chain++) {
        weights[chain * (last + 1)] = gait == ITEMS(int32_t, handling->gaits)[chain] ? 1.0f : 0.0f;
    }
    for (int chain = 0, chain_end = gaits + handling->styles; chain < chain_end; chain++) {
        for (int index = chain * (last + 1) + 1, index_end = (chain + 1) * (last + 1); index < index_end; index++) {
            weights[index] = (float)filtered(weights[index], weights[index - 1], chain < gaits ? quick : slow);
        }
    }
}

static inline void advance(const ControllerModel *model, Character *character, double scale) {
    Body *body = &character->body;
    RootMotion *root = &character->trajectory.root;
    Command *command = &character->command;
    if (character->rooted) {
        command->x = 0.0;
        command->z = 0.0;
        command->facing = NAN;
        command->gait = -1;
        character->jump_pressed = 0;
    }
    if (body->mode == FOLLOWED) {
        jump_with_body(model, character, (float)sqrt(scale));
        follow_body(model, character);
        root->x = body->x + body->velocity.x * past_present(character);
        root->z = body->z + body->velocity.z * past_present(character);
    } else {
        jump_by_button(model, character);
        if (body->mode == CORRECTED) {
            follow_corrected_root(model, character);
        } else {
            stop_following(character);
            advance_root(&model->handling, root, &character->command, DT);
        }
    }
    absorb_landing(character);
    advance_weights(&model->handling, ITEMS(float, character->trajectory.weights), character->command.gait);
    character->idle_seconds = character->idle_seconds + character->tick_seconds;
    character->jump_pressed = 0;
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
            x = x + weight * trajectory->root.xs[stage];
            z = z + weight * trajectory->root.zs[stage];
            turn = turn + ITEMS(double, handling->forecasts)[(handling->moves + move) * width + stage] *
                    trajectory->root.headings[stage];
        }
        trajectory->moves[move] = (Vec){(float)x, (float)z, (float)turn};
    }
}

/* The root takes the skipped ticks too, so it goes the same way at any detail. */
static inline void begin_tick(const ControllerModel *model, Character *character, double scale) {
    for (int _ = 0, __end = character->skipped + 1; _ < __end; _++) {
        advance(model, character, scale);
    }
    forecast(&model->handling, &character->trajectory);
}

/* Whether the game answers probes, in place of giving heights. */
static inline int32_t has_probes(const Ground *ground);

/* The same in the network's time, in which every tick is DT, however its steps are quickened. */
static INLINE double stride_seconds(Character *character) {
    return (character->skipped + 1) * DT;
}

static INLINE Surroundings around(Character *character, const Ground *ground, float scale) {
    Tick *now = &character->now;
    return (Surroundings){ground, &character->samples, now->x, now->y, now->z, scale, (float)stride_seconds(character)};
}

static inline int32_t is_level(const Ground *ground);

static inline int32_t has_smooth_heights(const Ground *ground);

static inline float query_smooth_height(const Ground *ground, double x, double z);

/* Of level ground. */
static INLINE float level_height(Surroundings at) {
    return (float)(((at.samples->active ? at.samples->level : 0.0) - at.y) * at.scale);
}

static inline GroundSample *nearest_sample(GroundSamples *samples, float x, float z) {
    int32_t nearest = 0;
    float least = (float)INFINITY;
    for (int index = 0; index < FOOT_SAMPLES; index++) {
        float across = x - samples->feet[index].place.x;
        float along = z - samples->feet[index].place.z;
        if (across * across + along * along < least) {
            nearest = index;
            least = across * across + along * along;
        }
    }
    return &samples->feet[nearest];
}

static INLINE float plane_height(GroundSample *sample, float x, float z) {
    return sample->place.y + sample->slope_x * (x - sample->place.x) + sample->slope_z * (z - sample->place.z);
}

static inline float query_height(const Ground *ground, double x, double z);

/* From the ground's own heights. */
static INLINE float queried(Surroundings at, float x, float z) {
    float found = query_height(at.ground, at.x + x / at.scale, at.z + z / at.scale);
    return (float)(isfinite(found) ? (found - at.y) * at.scale : 0.0);
}

/* What a foot stands on. */
static INLINE float height(Surroundings at, float x, float z) {
    if (is_level(at.ground)) {
        return level_height(at);
    }
    if (at.samples->active) {
        x = x / at.scale;
        z = z / at.scale;
        return plane_height(nearest_sample(at.samples, x, z), x, z) * at.scale;
    }
    return queried(at, x, z);
}

/* The lie of the land without its steps and stones, which is what a trunk follows. It takes no `scale`. */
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

/* Of a body, from the present to this tick. Its jump up a stair, or the end of its fall, does not go on. */
static INLINE double coming_rise(Character *character) {
    float x = character->body.velocity.x;
    float y = character->body.velocity.y;
    float z = character->body.velocity.z;
    float lift = (float)(character->keeps_height ? QUICKEST_LIFT : 0.0);
    if (character->body.grounded && abs_float(y) > hypot_float(x, z) + lift) {
        return 0.0;
    }
    return y * past_present(character);
}

/* With the height in the world. */
static inline Hit query_probe(const Ground *ground, double x, double y, double z, double reach);

/* The gentlest of three in a row about a place, so that a foot lies flat at the edge of a stair. */
static INLINE float slope(Surroundings at, float x, float z, float across, float along) {
    float behind = queried(at, x - across, z - along);
    float ahead = queried(at, x + across, z + along);
    float first = behind - queried(at, x - 3 * across, z - 3 * along);
    float last = queried(at, x + 3 * across, z + 3 * along) - ahead;
    float least = min_float(min_float(first, last), ahead - behind);
    float most = max_float(max_float(first, last), ahead - behind);
    return (max_float(least, 0.0f) + min_float(most, 0.0f)) / (float)SLOPE_SPAN;
}

/* What is under a place, between two heights. Level ground has nothing to find. */
static INLINE Hit probe(Surroundings at, float x, float z, float top, float bottom) {
    Hit hit = (Hit){(float)NAN, 0.0f, 0.0f};
    if (has_probes(at.ground)) {
        hit = query_probe(at.ground, at.x + x, at.y + top, at.z + z, top - bottom);
    } else if (!is_level(at.ground)) {
        float here = query_height(at.ground, at.x + x, at.z + z);
        float across = query_height(at.ground, at.x + x + PROBE_SPAN, at.z + z) - here;
        float along = query_height(at.ground, at.x + x, at.z + z + PROBE_SPAN) - here;
        hit = (Hit){here, across / (float)PROBE_SPAN, along / (float)PROBE_SPAN};
    }
    float above = (float)(hit.height - at.y);
    if (!(bottom <= above && above <= top)) {
        return (Hit){(float)NAN, 0.0f, 0.0f};
    }
    /* an edge that a foot must clear, or a drop beside it */
    if (!(hypot_float(hit.slope_x, hit.slope_z) < (float)STEEPEST_GROUND)) {
        return (Hit){above > at.samples->level - at.y ? above : (float)NAN, 0.0f, 0.0f};
    }
    if (has_probes(at.ground)) {
        return (Hit){above, hit.slope_x, hit.slope_z};
    }
    return (Hit){above, slope(at, x, z, (float)(SLOPE_SPAN / 2), 0.0f), slope(at, x, z, 0.0f, (float)(SLOPE_SPAN / 2))};
}

/* The ground under a root that no body gives a height. */
static INLINE double probed_level(Character *character, const Ground *ground, float leg_length) {
    GroundSamples *samples = &character->samples;
    Surroundings at = around(character, ground, 1.0f);
    float level = (float)(samples->level - at.y);
    float top = level + (float)HIGHEST_STEP * leg_length;
    float bottom = level - (float)(2 * DEEPEST_STEP) * leg_length;
    float found = probe(at, 0.0f, 0.0f, samples->active ? top : (float)SKY, samples->active ? bottom :
            (float)-SKY).height;
    return isfinite(found) ? at.y + found : samples->level;
}

/* A capsule climbs a stair at once. The trunk goes up the grade of the last few instead. */
static inline void set_level(GroundSamples *samples, double level, float travel, int32_t grounded, float leg_length,
        float seconds) {
    if (grounded) {
        float unexpected = (float)(level - samples->level - samples->grade * travel);
        samples->hover = clamp(samples->hover - unexpected, (float)-MOST_HOVER * leg_length, (float)MOST_HOVER *
                leg_length);
        if (travel > 0) {
            samples->grade = clamp(samples->grade + unexpected / (travel + (float)GRADE_SPAN * leg_length), -1.0f,
                    1.0f);
        }
    } else {
        samples->grade = 0.0f;
    }
    samples->hover = approach(samples->hover, 0.0f, (float)HOVER_HALF_LIFE, seconds);
    samples->level = level;
    samples->count = (samples->count + 1) & 16777215;
}

/* Measures them from another place. */
static inline void move_samples(GroundSamples *samples, double x, double y, double z) {
    Vec moved = (Vec){(float)(x - samples->x), (float)(y - samples->y), (float)(z - samples->z)};
    for (int index = 0; index < FOOT_SAMPLES; index++) {
        samples->feet[index].place = minus(samples->feet[index].place, moved);
        samples->feet[index].hit = samples->feet[index].hit - moved.y;
    }
    samples->x = x;
    samples->y = y;
    samples->z = z;
}

/* Sets the height of the last tick's root. With no ground there, it stays as high as it was. */
static inline void ground_root(Character *character, const Ground *ground, float leg_length) {
    Body *body = &character->body;
    GroundSamples *samples = &character->samples;
    Tick *now = &character->now;
    Tick *before = &character->before;
    int32_t follows = body->mode == FOLLOWED;
    if (!(follows || has_probes(ground))) {
        samples->active = 0;
        samples->hover = 0.0f;
        now->y = now->y + smooth_height(around(character, ground, 1.0f), 0.0f, 0.0f);
        return;
    }
    double level = follows ? body->y + coming_rise(character) : probed_level(character, ground, leg_length);
    int32_t steady = samples->active && !(character->following.airborne || character->landing_speed > 0);
    character->keeps_height = steady && character->skipped > 0;
    samples->airborne = character->following.airborne;
    double travel = hypot_double(now->x - before->x, now->z - before->z);
    double seconds = stride_seconds(character);
    set_level(samples, level, (float)travel, steady && (body->grounded || !follows), leg_length, (float)seconds);
    now->y = follows ? level : level + samples->hover;
    move_samples(samples, now->x, now->y, now->z);
    if (!steady) {
        forget_samples(samples);
    }
    samples->active = 1;
}

static INLINE int32_t is_turn(int32_t count, int32_t index, int32_t period) {
    return mod_float((float)(count - index + 0.5), (float)period) < 1;
}

/* How far the smoothed ground rises from the root to one of the places that a network is told of. */
static INLINE float site_rise(Surroundings at, int32_t site, float x, float z) {
    GroundSamples *samples = at.samples;
    if (!samples->active) {
        return smooth_height(at, x, z);
    }
    if (samples->airborne) {
        samples->hits[site] = 0.0f;
    } else if (is_turn(samples->count, site, SITES_IN_TURN)) {
        float level = (float)(samples->level - at.y);
        float reach = min_float((float)SITE_STEP + (float)SITE_SLOPE * hypot_float(x, z), (float)FURTHEST_REACH);
        float found = probe(at, x, z, level + reach, level - reach).height;
        samples->hits[site] = isfinite(found) ? found - level - samples->hover : 0.0f;
    }
    samples->rises[site] = approach(samples->rises[site], samples->hits[site], (float)SITE_HALF_LIFE, at.seconds);
    return samples->rises[site];
}

static inline void encode_ground(const Inputs *layout, int32_t moves, Trajectory *trajectory, Surroundings at, float
        heading, float *inputs) {
    float limit = layout->height_range;
    float along = cos_float(heading);
    float across = sin_float(heading);
    for (int move = 1, move_end = moves; move < move_end; move++) {
        float rise = site_rise(at, move - 1, trajectory->moves[move].x, trajectory->moves[move].y);
        inputs[layout->heights + move - 1] = limit * tanh_float(rise / limit);
    }
    for (int probe = 0, probe_end = layout->probes.count; probe < probe_end; probe++) {
        float side = ITEMS(Vec, layout->probes)[probe].x;
        float front = ITEMS(Vec, layout->probes)[probe].z;
        float rise = site_rise(at, moves - 1 + probe, side * along + front * across, front * along - side * across);
        inputs[layout->heights + moves - 1 + probe] = limit * tanh_float(rise / limit);
    }
}

/* The inputs that come from outside. `jump_seconds` is the layout's own outside a jump. */
static inline void encode_controls(const Inputs *layout, const Handling *handling, Trajectory *trajectory, double
        jump_seconds, Surroundings at, float *inputs) {
    int32_t moves = handling->moves;
    int32_t last = handling->stages;
    int32_t gaits = handling->gaits.count;
    float heading = (float)wrap(trajectory->root.headings[last]);
    float along = cos_float(heading);
    float across = sin_float(heading);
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
            inputs[layout->jump + mark] = away < 1 ? 0.5f + 0.5f * cos_float(away * (float)PI) : 0.0f;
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
    Tick *now = &character->now;
    const Inputs *layout = &model->inputs;
    now->x = trajectory->root.x;
    now->z = trajectory->root.z;
    int32_t own = character->body.mode == OWN_ROOT;
    now->heading = own ? trajectory->root.headings[model->handling.stages] : character->body.heading;
    ground_root(character, ground, model->skeleton.leg_length);
    encode_controls(layout, &model->handling, trajectory, character->jump_seconds, around(character, ground, 1.0f),
            inputs);
    for (int mark = 0, mark_end = layout->jump_marks; mark < mark_end; mark++) {
        inputs[layout->jump + mark] = inputs[layout->jump + mark] * character->following.jump_weight;
    }
    encode_feedback(model, &character->feedback, inputs);
}

/* At rest the feet are drawn to the stand, so that they cannot creep, and the phase to the nearer footfall.
 *
 * With a `pace` under 1, the stride goes on by only that share of a tick. */
static inline void feed_back(const Outputs *layout, Feedback *feedback, float *outputs, float pace, double seconds) {
    for (int index = 0, index_end = layout->standing_feet.count; index < index_end; index++) {
        float value = outputs[layout->feet + index];
        value = value + feedback->settling * (ITEMS(float, layout->standing_feet)[index] - value);
        value = value + (1 - pace) * (feedback->feet[index] - value);
        feedback->feet[index] = clamp(value, ITEMS(float, layout->lowest_feet)[index], ITEMS(float,
                layout->highest_feet)[index]);
    }
    if (layout->has_phase) {
        float standing = outputs[layout->standing];
        float angle = (float)(4 * PI * feedback->phase);
        float rate = positive(outputs[layout->phase_rate]) - layout->stand_pull * standing * standing *
                sin_float(angle);
        feedback->phase = mod_double(feedback->phase + rate * pace * seconds, 1);
    }
}

/* The slight motions that keep a stand alive, and vary a stride. They are too small to learn or to match. */
static inline void add_idle(const Outputs *layout, int32_t size, double seconds, float *outputs) {
    float standing = (outputs[layout->standing] * outputs[layout->standing] - (float)FAINTEST_IDLE) / (float)(1 -
            FAINTEST_IDLE);
    float striding = (1 - outputs[layout->standing] - (float)FAINTEST_IDLE) / (float)(1 - FAINTEST_IDLE);
    for (int motion = 0, motion_end = layout->idle_motions.count; motion < motion_end; motion++) {
        float weight = ITEMS(IdleMotion, layout->idle_motions)[motion].strides ? striding : standing;
        if (weight > 0) {
            float cycles = (float)mod_double(seconds / ITEMS(IdleMotion, layout->idle_motions)[motion].period +
                    ITEMS(IdleMotion, layout->idle_motions)[motion].phase, 1);
            float sway = weight * sin_float((float)(2 * PI) * cycles);
            for (int index = 0, index_end = size; index < index_end; index++) {
                outputs[layout->pose + index] = outputs[layout->pose + index] + sway * ITEMS(float,
                        layout->idle_poses)[motion * size + index];
            }
        }
    }
}

/* Exact however many turns have been made, and with no change of sign between them. */
static INLINE Quat from_heading(double heading) {
    return about_y((float)(2 * wrap(heading / 2)));
}

static INLINE Quat normalized(Quat q) {
    float x = q.x;
    float y = q.y;
    float z = q.z;
    float w = q.w;
    float by = 1 / sqrtf(x * x + y * y + z * z + w * w + (float)TINY);
    return (Quat){x * by, y * by, z * by, w * by};
}

static INLINE Vec plus(Vec a, Vec b) {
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

/* Zero under zero, and the value itself well above `width`, with no corner between. */
static INLINE float smooth_positive(float value, float width) {
    return value > 0 ? value * tanh_float(value / width) : 0.0f;
}

/* How far the network's own jump has lifted hips that are so high. The body has done that already. */
static INLINE float own_flight(const ControllerModel *model, Character *character, float hips) {
    Following *following = &character->following;
    double left = model->inputs.jump_seconds - character->jump_seconds;
    if (left <= 0) {
        following->hips = following->hips > 0 ? approach(following->hips, hips, (float)HIPS_HALF_LIFE, (float)DT) :
                hips;
        return 0.0f;
    }
    float above = smooth_positive(hips - following->hips, (float)SOFT_FLIGHT * model->skeleton.leg_length);
    return above * smoothstep((float)left, 0.0f, (float)(RECOVERY / 2));
}

static INLINE Vec raised(Vec a, float by) {
    return (Vec){a.x, a.y + by, a.z};
}

static INLINE Sole sole_of(const Leg *leg, Vec ankle, Quat foot) {
    Vec heel = plus(ankle, rotate(foot, leg->heel));
    Vec ball = plus(ankle, rotate(foot, leg->ball));
    return (Sole){raised(heel, -leg->heel_height), raised(ball, -leg->ball_height)};
}

static inline void translate(Joint *joints, int32_t count, Vec by) {
    for (int joint = 0, joint_end = count; joint < joint_end; joint++) {
        joints[joint].position = plus(joints[joint].position, by);
    }
}

/* Raises the whole pose, less its own `flight`, and tells the foot lock of longer strides, a fall and a landing. */
static inline void warp_pose(const LeggedSkeleton *skeleton, Character *character, float rise, float flight, Joint
        *joints) {
    Following *following = &character->following;
    Vec way = unit(following->velocity);
    float lowest = (float)INFINITY;
    for (int index = 0, index_end = skeleton->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        Sole sole = sole_of(leg, joints[leg->ankle].position, joints[leg->ankle].rotation);
        lowest = min_float(lowest, min_float(sole.heel.y, sole.ball.y));
    }
    float up = following->dip - following->reach * positive(lowest - flight);
    if (rise - flight != following->dip) {
        translate(joints, skeleton->parents.count, (Vec){0.0f, rise - flight - following->dip, 0.0f});
    }
    for (int index = 0, index_end = skeleton->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        float ahead = dot(minus(joints[leg->ankle].position, joints[leg->hip].position), way);
        float lift = up;
        if (following->flail > 0) {
            float cycles = (float)mod_double(FLAILING_RATE * character->idle_seconds + (float)index / 2, 1);
            lift = lift + following->flail * (float)FLAILING_LIFT * skeleton->leg_length * powf(sin_float((float)PI *
                    cycles), 2);
        }
        character->lock.feet[index].warp = raised(scaled(way, ahead * (following->stride - 1)), lift);
    }
}

/* The controller's own, from the last pose to this one. */
static INLINE double posed_seconds(Character *character) {
    return (character->skipped + 1) * character->tick_seconds;
}

static INLINE Vec girdle(const LeggedSkeleton *skeleton, int32_t first_leg, Joint *joints) {
    return lerp(joints[ITEMS(Leg, skeleton->legs)[first_leg].hip].position, joints[ITEMS(Leg, skeleton->legs)[first_leg
            + 1].hip].position, 0.5f);
}

static INLINE Vec level_back(const LeggedSkeleton *skeleton, Joint *joints) {
    Vec back = minus(girdle(skeleton, 2, joints), girdle(skeleton, 0, joints));
    return (Vec){back.x, 0.0f, back.z};
}

/* From axis times angle in radians. */
static INLINE Quat from_vector(Vec vector) {
    float angle = length(vector) + (float)TINY;
    float by = sin_float(angle / 2) / angle;
    return (Quat){vector.x * by, vector.y * by, vector.z * by, cos_float(angle / 2)};
}

static INLINE Vec back_centre(const LeggedSkeleton *skeleton, Joint *joints) {
    return lerp(girdle(skeleton, 0, joints), girdle(skeleton, 2, joints), 0.5f);
}

/* The rotation `b`, then `a`. */
static INLINE Quat multiply(Quat a, Quat b) {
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

/* Turns a range of joints about the point `old`, and takes that to `new`. */
static inline void turn_about(Joint *joints, int32_t first, int32_t stop, Quat turn, Vec old, Vec new) {
    for (int index = first, index_end = stop; index < index_end; index++) {
        Joint *joint = &joints[index];
        joint->position = plus(new, rotate(turn, minus(joint->position, old)));
        joint->rotation = multiply(turn, joint->rotation);
    }
}

/* The front, if `pitch` is positive, or else the hind. */
static INLINE Pitching raise_one_end(const LeggedSkeleton *skeleton, float pitch, Joint *joints) {
    Vec back = level_back(skeleton, joints);
    float x = back.x;
    float z = back.z;
    float run = max_float(hypot_float(x, z), (float)SHORTEST_BACK);
    Quat turn = from_vector((Vec){-z / run * pitch, 0.0f, x / run * pitch});
    Vec middle = back_centre(skeleton, joints);
    Vec lifted = raised(middle, 0.5f * run * abs_float(pitch));
    turn_about(joints, 0, skeleton->parents.count, turn, middle, lifted);
    return (Pitching){turn, middle, lifted};
}

/* The front goes up first, and comes down first. */
static inline void pitch_in_flight(const ControllerModel *model, Character *character, Joint *joints) {
    FootLock *lock = &character->lock;
    double push = model->inputs.push_seconds;
    double flight = model->inputs.jump_seconds - push - RECOVERY;
    /* a raw pose is never locked */
    if (model->skeleton.legs.count == 4 && flight > 0 && lock->begun) {
        float goal = (float)LEAP_PITCH * sin_float((float)(2 * PI) * clamp((float)((character->jump_seconds - push / 2)
                / (flight + push / 2)), 0.0f, 1.0f));
        lock->leap = approach(lock->leap, goal, (float)LEAP_HALF_LIFE, (float)posed_seconds(character));
        if (abs_float(lock->leap) > (float)LEAST_PITCH) {
            raise_one_end(&model->skeleton, lock->leap, joints);
        }
    }
}

/* With the foot that a stand has left furthest behind, if any is far. */
static inline void begin_shuffle(const LeggedSkeleton *skeleton, Character *character) {
    Steps *steps = &character->steps;
    float furthest = (float)STRAYED * skeleton->leg_length;
    for (int leg = 0, leg_end = skeleton->legs.count; leg < leg_end; leg++) {
        /* the network may yet take a step */
        if (character->before.contacts[leg] < (float)SURE && leg != steps->shuffling) {
            furthest = (float)(2 * STRAYED) * skeleton->leg_length;
        }
    }
    for (int leg = 0, leg_end = skeleton->legs.count; leg < leg_end; leg++) {
        LockedFoot *foot = &character->lock.feet[leg];
        float away = hypot_float(foot->shift.x, foot->shift.z) + (float)TWIST_RADIUS * skeleton->leg_length *
                abs_float(foot->twist);
        if (away > furthest) {
            furthest = away;
            steps->shuffling = leg;
            steps->shuffle = 1.0f;
        }
    }
}

/* How far the point that a foot rolls on moved between two soles. */
static INLINE Vec slide_of(Sole before, Sole after, float leg_length) {
    float on_ball = 0.5f + 0.5f * tanh_float((after.heel.y - after.ball.y) / ((float)ROLLING * leg_length));
    return lerp(minus(after.heel, before.heel), minus(after.ball, before.ball), on_ball);
}

static inline void note_events(Character *character, int32_t leg, float contact) {
    Steps *steps = &character->steps;
    int32_t bit = 1 << leg;
    if (contact > (float)LANDED && (steps->down & bit) == 0) {
        steps->down = steps->down | bit;
        character->landed = character->landed | bit;
    }
    if (contact < (float)LIFTED && (steps->down & bit) != 0) {
        steps->down = steps->down - bit;
        character->lifted = character->lifted | bit;
    }
}

/* On two legs: feeds back the front foot as planted, and the other as swinging past it. */
static inline void urge_stride(const ControllerModel *model, Character *character, Vec moved, float urge, float seconds)
        {
    float *feet = character->feedback.feet;
    Steps *steps = &character->steps;
    float size = model->skeleton.leg_length;
    Vec own = rotate(about_y((float)-character->trajectory.root.headings[model->handling.stages]), (Vec){moved.x, 0.0f,
            moved.z});
    Vec way = unit(own);
    int32_t ours = FOOT_VALUES * steps->support + BALL;
    int32_t other = FOOT_VALUES * (1 - steps->support) + BALL;
    float behind = (feet[other] - feet[ours]) * way.x + (feet[other + 2] - feet[ours + 2]) * way.z;
    if (behind > (urge > (float)FAINT_URGE ? (float)SPLIT * size : 0.0f)) {
        steps->support = 1 - steps->support;
    }
    Vec push = scaled(way, urge * min_float(length(own), (float)URGED_SPEED * sqrtf((float)GRAVITY * size) * seconds));
    for (int leg = 0; leg < 2; leg++) {
        int32_t at = FOOT_VALUES * leg;
        float planted = leg == steps->support ? 1.0f : 0.0f;
        for (int point = 0; point < 2; point++) {
            feet[at + BALL * point] = feet[at + BALL * point] + (1 - 2 * planted) * push.x;
            feet[at + BALL * point + 2] = feet[at + BALL * point + 2] + (1 - 2 * planted) * push.z;
        }
        Vec velocity = scaled(own, 2 * (1 - planted) / seconds);
        feet[at + VELOCITY] = feet[at + VELOCITY] + (float)URGING * urge * (velocity.x - feet[at + VELOCITY]);
        feet[at + VELOCITY + 2] = feet[at + VELOCITY + 2] + (float)URGING * urge * (velocity.z - feet[at + VELOCITY +
                2]);
        feet[at + CONTACT] = feet[at + CONTACT] + (float)URGING * urge * (planted - feet[at + CONTACT]);
    }
}

static inline void watch_stride(const ControllerModel *model, Character *character, Vec moved, float moving, int32_t
        held, float seconds) {
    Steps *steps = &character->steps;
    steps->glide = held || moving < 0.5f ? 0.0f : steps->glide + seconds;
    float froude = hypot_float(moved.x, moved.z) / seconds / sqrtf((float)GRAVITY * model->skeleton.leg_length);
    float longest = min_float((float)FLIGHT_SECONDS * (1 + froude), (float)LONGEST_FLIGHT);
    float overdue = steps->glide - (character->body.mode == OWN_ROOT ? (float)LONGEST_OWN_FLIGHT : longest);
    if (overdue > 0) {
        steps->urge = approach(steps->urge, min_float(1 + (float)URGE_GROWTH * overdue, (float)MOST_URGE),
                (float)URGE_HALF_LIFE, seconds);
    } else {
        steps->urge = approach(steps->urge, 0.0f, (float)EASING_HALF_LIFE, seconds);
    }
    steps->doubt = max_float(approach(steps->doubt, 0.0f, (float)TRUST_HALF_LIFE, seconds), min_float(steps->urge,
            1.0f));
    if (model->skeleton.legs.count == 2 && model->outputs.standing_feet.count > 0) {
        urge_stride(model, character, moved, steps->urge * moving, seconds);
    }
}

/* After the pose has been warped, and before the foot lock. */
static inline void decode_contacts(const ControllerModel *model, Character *character, float *outputs, Joint *joints) {
    const LeggedSkeleton *skeleton = &model->skeleton;
    Steps *steps = &character->steps;
    FootLock *lock = &character->lock;
    Tick *now = &character->now;
    float size = skeleton->leg_length;
    int32_t own = character->body.mode == OWN_ROOT;
    int32_t flies = character->following.airborne;
    float seconds = (float)stride_seconds(character);
    Vec moved = (Vec){(float)(now->x - lock->x), (float)(now->y - lock->y), (float)(now->z - lock->z)};
    float travel = hypot_float(moved.x, moved.z);
    float moving = 0.0f;
    int32_t held = 0;
    if (lock->begun && !(flies || (own && character->jump_seconds < model->inputs.jump_seconds))) {
        moving = smoothstep(travel / seconds / sqrtf((float)GRAVITY * size), (float)SLOWEST, (float)TRAVELLING);
    }
    if (steps->shuffle <= 0 && moving < 0.5f && !own) {
        begin_shuffle(skeleton, character);
    }
    steps->shuffle = positive(steps->shuffle - seconds / (float)SHUFFLE_SECONDS);
    float arc = sin_float((float)PI * steps->shuffle);
    for (int index = 0, index_end = skeleton->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        LockedFoot *foot = &lock->feet[index];
        float told = flies ? 0.0f : outputs[model->outputs.contact + FOOT_VALUES * index];
        Sole sole = sole_of(leg, plus(joints[leg->ankle].position, foot->warp), joints[leg->ankle].rotation);
        Vec slide = plus(slide_of((Sole){steps->heels[index], steps->balls[index]}, sole, size), moved);
        steps->heels[index] = sole.heel;
        steps->balls[index] = sole.ball;
        float slip = hypot_float(slide.x, slide.z) / (travel + (float)TINY);
        float seen = moving * (1 - smoothstep(slip, (float)PLANTED_SLIP, (float)FREE_SLIP));
        seen = seen * (1 - smoothstep((foot->lift + slide.y) / size / (1 + steps->doubt), (float)PLANTED_LIFT,
                (float)FREE_LIFT));
        if (!own) {
            told = told + (1 - moving) * (smoothstep(told, 0.0f, (float)SURE) - told);
        }
        if (arc > 0 && index == steps->shuffling) {
            told = told * positive(1 - 2 * arc);
            seen = 0.0f;
            foot->warp = raised(foot->warp, (float)SHUFFLE_LIFT * size * arc * arc);
        } else if (arc > 0 && !flies) {
            told = max_float(told, (1 - moving) * min_float((float)GRIPPING * (1 - steps->shuffle), 1.0f));
        }
        now->contacts[index] = max_float(told, own ? seen * steps->doubt : seen);
        /* though a hedged contact may not say so */
        int32_t swings = moving > 0 && slip > (float)SWINGING_SLIP && told < (float)LANDED;
        int32_t touches = foot->lift + foot->shift.y + slide.y < (float)TOUCHING * size;
        note_events(character, index, swings ? 0.0f : max_float(told, touches ? seen : min_float(seen, (float)LANDED)));
        int32_t slips = slip > (float)FREE_SLIP || hypot_float(foot->shift.x, foot->shift.z) > (float)(HOLDING * SLACK)
                * size;
        held = held || (now->contacts[index] > (float)SURE && !slips);
    }
    watch_stride(model, character, moved, moving, held, seconds);
}

/* The idle motions are added to the `outputs`. */
static inline void decode_tick(const ControllerModel *model, Character *character, float *outputs, Joint *joints) {
    const Outputs *layout = &model->outputs;
    double heading = character->trajectory.root.headings[model->handling.stages];
    feed_back(layout, &character->feedback, outputs, character->following.pace, stride_seconds(character));
    add_idle(layout, model->codec.size, character->idle_seconds, outputs);
    decode_pose(&model->skeleton, &model->codec, outputs, layout->pose, heading, joints);
    float flight = own_flight(model, character, joints[0].position.y);
    GroundSamples *samples = &character->samples;
    float rise = (float)(samples->active ? samples->level + samples->hover - character->now.y : 0.0);
    warp_pose(&model->skeleton, character, rise, character->body.mode == FOLLOWED ? flight : 0.0f, joints);
    pitch_in_flight(model, character, joints);
    decode_contacts(model, character, outputs, joints);
}

/* Measures what is remembered from the root's new place. */
static inline void follow_root(FootLock *lock, Surroundings at, int32_t legs) {
    Vec moved = scaled((Vec){(float)(at.x - lock->x), (float)(at.y - lock->y), (float)(at.z - lock->z)}, at.scale);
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

static inline void sample(GroundSample *sample, Surroundings at, Vec place, int32_t due, float leg_length, float
        further) {
    float level = (float)(at.samples->level - at.y);
    float x = sample->place.x;
    float shown = sample->place.y;
    float z = sample->place.z;
    if (due || !sample->fresh || hypot_float(place.x - x, place.z - z) > (float)MOVED * leg_length) {
        x = place.x;
        z = place.z;
        float up = max_float((float)HIGHEST_STEP * leg_length, (float)STAIR);
        float down = max_float((float)DEEPEST_STEP * leg_length, (float)STAIR);
        Hit hit = probe(at, x, z, level + up + further, level - down - further);
        shown = sample->fresh ? plane_height(sample, x, z) : level;
        sample->found = isfinite(hit.height);
        sample->hit = isfinite(hit.height) ? hit.height : level;
        sample->slope_x = hit.slope_x;
        sample->slope_z = hit.slope_z;
        sample->fresh = 1;
    }
    sample->place = (Vec){x, approach(shown, sample->found ? sample->hit : level, (float)SAMPLE_HALF_LIFE, at.seconds),
            z};
}

/* Under the heel and the toes of each of two feet, or the toes of each of four. */
static inline void sample_feet(const LeggedSkeleton *skeleton, FootLock *lock, Surroundings at, float *contacts, Joint
        *joints) {
    int32_t legs = skeleton->legs.count;
    for (int index = 0, index_end = min_int(FOOT_SAMPLES, 2 * legs); index < index_end; index++) {
        int32_t own = index < legs ? index : index - legs;
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[own];
        LockedFoot *foot = &lock->feet[own];
        Sole sole = sole_of(leg, plus(joints[leg->ankle].position, foot->warp), joints[leg->ankle].rotation);
        Vec place = sole.heel;
        float ahead = foot->stance.z;
        if (index < legs) {
            ahead = ahead + foot->toes;
            float ticks = lock->begun ? (1 - clamp(contacts[own], 0.0f, 1.0f)) * (float)LOOK_AHEAD / at.seconds : 0.0f;
            place = plus_scaled(sole.ball, minus(sole.ball, foot->ball), ticks);
        }
        place = plus(place, rotate(about_y(foot->yaw + foot->twist), (Vec){foot->stance.x, 0.0f, ahead}));
        int32_t due = is_turn(at.samples->count, REFRESH * index, REFRESH * FOOT_SAMPLES);
        /* The ends of a long body are that much further up or down a slope. */
        float further = legs > 2 ? (float)SITE_SLOPE * hypot_float(joints[leg->hip].position.x,
                joints[leg->hip].position.z) : 0.0f;
        sample(&at.samples->feet[index], at, plus(place, foot->shift), due, skeleton->leg_length, further);
    }
}

static INLINE Hit probe_along(Surroundings at, Vec landing, Vec way, int32_t index, float leg_length) {
    Vec place = plus_scaled(landing, way, (index - (float)(TREAD_PROBES - 1) / 2) * (float)TREAD_SPACING * leg_length);
    float level = (float)(at.samples->active ? at.samples->level - at.y : 0.0);
    Hit hit = probe(at, place.x, place.z, level + (float)HIGHEST_STEP * leg_length, level - (float)HIGHEST_STEP *
            leg_length);
    return at.samples->active || isfinite(hit.height) ? hit : (Hit){height(at, place.x, place.z), 0.0f, 0.0f};
}

/* Their height, for a foot that begins at a probe. One that is too steep to stand on may give no hit. */
static inline float edges_under(float *heights, int32_t first, float spacing) {
    float total = 0.0f;
    for (int index = first, index_end = first + FOOT_SPACES; index < index_end; index++) {
        float rise = abs_float(heights[index + 1] - heights[index]);
        total = total + (isfinite(rise) ? positive(rise - (float)EDGE_SLOPE * spacing) : spacing);
    }
    return total;
}

/* Sets how far before and past `landing` a foot may come down. */
static inline void find_tread(Swing *swing, Surroundings at, Vec landing, float leg_length, float *heights) {
    int32_t last = TREAD_PROBES - 1;
    float spacing = (float)TREAD_SPACING * leg_length;
    Vec way = swing->way;
    swing->earliest = (float)-INFINITY;
    swing->latest = (float)INFINITY;
    Hit near = probe_along(at, landing, way, 0, leg_length);
    Hit far = probe_along(at, landing, way, last, leg_length);
    float slope = ((near.slope_x + far.slope_x) * way.x + (near.slope_z + far.slope_z) * way.z) / 2;
    if (abs_float(far.height - near.height - slope * last * spacing) < (float)SMOOTH_HEIGHT * leg_length) {
        return;
    }
    heights[0] = near.height;
    heights[last] = far.height;
    for (int index = 1, index_end = last; index < index_end; index++) {
        heights[index] = probe_along(at, landing, way, index, leg_length).height;
    }
    int32_t best = 0;
    float least = (float)INFINITY;
    float middle = (float)(last - FOOT_SPACES) / 2;
    for (int first = 0, first_end = last - FOOT_SPACES + 1; first < first_end; first++) {
        float cost = edges_under(heights, first, spacing) + (float)DETOUR * abs_float(first - middle) * spacing;
        if (cost < least) {
            best = first;
            least = cost;
        }
    }
    for (int first = 0, first_end = last - FOOT_SPACES + 1; first < first_end; first++) {
        if (edges_under(heights, first, spacing) > least + (float)DETOUR * spacing) {
            if (first < best) {
                swing->earliest = (first + 1 - middle) * spacing;
            } else {
                swing->latest = min_float(swing->latest, (first - 1 - middle) * spacing);
            }
        }
    }
    float margin = min_float(spacing, (swing->latest - swing->earliest) / 2);
    swing->earliest = swing->earliest + margin;
    swing->latest = swing->latest - margin;
}

/* On two legs: sets the shift that the foot lock takes each swinging foot to. `heights` is room for the probes. */
static inline void aim_feet(const LeggedSkeleton *skeleton, Character *character, Surroundings at, Joint *joints, float
        *heights) {
    float most = (float)MOST_STEERED * skeleton->leg_length;
    for (int index = 0; index < 2; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        LockedFoot *foot = &character->lock.feet[index];
        Swing *swing = &character->swings[index];
        Vec ankle = plus(joints[leg->ankle].position, foot->warp);
        float contact = character->now.contacts[index];
        Vec velocity = (Vec){(ankle.x - foot->heel.x) / at.seconds, 0.0f, (ankle.z - foot->heel.z) / at.seconds};
        float speed = hypot_float(velocity.x, velocity.z);
        if (contact > (float)SWING_OVER || character->following.airborne) {
            swing->top_speed = 0.0f;
            swing->way = ZERO;
        } else if (contact < (float)SWINGING && speed > swing->top_speed) {
            swing->top_speed = speed;
            swing->way = ZERO;
        }
        float aim = 0.0f;
        if (swing->top_speed > (float)SLOWEST_SWING) {
            float share = min_float(speed / swing->top_speed, 1.0f);
            Vec left = scaled(velocity, (float)BRAKING_SECONDS * share * share);
            if (dot(swing->way, swing->way) > 0) {
                swing->gone = swing->gone + dot(velocity, swing->way) * at.seconds;
                float past = swing->gone + dot(left, swing->way);
                aim = clamp(clamp(past, swing->earliest, swing->latest) - past, -most, most);
                /* It aims further by what it still lacks, as the foot lock's spring is slow for a short swing. */
                aim = aim + clamp(aim - dot(foot->shift, swing->way), min_float(aim, 0.0f), max_float(aim, 0.0f));
            } else if ((float)(SLOWEST_SWING / 2) < speed && speed < (float)SLOWING * swing->top_speed) {
                swing->way = scaled(velocity, 1 / speed);
                swing->gone = -hypot_float(left.x, left.z);
                Vec middle = plus(ankle, rotate(about_y(foot->yaw), (Vec){0.0f, 0.0f, (float)FOOT_MIDDLE *
                        leg->ball.z}));
                find_tread(swing, at, plus(middle, left), skeleton->leg_length, heights);
            }
        }
        foot->aim_x = aim * swing->way.x;
        foot->aim_z = aim * swing->way.z;
    }
}

static INLINE float girdle_yaw(const LeggedSkeleton *skeleton, int32_t first_leg, Joint *joints) {
    Vec left = minus(joints[ITEMS(Leg, skeleton->legs)[first_leg].hip].position, joints[ITEMS(Leg,
            skeleton->legs)[first_leg + 1].hip].position);
    return atan2_float(-left.z, left.x);
}

static inline int32_t subtree_stop(const LeggedSkeleton *skeleton, int32_t joint) {
    int32_t stop = joint + 1;
    while (stop < skeleton->parents.count && ITEMS(int32_t, skeleton->parents)[stop] >= joint) {
        stop = stop + 1;
    }
    return stop;
}

/* How many, from the front legs' girdle down, carry no hind leg. */
static inline int32_t spine_joints(const LeggedSkeleton *skeleton) {
    int32_t count = 0;
    int32_t joint = ITEMS(Leg, skeleton->legs)[2].girdle;
    int32_t hind = ITEMS(Leg, skeleton->legs)[0].hip;
    while (joint > 0 && !(joint <= hind && hind < subtree_stop(skeleton, joint))) {
        count = count + 1;
        joint = ITEMS(int32_t, skeleton->parents)[joint];
    }
    return count;
}

static INLINE Vec cross(Vec a, Vec b) {
    float ax = a.x;
    float ay = a.y;
    float az = a.z;
    float bx = b.x;
    float by = b.y;
    float bz = b.z;
    return (Vec){ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx};
}

/* The shortest turn from direction `a` to direction `b`; of any length, and opposite ones too. */
static INLINE Quat between(Vec a, Vec b) {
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

/* By what the pose lacks, as captured animals do some of it. The back's line and the feet stay as they are. */
static inline void bend_into_turn(const LeggedSkeleton *skeleton, Character *character, Workspace *work) {
    Joint *joints = ITEMS(Joint, work->source);
    if (skeleton->legs.count != 4) {
        return;
    }
    float wanted = clamp((float)((float)BEND_SECONDS * character->trajectory.moves[0].z * character->tempo),
            (float)-MOST_BEND, (float)MOST_BEND);
    float lacking = (float)(wanted - wrap(girdle_yaw(skeleton, 2, joints) - girdle_yaw(skeleton, 0, joints)));
    wanted = clamp(lacking, min_float(wanted, 0.0f), max_float(wanted, 0.0f));
    character->back_bend = approach(character->back_bend, wanted, (float)BEND_HALF_LIFE,
            (float)posed_seconds(character));
    int32_t count = abs_float(character->back_bend) > (float)LEAST_PITCH ? spine_joints(skeleton) : 0;
    if (count > 0) {
        Vec line = level_back(skeleton, joints);
        Vec middle = back_centre(skeleton, joints);
        int32_t joint = ITEMS(Leg, skeleton->legs)[2].girdle;
        Quat turn = about_y(character->back_bend / count);
        for (int index = 0; index < 4; index++) {
            work->ankles[index] = joints[ITEMS(Leg, skeleton->legs)[index].ankle].position;
        }
        for (int _ = 0, __end = count; _ < __end; _++) {
            Vec pivot = joints[joint].position;
            turn_about(joints, joint, subtree_stop(skeleton, joint), turn, pivot, pivot);
            joint = ITEMS(int32_t, skeleton->parents)[joint];
        }
        turn = between(level_back(skeleton, joints), line);
        turn_about(joints, 0, skeleton->parents.count, turn, back_centre(skeleton, joints), middle);
        /* the foot lock takes them back */
        for (int index = 0; index < 4; index++) {
            LockedFoot *foot = &character->lock.feet[index];
            foot->warp = plus(foot->warp, minus(work->ankles[index], joints[ITEMS(Leg,
                    skeleton->legs)[index].ankle].position));
        }
    }
}

static INLINE Quat inverse(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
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

/* A level back is as low as its downhill legs need, so the uphill end is raised. The feet stay where they are. */
static inline void pitch_to_ground(const LeggedSkeleton *skeleton, FootLock *lock, Surroundings at, Joint *joints) {
    if (skeleton->legs.count != 4) {
        return;
    }
    float rise = 0.0f;
    for (int index = 0; index < 4; index++) {
        Vec hip = joints[ITEMS(Leg, skeleton->legs)[index].hip].position;
        rise = rise + (index < 2 ? -0.5f : 0.5f) * height(at, hip.x, hip.z);
    }
    Vec back = minus(girdle(skeleton, 2, joints), girdle(skeleton, 0, joints));
    float run = hypot_float(back.x, back.z);
    float slope = at.samples->airborne ? 0.0f : clamp(atan2_float(rise, run), (float)-STEEPEST_BACK,
            (float)STEEPEST_BACK);
    if (!lock->begun) {
        lock->wanted_pitch = (float)PITCH_SHARE * slope;
        lock->pitch = (float)PITCH_SHARE * slope;
    }
    lock->wanted_pitch = approach(lock->wanted_pitch, (float)PITCH_SHARE * slope, (float)PITCH_HALF_LIFE, at.seconds);
    lock->pitch = approach(lock->pitch, lock->wanted_pitch, (float)PITCH_HALF_LIFE, at.seconds);
    Pitching value1 = raise_one_end(skeleton, lock->pitch, joints);
    Quat turn = value1.turn;
    Vec old = value1.old;
    Vec new = value1.new;
    /* even on level ground, as the IK moves the knees a little, and they would jump as it set in */
    for (int index = 0; index < 4; index++) {
        Vec ankle = joints[ITEMS(Leg, skeleton->legs)[index].ankle].position;
        Vec before = plus(old, rotate(inverse(turn), minus(ankle, new)));
        two_bone_ik(joints, &ITEMS(Leg, skeleton->legs)[index], minus(before, ankle), inverse(turn), skeleton->give);
    }
}

/* The velocity, a tick on, of a critically damped spring that takes an offset to zero. */
static INLINE float released(float offset, float velocity, float seconds) {
    float left = decay((float)RELEASE_HALF_LIFE, seconds);
    return left * left * velocity - (1 - left) * (1 - left) * offset / seconds;
}

/* The turn that undoes the twisting of a foot that is down flat. */
static inline Quat untwist(LockedFoot *foot, Quat rotation, float firm, float seconds) {
    float x = rotation.x;
    float y = rotation.y;
    float z = rotation.z;
    float w = rotation.w;
    float yaw = atan2_float(2 * (w * y - x * z), 1 - 2 * (y * y + z * z));
    float upright = 1 - 2 * (x * x + z * z);
    float turning = (float)(wrap(yaw - foot->yaw) / seconds);
    float loose = released(foot->twist, foot->twist_rate, seconds);
    float held = firm * clamp((upright - (float)PITCHED) / (float)(LEVEL - PITCHED), 0.0f, 1.0f);
    foot->twist_rate = flush_to_zero(loose - held * (loose + turning));
    foot->twist = flush_to_zero(clamp(foot->twist + foot->twist_rate * seconds, (float)-MOST_TWIST, (float)MOST_TWIST));
    foot->yaw = yaw;
    return about_y(foot->twist);
}

static INLINE Vec normal(Surroundings at, float x, float z) {
    if (at.samples->active) {
        GroundSample *sample = nearest_sample(at.samples, x / at.scale, z / at.scale);
        return unit((Vec){-sample->slope_x, 1.0f, -sample->slope_z});
    }
    return unit((Vec){-slope(at, x, z, (float)(SLOPE_SPAN / 2), 0.0f), 1.0f, -slope(at, x, z, 0.0f, (float)(SLOPE_SPAN /
            2))});
}

static INLINE Quat align_to_slope(LockedFoot *foot, Surroundings at, Vec midfoot, float tilting) {
    Vec up = normal(at, midfoot.x + foot->shift.x, midfoot.z + foot->shift.z);
    float within = tilting / max_float(hypot_float(up.x, up.z) / (float)STEEPEST_TILT, 1.0f);
    foot->tilt_x = approach(foot->tilt_x, up.z * within, (float)TILT_HALF_LIFE, at.seconds);
    foot->tilt_z = approach(foot->tilt_z, -up.x * within, (float)TILT_HALF_LIFE, at.seconds);
    return from_vector((Vec){foot->tilt_x, 0.0f, foot->tilt_z});
}

static INLINE float closing_speed(float gap, float half_life, float seconds) {
    return gap * ((1 - decay(half_life, seconds)) / seconds);
}

/* Moves on the offset that undoes a foot's slide, sets it on the ground, and keeps it clear in its swing. */
static inline void contact_update(LockedFoot *foot, const LeggedSkeleton *skeleton, Surroundings at, Sole sole, float
        firm) {
    Vec sliding = scaled(slide_of((Sole){foot->heel, foot->ball}, sole, skeleton->leg_length), 1 / at.seconds);
    float speed = hypot_float(sliding.x, sliding.z);
    firm = firm * (1 - (1 - firm) * tanh_float(speed / (float)SKIDDING_SPEED));
    float gripping = hypot_float(foot->velocity.x, foot->velocity.z) + (float)MOST_GRIP * at.seconds;
    firm = min_float(firm, gripping / (speed + (float)TINY));
    float x = foot->shift.x;
    float y = foot->shift.y;
    float z = foot->shift.z;
    float rate_x = (1 - firm) * released(x - foot->aim_x, foot->velocity.x, at.seconds) - firm * sliding.x;
    float rate_z = (1 - firm) * released(z - foot->aim_z, foot->velocity.z, at.seconds) - firm * sliding.z;
    x = x + rate_x * at.seconds;
    z = z + rate_z * at.seconds;
    float stretch = max_float(hypot_float(x, z) / ((float)SLACK * skeleton->leg_length), 1.0f);
    x = x / stretch;
    z = z / stretch;
    Vec heel = sole.heel;
    Vec ball = sole.ball;
    float lift = min_float(heel.y - height(at, heel.x + x, heel.z + z), ball.y - height(at, ball.x + x, ball.z + z));
    Vec ahead = plus_scaled(ball, (Vec){sliding.x, positive(sliding.y), sliding.z}, (float)STAIR_FORESIGHT);
    float coming = ahead.y - height(at, ahead.x + x, ahead.z + z);
    float wanted = skeleton->clearance * tanh_float(speed / (float)CLEARING_SPEED);
    float clearing = released(y, foot->velocity.y, at.seconds);
    clearing = clearing + closing_speed(positive(wanted - min_float(lift, coming) - y), (float)CLEARING_HALF_LIFE,
            at.seconds);
    float rate_y = (1 - firm) * clearing - firm * closing_speed(lift + y, (float)GROUNDING_HALF_LIFE, at.seconds);
    /* A foot that is about to hit the ground is braked over a few ticks; stopped at once, its knee would snap. */
    float descent = min_float(foot->heel.y, foot->ball.y) - min_float(heel.y, ball.y) + (float)STEEPEST_TILT * speed *
            at.seconds;
    /* a riser is no fall */
    float falling = positive(positive(min_float(foot->lift - lift, descent)) / at.seconds - rate_y);
    float foreseen = positive((float)FORESIGHT * falling - (lift + y + rate_y * at.seconds));
    rate_y = rate_y + closing_speed(foreseen, (float)BRAKING_HALF_LIFE, at.seconds);
    y = max_float(y + rate_y * at.seconds, -lift - (float)GIVE * skeleton->leg_length);
    foot->shift = (Vec){flush_to_zero(x), flush_to_zero(y), flush_to_zero(z)};
    foot->velocity = (Vec){flush_to_zero(rate_x), flush_to_zero(rate_y), flush_to_zero(rate_z)};
    foot->heel = heel;
    foot->ball = ball;
    foot->lift = lift;
}

/* How far the hip must sink for the ankle to move by `shift` on no more than `easy` of the leg's reserve. */
static INLINE float shortfall_of(Vec hip, Vec knee, Vec ankle, Vec shift, float easy) {
    Vec span = minus(ankle, hip);
    Vec value1 = plus(span, shift);
    float x = value1.x;
    float y = value1.y;
    float z = value1.z;
    float now = length(span);
    float reach = now + easy * (length(minus(knee, hip)) + length(minus(ankle, knee)) - now);
    return positive(-y - sqrtf(max_float(reach * reach - x * x - z * z, (float)LEAST_DROP * reach * reach)));
}

/* From the right shin to the left one where they are nearest, so far towards the last pose, or away from it. */
static inline Vec shin_gap_ahead(const LeggedSkeleton *skeleton, FootLock *lock, Joint *joints, float back) {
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
static inline void avoid_shins(const LeggedSkeleton *skeleton, float gap, FootLock *lock, Joint *joints, float seconds)
        {
    Vec last = shin_gap_ahead(skeleton, lock, joints, 0.0f);
    Vec nearest = last;
    for (int look = 1; look < 3; look++) {
        Vec later = shin_gap_ahead(skeleton, lock, joints, (float)(-look * SHIN_FORESIGHT) / seconds);
        Vec passing = minus(later, last);
        Vec miss = plus_scaled(last, passing, clamp(-dot(last, passing) / (dot(passing, passing) + 1e-12f), 0.0f,
                1.0f));
        if (dot(miss, miss) < dot(nearest, nearest)) {
            nearest = miss;
        }
        last = later;
    }
    float overlap = lock->begun ? positive(gap - length(nearest)) : 0.0f;
    float by = (1 - decay((float)AVOIDANCE_HALF_LIFE, seconds)) * overlap / (hypot_float(nearest.x, nearest.z) +
            (float)SOFTENING * gap);
    for (int side = 0; side < 2; side++) {
        LockedFoot *foot = &lock->feet[side];
        Vec push = scaled((Vec){nearest.x, 0.0f, nearest.z}, side == 0 ? by : -by);
        foot->velocity = plus_scaled(foot->velocity, push, 1 / seconds);
        foot->shift = plus_scaled(foot->shift, push, (float)YIELDING);
        foot->knee = joints[ITEMS(Leg, skeleton->legs)[side].knee].position;
        foot->ankle = joints[ITEMS(Leg, skeleton->legs)[side].ankle].position;
    }
}

/* Bends the legs in place, and lowers its body if they would not reach. Feet take `tilting` of a slope. */
static inline void lock_feet(const LeggedSkeleton *skeleton, float shin_gap, FootLock *lock, Surroundings at, float
        *contacts, Joint *joints, float tilting) {
    int32_t legs = skeleton->legs.count;
    float shortfall = 0.0f;
    follow_root(lock, at, legs);
    for (int index = 0, index_end = legs; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, skeleton->legs)[index];
        LockedFoot *foot = &lock->feet[index];
        Vec ankle = plus(joints[leg->ankle].position, foot->warp);
        Quat rotation = joints[leg->ankle].rotation;
        float firm = clamp((contacts[index] - (float)FREE_CONTACT) * (float)FIRMING, 0.0f, 1.0f);
        Quat turn = untwist(foot, rotation, lock->begun ? firm : 0.0f, at.seconds);
        if (!is_level(at.ground)) {
            Vec midfoot = plus(ankle, rotate(rotation, (Vec){0.0f, 0.0f, (float)MIDFOOT * skeleton->leg_length}));
            Quat slope = align_to_slope(foot, at, midfoot, tilting);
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
            Vec shift = plus(foot->warp, foot->shift);
            float needed = shortfall_of(hip, knee, joints[leg->ankle].position, shift, skeleton->easy);
            shortfall = max_float(shortfall, firm * min_float(needed, (float)MOST_SINKING * skeleton->leg_length +
                    positive(-shift.y)));
        }
    }
    float half_life = (float)(-shortfall < lock->wanted_rise ? SINKING_HALF_LIFE : RISING_HALF_LIFE);
    lock->wanted_rise = approach(lock->wanted_rise, -shortfall, half_life, at.seconds);
    lock->rise = approach(lock->rise, lock->wanted_rise, (float)SINKING_HALF_LIFE, at.seconds);
    for (int index = 0, index_end = legs; index < index_end; index++) {
        LockedFoot *foot = &lock->feet[index];
        two_bone_ik(joints, &ITEMS(Leg, skeleton->legs)[index], raised(plus(foot->warp, foot->shift), -lock->rise),
                foot->turn, skeleton->give);
    }
    if (shin_gap > 0 && legs == 2) {
        avoid_shins(skeleton, shin_gap, lock, joints, at.seconds);
    }
    if (lock->rise != 0) {
        translate(joints, skeleton->parents.count, (Vec){0.0f, lock->rise, 0.0f});
    }
    lock->begun = 1;
}

static inline void lock_tick(const LeggedSkeleton *skeleton, float shin_gap, Character *character, const Ground *ground,
        Workspace *work) {
    Surroundings at = around(character, ground, 1.0f);
    float *contacts = character->now.contacts;
    Joint *joints = ITEMS(Joint, work->source);
    if (!is_level(ground)) {
        follow_root(&character->lock, at, skeleton->legs.count);
        if (at.samples->active && !at.samples->airborne) {
            sample_feet(skeleton, &character->lock, at, contacts, joints);
        }
        if (skeleton->legs.count == 2 && character->lock.begun) {
            aim_feet(skeleton, character, at, joints, work->profile);
        }
    }
    bend_into_turn(skeleton, character, work);
    pitch_to_ground(skeleton, &character->lock, at, joints);
    lock_feet(skeleton, shin_gap, &character->lock, at, contacts, joints, 1.0f);
}

static inline void copy_pose(Joint *source, Joint *target, int32_t count) {
    for (int index = 0, index_end = count; index < index_end; index++) {
        Joint *old = &source[index];
        Joint *new = &target[index];
        new->position = old->position;
        new->rotation = old->rotation;
    }
}

/* Of the body's own motion. A joint that the source lacks goes with its parent. */
static inline void copy_joints(const Retargeting *fit, Workspace *work, Joint *joints) {
    for (int joint = 0, joint_end = fit->sources.count; joint < joint_end; joint++) {
        Joint *source = &ITEMS(Joint, work->source)[ITEMS(int32_t, fit->sources)[joint]];
        joints[joint].position = source->position;
        joints[joint].rotation = source->rotation;
        if (joint > 0 && ITEMS(int32_t, fit->sources)[joint] == ITEMS(int32_t, fit->sources)[ITEMS(int32_t,
                fit->body.parents)[joint]]) {
            joints[joint].position = plus(source->position, rotate(source->rotation, ITEMS(Vec,
                    fit->body.offsets)[joint]));
        }
    }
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
        float under = level_height(at);
        if (!level) {
            under = height(at, origin.x + dot(across, point->offset), origin.z + dot(ahead, point->offset));
        }
        float above = origin.y + dot(up, point->offset) - under;
        lowest = min_float(lowest, above);
    }
    return lowest;
}

/* How far a foot must rise for its skin to be out of the ground. */
static INLINE float sole_depth(const Retargeting *fit, int32_t leg, Joint *joints, Surroundings at) {
    float lowest = hull_height(fit, ITEMS(LegFit, fit->legs)[leg].sole, ITEMS(LegFit, fit->legs)[leg].sole_stop, joints,
            at);
    return smooth_positive(-lowest, (float)SOFT * fit->body.leg_length);
}

/* Takes the ankles to where they are to go, and raises the body. */
static inline void reach(const LeggedSkeleton *body, Workspace *work, Joint *joints, float rise) {
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        Vec shift = minus(work->ankles[index], joints[leg->ankle].position);
        two_bone_ik(joints, leg, raised(shift, -rise), IDENTITY, body->give);
    }
    if (rise != 0) {
        translate(joints, body->parents.count, (Vec){0.0f, rise, 0.0f});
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

static INLINE float knee_angle(Vec thigh, Vec shin) {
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
    float span = sqrtf(positive(dot(thigh, thigh) + dot(shin, shin) + 2 * length(thigh) * length(shin) *
            cos_float(angle)));
    Quat girdle = source[theirs->girdle].rotation;
    Quat swing = between(rotate(girdle, plus(their_thigh, their_shin)), minus(ankle, hip));
    return scaled(rotate(multiply(swing, girdle), unit(plus(thigh, shin))), span);
}

/* Turns the body's joints as the source's are, with the arms spread, and puts the hips at the origin. */
static inline void copy_rotations(const Retargeting *fit, Workspace *work, Joint *joints) {
    const LeggedSkeleton *body = &fit->body;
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
static inline void pitch_back(const LeggedSkeleton *body, Workspace *work, Joint *joints) {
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
static inline void place_hips(const Retargeting *fit, Workspace *work, Joint *joints) {
    const LeggedSkeleton *body = &fit->body;
    Vec shift = ZERO;
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        const Leg *leg = &ITEMS(Leg, body->legs)[index];
        Vec apart = minus(ITEMS(Joint, work->source)[ITEMS(Leg, fit->source.legs)[index].hip].position,
                joints[leg->hip].position);
        float below = work->ankles[index].y - joints[leg->ankle].position.y;
        shift = plus_scaled(shift, (Vec){apart.x, below, apart.z}, (float)1 / body->legs.count);
    }
    translate(joints, body->parents.count, shift);
}

/* The body sinks until its legs reach, short of its belly touching. */
static inline float pelvis_rise(const Retargeting *fit, Workspace *work, Joint *joints, Surroundings at) {
    const LeggedSkeleton *body = &fit->body;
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
            float angle = (float)STIFFEST_TOE * tanh_float(atan2_float(-up.z, abs_float(up.y)) / (float)STIFFEST_TOE);
            angle = angle * exp_float(-lift / ((float)TOE_LIFT * body->leg_length));
            turn = multiply(foot, (Quat){-sin_float(angle / 2), 0.0f, 0.0f, cos_float(angle / 2)});
        }
        for (int joint = leg->toe, joint_end = leg->toe_stop; joint < joint_end; joint++) {
            joints[joint].rotation = turn;
        }
        forward_kinematics(body, joints, leg->toe, leg->toe_stop);
    }
}

static inline void bend_toes(const LeggedSkeleton *body, Workspace *work, Joint *joints) {
    for (int index = 0, index_end = body->legs.count; index < index_end; index++) {
        bend_toe(body, joints, &ITEMS(Leg, body->legs)[index], work->grounds[index]);
    }
}

/* From the workspace's `source`, which is overwritten, to the body's `joints`. `at` has the rig's scale. */
static inline void retarget(const Retargeting *fit, Workspace *work, Joint *joints, Surroundings at) {
    const LeggedSkeleton *body = &fit->body;
    int32_t legs = fit->legs.count;
    if (at.scale != 1) {
        for (int joint = 0, joint_end = work->source.count; joint < joint_end; joint++) {
            ITEMS(Joint, work->source)[joint].position = scaled(ITEMS(Joint, work->source)[joint].position, at.scale);
        }
    }
    if (fit->own_motion) {
        copy_joints(fit, work, joints);
        for (int index = 0, index_end = legs; index < index_end; index++) {
            Vec ankle = joints[ITEMS(Leg, body->legs)[index].ankle].position;
            work->ankles[index] = raised(ankle, sole_depth(fit, index, joints, at));
        }
        if (legs > 0) {
            reach(body, work, joints, 0.0f);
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
    copy_rotations(fit, work, joints);
    if (legs == 4) {
        pitch_back(body, work, joints);
    }
    place_hips(fit, work, joints);
    reach(body, work, joints, pelvis_rise(fit, work, joints, at));
    bend_toes(body, work, joints);
    for (int index = 0, index_end = legs; index < index_end; index++) {
        float depth = sole_depth(fit, index, joints, at);
        /* by a stretched leg */
        float unreached = positive(joints[ITEMS(Leg, body->legs)[index].ankle].position.y - work->ankles[index].y);
        work->ankles[index] = raised(work->ankles[index], depth + min_float(unreached, 4 * depth));
        /* so that the toes stay as bent */
        work->grounds[index] = work->grounds[index] + depth;
    }
    /* soft IK also stops a little short at first */
    reach(body, work, joints, 0.0f);
    bend_toes(body, work, joints);
}

/* On four legs the spine carries legs, and only the neck turns. */
static INLINE int32_t has_trunk(const RigModel *rig) {
    return rig->links.count > 0 && ITEMS(Link, rig->links)[0].trunk_share > 0;
}

static INLINE Bend bend_towards(Vec direction, float heading) {
    float x = direction.x;
    float y = direction.y;
    float z = direction.z;
    return (Bend){(float)wrap(atan2_float(x, z) - heading), atan2_float(-y, hypot_float(x, z))};
}

/* That which the pose has already. */
static INLINE Bend head_bend(const RigModel *rig, Joint *joints, float heading) {
    return bend_towards(rotate(joints[ITEMS(Link, rig->links)[rig->links.count - 1].joint].rotation, (Vec){0.0f, 0.0f,
            1.0f}), heading);
}

/* The head gets both. Each joint is pitched about the left of the `heading`, and then yawed. */
static inline void bend_spine(const RigModel *rig, Joint *joints, float heading, Bend trunk, Bend neck) {
    Quat turn = IDENTITY;
    Vec old = ZERO;
    Vec new = ZERO;
    float yaw = 0.0f;
    float pitch = 0.0f;
    float left_x = cos_float(heading);
    float left_z = -sin_float(heading);
    for (int index = 0, index_end = rig->links.count; index < index_end; index++) {
        const Link *link = &ITEMS(Link, rig->links)[index];
        Vec pivot = joints[link->joint].position;
        Vec value1 = plus(new, rotate(turn, minus(pivot, old)));
        old = pivot;
        new = value1;
        yaw = yaw + (link->trunk_share * trunk.yaw + link->neck_share * neck.yaw);
        pitch = pitch + (link->trunk_share * trunk.pitch + link->neck_share * neck.pitch);
        turn = multiply(about_y(yaw), (Quat){left_x * sin_float(pitch / 2), 0.0f, left_z * sin_float(pitch / 2),
                cos_float(pitch / 2)});
        int32_t skip = link->stop;
        int32_t resume = link->stop;
        if (index + 1 < rig->links.count) {
            skip = ITEMS(Link, rig->links)[index + 1].joint;
            resume = ITEMS(Link, rig->links)[index + 1].stop;
        }
        turn_about(joints, link->joint, skip, turn, old, new);
        turn_about(joints, resume, link->stop, turn, old, new);
    }
}

/* An animal's head also leads a turn, and stays steadier than its back. */
static inline void bend_to_body(const RigModel *rig, Character *character, Figure *figure) {
    float twist = character->following.twist;
    double heading = character->now.heading;
    float stoop = (float)((float)STOOP * character->following.dip * rig->scale / rig->retargeting.source.leg_length);
    /* not when raw */
    if (rig->links.count > 0 && !has_trunk(rig) && figure->begun && character->lock.begun) {
        float seconds = (float)posed_seconds(character);
        float lead = clamp((float)(LEAD * wrap(heading - character->before.heading) / seconds), (float)-MOST_LEAD,
                (float)MOST_LEAD);
        Bend own = head_bend(rig, ITEMS(Joint, figure->now), (float)wrap(heading));
        /* as captured animals do some of it already */
        float lacking = lead - own.yaw;
        lead = clamp(lacking, min_float(lead, 0.0f), max_float(lead, 0.0f));
        figure->wanted_lead = approach(figure->wanted_lead, lead, (float)NECK_HALF_LIFE, seconds);
        figure->lead = approach(figure->lead, figure->wanted_lead, (float)NECK_HALF_LIFE, seconds);
    }
    float nod = (float)STEADYING * character->lock.pitch - 0.5f * stoop;
    if (abs_float(twist) + stoop + abs_float(figure->lead) + abs_float(nod) > (float)LEAST_BEND) {
        float trunk = has_trunk(rig) ? (float)TRUNK_TWIST * twist : 0.0f;
        bend_spine(rig, ITEMS(Joint, figure->now), (float)wrap(heading), (Bend){trunk, stoop}, (Bend){twist - trunk +
                figure->lead, nod});
    }
}

/* To a point, from the nearest place between the origin and `end`. */
static INLINE Vec from_segment(Vec point, Vec end) {
    return plus_scaled(point, end, -clamp(dot(point, end) / (dot(end, end) + (float)TINY), 0.0f, 1.0f));
}

/* In clearances. The thigh is a capsule, whose circle is taken as a series that has no steep edge. */
static INLINE float depth_in_thigh(const ArmFit *arm, const Leg *leg, Joint *joints, Vec point, Vec outwards) {
    Vec hip = joints[leg->hip].position;
    Vec away = scaled(from_segment(minus(point, hip), minus(joints[leg->knee].position, hip)), 1 / arm->clearance);
    float out = dot(away, outwards);
    float past = dot(away, away) - out * out;
    return 1 - past / 2 - past * past / 8 - out;
}

/* Each arm swings out at its shoulder, and only ever outwards, so that no hand flips to the other side. */
static inline void clear_hands(const Retargeting *fit, Figure *figure, float seconds) {
    Joint *joints = ITEMS(Joint, figure->now);
    for (int index = 0, index_end = min_int(min_int(fit->arms.count, fit->body.legs.count), 2); index < index_end;
            index++) {
        const ArmFit *arm = &ITEMS(ArmFit, fit->arms)[index];
        const Leg *leg = &ITEMS(Leg, fit->body.legs)[index];
        ArmPush *push = &figure->arms[index];
        if (arm->clearance > 0) {
            Vec outwards = rotate(joints[leg->girdle].rotation, (Vec){(float)(1.0 - 2 * index), 0.0f, 0.0f});
            Vec palm = rotate(joints[arm->wrist].rotation, arm->palm);
            Vec shoulder = joints[arm->upper].position;
            Vec middle = plus(joints[arm->wrist].position, palm);
            float depth = depth_in_thigh(arm, leg, joints, middle, outwards);
            depth = max_float(depth, depth_in_thigh(arm, leg, joints, plus(middle, palm), outwards));
            if (!figure->begun) {
                push->held = clamp(depth, 0.0f, (float)MOST_PUSH);
                push->wanted = push->held;
                push->now = push->held;
            }
            push->held = max_float(min_float(depth, (float)MOST_PUSH), approach(push->held, 0.0f, (float)HOLD_HALF_LIFE,
                    seconds));
            push->wanted = approach(push->wanted, push->held, (float)PUSH_HALF_LIFE, seconds);
            push->now = approach(push->now, push->wanted, (float)PUSH_HALF_LIFE, seconds);
            if (push->now > (float)LEAST_PUSH) {
                Vec reach = minus(plus(middle, palm), shoulder);
                Quat turn = between(reach, plus_scaled(reach, outwards, push->now * arm->clearance));
                turn_about(joints, arm->upper, arm->upper_stop, turn, shoulder, shoulder);
            }
        }
    }
}

static inline void clear_offsets(ActionState *state, int32_t count) {
    for (int index = 0, index_end = count; index < index_end; index++) {
        Offset *offset = &ITEMS(Offset, state->offsets)[index];
        offset->turn = ZERO;
        offset->turn_rate = ZERO;
        offset->move = ZERO;
        offset->move_rate = ZERO;
    }
}

/* 1 in a stand, and 0 while the controller needs the legs. */
static INLINE float free_legs(const LeggedSkeleton *body, Character *character, float hips, float scale, float seconds)
        {
    Tick *before = &character->before;
    Tick *now = &character->now;
    Command *command = &character->command;
    float travel = (float)(hypot_double(now->x - before->x, now->z - before->z) * scale);
    float turn = (float)(abs_double(wrap(now->heading - before->heading)) * PIVOT_RADIUS * body->leg_length);
    float wanted = (float)(character->body.mode != FOLLOWED ? hypot_double(command->x, command->z) * sqrtf(scale) :
            0.0);
    float froude = max_float((travel + turn) / seconds, wanted) / sqrtf((float)GRAVITY * body->leg_length);
    int32_t busy = character->following.airborne || !((float)CROUCHED < hips / ITEMS(Vec, body->offsets)[0].y && hips /
            ITEMS(Vec, body->offsets)[0].y < (float)RAISED);
    return busy ? 0.0f : 1 - smoothstep(froude, (float)STANDING, (float)MOVING);
}

/* Whether it is over. */
static inline int32_t advance_take(const Actions *actions, ActionState *state, float seconds) {
    const Take *take = &ITEMS(Take, actions->takes)[state->playing - 1];
    int32_t was_within = state->seconds < take->seconds;
    state->seconds = state->seconds + seconds;
    if (state->seconds < take->seconds) {
        return 0;
    }
    state->ended = state->ended || was_within;
    if (state->asked != state->playing) {
        return 1;
    }
    state->seconds = take->loops ? mod_float(state->seconds, take->seconds) : take->seconds + seconds;
    return 0;
}

/* Each is a critically damped spring. */
static inline void decay_offsets(ActionState *state, int32_t count, float seconds) {
    float half_life = (float)(state->playing > 0 ? ENTRY_HALF_LIFE : EXIT_HALF_LIFE);
    float damping = (float)(2 * LN_2) / half_life;
    float left = decay(half_life / 2, seconds);
    for (int index = 0, index_end = count; index < index_end; index++) {
        Offset *offset = &ITEMS(Offset, state->offsets)[index];
        Vec push = scaled(plus_scaled(offset->turn_rate, offset->turn, damping), seconds);
        offset->turn = scaled(plus(offset->turn, push), left);
        offset->turn_rate = scaled(plus_scaled(offset->turn_rate, push, -damping), left);
        push = scaled(plus_scaled(offset->move_rate, offset->move, damping), seconds);
        offset->move = scaled(plus(offset->move, push), left);
        offset->move_rate = scaled(plus_scaled(offset->move_rate, push, -damping), left);
    }
}

static INLINE Quat slope_turn(const LeggedSkeleton *body, Surroundings at, float share) {
    if (share <= 0 || is_level(at.ground)) {
        return IDENTITY;
    }
    float reach = (float)SLOPE_REACH * body->leg_length;
    float across = height(at, -reach, 0.0f) - height(at, reach, 0.0f);
    float along = height(at, 0.0f, -reach) - height(at, 0.0f, reach);
    return between(UP, (Vec){share * clamp(across, -reach, reach), 2 * reach, share * clamp(along, -reach, reach)});
}

static INLINE Frame frame_at(const Actions *actions, int32_t playing, float seconds, float legs, Quat spin) {
    if (playing == 0) {
        return (Frame){-1, -1, 0.0f, 0.0f, spin};
    }
    const Take *take = &ITEMS(Take, actions->takes)[playing - 1];
    float along = clamp(seconds / take->seconds, 0.0f, 1.0f) * (take->frames - 1);
    int32_t frame = min_int((int)along, take->frames - 2);
    return (Frame){take->first + frame, take->first + frame + 1, along - frame, legs, spin};
}

static inline void to_parent_frames(const LeggedSkeleton *body, Joint *joints) {
    for (int back = 1, back_end = body->parents.count; back < back_end; back++) {
        int32_t index = body->parents.count - back;
        Joint *parent = &joints[ITEMS(int32_t, body->parents)[index]];
        joints[index].position = rotate(inverse(parent->rotation), minus(joints[index].position, parent->position));
    }
}

/* From `a` at 0 to `b` at 1, the short way round. */
static INLINE Quat nlerp(Quat a, Quat b, float share) {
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

/* The position is in the parent's frame, and the rotation in the world. */
static inline Transform layered(const Actions *actions, Frame frame, int32_t joint, Transform base) {
    if (frame.first < 0) {
        return base;
    }
    float weight = ITEMS(float, actions->upper)[joint] + (1 - ITEMS(float, actions->upper)[joint]) * frame.legs;
    if (weight == 0) {
        return base;
    }
    int32_t first = frame.first * actions->upper.count + joint;
    int32_t second = frame.second * actions->upper.count + joint;
    Vec position = lerp(ITEMS(Vec, actions->positions)[first], ITEMS(Vec, actions->positions)[second], frame.share);
    position = joint == 0 ? rotate(frame.spin, position) : position;
    Quat rotation = multiply(frame.spin, nlerp(ITEMS(Quat, actions->rotations)[first], ITEMS(Quat,
            actions->rotations)[second], frame.share));
    if (weight < 1) {
        return (Transform){lerp(base.position, position, weight), nlerp(base.rotation, rotation, weight)};
    }
    return (Transform){position, rotation};
}

/* Modified Rodrigues parameters, the short way round: nearly axis times a quarter of the angle, with no sines. */
static INLINE Vec to_rodrigues(Quat q) {
    float by = q.w >= 0 ? 1 / (1 + q.w) : -1 / (1 - q.w);
    return (Vec){q.x * by, q.y * by, q.z * by};
}

static INLINE Quat from_rodrigues(Vec p) {
    float by = 2 / (1 + dot(p, p));
    return (Quat){p.x * by, p.y * by, p.z * by, by - 1};
}

/* Keeps the pose that is showing, and its velocity, across a switch. */
static inline void add_switch(Offset *offset, Transform old, Transform new, Transform old_before, Transform new_before,
        float seconds) {
    Quat turn = multiply(inverse(new.rotation), old.rotation);
    Vec move = minus(old.position, new.position);
    Quat turn_before = multiply(inverse(new_before.rotation), old_before.rotation);
    Vec change = to_rodrigues(multiply(inverse(turn_before), turn));
    offset->turn_rate = plus_scaled(offset->turn_rate, change, 1 / seconds);
    offset->move_rate = plus_scaled(offset->move_rate, minus(move, minus(old_before.position, new_before.position)), 1 /
            seconds);
    offset->turn = to_rodrigues(multiply(turn, from_rodrigues(offset->turn)));
    offset->move = plus(offset->move, move);
}

/* From positions in the parents' frames, back to the world's axes. */
static inline void pose_layers(const LeggedSkeleton *body, const Actions *actions, Frame frame, ActionState *state,
        Joint *joints) {
    for (int index = 0, index_end = body->parents.count; index < index_end; index++) {
        Joint *joint = &joints[index];
        Offset *offset = &ITEMS(Offset, state->offsets)[index];
        offset->base = joint->rotation;
        Transform value1 = layered(actions, frame, index, (Transform){joint->position, joint->rotation});
        Vec position = value1.position;
        Quat rotation = value1.rotation;
        if (state->fading > 0) {
            position = plus(position, offset->move);
            rotation = multiply(rotation, from_rodrigues(offset->turn));
        }
        if (index > 0) {
            Joint *parent = &joints[ITEMS(int32_t, body->parents)[index]];
            position = plus(parent->position, rotate(parent->rotation, position));
        }
        joint->position = position;
        joint->rotation = rotation;
    }
}

/* Of a foot as it shows, in leg lengths: over the ground or a take's level floor, whichever is higher. */
static INLINE float lift(const LeggedSkeleton *body, ActionState *state, Surroundings at, Joint *joints, int32_t leg) {
    Joint *ankle = &joints[ITEMS(Leg, body->legs)[leg].ankle];
    Sole value1 = sole_of(&ITEMS(Leg, body->legs)[leg], plus(ankle->position, state->lock.feet[leg].shift),
            ankle->rotation);
    Vec heel = value1.heel;
    Vec ball = value1.ball;
    return (min_float(heel.y, ball.y) - max_float(height(at, heel.x, heel.z), 0.0f)) / body->leg_length;
}

static inline void plant_feet(const LeggedSkeleton *body, const Actions *actions, Frame frame, ActionState *state,
        Surroundings at, Joint *joints) {
    int32_t legs = body->legs.count;
    float entering = smoothstep(state->fading, (float)(FADING - 2 * SETTLING), (float)(FADING - SETTLING));
    float held = legs == 2 ? frame.legs * smoothstep(state->hips / ITEMS(Vec, body->offsets)[0].y, (float)FLAT,
            (float)LYING) : frame.legs;
    for (int leg = 0, leg_end = legs; leg < leg_end; leg++) {
        state->contacts[leg] = 0.0f;
        if (frame.first >= 0) {
            float first = ITEMS(float, actions->contacts)[frame.first * legs + leg];
            float second = ITEMS(float, actions->contacts)[frame.second * legs + leg];
            state->contacts[leg] = held * (first + frame.share * (second - first));
            if (entering > 0) {
                state->contacts[leg] = state->contacts[leg] * (1 - entering * smoothstep(lift(body, state, at, joints,
                        leg), (float)FOOT_DOWN, (float)FOOT_UP));
            }
        }
    }
    lock_feet(body, 0.0f, &state->lock, at, state->contacts, joints, legs == 2 ? frame.legs : 0.0f);
}

static inline void rest_feet(ActionState *state, int32_t legs) {
    state->lock.begun = 0;
    state->lock.wanted_rise = 0.0f;
    state->lock.rise = 0.0f;
    for (int leg = 0, leg_end = legs; leg < leg_end; leg++) {
        LockedFoot *foot = &state->lock.feet[leg];
        foot->shift = ZERO;
        foot->velocity = ZERO;
        foot->twist = 0.0f;
        foot->twist_rate = 0.0f;
        foot->tilt_x = 0.0f;
        foot->tilt_z = 0.0f;
    }
}

/* Stops the root's own motion, and gives it the take's for the next tick. A game's body is only told of that. */
static inline void apply_root_motion(const Actions *actions, const Take *take, ActionState *state, Character *character,
        float scale, float seconds) {
    Quat spin = from_heading(character->now.heading);
    Frame now = frame_at(actions, state->playing, state->seconds, 1.0f, spin);
    Frame later = frame_at(actions, state->playing, state->seconds + seconds, 1.0f, spin);
    Vec start = lerp(ITEMS(Vec, actions->roots)[now.first], ITEMS(Vec, actions->roots)[now.second], now.share);
    Vec move = minus(lerp(ITEMS(Vec, actions->roots)[later.first], ITEMS(Vec, actions->roots)[later.second],
            later.share), start);
    if (take->loops && state->seconds + seconds > take->seconds) {
        move = scaled(minus(ITEMS(Vec, actions->roots)[now.second], ITEMS(Vec, actions->roots)[now.first]), seconds /
                take->seconds * (take->frames - 1));
    }
    move = rotate(spin, move);
    state->velocity = scaled(move, 1 / seconds);
    if (character->body.mode != FOLLOWED) {
        RootMotion *root = character->body.mode == CORRECTED ? &character->body.root : &character->trajectory.root;
        float left = decay((float)STOPPING_HALF_LIFE, seconds);
        for (int stage = 0; stage < MOST_STAGES + 1; stage++) {
            double value1 = left * root->zs[stage];
            root->xs[stage] = left * root->xs[stage];
            root->zs[stage] = value1;
            root->headings[stage] = character->now.heading + left * (root->headings[stage] - character->now.heading);
        }
        root->x = root->x + move.x / scale;
        root->z = root->z + move.z / scale;
        character->lock.x = character->lock.x + move.x / scale;
        character->lock.z = character->lock.z + move.z / scale;
    }
}

/* Changes the controller's pose of the `body` in place. */
static inline void play_action(const LeggedSkeleton *body, const Actions *actions, ActionState *state, Character
        *character, Surroundings at, Joint *joints) {
    if (state->playing == 0 && state->fading <= 0) {
        /* a switch needs the pose's velocity, so the take begins with the next tick */
        if (state->pending > 0) {
            clear_offsets(state, body->parents.count);
            for (int index = 0, index_end = body->parents.count; index < index_end; index++) {
                ITEMS(Offset, state->offsets)[index].base = joints[index].rotation;
            }
            state->fading = (float)FADING;
        }
        return;
    }
    float seconds = (float)(posed_seconds(character) * sqrtf(at.scale));
    int32_t count = body->parents.count;
    float free = free_legs(body, character, joints[0].position.y, at.scale, seconds);
    int32_t is_over = state->playing > 0 && advance_take(actions, state, seconds);
    int32_t old_take = state->playing;
    float old_seconds = state->seconds;
    int32_t switches = is_over || state->pending > 0;
    if (old_take > 0) {
        state->wanted_legs = approach(state->wanted_legs, ITEMS(Take, actions->takes)[old_take - 1].whole ? 1.0f : free,
                (float)LEGS_HALF_LIFE, seconds);
        state->legs = approach(state->legs, state->wanted_legs, (float)LEGS_HALF_LIFE, seconds);
    }
    float old_legs = state->legs > 0.001f ? state->legs : 0.0f;
    if (state->fading > 0) {
        decay_offsets(state, count, seconds);
    }
    state->fading = state->fading - seconds;
    if (switches) {
        state->playing = state->pending;
        state->pending = 0;
        state->seconds = seconds;
        state->fading = (float)FADING;
        state->wanted_legs = state->playing > 0 && ITEMS(Take, actions->takes)[state->playing - 1].whole ? 1.0f : free;
        state->legs = state->wanted_legs;
    } else if (state->fading <= 0 && 0 < state->fading + seconds) {
        clear_offsets(state, count);
    }
    float legs = state->legs > 0.001f && state->playing > 0 ? state->legs : 0.0f;
    float lying = body->legs.count == 2 ? 1 - smoothstep(state->hips / ITEMS(Vec, body->offsets)[0].y, (float)LYING,
            (float)UPRIGHT) : 1.0f;
    Quat spin = multiply(slope_turn(body, at, legs * lying), from_heading(character->now.heading));
    Frame frame = frame_at(actions, state->playing, state->seconds, legs, spin);
    to_parent_frames(body, joints);
    if (switches) {
        Frame old = frame_at(actions, old_take, old_seconds, old_legs, state->spin);
        Frame old_before = frame_at(actions, old_take, old_seconds - seconds, old_legs, state->spin);
        Frame before = frame_at(actions, state->playing, 0.0f, legs, spin);
        for (int index = 0, index_end = count; index < index_end; index++) {
            Transform base = (Transform){joints[index].position, joints[index].rotation};
            Transform last = (Transform){base.position, ITEMS(Offset, state->offsets)[index].base};
            Transform was = layered(actions, old, index, base);
            Transform was_before = layered(actions, old_before, index, last);
            Transform new = layered(actions, frame, index, base);
            Transform new_before = layered(actions, before, index, last);
            add_switch(&ITEMS(Offset, state->offsets)[index], was, new, was_before, new_before, seconds);
        }
    }
    pose_layers(body, actions, frame, state, joints);
    state->spin = spin;
    state->hips = joints[0].position.y;
    state->planting = legs > 0 ? (float)FADING : state->planting - seconds;
    if (state->planting > 0) {
        plant_feet(body, actions, frame, state, at, joints);
    } else if (state->lock.begun) {
        rest_feet(state, body->legs.count);
    }
    character->rooted = state->playing > 0 && ITEMS(Take, actions->takes)[state->playing - 1].whole;
    state->velocity = ZERO;
    if (character->rooted) {
        apply_root_motion(actions, &ITEMS(Take, actions->takes)[state->playing - 1], state, character, at.scale,
                seconds);
    }
}

static inline void look_at_point(const RigModel *rig, Character *character, Figure *figure, float seconds) {
    Look *look = &figure->look;
    Tick *now = &character->now;
    Joint *joints = ITEMS(Joint, figure->now);
    if (rig->links.count == 0 || !(look->wanted || look->turn.z > 0)) {
        return;
    }
    Joint *head = &joints[ITEMS(Link, rig->links)[rig->links.count - 1].joint];
    Vec goal = ZERO;
    float heading = (float)wrap(now->heading);
    if (look->wanted && !character->rooted) {
        float x = head->position.x;
        float y = head->position.y;
        float z = head->position.z;
        Vec away = (Vec){(float)(look->x - now->x * rig->scale - x), (float)(look->y - now->y * rig->scale - y),
                (float)(look->z - now->z * rig->scale - z)};
        Bend value1 = bend_towards(away, heading);
        float yaw = value1.yaw;
        float pitch = value1.pitch;
        yaw = abs_float(yaw) > (float)BEHIND && yaw * look->turn.x < 0 ? -yaw : yaw;
        goal = (Vec){clamp(yaw, (float)-MOST_YAW, (float)MOST_YAW), clamp(pitch, (float)-MOST_PITCH, (float)MOST_PITCH),
                1.0f};
    }
    float left = decay((float)LOOK_HALF_LIFE, seconds);
    look->goal = lerp(goal, look->goal, left);
    look->turn = lerp(look->goal, look->turn, left);
    look->aiming = approach(look->aiming, figure->action.playing > 0 ? 1.0f : 0.0f, (float)LOOK_HALF_LIFE, seconds);
    if (goal.z == 0 && look->turn.z < (float)FAINTEST_LOOK) {
        look->goal = ZERO;
        look->turn = ZERO;
    }
    float yaw = look->turn.x;
    float pitch = look->turn.y;
    float weight = look->turn.z;
    Bend own = head_bend(rig, joints, heading);
    /* of the head's own turn; an action's is kept, as it is part of the take */
    float undone = weight * (1 - look->aiming);
    float share = has_trunk(rig) ? (float)TRUNK_LOOKING + (float)(1 - TRUNK_LOOKING) * look->aiming : 0.0f;
    Bend trunk = (Bend){clamp(share * yaw, (float)-MOST_TRUNK_YAW, (float)MOST_TRUNK_YAW), clamp(share * pitch,
            (float)-MOST_TRUNK_PITCH, (float)MOST_TRUNK_PITCH)};
    float own_yaw = clamp(own.yaw, (float)-MOST_PITCH, (float)MOST_PITCH);
    float own_pitch = clamp(own.pitch, (float)-MOST_PITCH, (float)MOST_PITCH);
    Bend neck = (Bend){yaw - trunk.yaw - undone * own_yaw, pitch - trunk.pitch - undone * own_pitch};
    bend_spine(rig, joints, heading + undone * own_yaw, trunk, neck);
}

static inline void turn_state(SpringState *state, Quat spin) {
    state->tip = rotate(spin, state->tip);
    state->velocity = rotate(spin, state->velocity);
    state->swing = rotate(spin, state->swing);
    state->rate = rotate(spin, state->rate);
    state->slide = rotate(spin, state->slide);
}

static INLINE Vec flushed(Vec vector) {
    return abs_float(vector.x) + abs_float(vector.y) + abs_float(vector.z) > (float)NEGLIGIBLE ? vector : ZERO;
}

/* Towards `hanging`. A spring that is too stiff for a long tick is softened, so that any is stable. */
static inline void oscillate(const Spring *bone, SpringState *state, Vec tip, Vec travel, Vec hanging, float seconds) {
    Vec velocity = scaled(plus(minus(tip, state->tip), travel), 1 / seconds);
    Vec change = minus(velocity, state->velocity);
    Vec goal = plus_scaled(hanging, velocity, -bone->drag);
    if (!(dot(change, change) < (float)(SHARPEST_CHANGE * SHARPEST_CHANGE))) {
        change = ZERO;
        goal = hanging;
    }
    float cycle = bone->period / (float)(2 * PI);
    float pull = seconds / max_float(cycle * cycle, 0.5f * seconds * seconds);
    Vec rate = plus_scaled(plus_scaled(state->rate, change, -bone->inertia), minus(goal, state->swing), pull);
    rate = scaled(rate, bone->half_life / (bone->half_life + (float)(2 * LN_2) * seconds));
    /* of a full swing; any faster, and it would snap from one limit to the other */
    float fastest = bone->limit / cycle;
    state->rate = flushed(scaled(rate, fastest / max_float(length(rate), fastest)));
    state->swing = flushed(plus_scaled(state->swing, state->rate, seconds));
    state->tip = tip;
    state->velocity = velocity;
}

static INLINE Vec across(Vec vector, Vec direction) {
    return plus_scaled(vector, direction, -dot(vector, direction));
}

/* Its direction, within its limit and its backstop. */
static INLINE Vec within_limits(const Spring *bone, Vec swing, Vec direction, Vec outward) {
    Vec aside = across(swing, direction);
    aside = scaled(aside, bone->limit / sqrtf(bone->limit * bone->limit + dot(aside, aside)));
    aside = plus_scaled(aside, outward, smooth_positive(-dot(aside, outward) - bone->backstop, (float)SOFT_BACKSTOP));
    return unit(plus(direction, aside));
}

/* Its direction with its tip out of its colliders. The swing keeps the push, or a leg would pass through it. */
static inline Vec collide(const Springs *springs, const Spring *bone, SpringState *state, Joint *joints, Vec direction)
        {
    Vec pushed = direction;
    for (int index = bone->colliders, index_end = bone->colliders_stop; index < index_end; index++) {
        const Collider *collider = &ITEMS(Collider, springs->colliders)[index];
        Joint *owner = &joints[collider->joint];
        Vec tip = minus(plus_scaled(state->new, pushed, bone->length), owner->position);
        Vec away = minus(rotate(inverse(owner->rotation), tip), collider->start);
        away = from_segment(away, collider->line);
        float gap = collider->radius + bone->radius;
        if (dot(away, away) < gap * gap) {
            Vec normal = rotate(owner->rotation, unit(away));
            float depth = (gap - length(away)) / bone->length;
            state->swing = plus_scaled(state->swing, normal, depth);
            state->rate = plus_scaled(state->rate, normal, positive(-dot(state->rate, normal)));
            pushed = unit(plus_scaled(pushed, normal, depth));
        }
    }
    return pushed;
}

/* Under its tip, and as wide as its skin. The slope is not asked for if it is far off. */
static inline Plane ground_under(const Spring *bone, Vec origin, Vec direction, Surroundings at) {
    Vec value1 = plus_scaled(origin, direction, bone->length);
    float x = value1.x;
    float y = value1.y;
    float z = value1.z;
    float under = height(at, x, z);
    float span = max_float(bone->width, 0.25f * bone->length);
    if (is_level(at.ground) || min_float(y, origin.y) - under > 3 * span + bone->radius) {
        return (Plane){UP, under - origin.y};
    }
    float left = height(at, x + span, z);
    float right = height(at, x - span, z);
    float ahead = height(at, x, z + span);
    float behind = height(at, x, z - span);
    float slope_x = clamp((left - right) / (2 * span), (float)-STEEPEST_GROUND, (float)STEEPEST_GROUND);
    float slope_z = clamp((ahead - behind) / (2 * span), (float)-STEEPEST_GROUND, (float)STEEPEST_GROUND);
    Vec normal = unit((Vec){-slope_x, 1.0f, -slope_z});
    float top = max_float(under, 0.5f * max_float(left + right, ahead + behind));
    return (Plane){normal, dot(normal, minus((Vec){x, top, z}, origin))};
}

/* Round over the ground, and not through it. */
static INLINE Vec slide_towards(Vec last, Vec goal, Vec normal, float seconds) {
    if (dot(last, last) == 0) {
        return unit(across(goal, normal));
    }
    Vec slide = unit(across(last, normal));
    Vec side = cross(normal, slide);
    float most = (float)SLIDE_RATE * seconds;
    float off = dot(goal, side) / max_float(dot(goal, slide), (float)SOFT_BACKSTOP);
    return unit(plus_scaled(slide, side, clamp(off, -most, most)));
}

/* From `lift` on, that has its hull over the ground. The vectors are in the joint's own frame. */
static inline float least_lift(const Springs *springs, const Spring *bone, Vec slide, Plane ground, float lift) {
    /* one vertex's rise can bring another down */
    for (int _ = 0; _ < 2; _++) {
        float before = lift;
        float cosine = (1 - lift * lift) / (1 + lift * lift);
        float sine = 2 * lift / (1 + lift * lift);
        for (int index = bone->hull, index_end = bone->hull_stop; index < index_end; index++) {
            float out = dot(ITEMS(Vec, springs->hull)[index], slide);
            float up = dot(ITEMS(Vec, springs->hull)[index], ground.normal);
            if (out * sine + up * cosine < ground.height) {
                float squared = out * out + up * up;
                float new_up = min_float(ground.height, (float)STEEPEST_LIFT * sqrtf(squared));
                float new_out = sqrtf(positive(squared - new_up * new_up));
                float needed = (out * new_up - up * new_out) / (squared + out * new_out + up * new_up + (float)TINY);
                lift = clamp(needed, lift, (float)MOST_LIFT);
                cosine = (1 - lift * lift) / (1 + lift * lift);
                sine = 2 * lift / (1 + lift * lift);
            }
        }
        if (lift == before) {
            break;
        }
    }
    return lift;
}

static INLINE Quat lifted(Vec slide, Vec normal, float lift) {
    Vec value1 = scaled(cross(slide, normal), lift);
    float x = value1.x;
    float y = value1.y;
    float z = value1.z;
    return normalized((Quat){x, y, z, 1.0f});
}

/* By how much the plane must rise for a bump or a stair that its hull is in. */
static inline float shortfall(const Springs *springs, const Spring *bone, Vec origin, Quat rotation, Plane ground,
        Surroundings at) {
    float deepest = 0.0f;
    for (int index = bone->hull, index_end = bone->hull_stop; index < index_end; index++) {
        Vec offset = rotate(rotation, ITEMS(Vec, springs->hull)[index]);
        float over = dot(offset, ground.normal) - ground.height;
        if (over < bone->width + 0.25f * bone->length) {
            Vec value1 = plus(origin, offset);
            float x = value1.x;
            float y = value1.y;
            float z = value1.z;
            float under = height(at, x, z) + bone->radius - y;
            deepest = max_float(deepest, under * ground.normal.y + over * smoothstep(under, 0.0f, (float)BUMP *
                    bone->length));
        }
    }
    return deepest;
}

/* Adds to its turn. `rotation` is the motion's. */
static inline void lift_off_ground(const Springs *springs, const Spring *bone, SpringState *state, Quat rotation,
        Surroundings at, float seconds) {
    Quat swung = multiply(state->turn, rotation);
    Vec direction = rotate(swung, bone->direction);
    Plane value1 = ground_under(bone, state->new, direction, at);
    Vec normal = value1.normal;
    float level = value1.height;
    level = level + bone->radius;
    if (state->lift == 0 && min_float(dot(direction, normal) * bone->length, 0.0f) - 2 * bone->width > level) {
        return;
    }
    /* not as it hangs: a cape stays under a body that falls on it */
    Vec goal = rotate(rotation, bone->direction);
    goal = plus_scaled(goal, rotate(rotation, bone->outward), (float)OUTWARD_BIAS * positive(-dot(goal, normal)));
    Vec slide = slide_towards(state->slide, goal, normal, seconds);
    Quat back = inverse(swung);
    Vec own_slide = rotate(back, slide);
    Vec own_normal = rotate(back, normal);
    float lift = approach(state->lift, 0.0f, (float)LIFT_HALF_LIFE, seconds);
    lift = least_lift(springs, bone, own_slide, (Plane){own_normal, level}, lift);
    for (int _ = 0, __end = is_level(at.ground) ? 0 : 2; _ < __end; _++) {
        float depth = shortfall(springs, bone, state->new, multiply(lifted(slide, normal, lift), swung), (Plane){normal,
                level}, at);
        if (depth <= 0) {
            break;
        }
        level = level + depth;
        lift = least_lift(springs, bone, own_slide, (Plane){own_normal, level}, lift);
    }
    state->lift = lift;
    state->slide = lift > 0 ? slide : ZERO;
    state->turn = multiply(lifted(slide, normal, lift), state->turn);
}

/* On the figure's last pose. `carried` is the radians that a platform has turned it since the one before. */
static inline void swing_springs(const Springs *springs, Character *character, Figure *figure, float carried,
        Surroundings at) {
    if (springs->bones.count == 0) {
        return;
    }
    Tick *now = &character->now;
    Tick *before = &character->before;
    Joint *joints = ITEMS(Joint, figure->now);
    float seconds = (float)(posed_seconds(character) * sqrtf(at.scale));
    Vec travel = scaled((Vec){(float)(now->x - before->x), (float)(now->y - before->y), (float)(now->z - before->z)},
            at.scale);
    Quat heading = from_heading(now->heading);
    for (int index = 0, index_end = springs->bones.count; index < index_end; index++) {
        const Spring *bone = &ITEMS(Spring, springs->bones)[index];
        SpringState *state = &ITEMS(SpringState, figure->springs)[index];
        Joint *joint = &joints[bone->joint];
        state->old = joint->position;
        state->new = joint->position;
        state->turn = IDENTITY;
        if (bone->parent >= 0) {
            SpringState *parent = &ITEMS(SpringState, figure->springs)[bone->parent];
            state->new = plus(parent->new, rotate(parent->turn, minus(state->old, parent->old)));
            state->turn = parent->turn;
        }
        if (bone->length > 0) {
            Vec direction = rotate(joint->rotation, bone->direction);
            Vec tip = plus_scaled(state->old, direction, bone->length);
            Vec moved = travel;
            if (bone->keyed) {
                tip = rotate(heading, bone->place);
                moved = (Vec){travel.x, 0.0f, travel.z};
            }
            Vec hanging = plus_scaled(bone->gravity, rotate(joint->rotation, UP), bone->support);
            hanging = scaled(hanging, 1 / max_float(1 + dot(hanging, direction), (float)LEAST_TAUT));
            if (carried != 0) {
                turn_state(state, about_y(carried));
            }
            if (figure->begun) {
                oscillate(bone, state, tip, moved, hanging, seconds);
            } else {
                state->tip = tip;
                state->swing = hanging;
                state->slide = ZERO;
                state->lift = 0.0f;
            }
            Vec swung = within_limits(bone, state->swing, direction, rotate(joint->rotation, bone->outward));
            swung = collide(springs, bone, state, joints, swung);
            state->turn = between(direction, swung);
            lift_off_ground(springs, bone, state, joint->rotation, at, seconds);
        }
        joint->position = state->new;
        joint->rotation = multiply(state->turn, joint->rotation);
    }
}

/* From the body's ball to the front of its skin. */
static inline float toe_length(const Retargeting *fit, int32_t leg) {
    const Leg *ours = &ITEMS(Leg, fit->body.legs)[leg];
    float furthest = 0.0f;
    for (int index = ITEMS(LegFit, fit->legs)[leg].sole, index_end = ITEMS(LegFit, fit->legs)[leg].sole_stop; index <
            index_end; index++) {
        const HullPoint *point = &ITEMS(HullPoint, fit->hull)[index];
        furthest = max_float(furthest, at_rest(&fit->body, ours->ankle, point->joint).z + point->offset.z -
                ours->ball.z);
    }
    return furthest;
}

/* From the controller's pose in the workspace, which is overwritten. */
static inline void tick_figure(const RigModel *rig, const Actions *actions, Character *character, Figure *figure, const
        Ground *ground, Workspace *work) {
    int32_t count = figure->now.count;
    float carried = character->carried_turn;
    copy_pose(ITEMS(Joint, figure->now), ITEMS(Joint, figure->before), count);
    if (character->carried_turn != 0) {
        turn_about(ITEMS(Joint, figure->before), 0, count, about_y(character->carried_turn), ZERO, ZERO);
        character->carried_turn = 0.0f;
    }
    Surroundings at = around(character, ground, (float)rig->scale);
    retarget(&rig->retargeting, work, ITEMS(Joint, figure->now), at);
    bend_to_body(rig, character, figure);
    clear_hands(&rig->retargeting, figure, at.seconds);
    play_action(&rig->retargeting.body, actions, &figure->action, character, at, ITEMS(Joint, figure->now));
    look_at_point(rig, character, figure, (float)(posed_seconds(character) * sqrt(rig->scale)));
    swing_springs(&rig->springs, character, figure, carried, at);
    if (!figure->begun) {
        copy_pose(ITEMS(Joint, figure->now), ITEMS(Joint, figure->before), count);
        figure->begun = 1;
        /* so that probes are cast under the rig's own feet */
        for (int leg = 0, leg_end = rig->retargeting.legs.count; leg < leg_end; leg++) {
            LockedFoot *foot = &character->lock.feet[leg];
            const Retargeting *fit = &rig->retargeting;
            foot->stance = fit->own_motion ? ZERO : scaled(ITEMS(LegFit, fit->legs)[leg].stance, (float)(1 /
                    rig->scale));
            foot->toes = (float)(toe_length(fit, leg) / rig->scale);
        }
    }
}

/* Between ticks that are far apart, a pose keeps its own height while its body jumps up a stair. */
static INLINE float rise_over_body(Character *character, float back) {
    Tick *before = &character->before;
    Tick *now = &character->now;
    Body *body = &character->body;
    if (!(character->keeps_height && body->grounded && body->mode == FOLLOWED)) {
        return 0.0f;
    }
    return (float)(now->y + back * (before->y - now->y) - body->y);
}

/* The last tick's own, or else one that is made in `room`. */
static inline Joint *present_pose(Character *character, Figure *figure, Joint *room, float scale) {
    float back = (float)share_back(character);
    float rise = scale * rise_over_body(character, back);
    if (back <= 0 && rise == 0) {
        return ITEMS(Joint, figure->now);
    }
    for (int index = 0, index_end = figure->now.count; index < index_end; index++) {
        Joint *now = &ITEMS(Joint, figure->now)[index];
        Joint *before = &ITEMS(Joint, figure->before)[index];
        room[index].position = raised(lerp(now->position, before->position, back), rise);
        room[index].rotation = nlerp(now->rotation, before->rotation, back);
    }
    return room;
}

/* Measured from the root, which is turned by `spin`. */
static INLINE Transform placed(const Bone *bone, Joint *body, Quat spin) {
    if (bone->leader < 0) {
        return (Transform){rotate(spin, bone->offset), multiply(spin, bone->frame)};
    }
    Joint *leader = &body[bone->leader];
    Vec position = leader->position;
    if (bone->offset.x != 0 || bone->offset.y != 0 || bone->offset.z != 0) {
        position = plus(position, rotate(leader->rotation, bone->offset));
    }
    return (Transform){position, multiply(leader->rotation, bone->frame)};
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

/* Following begins from the motion that it has. */
static inline void take_over(const ControllerModel *model, Character *character) {
    RootMotion *root = &character->trajectory.root;
    int32_t last = model->handling.stages;
    character->following.velocity = (Vec){(float)root->xs[last], 0.0f, (float)root->zs[last]};
    character->following.lead = (Vec){(float)(root->xs[0] - root->xs[last]), 0.0f, (float)(root->zs[0] -
            root->zs[last])};
    character->body.velocity = character->following.velocity;
}

/* In the rig's metres, at the end of the coming step. With a heading that is not finite, it faces its travel. */
static inline void set_body(const ControllerModel *model, Character *character, double x, double y, double z, double
        heading, int32_t grounded, int32_t teleported, double scale) {
    Body *body = &character->body;
    Root was = present_root(character, 1.0);
    if (!(abs_double(x) + abs_double(y) + abs_double(z) < FURTHEST)) {
        return;
    }
    x = x / scale;
    y = y / scale;
    z = z / scale;
    body->faces_travel = !(abs_double(heading) < FURTHEST);
    heading = body->faces_travel ? was.heading : was.heading + wrap(heading - was.heading);
    if (body->mode != FOLLOWED) {
        take_over(model, character);
    }
    if (teleported || body->mode != FOLLOWED) {
        character->samples.level = was.y;
        carry(character, x - was.x, y - was.y, z - was.z, heading - was.heading);
        forget_samples(&character->samples);
        body->move = ZERO;
    } else {
        body->move = plus(body->move, (Vec){(float)(x - was.x), (float)(y - was.y), (float)(z - was.z)});
    }
    body->placed = teleported || body->mode != FOLLOWED;
    body->mode = FOLLOWED;
    body->x = x;
    body->y = y;
    body->z = z;
    body->heading = heading;
    body->grounded = grounded;
}

/* What a platform did to it, in the rig's metres. This comes before `set_body`. */
static inline void carry_body(Character *character, double x, double y, double z, double turn, double scale) {
    Body *body = &character->body;
    if (body->mode == FOLLOWED && abs_double(x) + abs_double(y) + abs_double(z) + abs_double(turn) < FURTHEST) {
        carry(character, x / scale, y / scale, z / scale, turn);
        body->x = body->x + x / scale;
        body->y = body->y + y / scale;
        body->z = body->z + z / scale;
        body->heading = body->heading + turn;
    }
}

static inline void release_body(Character *character) {
    if (character->body.mode == FOLLOWED) {
        character->body.mode = OWN_ROOT;
    }
}

/* The stick still moves a root that the game corrects, but the motion follows where that root really goes. */
static INLINE RootMotion *correct(const ControllerModel *model, Character *character) {
    Body *body = &character->body;
    if (body->mode != CORRECTED) {
        take_over(model, character);
        copy_root(&character->trajectory.root, &body->root);
    }
    body->mode = CORRECTED;
    body->corrected_seconds = (float)CORRECTION_SECONDS;
    body->faces_travel = 0;
    return &body->root;
}

/* Puts the present root elsewhere, in the rig's metres. */
static inline void set_root(const ControllerModel *model, Character *character, double x, double z, double heading,
        double scale) {
    Root was = present_root(character, 1.0);
    double across = x / scale - was.x;
    double along = z / scale - was.z;
    double turn = wrap(heading - was.heading);
    if (LEAST_CORRECTION < abs_double(across) + abs_double(along) + abs_double(turn) && abs_double(across) +
            abs_double(along) + abs_double(turn) < FURTHEST) {
        move_root(correct(model, character), across, along, turn);
        move_tick(&character->before, across, 0.0, along, turn);
        move_tick(&character->now, across, 0.0, along, turn);
    }
}

/* The goal stays, and the stages lead evenly from it to the velocity, as they would have. */
static inline void set_velocity(const ControllerModel *model, Character *character, double x, double z, double scale) {
    if (isfinite(x + z) && abs_double(x) + abs_double(z) < FURTHEST) {
        RootMotion *root = correct(model, character);
        int32_t last = model->handling.stages;
        double across = x / sqrt(scale) - root->xs[last];
        double along = z / sqrt(scale) - root->zs[last];
        for (int stage = 1, stage_end = last + 1; stage < stage_end; stage++) {
            root->xs[stage] = root->xs[stage] + across * stage / last;
            root->zs[stage] = root->zs[stage] + along * stage / last;
        }
    }
}

/* Counted from 1, with any other number for none. One begins when its number appears or changes. */
static inline void set_action(const Actions *actions, ActionState *state, int32_t action) {
    int32_t known = 0 < action && action <= actions->takes.count ? action : 0;
    if (known != state->asked && known > 0) {
        state->pending = known;
    }
    state->asked = known;
}

static INLINE float progress_of(const Actions *actions, ActionState *state) {
    return state->playing > 0 ? min_float(state->seconds / ITEMS(Take, actions->takes)[state->playing - 1].seconds,
            1.0f) : 0.0f;
}

/* A point that is not finite is none. */
static inline void set_look(Look *look, double x, double y, double z) {
    look->wanted = abs_double(x) + abs_double(y) + abs_double(z) < FURTHEST;
    if (look->wanted) {
        look->x = x;
        look->y = y;
        look->z = z;
    }
}

/* One pose will be made for each so many ticks, once the last one has been shown. */
static inline void set_detail(Character *character, int32_t ticks) {
    if (character->far_skipped != ticks - 1) {
        character->far_skipped = ticks - 1;
        character->near_ticks = (int)(clamp((float)mod_double(character->idle_seconds * SCATTER, 1), 0.0f, 1.0f) *
                ticks);
    }
}

static INLINE int32_t in_bounds(int32_t value, int32_t lowest, int32_t highest) {
    return lowest <= value && value <= highest;
}

static INLINE int32_t is_parent(int32_t parent, int32_t joint) {
    return joint == 0 ? parent == -1 : in_bounds(parent, 0, joint - 1);
}

/* It begins at a joint that is there, even if it is empty. */
static INLINE int32_t is_range(int32_t first, int32_t stop, int32_t room) {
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
static INLINE int32_t fits(int32_t start, int32_t count, int32_t room) {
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
    sound = sound && layout->probes.count <= MOST_SITES - (moves - 1);
    sound = sound && layout->lean_table.count == 2 * moves * 2 * (moves - 1);
    return sound && (layout->leans < 0 || fits(layout->leans, 2 * (moves - 1), room));
}

static INLINE int32_t outputs_are_sound(const Outputs *layout, int32_t legs, int32_t pose) {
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
    sound = sound && fit->sources.count == joints && fit->from_usual.count <= source_joints;
    if (legs > 0 || !fit->own_motion) {
        sound = sound && fit->source.legs.count == legs && fit->body.legs.count == legs;
        sound = sound && fit->bends.count == joints;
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
        sound = sound && in_bounds(arm->wrist, 0, joints - 1);
    }
    for (int point = 0, point_end = points; point < point_end; point++) {
        sound = sound && in_bounds(ITEMS(HullPoint, fit->hull)[point].joint, 0, joints - 1);
    }
    return sound && in_bounds(fit->belly, 0, points);
}

static inline int32_t springs_are_sound(const Springs *springs, int32_t joints) {
    int32_t sound = springs->bones.count <= joints;
    for (int index = 0, index_end = springs->bones.count; index < index_end; index++) {
        const Spring *bone = &ITEMS(Spring, springs->bones)[index];
        sound = sound && (0 <= bone->joint && bone->joint < joints) && (-1 <= bone->parent && bone->parent < index);
        sound = sound && (0 <= bone->hull && bone->hull <= bone->hull_stop && bone->hull_stop <= springs->hull.count);
        sound = sound && (0 <= bone->colliders && bone->colliders <= bone->colliders_stop && bone->colliders_stop <=
                springs->colliders.count);
        sound = sound && bone->period > 0 && bone->half_life > 0 && bone->limit > 0;
    }
    for (int index = 0, index_end = springs->colliders.count; index < index_end; index++) {
        sound = sound && (0 <= ITEMS(Collider, springs->colliders)[index].joint && ITEMS(Collider,
                springs->colliders)[index].joint < joints);
    }
    return sound;
}

static inline int32_t rig_is_sound(const RigModel *rig, int32_t source_joints) {
    int32_t joints = rig->retargeting.body.parents.count;
    int32_t sound = (LEAST_SCALE <= rig->scale && rig->scale <= 1 / LEAST_SCALE) &&
            retargeting_is_sound(&rig->retargeting, source_joints);
    for (int index = 0, index_end = rig->bones.count; index < index_end; index++) {
        const Bone *bone = &ITEMS(Bone, rig->bones)[index];
        sound = sound && is_parent(bone->parent, index) && in_bounds(bone->leader, -1, joints - 1);
    }
    for (int index = 0, index_end = rig->links.count; index < index_end; index++) {
        sound = sound && is_range(ITEMS(Link, rig->links)[index].joint, ITEMS(Link, rig->links)[index].stop, joints);
    }
    return sound && rig->bones.count > 0 && rig->above.leader == -1 && springs_are_sound(&rig->springs, joints);
}

static inline int32_t actions_are_sound(const Actions *actions, const LeggedSkeleton *body) {
    int32_t frames = actions->roots.count;
    int32_t joints = actions->upper.count;
    int32_t sound = (joints == body->parents.count || actions->takes.count == 0) && joints <= MOST_VALUES;
    sound = sound && frames <= MOST_FRAMES && actions->contacts.count == frames * body->legs.count;
    sound = sound && actions->positions.count == frames * joints && actions->rotations.count == frames * joints;
    for (int index = 0, index_end = actions->takes.count; index < index_end; index++) {
        sound = sound && ITEMS(Take, actions->takes)[index].frames >= 2;
        sound = sound && fits(ITEMS(Take, actions->takes)[index].first, ITEMS(Take, actions->takes)[index].frames,
                frames);
    }
    return sound;
}

static inline int32_t names_are_sound(const Names *names, int32_t count) {
    int32_t letters = names->letters.count;
    int32_t sound = names->starts.count == count && letters > 0 && ITEMS(uint8_t, names->letters)[letters - 1] == 0;
    for (int index = 0, index_end = names->starts.count; index < index_end; index++) {
        sound = sound && (0 <= ITEMS(int32_t, names->starts)[index] && ITEMS(int32_t, names->starts)[index] < letters);
    }
    return sound;
}

static INLINE int32_t layer_size(int32_t inputs, int32_t outputs, int32_t experts) {
    return ((outputs + PANEL - 1) & -PANEL) * experts * (inputs + 1);
}

static INLINE int32_t layers_are_sound(const Layers *layers, int32_t inputs, int32_t outputs) {
    int32_t hidden = layers->hidden;
    int32_t experts = layers->experts;
    int32_t sound = layers->inputs == inputs && layers->outputs == outputs && (0 < experts && experts <= MOST_EXPERTS);
    sound = sound && (0 < inputs && inputs <= MOST_WIDTH) && (0 < hidden && hidden <= MOST_WIDTH) && (0 < outputs &&
            outputs <= MOST_WIDTH);
    sound = sound && layers->first.count == layer_size(inputs, hidden, experts);
    sound = sound && layers->second.count == layer_size(hidden, hidden, experts);
    return sound && layers->third.count == layer_size(hidden, outputs, experts);
}

static INLINE int32_t network_is_sound(const Network *network, const ControllerModel *controller) {
    int32_t inputs = controller->inputs.controls + controller->outputs.standing_feet.count;
    int32_t outputs = controller->outputs.count;
    int32_t sound = network->input_mean.count == inputs && network->input_scale.count == inputs;
    sound = sound && network->output_mean.count == outputs && network->output_scale.count == outputs;
    sound = sound && layers_are_sound(&network->layers, inputs, outputs);
    int32_t gated = layers_are_sound(&network->gate, inputs, network->layers.experts) && network->gate.experts == 1;
    return sound && (gated || controller->outputs.has_phase);
}

static inline int32_t model_is_sound(const RuntimeModel *model) {
    int32_t joints = model->controller.skeleton.parents.count;
    int32_t bones = model->rig.bones.count;
    const Reference *reference = &model->reference;
    int32_t sound = controller_is_sound(&model->controller) && rig_is_sound(&model->rig, joints);
    sound = sound && max_int(joints, model->rig.retargeting.body.parents.count) <= MOST_JOINTS;
    sound = sound && actions_are_sound(&model->actions, &model->rig.retargeting.body);
    sound = sound && names_are_sound(&model->action_names, model->actions.takes.count);
    sound = sound && network_is_sound(&model->network, &model->controller);
    sound = sound && (0 < model->far_layer.ticks && model->far_layer.ticks <= MOST_FAR_TICKS) &&
            model->far_layer.weights.count == model->network.layers.third.count;
    sound = sound && names_are_sound(&model->joints, bones) && names_are_sound(&model->node_names, bones);
    sound = sound && names_are_sound(&model->styles, model->controller.handling.styles);
    sound = sound && reference->steps.count <= MOST_REFERENCE && (2 <= reference->width && reference->width <=
            MOST_REFERENCE);
    return sound && reference->heights.count == reference->width * reference->width && reference->positions.count == 3 *
            bones;
}

static inline size_t lay_out_instance(Instance *record, int weights, int acting_joints, int body_joints, int springs) {
    size_t size = aligned(sizeof *record);
    size = reserve(record, offsetof(Instance, character.trajectory.weights), size, weights, sizeof(float));
    size = reserve(record, offsetof(Instance, figure.action.offsets), size, acting_joints, sizeof(Offset));
    size = reserve(record, offsetof(Instance, figure.before), size, body_joints, sizeof(Joint));
    size = reserve(record, offsetof(Instance, figure.now), size, body_joints, sizeof(Joint));
    size = reserve(record, offsetof(Instance, figure.springs), size, springs, sizeof(SpringState));
    return size;
}

static inline size_t lay_out_workspace(Workspace *record, int joints) {
    size_t size = aligned(sizeof *record);
    size = reserve(record, offsetof(Workspace, source), size, joints, sizeof(Joint));
    return size;
}

#endif
