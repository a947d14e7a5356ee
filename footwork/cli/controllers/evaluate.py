"""Put controllers side by side on standard courses."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("controllers", nargs="+", metavar="CONTROLLER", help="a model or graph file, or a bundled name")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--data", type=Path, metavar="SET.h5", help="add this data set's own figures")
    parser.add_argument("--report", type=Path, metavar="PAGE.html", help="also write a page with plots")


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from footwork.evaluation.comparison import write_comparison
    from footwork.evaluation.results import of_capture, of_controller, without_folders
    from footwork.evaluation.table import as_json, as_text
    from footwork.methods import controller_file
    from mocap.base.files import check_writable
    from mocap.dataset.file import read_set

    files = [controller_file(name) for name in args.controllers]
    if args.report:
        check_writable(args.report, [*files, args.data] if args.data else files)
    data = read_set(args.data) if args.data else None
    results = [of_controller(name, data) for name in tqdm(args.controllers, "evaluating", leave=False, disable=None)]
    results = without_folders([*results, of_capture(args.data, data)] if data else results)
    if args.report:
        write_comparison(results, args.report)
    print(as_json(results) if args.json else as_text(results))
