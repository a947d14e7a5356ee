"""Convert a clip to another format, by extension, with no clean-up."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help="a .bvh, or an .amc with its .asf beside it")
    parser.add_argument("target", metavar="OUT", type=Path, help="a .bvh, or an .npz of world joint positions")


def run(args: argparse.Namespace) -> None:
    from mocap.formats import read_clip, write_clip

    clip = read_clip(args.source)
    for note in clip.notes:
        print(f"footwork: warning: {note}", file=sys.stderr)
    write_clip(clip, args.target)
