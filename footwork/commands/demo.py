"""Open the viewer on the bundled characters."""

import argparse

from .view import add_screenshot, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_screenshot(parser)


def run(args: argparse.Namespace) -> None:
    show(["pfnn", "mann"], args.screenshot)
