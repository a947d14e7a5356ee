/* Classes for Godot, from tables. Each list ends with an entry of zeros. */
#ifndef FOOTWORK_GODOT_CLASSES_H
#define FOOTWORK_GODOT_CLASSES_H

#include "godot.h"

/* An instance's struct begins with this, and is zeros at first. */
typedef struct {
    const struct Class *class;
    Object object;
} Instance;

/* It is kept at `offset` in the instance, as its type's C value; an object is kept as a Variant, which holds it. */
typedef struct {
    const char *name;
    Type type;
    size_t offset;
    void (*changed)(void *self);
    int hint;
    const char *hint_text;   /* an object's class */
    int hidden;              /* from the inspector */
    const char *only_setter; /* makes it the argument of a method of this name, and no property */
} Property;

/* It takes no arguments. `result` is a value of its type, and empty. */
typedef struct {
    const char *name;
    Type type;
    void (*call)(void *self, void *result);
} Method;

typedef struct {
    const char *name;
    GDExtensionClassCallVirtual call;
} Override;

typedef struct {
    const char *name, *arguments[2];
    Type types[2];
} Signal;

typedef struct {
    const char *enumeration, *name;
    int value;
} Constant;

typedef struct Class {
    const char *name, *parent;
    size_t size;
    void (*finish)(void *self);
    GDExtensionClassNotification2 notified;
    const Property *properties;
    const Method *methods;
    const Override *overrides;
    const Signal *signals;
    const Constant *constants;
} Class;

void register_class(const Class *class);
void unregister_class(const Class *class);
void *instance_of(Object object, const Class *class); /* NULL if it is none */
void set_property(void *self, const Property *property, const Variant *value);

#endif
