/* The calls that take the time. character.c builds them for any processor, and avx2.c again for those with AVX2. */

/* Of characters of one detail, that `take_tick` has been true of. */
STAGE_LINKAGE void STAGE(tick)(const FootworkModel *model, Character *const *characters, int count,
                               const FootworkGround *game) {
    const ControllerModel *controller = &model->data.controller;
    Ground ground = {game, model->data.rig.scale};
    struct { Workspace work; Joint spans[MOST_JOINTS + 1]; } room;
    Row rows[BLOCK];
    lay_out_workspace(&room.work, controller->skeleton.parents.count);
    for (int row = 0; row < count; row++) {
        begin_tick(controller, characters[row], ground.scale);
        encode_tick(controller, characters[row], &ground, rows[row]);
    }
    fw_predict(model, characters, count, rows);
    for (int row = 0; row < count; row++) {
        Joint *joints = ITEMS(Joint, room.work.source);
        Figure *figure = &((Instance *)characters[row])->figure;
        decode_tick(controller, characters[row], rows[row], joints);
        lock_tick(&controller->skeleton, controller->shin_gap, characters[row], &ground, &room.work);
        tick_figure(&model->data.rig, &model->data.actions, characters[row], figure, &ground, &room.work);
    }
}

STAGE_LINKAGE void STAGE(pose_bones)(const FootworkModel *model, Instance *own, const Root *root, Joint *local,
                                     WorldJoint *world) {
    Joint room[MOST_JOINTS], *body = present_pose(&own->character, &own->figure, room, (float)model->data.rig.scale);
    if (local) local_bones(&model->data.rig, body, *root, local);
    if (world) world_bones(&model->data.rig, body, *root, world);
}
