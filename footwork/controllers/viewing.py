"""Turning the names and files given to `footwork view` into entries of the viewer's playlist."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from footwork.methods import kind_of
from locomotion.controller import Controller
from locomotion.drivers.tables import parse_style
from locomotion.playback import Playback
from locomotion.world.terrain import load_terrain
from mocap.base.errors import FootworkError, at, naming
from mocap.clip import Clip
from mocap.dataset.file import read_set
from mocap.dataset.pipeline import preprocess
from mocap.dataset.prepare import prepare_file
from mocap.formats import READABLE, SCENES
from mocap.formats.links import allowed_folders
from mocap.pose import Pose
from mocap.rig.model import Rig
from viewer.session.playlist import Entry

from .rigging import clip_on_rig, open_controller, open_rig


@dataclass
class ViewOptions:
    """The options of `footwork view`, which hold for dropped files too."""

    terrain: str | None = None
    crowd: int = 1
    rig: Path | None = None
    precomputed: bool = False
    scene: Path | None = None
    style: str | None = None
    physics: str | None = None

    def entries(self, source: str | Path) -> list[Entry]:
        """What one name or file stands for."""
        path = Path(source)
        if path.suffix.lower() in SCENES and path.is_file():
            return self._recordings(path, preprocess([path])[0].originals)
        if path.suffix.lower() in READABLE:
            return self._recordings(path, [prepare_file(path)])
        if path.is_file() and kind_of(path) == "data set":
            return self._recordings(path, read_set(path).originals)
        if self.physics:
            raise FootworkError(at(path, "is no clip or data set, so --physics cannot perform it"))
        return [self._navigator(path, self.scene) if self.scene else self._controller(source)]

    @cached_property
    def _rig(self) -> Rig | None:
        if self.rig is None:
            return None
        rig = open_rig(self.rig)
        _ = rig.mesh  # read now, so that a fault in it ends the command before a window opens
        return rig

    def _controller(self, source: str | Path) -> Entry:
        world = load_terrain(self.terrain)
        controller = open_controller(source, self.crowd, world, self._rig, True, precomputed=self.precomputed)
        arguments = [os.fspath(source)]
        arguments += ["--terrain", self.terrain] if self.terrain else []
        arguments += ["--precomputed"] * self.precomputed
        if self.rig:
            arguments += ["--rig", str(self.rig)]
            arguments += [word for folder in allowed_folders() for word in ("--assets", str(folder))]
        with naming(Path(source)):
            style = parse_style(self.style or "", controller.styles)
        return Entry(
            Path(source).name, controller, controller.rig, self._writer(controller, controller.rig), arguments, style
        )

    def _navigator(self, graph: Path, scene: Path) -> Entry:
        from .navigation import open_navigator

        style = "normal" if self.style is None else self.style
        navigator = open_navigator(graph, scene, style)
        return Entry(f"{graph.name}, {style}", navigator, write=self._writer(navigator))

    def _writer(self, controller: Controller, rig: Rig | None = None) -> Callable[[Pose, Path], None]:
        def write(poses: Pose, path: Path) -> None:
            from footwork.clips.recording import export

            export(controller.skeleton, controller.world, poses, path, rig)

        return write

    def _recordings(self, path: Path, clips: list[Clip]) -> list[Entry]:
        if self.precomputed:
            raise FootworkError(at(path, "is a recording; only a PFNN has weights to precompute"))
        if self.crowd > 1:
            raise FootworkError(at(path, "is a recording, which cannot be steered; a crowd needs a controller"))
        if self.scene:
            raise FootworkError(at(path, "is a recording; a scene needs a graph, which `footwork graph` makes"))
        if self.style:
            raise FootworkError(at(path, "is a recording; only a controller has styles"))
        if rig := self._rig:
            clips = [
                replace(clip, skeleton=rig.body, poses=clip_on_rig(clip.skeleton, clip.poses, rig)) for clip in clips
            ]
        if self.physics:
            from footwork.clips.performing import read_tracker
            from physanim.controllers.performing import PerformingController

            trained = read_tracker(self.physics)
            with naming(path):
                return [
                    Entry(clip.name, PerformingController(trained, clip), self._rig, performs=True) for clip in clips
                ]
        world = load_terrain(self.terrain)
        return [Entry(clip.name, Playback(clip, world), self._rig) for clip in clips]
