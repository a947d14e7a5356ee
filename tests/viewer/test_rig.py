"""The user's own character, under `--rig`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation
from scipy.spatial.transform import Rotation

from footwork.cli import main
from footwork.controllers.viewing import ViewOptions
from mocap.formats import read_clip
from physanim.humanoid.geometry import BALL_RADIUS
from tests.folders import FIXTURES
from tests.scenes import character
from tests.viewer.harness import replay
from tests.walker import write_walker

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def red(picture):
    picture = np.asarray(picture, int)
    return (picture[..., 0] > 110) & (picture[..., 1:3].max(axis=-1) < 0.45 * picture[..., 0] - 10)


@pytest.fixture
def rig():
    """In an A-pose, with a small red triangle at each joint."""
    write_walker(Path("walker.bvh"), [(2, 1.2, 0)], rest="A")
    file = character(read_clip(Path("walker.bvh")))
    return file.save(Path("my rig.glb"))


def test_a_rig_is_drawn_in_its_own_skin_as_its_bind_matrices_place_it(open_app, rig):
    (entry,) = ViewOptions(rig=rig).entries(str(FIXTURES / "bundled-1/pfnn.h5"))
    own = entry.rig.mesh
    corners = own.points.reshape(-1, 3, 3)
    wide = (corners[:, :1] + 15 * (corners - corners[:, :1])).reshape(-1, 3)
    entry.rig.__dict__["mesh"] = replace(own, points=wide)
    app = open_app([entry])
    app.send("key", "t", "keydown", "d")
    app.wait(1)
    app.send("keyup", "d", "key", "p", "key", "b")
    picture, pose = app.pixels(), app.session.viewports[0].history.at(0).pose[0]
    joints = own.joints[:, 0]
    local = np.einsum("vab,vb->va", entry.rig.inverse_binds[joints], np.c_[wide, np.ones(len(wide))])[:, :3]
    triangles = (pose.positions[joints] + Rotation.from_quat(pose.rotations[joints]).apply(local)).reshape(-1, 3, 3)
    truth = Image.new("1", picture.shape[1::-1])
    for triangle in triangles:
        ImageDraw.Draw(truth).polygon([app.where(corner) for corner in triangle], 1)
    drawn, truth = red(picture)[:300], np.asarray(truth)[:300]
    assert drawn.sum() > 300 and (drawn & binary_dilation(truth)).sum() > 0.99 * drawn.sum()
    assert (binary_dilation(drawn) & truth).sum() > 0.85 * truth.sum()
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


def test_keys_choose_and_play_an_action_and_turn_the_head_and_the_take_replays(open_app):
    write_walker(Path("walker.bvh"), [(2, 1.2, 0)], rest="A")
    clip = read_clip(Path("walker.bvh"))
    file = character(clip)
    spine = clip.skeleton.names.index("Spine0")
    for name, sign in (("Bow", 1), ("Lean back", -1)):
        turns = Rotation.from_rotvec([[sign * angle, 0, 0] for angle in (0, 0.9, 0.9, 0)]).as_quat()
        rest = Rotation.from_quat(file.json["nodes"][spine].get("rotation", (0, 0, 0, 1)))
        file.animate(name, [0, 0.3, 0.7, 1], {(spine, "rotation"): (Rotation.from_quat(turns) * rest).as_quat()})
    (entry,) = ViewOptions(rig=file.save(Path("hero.glb"))).entries(str(FIXTURES / "bundled-1/pfnn.h5"))
    app, head = open_app([entry]), entry.rig.body.names.index("Head")

    def after(*events):
        app.send(*events)
        app.wait(0.5)
        pose = app.session.viewports[0].history.at(0).pose[0]
        app.wait(1.2)
        return pose.positions[head, 2] - pose.positions[0, 2], Rotation.from_quat(pose.rotations[head]).apply([0, 0, 1])

    (first, _), (second, ahead) = after("key", "q"), after("key", "k", "key", "q")
    assert first * second < 0 and min(abs(first), abs(second)) > 0.2
    assert abs(after("keydown", "l")[1][0]) > 0.9 > 0.2 > abs(ahead[0])  # the camera is behind it
    app.send("keyup", "l", "key", "p", "key", "b")
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


def test_a_clip_keeps_its_timeline_on_a_rig(open_app, rig):
    app = open_app(ViewOptions(rig=rig).entries("walker.bvh"))
    app.send("key", "b")
    assert {"gait", "walk"} < set(app.words()) and "recording already" in app.session.notice.text
    assert app.session.controller.skeleton is app.session.playlist[0].rig.body


def test_a_video_shows_the_rig_and_not_the_mannequin(rig):
    Path("c.csv").write_text("time,vx,vz\n0,0,1\n0.02,0,0\n")
    pictures = []
    for more in ([], ["--rig", str(rig)]):
        assert main(["run", "pfnn", "--commands", "c.csv", "-o", "strip.png", *more]) == 0
        pictures.append(np.asarray(Image.open("strip.png"), int))
    mannequin, skin = ((picture[..., 0] > picture[..., 2] + 25).sum() for picture in pictures)
    assert mannequin > 3000 and 0 < skin < 200


@pytest.mark.parametrize("size", [1, 0.6], ids=["adult", "child"])
def test_the_ghost_is_the_pose_before_ik_on_the_rig(open_app, size):
    """A child's controller runs in a scaled world."""
    write_walker(Path("walker.bvh"), [(2, 1.2, 0)], rest="A", size=size)
    file = character(read_clip(Path("walker.bvh"))).save(Path("rig.glb"))
    (entry,) = ViewOptions("rocks", rig=file).entries("pfnn")
    assert entry.rig.body.leg_length == pytest.approx(0.85 * size, rel=0.05)
    entry.rig.__dict__["mesh"] = None  # a mannequin on its joints covers more pixels than its own few triangles
    app = open_app([entry])
    app.send("key", "t", "key", "g", "keydown", "w")
    gaps = []
    for _ in range(240):
        app.wait(1 / 60)
        (view,) = app.mode.views()
        gaps.append(np.linalg.norm(view.ghost.positions - view.characters[0].pose.positions[0], axis=-1).max())
    assert app.controller.position[0, 1] > 3 and 0.02 < max(gaps) < 0.3

    app.send("keyup", "w", "key", "p")
    app.session.scrub(-1 - np.argmax(gaps[::-1]))
    app.wait(3)
    with_ghost = app.pixels()
    app.send("key", "g")
    red, _, blue = np.moveaxis(with_ghost - app.pixels(), -1, 0)
    assert (blue > red + 30).sum() > 20


def test_a_thrown_ball_is_seen_flying_at_a_simulated_body(open_app):
    app = open_app(ViewOptions().entries("physics"))
    before = len(app.mode.views()[0].lines)
    assert "Throw a ball" in app.words()
    app.send("key", "e")
    app.wait(0.35)
    (view,) = app.mode.views()
    ball = view.lines[view.lines[:, 10].argmax()]
    assert len(view.lines) > before and ball[10] == pytest.approx(BALL_RADIUS)
    assert 0.3 < np.linalg.norm(ball[:3] - view.characters[0].pose.positions[0, 0]) < 1.5


def test_a_simulated_body_on_a_rig_is_shoved_to_the_right(open_app, rig):
    app = open_app(ViewOptions(rig=rig).entries("physics"))

    def hips_after(*keys):
        app.send("key", "r", *keys)
        app.wait(0.5)
        return app.mode.views()[0].characters[0].pose.positions[0, 0]

    assert "Shove" in app.words()
    x, _, z = hips_after("key", "f") - hips_after()
    assert -x > 0.05 and -x > 2 * abs(z)  # looking along +Z, the right is -X
