"""The part of a data set that a graph can use."""

from dataclasses import replace

from locomotion.analysis.frames import on_level_ground
from mocap.base.series import spans
from mocap.clip import FPS, DataSet, Gait
from mocap.rig.kinematics.retarget import with_mirrors

SHORTEST = FPS // 2  # frames of a usable stretch


def locomotion(data: DataSet) -> DataSet:
    """The stretches of the default style's clips on level ground that have a gait, each as a clip."""
    kept, styles = [], ("", data.styles[0])
    for clip in filter(on_level_ground, (clip for clip in data.originals if clip.style in styles)):
        for start, stop in spans(clip.labels.gait != Gait.OTHER):
            if stop - start >= SHORTEST:
                stretch = replace(clip.cut(slice(start, stop)), notes=())
                kept += with_mirrors([stretch])
    return DataSet(data.skeleton, kept)
