import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from character.command import Command
from character.world import World
from mocap.errors import FootworkError
from mocap.pose import stack
from tests.puppets import Puppet, glide
from viewer.film import write_film


def test_a_strip_keeps_the_character_in_every_tile_and_needs_no_display(tmp_path, orange, without_display):
    script = (
        "import pathlib, sys; from character.world import World; from tests.puppets import glide;"
        "from viewer.film import write_film; write_film(glide(10, 2.0), World(), pathlib.Path(sys.argv[1]))"
    )
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", script, tmp_path / "strip.png"], env=without_display, cwd=root, check=True)
    body = orange(Image.open(tmp_path / "strip.png")).reshape(2, 340, 8, 240).swapaxes(1, 2).reshape(16, 340, 240)
    assert list(body.sum(axis=(1, 2)) > 2000) == [True] * 10 + [False] * 6
    assert not body[:, :4].any() and not body[:, -4:].any()


def test_a_gif_of_a_crowd_lasts_as_long_as_the_clip(tmp_path, orange):
    crowd = Puppet(3, lag=0.05)
    crowd.reset([(-2, 0), (0, 1), (2, 0)])
    poses = stack([crowd.step(Command((2, 0))) for _ in range(12)])
    write_film(replace(glide(), poses=poses), World(), tmp_path / "crowd.gif")
    with Image.open(tmp_path / "crowd.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (4, 50)
        assert orange(gif.convert("RGB")).sum() > 100


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_video_decodes_to_the_same_length_and_the_right_way_up(tmp_path, orange):
    write_film(glide(6), World(), tmp_path / "a film.mp4")
    decode = ["ffmpeg", "-i", tmp_path / "a film.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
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
    ],
)
def test_a_failure_is_one_line_and_keeps_the_previous_file(tmp_path, monkeypatch, name, frames, ffmpeg, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    if ffmpeg:
        (tmp_path / "ffmpeg").write_text(ffmpeg)
        (tmp_path / "ffmpeg").chmod(0o755)
    (tmp_path / name).write_text("before")
    with pytest.raises(FootworkError, match=cause):
        write_film(glide(frames), World(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.glob("*out*")] == ["before"]
