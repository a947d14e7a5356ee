"""Have a creature learn to find food, and say how much it ate."""

import argparse
from pathlib import Path

from mocap.clip import FPS

from ..arguments import at_least_one, whole

REPORTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("creature", metavar="CREATURE", help="a creature's .json, runs, or a bundled name")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.json", help="save it with what it has learned")
    parser.add_argument("--seconds", type=at_least_one, default=10_000, metavar="S", help="simulated (default 10000)")
    manners = ("rule", "learning", "both")
    parser.add_argument("--decide", choices=manners, default="both", help="what chooses its tokens (default both)")
    parser.add_argument("--seed", type=whole, default=0, metavar="S")


def run(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from character.neural.checkpoint import deferred_interrupt
    from creatures.creature import write_creature
    from creatures.meadow import alone
    from creatures.practice import practised
    from creatures.sequences import TOKEN

    from ..bestiary import check_creature_output, named_creature

    if args.output:
        check_creature_output(args.output)
    meadow = alone(practised(named_creature(args.creature)), args.decide, args.seed)
    forager, part = meadow.foragers[0], max(args.seconds // REPORTS, 1) * FPS
    with threadpool_limits(1), deferred_interrupt() as stop:
        while meadow.frame < args.seconds * FPS and not stop.is_set():
            meadow.advance(TOKEN)
            if meadow.frame % part == 0 or meadow.frame == args.seconds * FPS:
                print(f"{meadow.frame // FPS} s: {forager.meals} meals, {forager.falls} falls", flush=True)
        if args.output:
            write_creature(forager.creature, args.output)
            print(f"wrote {args.output}")
    if stop.is_set():
        raise KeyboardInterrupt
