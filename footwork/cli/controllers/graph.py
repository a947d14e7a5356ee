"""Build a motion graph from a data set."""

import argparse
from pathlib import Path

from footwork.api import train
from footwork.cli.arguments import add_assets

from .train import add_data_argument, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="GRAPH.h5")
    add_options(parser, "graph")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    train("graph", args.data, args.output, graphml=args.graphml)
