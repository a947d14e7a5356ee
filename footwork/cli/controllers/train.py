"""Train a controller on a data set, or on clips."""

import argparse
from pathlib import Path
from typing import Any

from footwork.api import train
from footwork.cli.arguments import add_assets, add_folder_styles, at_least_one, positive, whole
from footwork.controllers.training import OPTIONS
from footwork.methods import METHODS
from mocap.base.errors import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=[method.name for method in METHODS.values() if method.command == "train"])
    add_data_argument(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.h5")
    budget = "a time budget (default: the steps that the data needs; for physics, 5)"
    parser.add_argument("--minutes", type=positive, metavar="M", help=budget)
    parser.add_argument("--seed", type=whole, default=0, metavar="S")
    add_folder_styles(parser)
    add_options(parser, "train")
    add_assets(parser)


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    sources = "a data set from `footwork preprocess`, or clips and folders of them"
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help=sources)


def _options_of(command: str) -> list[str]:
    methods = [method for method in METHODS.values() if method.command == command]
    return [name for name in OPTIONS if any(name in method.train_options for method in methods)]


def add_options(parser: argparse.ArgumentParser, command: str) -> None:
    """A flag for each option of the methods that the command trains."""
    for name in _options_of(command):
        option = OPTIONS[name]
        settings: dict[type, dict[str, Any]] = {
            bool: {"action": "store_true"},
            int: {"type": at_least_one, "metavar": option.metavar},
            float: {"type": positive, "metavar": option.metavar},
            list: {"action": "append", "metavar": option.metavar, "choices": option.choices},
        }
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, help=option.help, **settings.get(option.type, {"metavar": option.metavar}))


def run(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in _options_of("train")}
    train(args.kind, args.data, args.output, args.minutes, seed=args.seed, folder_styles=args.folder_styles, **options)
    how = "try it with: footwork view CLIP --physics" if args.track else "drive it with: footwork view"
    say(f"wrote {args.output}; {how} {args.output}")
