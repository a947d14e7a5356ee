/* What JavaScript needs besides footwork.h: memory, and grounds that call back into it. */
#include <stdlib.h>

#include "footwork.h"

__attribute__((import_module("host"), import_name("height"))) float host_height(void *user, double x, double z);
__attribute__((import_module("host"), import_name("probe"))) int host_probe(void *user, double x, double y, double z,
                                                                            double reach, FootworkHit *hit);

static float height(void *user, double x, double z) { return host_height(user, x, z); }

static int probe(void *user, double x, double y, double z, double reach, FootworkHit *hit) {
    return host_probe(user, x, y, z, reach, hit);
}

FOOTWORK_API void *footwork_allocate(size_t size) { return calloc(1, size); }
FOOTWORK_API void footwork_release(void *memory) { free(memory); }

/* The host is given the ground's own address, to tell it from others. */
FOOTWORK_API void footwork_host_ground(FootworkGround *ground) {
    ground->height = height;
    ground->smooth_height = NULL;
    ground->user = ground;
}

FOOTWORK_API void footwork_host_probes(FootworkProbes *probes, FootworkGround *ground) {
    *probes = (FootworkProbes){probe, ground};
    footwork_probe_ground(probes, ground);
}
