"""Recorded motion as a video, a GIF or a strip of frames, with no window."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter1d

from character.world import World
from mocap.arrays import Ints
from mocap.clip import Clip
from mocap.errors import FootworkError, at
from mocap.files import atomic
from mocap.rig import Rig
from mocap.track import root_track

from .camera import Camera, floor_of, framing
from .context import offscreen
from .stage import Bodies, Stage, View

VIDEO_SIZE, VIDEO_FPS = (960, 540), 30
GIF_SIZE, GIF_FPS = (480, 270), 20
STRIP_WIDTH, STRIP_ROWS = 1920, 3


def write_film(clip: Clip, world: World, path: Path, rig: Rig | None = None) -> None:
    """Write `.mp4`, `.gif` or `.png`. The poses are (frames, joints) or, for a crowd, (frames, count, joints).

    With a rig, the clip is on its `body`.
    """
    writers = {".mp4": _write_video, ".gif": _write_gif, ".png": _write_strip}
    if path.suffix.lower() not in writers:
        raise FootworkError(at(path, f"is not a kind of film; choose from {', '.join(writers)}"))
    if not len(clip):
        raise FootworkError(at(path, "there are no frames to draw"))
    with atomic(path) as scratch, offscreen():
        writers[path.suffix.lower()](_Shoot(clip, world, rig), scratch)


class _Shoot:
    """A camera that tracks one character from the front and side of its travel, or stands above a whole crowd."""

    def __init__(self, clip: Clip, world: World, rig: Rig | None) -> None:
        self.clip, self._world, self._rig, self._stage = clip, world, rig, Stage()
        self._poses = clip.poses if clip.poses.positions.ndim == 4 else clip.poses[:, None]
        self.crowd = self._poses.positions.shape[1] > 1
        height, self._distance = framing(clip.skeleton)
        places, headings = root_track(clip.skeleton.roles, self._poses[:, 0])
        travel = places[-1] - places[0]
        self._yaw = (np.arctan2(*travel) if np.linalg.norm(travel) > 0.5 else headings[0]) - np.radians(110)
        self._pitch = 0.16 if world.water is None else 0.6
        if self.crowd:
            everywhere = self._poses.positions[:, :, 0, ::2].reshape(-1, 2)
            places = np.tile(everywhere.mean(axis=0), (len(clip), 1))
            self._distance, self._pitch = self._distance + 5.5 * float(everywhere.std(axis=0).max()), 0.55
        ground = gaussian_filter1d(floor_of(world, places), 0.25 * clip.fps, mode="nearest")
        self._targets = np.insert(places, 1, ground + height, axis=1)

    def frames_at(self, fps: float) -> Ints:
        return (np.arange(0, len(self.clip) - 1e-6, self.clip.fps / fps) + 1e-6).astype(int)

    def pictures(self, frames: Ints, size: tuple[int, int], closer: float = 0.85) -> Iterator[Image.Image]:
        for frame in frames:
            camera = Camera(self._targets[frame], self._distance * closer, self._yaw, self._pitch)
            bodies = Bodies(self.clip.skeleton, self._poses[frame], self._rig)
            self._stage.draw(size, [View(camera, self._world, [bodies])])
            yield self._stage.canvas.read()


def _write_video(shoot: _Shoot, path: Path) -> None:
    if shutil.which("ffmpeg") is None:
        raise FootworkError("writing .mp4 needs ffmpeg on the PATH; install it, or write .gif or .png")
    source = f"-f rawvideo -pix_fmt rgb24 -s {VIDEO_SIZE[0]}x{VIDEO_SIZE[1]} -r {VIDEO_FPS} -i -"
    command = [*f"ffmpeg -v error -y {source} -pix_fmt yuv420p -movflags +faststart".split(), f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg:
            assert ffmpeg.stdin is not None
            for picture in shoot.pictures(shoot.frames_at(VIDEO_FPS), VIDEO_SIZE):
                ffmpeg.stdin.write(picture.tobytes())
        if ffmpeg.wait():
            log.seek(0)
            raise FootworkError(f"ffmpeg failed: {' '.join(log.read(300).decode(errors='replace').split())}")


def _write_gif(shoot: _Shoot, path: Path) -> None:
    """One palette serves every frame, so that the ground does not flicker."""
    frames = shoot.frames_at(GIF_FPS)
    samples = np.vstack([np.asarray(picture) for picture in shoot.pictures(frames[:: len(frames) // 4 + 1], GIF_SIZE)])
    palette = Image.fromarray(samples).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
    rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in shoot.pictures(frames, GIF_SIZE))
    next(rest).save(path, save_all=True, append_images=rest, duration=1000 // GIF_FPS, loop=0)


def _write_strip(shoot: _Shoot, path: Path) -> None:
    """Evenly spaced frames from the first to the last, in rows, each marked with its time."""
    upright = len(shoot.clip.skeleton.roles.legs) == 2 and shoot.clip.skeleton.flesh is None
    columns = 3 if shoot.crowd else 8 if upright else 5
    width, height = STRIP_WIDTH // columns, 340
    frames = np.unique(np.linspace(0, len(shoot.clip) - 1, columns * STRIP_ROWS).round().astype(int))
    strip = Image.new("RGB", (width * min(columns, len(frames)), height * -(-len(frames) // columns)), "white")
    font = ImageFont.load_default(15)
    for index, picture in enumerate(shoot.pictures(frames, (width - 2, height - 2), closer=0.72)):
        ImageDraw.Draw(picture).text((8, 6), f"{frames[index] / shoot.clip.fps:.2f} s", (20, 26, 36), font)
        strip.paste(picture, (index % columns * width + 1, index // columns * height + 1))
    strip.save(path)
