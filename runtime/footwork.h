/* Footwork's runtime: a character's whole step, from the stick to its rig's bones, in C99 with libm alone.
 *
 * Compile the .c files of this folder into your game. `footwork export MODEL --rig RIG -o hero.footwork` writes the
 * model, and docs/guides/engines.md has a walk-through.
 *
 * Units are metres, seconds and radians. The axes are glTF's: right-handed with Y up, and a heading of zero faces +Z
 * with the character's left at +X. Quaternions are xyzw.
 *
 * There are no globals. A model never changes, so any number of threads may step different characters with it. Only
 * `footwork_load` and `footwork_self_test` allocate. A step uses under 96 kB of stack. Do not build with fast math.
 */
#ifndef FOOTWORK_H
#define FOOTWORK_H

#include <stddef.h>
#include <stdint.h>

#ifndef FOOTWORK_API /* define it as __declspec(dllexport) to build a DLL */
#define FOOTWORK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Models ---- */

typedef struct FootworkModel FootworkModel;

/* From the bytes of a .footwork file, which are copied. On failure it gives NULL, and sets `*error`, if `error` is not
 * NULL, to a constant text that says why. */
FOOTWORK_API FootworkModel *footwork_load(const void *bytes, size_t size, const char **error);
FOOTWORK_API void footwork_free(FootworkModel *model);

/* Plays the file's reference steps, and gives the metres by which the worst joint misses Python's. Expect under 0.001.
 * It is negative if there was no memory. */
FOOTWORK_API double footwork_self_test(const FootworkModel *model);

/* Joints are the rig's, parents first. A name is UTF-8, and lives as long as the model. Out of range, a name is NULL
 * and a parent -1, which is also that of joint 0. */
FOOTWORK_API int footwork_joint_count(const FootworkModel *model);
FOOTWORK_API const char *footwork_joint_name(const FootworkModel *model, int joint);
FOOTWORK_API int footwork_joint_parent(const FootworkModel *model, int joint);
/* A joint's node in the rig's glTF file: its index, or -1 if that is not known, and its own name, which may be empty or
 * repeated. */
FOOTWORK_API int footwork_joint_node(const FootworkModel *model, int joint);
FOOTWORK_API const char *footwork_node_name(const FootworkModel *model, int joint);
FOOTWORK_API int footwork_foot_count(const FootworkModel *model); /* left, right, and then the front pair */
FOOTWORK_API int footwork_style_count(const FootworkModel *model);
FOOTWORK_API const char *footwork_style_name(const FootworkModel *model, int style);
FOOTWORK_API int footwork_action_count(const FootworkModel *model); /* the takes that `--actions` named */
FOOTWORK_API const char *footwork_action_name(const FootworkModel *model, int action);

/* ---- The ground ---- */

typedef float (*FootworkHeight)(void *user, double x, double z);

/* Wherever a ground is taken, NULL is a level floor at zero. A height that is not finite means that there is no
 * ground there, and the character's own level is taken. */
typedef struct {
    FootworkHeight height; /* what feet stand on */
    /* The same without its steps and stones, as `footwork_blur` makes it. If it is NULL, nine samples of `height` are
     * averaged in its place. */
    FootworkHeight smooth_height;
    void *user;
} FootworkGround;

/* A grid of at least 2 by 2, centred on the origin, with rows along x. Past its edge the ground runs on level. */
typedef struct {
    const float *heights, *smooth_heights; /* depth * width each */
    int32_t width, depth;
    double cell; /* metres between neighbours */
} FootworkHeightField;

/* Fills `smooth_heights` from the field's `heights`, for a character of the model's size. `scratch` is as large. */
FOOTWORK_API void footwork_blur(const FootworkModel *model, const FootworkHeightField *field, float *smooth_heights,
                                float *scratch);
/* Makes `ground` refer to `field`, which must outlive it. */
FOOTWORK_API void footwork_field_ground(const FootworkHeightField *field, FootworkGround *ground);

/* For a world with bridges, ledges and walls: cast straight down from (x, y, z) for `reach` metres, and give 0 if
 * nothing is there. A tick casts about four, and a reset about thirty. */
typedef struct {
    float height, normal[3];
} FootworkHit;
typedef int (*FootworkProbe)(void *user, double x, double y, double z, double reach, FootworkHit *hit);

typedef struct {
    FootworkProbe probe;
    void *user;
} FootworkProbes;

/* Makes `ground` refer to `probes`, which must outlive it. */
FOOTWORK_API void footwork_probe_ground(const FootworkProbes *probes, FootworkGround *ground);

/* ---- Characters ---- */

/* A character is `footwork_character_size` bytes of yours, aligned as a double is. It holds no pointers, so memcpy
 * saves and restores it. The same build on the same kind of processor repeats a step exactly, alone or in a crowd. */
typedef struct FootworkCharacter FootworkCharacter;
FOOTWORK_API size_t footwork_character_size(const FootworkModel *model);

/* Stands it there, in the default style. Call this first. `idle_seconds` is how far into its idle it begins; give each
 * of a crowd its own. */
FOOTWORK_API void footwork_reset(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground,
                                 double x, double z, double heading, double idle_seconds);

/* A share for each style, to be eased into. What they leave of 1 goes to the default, and more is scaled down. */
FOOTWORK_API void footwork_set_styles(const FootworkModel *model, FootworkCharacter *character, const float *shares);

/* An action begins when its number appears or changes, and plays to its end. While the number stays, a loop repeats
 * and any other take holds its last pose. -1 is none. It stays until it is set again. */
FOOTWORK_API void footwork_set_action(const FootworkModel *model, FootworkCharacter *character, int action);

/* A point in the world as x, y and z, or NULL to look ahead. It stays until it is set again. */
FOOTWORK_API void footwork_set_look(const FootworkModel *model, FootworkCharacter *character, const double *point);

/* Far away, a character costs about a third as much: its pose is made 12 to 20 times a second, and interpolated. It may
 * answer the stick, and report a footstep, up to that interval off. Change it at any time; a reset makes it near. */
enum { FOOTWORK_NEAR, FOOTWORK_FAR };
FOOTWORK_API void footwork_set_detail(const FootworkModel *model, FootworkCharacter *character, int detail);

/* The game's own body, such as a capsule, as it is at the end of the coming step. */
typedef struct {
    double position[3];  /* of its foot */
    double heading;      /* NaN faces along its travel */
    double carried[3];   /* how much of its move since the last step a platform made */
    double carried_turn; /* and how far that platform turned about the vertical */
    int32_t grounded;
    int32_t teleported; /* it was put here. A move that no body could make counts as that too */
} FootworkBody;

/* Call it before each step, and the character stays on that body. The command then only tells of the stick, if that is
 * not zero, and of the gait. NULL gives the character its own root again. */
FOOTWORK_API void footwork_set_body(const FootworkModel *model, FootworkCharacter *character, const FootworkBody *body);
/* As `footwork_reset`, which takes the topmost ground. */
FOOTWORK_API void footwork_reset_on_body(const FootworkModel *model, FootworkCharacter *character,
                                         const FootworkGround *ground, const FootworkBody *body, double idle_seconds);

/* Puts the character's own root elsewhere, and its steps follow. Call it after a step to apply your collisions, or
 * before every step to drive the root yourself. `velocity` is the root's own, as x and z, or NULL to keep it. */
FOOTWORK_API void footwork_set_root(const FootworkModel *model, FootworkCharacter *character, double x, double z,
                                    double heading, const double *velocity);

/* A gait that the model lacks goes by speed. */
enum {
    FOOTWORK_BY_SPEED, FOOTWORK_STAND, FOOTWORK_WALK, FOOTWORK_RUN, FOOTWORK_CROUCH, FOOTWORK_JUMP,
    FOOTWORK_PACE = 7, FOOTWORK_TROT, FOOTWORK_CANTER, FOOTWORK_GALLOP
};

/* All zeros is a stand, and so is a command that is not finite. */
typedef struct {
    double velocity[2]; /* x and z in the world */
    double facing[2];   /* a direction of any length; zero faces along the travel */
    int32_t gait;
} FootworkCommand;

/* Advances `count` characters, which lie end to end, by any `seconds`, each by its own command. The network ticks at a
 * fixed rate, and poses between ticks are interpolated. A crowd in one call costs less than each alone. */
FOOTWORK_API void footwork_step(const FootworkModel *model, FootworkCharacter *characters, int count,
                                const FootworkCommand *commands, double seconds, const FootworkGround *ground);

/* ---- Poses ---- */

typedef struct {
    double position[3]; /* on the ground under the body, without the sway of its steps */
    double heading;
    float contacts[4];      /* for each foot, from 0 in the air to 1 planted */
    uint32_t landed, lifted; /* a bit for each foot that did so in the last step */
} FootworkRoot;

/* A bone in its parent's frame and unit, as the rig's file has it. Scales stay as they are there. The first joint's is
 * right once the rig's scene is placed at the root. */
typedef struct {
    float translation[3], rotation[4];
} FootworkLocalTransform;

typedef struct {
    double position[3];
    float rotation[4]; /* of the bone's own frame */
} FootworkWorldTransform;

/* The pose now, on the rig. `local` and `world` have room for every joint. Any of the three may be NULL; with only
 * `root` it costs almost nothing. Only steps and resets ask the ground, so `ground` is not used. */
FOOTWORK_API void footwork_pose(const FootworkModel *model, const FootworkCharacter *character,
                                const FootworkGround *ground, FootworkRoot *root, FootworkLocalTransform *local,
                                FootworkWorldTransform *world);

typedef struct {
    int32_t airborne;    /* on a body that has jumped or is falling */
    float landing_speed; /* m/s downwards if that ended in the last step, and else 0 */
    double feet[4][3];   /* where each foot's sole is */
} FootworkStatus;

FOOTWORK_API void footwork_status(const FootworkModel *model, const FootworkCharacter *character,
                                  FootworkStatus *status);

typedef struct {
    int32_t action;     /* the one that is playing, or -1 */
    float progress;     /* from 0 to 1 */
    int32_t ended;      /* it came to its end in the last step */
    int32_t whole_body; /* it has the legs. A game should move its own body by `velocity`, and not by the stick */
    double velocity[2]; /* of the take's root motion, as x and z in the world */
} FootworkActionStatus;

FOOTWORK_API void footwork_action_status(const FootworkModel *model, const FootworkCharacter *character,
                                         FootworkActionStatus *status);

#ifdef __cplusplus
}
#endif
#endif
