"""Recorded motion as a video, a GIF or a strip of frames, with no window."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter1d

from locomotion.world.ground import World
from mocap.base.arrays import Ints
from mocap.base.errors import FootworkError, at
from mocap.base.files import atomic
from mocap.clip import Clip
from mocap.rig.model import Rig
from mocap.root_motion import root_motion

from .render.camera import WATER_PITCH, Camera, floor_of
from .render.character import framing
from .render.context import offscreen
from .render.renderer import Characters, Renderer, View

MP4_SIZE = (960, 540)
MP4_FPS = 30
GIF_SIZE = (480, 270)
GIF_FPS = 20
GIF_COLOURS = 128
STRIP_WIDTH = 1920
STRIP_ROW_HEIGHT = 340
STRIP_ROWS = 3

_YAW = np.radians(-110)  # of the camera, from the direction of travel
_LEAST_TRAVEL = 0.5  # metres; with less, the first heading stands for that direction
_PITCH = 0.16
_CROWD_PITCH = 0.55
_CROWD_DISTANCE = 5.5  # is added for each metre of the crowd's standard deviation
_VIDEO_DISTANCE = 0.85  # times that of `framing`
_STRIP_DISTANCE = 0.72
_HEIGHT_SMOOTHING = 0.25  # seconds, so that stairs do not shake the camera


def write_video(clip: Clip, world: World, path: Path, rig: Rig | None = None) -> None:
    """Write `.mp4`, `.gif` or `.png`. The poses are (frames, joints) or, for a crowd, (frames, count, joints).

    With a rig, the clip is on its `body`.
    """
    writers = {".mp4": _write_mp4, ".gif": _write_gif, ".png": _write_strip}
    if path.suffix.lower() not in writers:
        raise FootworkError(at(path, f"is not a kind of video or picture; choose from {', '.join(writers)}"))
    if not len(clip):
        raise FootworkError(at(path, "there are no frames to draw"))
    with atomic(path) as scratch, offscreen():
        writers[path.suffix.lower()](_TrackingShot(clip, world, rig), scratch)


class _TrackingShot:
    """A camera that tracks one character from the front and side of its travel, or stands above a whole crowd."""

    def __init__(self, clip: Clip, world: World, rig: Rig | None) -> None:
        self.clip = clip
        self._world = world
        self._rig = rig
        self._renderer = Renderer()
        self._poses = clip.poses if clip.poses.positions.ndim == 4 else clip.poses[:, None]
        self.crowd = self._poses.positions.shape[1] > 1
        self.framing = framing(clip.skeleton, rig)
        self._distance = self.framing.distance
        places, headings = root_motion(clip.skeleton.roles, self._poses[:, 0])
        travel = places[-1] - places[0]
        self._yaw = (np.arctan2(*travel) if np.linalg.norm(travel) > _LEAST_TRAVEL else headings[0]) + _YAW
        self._pitch = _PITCH if world.water is None else WATER_PITCH
        if self.crowd:
            everywhere = self._poses.positions[:, :, 0, ::2].reshape(-1, 2)
            places = np.tile(everywhere.mean(axis=0), (len(clip), 1))
            self._distance += _CROWD_DISTANCE * float(everywhere.std(axis=0).max())
            self._pitch, headings = _CROWD_PITCH, 0 * headings
        ground = gaussian_filter1d(floor_of(world, places), _HEIGHT_SMOOTHING * clip.fps, mode="nearest")
        self._targets = self.framing.target(np.insert(places, 1, ground, axis=1), headings)

    def frames_at(self, fps: float) -> Ints:
        return (np.arange(0, len(self.clip) - 1e-6, self.clip.fps / fps) + 1e-6).astype(int)

    def pictures(self, frames: Ints, size: tuple[int, int], distance: float = _VIDEO_DISTANCE) -> Iterator[Image.Image]:
        for frame in frames:
            camera = Camera(self._targets[frame], self._distance * distance, self._yaw, self._pitch)
            characters = Characters(self.clip.skeleton, self._poses[frame], self._rig)
            self._renderer.draw(size, [View(camera, self._world, [characters])])
            yield self._renderer.canvas.read()


def _write_mp4(shot: _TrackingShot, path: Path) -> None:
    if shutil.which("ffmpeg") is None:
        raise FootworkError("writing .mp4 needs ffmpeg on the PATH; install it, or write .gif or .png")
    source = f"-f rawvideo -pix_fmt rgb24 -s {MP4_SIZE[0]}x{MP4_SIZE[1]} -r {MP4_FPS} -i -"
    command = [*f"ffmpeg -v error -y {source} -pix_fmt yuv420p -movflags +faststart".split(), f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        try:
            with ffmpeg:
                assert ffmpeg.stdin is not None
                for picture in shot.pictures(shot.frames_at(MP4_FPS), MP4_SIZE):
                    ffmpeg.stdin.write(picture.tobytes())
        except OSError:  # the pipe of a dead process gives EPIPE, or on Windows EINVAL
            if not ffmpeg.returncode:
                raise
        if ffmpeg.returncode:
            log.seek(0)
            last_words = " ".join(log.read(300).decode(errors="replace").split())
            raise FootworkError(f"ffmpeg failed: {last_words or f'status {ffmpeg.returncode}'}")


def _write_gif(shot: _TrackingShot, path: Path) -> None:
    """One palette serves every frame, so that the ground does not flicker."""
    frames = shot.frames_at(GIF_FPS)
    samples = np.vstack([np.asarray(picture) for picture in shot.pictures(frames[:: len(frames) // 4 + 1], GIF_SIZE)])
    palette = Image.fromarray(samples).quantize(GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in shot.pictures(frames, GIF_SIZE))
    next(rest).save(path, save_all=True, append_images=rest, duration=1000 // GIF_FPS, loop=0)


def _write_strip(shot: _TrackingShot, path: Path) -> None:
    """Evenly spaced frames from the first to the last, in rows, each marked with its time."""
    columns = 3 if shot.crowd else 8 if shot.framing.upright else 5
    width = STRIP_WIDTH // columns
    height = STRIP_ROW_HEIGHT
    frames = np.unique(np.linspace(0, len(shot.clip) - 1, columns * STRIP_ROWS).round().astype(int))
    strip = Image.new("RGB", (width * min(columns, len(frames)), height * -(-len(frames) // columns)), "white")
    font = ImageFont.load_default(15)
    for index, picture in enumerate(shot.pictures(frames, (width - 2, height - 2), _STRIP_DISTANCE)):
        ImageDraw.Draw(picture).text((8, 6), f"{frames[index] / shot.clip.fps:.2f} s", (20, 26, 36), font)
        strip.paste(picture, (index % columns * width + 1, index // columns * height + 1))
    strip.save(path)
