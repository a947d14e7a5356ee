/* Holding planted feet still and on the ground, and the shins apart. It follows locomotion/footlock.py and shins.py. */
#include "internal.h"

/* Left to dwindle, a spring's state would turn denormal, which is slow. */
static float flushed(float value) { return fabsf(value) < 1e-9f ? 0 : value; }

static Quat untwisted(const Constants *k, LockedFoot *foot, Quat q, float firm) {
    float yaw = atan2f(2 * (q.w * q.y - q.x * q.z), 1 - 2 * (q.y * q.y + q.z * q.z));
    float upright = 1 - 2 * (q.x * q.x + q.z * q.z), loose = k->keep * foot->twist_rate - k->pull * foot->twist;
    firm *= clamp((upright - k->pitched) / (k->level - k->pitched), 0, 1);
    foot->twist_rate = flushed(loose - firm * (loose + (float)wrap(yaw - foot->yaw)));
    foot->twist = flushed(clamp(foot->twist + foot->twist_rate, -k->most_twist, k->most_twist));
    foot->yaw = yaw;
    return about_y(foot->twist);
}

static Quat tilted(const Constants *k, LockedFoot *foot, const Surroundings *at, Vec midfoot) {
    float x = midfoot.x + foot->shift.x, z = midfoot.z + foot->shift.z, span = k->slope_span;
    Vec normal = unit(vec(height_at(at, x - span, z) - height_at(at, x + span, z), 2 * span,
                          height_at(at, x, z - span) - height_at(at, x, z + span)));
    float within = 1 / greater(planar(normal.x, normal.z) / k->steepest_tilt, 1);
    foot->tilt_x = flushed(foot->tilt_x + k->tilting * (normal.z * within - foot->tilt_x));
    foot->tilt_z = flushed(foot->tilt_z + k->tilting * (-normal.x * within - foot->tilt_z));
    return from_vector(vec(foot->tilt_x, 0, foot->tilt_z));
}

/* Moves on the offset that undoes a foot's slide, sets it on the ground, and keeps it clear in its swing. */
static void shift(const Constants *k, LockedFoot *foot, const Surroundings *at, Sole sole, float firm,
                  float leg_length) {
    float on_ball = 0.5f + 0.5f * saturated((sole.heel.y - sole.ball.y) / (k->rolling * leg_length));
    Vec slide =
        along(scaled(minus(sole.heel, foot->sole.heel), 1 - on_ball), minus(sole.ball, foot->sole.ball), on_ball);
    Vec rate = foot->rate, held = foot->shift;
    rate.x = (1 - firm) * (k->keep * rate.x - k->pull * held.x) - firm * slide.x;
    rate.z = (1 - firm) * (k->keep * rate.z - k->pull * held.z) - firm * slide.z;
    held = vec(held.x + rate.x, held.y, held.z + rate.z);
    held = scaled(held, 1 / greater(length(held) / (k->slack * leg_length), 1));

    float lift = lesser(sole.heel.y - height_at(at, sole.heel.x + held.x, sole.heel.z + held.z),
                        sole.ball.y - height_at(at, sole.ball.x + held.x, sole.ball.z + held.z));
    float swing = saturated(planar(slide.x, slide.z) / ((float)k->dt * k->clearing_speed));
    float clearing = k->keep * rate.y - k->pull * held.y + k->clearing * positive(k->clearance * swing - lift - held.y);
    rate.y = clearing - firm * (clearing + k->grounding * (lift + held.y));
    float falling = positive(foot->lift - lift);
    rate.y += k->braking * positive(k->foresight * positive(falling - rate.y) - (lift + held.y + rate.y));
    held.y = greater(held.y + rate.y, -lift - k->ground_give * leg_length);

    foot->shift = vec(flushed(held.x), flushed(held.y), flushed(held.z));
    foot->rate = vec(flushed(rate.x), flushed(rate.y), flushed(rate.z));
    foot->sole = sole;
    foot->lift = lift;
}

/* From the right shin to the left one where they are nearest, so many ticks on. */
static Vec gap_ahead(const Shin *now, const LockedFoot *feet, float ticks) {
    Shin shins[2];
    for (int side = 0; side < 2; side++) {
        shins[side].knee = along(now[side].knee, minus(now[side].knee, feet[side].shin.knee), ticks);
        shins[side].ankle = along(now[side].ankle, minus(now[side].ankle, feet[side].shin.ankle), ticks);
    }
    Vec left = minus(shins[0].ankle, shins[0].knee), right = minus(shins[1].ankle, shins[1].knee);
    Vec knees = minus(shins[0].knee, shins[1].knee), skew = cross(left, right);
    float both = dot(left, right);
    float on_left = clamp(dot(cross(right, knees), skew) / (dot(skew, skew) + 1e-12f), 0, 1);
    float on_right = clamp((both * on_left + dot(right, knees)) / (dot(right, right) + TINY), 0, 1);
    on_left = clamp((both * on_right - dot(left, knees)) / (dot(left, left) + TINY), 0, 1);
    return along(along(knees, left, on_left), right, -on_right);
}

static void part_shins(const FootworkModel *model, FootLock *lock, const Joint *joints) {
    const Constants *k = &model->k;
    Shin shins[2];
    for (int side = 0; side < 2; side++) {
        shins[side].knee = joints[model->skeleton.leg[side].knee.first].position;
        shins[side].ankle = joints[model->skeleton.leg[side].ankle.first].position;
    }
    Vec last = gap_ahead(shins, lock->feet, 0), nearest = last;
    for (int look = 0; look < 2; look++) {
        Vec later = gap_ahead(shins, lock->feet, model->shin_foresight[look]), passing = minus(later, last);
        Vec miss = along(last, passing, clamp(-dot(last, passing) / (dot(passing, passing) + 1e-12f), 0, 1));
        if (dot(miss, miss) < dot(nearest, nearest)) nearest = miss;
        last = later;
    }
    float overlap = positive(k->shin_gap - length(nearest)) * (float)lock->begun;
    float by = k->shin_steering * overlap / (planar(nearest.x, nearest.z) + k->shin_softening * k->shin_gap);
    for (int side = 0; side < 2; side++) {
        LockedFoot *foot = &lock->feet[side];
        Vec push = scaled(vec(nearest.x, 0, nearest.z), side ? -by : by);
        foot->rate = plus(foot->rate, push);
        foot->shift = along(foot->shift, push, k->yielding);
        foot->shin = shins[side];
    }
}

/* Measures what is remembered from the root's new place. */
static void follow_root(FootLock *lock, const Surroundings *at, int legs) {
    Vec moved = vec((float)(at->x - lock->x), 0, (float)(at->z - lock->z));
    for (LockedFoot *foot = lock->feet; foot < lock->feet + legs; foot++) {
        foot->sole.heel = minus(foot->sole.heel, moved);
        foot->sole.ball = minus(foot->sole.ball, moved);
        foot->shin.knee = minus(foot->shin.knee, moved);
        foot->shin.ankle = minus(foot->shin.ankle, moved);
    }
    lock->x = at->x;
    lock->z = at->z;
}

void fw_lock_feet(const FootworkModel *model, FootLock *lock, const Surroundings *at, const float *contacts,
                  Joint *joints) {
    const Constants *k = &model->k;
    const Skeleton *skeleton = &model->skeleton;
    Quat turns[MOST_LEGS];
    float shortfall = 0;
    follow_root(lock, at, skeleton->legs);
    for (int leg = 0; leg < skeleton->legs; leg++) {
        LockedFoot *foot = &lock->feet[leg];
        Joint ankle = joints[skeleton->leg[leg].ankle.first];
        float firm = clamp((contacts[leg] - k->free_contact) * k->firming, 0, 1);
        turns[leg] = untwisted(k, foot, ankle.rotation, firm * (float)lock->begun);
        if (at->ground) {
            Vec ahead = rotate(ankle.rotation, vec(0, 0, k->midfoot * skeleton->leg_length));
            turns[leg] = multiply(tilted(k, foot, at, plus(ankle.position, ahead)), turns[leg]);
        }
        Sole sole = fw_sole(&skeleton->shape[leg], ankle.position, multiply(turns[leg], ankle.rotation));
        if (!lock->begun) foot->sole = sole;
        shift(k, foot, at, sole, firm, skeleton->leg_length);
        if (firm > 0) shortfall = greater(shortfall, firm * fw_shortfall(k, skeleton, joints, leg, foot->shift));
    }
    lock->rises[0] = flushed(lock->rises[0] + k->sinking * (-shortfall - lock->rises[0]));
    lock->rises[1] = flushed(lock->rises[1] + k->sinking * (lock->rises[0] - lock->rises[1]));
    for (int leg = 0; leg < skeleton->legs; leg++) {
        fw_bend(k, skeleton, joints, leg, minus(lock->feet[leg].shift, vec(0, lock->rises[1], 0)), turns[leg]);
    }
    if (k->shin_gap > 0) part_shins(model, lock, joints);
    for (int joint = 0; joint < skeleton->joints; joint++) joints[joint].position.y += lock->rises[1];
    lock->begun = 1;
}
