/* Where Godot starts and stops the library. */
#include "addon.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

EXPORTED const char footwork_godot_sources[] = SOURCES_DIGEST; /* tells a stale build */

static Object loader;

/* The inspector reads the help of what it shows, and so waits for the thread that loads it. */
static void wait_for_help(void *unused, const void *const *arguments, int64_t count, void *result,
                          GDExtensionCallError *error) {
    Object editor = singleton("EditorInterface"), inspector, shown, any = construct_counted("Resource");
    CALL(EditorInterface, get_inspector, editor, &inspector);
    CALL(EditorInspector, get_edited_object, inspector, &shown);
    CALL(EditorInspector, edit, inspector, NULL, &any);
    CALL(EditorInspector, edit, inspector, NULL, &shown);
    release(any);
    error->error = GDEXTENSION_CALL_OK;
}

/* An editor that finds a new extension loads its help again, and crashes if it quits before that is done, as a first
 * `--import` does (godotengine/godot#111048). */
static void survive_first_import(void) {
    Object running;
    CALL(Engine, get_main_loop, gd.engine, &running);
    if (!running || !in_editor()) return;
    load_editor_methods();
    uint64_t callable[2];
    GDExtensionCallableCustomInfo2 info = {.token = gd.library, .call_func = wait_for_help};
    gd.callable_custom_create2(callable, &info);
    BUILTIN(CALLABLE, call_deferred, callable, NULL);
    destroy(TYPE(CALLABLE), callable);
}

static void start(void *unused, GDExtensionInitializationLevel level) {
    if (level == GDEXTENSION_INITIALIZATION_EDITOR) survive_first_import();
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    load_methods();
    register_class(&model_class);
    register_class(&loader_class);
    register_class(&modifier_class);
    loader = construct_counted(loader_class.name);
    CALL(ResourceLoader, add_resource_format_loader, singleton("ResourceLoader"), NULL, &loader, &(Bool){0});
}

static void stop(void *unused, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    CALL(ResourceLoader, remove_resource_format_loader, singleton("ResourceLoader"), NULL, &loader);
    release(loader);
    unregister_class(&modifier_class);
    unregister_class(&loader_class);
    unregister_class(&model_class);
}

EXPORTED Bool footwork_godot_start(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                   GDExtensionInitialization *initialization) {
    load_interface(find, library);
    *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, start, stop};
    return 1;
}
