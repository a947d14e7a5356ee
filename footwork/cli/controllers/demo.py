"""Open the viewer on the bundled characters, in a playground."""

import argparse

from .view import add_window_arguments, show

SOURCES = ("pfnn", "mann", "dog")
TERRAIN = "playground"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_window_arguments(parser)


def run(args: argparse.Namespace) -> None:
    show(SOURCES, args.controls, args.screenshot, terrain=TERRAIN)
