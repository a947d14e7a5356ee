/* The runtime's probes, as rays in the game's physics. A RayCast3D costs half of what `intersect_ray` does, as that
 * makes a Dictionary of each hit. */
#include "addon.h"

enum { MOST_EXCEPTIONS = 64 }; /* then the list begins again, as most of its bodies are far away or gone */

void open_rays(Rays *rays, Object owner, Object rigid_body) {
    if (!rays->node) {
        rays->node = construct_whole("RayCast3D");
        CALL(RayCast3D, set_enabled, rays->node, NULL, &(Bool){0});
        CALL(Node3D, set_as_top_level, rays->node, NULL, &(Bool){1});
        CALL(Node, set_physics_interpolation_mode, rays->node, NULL, &(int64_t){PHYSICS_INTERPOLATION_MODE_OFF});
        CALL(Node, add_child, owner, NULL, &rays->node, &(Bool){0}, &(int64_t){INTERNAL_MODE_BACK});
    }
    Object world = NULL;
    CALL(Node3D, get_world_3d, owner, &world);
    rays->world = world;
    rays->rigid_body = rigid_body;
    release(world);
}

void set_ray_mask(Rays *rays, int64_t mask) {
    if (mask != rays->mask) CALL(RayCast3D, set_collision_mask, rays->node, NULL, &mask);
    rays->mask = mask;
}

int cast_alike(const Rays *a, const Rays *b) {
    int same_ground = a->world == b->world && a->mask == b->mask && a->rigid_body == b->rigid_body;
    return same_ground && fabsf(a->scale - b->scale) < 1e-5f * a->scale;
}

/* Characters and ragdolls are no ground. The first ray to meet one makes it an exception, and is cast again. */
static int cast(Rays *rays) {
    for (int tries = 0; tries < MOST_EXCEPTIONS; tries++) {
        Bool colliding;
        Object met = NULL;
        CALL(RayCast3D, force_raycast_update, rays->node, NULL);
        CALL(RayCast3D, is_colliding, rays->node, &colliding);
        if (colliding) CALL(RayCast3D, get_collider, rays->node, &met);
        if (!met || !(met == rays->rigid_body || IS(CharacterBody3D, met) || IS(PhysicalBone3D, met))) return colliding;
        if (++rays->exceptions % MOST_EXCEPTIONS == 0) CALL(RayCast3D, clear_exceptions, rays->node, NULL);
        CALL(RayCast3D, add_exception, rays->node, NULL, &met);
    }
    return 0;
}

int probe(void *user, double x, double y, double z, double reach, FootworkHit *hit) {
    Rays *rays = user;
    Vector3 from = times(from_doubles((double[]){x, y, z}), rays->scale), point, normal;
    Vector3 down = times(UP, -(float)reach * rays->scale);
    if (!isfinite(from.x + from.y + from.z + down.y)) return 0;
    CALL(Node3D, set_position, rays->node, NULL, &from);
    CALL(RayCast3D, set_target_position, rays->node, NULL, &down);
    if (!cast(rays)) return 0;
    CALL(RayCast3D, get_collision_point, rays->node, &point);
    CALL(RayCast3D, get_collision_normal, rays->node, &normal);
    *hit = (FootworkHit){point.y / rays->scale, {normal.x, normal.y, normal.z}};
    return 1;
}
