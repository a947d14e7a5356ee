"""Write the phase, gait and foot contacts of each frame of a clip as a table."""

import argparse
import sys
from pathlib import Path

from footwork.cli.arguments import add_assets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clip", metavar="CLIP", type=Path, help="a clip; an .amc needs its .asf beside it")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="LABELS.csv")
    parser.add_argument("--overrides", type=Path, metavar="FILE.toml", help="in place of the nearest footwork.toml")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    from mocap.base.errors import at, printable
    from mocap.base.files import check_writable
    from mocap.dataset.overrides import overrides_for
    from mocap.dataset.prepare import prepare_clip
    from mocap.formats import read_clip
    from mocap.labels.table import write_labels

    overrides = overrides_for(args.clip, args.overrides)
    check_writable(args.output, inputs=filter(None, [args.clip, overrides.path, overrides.settings(args.clip).labels]))
    source = read_clip(args.clip)
    prepared = prepare_clip(source, args.clip, args.overrides)
    write_labels(source, prepared, args.output)
    for note in prepared.notes:
        print(f"footwork: {printable(at(args.clip, note))}", file=sys.stderr)
