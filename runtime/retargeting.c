/* Putting a pose on the rig's body, with its feet in the controller's footprints. It follows locomotion/retargeting.py.
 */
#include <string.h>

#include "internal.h"

/* Places the joints after the first of a subtree, by their parents' rotations. */
static void forward_kinematics(const Skeleton *skeleton, Joint *joints, int first, int stop) {
    for (int joint = first + 1; joint < stop; joint++) {
        const Joint *parent = &joints[skeleton->parents[joint]];
        joints[joint].position = plus(parent->position, rotate(parent->rotation, skeleton->offsets[joint]));
    }
}

static void translate(const Skeleton *skeleton, Joint *joints, Vec by) {
    for (int joint = 0; joint < skeleton->joints; joint++) joints[joint].position = plus(joints[joint].position, by);
}

static Vec hip_of(const Skeleton *skeleton, const Joint *joints, int leg) {
    return joints[skeleton->leg[leg].hip.first].position;
}
static Vec knee_of(const Skeleton *skeleton, const Joint *joints, int leg) {
    return joints[skeleton->leg[leg].knee.first].position;
}
static Vec ankle_of(const Skeleton *skeleton, const Joint *joints, int leg) {
    return joints[skeleton->leg[leg].ankle.first].position;
}
static float softplus(float value, float width) { return value > 0 ? value * saturated(value / width) : 0; }

static void reach(const FootworkModel *model, Joint *joints, const Vec *ankles, float rise) {
    const Skeleton *body = &model->retargeter.body;
    for (int leg = 0; leg < body->legs; leg++) {
        Vec shift = minus(ankles[leg], ankle_of(body, joints, leg));
        fw_bend(&model->k, body, joints, leg, vec(shift.x, shift.y - rise, shift.z), identity());
    }
    if (rise != 0) translate(body, joints, vec(0, rise, 0));
}

/* The height over the ground of the hull's lowest point. */
static float lowest(const Hull *hull, const Joint *joints, const Surroundings *at) {
    float height = INFINITY;
    Vec across = {0, 0, 0}, up = across, ahead = across, origin = across;
    for (int point = 0; point < hull->count; point++) {
        if (!point || hull->joints[point] != hull->joints[point - 1]) {
            Quat back = inverse(joints[hull->joints[point]].rotation);
            across = rotate(back, vec(1, 0, 0));
            up = rotate(back, vec(0, 1, 0));
            ahead = cross(across, up);
            origin = joints[hull->joints[point]].position;
        }
        Vec offset = hull->offsets[point];
        float under = at->ground ? height_at(at, origin.x + dot(across, offset), origin.z + dot(ahead, offset)) : 0;
        height = lesser(height, origin.y + dot(up, offset) - under);
    }
    return height;
}

/* How far a foot must rise for its skin to be out of the ground. */
static float lift_of(const FootworkModel *model, const Joint *joints, const Surroundings *at, int leg) {
    const Retargeter *retargeter = &model->retargeter;
    return softplus(-lowest(&retargeter->soles[leg], joints, at), model->k.soft * retargeter->body.leg_length);
}

static void bend_toes(const FootworkModel *model, Joint *joints, const float *grounds) {
    const Constants *k = &model->k;
    const Skeleton *body = &model->retargeter.body;
    for (int leg = 0; leg < body->legs; leg++) {
        Subtree toe = body->leg[leg].toe;
        if (toe.first >= toe.stop) continue;
        Joint ankle = joints[body->leg[leg].ankle.first];
        Vec up = rotate(inverse(ankle.rotation), vec(0, 1, 0));
        float pitch = up.z < 0 ? atan2f(-up.z, fabsf(up.y)) : 0;
        float lift = positive(fw_sole(&body->shape[leg], ankle.position, ankle.rotation).ball.y - grounds[leg]);
        float bend =
            k->stiffest_toe * saturated(pitch / k->stiffest_toe) * expf(-lift / (k->toe_lift * body->leg_length));
        Quat turn = multiply(ankle.rotation, quat(-sinf(bend / 2), 0, 0, cosf(bend / 2)));
        for (int joint = toe.first; joint < toe.stop; joint++) joints[joint].rotation = turn;
        forward_kinematics(body, joints, toe.first, toe.stop);
    }
}

/* Where the body's ankle goes, and the ground under its toes. */
static Vec place_ankle(const FootworkModel *model, const Joint *source, const Surroundings *at, int leg,
                       float *ground) {
    const Constants *k = &model->k;
    const Retargeter *retargeter = &model->retargeter;
    const LegShape *theirs = &retargeter->source.shape[leg], *ours = &retargeter->body.shape[leg];
    Joint ankle = source[retargeter->source.leg[leg].ankle.first];
    Sole sole = fw_sole(theirs, ankle.position, ankle.rotation);
    float leg_length = retargeter->source.leg_length, under_ball = height_at(at, sole.ball.x, sole.ball.z);
    float toe_up = sole.ball.y - under_ball - (sole.heel.y - height_at(at, sole.heel.x, sole.heel.z));
    float raised = toe_up * (0.5f + 0.5f * saturated(toe_up / (k->soft * leg_length)));
    float sine = clamp(raised / greater(theirs->ball.z, k->shortest_foot * leg_length), -1, k->steepest_foot);
    Quat laid = multiply(ankle.rotation, normalized(quat(sine, 0, 0, 1 + sqrtf(1 - sine * sine))));
    Vec left = rotate(ankle.rotation, vec(1, 0, 0)), wanted = retargeter->stances[leg];
    left = unit(vec(left.x, 0, left.z));
    Vec stance = along(scaled(left, wanted.x), cross(left, vec(0, 1, 0)), wanted.z);
    *ground = height_at(at, sole.ball.x + stance.x, sole.ball.z + stance.z);
    stance.y = *ground - under_ball + wanted.y;
    return plus(plus(ankle.position, rotate(laid, minus(theirs->ball, ours->ball))), stance);
}

/* From one joint to one below it, at rest. */
static Vec resting(const Skeleton *skeleton, int upper, int lower) {
    Vec sum = {0, 0, 0};
    for (; lower > upper; lower = skeleton->parents[lower]) sum = plus(sum, skeleton->offsets[lower]);
    return sum;
}

static float knee_bend(Vec thigh, Vec shin) { return acosf(clamp(dot(unit(thigh), unit(shin)), -1, 1)); }

/* From the body's hip to its ankle, if its leg swings as far as the source's, and bends as much more. */
static Vec span_like(const Retargeter *retargeter, const Joint *source, int leg) {
    const Skeleton *theirs = &retargeter->source, *ours = &retargeter->body;
    const LegJoints *their = &theirs->leg[leg], *our = &ours->leg[leg];
    Vec thigh = resting(ours, our->hip.first, our->knee.first), shin = resting(ours, our->knee.first, our->ankle.first);
    Vec their_thigh = resting(theirs, their->hip.first, their->knee.first);
    Vec their_shin = resting(theirs, their->knee.first, their->ankle.first);
    Vec hip = hip_of(theirs, source, leg), knee = knee_of(theirs, source, leg), ankle = ankle_of(theirs, source, leg);
    float more = knee_bend(minus(knee, hip), minus(ankle, knee)) - knee_bend(their_thigh, their_shin);
    float bend = positive(knee_bend(thigh, shin) + more);
    float span = sqrtf(dot(thigh, thigh) + dot(shin, shin) + 2 * length(thigh) * length(shin) * cosf(bend));
    Quat girdle = source[their->girdle.first].rotation;
    Quat swing = between(rotate(girdle, plus(their_thigh, their_shin)), minus(ankle, hip));
    return scaled(rotate(multiply(swing, girdle), unit(plus(thigh, shin))), span);
}

/* The body's joints turned as the source's are, with the arms spread, and the hips at the origin. */
static void turn_alike(const FootworkModel *model, const Joint *source, Joint *joints) {
    const Retargeter *retargeter = &model->retargeter;
    const Skeleton *body = &retargeter->body;
    for (int joint = 0; joint < body->joints; joint++) {
        joints[joint].rotation = multiply(source[retargeter->sources[joint]].rotation, retargeter->bends[joint]);
    }
    for (int arm = 0; arm < retargeter->arms; arm++) {
        Quat chest = joints[retargeter->arm[2 * arm].first].rotation;
        Quat spread = multiply(multiply(chest, retargeter->spreads[arm]), inverse(chest));
        for (int joint = retargeter->arm[2 * arm + 1].first; joint < retargeter->arm[2 * arm + 1].stop; joint++) {
            joints[joint].rotation = multiply(spread, joints[joint].rotation);
        }
    }
    for (int index = 0; index < body->legs; index++) {
        const LegJoints *leg = &body->leg[index];
        for (int joint = leg->hip.first; retargeter->reversed[index] && joint < leg->hip.stop; joint++) {
            if (joint < leg->ankle.first || joint >= leg->ankle.stop)
                joints[joint].rotation = joints[leg->girdle.first].rotation;
        }
    }
    joints[0].position = vec(0, 0, 0);
    forward_kinematics(body, joints, 0, body->joints);
    if (!retargeter->reverses) return;
    Vec ankles[MOST_LEGS];
    for (int leg = 0; leg < body->legs; leg++) {
        ankles[leg] = ankle_of(body, joints, leg);
        if (retargeter->reversed[leg])
            ankles[leg] = plus(hip_of(body, joints, leg), span_like(retargeter, source, leg));
    }
    reach(model, joints, ankles, 0);
}

/* On four legs, puts each end of the back as high as its own pair of legs holds it. */
static void pitch_back(const Skeleton *body, Joint *joints, const Vec *ankles) {
    Vec back = {0, 0, 0};
    float lift = 0;
    for (int leg = 0; leg < body->legs; leg++) {
        float side = leg < 2 ? -0.5f : 0.5f;
        back = along(back, hip_of(body, joints, leg), side);
        lift += side * (ankles[leg].y - ankle_of(body, joints, leg).y);
    }
    Quat turn = between(back, vec(back.x, back.y + lift, back.z));
    for (int joint = 0; joint < body->joints; joint++) joints[joint].rotation = multiply(turn, joints[joint].rotation);
    forward_kinematics(body, joints, 0, body->joints);
}

/* How far the body must sink for its legs to reach, short of its belly touching. */
static float rise_of(const FootworkModel *model, const Joint *joints, const Surroundings *at, const Vec *ankles) {
    const Retargeter *retargeter = &model->retargeter;
    const Skeleton *body = &retargeter->body;
    float soft = model->k.soft * body->leg_length, sum = 0;
    for (int leg = 0; leg < body->legs; leg++) {
        Vec shift = minus(ankles[leg], ankle_of(body, joints, leg));
        float shortfall = softplus(fw_shortfall(&model->k, body, joints, leg, shift), soft);
        sum += shortfall * shortfall * shortfall * shortfall;
    }
    float rise = -sqrtf(sqrtf(sum));
    return rise + softplus(model->k.belly_clearance - rise - lowest(&retargeter->belly, joints, at), soft);
}

void fw_retarget(const FootworkModel *model, const Surroundings *at, Joint *source, Joint *joints) {
    const Retargeter *retargeter = &model->retargeter;
    const Skeleton *body = &retargeter->body;
    Vec ankles[MOST_LEGS], shift = {0, 0, 0};
    float grounds[MOST_LEGS];
    for (int joint = 0; joint < model->skeleton.joints; joint++) {
        source[joint].position = scaled(source[joint].position, (float)model->k.scale);
        if (body->legs == 4) source[joint].rotation = multiply(source[joint].rotation, retargeter->from_usual[joint]);
    }
    if (retargeter->own_motion) {
        memcpy(joints, source, (size_t)body->joints * sizeof *joints);
        for (int leg = 0; leg < body->legs; leg++) {
            ankles[leg] = plus(ankle_of(body, joints, leg), vec(0, lift_of(model, joints, at, leg), 0));
        }
        reach(model, joints, ankles, 0);
        return;
    }
    for (int leg = 0; leg < body->legs; leg++) ankles[leg] = place_ankle(model, source, at, leg, &grounds[leg]);
    turn_alike(model, source, joints);
    if (body->legs == 4) pitch_back(body, joints, ankles);
    for (int leg = 0; leg < body->legs; leg++) {
        Vec hips = minus(hip_of(&retargeter->source, source, leg), hip_of(body, joints, leg));
        shift =
            along(shift, vec(hips.x, ankles[leg].y - ankle_of(body, joints, leg).y, hips.z), 1.0f / (float)body->legs);
    }
    translate(body, joints, shift);
    reach(model, joints, ankles, rise_of(model, joints, at, ankles));
    bend_toes(model, joints, grounds);
    for (int leg = 0; leg < body->legs; leg++) {
        float lift = lift_of(model, joints, at, leg);
        ankles[leg].y += lift;
        grounds[leg] += lift;
    }
    reach(model, joints, ankles, 0);
    bend_toes(model, joints, grounds);
}
