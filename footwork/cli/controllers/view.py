"""Drive controllers with a gamepad or the keyboard, or browse clips and data sets, in a window."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from footwork.cli.arguments import add_assets
from footwork.shadowing import import_ours
from mocap.base.errors import FootworkError

if TYPE_CHECKING:
    from viewer.modes.mode import Mode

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
    parser.add_argument(
        "--rig", type=Path, metavar="RIG", help="show the motion on this .glb, .gltf, .vrm, .fbx or .bvh"
    )
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")
    parser.add_argument("--scene", type=Path, metavar="SCENE.json", help="have a graph find its own way through this")
    parser.add_argument(
        "--style", metavar="STYLE", help="a motion style to start in; with --scene, a navigation style (default normal)"
    )
    parser.add_argument("--physics", metavar="TRACKER", help="have a simulated body perform clips, beside their ghosts")
    add_window_arguments(parser)
    add_assets(parser)


def add_window_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--controls", type=Path, metavar="FILE.toml", help="keys, buttons and the sticks' dead zone")
    parser.add_argument("--screenshot", type=Path, metavar="out.png", help="save one picture and open no window")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.crowd <= _MOST_CHARACTERS:
        raise FootworkError(f"--crowd must be from 1 to {_MOST_CHARACTERS}, not {args.crowd}")
    if args.scene and (len(args.sources) > 1 or args.terrain or args.crowd > 1 or args.rig or args.precomputed):
        raise FootworkError("--scene takes one graph, and no --terrain, --crowd, --rig or --precomputed")
    if args.physics and args.terrain:
        raise FootworkError("--physics performs clips on level ground; leave out --terrain")
    names = "terrain", "crowd", "rig", "precomputed", "scene", "style", "physics"
    options = {name: getattr(args, name) for name in names}
    if any("://" in source for source in args.sources):
        if len(args.sources) > 1 or options.pop("crowd") > 1 or any(options.values()):
            raise FootworkError(
                "a habitat is watched alone, with no --terrain, --crowd, --rig, --precomputed or --scene"
            )
        return _watch(args.sources[0], args.controls, args.screenshot)
    show(args.sources, args.controls, args.screenshot, **options)


def _watch(address: str, controls: Path | None, screenshot: Path | None) -> None:
    import_ours("viewer")
    from physanim.creatures.habitat.client import RemoteHabitat
    from viewer.input.bindings import find_bindings
    from viewer.modes.spectator_mode import SpectatorMode

    with closing(RemoteHabitat(address)) as scene:
        _present(SpectatorMode(scene, find_bindings(controls)), screenshot)


def show(sources: Sequence[str], controls: Path | None, screenshot: Path | None, **options: Any) -> None:
    """`options` are those of `ViewOptions`."""
    import_ours("viewer")
    from footwork.controllers.viewing import ViewOptions
    from viewer.input.bindings import find_bindings
    from viewer.modes.session_mode import SessionMode
    from viewer.session.session import Session

    bindings = find_bindings(controls)
    opener = ViewOptions(**options).entries
    playlist = [entry for source in sources for entry in opener(source)]
    _present(SessionMode(Session(playlist, bindings, opener)), screenshot)


def _present(mode: "Mode", screenshot: Path | None) -> None:
    from viewer.screenshot import write_screenshot
    from viewer.window import Viewer

    if screenshot:
        write_screenshot(mode, screenshot)
    else:
        Viewer(mode).run()
