"""Build a motion graph from a data set."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="SET.h5", help="a data set, from `footwork preprocess`")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="GRAPH.h5")


def run(args: argparse.Namespace) -> None:
    from mocap.dataset import read_set
    from mocap.files import check_writable
    from motiongraph.build import build_graph
    from motiongraph.graph import describe, write_graph

    check_writable(args.output)
    if args.output.resolve() == args.data.resolve():
        raise FootworkError(at(args.output, "is the data set itself; name another file for the graph"))
    data = read_set(args.data)
    try:
        graph = build_graph(data)
    except FootworkError as error:
        raise FootworkError(at(args.data, f"makes no graph: {error}")) from None
    write_graph(graph, args.output)
    facts = describe(graph)
    print(
        f"{facts['nodes']:,} nodes and {facts['transitions']:,} transitions (median distance "
        f"{facts['median_distance_cm']} cm) in {facts['clips']} stretches of motion and their mirror images"
    )
    for gait, minutes in facts["minutes"].items():
        print(f"  {gait:20}{minutes:5.2f} min")
    print("It can stand, and hold these speeds:")
    for way, (slowest, fastest) in facts["speeds"].items():
        print(f"  {way:20}{slowest:4.1f} to {fastest:.1f} m/s")
