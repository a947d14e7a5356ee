"""Measure Footwork's speed beside its peers, in one run and on one thread."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from footwork import bench
from footwork.cli.arguments import add_assets
from mocap.base.errors import FootworkError, at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(bench.parts())} (default: all)")
    parser.add_argument("--clips", metavar="PATH", type=Path, help="a real clip or folder (default: generated input)")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    for part in args.parts:
        if part not in bench.parts():
            raise FootworkError(f"unknown part {part!r}; choose from {', '.join(bench.parts())}")
    if args.clips is not None and not args.clips.exists():
        raise FootworkError(at(args.clips, "no such file or folder"))
    records = []
    for part in args.parts or bench.parts():
        heading = None
        for row in bench.run_part(part, args.clips):
            records.append({"part": part, **asdict(row), "ratio": row.ratio})
            if not args.json:
                if row.what != heading:
                    print(f"{part}: {row.what}")
                print(_line(row), flush=True)
            heading = row.what
    if args.json:
        print(json.dumps(records, indent=2))


def _line(row: bench.Row) -> str:
    ours, theirs = f"ours {_figure(row.ours)} {row.unit}", f"{row.peer} {_figure(row.theirs)} {row.unit}"
    verdict = (
        "" if row.target is None else f"  target {row.target:,g}: {'met' if row.ratio >= row.target else 'MISSED'}"
    )
    return f"  {ours:<24}  {theirs:<36}  {_figure(row.ratio):>7} times{verdict}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
