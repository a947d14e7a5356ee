/* FootworkModifier3D as Godot sees it: its properties, methods, signals and callbacks. */
#include "addon.h"

enum { AFTER_THE_GAME = 1 << 30 }; /* its priority in a physics tick, by which every body has moved */

static void notified(void *instance, int32_t what, Bool reversed) {
    Modifier *self = instance;
    Object node = self->instance.object;
    if (what == NOTIFICATION_ENTER_TREE && !in_editor()) {
        leave_crowd(self);
        CALL(Node, set_physics_process_priority, node, NULL, &(int64_t){AFTER_THE_GAME});
        CALL(Node, set_physics_process, node, NULL, &(Bool){1});
    } else if (what == NOTIFICATION_EXIT_TREE) {
        leave_crowd(self);
    } else if (what == NOTIFICATION_PHYSICS_PROCESS && !in_editor() && join_crowd(self)) {
        double seconds;
        CALL(Node, get_physics_process_delta_time, node, &seconds);
        step_crowd(self->model, seconds);
    }
}

static void modify(void *self, const void *const *arguments, void *result) {
    if (!in_editor() && join_crowd(self)) show_pose(self, *(const double *)arguments[0]);
}

static void get_warnings(void *self, const void *const *arguments, void *result) { list_warnings(self, result); }
static void finish(void *self) { leave_crowd(self); }
static void teleport(void *self, void *result) { ((Modifier *)self)->teleported = 1; }
static void recheck(void *self) { CALL(Node, update_configuration_warnings, ((Instance *)self)->object, NULL); }

static void model_changed(void *instance) {
    Modifier *self = instance;
    Model *model = instance_of(object_in(&self->model_resource), &model_class);
    if (model == self->model) return;
    leave_crowd(self);
    self->model = model;
    self->has_warned = 0;
    recheck(self);
}

static void name_changed(void *self) {
    ((Modifier *)self)->has_new_names = 1;
    recheck(self);
}

static void play_action(void *instance) {
    Modifier *self = instance;
    self->played_once = self->model && self->model->runtime ? action_index(self->model, &self->played_name) + 1 : 0;
    self->has_new_names = 1;
    if (!self->played_once) print_unknown_action(&self->played_name);
}

static void get_progress(void *self, void *result) { *(double *)result = ((Modifier *)self)->acting.progress; }
static void is_whole_body(void *self, void *result) { *(Bool *)result = ((Modifier *)self)->acting.whole_body != 0; }

static void get_velocity(void *instance, void *result) {
    const Modifier *self = instance;
    const double *velocity = self->acting.velocity;
    *(Vector3 *)result = times((Vector3){(float)velocity[0], 0, (float)velocity[1]}, self->rays.scale);
}

#define AT(field) offsetof(Modifier, field)

static const Property properties[] = {
    {"model", TYPE(OBJECT), AT(model_resource), model_changed, PROPERTY_HINT_RESOURCE_TYPE, "FootworkModel"},
    {"style", TYPE(STRING), AT(style), name_changed},
    {"action", TYPE(STRING), AT(action), name_changed},
    {"name", TYPE(STRING), AT(played_name), play_action, .only_setter = "play_action"},
    {"look_target", TYPE(OBJECT), AT(look_target), NULL, PROPERTY_HINT_NODE_TYPE, "Node3D"},
    {"gait", TYPE(INT), AT(gait), NULL, PROPERTY_HINT_ENUM,
     "By Speed:0,Walk:2,Run:3,Crouch:4,Pace:7,Trot:8,Canter:9,Gallop:10"},
    {"facing", TYPE(INT), AT(facing), NULL, PROPERTY_HINT_ENUM, "Mesh,Travel"},
    {"stick_velocity", TYPE(VECTOR3), AT(stick_velocity), .hidden = 1},
    {"collision_mask", TYPE(INT), AT(collision_mask), NULL, PROPERTY_HINT_LAYERS_3D_PHYSICS},
    {"bone_weights", TYPE(DICTIONARY), AT(bone_weights), recheck, PROPERTY_HINT_DICTIONARY_TYPE, "String;float"},
    {"detail", TYPE(INT), AT(detail), NULL, PROPERTY_HINT_ENUM, "Near,Far"},
    {0},
};

static const Constant constants[] = {
    {"Gait", "GAIT_BY_SPEED", FOOTWORK_BY_SPEED},
    {"Gait", "GAIT_WALK", FOOTWORK_WALK},
    {"Gait", "GAIT_RUN", FOOTWORK_RUN},
    {"Gait", "GAIT_CROUCH", FOOTWORK_CROUCH},
    {"Gait", "GAIT_PACE", FOOTWORK_PACE},
    {"Gait", "GAIT_TROT", FOOTWORK_TROT},
    {"Gait", "GAIT_CANTER", FOOTWORK_CANTER},
    {"Gait", "GAIT_GALLOP", FOOTWORK_GALLOP},
    {"Facing", "FACING_MESH", FACING_MESH},
    {"Facing", "FACING_TRAVEL", FACING_TRAVEL},
    {"Detail", "DETAIL_NEAR", FOOTWORK_NEAR},
    {"Detail", "DETAIL_FAR", FOOTWORK_FAR},
    {0},
};

const Class modifier_class = {
    .name = "FootworkModifier3D",
    .parent = "SkeletonModifier3D",
    .size = sizeof(Modifier),
    .finish = finish,
    .notified = notified,
    .properties = properties,
    .constants = constants,
    .methods = (const Method[]){{"teleport", TYPE(NIL), teleport},
                                {"get_action_progress", TYPE(FLOAT), get_progress},
                                {"get_action_velocity", TYPE(VECTOR3), get_velocity},
                                {"is_action_whole_body", TYPE(BOOL), is_whole_body},
                                {"get_warnings", TYPE(PACKED_STRING_ARRAY), list_warnings},
                                {0}},
    .overrides = (const Override[]){{"_process_modification_with_delta", modify},
                                    {"_get_configuration_warnings", get_warnings},
                                    {0}},
    .signals = (const Signal[]){{"footstep", {"foot", "position"}, {TYPE(INT), TYPE(VECTOR3)}},
                                {"landed", {"speed"}, {TYPE(FLOAT)}},
                                {"action_ended", {"name"}, {TYPE(STRING)}},
                                {0}},
};
