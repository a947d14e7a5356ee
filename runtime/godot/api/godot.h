/* Calling Godot from C.
 *
 * runtime/generator/godot.py finds each use of `gd.`, CALL, BUILTIN, METHOD and IS, and lists them with their
 * hashes in bindings.h. It takes that and gdextension_interface.h from Godot at each build.
 */
#ifndef FOOTWORK_GODOT_H
#define FOOTWORK_GODOT_H

#include "bindings.h"
#include "gdextension_interface.h"
#include "vectors.h"

typedef GDExtensionObjectPtr Object;
typedef GDExtensionVariantType Type;
typedef GDExtensionBool Bool;
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

/* Zeros are an empty String, StringName or packed array, and a nil Variant. An Array or a Dictionary needs `empty`. */
typedef struct {
    void *opaque;
} String, StringName, Array, Dictionary;

typedef struct {
    uint64_t opaque[2];
} PackedArray;

typedef struct {
    uint64_t opaque[3];
} Variant;

typedef struct {
#define X(name, Function) Function name;
    INTERFACE_FUNCTIONS(X)
#undef X
#define X(Class, method, hash) GDExtensionMethodBindPtr Class##_##method;
    CLASS_METHODS(X)
    EDITOR_METHODS(X)
#undef X
#define X(type, method, hash) GDExtensionPtrBuiltInMethod type##_##method;
    BUILTIN_METHODS(X)
#undef X
#define X(Class) void *Class;
    CLASS_TAGS(X)
#undef X
    GDExtensionClassLibraryPtr library;
    Object engine;
} Godot;

extern Godot gd;

/* The result's address or NULL, then each argument's. Integers are int64_t, reals double, and a result that is a
 * resource must begin as NULL and be released. */
#define CALL(Class, method, object, ...) call_method(gd.Class##_##method, object, (const void *[]){__VA_ARGS__})
#define BUILTIN(type, method, value, ...)                                                                              \
    call_builtin(gd.type##_##method, value, (const void *[]){__VA_ARGS__},                                             \
                 sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *) - 1)
#define METHOD(Class, method) gd.Class##_##method
#define IS(Class, object) (gd.object_cast_to(object, gd.Class) != NULL)

static inline void call_method(GDExtensionMethodBindPtr method, Object object, const void **addresses) {
    gd.object_method_bind_ptrcall(method, object, addresses + 1, (void *)addresses[0]);
}

static inline void call_builtin(GDExtensionPtrBuiltInMethod method, void *value, const void **addresses, int count) {
    method(value, addresses + 1, (void *)addresses[0], count);
}

void load_interface(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);
void load_methods(void);
void load_editor_methods(void);
int in_editor(void);

/* Values. Whatever is made is the caller's to destroy. */
void empty(Type type, void *value);
void destroy(Type type, void *value);
String string_of(const char *text);
StringName name_of(const char *text);
Variant variant_of(Type type, const void *value);
Variant text_variant(const char *text);
void unpack(const Variant *variant, Type type, void *value);
void append_text(PackedArray *strings, const char *text);
char *text_of(const String *string); /* UTF-8, to be freed */

/* Objects */
Object object_in(const Variant *variant); /* NULL if it holds none, or one that was freed */
Object singleton(const char *name);
Object construct(const char *class_name); /* not yet initialized, to be extended */
Object construct_whole(const char *class_name);
Object construct_counted(const char *class_name);
void release(Object counted);

/* As `realloc`, for an array. The game ends if there is no memory, as it does when Godot has none. */
void *resized(void *items, size_t count, size_t size);

#endif
