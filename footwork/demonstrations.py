"""Reading what a demonstrator did: a path, commands or an exported run, as the track of its root."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from character.drivers import follow, script
from character.tables import read_commands, read_path
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.errors import FootworkError, at, naming
from mocap.formats import READABLE
from mocap.formats.text import read_text
from mocap.pose import Pose
from mocap.prepare import prepare_file
from mocap.skeleton import Skeleton
from mocap.track import root_track
from motiongraph.navigation.learning import Demonstration
from motiongraph.navigation.moves import Moves
from motiongraph.navigation.planning import pose_problem
from motiongraph.navigation.scene import read_scene
from motiongraph.navigation.style import load_style

from .api import load
from .commands.run import WALKING_SPEED

NEAR_ENOUGH = 1.5  # metres from a demonstration's ends to its scene's start and goal
STAND_IN = "pfnn"  # walks paths and replays commands


def read_demonstration(moves: Moves, path: Path, scene_file: Path) -> Demonstration:
    scene = read_scene(scene_file)
    if path.suffix.lower() in READABLE:
        clip = prepare_file(path)
        track = np.column_stack(root_track(clip.skeleton.roles, clip.poses))
    elif path.suffix.lower() == ".npz":
        track = _from_positions(path, moves.steps.reel.skeleton)
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        track = _from_table(path, scene.start)
    else:
        kinds = ", ".join([".csv", ".npz", *sorted(READABLE)])
        raise FootworkError(at(path, f"is not a kind of demonstration that can be read; choose from {kinds}"))
    for (x, z), wanted, does, name in (
        (track[0, :2], scene.start, "begins", "start"),
        (track[-1, :2], scene.goal, "ends", "goal"),
    ):
        if (miss := np.hypot(*(wanted - [x, z]))) > NEAR_ENOUGH:
            raise FootworkError(
                at(path, f"{does} at x {x:z.1f}, z {z:z.1f}, {miss:.1f} m from the {name} of {scene_file}")
            )
    with naming(scene_file):  # the planner is to make the same journey, and may find that it cannot
        problem = pose_problem(moves, replace(scene, start=track[0, :2].astype(float)))
        demonstration = Demonstration(problem, track.astype(float))
        demonstration.corner(load_style("normal"))
    return demonstration


def _from_table(path: Path, start: Floats) -> Floats:
    walker = load(STAND_IN, raw=True)
    if "vx" in read_text(path).lower():
        walker.reset(start)
        commands = script(read_commands(path))
    else:
        commands = follow(walker, read_path(path), WALKING_SPEED)
    track = []
    with naming(path):
        for command in commands:
            walker.step(command)
            track.append([*walker.position[0], walker.heading[0]])
        if len(track) < FPS:
            raise FootworkError("lasts under a second")
    return np.c_[np.array(track)[:, :2], np.unwrap(np.array(track)[:, 2])]


def _from_positions(path: Path, own: Skeleton) -> Floats:
    """The file has no bones, so its joints are known only by their names."""
    try:
        with np.load(path, allow_pickle=False) as file:
            names, frame_time, positions = tuple(file["names"].tolist()), float(file["frame_time"]), file["positions"]
        whole = positions.shape[1:] == (len(names), 3) and len(positions) >= FPS and np.isfinite(positions).all()
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        whole = False
    if not whole or not np.isclose(frame_time * FPS, 1):
        raise FootworkError(at(path, "is not one character's run, as `footwork run` and `footwork navigate` write it"))
    skeleton = own if own.names == names else load(STAND_IN).skeleton
    if skeleton.names != names:
        raise FootworkError(at(path, "has neither the graph's joints nor the bundled ones; export it as BVH or GLB"))
    return np.column_stack(root_track(skeleton.roles, Pose(positions, np.zeros((*positions.shape[:2], 4)))))
