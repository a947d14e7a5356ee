"""Opening what the viewer is to show."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from character.controller import Controller
from character.playback import Playback
from character.terrain import load_terrain
from character.world import World
from mocap.clip import Clip
from mocap.dataset import read_set
from mocap.errors import FootworkError, at
from mocap.formats import READABLE
from mocap.pose import Pose
from mocap.prepare import blaming, prepare_file
from mocap.rig import Rig, read_rig
from mocap.store import kind_of
from viewer.cast import Member

from .api import holds_creature, load_in
from .commands.convert import warn


@dataclass
class Casting:
    """The options of `footwork view`, which hold for dropped files too."""

    terrain: str | None = None
    crowd: int = 1
    rig: Path | None = None
    precomputed: bool = False
    scene: Path | None = None
    style: str | None = None

    def members(self, source: str | Path) -> list[Member]:
        """What one name or file stands for."""
        path = Path(source)
        if path.suffix.lower() in READABLE:
            return self._recordings(path, [prepare_file(path)])
        if path.is_file() and not holds_creature(path) and kind_of(path) == "data set":
            return self._recordings(path, [clip for clip in read_set(path).clips if not clip.mirrored])
        return [self._navigator(path, self.scene) if self.scene else self._controller(source)]

    @cached_property
    def _rig(self) -> Rig | None:
        if self.rig is None:
            return None
        rig = read_rig(self.rig)
        warn(rig.model.notes)
        _ = rig.mesh  # read now, so that a fault in it ends the command before a window opens
        return rig

    def _controller(self, source: str | Path) -> Member:
        def load_on(world: World) -> Controller:
            return load_in(world, source, self.crowd, precomputed=self.precomputed)

        controller, arguments = load_on(load_terrain(self.terrain)), [os.fspath(source)]
        arguments += ["--terrain", self.terrain] if self.terrain else []
        arguments += ["--precomputed"] * self.precomputed
        if self.rig and self._rig:
            from .rigging import on_rig

            controller = on_rig(controller, self._rig, self.rig, load_on)
            arguments += ["--rig", str(self.rig)]
        return Member(Path(source).name, controller, self._rig, self._writer(controller), arguments)

    def _navigator(self, graph: Path, scene: Path) -> Member:
        from .navigation import open_navigator

        style = "normal" if self.style is None else self.style
        navigator = open_navigator(graph, scene, style)
        return Member(f"{graph.name}, {style}", navigator, write=self._writer(navigator))

    def _writer(self, controller: Controller) -> Callable[[Pose, Path], None]:
        def write(poses: Pose, path: Path) -> None:
            from .export import export

            export(controller.skeleton, controller.world, poses, path, self._rig)

        return write

    def _recordings(self, path: Path, clips: list[Clip]) -> list[Member]:
        if self.precomputed:
            raise FootworkError(at(path, "is a recording; only a PFNN has weights to precompute"))
        if self.crowd > 1:
            raise FootworkError(at(path, "is a recording, which cannot be steered; a crowd needs a controller"))
        if self.scene:
            raise FootworkError(at(path, "is a recording; a scene needs a graph, which `footwork graph` makes"))
        if self.rig and (rig := self._rig):
            from character.rigged import Fitting, stride_scale

            with blaming(self.rig):
                fitting = Fitting(clips[0].skeleton, rig, stride_scale(clips[0].skeleton, rig))
            clips = [replace(clip, skeleton=rig.body, poses=fitting.apply(clip.poses, World())) for clip in clips]
        world = load_terrain(self.terrain)
        return [Member(clip.name, Playback(clip, world), self._rig) for clip in clips]
