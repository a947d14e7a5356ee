"""The public functions. Each imports what it needs when it is called, so that a game that only steps starts quickly."""

import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from locomotion.controller import Controller as AnyController
from locomotion.game_loop import GameController
from locomotion.world.terrain import load_terrain
from mocap.base.errors import FootworkError, WrongArgument, at, printable_output
from mocap.base.files import check_writable
from mocap.clip import Clip
from mocap.formats.links import Folders, allowing
from mocap.pose import Pose

File = str | os.PathLike[str]


def read_clip(path: File, *, assets: Folders = None) -> Clip:
    """A BVH, AMC, FBX or glTF file as it stands, in its own unit and axes. Whatever was odd is in its `notes`.

    assets: a folder, or several, that glTF and FBX files may link to besides their own.
    """
    from mocap import formats

    with allowing(assets):
        return formats.read_clip(Path(path))


def write_clip(clip: Clip, path: File) -> None:
    """As .bvh or .npz, in the clip's own unit and axes, or as .glb, in metres with Y up."""
    from .clips.writing import write

    write(clip, Path(path))


@printable_output()
def preprocess(
    paths: File | Sequence[File],
    out: File,
    *,
    report: File | None = None,
    overrides: File | None = None,
    folder_styles: bool = False,
    assets: Folders = None,
) -> Path:
    """Clean, retarget and label clips, and store them as one data set. Prints a summary, and returns `out`.

    paths: clips, or folders of them.
    report: also write this .html page of labels, guesses and coverage.
    overrides: a file to use in place of the nearest footwork.toml.
    folder_styles: tag the clips in each subfolder with its name as their motion style.
    assets: a folder, or several, that glTF and FBX files may link to besides their own.
    """
    from mocap.dataset import pipeline
    from mocap.dataset.cache import Cache
    from mocap.dataset.file import write_set
    from mocap.dataset.sources import input_files
    from mocap.dataset.summary import summarise

    from .evaluation.clips import write_report

    sources = _paths(paths)
    out = Path(out)
    chosen = Path(overrides) if overrides else None
    inputs = input_files(sources, chosen)
    check_writable(out, inputs)
    if report:
        check_writable(report := Path(report), inputs)
        if report.suffix.lower() not in (".html", ".htm") or report == out:
            raise FootworkError(at(report, "the report needs a name of its own that ends in .html"))
    cache = Cache.of(out)
    with allowing(assets):
        data, skipped = pipeline.preprocess(sources, chosen, cache, folder_styles)
    write_set(data, out, cache.text())
    print(summarise(data, skipped, cache.reused))
    if report:
        write_report(data, skipped, [*sources, *filter(None, [chosen])], Path(report))
    return out


@printable_output()
def train(
    kind: str,
    data: File | Sequence[File],
    out: File,
    minutes: float | None = None,
    *,
    seed: int = 0,
    folder_styles: bool = False,
    assets: Folders = None,
    **options: Any,
) -> Path:
    """Make a controller and store it. Prints its progress, and returns `out`.

    kind: "pfnn", "mann", "matching", "graph" or "physics".
    data: a data set, or clips and folders of them, which are preprocessed on the way.
    minutes: a time budget. Without one, a network takes the steps that its data needs, and physics 5 minutes.
    folder_styles, assets: as for `preprocess`.
    options: the flags of `footwork train` and `footwork graph`, such as `hidden=256`.
    """
    from .controllers.training import train_method

    with allowing(assets):
        train_method(kind, _paths(data), Path(out), minutes, seed, folder_styles, options)
    return Path(out)


def load(
    controller: File,
    count: int = 1,
    *,
    terrain: File | ArrayLike | None = None,
    rig: File | None = None,
    raw: bool = False,
    precomputed: bool = False,
    device: str | None = None,
    assets: Folders = None,
) -> GameController:
    """`count` characters, standing at the origin and facing +Z.

    controller: a file from `train` or `footwork evolve`, a creature's .json, or a bundled name: "pfnn", "mann", "dog",
        "horse", "physics", "swimmer", or "evolved-" and a shipped species.
    terrain: a preset's name, a .npy of heights, a grey image, or an array of heights [z, x]. None is flat.
    rig: a .glb, .gltf, .vrm, .fbx or .bvh. The poses are then of its joints, in the order `read_clip` gives them.
    raw: leave out foot locking, IK and springs.
    precomputed: give a PFNN a table of weights by phase in place of the exact spline.
    device: run the network through torch on "cuda", "mps" or "cpu". None is numpy, and needs no torch.
    assets: a folder, or several, that glTF and FBX files may link to besides their own.
    """
    if not isinstance(controller, str | os.PathLike) or not isinstance(rig, str | os.PathLike | None):
        raise WrongArgument("a controller is given by its name or its file's path, and a rig by its file's path")
    if not (isinstance(count, Integral) and count >= 1):
        raise WrongArgument(f"a controller needs a count of at least 1, not {count!r}")
    if not isinstance(device, str | None):
        raise WrongArgument(f"device must be a name such as 'cuda', not {device!r}")
    from .controllers.rigging import open_controller, open_rig

    world = load_terrain(terrain)
    with allowing(assets):
        body = None if rig is None else open_rig(Path(rig))
        loaded = open_controller(controller, int(count), world, body, raw=raw, precomputed=precomputed, device=device)
        _ = loaded.actions  # now, and not in the middle of play
    return loaded


def write_motion(
    controller: AnyController, poses: Sequence[Pose] | Pose, path: File, *, keep_animations: bool = False
) -> None:
    """Write what a controller did as .bvh, .glb or .npz, or render it as .mp4, .gif or .png.

    poses: a list of what `step` gave, or one Pose of (frames, joints) or, for a crowd, (frames, count, joints).
        Each pose lasts as long as its step did. Frames that were stacked into one Pose last as long as the last step.
    keep_animations: a .glb keeps the animations of the controller's rig, and gets this one after them.
    """
    from .clips.recording import export_recording

    export_recording(
        controller, poses, getattr(controller, "last_dt", None) or controller.dt, Path(path), keep_animations
    )


def _paths(given: File | Sequence[File]) -> list[Path]:
    listed = [given] if isinstance(given, str | os.PathLike | Clip) else list(given)
    if not listed or not all(isinstance(each, str | os.PathLike) for each in listed):
        raise FootworkError("clips are given as the path of a file or a folder, or as a list of such paths")
    return [Path(each) for each in listed]
