"""Drive a controller with no window, and write the motion."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from footwork.api import write_motion
from footwork.cli.arguments import add_assets, at_least_one, positive, whole
from footwork.clips.outputs import CLIPS, FILMS, check_keeping, check_suffix, files_of
from footwork.methods import controller_file
from locomotion.command import Command
from locomotion.controller import Controller
from locomotion.drivers.paths import WALKING_SPEED
from locomotion.drivers.scripts import gathered, record
from locomotion.drivers.tables import MAX_METRES, MAX_SECONDS, MAX_SPEED, parse_style, read_commands, read_path
from locomotion.game_loop import CANNOT_FOLLOW, GameController
from locomotion.world.terrain import load_terrain
from mocap.base.errors import FootworkError, at, naming
from mocap.base.files import check_writable
from mocap.clip import FPS

SLOWEST_SPEED = 0.15  # m/s
CROWD_SECONDS, MOST_CHARACTERS = 20.0, 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("controller", help="a trained file, a graph, a creature, or a bundled name such as mann")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--commands",
        type=Path,
        metavar="C.csv",
        help="rows of time,vx,vz,facing,gait,style,action,look_x,look_y,look_z",
    )
    source.add_argument("--path", type=Path, metavar="P.csv", help="rows of x,z in metres")
    source.add_argument("--crowd", type=at_least_one, metavar="N", help="this many characters walk to random goals")
    track = "follow bodies: rows of time,x,y,z,facing,grounded,id. --commands may give the stick, gait and style"
    parser.add_argument("--track", type=Path, metavar="T.csv", help=track)
    start = "with --commands: where it stands at first, and its degrees about +Y from +Z (default 0 0 0)"
    parser.add_argument("--start", type=float, nargs=3, metavar=("X", "Z", "FACING"), help=start)
    parser.add_argument("--speed", type=positive, metavar="V", help=f"m/s along the path (default {WALKING_SPEED})")
    parser.add_argument("--seconds", type=positive, metavar="S", help=f"of the crowd (default {CROWD_SECONDS:g})")
    parser.add_argument("--seed", type=whole, metavar="S", help="of the crowd's places and goals (default 0)")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(CLIPS + FILMS))
    parser.add_argument("--terrain", metavar="T", help="a preset, a .npy of heights or a grey image")
    parser.add_argument(
        "--rig", type=Path, metavar="RIG", help="put the motion on this .bvh, .fbx, .glb, .gltf or .vrm"
    )
    parser.add_argument("--style", metavar="STYLE", help="a motion style, or a blend: old=0.3+angry=0.7")
    parser.add_argument("--keep-animations", action="store_true", help="a .glb keeps the rig's own, before the new one")
    parser.add_argument("--raw", action="store_true", help="no foot lock, IK or springs")
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    from footwork.controllers.rigging import open_controller, open_rig
    from locomotion.drivers.tracks import followed, read_track

    _check_options(args)
    sources = (controller_file(args.controller), args.commands, args.path, args.track, args.terrain, args.rig)
    track = args.track and read_track(args.track)
    if track and track.is_crowd:
        args.crowd = len(track.bodies)
        _check_crowd(args)
    for file in files_of(args.output, args.crowd):
        check_writable(file, [Path(source) for source in sources if source])
    world, rig = load_terrain(args.terrain), args.rig and open_rig(args.rig)
    # The rest of a rig is filled in as it is written.
    controller = open_controller(
        args.controller, args.crowd or 1, world, rig, body_only=True, raw=args.raw, precomputed=args.precomputed
    )
    with naming(Path(args.controller)):
        style = parse_style(args.style or "", controller.styles)
    if track:
        if not controller.can_follow:
            raise FootworkError(at(args.controller, CANNOT_FOLLOW))
        _check_length(controller, track.seconds, args.track)
        given = _script(controller, args) if args.commands else ()
        commands: Iterator[Command] = chain(given, repeat(Command()))
    else:
        commands = (_crowd if args.crowd else _path if args.path else _script)(controller, args)
    styled = (replace(each, style=each.style or style) for each in commands)
    poses = gathered(controller, followed(controller, track, styled)) if track else record(controller, styled)
    write_motion(controller, poses if args.crowd else poses[:, 0], args.output, keep_animations=args.keep_animations)


def _check_options(args: argparse.Namespace) -> None:
    check_suffix(args.output)
    if not (args.commands or args.path or args.crowd or args.track):
        raise FootworkError("needs one of --commands, --path, --crowd and --track")
    if args.track and (args.path or args.crowd or args.start):
        raise FootworkError("--track has its own places and bodies, and goes with no --path, --crowd or --start")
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
    _check_crowd(args)


def _check_crowd(args: argparse.Namespace) -> None:
    if args.keep_animations:
        check_keeping(args.output, args.rig, args.crowd)
    if args.crowd and args.crowd > MOST_CHARACTERS:
        raise FootworkError(f"--crowd must be from 1 to {MOST_CHARACTERS}, not {args.crowd}")


def _check_length(controller: Controller, seconds: float, source: Path | str) -> None:
    from mocap.formats.limits import MAX_JOINT_FRAMES

    most = min(MAX_SECONDS, MAX_JOINT_FRAMES / len(controller.skeleton) / controller.count / FPS)
    if seconds > most:
        who = f" for {controller.count} characters" if controller.count > 1 else ""
        raise FootworkError(at(source, f"the run would last {seconds:g} s, and the limit{who} is {most:.4g} s"))
    if round(seconds * FPS) < 1:
        raise FootworkError(at(source, f"the run would last {seconds:g} s, which is under one frame (1/{FPS} s)"))


def _script(controller: GameController, args: argparse.Namespace) -> Iterator[Command]:
    from locomotion.drivers.scripts import script

    rows = read_commands(args.commands, controller.styles, lambda: controller.actions)
    _check_length(controller, rows[-1][0], args.commands)
    if args.start:
        controller.reset(args.start[:2], np.radians(args.start[2]))
    return script(rows)


def _path(controller: Controller, args: argparse.Namespace) -> Iterator[Command]:
    from locomotion.drivers.paths import follow

    path, speed = read_path(args.path), args.speed or WALKING_SPEED
    _check_length(controller, np.linalg.norm(np.diff(path, axis=0), axis=1).sum() / speed, args.path)
    with naming(args.path):
        yield from follow(controller, path, speed)


def _crowd(controller: Controller, args: argparse.Namespace) -> Iterator[Command]:
    from locomotion.drivers.crowd import Crowd

    seconds = args.seconds or CROWD_SECONDS
    _check_length(controller, seconds, "--seconds")
    crowd = Crowd(controller, args.seed or 0)
    return (crowd.command() for _ in range(round(seconds * FPS)))
