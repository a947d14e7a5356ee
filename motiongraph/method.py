"""The motion graph, as `footwork.methods` lists it."""

from pathlib import Path
from typing import Any

from locomotion.world.ground import World
from mocap.base.errors import FootworkError, UnfitData
from mocap.clip import DataSet

from .build import build_graph
from .controller import GraphController
from .graph import describe_graph, read_graph, read_summary, write_graph
from .steps.graph import write_graphml

NAMED = 3  # of the clips that were pruned for one reason


def load(path: Path, world: World, count: int, raw: bool) -> GraphController:
    return GraphController(read_graph(path), world, count, raw)


def describe(path: Path) -> dict[str, Any]:
    return read_summary(path)


def train(data: DataSet, out: Path, minutes: float, seed: int, graphml: Path | None = None) -> None:
    """The work is fixed and has no chance in it, so `minutes` and `seed` go unused."""
    try:
        graph = build_graph(data)
    except FootworkError as error:
        raise UnfitData(f"makes no graph: {error}") from None
    write_graph(graph, out)
    if graphml:
        write_graphml(graph.steps, graphml)
    _print_graph(describe_graph(graph))


def _print_graph(facts: dict[str, Any]) -> None:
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
