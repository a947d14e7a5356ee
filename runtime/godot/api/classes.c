/* Registering a class's tables, and what Godot then calls. */
#include "classes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(Item, item, list) for (const Item *item = list; item && item->name; item++)

static void *field(void *self, const Property *property) { return (char *)self + property->offset; }

static void clear_field(void *self, const Property *property) {
    if (property->type == TYPE(OBJECT)) gd.variant_destroy(field(self, property));
    else destroy(property->type, field(self, property));
}

/* ---- Instances ---- */

static Object create_instance(void *table, Bool notify) {
    static const GDExtensionInstanceBindingCallbacks no_callbacks;
    const Class *class = table;
    Instance *self = memset(resized(NULL, 1, class->size), 0, class->size);
    *self = (Instance){class, construct(class->parent)};
    EACH(Property, property, class->properties) {
        if (property->type != TYPE(OBJECT)) empty(property->type, field(self, property));
    }
    StringName name = name_of(class->name);
    gd.object_set_instance(self->object, &name, self);
    gd.object_set_instance_binding(self->object, gd.library, self, &no_callbacks);
    destroy(TYPE(STRING_NAME), &name);
    if (notify) CALL(Object, notification, self->object, NULL, &(int64_t){NOTIFICATION_POSTINITIALIZE}, &(Bool){0});
    return self->object;
}

static void free_instance(void *table, void *self) {
    const Class *class = table;
    if (class->finish) class->finish(self);
    EACH(Property, property, class->properties) clear_field(self, property);
    free(self);
}

void *instance_of(Object object, const Class *class) {
    Instance *self = object ? gd.object_get_instance_binding(object, gd.library, NULL) : NULL;
    return self && self->class == class ? self : NULL;
}

static GDExtensionClassCallVirtual find_override(void *table, GDExtensionConstStringNamePtr wanted, uint32_t hash) {
    GDExtensionClassCallVirtual found = NULL;
    EACH(Override, override, ((const Class *)table)->overrides) {
        StringName name = name_of(override->name);
        if (name.opaque == ((const StringName *)wanted)->opaque) found = override->call;
        destroy(TYPE(STRING_NAME), &name);
    }
    return found;
}

/* ---- Calls, each by Variants and by addresses ---- */

void set_property(void *self, const Property *property, const Variant *value) {
    Variant old = {{0}}; /* an object lives until its holder has let go of it */
    if (property->type == TYPE(OBJECT)) {
        old = *(Variant *)field(self, property);
        gd.variant_new_copy(field(self, property), value);
    } else {
        clear_field(self, property);
        unpack(value, property->type, field(self, property));
    }
    if (property->changed) property->changed(self);
    gd.variant_destroy(&old);
}

static Variant property_value(void *self, const Property *property) {
    if (property->type != TYPE(OBJECT)) return variant_of(property->type, field(self, property));
    Variant copy;
    gd.variant_new_copy(&copy, field(self, property));
    return copy;
}

static int has_arguments(int64_t count, int wanted, GDExtensionCallError *error) {
    if (count < wanted) *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, wanted};
    if (count > wanted) *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, wanted};
    return count == wanted;
}

static void call_setter(void *table, void *self, const void *const *arguments, int64_t count, void *result,
                        GDExtensionCallError *error) {
    const Property *property = table;
    if (!has_arguments(count, 1, error)) return;
    if (gd.variant_can_convert_strict(gd.variant_get_type(arguments[0]), property->type))
        set_property(self, property, arguments[0]);
    else *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, 0, (int32_t)property->type};
}

static void ptrcall_setter(void *table, void *self, const void *const *arguments, void *result) {
    const Property *property = table;
    Variant value = arguments[0] ? variant_of(property->type, arguments[0]) : (Variant){{0}};
    set_property(self, property, &value);
    gd.variant_destroy(&value);
}

static void call_getter(void *table, void *self, const void *const *arguments, int64_t count, void *result,
                        GDExtensionCallError *error) {
    if (has_arguments(count, 0, error)) *(Variant *)result = property_value(self, table);
}

static void ptrcall_getter(void *table, void *self, const void *const *arguments, void *result) {
    const Property *property = table;
    Variant value = property_value(self, property);
    if (property->hint == PROPERTY_HINT_RESOURCE_TYPE) {
        gd.ref_set_object(result, object_in(&value));
    } else if (property->type == TYPE(OBJECT)) {
        *(Object *)result = object_in(&value);
    } else {
        destroy(property->type, result);
        unpack(&value, property->type, result);
    }
    gd.variant_destroy(&value);
}

static void call_own_method(void *table, void *self, const void *const *arguments, int64_t count, void *result,
                            GDExtensionCallError *error) {
    const Method *method = table;
    PackedArray value = {{0}}; /* the largest of the results */
    if (!has_arguments(count, 0, error)) return;
    method->call(self, &value);
    if (method->type == TYPE(NIL)) return;
    *(Variant *)result = variant_of(method->type, &value);
    destroy(method->type, &value);
}

static void ptrcall_own_method(void *table, void *self, const void *const *arguments, void *result) {
    const Method *method = table;
    if (method->type != TYPE(NIL)) {
        destroy(method->type, result);
        empty(method->type, result);
    }
    method->call(self, result);
}

/* ---- Registering ---- */

typedef struct {
    StringName name, class_name;
    String hint_text;
} Texts;

static GDExtensionPropertyInfo describe(const Property *property, Texts *texts) {
    const char *hint_text = property->hint_text ? property->hint_text : "";
    *texts = (Texts){name_of(property->name), name_of(property->type == TYPE(OBJECT) ? hint_text : ""),
                     string_of(hint_text)};
    uint32_t usage = property->hidden ? PROPERTY_USAGE_STORAGE : PROPERTY_USAGE_DEFAULT;
    return (GDExtensionPropertyInfo){property->type,           &texts->name,      &texts->class_name,
                                     (uint32_t)property->hint, &texts->hint_text, usage};
}

static void destroy_texts(Texts *texts) {
    destroy(TYPE(STRING_NAME), &texts->name);
    destroy(TYPE(STRING_NAME), &texts->class_name);
    destroy(TYPE(STRING), &texts->hint_text);
}

static void register_method(StringName *class, StringName *name, const void *table, GDExtensionClassMethodCall call,
                            GDExtensionClassMethodPtrCall ptrcall, GDExtensionPropertyInfo *argument,
                            GDExtensionPropertyInfo *result) {
    GDExtensionClassMethodArgumentMetadata plain = GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE;
    GDExtensionClassMethodInfo info = {
        .name = name,
        .method_userdata = (void *)table,
        .call_func = call,
        .ptrcall_func = ptrcall,
        .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
        .has_return_value = result != NULL,
        .return_value_info = result,
        .argument_count = argument != NULL,
        .arguments_info = argument,
        .arguments_metadata = &plain,
    };
    gd.classdb_register_extension_class_method(gd.library, class, &info);
}

static StringName prefixed(const char *prefix, const char *name) {
    char text[64];
    snprintf(text, sizeof text, "%s%s", prefix, name);
    return name_of(text);
}

static void register_property(StringName *class, const Property *property) {
    Texts texts;
    GDExtensionPropertyInfo info = describe(property, &texts);
    StringName setter = property->only_setter ? name_of(property->only_setter) : prefixed("set_", property->name);
    StringName getter = prefixed("get_", property->name);
    register_method(class, &setter, property, call_setter, ptrcall_setter, &info, NULL);
    if (!property->only_setter) {
        register_method(class, &getter, property, call_getter, ptrcall_getter, NULL, &info);
        gd.classdb_register_extension_class_property(gd.library, class, &info, &setter, &getter);
    }
    destroy(TYPE(STRING_NAME), &setter);
    destroy(TYPE(STRING_NAME), &getter);
    destroy_texts(&texts);
}

static void register_own_method(StringName *class, const Method *method) {
    Texts texts;
    GDExtensionPropertyInfo result = describe(&(Property){.name = method->name, .type = method->type}, &texts);
    register_method(class, &texts.name, method, call_own_method, ptrcall_own_method, NULL,
                    method->type == TYPE(NIL) ? NULL : &result);
    destroy_texts(&texts);
}

static void register_signal(StringName *class, const Signal *signal) {
    StringName name = name_of(signal->name);
    Texts texts[2];
    GDExtensionPropertyInfo arguments[2];
    int count = signal->arguments[1] ? 2 : 1;
    for (int at = 0; at < count; at++)
        arguments[at] = describe(&(Property){.name = signal->arguments[at], .type = signal->types[at]}, &texts[at]);
    gd.classdb_register_extension_class_signal(gd.library, class, &name, arguments, count);
    for (int at = 0; at < count; at++) destroy_texts(&texts[at]);
    destroy(TYPE(STRING_NAME), &name);
}

static void register_constant(StringName *class, const Constant *constant) {
    StringName enumeration = name_of(constant->enumeration), name = name_of(constant->name);
    gd.classdb_register_extension_class_integer_constant(gd.library, class, &enumeration, &name, constant->value, 0);
    destroy(TYPE(STRING_NAME), &enumeration);
    destroy(TYPE(STRING_NAME), &name);
}

void register_class(const Class *class) {
    StringName name = name_of(class->name), parent = name_of(class->parent);
    GDExtensionClassCreationInfo5 info = {
        .is_exposed = 1,
        .notification_func = class->notified,
        .create_instance_func = create_instance,
        .free_instance_func = free_instance,
        .get_virtual_func = find_override,
        .class_userdata = (void *)class,
    };
    gd.classdb_register_extension_class5(gd.library, &name, &parent, &info);
    EACH(Property, property, class->properties) register_property(&name, property);
    EACH(Method, method, class->methods) register_own_method(&name, method);
    EACH(Signal, signal, class->signals) register_signal(&name, signal);
    EACH(Constant, constant, class->constants) register_constant(&name, constant);
    destroy(TYPE(STRING_NAME), &name);
    destroy(TYPE(STRING_NAME), &parent);
}

void unregister_class(const Class *class) {
    StringName name = name_of(class->name);
    gd.classdb_unregister_extension_class(gd.library, &name);
    destroy(TYPE(STRING_NAME), &name);
}
