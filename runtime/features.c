/* From a command to the network's inputs, and from its outputs to a pose. It follows locomotion/trajectory.py and
 * locomotion/features. */
#include <string.h>

#include "internal.h"

static double norm(double x, double z) { return sqrt(x * x + z * z); }
static double limited(double value, double lowest, double highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

/* Sets the goals of the velocity and the heading, within what the character can do. */
static void aim(const FootworkModel *model, FootworkCharacter *character, const FootworkCommand *command) {
    const Constants *k = &model->k;
    double *xs = channel(model, character, 0), *zs = channel(model, character, 1),
           *headings = channel(model, character, 2);
    double x = command->velocity[0], z = command->velocity[1], speed = norm(x, z), course = atan2(x, z);
    double heading = speed >= k->slowest ? course : headings[0], limit = k->top_speed;
    if (command->facing[0] || command->facing[1]) {
        heading = atan2(command->facing[0], command->facing[1]);
        limit = k->side_speed + (k->top_speed - k->side_speed) * pow(limited(cos(course - heading), 0, 1), k->falloff);
    }
    double share = speed >= k->slowest ? limited(limit / speed, 0, 1) : 0;
    double slower = limited(norm(xs[model->stages], zs[model->stages]), 0, speed * share);
    double most = limited(slower / k->full_effort, k->least_effort, 1) * k->acceleration * k->dt;
    x = x * share - xs[0];
    z = z * share - zs[0];
    share = most / limited(norm(x, z), most, INFINITY);
    xs[0] += x * share;
    zs[0] += z * share;

    double smoothed = headings[model->stages < 2 ? 1 : 2];
    double turn = smoothed + wrap(heading - smoothed + k->tie) - k->tie - headings[0];
    most = k->cornering * k->dt / limited(norm(xs[0], zs[0]), k->pivot_speed, INFINITY);
    headings[0] += limited(turn, -most, most);
}

static void advance_jump(const FootworkModel *model, FootworkCharacter *character, int gait) {
    const Constants *k = &model->k;
    character->jump_wanted |= gait == FOOTWORK_JUMP;
    character->jump_wanted &= character->jump_seconds > k->jump_seconds - k->dt / 2;
    int begins = character->jump_wanted && (character->may_jump || !model->jump_waits);
    character->jump_seconds = begins ? 0 : limited(character->jump_seconds + k->dt, 0, k->jump_seconds);
}

void fw_advance_root(const FootworkModel *model, FootworkCharacter *character, const FootworkCommand *command) {
    aim(model, character, command);
    for (int gait = 0; gait < model->gaits; gait++) {
        channel(model, character, 3 + gait)[0] = command->gait == model->gait_numbers[gait];
    }
    for (int index = 0; index < channel_count(model); index++) {
        double *stages = channel(model, character, index);
        for (int stage = 1; stage <= model->stages; stage++) {
            double gap = stages[stage - 1] - stages[stage]; /* left to dwindle, it would turn denormal and slow */
            stages[stage] = fabs(gap) < TINY ? stages[stage - 1] : stages[stage] + model->shares[index] * gap;
        }
    }
    const Tick *before = &character->ticks[character->newest];
    Tick *now = &character->ticks[character->newest ^= 1];
    now->x = before->x + channel(model, character, 0)[model->stages] * model->k.dt;
    now->z = before->z + channel(model, character, 1)[model->stages] * model->k.dt;
    now->heading = channel(model, character, 2)[model->stages];
    character->idle_seconds += model->k.dt;
    advance_jump(model, character, command->gait);
}

static float forecast(const FootworkModel *model, const FootworkCharacter *character, int index, int move) {
    const double *weights = model->forecasts + (index * model->moves + move) * (model->stages + 1);
    const double *stages = channel(model, character, index);
    double sum = 0;
    for (int stage = 0; stage <= model->stages; stage++) sum += weights[stage] * stages[stage];
    return (float)sum;
}

void fw_encode(const FootworkModel *model, FootworkCharacter *character, const FootworkGround *ground, float *inputs) {
    const Constants *k = &model->k;
    Tick *now = &character->ticks[character->newest];
    Surroundings at = {ground, now->x, now->z, k->scale};
    float heading = (float)wrap(now->heading), cosine = cosf(heading), sine = sinf(heading);
    float *travel = inputs + model->input.travel, *heights = inputs + model->input.heights;
    int moves = model->moves;
    memset(inputs, 0, (size_t)model->input.controls * sizeof *inputs);
    now->ground = fw_smooth_height(k, &at, 0, 0);

    for (int move = 0; move < moves; move++) {
        float x = forecast(model, character, 0, move), z = forecast(model, character, 1, move);
        float turn = forecast(model, character, 2, move), speed = planar(x, z);
        travel[2 * move] = x * cosine - z * sine;
        travel[2 * move + 1] = z * cosine + x * sine;
        inputs[model->input.turns + move] = turn;
        inputs[model->input.speeds + move] = speed;
        inputs[model->input.moving + move] = saturated(k->moving_gain * (speed + k->turn_radius * fabsf(turn)));
        if (ground && move) heights[move - 1] = fw_smooth_height(k, &at, x, z);
    }
    for (int probe = 0; ground && probe < model->probes; probe++) {
        float side = model->probe_places[2 * probe], front = model->probe_places[2 * probe + 1];
        heights[moves - 1 + probe] =
            fw_smooth_height(k, &at, side * cosine + front * sine, front * cosine - side * sine);
    }
    for (int index = 0; ground && index < moves - 1 + model->probes; index++) {
        heights[index] = k->height_range * saturated((heights[index] - now->ground) / k->height_range);
    }
    for (int lean = 0, leans = 2 * (moves - 1); model->input.leans >= 0 && lean < leans; lean++) {
        float sum = 0;
        for (int index = 0; index < 2 * moves; index++) sum += travel[index] * model->lean_table[index * leans + lean];
        inputs[model->input.leans + lean] = sum;
    }
    for (int gait = 0; gait < model->gaits; gait++) {
        inputs[model->input.gaits + gait] = (float)channel(model, character, 3 + gait)[model->stages];
    }
    for (int style = 0; style < model->styles; style++) {
        inputs[model->input.styles + style] = (float)channel(model, character, 3 + model->gaits + style)[model->stages];
    }
    for (int mark = 0; character->jump_seconds < k->jump_seconds && mark < model->jump_marks; mark++) {
        float away = (float)fabs(character->jump_seconds / k->mark_seconds - 1 - mark);
        inputs[model->input.jump + mark] = away < 1 ? 0.5f + 0.5f * cosf(away * (float)PI) : 0;
    }

    float moving = 0;
    for (int move = 0; move < moves; move++) moving = greater(moving, inputs[model->input.moving + move]);
    character->settling = k->settling * positive(1 - moving / k->at_rest);
    memcpy(inputs + model->input.controls, character->feet,
           FOOT_VALUES * (size_t)model->skeleton.legs * sizeof *inputs);
}

/* What the next tick is fed, and the feet's events. */
static void feed_back(const FootworkModel *model, FootworkCharacter *character, const float *outputs) {
    const Constants *k = &model->k;
    int feet = FOOT_VALUES * model->skeleton.legs;
    for (int index = 0; index < feet; index++) {
        float value = outputs[model->output.feet + index];
        value += character->settling * (model->standing_feet[index] - value);
        character->feet[index] = clamp(value, model->feet_range[index], model->feet_range[feet + index]);
    }
    float standing = outputs[model->output.standing];
    if (model->has_phase) {
        double pull = k->stand_pull * standing * standing * sinf((float)(4 * PI * character->phase));
        character->phase += (positive(outputs[model->output.phase_rate]) - pull) * k->dt;
        character->phase -= floor(character->phase);
    }
    const Tick *before = &character->ticks[!character->newest];
    character->may_jump = standing > k->standing;
    for (int leg = 0; leg < model->skeleton.legs; leg++) {
        float contact = character->ticks[character->newest].contacts[leg] =
            outputs[model->output.contact + FOOT_VALUES * leg];
        int down = contact > k->down, was_down = before->contacts[leg] > k->down;
        character->landed |= (uint32_t)(down && !was_down) << leg;
        character->lifted |= (uint32_t)(was_down && !down) << leg;
        character->may_jump |= leg < 2 && down && !was_down;
    }
}

static void add_idle(const FootworkModel *model, double seconds, float standing, float *pose) {
    int size = 3 + 4 * model->turned + 3 * model->translated;
    if (standing * standing < 1e-4f) return; /* it would move nothing by a hundredth of a millimetre */
    for (int motion = 0; motion < model->idles; motion++) {
        double cycles = seconds / model->idle_periods[motion] + model->idle_phases[motion];
        float sway = standing * standing * sinf((float)(2 * PI * (cycles - floor(cycles))));
        for (int index = 0; index < size; index++) pose[index] += sway * model->idle[motion * size + index];
    }
}

void fw_decode(const FootworkModel *model, FootworkCharacter *character, float *outputs) {
    const Skeleton *skeleton = &model->skeleton;
    const Tick *now = &character->ticks[character->newest];
    Joint *joints = joints_of(model, character, character->newest);
    float *pose = outputs + model->output.pose;
    feed_back(model, character, outputs);
    add_idle(model, character->idle_seconds, outputs[model->output.standing], pose);

    Quat spin = about_y((float)(2 * wrap(now->heading / 2)));
    for (int joint = 0; joint < skeleton->joints; joint++) {
        const float *q = pose + 3 + 4 * model->leaders[joint];
        joints[joint].rotation = normalized(quat(spin.w * q[0] + spin.y * q[2], spin.w * q[1] + spin.y * q[3],
                                                 spin.w * q[2] - spin.y * q[0], spin.w * q[3] - spin.y * q[1]));
    }
    joints[0].position = rotate(spin, vec(pose[0], pose[1] + now->ground, pose[2]));
    for (int joint = 1; joint < skeleton->joints; joint++) {
        const Joint *parent = &joints[skeleton->parents[joint]];
        joints[joint].position = plus(parent->position, rotate(parent->rotation, skeleton->offsets[joint]));
        if (model->translations[joint] >= 0) {
            const float *move = pose + 3 + 4 * model->turned + 3 * model->translations[joint];
            joints[joint].position = plus(joints[joint].position, rotate(spin, vec(move[0], move[1], move[2])));
        }
    }
}
