/* Keeping a tick's pose, and showing it on the skeleton. */
#include "addon.h"

/* `now` has the local pose. Joints that are placed from the root become relative to it, in the skeleton's axes. */
void keep_pose(Modifier *self, const FootworkWorldTransform *world, Vector3 root, float heading) {
    const Binding *binding = &self->binding;
    Quaternion turn = product(binding->upright, about_y(-heading));
    for (int joint = 0; joint < binding->count; joint++) {
        BonePose *pose = &self->now[joint];
        if (binding->joints[joint].from_root) {
            const float *rotation = world[joint].rotation;
            pose->position = times(rotated(turn, minus(from_doubles(world[joint].position), root)), binding->metre);
            pose->rotation = product(turn, (Quaternion){rotation[0], rotation[1], rotation[2], rotation[3]});
        } else {
            pose->position = times(pose->position, binding->import_scale);
        }
    }
}

/* A bone takes the weight of the nearest bone at or above it that `bone_weights` names. */
static float weight_of(Modifier *self, int64_t bone) {
    double weight = 1;
    for (Bool named = 0; bone >= 0 && !named;) {
        String name = {0};
        CALL(Skeleton3D, get_bone_name, self->skeleton, &name, &bone);
        Variant key = variant_of(TYPE(STRING), &name);
        BUILTIN(DICTIONARY, has, &self->bone_weights, &named, &key);
        if (named) unpack(gd.dictionary_operator_index_const(&self->bone_weights, &key), TYPE(FLOAT), &weight);
        gd.variant_destroy(&key);
        destroy(TYPE(STRING), &name);
        CALL(Skeleton3D, get_bone_parent, self->skeleton, &bone, &(int64_t){bone});
    }
    return (float)fmin(fmax(weight, 0), 1);
}

/* A script can change the dictionary in place, with no call to a setter. */
static void update_weights(Modifier *self) {
    int64_t hash;
    BUILTIN(DICTIONARY, hash, &self->bone_weights, &hash);
    if (hash == self->weights_hash) return;
    self->weights_hash = hash;
    for (int joint = 0; joint < self->binding.count; joint++)
        self->binding.joints[joint].weight = weight_of(self, self->binding.joints[joint].bone);
}

/* How far to go from the tick before last to the last. With physics interpolation, it is as far as the body is drawn.
 * Without, the pose lags by as little as keeps it moving on every frame: by nothing, at a frame for each tick. */
static float share_of_tick(Modifier *self, double seconds) {
    Bool interpolated, in_tick;
    double share;
    CALL(Node, is_physics_interpolated_and_enabled, self->skeleton, &interpolated);
    CALL(Engine, is_in_physics_frame, gd.engine, &in_tick);
    self->lag = fmin(fmax(self->lag - seconds, 0), self->tick);
    if (in_tick || !self->is_stepping) return 1;
    if (!interpolated) return (float)(1 - self->lag / self->tick);
    CALL(Engine, get_physics_interpolation_fraction, gd.engine, &share);
    return (float)share;
}

static BonePose blended(BonePose a, BonePose b, float share) {
    return (BonePose){lerp(a.position, b.position, share), nlerp(a.rotation, b.rotation, share)};
}

static BonePose in_parent(const Modifier *self, int64_t parent, BonePose from_root) {
    BonePose pose = {plus(from_root.position, self->body.foot_in_skeleton), from_root.rotation};
    if (parent < 0) return pose;
    Transform3D above;
    CALL(Skeleton3D, get_bone_global_pose, self->skeleton, &above, &parent);
    return (BonePose){unapplied(above.basis, minus(pose.position, above.origin)),
                      product(conjugate(rotation_of(above.basis)), pose.rotation)};
}

void show_pose(Modifier *self, double seconds) {
    float share = share_of_tick(self, seconds);
    update_weights(self);
    for (int joint = 0; joint < self->binding.count; joint++) {
        const JointBone *own = &self->binding.joints[joint];
        if (own->bone < 0 || own->weight == 0) continue;
        BonePose pose = share > 0.999f ? self->now[joint] : blended(self->before[joint], self->now[joint], share);
        if (own->from_root) pose = in_parent(self, own->parent_bone, pose);
        if (own->weight < 1) {
            BonePose theirs;
            CALL(Skeleton3D, get_bone_pose_position, self->skeleton, &theirs.position, &own->bone);
            CALL(Skeleton3D, get_bone_pose_rotation, self->skeleton, &theirs.rotation, &own->bone);
            pose = blended(theirs, pose, own->weight);
        }
        CALL(Skeleton3D, set_bone_pose_position, self->skeleton, NULL, &own->bone, &pose.position);
        CALL(Skeleton3D, set_bone_pose_rotation, self->skeleton, NULL, &own->bone, &pose.rotation);
    }
}
