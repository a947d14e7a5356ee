"""Build a motion graph from a data set."""

import argparse
from pathlib import Path
from typing import Any

from mocap.errors import FootworkError, at

NAMED = 3  # of the clips that were pruned for one reason


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="SET.h5", help="a data set, from `footwork preprocess`")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="GRAPH.h5")
    parser.add_argument("--graphml", type=Path, metavar="STEPS.graphml", help="also write the step graph as GraphML")


def run(args: argparse.Namespace) -> None:
    from mocap.dataset import read_set
    from mocap.files import check_writable
    from motiongraph.build import build_graph
    from motiongraph.graph import describe, write_graph
    from motiongraph.steps.graph import write_graphml

    check_writable(args.output)
    if args.output.resolve() == args.data.resolve():
        raise FootworkError(at(args.output, "is the data set itself; name another file for the graph"))
    if args.graphml:
        check_writable(args.graphml, [args.data])
        if args.graphml.resolve() == args.output.resolve():
            raise FootworkError(at(args.graphml, "is the graph itself; name another file for the GraphML"))
    data = read_set(args.data)
    try:
        graph = build_graph(data)
    except FootworkError as error:
        raise FootworkError(at(args.data, f"makes no graph: {error}")) from None
    write_graph(graph, args.output)
    if args.graphml:
        write_graphml(graph.steps, args.graphml)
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
    _print_steps(facts["step_graph"])


def _print_steps(facts: dict[str, Any]) -> None:
    if facts["steps"]:
        counts = ", ".join(f"{count} {gait}" for gait, count in facts["steps"].items())
        print(f"Its step graph, for navigation, has {counts} steps, and {facts['links']:,} links.")
        print(f"  {'seconds from, to':20}" + "".join(f"{gait:>7}" for gait in facts["steps"]))
        for origin, seconds in facts["seconds_between_gaits"].items():
            print(f"  {origin:20}" + "".join(f"{seconds.get(gait, 0):7.2f}" for gait in facts["steps"]))
    else:
        print("It has no step graph, so it cannot navigate.")
    if facts["pruned"]:
        print("Clips that give no step (`footwork inspect --json` lists them all):")
    for why, names in facts["pruned"].items():
        print(f"  {why}: {', '.join(names[:NAMED])}" + f" and {len(names) - NAMED} more" * (len(names) > NAMED))
