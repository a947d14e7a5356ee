/* Reading the game's body at a physics tick: its foot, its heading, whether it stands, and what carries it. */
#include "addon.h"

#define TOUCHING 0.03 /* metres above the ground at which any body stands on it */
#define STAIR 0.3     /* and at which one that stood, and is not rising, has only stepped down */
#define RISING 0.1f   /* m/s */
#define WALKING 0.2f  /* m/s, above which a body is not standing */
#define TURN_RATE 8.f /* rad/s, back to the mesh's heading after a ride */
#define FULL_TURN 6.2831853f

Object body_above(Object node) {
    Object rigid = NULL;
    for (; node; CALL(Node, get_parent, node, &node)) {
        if (IS(CharacterBody3D, node)) return node;
        if (!rigid && IS(RigidBody3D, node)) rigid = node;
    }
    return rigid;
}

/* How far a shape reaches along `down`, which is in its own space. */
static float extent(Object shape, Vector3 down) {
    if (IS(CapsuleShape3D, shape)) {
        double radius, height;
        CALL(CapsuleShape3D, get_radius, shape, &radius);
        CALL(CapsuleShape3D, get_height, shape, &height);
        return (float)(radius * length(down) + (height / 2 - radius) * fabsf(down.y));
    }
    Object outline = NULL;
    AABB box;
    CALL(Shape3D, get_debug_mesh, shape, &outline);
    CALL(Mesh, get_aabb, outline, &box);
    release(outline);
    Vector3 half = times(box.size, 0.5f);
    return dot(plus(box.position, half), down) + dot(half, absolute(down));
}

float lowest_point(Object body, Transform3D placed) {
    PackedArray owners = {{0}};
    int64_t count;
    float lowest = INFINITY;
    Vector3 up = placed.basis.rows[1];
    CALL(CollisionObject3D, get_shape_owners, body, &owners);
    BUILTIN(PACKED_INT32_ARRAY, size, &owners, &count);
    for (int64_t index = 0; index < count; index++) {
        int64_t owner = (uint32_t)*gd.packed_int32_array_operator_index_const(&owners, index), shapes;
        Bool disabled;
        Transform3D own;
        CALL(CollisionObject3D, is_shape_owner_disabled, body, &disabled, &owner);
        if (disabled) continue;
        CALL(CollisionObject3D, shape_owner_get_shape_count, body, &shapes, &owner);
        CALL(CollisionObject3D, shape_owner_get_transform, body, &own, &owner);
        const Vector3 *rows = own.basis.rows;
        Vector3 down = plus(plus(times(rows[0], -up.x), times(rows[1], -up.y)), times(rows[2], -up.z));
        for (int64_t part = 0; part < shapes; part++) {
            Object shape = NULL;
            CALL(CollisionObject3D, shape_owner_get_shape, body, &shape, &owner, &part);
            lowest = fminf(lowest, transformed(placed, own.origin).y - extent(shape, down));
            release(shape);
        }
    }
    destroy(TYPE(PACKED_INT32_ARRAY), &owners);
    return lowest;
}

static Vector3 foot_of(Object body, Transform3D mesh) {
    if (!body) return mesh.origin;
    Transform3D placed;
    CALL(Node3D, get_global_transform, body, &placed);
    float lowest = lowest_point(body, placed);
    return (Vector3){placed.origin.x, isfinite(lowest) ? lowest : mesh.origin.y, placed.origin.z};
}

/* A new size needs a reset, so one that is still changing, as in a squash or a stretch, is only shown. */
static void read_scale(Modifier *self, float shown) {
    Body *body = &self->body;
    int settled = fabsf(shown - body->shown_scale) < 1e-5f * shown;
    self->needs_reset |= settled && fabsf(shown - self->rays.scale) > 0.01f * shown;
    if (self->needs_reset) self->rays.scale = shown;
    body->shown_scale = shown;
}

static void read_mask(Modifier *self) {
    int64_t mask = self->collision_mask ? self->collision_mask : 1;
    if (self->body.node && !self->collision_mask) CALL(CollisionObject3D, get_collision_mask, self->body.node, &mask);
    set_ray_mask(&self->rays, mask);
}

/* How far the platform took the spot that the body stood on. Godot gives the velocity of the spot that it is on now,
 * and moves a body along the tangent, while the spot goes along the arc. */
static Vector3 carried_by_platform(Object body, Vector3 moved, float seconds, float *turn) {
    Vector3 velocity, spin;
    CALL(CharacterBody3D, get_platform_velocity, body, &velocity);
    CALL(CharacterBody3D, get_platform_angular_velocity, body, &spin);
    Vector3 angle = times(spin, seconds), tangent = minus(times(velocity, seconds), cross(angle, moved));
    *turn = angle.y;
    return plus(tangent, times(cross(angle, tangent), 0.5f));
}

/* `is_on_floor` is false between the steps of a staircase, and for a body that `move_and_slide` does not move. */
static int is_near_ground(const Body *body, Rays *rays, int may_step_down) {
    const double *foot = body->given.position;
    FootworkHit hit;
    return probe(rays, foot[0], foot[1] + STAIR, foot[2], STAIR + (may_step_down ? STAIR : TOUCHING), &hit);
}

/* Godot does not turn a body with its platform. So that its feet stay planted, a standing character goes round with the
 * platform, until the game moves or turns it. */
static float heading_on_platform(Body *body, float heading, float turn, float speed, float seconds) {
    if (turn && speed < WALKING && fabsf(heading - body->mesh_heading) < 1e-5f)
        body->carried_turn = remainderf(body->carried_turn + turn, FULL_TURN);
    else body->carried_turn -= copysignf(fminf(fabsf(body->carried_turn), TURN_RATE * seconds), body->carried_turn);
    return heading + body->carried_turn;
}

int read_body(Modifier *self) {
    Body *body = &self->body;
    FootworkBody *given = &body->given;
    Transform3D mesh;
    CALL(Node3D, get_global_transform, self->skeleton, &mesh);
    float shown_scale = mean_scale(mesh.basis) * self->binding.metre, seconds = (float)self->tick, turn = 0;
    if (!(shown_scale > 1e-3f)) return 0;
    read_scale(self, shown_scale);
    read_mask(self);

    int placed = self->needs_reset || self->teleported, was_on_floor = body->on_floor;
    Vector3 foot = foot_of(body->node, mesh), none = {0, 0, 0}, carried = none;
    Vector3 moved = placed ? none : minus(foot, body->foot), forward = applied(mesh.basis, self->binding.forward);
    if (body->is_character) CALL(CharacterBody3D, is_on_floor, body->node, &body->on_floor);
    if (body->on_floor && was_on_floor && !placed) carried = carried_by_platform(body->node, moved, seconds, &turn);
    body->foot = foot;
    body->foot_in_skeleton = unapplied(mesh.basis, minus(foot, mesh.origin));
    Vector3 own = times(minus(moved, carried), 1 / seconds);
    float mesh_heading = atan2f(forward.x, forward.z);
    float heading = heading_on_platform(body, mesh_heading, turn, hypotf(own.x, own.z), seconds);
    body->mesh_heading = mesh_heading;

    double scale = self->rays.scale;
    int may_step_down = placed || (given->grounded && own.y < RISING);
    *given = (FootworkBody){
        .position = {foot.x / scale, foot.y / scale, foot.z / scale},
        .heading = self->facing == FACING_TRAVEL && !self->needs_reset ? NAN : heading,
        .carried = {carried.x / scale, carried.y / scale, carried.z / scale},
        .carried_turn = turn,
        .teleported = self->teleported,
    };
    given->grounded = body->on_floor || is_near_ground(body, &self->rays, may_step_down);
    self->teleported = 0;
    return 1;
}
