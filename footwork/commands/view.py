"""Drive controllers with a gamepad or the keyboard, or play clips and data sets, in a window."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from character.controller import Controller
from mocap.errors import FootworkError, at

_MOST_CHARACTERS = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="CONTROLLER|CLIP",
        help="a bundled name, a model, a graph, a data set or a clip; Tab switches among several",
    )
    parser.add_argument("--terrain", metavar="T", help="a preset, a .npy of heights or a grey image")
    parser.add_argument("--crowd", type=int, default=1, metavar="N", help="characters in all; you drive the first")
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")
    add_screenshot(parser)


def add_screenshot(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--screenshot", type=Path, metavar="out.png", help="save one picture and open no window")


def run(args: argparse.Namespace) -> None:
    show(args.sources, args.screenshot, args.terrain, args.crowd, args.precomputed)


def show(
    sources: Sequence[str],
    screenshot: Path | None,
    terrain: str | None = None,
    crowd: int = 1,
    precomputed: bool = False,
) -> None:
    from viewer.window import Viewer, write_screenshot

    if not 1 <= crowd <= _MOST_CHARACTERS:
        raise FootworkError(f"--crowd must be from 1 to {_MOST_CHARACTERS}, not {crowd}")
    cast = [member for source in sources for member in _open(source, terrain, crowd, precomputed)]
    if screenshot:
        write_screenshot(cast, screenshot)
    else:
        Viewer(cast).run()


def _open(source: str, terrain: str | None, crowd: int, precomputed: bool) -> list[tuple[str, Controller]]:
    """The controllers that one argument stands for, each with its title."""
    import footwork
    from character.playback import Playback
    from character.terrain import load_terrain
    from mocap.dataset import read_set
    from mocap.formats import READABLE
    from mocap.prepare import prepare_file
    from mocap.store import kind_of

    path = Path(source)
    if path.suffix.lower() in READABLE:
        clips = [prepare_file(path)]
    elif path.is_file() and kind_of(path) == "data set":
        clips = [clip for clip in read_set(path).clips if not clip.mirrored]
    else:
        return [(path.name, footwork.load(source, count=crowd, terrain=terrain, precomputed=precomputed))]
    if precomputed:
        raise FootworkError(at(path, "is a recording; only a PFNN has weights to precompute"))
    if crowd > 1:
        raise FootworkError(at(path, "is a recording, which cannot be steered; a crowd needs a controller"))
    world = load_terrain(terrain)
    return [(clip.name, Playback(clip, world)) for clip in clips]
