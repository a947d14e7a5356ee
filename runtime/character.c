/* Stepping by any time, and the pose between two ticks. It follows locomotion/fixed_step.py and rigged_controller.py.
 *
 * A rig of another size has its controller work in a world `scale` times smaller, whose time runs the root of that
 * times faster. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

size_t footwork_character_size(const FootworkModel *model) {
    size_t stages = (size_t)(channel_count(model) * (model->stages + 1)), joints = 2 * (size_t)model->skeleton.joints;
    return sizeof(FootworkCharacter) + stages * sizeof(double) + joints * sizeof(Joint);
}

/* As the controller takes it. */
static FootworkCommand own_command(const FootworkModel *model, FootworkCommand command) {
    const FootworkCommand stand = {{0, 0}, {0, 0}, FOOTWORK_BY_SPEED};
    double slowness = sqrt(model->k.scale), *velocity = command.velocity;
    if (!isfinite(hypot(velocity[0], velocity[1])) || !isfinite(command.facing[0] + command.facing[1])) return stand;
    for (int axis = 0; axis < 2; axis++)
        velocity[axis] = command.gait == FOOTWORK_STAND ? 0 : velocity[axis] / slowness;
    return command;
}

static void tick(const FootworkModel *model, FootworkCharacter *const *characters, const FootworkCommand *commands,
                 int count, const FootworkGround *ground) {
    float rows[BLOCK][MOST_WIDTH];
    for (int row = 0; row < count; row++) {
        fw_advance_root(model, characters[row], &commands[row]);
        fw_encode(model, characters[row], ground, rows[row]);
    }
    fw_predict(model, characters, count, rows);
    for (int row = 0; row < count; row++) {
        FootworkCharacter *character = characters[row];
        const Tick *now = &character->ticks[character->newest];
        Surroundings at = {ground, now->x, now->z, model->k.scale};
        fw_decode(model, character, rows[row]);
        fw_lock_feet(model, &character->lock, &at, now->contacts, joints_of(model, character, character->newest));
    }
}

void footwork_reset(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground, double x,
                    double z, double heading, double idle_seconds) {
    const FootworkCommand stand = {{0, 0}, {0, 0}, FOOTWORK_BY_SPEED};
    memset(character, 0, footwork_character_size(model));
    character->lock.x = character->ticks[0].x = x / model->k.scale;
    character->lock.z = character->ticks[0].z = z / model->k.scale;
    for (int stage = 0; stage <= model->stages; stage++) channel(model, character, 2)[stage] = heading;
    character->idle_seconds = idle_seconds;
    character->jump_seconds = model->k.jump_seconds;
    memcpy(character->feet, model->standing_feet, FOOT_VALUES * (size_t)model->skeleton.legs * sizeof(float));
    for (int step = 0; step < model->settling_steps; step++) tick(model, &character, &stand, 1, ground);
    character->landed = character->lifted = 0;
}

void footwork_set_styles(const FootworkModel *model, FootworkCharacter *character, const float *shares) {
    float total = 0;
    for (int style = 0; style < model->styles; style++) total += isfinite(shares[style]) ? positive(shares[style]) : 0;
    for (int style = 0; style < model->styles; style++) {
        float share = isfinite(shares[style]) ? positive(shares[style]) : 0;
        channel(model, character, 3 + model->gaits + style)[0] = share / greater(total, 1);
    }
}

static Tick present(const FootworkCharacter *character) {
    const Tick *before = &character->ticks[!character->newest];
    Tick now = character->ticks[character->newest];
    now.x += character->ahead * (before->x - now.x);
    now.z += character->ahead * (before->z - now.z);
    now.heading += character->ahead * (before->heading - now.heading);
    return now;
}

void footwork_set_root(const FootworkModel *model, FootworkCharacter *character, double x, double z, double heading,
                       const double *velocity) {
    if (!isfinite(x + z + heading + (velocity ? velocity[0] + velocity[1] : 0))) return;
    Tick now = present(character);
    double turn = wrap(heading - now.heading);
    for (Tick *each = character->ticks; each < character->ticks + 2; each++) {
        each->x += x / model->k.scale - now.x;
        each->z += z / model->k.scale - now.z;
        each->heading += turn;
    }
    for (int stage = 0; stage <= model->stages; stage++) channel(model, character, 2)[stage] += turn;
    /* The goal stays, and the stages lead evenly from it to the velocity, as they would have. */
    for (int axis = 0; velocity && axis < 2; axis++) {
        double *stages = channel(model, character, axis),
               change = velocity[axis] / sqrt(model->k.scale) - stages[model->stages];
        for (int stage = 1; stage <= model->stages; stage++) stages[stage] += change * stage / model->stages;
    }
}

void footwork_step(const FootworkModel *model, FootworkCharacter *characters, int count,
                   const FootworkCommand *commands, double seconds, const FootworkGround *ground) {
    const Constants *k = &model->k;
    size_t size = footwork_character_size(model);
    double ticks = (seconds > k->longest_step ? k->longest_step : seconds > 0 ? seconds : 0) / sqrt(k->scale) / k->dt;
    for (int round = 0, due = 1; due; round++) {
        FootworkCharacter *block[BLOCK];
        FootworkCommand own[BLOCK];
        int waiting = due = 0;
        for (int index = 0; index < count; index++) {
            FootworkCharacter *character = (FootworkCharacter *)((char *)characters + (size_t)index * size);
            if (!round) {
                character->ahead -= ticks;
                character->landed = character->lifted = 0;
                character->jump_missed |= commands[index].gait == FOOTWORK_JUMP; /* a press may end before a tick */
            }
            if (character->ahead <= -k->rounding) {
                own[waiting] = own_command(model, commands[index]);
                if (character->jump_missed) own[waiting].gait = FOOTWORK_JUMP;
                block[waiting++] = character;
                character->jump_missed = 0;
                character->ahead += 1;
                due |= character->ahead <= -k->rounding;
            }
            if (fabs(character->ahead) < k->rounding) character->ahead = 0;
            if (waiting == BLOCK || (waiting && index == count - 1)) {
                tick(model, block, own, waiting, ground);
                waiting = 0;
            }
        }
    }
}

static Joint placed(const Bone *bone, const Joint *leader) {
    Joint joint = {plus(leader->position, rotate(leader->rotation, bone->offset)),
                   multiply(leader->rotation, bone->frame)};
    return joint;
}

/* `body` has the root before its first joint. */
static void write_bones(const Rig *rig, const Joint *body, const Surroundings *at, FootworkLocalTransform *local,
                        FootworkWorldTransform *world) {
    Joint own = body[-1];
    for (int joint = 0; joint < rig->count; joint++) {
        Joint previous = own;
        own = placed(&rig->bones[joint], &body[rig->leaders[joint]]);
        if (world) {
            world[joint].position[0] = at->x + own.position.x;
            world[joint].position[1] = own.position.y;
            world[joint].position[2] = at->z + own.position.z;
            memcpy(world[joint].rotation, &own.rotation, sizeof own.rotation);
        }
        if (local) {
            int above = rig->parents[joint];
            const Bone *bone = joint ? &rig->bones[above] : rig->above;
            Joint parent =
                joint && above == joint - 1 ? previous : placed(bone, &body[joint ? rig->leaders[above] : -1]);
            Quat back = inverse(parent.rotation), rotation = multiply(back, own.rotation);
            Vec translation = scaled(rotate(back, minus(own.position, parent.position)), 1 / bone->scale);
            memcpy(local[joint].translation, &translation, sizeof translation);
            memcpy(local[joint].rotation, &rotation, sizeof rotation);
        }
    }
}

void footwork_pose(const FootworkModel *model, const FootworkCharacter *character, const FootworkGround *ground,
                   FootworkRoot *root, FootworkLocalTransform *local, FootworkWorldTransform *world) {
    Tick now = present(character);
    double scale = model->k.scale;
    Surroundings own = {ground, now.x, now.z, scale}, at = {ground, now.x * scale, now.z * scale, 1};
    float height = fw_smooth_height(&model->k, &own, 0, 0) * (float)scale;
    if (root) {
        FootworkRoot found = {{at.x, height, at.z}, wrap(now.heading), {0}, character->landed, character->lifted};
        for (int leg = 0; leg < model->skeleton.legs; leg++) found.contacts[leg] = clamp(now.contacts[leg], 0, 1);
        *root = found;
    }
    if (!local && !world) return;

    Joint source[1 + MOST_JOINTS], fitted[1 + MOST_JOINTS], *body = model->retargeter.fits ? fitted : source;
    const Joint *after = joints_of(model, character, character->newest),
                *before = joints_of(model, character, !character->newest);
    float share = (float)character->ahead;
    memcpy(source + 1, after, (size_t)model->skeleton.joints * sizeof *after);
    for (int joint = 0; share > 0 && joint < model->skeleton.joints; joint++) {
        source[1 + joint].position =
            along(after[joint].position, minus(before[joint].position, after[joint].position), share);
        source[1 + joint].rotation = blend(after[joint].rotation, before[joint].rotation, share);
    }
    if (model->retargeter.fits) fw_retarget(model, &at, source + 1, fitted + 1);
    body[0].position = vec(0, height, 0);
    body[0].rotation = about_y((float)(2 * wrap(now.heading / 2)));
    write_bones(&model->rig, body + 1, &at, local, world);
}

double footwork_self_test(const FootworkModel *model) {
    const Reference *reference = &model->reference;
    size_t cells = (size_t)(reference->width * reference->width);
    FootworkCharacter *character = malloc(footwork_character_size(model));
    FootworkWorldTransform *world = malloc((size_t)model->rig.count * sizeof *world);
    float *blurred = malloc(2 * cells * sizeof *blurred);
    double worst = -1;
    if (character && world && blurred) {
        FootworkHeightField field = {reference->heights, blurred, reference->width, reference->width, reference->cell};
        FootworkGround ground;
        footwork_blur(model, &field, blurred, blurred + cells);
        footwork_field_ground(&field, &ground);
        footwork_reset(model, character, &ground, 0, 0, 0, 0);
        for (const double *row = reference->commands; row < reference->commands + 6 * reference->frames; row += 6) {
            FootworkCommand command = {
                {row[0], row[1]}, {row[2], row[3]}, (int32_t)clamp((float)row[4], 0, FOOTWORK_GALLOP)};
            footwork_step(model, character, 1, &command, row[5] < 1 ? row[5] : 1, &ground);
        }
        footwork_pose(model, character, &ground, NULL, NULL, world);
        for (int joint = 0; joint < model->rig.count; joint++) {
            const double *ours = world[joint].position, *theirs = reference->positions + 3 * joint;
            double miss = hypot(hypot(ours[0] - theirs[0], ours[1] - theirs[1]), ours[2] - theirs[2]);
            worst = isnan(miss) ? INFINITY : miss > worst ? miss : worst;
        }
    }
    free(character);
    free(world);
    free(blurred);
    return worst;
}
