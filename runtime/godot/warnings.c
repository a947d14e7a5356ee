/* What is wrong with a node's set-up. The editor shows it, and a running game prints it once. */
#include <stdio.h>
#include <stdlib.h>

#include "addon.h"

#define NO_ACTION "The model has no action"

static void warn_of_name(PackedArray *warnings, const char *what, const String *name) {
    char *text = text_of(name), line[256];
    snprintf(line, sizeof line, "%s \"%.100s\".", what, text);
    append_text(warnings, line);
    free(text);
}

static void check_model(const Modifier *self, Object skeleton, PackedArray *warnings) {
    if (!self->model || !self->model->runtime) {
        append_text(warnings, "Set Model to a .footwork file, which `footwork export --godot` writes.");
        return;
    }
    Bool plain;
    BUILTIN(STRING, is_empty, (void *)&self->style, &plain);
    if (!plain && style_index(self->model, &self->style) < 0)
        warn_of_name(warnings, "The model has no style", &self->style);
    BUILTIN(STRING, is_empty, (void *)&self->action, &plain);
    if (!plain && action_index(self->model, &self->action) < 0) warn_of_name(warnings, NO_ACTION, &self->action);
    if (!skeleton) return;
    Binding binding = bind_skeleton(self->model, skeleton);
    if (!binding.joints)
        append_text(warnings,
                    "This skeleton is not the model's rig. Export the model with this character as --rig, and "
                    "import the character with no bone map.");
    free(binding.joints);
}

static void check_weights(Modifier *self, Object skeleton, PackedArray *warnings) {
    Array names;
    int64_t count, bone;
    empty(TYPE(ARRAY), &names);
    BUILTIN(DICTIONARY, keys, &self->bone_weights, &names);
    BUILTIN(ARRAY, size, &names, &count);
    for (int64_t index = 0; index < count; index++) {
        String name;
        unpack(gd.array_operator_index(&names, index), TYPE(STRING), &name);
        CALL(Skeleton3D, find_bone, skeleton, &bone, &name);
        if (bone < 0) warn_of_name(warnings, "Bone Weights: the skeleton has no bone", &name);
        destroy(TYPE(STRING), &name);
    }
    destroy(TYPE(ARRAY), &names);
}

static Object child_of(Object node, int64_t index) {
    Object child = NULL;
    int64_t count;
    CALL(Node, get_child_count, node, &count, &(Bool){0});
    if (index < count) CALL(Node, get_child, node, &child, &index, &(Bool){0});
    return child;
}

static int is_bare_body(Object node) {
    int bare = IS(CharacterBody3D, node);
    Object child;
    for (int64_t index = 0; bare && (child = child_of(node, index)); index++) bare = IS(CollisionShape3D, child);
    return bare;
}

/* Whether a body with nothing to show lies beside the character's scene, where it was meant to be above it. */
static int has_body_beside(Object skeleton) {
    Object scene, parent = NULL, sibling;
    CALL(Node, get_owner, skeleton, &scene);
    if (scene) CALL(Node, get_parent, scene, &parent);
    for (int64_t index = 0; parent && (sibling = child_of(parent, index)); index++)
        if (is_bare_body(sibling)) return 1;
    return 0;
}

static void check_body(Object skeleton, PackedArray *warnings) {
    Object body = body_above(skeleton);
    Transform3D unmoved = {.basis = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    if (body && !isfinite(lowest_point(body, unmoved)))
        append_text(warnings, "The body has no collision shape, so the skeleton's origin is taken as its foot.");
    if (!body && has_body_beside(skeleton))
        append_text(warnings, "No CharacterBody3D is above this node, so it follows the skeleton itself. To follow a "
                              "body, put the character under it.");
}

void list_warnings(void *instance, void *warnings) {
    Modifier *self = instance;
    Object skeleton = NULL;
    Bool in_tree;
    CALL(Node, is_inside_tree, self->instance.object, &in_tree);
    if (in_tree) CALL(SkeletonModifier3D, get_skeleton, self->instance.object, &skeleton);
    if (in_tree && !skeleton) append_text(warnings, "Make this node a child of the character's Skeleton3D.");
    check_model(self, skeleton, warnings);
    if (!skeleton) return;
    check_weights(self, skeleton, warnings);
    check_body(skeleton, warnings);
}

static void print_and_destroy(PackedArray *warnings) {
    int64_t count;
    BUILTIN(PACKED_STRING_ARRAY, size, warnings, &count);
    for (int64_t index = 0; index < count; index++) {
        char *text = text_of(gd.packed_string_array_operator_index(warnings, index));
        gd.print_warning(text, modifier_class.name, __FILE__, __LINE__, 0);
        free(text);
    }
    destroy(TYPE(PACKED_STRING_ARRAY), warnings);
}

void print_unknown_action(const String *name) {
    PackedArray warnings = {{0}};
    warn_of_name(&warnings, NO_ACTION, name);
    print_and_destroy(&warnings);
}

void print_warnings(Modifier *self) {
    PackedArray warnings = {{0}};
    if (self->has_warned) return;
    self->has_warned = 1;
    list_warnings(self, &warnings);
    print_and_destroy(&warnings);
}
