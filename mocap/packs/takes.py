"""A character's takes: what each is named, which frames it has, and what the overrides say of it."""

from dataclasses import dataclass, replace

from mocap.clip import Clip
from mocap.dataset.settings import Settings
from mocap.dataset.sources import Source
from mocap.rig.names import words

from .scenes import POSE, Scene, is_pose
from .titles import Title, read_title, read_titles, short


@dataclass(frozen=True, eq=False)
class Take:
    scene: Scene
    source: Source
    clip: Clip  # as it was read, and not yet trimmed
    title: Title
    alone: bool  # whether it is all the motion in its file
    is_whole: bool = True  # or else one of the loops that were found on a timeline

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def settings(self) -> Settings:
        return self.source.settings

    @property
    def fps(self) -> float:
        return self.settings.fps or self.clip.fps

    @property
    def frames(self) -> slice:
        return self.settings.trimmed(len(self.clip), self.clip.fps)

    @property
    def seconds(self) -> float:
        return (self.frames.stop - self.frames.start) / self.fps

    def part(self, name: str) -> "Take":
        """One of the loops on its timeline, which overrides may speak of by that name."""
        source = self.source.part(name, self.settings.trim)
        return Take(self.scene, source, self.clip, read_title(""), alone=False, is_whole=False)


def takes_of(scenes: list[Scene]) -> list[Take]:
    """Of one character's files. A file's only motion goes by the file's name, whatever poses it has beside that."""
    found: list[tuple[Scene, Source, Clip, str, bool]] = []
    for scene in scenes:
        file = scene.source
        only = [clip for clip in scene.clips if not is_pose(clip) or _named_stand(clip)]
        only = only or scene.clips * (len(scene.clips) == 1 and scene is not scenes[0])
        for clip in scene.clips:
            alone = len(only) == 1 and clip is only[0]
            name = file.name if alone else f"{file.name}/{short(clip.take)}"
            source = replace(file, name=name, settings=file.settings_of(clip.take), take=clip.take)
            if source.settings.takes and not is_pose(clip):
                found += [(scene, part, clip, short(part.take), False) for part in source.parts()]
            else:
                unnamed = len(scenes) > 1 and not is_pose(clip) and read_title(short(clip.take)).blank
                telling = _telling_name(file, clip) if alone or unnamed else short(clip.take)
                found.append((scene, source, clip, telling, alone))
    named_for_motion = any(scene is scenes[0] and alone for scene, *_, alone in found)
    titles = read_titles([each[3] for each in found], "" if named_for_motion else scenes[0].source.file.stem)
    return [Take(*each[:3], title, each[4]) for each, title in zip(found, titles, strict=True)]


def _named_stand(clip: Clip) -> bool:
    return len(clip) > POSE and read_title(short(clip.take)).kind in ("idle", "crouch")


def _telling_name(file: Source, clip: Clip) -> str:
    """Its file's, unless only its own says what it is, or says so after the file's: Duck_Walk in Duck.glb."""
    stem, said = words(file.file.stem), words(short(clip.take))
    if said[: len(stem)] == stem and read_title(rest := " ".join(said[len(stem) :])).kind:
        return rest
    own, outer = read_title(short(clip.take)), read_title(file.file.stem)
    return file.file.stem if outer.kind or outer.other_act or not (own.kind or own.other_act) else short(clip.take)
