"""Write a page that compares evolved runs and species, and replays their genomes."""

import argparse
from pathlib import Path

from footwork.cli.arguments import at_least_one
from mocap.base.errors import FootworkError, at, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", type=Path, metavar="RUNS.db")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    parser.add_argument("--genome", type=at_least_one, action="append", default=[], metavar="N", help="replay this too")


def run(args: argparse.Namespace) -> None:
    from footwork.evaluation.lineage import write_lineage
    from mocap.base.files import check_writable
    from physanim.creatures.evolution.runs import open_runs

    check_writable(args.output, inputs=[args.runs])
    if args.output.suffix.lower() not in (".html", ".htm"):
        raise FootworkError(at(args.output, "must end in .html"))
    with open_runs(args.runs) as runs:
        write_lineage(runs, args.runs.name, args.genome, args.output)
    say(f"wrote {args.output}")
