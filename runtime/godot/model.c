/* FootworkModel, and the loader that makes a .footwork file one. A file that a loader knows goes into an exported pack
 * as it is, so it needs no import step and no editor plug-in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "addon.h"

static void unload(void *instance) {
    Model *self = instance;
    while (self->crowd.count) leave_crowd(self->crowd.members[0]);
    if (!self->runtime) return;
    footwork_free(self->runtime);
    free(self->standing);
    free(self->standing_world);
    free(self->world);
    self->runtime = NULL;
}

static void data_changed(void *instance) {
    Model *self = instance;
    int64_t size;
    unload(self);
    BUILTIN(PACKED_BYTE_ARRAY, size, &self->data, &size);
    const void *bytes = size ? (const void *)gd.packed_byte_array_operator_index_const(&self->data, 0) : "";
    if (!(self->runtime = footwork_load(bytes, (size_t)size, &self->error))) return;

    size_t joints = (size_t)footwork_joint_count(self->runtime);
    self->standing = resized(NULL, joints, sizeof *self->standing);
    self->standing_world = resized(NULL, joints, sizeof *self->standing_world);
    self->world = resized(NULL, joints, sizeof *self->world);
    FootworkCharacter *character = resized(NULL, 1, footwork_character_size(self->runtime));
    footwork_reset(self->runtime, character, NULL, 0, 0, 0, 0);
    footwork_pose(self->runtime, character, NULL, NULL, (FootworkLocalTransform *)self->standing, self->standing_world);
    free(character);
}

/* It gives NULL past the last. */
typedef const char *(*NameOf)(const FootworkModel *, int);

static void list_names(const Model *model, NameOf name_at, PackedArray *strings) {
    for (int index = 0; model->runtime && name_at(model->runtime, index); index++)
        append_text(strings, name_at(model->runtime, index));
}

static int index_of(const Model *model, NameOf name_at, const String *name) {
    char *text = text_of(name);
    const char *own;
    int index = 0;
    while ((own = name_at(model->runtime, index)) && strcmp(own, text)) index++;
    free(text);
    return own ? index : -1;
}

static void get_styles(void *self, void *strings) { list_names(self, footwork_style_name, strings); }
static void get_actions(void *self, void *strings) { list_names(self, footwork_action_name, strings); }
int style_index(const Model *model, const String *name) { return index_of(model, footwork_style_name, name); }
int action_index(const Model *model, const String *name) { return index_of(model, footwork_action_name, name); }

static const Property model_properties[] = {
    {"data", TYPE(PACKED_BYTE_ARRAY), offsetof(Model, data), data_changed, .hidden = 1},
    {0},
};

const Class model_class = {
    .name = "FootworkModel",
    .parent = "Resource",
    .size = sizeof(Model),
    .finish = unload,
    .properties = model_properties,
    .methods = (const Method[]){{"get_styles", TYPE(PACKED_STRING_ARRAY), get_styles},
                                {"get_actions", TYPE(PACKED_STRING_ARRAY), get_actions},
                                {0}},
};

/* ---- The loader ---- */

#define EXTENSION "footwork"

static void get_extensions(void *self, const void *const *arguments, void *strings) { append_text(strings, EXTENSION); }

static void handles_type(void *self, const void *const *arguments, void *result) {
    StringName own = name_of(model_class.name);
    CALL(ClassDB, is_parent_class, singleton("ClassDB"), result, &own, arguments[0]);
    destroy(TYPE(STRING_NAME), &own);
}

static void get_resource_type(void *self, const void *const *arguments, void *result) {
    String extension = {0}, ours = string_of(EXTENSION);
    int64_t order;
    BUILTIN(STRING, get_extension, (void *)arguments[0], &extension);
    BUILTIN(STRING, nocasecmp_to, &extension, &order, &ours);
    if (!order) *(String *)result = string_of(model_class.name);
    destroy(TYPE(STRING), &extension);
    destroy(TYPE(STRING), &ours);
}

static void load(void *self, const void *const *arguments, void *result) {
    PackedArray bytes = {{0}};
    CALL(FileAccess, get_file_as_bytes, NULL, &bytes, arguments[0]);
    Variant data = variant_of(TYPE(PACKED_BYTE_ARRAY), &bytes);
    Object object = construct_counted(model_class.name);
    Model *model = instance_of(object, &model_class);
    set_property(model, model_properties, &data);
    if (model->runtime) {
        *(Variant *)result = variant_of(TYPE(OBJECT), &object);
    } else {
        char *path = text_of(arguments[0]), message[1024];
        snprintf(message, sizeof message, "%s: %s", path, model->error);
        gd.print_error(message, loader_class.name, __FILE__, __LINE__, 1);
        free(path);
        *(Variant *)result = variant_of(TYPE(INT), &(int64_t){ERR_FILE_CORRUPT});
    }
    release(object);
    gd.variant_destroy(&data);
    destroy(TYPE(PACKED_BYTE_ARRAY), &bytes);
}

const Class loader_class = {
    .name = "FootworkModelLoader",
    .parent = "ResourceFormatLoader",
    .size = sizeof(Instance),
    .overrides = (const Override[]){{"_get_recognized_extensions", get_extensions},
                                    {"_handles_type", handles_type},
                                    {"_get_resource_type", get_resource_type},
                                    {"_load", load},
                                    {0}},
};
