import errno
import io
import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from locomotion.command import Command
from locomotion.world.ground import World
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.pose import stack
from mocap.rig.mesh import SkinnedMesh
from mocap.rig.model import own_rig
from mocap.root_motion import placed
from tests.folders import ROOT
from tests.puppets import Puppet, biped, glide, quadruped
from tests.system import require
from viewer import video
from viewer.render.mannequin import mannequin
from viewer.session.playlist import Entry
from viewer.video import write_video


def test_a_strip_keeps_the_character_in_every_tile_and_needs_no_display(tmp_path, orange, without_display):
    script = (
        "import pathlib, sys; from locomotion.world.ground import World; from tests.puppets import glide;"
        "from viewer.video import write_video; write_video(glide(10, 2.0), World(), pathlib.Path(sys.argv[1]))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "strip.png"], env=without_display, cwd=ROOT, check=True)
    body = orange(Image.open(tmp_path / "strip.png")).reshape(2, 340, 8, 240).swapaxes(1, 2).reshape(16, 340, 240)
    assert list(body.sum(axis=(1, 2)) > 2000) == [True] * 10 + [False] * 6
    assert not body[:, :4].any() and not body[:, -4:].any()


def test_a_gif_of_a_crowd_lasts_as_long_as_the_clip(tmp_path, orange):
    crowd = Puppet(3, lag=0.05)
    crowd.reset([(-2, 0), (0, 1), (2, 0)])
    poses = stack([crowd.step(Command((2, 0))) for _ in range(12)])
    write_video(replace(glide(), poses=poses), World(), tmp_path / "crowd.gif")
    with Image.open(tmp_path / "crowd.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (4, 50)
        assert orange(gif.convert("RGB")).sum() > 100


def test_a_video_decodes_to_the_same_length_and_the_right_way_up(tmp_path, orange):
    require("ffmpeg")
    write_video(glide(6), World(), tmp_path / "a video.mp4")
    decode = ["ffmpeg", "-i", tmp_path / "a video.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.run(decode, capture_output=True, check=True).stdout, np.uint8)
    frames = frames.reshape(-1, 540, 960, 3).astype(int)
    assert len(frames) == 3
    assert (orange(frames).sum(axis=(1, 2)) > 3000).all()
    assert (frames[:, 0, 0, 2] > frames[:, 0, 0, 0] + 30).all()


@pytest.mark.parametrize(
    ("name", "frames", "ffmpeg", "cause"),
    [
        ("out.avi", 2, None, "choose from .mp4, .gif, .png"),
        ("out.png", 0, None, "no frames"),
        ("out.mp4", 2, None, "needs ffmpeg on the PATH"),
        ("out.mp4", 2, "#!/bin/sh\necho no encoder >&2; exit 1", "ffmpeg failed: no encoder"),
        ("out.mp4", 2, "#!/bin/sh\nexit 7", "ffmpeg failed: status 7"),
    ],
)
def test_a_failure_is_one_line_and_keeps_the_previous_file(tmp_path, monkeypatch, name, frames, ffmpeg, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    if ffmpeg:
        (tmp_path / "ffmpeg").write_text(ffmpeg)
        (tmp_path / "ffmpeg").chmod(0o755)
    (tmp_path / name).write_text("before")
    with pytest.raises(FootworkError, match=cause):
        write_video(glide(frames), World(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.glob("*out*")] == ["before"]


def test_a_dead_ffmpeg_is_quoted_where_its_pipe_fails_as_on_windows(tmp_path, monkeypatch):
    class DeadPipe(io.RawIOBase):
        def write(self, _):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    def start(_, **streams):
        process = subprocess.Popen([sys.executable, "-c", "raise SystemExit('no encoder')"], **streams)
        process.stdin.close()
        process.stdin = DeadPipe()
        return process

    monkeypatch.setattr(video, "subprocess", SimpleNamespace(Popen=start, PIPE=subprocess.PIPE))
    monkeypatch.setattr(video.shutil, "which", lambda name: name)
    with pytest.raises(FootworkError, match="ffmpeg failed: no encoder"):
        write_video(glide(2), World(), tmp_path / "out.mp4")


@pytest.mark.parametrize(("make", "stretch"), [(biped, [1, 1.6, 1]), (quadruped, [1, 1, 2.5])], ids=["tall", "long"])
def test_a_mesh_that_reaches_far_beyond_its_joints_is_whole_in_the_picture(tmp_path, open_app, make, stretch):
    def assert_framed(picture):
        red, green, blue = np.moveaxis(np.asarray(picture, int), -1, 0)
        body = (red > green + 70) & (blue > green + 70)
        rows, columns = np.nonzero(body)
        assert body.sum() == body[4:-4, 4:-4].sum() and max(np.ptp(rows), np.ptp(columns)) > 0.35 * len(body)

    skeleton = make()
    plain, rig = mannequin(skeleton, coarse=True), own_rig(skeleton)
    points = plain.points * stretch + np.array([0, 0, 0.2])
    magenta = np.ones_like(points) * [1, 0, 1]
    rig.__dict__["mesh"] = SkinnedMesh(points, plain.normals, plain.triangles, plain.joints, plain.weights, magenta)
    poses = placed(skeleton.rest[None], np.array([[2.0, 3]]), np.array([1.0]))
    write_video(Clip("still", skeleton, poses, 60), World(), tmp_path / "a.png", rig)
    assert_framed(Image.open(tmp_path / "a.png"))
    app = open_app([Entry("puppet", Puppet(skeleton=skeleton), rig)])
    app.session.viewports[0].camera.orbit(np.pi / 2, 0)
    app.send("key", "t")
    assert_framed(app.pixels())
