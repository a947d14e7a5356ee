"""Have a creature learn to find food, and say how much it ate."""

import argparse
from pathlib import Path

from footwork.cli.arguments import at_least_one, whole
from mocap.base.errors import say
from mocap.clip import FPS

REPORTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("creature", metavar="CREATURE", help="a creature's .json, runs, or a bundled name")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.json", help="save it with what it has learned")
    parser.add_argument("--seconds", type=at_least_one, default=10_000, metavar="S", help="simulated (default 10000)")
    modes = ("rule", "learning", "both")
    parser.add_argument("--decide", choices=modes, default="both", help="what chooses its tokens (default both)")
    parser.add_argument("--from-scratch", action="store_true", help="forget its gait, and all that it has learned")
    parser.add_argument("--no-reach-sense", action="store_true", help="show it food out of reach like any other")
    parser.add_argument("--seed", type=whole, default=0, metavar="S")


def run(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from footwork.methods import controller_file
    from locomotion.neural.training.checkpoint import deferred_interrupt
    from physanim.creatures.files import check_creature_output, creature_in, save_creature
    from physanim.creatures.foraging.field import alone
    from physanim.creatures.foraging.practice import practised, unpractised
    from physanim.creatures.foraging.tokens import TOKEN_FRAMES

    if args.output:
        check_creature_output(args.output)
    creature = creature_in(controller_file(args.creature))
    creature = unpractised(creature) if args.from_scratch else practised(creature)
    field = alone(creature, args.decide, args.seed, not args.no_reach_sense)
    forager = field.foragers[0]
    part = max(args.seconds // REPORTS, 1) * FPS
    with threadpool_limits(1), deferred_interrupt() as stop:
        while field.frame < args.seconds * FPS and not stop.is_set():
            field.advance(TOKEN_FRAMES)
            if field.frame % part == 0 or field.frame == args.seconds * FPS:
                print(f"{field.frame // FPS} s: {forager.meals} meals, {forager.falls} falls", flush=True)
        if args.output:
            save_creature(forager.creature, args.output)
            say(f"wrote {args.output}")
    if stop.is_set():
        raise KeyboardInterrupt
