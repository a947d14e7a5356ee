"""Argument types that several commands share."""

import argparse
import math
from pathlib import Path


def positive(text: str) -> float:
    try:
        if 0 < (value := float(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def add_assets(parser: argparse.ArgumentParser) -> None:
    """For a command that reads a rig or a clip. `dispatch` acts on it."""
    allows = "let a glTF or FBX file link to buffers and images in this folder too; may be repeated"
    parser.add_argument("--assets", type=Path, action="append", metavar="FOLDER", help=allows)


def add_folder_styles(parser: argparse.ArgumentParser) -> None:
    tags = "tag the clips in each subfolder, or in each of several folders, with its name as their motion style"
    parser.add_argument("--folder-styles", action="store_true", help=tags)
