/* The API's functions on characters, which call the generated step. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define STAGE(name) plain_##name
#define STAGE_LINKAGE static
#include "stages.h"

#ifdef HAS_AVX2
#define FASTEST(name) (model->vectors == NARROW ? plain_##name : fw_avx2_##name)
#else
#define FASTEST(name) plain_##name
#endif

size_t footwork_character_size(const FootworkModel *model) { return model->character_size; }

void footwork_set_body(const FootworkModel *model, FootworkCharacter *own, const FootworkBody *body) {
    double scale = model->data.rig.scale;
    Character *character = (Character *)own;
    if (!body) {
        release_body(character);
        return;
    }
    carry_body(character, body->carried[0], body->carried[1], body->carried[2], body->carried_turn, scale);
    set_body(&model->data.controller, character, body->position[0], body->position[1], body->position[2], body->heading,
             body->grounded != 0, body->teleported != 0, scale);
}

static void reset(const FootworkModel *model, FootworkCharacter *own, const FootworkGround *ground, double x, double z,
                  double heading, const FootworkBody *body, double idle_seconds) {
    const ControllerModel *controller = &model->data.controller;
    Instance *instance = memset(own, 0, model->character_size);
    Character *character = &instance->character;
    lay_out(&model->data, instance);
    stand(controller, character, x / model->data.rig.scale, z / model->data.rig.scale, heading, idle_seconds);
    footwork_set_body(model, own, body);
    while (take_tick(character)) {
        instance->figure.begun = 0; /* so that its springs begin at rest */
        FASTEST(tick)(model, &character, 1, ground);
    }
    character->landed = character->lifted = 0;
}

void footwork_reset(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground, double x,
                    double z, double heading, double idle_seconds) {
    reset(model, character, ground, x, z, heading, NULL, idle_seconds);
}

void footwork_reset_on_body(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground,
                            const FootworkBody *body, double idle_seconds) {
    reset(model, character, ground, 0, 0, 0, body, idle_seconds);
}

void footwork_set_styles(const FootworkModel *model, FootworkCharacter *character, const float *shares) {
    set_styles(&model->data.controller.handling, &((Character *)character)->trajectory, (float *)shares);
}

void footwork_set_detail(const FootworkModel *model, FootworkCharacter *character, int detail) {
    set_detail((Character *)character, detail == FOOTWORK_FAR ? model->data.far_layer.ticks : 1);
}

void footwork_set_action(const FootworkModel *model, FootworkCharacter *character, int action) {
    set_action(&model->data.actions, &((Instance *)character)->figure.action, action < INT32_MAX ? action + 1 : 0);
}

void footwork_set_look(const FootworkModel *model, FootworkCharacter *character, const double *point) {
    (void)model;
    set_look(&((Instance *)character)->figure.look, point ? point[0] : NAN, point ? point[1] : 0, point ? point[2] : 0);
}

void footwork_set_root(const FootworkModel *model, FootworkCharacter *own, double x, double z, double heading,
                       const double *velocity) {
    const ControllerModel *controller = &model->data.controller;
    set_root(controller, (Character *)own, x, z, heading, model->data.rig.scale);
    if (velocity) set_velocity(controller, (Character *)own, velocity[0], velocity[1], model->data.rig.scale);
}

static void take_command(Character *character, const FootworkCommand *command, double scale) {
    const double *velocity = command->velocity, *facing = command->facing;
    int sound = isfinite(facing[0] + facing[1]) && command->gait > INT32_MIN;
    double heading = facing[0] || facing[1] ? atan2(facing[0], facing[1]) : NAN;
    set_command(character, velocity[0], velocity[1], sound ? heading : NAN, sound ? command->gait - 1 : STAND, scale);
}

void footwork_step(const FootworkModel *model, FootworkCharacter *characters, int count,
                   const FootworkCommand *commands, double seconds, const FootworkGround *ground) {
    for (int round = 0, due = 1; due; round++) {
        Character *blocks[2][BLOCK]; /* near and far */
        int waiting[2] = {0, 0};
        due = 0;
        for (int index = 0; index < count; index++) {
            Character *character = (void *)((char *)characters + (size_t)index * model->character_size);
            if (!round) {
                ((Instance *)character)->figure.action.ended = 0;
                take_command(character, &commands[index], model->data.rig.scale);
                begin_step(character, seconds, model->data.rig.scale, model->data.controller.skeleton.leg_length);
            }
            if (!take_tick(character)) continue;
            int detail = character->skipped > 0;
            due |= character->due;
            blocks[detail][waiting[detail]++] = character;
            if (waiting[detail] == BLOCK) FASTEST(tick)(model, blocks[detail], BLOCK, ground), waiting[detail] = 0;
        }
        for (int detail = 0; detail < 2; detail++) {
            if (waiting[detail]) FASTEST(tick)(model, blocks[detail], waiting[detail], ground);
        }
    }
}

void footwork_pose(const FootworkModel *model, const FootworkCharacter *own, const FootworkGround *ground,
                   FootworkRoot *root, FootworkLocalTransform *local, FootworkWorldTransform *world) {
    Character *character = (Character *)own;
    Root now = present_root(character, model->data.rig.scale);
    (void)ground;
    if (root) {
        *root = (FootworkRoot){{now.x, now.y, now.z}, wrap(now.heading), {0}, character->landed, character->lifted};
        for (int leg = 0; leg < MOST_LEGS; leg++) root->contacts[leg] = clamp(character->now.contacts[leg], 0, 1);
    }
    if (local || world) FASTEST(pose_bones)(model, (Instance *)own, &now, (Joint *)local, (WorldJoint *)world);
}

void footwork_status(const FootworkModel *model, const FootworkCharacter *own, FootworkStatus *status) {
    const Character *character = (const Character *)own;
    const FootLock *lock = &character->lock;
    double scale = model->data.rig.scale;
    *status = (FootworkStatus){character->following.airborne, character->landing_speed, {{0}}};
    for (int leg = 0; leg < footwork_foot_count(model); leg++) {
        const LockedFoot *foot = &lock->feet[leg];
        Vec ball = plus(plus(foot->ball, foot->shift), rotate(about_y(foot->yaw + foot->twist), foot->stance));
        double place[3] = {(lock->x + ball.x) * scale, (lock->y + ball.y) * scale, (lock->z + ball.z) * scale};
        memcpy(status->feet[leg], place, sizeof place);
    }
}

void footwork_action_status(const FootworkModel *model, const FootworkCharacter *own, FootworkActionStatus *status) {
    ActionState *state = &((Instance *)own)->figure.action;
    *status = (FootworkActionStatus){state->playing - 1, progress_of(&model->data.actions, state), state->ended,
                                     ((Character *)own)->rooted, {state->velocity.x, state->velocity.z}};
}

double footwork_self_test(const FootworkModel *model) {
    const Reference *reference = &model->data.reference;
    size_t cells = (size_t)reference->heights.count, joints = (size_t)footwork_joint_count(model);
    FootworkCharacter *character = malloc(model->character_size);
    FootworkWorldTransform *world = malloc(joints * sizeof *world);
    float *blurred = malloc(2 * cells * sizeof *blurred);
    double worst = -1;
    if (character && world && blurred) {
        int width = reference->width;
        FootworkHeightField field = {ITEMS(float, reference->heights), blurred, width, width, reference->cell};
        FootworkGround ground;
        footwork_blur(model, &field, blurred, blurred + cells);
        footwork_field_ground(&field, &ground);
        footwork_reset(model, character, &ground, 0, 0, 0, 0);
        for (int frame = 0; frame < reference->steps.count; frame++) {
            const ReferenceStep *step = &ITEMS(ReferenceStep, reference->steps)[frame];
            FootworkCommand command = {{step->x, step->z}, {step->facing_x, step->facing_z}, step->gait};
            footwork_step(model, character, 1, &command, min_double(step->seconds, 1), &ground);
        }
        footwork_pose(model, character, &ground, NULL, NULL, world);
        for (size_t joint = 0; joint < joints; joint++) {
            const double *ours = world[joint].position, *theirs = ITEMS(double, reference->positions) + 3 * joint;
            double miss = hypot(hypot(ours[0] - theirs[0], ours[1] - theirs[1]), ours[2] - theirs[2]);
            worst = isnan(miss) ? INFINITY : max_double(worst, miss);
        }
    }
    free(character);
    free(world);
    free(blurred);
    return worst;
}
