"""Write a controller for an engine or a browser, bake it into clips, or take a creature out."""

import argparse
from pathlib import Path

from footwork.cli.arguments import add_assets, at_least_one
from footwork.clips.outputs import CLIPS, FILMS
from footwork.methods import body_file, controller_file, method_of
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, at, say
from mocap.base.files import check_writable
from mocap.pose import Pose
from mocap.skeleton import Skeleton

MOST_STRIDES = 1000
BAKED, RUNTIME, PAGE = ".glb", ".footwork", ".html"
RUNTIMES = (RUNTIME, ".bytes")  # Unity loads a binary asset only by the second


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a controller, runs, a creature, a rig, a bundled name, or an old .footwork"
    )
    kinds = (
        f"{BAKED} for a controller's clips; {', '.join(RUNTIMES)}, {PAGE} or .onnx for a network; "
        f".json for a creature, .toml for its species, and {', '.join(CLIPS + FILMS)} for its loop"
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", type=Path, metavar="OUT", help=kinds)
    where.add_argument(
        "--godot",
        type=Path,
        metavar="PROJECT",
        help="add a network to this Godot project; an empty folder gets a level",
    )
    parser.add_argument("--genome", type=at_least_one, metavar="N", help="of runs (default: the last run's best)")
    parser.add_argument("--strides", type=at_least_one, metavar="N", help="in a creature's loop (default: 4 s of them)")
    parser.add_argument(
        "--rig", type=Path, metavar="RIG", help="put the motion on this .bvh, .fbx, .glb, .gltf or .vrm"
    )
    actions = "the rig's takes that the export can play: names, with * and ? (default: none; all with --godot)"
    parser.add_argument("--actions", nargs="+", metavar="PATTERN", help=actions)
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    if args.godot:
        return _add_to_godot(args)
    suffix = args.output.suffix.lower()
    if args.strides and suffix not in CLIPS + FILMS:
        raise FootworkError("--strides is for a creature's loop")
    if args.rig and suffix not in (*CLIPS, *FILMS, *RUNTIMES, PAGE):
        raise FootworkError(f"--rig is for a creature's loop, and for a controller's {BAKED}, {RUNTIME} or {PAGE}")
    if args.actions and suffix not in (*RUNTIMES, PAGE):
        raise FootworkError(f"--actions is for a {RUNTIME} or a {PAGE}")
    if (args.strides or 0) > MOST_STRIDES:
        raise FootworkError(f"--strides must be from 1 to {MOST_STRIDES}, not {args.strides}")
    path = body_file(args.source) if suffix == ".toml" else controller_file(args.source)
    check_writable(args.output, inputs=[path, args.rig or path])
    if path.suffix.lower() in RUNTIMES:
        return _update(path, args)
    method = method_of(path)
    has_loop = hasattr(method.module, "loop")
    choices = method.exports + (CLIPS + FILMS) * has_loop + (BAKED,) * method.kinematic
    choices += (*RUNTIMES, PAGE) * (method.kind == "model")
    if not choices:
        raise FootworkError(at(path, f"is a {method.kind}, which has nothing to export; `footwork run` writes motion"))
    if suffix not in choices:
        hint = "; `footwork run` writes motion" * (suffix in CLIPS + FILMS)
        raise FootworkError(
            at(args.output, f"cannot be written from a {method.kind}; choose from {', '.join(choices)}{hint}")
        )
    if args.genome and not has_loop:
        raise FootworkError(at(path, f"is a {method.kind}; --genome is for a file of runs"))
    if args.strides and not has_loop:
        raise FootworkError(at(path, f"is a {method.kind}; --strides is for a creature's loop"))
    if suffix in method.exports:
        method.module.export(path, args.output, **{"genome": args.genome} if args.genome else {})
    elif suffix in RUNTIMES:
        from footwork.engines.model_file import write_runtime_model

        write_runtime_model(path, args.rig, args.output, args.actions or ())
    elif suffix == PAGE:
        from footwork.engines.page import write_page

        write_page(path, args.rig, args.output, args.actions or ())
    elif has_loop:
        skeleton, poses = method.module.loop(path, args.genome, args.strides)
        _write_loop(skeleton, poses, args)
    else:
        from footwork.controllers.baking import bake

        bake(path, args.rig, args.output)
    say(f"wrote {args.output}")


def _update(path: Path, args: argparse.Namespace) -> None:
    from footwork.engines.model_file import update_runtime_model

    if args.output.suffix.lower() not in RUNTIMES or args.rig or args.genome or args.actions:
        raise FootworkError(at(path, f"can only be brought up to date, as another {RUNTIME} with the same rig"))
    update_runtime_model(path, args.output)
    print(f"wrote {args.output}")


def _add_to_godot(args: argparse.Namespace) -> None:
    from footwork.engines.godot.project import write_project

    if args.genome or args.strides:
        raise FootworkError("--genome and --strides are for creatures, and --godot is for a network")
    path = controller_file(args.source)
    if (kind := method_of(path).kind) != "model":
        raise FootworkError(at(path, f"is a {kind}; --godot is for a network, which `footwork train` makes"))
    scene = write_project(path, args.rig, args.godot, args.actions or ("*",))
    print(f"wrote {scene}; open the project in Godot 4.6 or later")


def _write_loop(skeleton: Skeleton, poses: Pose, args: argparse.Namespace) -> None:
    from footwork.clips.recording import export
    from footwork.controllers.rigging import clip_on_rig, open_rig

    if rig := args.rig and open_rig(args.rig):
        skeleton, poses = rig.body, clip_on_rig(skeleton, poses, rig)
    export(skeleton, World(), poses, args.output, rig)
