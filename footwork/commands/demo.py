"""Open the viewer on the bundled characters, in a playground."""

import argparse

from .view import add_window_arguments, show

CAST, TERRAIN = ("pfnn", "mann", "dog"), "playground"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_window_arguments(parser)


def run(args: argparse.Namespace) -> None:
    show(CAST, args.controls, args.screenshot, terrain=TERRAIN)
