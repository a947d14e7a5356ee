"""Say what a clip, data set, graph, model, creature or file of runs holds."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from footwork.cli.arguments import add_assets
from footwork.methods import controller_file, method_of
from mocap.base.errors import printable

LONGEST_LIST = 12  # in plain text; JSON has all


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="any file that Footwork reads or writes, or a bundled controller's name"
    )
    parser.add_argument("--json", action="store_true", help="print it as JSON, with lists in full")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    path = controller_file(args.file)
    method = method_of(path)
    facts = {"file": str(path), "kind": method.kind} | method.module.describe(path)
    print(json.dumps(facts, indent=2) if args.json else "\n".join(map(printable, _lines(facts))))


def _lines(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in facts.items():
        title = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, dict):
            yield title
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list):
            separator, more = "; " if any(" " in str(item) for item in value) else ", ", len(value) - LONGEST_LIST
            shown = separator.join(map(str, value[:LONGEST_LIST])) or "none"
            yield f"{title} {shown}" + f" and {more} more" * (more > 0)
        else:
            yield f"{title} {round(value, 4) if isinstance(value, float) else value}"
