"""Clean, retarget and label clips, and store them as one data set."""

import argparse
from pathlib import Path

from footwork.api import preprocess
from footwork.cli.arguments import add_assets, add_folder_styles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="clips, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SET.h5")
    parser.add_argument("--report", type=Path, metavar="REPORT.html", help="a page of labels, guesses and coverage")
    parser.add_argument("--overrides", type=Path, metavar="FILE.toml", help="in place of the nearest footwork.toml")
    add_folder_styles(parser)
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    preprocess(args.paths, args.output, report=args.report, overrides=args.overrides, folder_styles=args.folder_styles)
