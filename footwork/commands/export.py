"""Write a network as ONNX, or take a creature, its gait's loop or its species out of a file."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at, naming

from ..arguments import at_least_one
from .convert import warn
from .run import CLIPS, FILMS

MOST_STRIDES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a network, runs, a creature, a rig, or a bundled name")
    kinds = (
        f".onnx for a network; .json for a creature, .toml for its species, and {', '.join(CLIPS + FILMS)} for a loop"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=kinds)
    parser.add_argument("--genome", type=at_least_one, metavar="N", help="of runs (default: the last run's best)")
    parser.add_argument("--strides", type=at_least_one, metavar="N", help="in a loop (default: 4 s of them)")
    parser.add_argument("--rig", type=Path, metavar="RIG", help="put a loop on this .bvh, .fbx, .glb or .gltf")


def run(args: argparse.Namespace) -> None:
    suffix = args.output.suffix.lower()
    if (args.strides or args.rig) and suffix not in CLIPS + FILMS:
        raise FootworkError("--strides and --rig are for a creature's loop")
    if (args.strides or 0) > MOST_STRIDES:
        raise FootworkError(f"--strides must be from 1 to {MOST_STRIDES}, not {args.strides}")
    (_network if suffix == ".onnx" else _species if suffix == ".toml" else _creature)(args)
    print(f"wrote {args.output}")


def _network(args: argparse.Namespace) -> None:
    from character.neural.model import read_model
    from mocap.files import check_writable

    from ..api import controller_file, holds_creature
    from ..gates import GATES
    from ..portable.step import write_onnx

    path = controller_file(args.source)
    check_writable(args.output, inputs=[path])
    if holds_creature(path) or args.genome:
        raise FootworkError(at(path, "only a network can be written as ONNX, and with no --genome"))
    write_onnx(read_model(path, GATES), args.output)


def _species(args: argparse.Namespace) -> None:
    from creatures.species import write_species
    from mocap.files import check_writable

    from ..bestiary import anatomy_in, body_file, creature_in, describes_body

    check_writable(args.output, inputs=[path := body_file(args.source)])
    plain = describes_body(path) and not args.genome
    write_species((anatomy_in(path) if plain else creature_in(path, args.genome).anatomy).species, args.output)


def _creature(args: argparse.Namespace) -> None:
    from mocap.files import check_writable

    from ..api import controller_file, holds_creature

    path, suffix = controller_file(args.source), args.output.suffix.lower()
    check_writable(args.output, inputs=[path, args.rig or path])
    if not holds_creature(path):
        raise FootworkError(at(args.output, "must end in .onnx; `footwork run` writes motion"))
    if suffix not in (".json", *CLIPS, *FILMS):
        raise FootworkError(at(args.output, f"cannot be written; choose from .json, .toml, {', '.join(CLIPS + FILMS)}"))
    from character.rigged import Fitting, stride_scale
    from character.world import World
    from creatures.creature import write_creature
    from creatures.loops import looped
    from creatures.practice import practised
    from mocap.prepare import blaming
    from mocap.rig import read_rig

    from ..bestiary import creature_in
    from ..export import export

    creature = creature_in(path, args.genome)
    if suffix == ".json":
        return write_creature(practised(creature), args.output)
    with naming(path):
        skeleton, poses = creature.anatomy.skeleton, looped(creature, args.strides)
    if rig := args.rig and read_rig(args.rig):
        warn(rig.model.notes)
        with blaming(args.rig):
            skeleton, poses = rig.body, Fitting(skeleton, rig, stride_scale(skeleton, rig)).apply(poses, World())
    export(skeleton, World(), poses, args.output, rig)
