/* Stepping all the nodes that share a model, in as few calls as can be, and then giving their signals. */
#include <stdlib.h>
#include <string.h>

#include "addon.h"

#define IDLE_STAGGER 0.618 /* seconds, so that a crowd does not breathe as one */

static FootworkCharacter *character_at(const Model *model, int place) {
    return (void *)(model->crowd.characters + (size_t)place * footwork_character_size(model->runtime));
}

static void stand_until_first_tick(Modifier *self) {
    size_t joints = (size_t)self->binding.count, size = joints * sizeof *self->now;
    self->now = memcpy(resized(NULL, joints, sizeof *self->now), self->model->standing, size);
    keep_pose(self, self->model->standing_world, (Vector3){0, 0, 0}, 0);
    self->before = memcpy(resized(NULL, joints, sizeof *self->now), self->now, size);
}

int join_crowd(Modifier *self) {
    Model *model = self->model;
    Object skeleton = NULL;
    int64_t version = 0;
    CALL(SkeletonModifier3D, get_skeleton, self->instance.object, &skeleton);
    if (skeleton) CALL(Skeleton3D, get_version, skeleton, &version);
    if (skeleton == self->skeleton && version == self->skeleton_version) return self->is_member;

    leave_crowd(self);
    print_warnings(self);
    if (!skeleton || !model || !model->runtime) return 0;
    self->skeleton = skeleton;
    self->skeleton_version = version;
    if (!(self->binding = bind_skeleton(model, skeleton)).joints) return 0;

    Crowd *crowd = &model->crowd;
    self->place = crowd->count++;
    crowd->members = resized(crowd->members, (size_t)crowd->count, sizeof *crowd->members);
    crowd->commands = resized(crowd->commands, (size_t)crowd->count, sizeof *crowd->commands);
    crowd->characters = resized(crowd->characters, (size_t)crowd->count, footwork_character_size(model->runtime));
    crowd->members[self->place] = self;
    Object body = body_above(skeleton);
    self->body = (Body){.node = body, .is_character = IS(CharacterBody3D, body)};
    open_rays(&self->rays, self->instance.object, self->body.is_character ? NULL : body);
    self->idle_seconds = IDLE_STAGGER * (crowd->joined++ % 64);
    self->weights_hash = -1;
    self->is_member = self->needs_reset = 1;
    stand_until_first_tick(self);
    return 1;
}

void leave_crowd(Modifier *self) {
    self->skeleton = NULL;
    self->skeleton_version = -1;
    self->acting = (FootworkActionStatus){.action = -1};
    if (!self->is_member) return;
    Model *model = self->model;
    Crowd *crowd = &model->crowd;
    int last = --crowd->count;
    memmove(character_at(model, self->place), character_at(model, last), footwork_character_size(model->runtime));
    (crowd->members[self->place] = crowd->members[last])->place = self->place;
    self->is_member = 0;
    free(self->binding.joints);
    free(self->before);
    free(self->now);
    if (crowd->count) return;
    free(crowd->members);
    free(crowd->commands);
    free(crowd->characters);
    *crowd = (Crowd){0};
}

/* Gives it its body and command. One that is paused keeps its pose; one that is inactive starts afresh. */
static int prepare(Modifier *self, double seconds) {
    Model *model = self->model;
    FootworkCharacter *character = character_at(model, self->place);
    Bool running, active;
    CALL(Node, can_process, self->instance.object, &running);
    CALL(SkeletonModifier3D, is_active, self->instance.object, &active);
    self->needs_reset |= !active;
    self->tick = seconds;
    if (!running || !active || !read_body(self)) return 0;
    if (self->needs_reset) {
        FootworkProbes probes = {probe, &self->rays};
        FootworkGround ground;
        footwork_probe_ground(&probes, &ground);
        footwork_reset_on_body(model->runtime, character, &ground, &self->body.given, self->idle_seconds);
    }
    self->has_new_names |= self->needs_reset;
    self->needs_reset = 0;
    footwork_set_body(model->runtime, character, &self->body.given);
    model->crowd.commands[self->place] = give_commands(self, character);
    return 1;
}

/* What a node has to tell. A listener may free any node, so it is known by its id. */
typedef struct {
    GDObjectInstanceID node;
    uint32_t footsteps;
    Vector3 feet[4];
    double landing_speed;
    Variant ended_action; /* its name, or nil */
} Events;

static Events take_pose(Modifier *self) {
    Model *model = self->model;
    const FootworkCharacter *character = character_at(model, self->place);
    const Body *body = &self->body;
    BonePose *oldest = self->before;
    FootworkRoot root;
    FootworkStatus status;
    self->before = self->now;
    self->now = oldest;
    self->lag += self->tick;
    footwork_pose(model->runtime, character, NULL, &root, (FootworkLocalTransform *)self->now, model->world);
    keep_pose(self, model->world, from_doubles(body->given.position), body->mesh_heading);
    footwork_status(model->runtime, character, &status);
    Events events = {gd.object_get_instance_id(self->instance.object), root.landed};
    events.landing_speed = status.landing_speed * self->rays.scale;
    for (int foot = 0; foot < 4; foot++) events.feet[foot] = times(from_doubles(status.feet[foot]), self->rays.scale);
    int was_playing = self->acting.action;
    footwork_action_status(model->runtime, character, &self->acting);
    const char *ended = footwork_action_name(model->runtime, was_playing < 0 ? self->acting.action : was_playing);
    if (self->acting.ended && ended) events.ended_action = text_variant(ended);
    return events;
}

static void emit(GDObjectInstanceID id, const char *signal, Variant first, const Variant *second) {
    Object node = gd.object_get_instance_from_id(id);
    if (!node) return;
    StringName name = name_of(signal);
    Variant named = variant_of(TYPE(STRING_NAME), &name), result;
    GDExtensionCallError error;
    const void *arguments[] = {&named, &first, second};
    gd.object_method_bind_call(METHOD(Object, emit_signal), node, arguments, second ? 3 : 2, &result, &error);
    gd.variant_destroy(&named);
    destroy(TYPE(STRING_NAME), &name);
}

static void tell(Events *events) {
    if (gd.variant_get_type(&events->ended_action)) emit(events->node, "action_ended", events->ended_action, NULL);
    gd.variant_destroy(&events->ended_action);
    if (events->landing_speed > 0) emit(events->node, "landed", variant_of(TYPE(FLOAT), &events->landing_speed), NULL);
    for (int64_t foot = 0; foot < 4; foot++) {
        if (!(events->footsteps >> foot & 1)) continue;
        Variant position = variant_of(TYPE(VECTOR3), &events->feet[foot]);
        emit(events->node, "footstep", variant_of(TYPE(INT), &foot), &position);
    }
}

void step_crowd(Model *model, double seconds) {
    Crowd *crowd = &model->crowd;
    int64_t tick;
    CALL(Engine, get_physics_frames, gd.engine, &tick);
    if (crowd->last_tick == tick + 1 || seconds <= 0) return;
    crowd->last_tick = tick + 1;

    Modifier **members = crowd->members;
    Events *events = resized(NULL, (size_t)crowd->count, sizeof *events);
    int stepped = 0;
    for (int place = 0; place < crowd->count; place++) members[place]->is_stepping = prepare(members[place], seconds);
    for (int first = 0, end; first < crowd->count; first = end) {
        end = first + 1;
        if (!members[first]->is_stepping) continue;
        Rays *rays = &members[first]->rays;
        while (end < crowd->count && members[end]->is_stepping && cast_alike(rays, &members[end]->rays)) end++;
        FootworkProbes probes = {probe, rays};
        FootworkGround ground;
        footwork_probe_ground(&probes, &ground);
        footwork_step(model->runtime, character_at(model, first), end - first, crowd->commands + first, seconds,
                      &ground);
        for (int place = first; place < end; place++) events[stepped++] = take_pose(members[place]);
    }
    for (int index = 0; index < stepped; index++) tell(&events[index]);
    free(events);
}
