/* The API's functions on characters, which call the generated step. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

size_t footwork_character_size(const FootworkModel *model) { return model->character_size; }

static void tick(const FootworkModel *model, Character *const *characters, int count, const FootworkGround *game) {
    const ControllerModel *controller = &model->data.controller;
    Ground ground = {game, model->data.rig.scale};
    Row rows[BLOCK];
    for (int row = 0; row < count; row++) {
        begin_tick(controller, characters[row]);
        encode_tick(controller, characters[row], &ground, rows[row]);
    }
    fw_predict(model, characters, count, rows);
    for (int row = 0; row < count; row++) {
        Tick *now = &characters[row]->now;
        decode_tick(controller, characters[row], rows[row]);
        lock_feet(&controller->skeleton, controller->shin_gap, &characters[row]->lock, around(now, &ground), now);
    }
}

void footwork_reset(const FootworkModel *model, FootworkCharacter *own, const FootworkGround *ground, double x,
                    double z, double heading, double idle_seconds) {
    const ControllerModel *controller = &model->data.controller;
    Character *character = memset(own, 0, model->character_size);
    lay_out_character(character, weight_count(&controller->handling), controller->skeleton.parents.count);
    stand(controller, character, x / model->data.rig.scale, z / model->data.rig.scale, heading, idle_seconds);
    for (int step = 0; step < SETTLING_TICKS; step++) tick(model, &character, 1, ground);
    character->landed = character->lifted = 0;
}

void footwork_set_styles(const FootworkModel *model, FootworkCharacter *character, const float *shares) {
    set_styles(&model->data.controller.handling, &((Character *)character)->trajectory, (float *)shares);
}

void footwork_set_root(const FootworkModel *model, FootworkCharacter *own, double x, double z, double heading,
                       const double *velocity) {
    const Handling *handling = &model->data.controller.handling;
    set_root(handling, (Character *)own, x, z, heading, model->data.rig.scale);
    if (velocity) set_velocity(handling, (Character *)own, velocity[0], velocity[1], model->data.rig.scale);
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
        Character *block[BLOCK];
        int waiting = due = 0;
        for (int index = 0; index < count; index++) {
            Character *character = (void *)((char *)characters + (size_t)index * model->character_size);
            if (!round) {
                take_command(character, &commands[index], model->data.rig.scale);
                add_time(character, seconds, model->data.rig.scale);
            }
            if (character->due > 0) {
                block[waiting++] = character;
                due |= --character->due;
            }
            if (waiting == BLOCK || (waiting && index == count - 1)) {
                tick(model, block, waiting, ground);
                waiting = 0;
            }
        }
    }
}

void footwork_pose(const FootworkModel *model, const FootworkCharacter *own, const FootworkGround *game,
                   FootworkRoot *root, FootworkLocalTransform *local, FootworkWorldTransform *world) {
    const RigModel *rig = &model->data.rig;
    Character *character = (Character *)own;
    if (root) {
        Root now = present_root(character, rig->scale);
        *root = (FootworkRoot){{now.x, now.y, now.z}, wrap(now.heading), {0}, character->landed, character->lifted};
        for (int leg = 0; leg < MOST_LEGS; leg++) root->contacts[leg] = clamp(character->now.contacts[leg], 0, 1);
    }
    if (!local && !world) return;

    struct { Workspace work; Joint spans[2 * MOST_JOINTS + 1]; } room;
    Ground ground = {game, 1};
    lay_out_workspace(&room.work, rig->retargeting.source.parents.count, rig->retargeting.body.parents.count);
    Root now = pose_body(rig, character, &ground, &room.work);
    if (local) local_bones(rig, ITEMS(Joint, room.work.body), now, (Joint *)local);
    if (world) world_bones(rig, ITEMS(Joint, room.work.body), now, (WorldJoint *)world);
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
