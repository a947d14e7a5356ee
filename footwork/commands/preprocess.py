"""Clean, retarget and label clips, and store them as one data set."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="clips, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SET.h5")


def run(args: argparse.Namespace) -> None:
    from mocap.dataset import write_set
    from mocap.files import check_writable
    from mocap.preprocess import find_files, preprocess
    from mocap.summary import summarise

    check_writable(args.output, inputs=find_files(args.paths))
    data, skipped = preprocess(args.paths)
    write_set(data, args.output)
    print(summarise(data, skipped))
