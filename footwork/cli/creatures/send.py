"""Send creatures to a habitat."""

import argparse

from mocap.base.errors import say
from physanim.creatures.habitat.addresses import HOST, PORT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("creatures", nargs="+", metavar="CREATURE", help="a creature's .json, runs, or a bundled name")
    parser.add_argument("--to", default=f"http://{HOST}:{PORT}", metavar="ADDRESS", help="(default %(default)s)")


def run(args: argparse.Namespace) -> None:
    from footwork.methods import controller_file
    from physanim.creatures.files import creature_in
    from physanim.creatures.foraging.practice import practised
    from physanim.creatures.habitat.client import Client

    client = Client(args.to)
    creatures = [creature_in(controller_file(name)) for name in args.creatures]
    for name, creature in zip(args.creatures, creatures, strict=True):
        say(f"{name} is creature {client.send(practised(creature))}")
