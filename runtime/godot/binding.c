/* Finding a model's joints among a skeleton's bones, and how that skeleton is turned and scaled. */
#include <stdlib.h>
#include <string.h>

#include "addon.h"

#define NEAR_AN_AXIS 0.87f /* the cosine of 30 degrees */
#define MISFIT 0.25f       /* of its length: a bone that rests further than this from its joint is another rig's */

typedef struct {
    char *name;
    int64_t parent;
    Vector3 offset;
    Transform3D rest; /* in the skeleton */
    int taken;
} Bone;

static Bone *read_bones(Object skeleton, int64_t count) {
    Bone *bones = resized(NULL, (size_t)count, sizeof *bones);
    for (int64_t index = 0; index < count; index++) {
        String name = {0};
        Transform3D rest;
        CALL(Skeleton3D, get_bone_name, skeleton, &name, &index);
        CALL(Skeleton3D, get_bone_rest, skeleton, &rest, &index);
        bones[index] = (Bone){.name = text_of(&name), .offset = rest.origin};
        CALL(Skeleton3D, get_bone_parent, skeleton, &bones[index].parent, &index);
        CALL(Skeleton3D, get_bone_global_rest, skeleton, &bones[index].rest, &index);
        destroy(TYPE(STRING), &name);
    }
    return bones;
}

enum { OTHER_NAME, NUMBERED, SAME_NAME };

/* Godot makes an underscore of these characters, numbers a name that is taken, and names a node that has none. */
static int compare_names(const char *node, const char *bone) {
    if (!*node) return NUMBERED;
    for (; *node; node++, bone++)
        if (*node != *bone && !(*bone == '_' && strchr(".:@/\"%", *node))) return OTHER_NAME;
    return !*bone ? SAME_NAME : bone[strspn(bone, "_0123456789")] ? OTHER_NAME : NUMBERED;
}

static float misfit(Vector3 a, Vector3 b) { return length(minus(a, b)) / (length(a) + length(b) + 1e-6f) * 2; }

/* Of the bones that could bear its name, one under the right parent, and of those the one that rests nearest. */
static int64_t find_bone(const char *name, Vector3 offset, int64_t parent, const Bone *bones, int64_t count) {
    int64_t found = -1;
    float best = -INFINITY;
    for (int64_t index = 0; index < count; index++) {
        int alike = bones[index].taken ? OTHER_NAME : compare_names(name, bones[index].name);
        int under_parent = bones[index].parent == parent;
        if (alike == OTHER_NAME || (alike == NUMBERED && parent >= 0 && !under_parent)) continue;
        float score = 4.f * (float)under_parent + 0.01f * (float)alike - misfit(offset, bones[index].offset);
        if (score > best) best = score, found = index;
    }
    return found;
}

static void match_joints(Binding *binding, const Model *model, Bone *bones, int64_t count) {
    for (int joint = 0; joint < binding->count; joint++) {
        int parent = footwork_joint_parent(model->runtime, joint);
        int64_t above = parent < 0 ? -1 : binding->joints[parent].bone;
        const char *name = footwork_node_name(model->runtime, joint);
        int64_t bone = find_bone(name, model->standing[joint].position, above, bones, count);
        int64_t parent_bone = bone < 0 ? -1 : bones[bone].parent;
        binding->joints[joint] = (JointBone){bone, parent_bone, bone >= 0 && (above < 0 || parent_bone != above), 1};
        if (bone >= 0) bones[bone].taken = 1;
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median(float *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

/* Sets the scales, and gives whether the bones are the joints: most are found, and rest where the model has them. */
static int measure(Binding *binding, const Model *model, const Bone *bones, int64_t bone_count) {
    float *ratios = resized(NULL, 3 * (size_t)binding->count, sizeof *ratios);
    float *metres = ratios + binding->count, *misfits = metres + binding->count;
    int count = 0, found = 0;
    for (int joint = 0; joint < binding->count; joint++) {
        const JointBone *own = &binding->joints[joint];
        found += own->bone >= 0;
        if (own->bone < 0 || own->from_root) continue;
        Vector3 offset = model->standing[joint].position, rest = bones[own->bone].offset;
        const double *above = model->standing_world[footwork_joint_parent(model->runtime, joint)].position;
        float apart = length(minus(from_doubles(model->standing_world[joint].position), from_doubles(above)));
        if (apart < 1e-4f || length(rest) == 0) continue;
        ratios[count] = length(rest) / length(offset);
        metres[count] = length(offset) * mean_scale(bones[own->parent_bone].rest.basis) / apart;
        misfits[count++] = misfit(normalized(offset), normalized(rest));
    }
    int fits = count && 2 * found > (bone_count < binding->count ? bone_count : binding->count);
    if (fits) {
        float ratio = median(ratios, count);
        binding->import_scale = fabsf(ratio - 1) < 0.02f ? 1 : ratio;
        binding->metre = median(metres, count) * binding->import_scale;
        fits = median(misfits, count) < MISFIT;
    }
    free(ratios);
    return fits;
}

static Vector3 snapped(Vector3 direction) {
    Vector3 unit = normalized(direction), size = absolute(unit);
    if (size.x > NEAR_AN_AXIS) return (Vector3){copysignf(1, unit.x), 0, 0};
    if (size.y > NEAR_AN_AXIS) return (Vector3){0, copysignf(1, unit.y), 0};
    return size.z > NEAR_AN_AXIS ? (Vector3){0, 0, copysignf(1, unit.z)} : unit;
}

/* The way that the skeleton faces at rest: the turn about `up` that lays the model's stand best on its bones. */
static Vector3 resting_forward(const Binding *binding, const Model *model, const Bone *bones, Vector3 up) {
    Vector3 sum = {0, 0, 0}, centre = {0, 0, 0};
    float count = 0;
    for (int joint = 0; joint < binding->count; joint++)
        if (binding->joints[joint].bone >= 0)
            centre = lerp(centre, from_doubles(model->standing_world[joint].position), 1 / ++count);
    for (int joint = 0; joint < binding->count; joint++) {
        if (binding->joints[joint].bone < 0) continue;
        Vector3 stood = minus(from_doubles(model->standing_world[joint].position), centre);
        Vector3 rest = bones[binding->joints[joint].bone].rest.origin;
        sum = plus(sum, plus(times(rest, stood.z), times(cross(rest, up), stood.x)));
    }
    return snapped(minus(sum, times(up, dot(sum, up))));
}

Binding bind_skeleton(const Model *model, Object skeleton) {
    int64_t count;
    CALL(Skeleton3D, get_bone_count, skeleton, &count);
    Bone *bones = read_bones(skeleton, count);
    Binding binding = {.count = footwork_joint_count(model->runtime)};
    binding.joints = resized(NULL, (size_t)binding.count, sizeof *binding.joints);
    match_joints(&binding, model, bones, count);
    if (measure(&binding, model, bones, count)) {
        Transform3D placed;
        CALL(Node3D, get_global_transform, skeleton, &placed);
        Vector3 up = determinant(placed.basis) ? snapped(unapplied(placed.basis, UP)) : UP;
        binding.forward = resting_forward(&binding, model, bones, up);
        binding.upright = looking(binding.forward, up);
    } else {
        free(binding.joints);
        binding.joints = NULL;
    }
    for (int64_t index = 0; index < count; index++) free(bones[index].name);
    free(bones);
    return binding;
}
