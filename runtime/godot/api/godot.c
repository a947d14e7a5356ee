/* Godot's functions, and its values. */
#include "godot.h"

#include <stdlib.h>

Godot gd;

void load_interface(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    gd.library = library;
#define X(name, Function) gd.name = (Function)(void (*)(void))find(#name);
    INTERFACE_FUNCTIONS(X)
#undef X
}

static GDExtensionMethodBindPtr class_method(const char *class_name, const char *method, int64_t hash) {
    StringName names[] = {name_of(class_name), name_of(method)};
    GDExtensionMethodBindPtr found = gd.classdb_get_method_bind(&names[0], &names[1], hash);
    destroy(TYPE(STRING_NAME), &names[0]);
    destroy(TYPE(STRING_NAME), &names[1]);
    return found;
}

static GDExtensionPtrBuiltInMethod builtin_method(Type type, const char *method, int64_t hash) {
    StringName name = name_of(method);
    GDExtensionPtrBuiltInMethod found = gd.variant_get_ptr_builtin_method(type, &name, hash);
    destroy(TYPE(STRING_NAME), &name);
    return found;
}

static void *by_name(void *(*find)(GDExtensionConstStringNamePtr), const char *text) {
    StringName name = name_of(text);
    void *found = find(&name);
    destroy(TYPE(STRING_NAME), &name);
    return found;
}

#define FIND_METHOD(Class, method, hash) gd.Class##_##method = class_method(#Class, #method, hash);

void load_editor_methods(void) { EDITOR_METHODS(FIND_METHOD) }

void load_methods(void) {
    CLASS_METHODS(FIND_METHOD)
#define X(type, method, hash) gd.type##_##method = builtin_method(TYPE(type), #method, hash);
    BUILTIN_METHODS(X)
#undef X
#define X(Class) gd.Class = by_name(gd.classdb_get_class_tag, #Class);
    CLASS_TAGS(X)
#undef X
    gd.engine = singleton("Engine");
}

void empty(Type type, void *value) { gd.variant_get_ptr_constructor(type, 0)(value, NULL); }

void destroy(Type type, void *value) {
    GDExtensionPtrDestructor destructor = gd.variant_get_ptr_destructor(type);
    if (destructor) destructor(value);
}

String string_of(const char *text) {
    String string;
    gd.string_new_with_utf8_chars(&string, text);
    return string;
}

StringName name_of(const char *text) {
    StringName name;
    gd.string_name_new_with_utf8_chars(&name, text);
    return name;
}

Variant variant_of(Type type, const void *value) {
    Variant variant;
    gd.get_variant_from_type_constructor(type)(&variant, (void *)value);
    return variant;
}

Variant text_variant(const char *text) {
    String string = string_of(text);
    Variant variant = variant_of(TYPE(STRING), &string);
    destroy(TYPE(STRING), &string);
    return variant;
}

void unpack(const Variant *variant, Type type, void *value) {
    gd.get_variant_to_type_constructor(type)(value, (void *)variant);
}

void append_text(PackedArray *strings, const char *text) {
    String string = string_of(text);
    Bool failed;
    BUILTIN(PACKED_STRING_ARRAY, push_back, strings, &failed, &string);
    destroy(TYPE(STRING), &string);
}

char *text_of(const String *string) {
    int64_t size = gd.string_to_utf8_chars(string, NULL, 0);
    char *text = resized(NULL, (size_t)size + 1, 1);
    gd.string_to_utf8_chars(string, text, size);
    text[size] = 0;
    return text;
}

int in_editor(void) {
    Bool editing;
    CALL(Engine, is_editor_hint, gd.engine, &editing);
    return editing;
}

Object object_in(const Variant *variant) {
    return gd.object_get_instance_from_id(gd.variant_get_object_instance_id(variant));
}

Object singleton(const char *name) { return by_name(gd.global_get_singleton, name); }
Object construct(const char *class_name) { return by_name(gd.classdb_construct_object2, class_name); }

Object construct_whole(const char *class_name) {
    Object object = construct(class_name);
    CALL(Object, notification, object, NULL, &(int64_t){NOTIFICATION_POSTINITIALIZE}, &(Bool){0});
    return object;
}

Object construct_counted(const char *class_name) {
    Object object = construct_whole(class_name);
    Bool counted;
    CALL(RefCounted, init_ref, object, &counted);
    return object;
}

void release(Object counted) {
    Bool last = 0;
    if (counted) CALL(RefCounted, unreference, counted, &last);
    if (last) gd.object_destroy(counted);
}

void *resized(void *items, size_t count, size_t size) {
    items = realloc(items, count ? count * size : 1);
    if (!items) abort();
    return items;
}
