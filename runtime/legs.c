/* A leg's sole, and soft two-bone inverse kinematics. It follows mocap/rig/kinematics/ik.py. */
#include "internal.h"

Sole fw_sole(const LegShape *shape, Vec ankle, Quat foot) {
    Sole sole = {plus(ankle, rotate(foot, shape->heel)), plus(ankle, rotate(foot, shape->ball))};
    sole.heel.y -= shape->heel_height;
    sole.ball.y -= shape->ball_height;
    return sole;
}

/* How far the hip must sink for the ankle to move by `shift` with ease. */
float fw_shortfall(const Constants *k, const Skeleton *skeleton, const Joint *joints, int index, Vec shift) {
    const LegJoints *leg = &skeleton->leg[index];
    Vec knee = joints[leg->knee.first].position;
    Vec thigh = minus(knee, joints[leg->hip.first].position), shin = minus(joints[leg->ankle.first].position, knee);
    Vec span = plus(thigh, shin), wanted = plus(span, shift);
    float now = length(span), reach = now + skeleton->easy * (length(thigh) + length(shin) - now);
    reach *= reach;
    return positive(-wanted.y -
                    sqrtf(greater(reach - wanted.x * wanted.x - wanted.z * wanted.z, k->least_drop * reach)));
}

static int holds(Subtree subtree, int joint) { return joint >= subtree.first && joint < subtree.stop; }

/* Moves the ankle by `shift`, and turns the foot. */
void fw_bend(const Constants *k, const Skeleton *skeleton, Joint *joints, int index, Vec shift, Quat foot_turn) {
    const LegJoints *leg = &skeleton->leg[index];
    Vec hip = joints[leg->hip.first].position, knee = joints[leg->knee.first].position;
    Vec ankle = joints[leg->ankle.first].position, thigh = minus(knee, hip), shin = minus(ankle, knee);
    Vec span = plus(thigh, shin), wanted = plus(span, shift);
    float upper = length(thigh), lower = length(shin), full = upper + lower, distance = length(wanted) + TINY;
    Vec way = scaled(wanted, 1 / distance);
    float reserve = planar(full - length(span), k->soft_reserve * k->least_reserve * full);
    float unhindered = full - reserve, soft = skeleton->give * (reserve - k->least_reserve * full);
    if (distance > unhindered) distance = unhindered + soft * saturated((distance - unhindered) / soft);
    distance = greater(distance, fabsf(upper - lower) + k->least_span * full);

    Vec sideways = rotate(joints[leg->hip.first].rotation, vec(skeleton->shape[index].knee_side, 0, 0));
    Vec out = unit(cross(way, along(cross(thigh, shin), sideways, k->knee_bias * upper * lower)));
    float down = (upper * upper - lower * lower + distance * distance) / (2 * distance);
    Vec bent = along(scaled(way, down), out, sqrtf(positive((upper - down) * (upper + down))));

    Quat turns[3] = {between(thigh, bent), between(shin, minus(scaled(way, distance), bent)), foot_turn};
    Vec old[3] = {hip, knee, ankle}, moved[3] = {hip, hip, hip};
    moved[1] = plus(hip, rotate(turns[0], thigh));
    moved[2] = plus(moved[1], rotate(turns[1], shin));
    const int pivots[3] = {leg->hip.first, leg->knee.first, leg->ankle.first};
    for (int joint = leg->hip.first; joint < leg->hip.stop; joint++) {
        int part = holds(leg->ankle, joint) ? 2 : holds(leg->knee, joint);
        Joint *own = &joints[joint];
        own->rotation = multiply(turns[part], own->rotation);
        own->position = joint == pivots[part] ? moved[part]
                                              : plus(moved[part], rotate(turns[part], minus(own->position, old[part])));
    }
}
