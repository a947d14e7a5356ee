"""Send creatures to a habitat."""

import argparse

from creatures.addresses import HOST, PORT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("creatures", nargs="+", metavar="CREATURE", help="a creature's .json, runs, or a bundled name")
    parser.add_argument("--to", default=f"http://{HOST}:{PORT}", metavar="ADDRESS", help="(default %(default)s)")


def run(args: argparse.Namespace) -> None:
    from creatures.practice import practised
    from creatures.visiting import Visitor

    from ..bestiary import named_creature

    visitor, creatures = Visitor(args.to), [named_creature(name) for name in args.creatures]
    for name, creature in zip(args.creatures, creatures, strict=True):
        print(f"{name} is creature {visitor.send(practised(creature))}", flush=True)
