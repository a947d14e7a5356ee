"""Convert a clip to another format, by extension, or put it on another rig."""

import argparse
from pathlib import Path

from footwork.cli.arguments import add_assets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="IN", type=Path, help=".bvh, .fbx, .glb, .gltf, .vrm, .vrma, or .amc beside its .asf"
    )
    parser.add_argument("target", metavar="OUT", type=Path, help=".bvh, .glb, or an .npz of world joint positions")
    parser.add_argument(
        "--rig", type=Path, metavar="RIG", help="put the motion on this .bvh, .fbx, .glb, .gltf or .vrm"
    )
    parser.add_argument("--animation", metavar="NAME", help="of several in an FBX or glTF file (default: the longest)")
    parser.add_argument("--physics", metavar="TRACKER", help="have a simulated body perform it; `tracker` is bundled")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    from footwork.clips.conversion import convert

    convert(args.source, args.target, args.rig, args.animation, args.physics)
