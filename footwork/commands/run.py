"""Drive a controller with no window, and write the motion."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from character.command import Command
from character.controller import Controller
from mocap.clip import FPS
from mocap.errors import FootworkError, at, naming

from ..arguments import at_least_one, positive, whole
from .convert import warn

CLIPS, FILMS = (".bvh", ".glb", ".npz"), (".mp4", ".gif", ".png")
WALKING_SPEED, SLOWEST_SPEED = 1.3, 0.15  # m/s
CROWD_SECONDS, MOST_CHARACTERS = 20.0, 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("controller", help="a trained file, a graph, a creature, or a bundled name such as mann")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--commands", type=Path, metavar="C.csv", help="rows of time,vx,vz,facing,gait")
    source.add_argument("--path", type=Path, metavar="P.csv", help="rows of x,z in metres")
    source.add_argument("--crowd", type=at_least_one, metavar="N", help="this many characters walk to random goals")
    start = "with --commands: where it stands at first, and its degrees about +Y from +Z (default 0 0 0)"
    parser.add_argument("--start", type=float, nargs=3, metavar=("X", "Z", "FACING"), help=start)
    parser.add_argument("--speed", type=positive, metavar="V", help=f"m/s along the path (default {WALKING_SPEED})")
    parser.add_argument("--seconds", type=positive, metavar="S", help=f"of the crowd (default {CROWD_SECONDS:g})")
    parser.add_argument("--seed", type=whole, metavar="S", help="of the crowd's places and goals (default 0)")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(CLIPS + FILMS))
    parser.add_argument("--terrain", metavar="T", help="a preset, a .npy of heights or a grey image")
    parser.add_argument("--rig", type=Path, metavar="RIG", help="put the motion on this .bvh, .fbx, .glb or .gltf")
    parser.add_argument("--raw", action="store_true", help="no foot lock or IK")
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")


def run(args: argparse.Namespace) -> None:
    from character.drivers import record
    from character.terrain import load_terrain
    from character.world import World
    from mocap.files import check_writable

    from ..api import controller_file, load_in
    from ..export import export, files_of

    _check_options(args)
    sources = (controller_file(args.controller), args.commands, args.path, args.terrain, args.rig)
    for file in files_of(args.output, args.crowd):
        check_writable(file, [Path(source) for source in sources if source])

    def load_on(world: World) -> Controller:
        return load_in(world, args.controller, args.crowd or 1, args.raw, args.precomputed)

    controller, rig = load_on(load_terrain(args.terrain)), None
    if args.rig:
        from mocap.rig import read_rig

        from ..rigging import on_rig

        rig = read_rig(args.rig)
        warn(rig.model.notes)
        controller = on_rig(controller, rig, args.rig, load_on)
    drive = _crowd if args.crowd else _path if args.path else _script
    poses = record(controller, drive(controller, args))
    export(controller.skeleton, controller.world, poses if args.crowd else poses[:, 0], args.output, rig)


def _check_options(args: argparse.Namespace) -> None:
    from character.tables import MAX_METRES, MAX_SPEED

    if args.output.suffix.lower() not in CLIPS + FILMS:
        raise FootworkError(at(args.output, f"cannot be written; choose from {', '.join(CLIPS + FILMS)}"))
    if args.start and not args.commands:
        raise FootworkError("--start goes with --commands; a path and a crowd have their own starts")
    if args.start and not (np.hypot(*args.start[:2]) <= MAX_METRES and np.isfinite(args.start[2])):
        raise FootworkError(f"--start needs x and z within {MAX_METRES:g} m of the origin, and a facing in degrees")
    if args.speed and not args.path:
        raise FootworkError("--speed goes with --path; a commands file and a crowd have their own speeds")
    if args.speed and not SLOWEST_SPEED <= args.speed <= MAX_SPEED:
        raise FootworkError(f"--speed must be from {SLOWEST_SPEED:g} to {MAX_SPEED:g} m/s, not {args.speed:g}")
    if (args.seconds or args.seed is not None) and not args.crowd:
        raise FootworkError("--seconds and --seed go with --crowd; a commands file and a path have their own lengths")
    if args.crowd and args.crowd > MOST_CHARACTERS:
        raise FootworkError(f"--crowd must be from 1 to {MOST_CHARACTERS}, not {args.crowd}")


def _check_length(controller: Controller, seconds: float, source: Path | str) -> None:
    from character.tables import MAX_SECONDS
    from mocap.formats.limits import MAX_JOINT_FRAMES

    most = min(MAX_SECONDS, MAX_JOINT_FRAMES / len(controller.skeleton) / controller.count / FPS)
    if seconds > most:
        who = f" for {controller.count} characters" if controller.count > 1 else ""
        raise FootworkError(at(source, f"the run would last {seconds:g} s, and the limit{who} is {most:.4g} s"))
    if round(seconds * FPS) < 1:
        raise FootworkError(at(source, f"the run would last {seconds:g} s, which is under one frame (1/{FPS} s)"))


def _script(controller: Controller, args: argparse.Namespace) -> Iterator[Command]:
    from character.drivers import script
    from character.tables import read_commands

    rows = read_commands(args.commands)
    _check_length(controller, rows[-1][0], args.commands)
    if args.start:
        controller.reset(args.start[:2], np.radians(args.start[2]))
    return script(rows)


def _path(controller: Controller, args: argparse.Namespace) -> Iterator[Command]:
    from character.drivers import follow
    from character.tables import read_path

    path, speed = read_path(args.path), args.speed or WALKING_SPEED
    _check_length(controller, np.linalg.norm(np.diff(path, axis=0), axis=1).sum() / speed, args.path)
    with naming(args.path):
        yield from follow(controller, path, speed)


def _crowd(controller: Controller, args: argparse.Namespace) -> Iterator[Command]:
    from character.crowd import Crowd

    seconds = args.seconds or CROWD_SECONDS
    _check_length(controller, seconds, "--seconds")
    crowd = Crowd(controller, args.seed or 0)
    return (crowd.command() for _ in range(round(seconds * FPS)))
