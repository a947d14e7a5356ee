"""Write the phase, gait and foot contacts of each frame of a clip as a table."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clip", metavar="CLIP", type=Path, help="a .bvh, or an .amc with its .asf beside it")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="LABELS.csv")


def run(args: argparse.Namespace) -> None:
    from mocap.errors import at
    from mocap.files import check_writable
    from mocap.formats import read_clip
    from mocap.label_table import write_labels
    from mocap.prepare import prepare_clip

    check_writable(args.output, inputs=[args.clip])
    source = read_clip(args.clip)
    prepared = prepare_clip(source, args.clip)
    write_labels(source, prepared, args.output)
    for note in prepared.notes:
        print(f"footwork: {at(args.clip, note)}", file=sys.stderr)
