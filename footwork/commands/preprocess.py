"""Clean, retarget and label clips, and store them as one data set."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="clips, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SET.h5")
    parser.add_argument("--report", type=Path, metavar="REPORT.html", help="a page of labels, guesses and coverage")
    parser.add_argument("--overrides", type=Path, metavar="FILE.toml", help="in place of the nearest footwork.toml")


def run(args: argparse.Namespace) -> None:
    from mocap.dataset import write_set
    from mocap.files import check_writable
    from mocap.preprocess import preprocess
    from mocap.reuse import Memo
    from mocap.sources import find_sources
    from mocap.summary import summarise

    sources = find_sources(args.paths, args.overrides)
    inputs = {path for each in sources for path in (each.file, each.overrides.path, each.settings.labels) if path}
    check_writable(args.output, inputs)
    if args.report:
        check_writable(args.report, inputs)
        if args.report.suffix.lower() not in (".html", ".htm") or args.report == args.output:
            raise FootworkError(at(args.report, "the report needs a name of its own that ends in .html"))
    memo = Memo.of(args.output)
    data, skipped = preprocess(args.paths, args.overrides, memo)
    write_set(data, args.output, memo.text())
    print(summarise(data, skipped, memo.reused))
    if args.report:
        from ..report import write_report

        write_report(data, skipped, args.report)
