"""Walk from a scene's start to its goal, in a navigation style, and write the motion."""

import argparse
from pathlib import Path

from footwork.clips.outputs import CLIPS, FILMS, check_suffix
from mocap.base.errors import warn
from mocap.clip import FPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, metavar="GRAPH.h5", help="from `footwork graph`")
    parser.add_argument("--scene", type=Path, required=True, metavar="SCENE.json", help="start, goal and obstacles")
    styles = "normal (the default), watchful, playful, a file, or a blend such as normal:0.3,watchful:0.7"
    parser.add_argument("--style", default="normal", help=styles)
    parser.add_argument("--controller", help="have this make the steps, by the policy's commands: pfnn, mann or a file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(CLIPS + FILMS))


def run(args: argparse.Namespace) -> None:
    from footwork.api import load
    from footwork.clips.recording import export
    from footwork.controllers.navigation import open_navigator
    from footwork.methods import controller_file
    from locomotion.command import Command
    from locomotion.controller import Controller
    from locomotion.drivers.paths import SETTLE_SECONDS
    from locomotion.drivers.scripts import record
    from locomotion.world.ground import World
    from mocap.base.files import check_writable
    from motiongraph.navigation.driver import follow_root_motion
    from motiongraph.navigation.features import JUMPS
    from motiongraph.navigation.scene import read_scene
    from motiongraph.navigation.style import load_style, style_files

    check_suffix(args.output)
    sources = [args.graph, args.scene, *(file for file, _ in style_files(args.style))]
    check_writable(args.output, [*sources, controller_file(args.controller)] if args.controller else sources)
    navigator = open_navigator(args.graph, args.scene, args.style, jumping=not args.controller)
    if args.controller and load_style(args.style)[JUMPS] > 0:
        warn([f"only the graph's own steps are known to clear an obstacle, so {args.controller} goes around them all"])
    controller: Controller = load(args.controller) if args.controller else navigator
    waiting = [Command()] * (len(navigator.ahead()) + round(SETTLE_SECONDS * FPS))
    poses = record(controller, follow_root_motion(controller, navigator.ahead()) if args.controller else waiting)
    export(controller.skeleton, World(obstacles=read_scene(args.scene).obstacles), poses[:, 0], args.output)
