"""Drive controllers with a gamepad or the keyboard, or browse clips and data sets, in a window."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from mocap.errors import FootworkError

_MOST_CHARACTERS = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="CONTROLLER|CLIP",
        help="controllers, data sets and clips, which Tab switches among; or a habitat's address",
    )
    parser.add_argument("--terrain", metavar="T", help="a preset, a .npy of heights or a grey image")
    parser.add_argument("--crowd", type=int, default=1, metavar="N", help="characters in all; you drive the first")
    parser.add_argument("--rig", type=Path, metavar="RIG", help="show the motion on this .glb, .gltf, .fbx or .bvh")
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")
    parser.add_argument("--scene", type=Path, metavar="SCENE.json", help="have a graph find its own way through this")
    parser.add_argument("--style", metavar="STYLE", help="in a scene, as for `navigate` (default normal)")
    add_window_arguments(parser)


def add_window_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--controls", type=Path, metavar="FILE.toml", help="keys, buttons and the sticks' dead zone")
    parser.add_argument("--screenshot", type=Path, metavar="out.png", help="save one picture and open no window")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.crowd <= _MOST_CHARACTERS:
        raise FootworkError(f"--crowd must be from 1 to {_MOST_CHARACTERS}, not {args.crowd}")
    if args.style is not None and not args.scene:
        raise FootworkError("--style goes with --scene")
    if args.scene and (len(args.sources) > 1 or args.terrain or args.crowd > 1 or args.rig or args.precomputed):
        raise FootworkError("--scene takes one graph, and no --terrain, --crowd, --rig or --precomputed")
    options = {name: getattr(args, name) for name in ("terrain", "crowd", "rig", "precomputed", "scene", "style")}
    if any("://" in source for source in args.sources):
        if len(args.sources) > 1 or options.pop("crowd") > 1 or any(options.values()):
            raise FootworkError(
                "a habitat is watched alone, with no --terrain, --crowd, --rig, --precomputed or --scene"
            )
        return _watch(args.sources[0], args.controls, args.screenshot)
    show(args.sources, args.controls, args.screenshot, **options)


def _watch(address: str, controls: Path | None, screenshot: Path | None) -> None:
    from creatures.visiting import Watch
    from viewer.bindings import find_bindings
    from viewer.watching import Watching
    from viewer.window import present

    with closing(Watch(address)) as watch:
        present(Watching(watch, find_bindings(controls)), screenshot)


def show(sources: Sequence[str], controls: Path | None, screenshot: Path | None, **options: Any) -> None:
    """`options` are those of `Casting`."""
    from viewer.bindings import find_bindings
    from viewer.play import Play
    from viewer.window import present

    from ..casting import Casting

    bindings, casting = find_bindings(controls), Casting(**options)
    play = Play([member for source in sources for member in casting.members(source)], bindings, casting.members)
    present(play, screenshot)
