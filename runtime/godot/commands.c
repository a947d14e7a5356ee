/* Giving a character what its node's properties ask for. */
#include <stdlib.h>

#include "addon.h"

static void give_style(const Modifier *self, FootworkCharacter *character) {
    int count = footwork_style_count(self->model->runtime), chosen = style_index(self->model, &self->style);
    float *shares = resized(NULL, (size_t)count, sizeof *shares);
    for (int style = 0; style < count; style++) shares[style] = style == chosen;
    footwork_set_styles(self->model->runtime, character, shares);
    free(shares);
}

/* An action whose number comes and goes plays once. */
static void give_action(Modifier *self, FootworkCharacter *character) {
    const FootworkModel *runtime = self->model->runtime;
    if (self->played_once) {
        footwork_set_action(runtime, character, -1);
        footwork_set_action(runtime, character, self->played_once - 1);
    }
    footwork_set_action(runtime, character, action_index(self->model, &self->action));
    self->played_once = 0;
}

static void give_look(const Modifier *self, FootworkCharacter *character) {
    Object target = object_in(&self->look_target);
    Bool in_tree = 0;
    Vector3 place = {0, 0, 0};
    if (IS(Node3D, target)) CALL(Node, is_inside_tree, target, &in_tree);
    if (in_tree) CALL(Node3D, get_global_position, target, &place);
    place = times(place, 1 / self->rays.scale);
    footwork_set_look(self->model->runtime, character, in_tree ? (double[]){place.x, place.y, place.z} : NULL);
}

FootworkCommand give_commands(Modifier *self, FootworkCharacter *character) {
    if (self->has_new_names) {
        give_style(self, character);
        give_action(self, character);
        self->has_new_names = 0;
    }
    give_look(self, character);
    footwork_set_detail(self->model->runtime, character, (int)self->detail);
    Vector3 stick = times(self->stick_velocity, 1 / self->rays.scale);
    return (FootworkCommand){{stick.x, stick.z}, {0, 0}, (int32_t)self->gait};
}
