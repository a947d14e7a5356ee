/* The add-on: a FootworkModel resource, and a FootworkModifier3D that makes a skeleton follow a game's body.
 *
 * At the end of each physics tick, the nodes that share a model read their bodies (body.c), step together (crowd.c) on
 * rays (probes.c), and keep the pose. Each drawn frame blends the last two poses into the skeleton (pose.c).
 *
 * A pose is kept relative to the body's foot, so Godot's own interpolation of the body carries it. The runtime works
 * in the world divided by the mesh's scale.
 */
#ifndef FOOTWORK_GODOT_ADDON_H
#define FOOTWORK_GODOT_ADDON_H

#include "api/classes.h"
#include "footwork.h"

typedef struct Modifier Modifier;

typedef struct {
    Vector3 position;
    Quaternion rotation;
} BonePose; /* laid out as FootworkLocalTransform is */

typedef struct {
    Object node;       /* a hidden RayCast3D */
    const void *world; /* only to be compared */
    Object rigid_body; /* the character's own, if it is one */
    int64_t mask;
    float scale; /* the mesh's, when the character was reset */
    unsigned exceptions;
} Rays;

/* The nodes in a tree that play one model, and their characters, which lie end to end. */
typedef struct {
    int count;
    Modifier **members;
    char *characters;
    FootworkCommand *commands;
    int64_t last_tick;
    unsigned joined; /* how many ever have */
} Crowd;

typedef struct {
    Instance instance;
    PackedArray data;
    FootworkModel *runtime; /* NULL if the data is no model */
    const char *error;
    /* A stand at the origin, facing +Z. */
    BonePose *standing;
    FootworkWorldTransform *standing_world;
    FootworkWorldTransform *world; /* room for a pose */
    Crowd crowd;
} Model;

typedef struct {
    int64_t bone, parent_bone; /* -1 for none */
    int from_root;             /* its bone's parent is not its own, so it is placed from the root */
    float weight;
} JointBone;

/* How a model's joints lie in a skeleton. Vectors are in the skeleton's space. */
typedef struct {
    JointBone *joints; /* NULL if the skeleton is not the model's rig */
    int count;
    float import_scale; /* of the bones' translations */
    float metre;        /* the length of one of the model's */
    Vector3 forward;
    Quaternion upright; /* from the root's axes */
} Binding;

typedef struct {
    Object node; /* NULL if there is none, and then the skeleton itself is followed */
    int is_character;
    float shown_scale; /* the mesh's, at the last tick */
    Vector3 foot, foot_in_skeleton;
    float mesh_heading, carried_turn; /* the second is by a platform, away from the first */
    Bool on_floor;
    FootworkBody given;
} Body;

enum { FACING_MESH, FACING_TRAVEL };

struct Modifier {
    Instance instance;
    /* Properties */
    Variant model_resource, look_target;
    String style, action, played_name;
    int64_t gait, facing, detail, collision_mask;
    Vector3 stick_velocity;
    Dictionary bone_weights;

    Model *model;
    int has_warned;
    Rays rays;
    int played_once; /* the action that `play_action` asked for since the last tick, counted from 1 */
    FootworkActionStatus acting;
    /* The rest holds while it is in its model's crowd. */
    int is_member, place;
    Object skeleton;
    int64_t skeleton_version, weights_hash;
    Binding binding;
    Body body;
    int is_stepping, needs_reset, has_new_names, teleported;
    double idle_seconds;
    BonePose *before, *now; /* at the last two ticks */
    double tick, lag;       /* seconds: a tick, and how far what is shown is behind the last */
};

extern const Class model_class, loader_class, modifier_class;

/* model.c */
int style_index(const Model *model, const String *name); /* -1 if it has none such */
int action_index(const Model *model, const String *name);

/* commands.c */
FootworkCommand give_commands(Modifier *self, FootworkCharacter *character);

/* binding.c */
Binding bind_skeleton(const Model *model, Object skeleton);

/* body.c */
Object body_above(Object node);
float lowest_point(Object body, Transform3D placed); /* infinite if it has no shape */
int read_body(Modifier *self);                       /* 0 if the mesh has no size */

/* probes.c */
void open_rays(Rays *rays, Object owner, Object rigid_body);
void set_ray_mask(Rays *rays, int64_t mask);
int cast_alike(const Rays *a, const Rays *b);
int probe(void *rays, double x, double y, double z, double reach, FootworkHit *hit);

/* crowd.c */
int join_crowd(Modifier *self); /* whether it is a member now */
void leave_crowd(Modifier *self);
void step_crowd(Model *model, double seconds);

/* pose.c */
void keep_pose(Modifier *self, const FootworkWorldTransform *world, Vector3 root, float heading);
void show_pose(Modifier *self, double seconds);

/* warnings.c */
void list_warnings(void *self, void *strings);
void print_unknown_action(const String *name);
void print_warnings(Modifier *self);

#endif
