"""Cross two creatures' bodies into a new one."""

import argparse
from pathlib import Path

from footwork.cli.arguments import whole
from mocap.base.errors import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mother", metavar="MOTHER", help="the creature that gives the trunk")
    parser.add_argument("father", metavar="FATHER", help="the one that gives some of the limbs")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="CHILD.json")
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="picks the limbs")


def run(args: argparse.Namespace) -> None:
    from footwork.methods import controller_file
    from physanim.creatures.evolution.crossing import crossed
    from physanim.creatures.files import check_creature_output, creature_in, save_creature

    mother, father = creature_in(controller_file(args.mother)), creature_in(controller_file(args.father))
    check_creature_output(args.output, [controller_file(name) for name in (args.mother, args.father)])
    save_creature(crossed(mother, father, args.seed), args.output)
    say(f"wrote {args.output}; fit its gait to its body with: footwork evolve {args.output} -o runs.db")
