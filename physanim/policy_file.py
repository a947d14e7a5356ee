"""A trained policy's file.

It stores the policy's parameters, and a probe: its poses in a fixed exercise, which catch a change to the code.
No planner takes part in that, as the exact poses of a network may change from one release to the next.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from locomotion.command import Command
from locomotion.neural import model_file as models
from locomotion.neural.gate import Gate
from locomotion.neural.model_file import model_in
from locomotion.neural.training import checkpoint
from locomotion.neural.training.effort import Effort
from locomotion.world.ground import World
from mocap.base import store
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, naming
from mocap.base.store import read_arrays, write_arrays
from mocap.stored_skeleton import read_skeleton, write_skeleton

from . import version_1
from .controllers.swimming import SwimmingController
from .controllers.tracking import TrackingController
from .humanoid.body import ANGLES, Body
from .parameters import parameter_table, parameters_from
from .performing.clips import FittedClip
from .performing.performers import Performers
from .rl.policy import Policy
from .tracking.planners.fitting import clearance
from .tracking.planners.skills import ROOT, Skill, standing
from .trained_policy import GetUp, PolicyParameters, TrainedPolicy, effort_of, task_name

KIND, VERSION = "policy", 4
PROBE_VELOCITY = (0.6, 0.8)  # m/s, for a swimmer
PROBE_BEND = 1.5  # times its standing angles, by which a body on land bends over the probe
PROBE_FRAMES = (15, 30, 45)  # at which the poses are kept; too soon for a fall to magnify rounding
PROBE_TOLERANCE = 0.02  # leg lengths, in the mean; another version of MuJoCo gives about a tenth of this


def write_policy(trained: TrainedPolicy, planner_file: Path | None, path: Path) -> None:
    """The planner is copied from its model's file or, when getting up is added, from the policy's."""
    skills = trained.skills
    spec = {
        "skills": [[skill.name, skill.loops] for skill in skills],
        "parameters": parameter_table(trained.parameters),
        "about": trained.about,
        "get_up": trained.get_up and trained.get_up.about,
        "general": trained.general,
    }
    velocity = np.array(PROBE_VELOCITY)
    frames = np.array(PROBE_FRAMES)
    probe = {"velocity": velocity, "frames": frames, "positions": _probed(trained, velocity, frames)}
    trained.effort.keep_better(path, _effort_in)
    with store.create(path, KIND, VERSION) as file:
        file["spec"] = json.dumps(spec)
        write_skeleton(file, trained.body.skeleton)
        _write_network(file, trained.policy)
        if trained.get_up:
            _write_network(file.create_group("get_up"), trained.get_up.policy)
            write_arrays(file["get_up"], "reference", {"rise": trained.get_up.rise})
        write_arrays(file, "skills", {str(index): skill.frames for index, skill in enumerate(skills)})
        write_arrays(file, "probe", probe)
        if planner_file:
            kind, version, group = (KIND, VERSION, "planner") if trained.get_up else (models.KIND, models.VERSION, "/")
            with store.read(planner_file, kind, version) as source:
                source.copy(group, file, "planner")


def read_policy(path: Path, gates: Mapping[str, Gate]) -> TrainedPolicy:
    with store.read(path, KIND, VERSION) as file, naming(path):
        spec = json.loads(file["spec"][()])
        parameters = _parameters_in(spec)
        frames = read_arrays(file, "skills")
        skills = [Skill(name, frames[str(index)], loops) for index, (name, loops) in enumerate(spec["skills"])]
        if any(skill.frames.shape[1] != ROOT + 7 + ANGLES for skill in skills):
            raise ValueError("its parts do not fit together")
        policy = _read_network(file, parameters)
        get_up = None
        if spec.get("get_up"):
            rise = read_arrays(file["get_up"], "reference")["rise"]
            get_up = GetUp(_read_network(file["get_up"], parameters), rise, spec["get_up"])
        planner = model_in(file["planner"], gates) if "planner" in file else None
        body = Body(read_skeleton(file), parameters.body)
        trained = TrainedPolicy(
            body, parameters, policy, skills, planner, spec["about"], get_up, spec.get("general", False)
        )
        if store.version_of(file) == VERSION:  # an older file's probe is of another exercise
            _check_probe(trained, **read_arrays(file, "probe"))
        trained.effort.warn(path)
        return trained


def _effort_in(path: Path) -> Effort:
    with store.read(path, KIND, VERSION) as file:
        spec = json.loads(file["spec"][()])
        task = task_name("planner" in file, bool(spec["skills"]), spec.get("general", False))
        return effort_of(task, spec["about"], spec.get("get_up"))


def _parameters_in(stored: dict[str, Any]) -> PolicyParameters:
    """Of a policy's spec or a checkpoint's state. Version 2 had four switches, for what every body now does."""
    table = stored.get("parameters", {})
    body = table.get("body", {})
    if body.pop("solid", 0):
        body["self_collisions"] = ["thigh", "shin", "foot"]
    body.pop("warm_start", None)
    table.get("tracking", {}).get("adaptation", {}).pop("enabled", None)
    table.get("recovery", {}).pop("side_step", None)
    return parameters_from(PolicyParameters, table, version_1.POLICY)


def _write_network(group: store.Group, policy: Policy) -> None:
    write_arrays(group, "weights", policy.weights)
    write_arrays(group, "observations", {"mean": policy.mean, "scale": policy.scale})


def _read_network(group: store.Group, parameters: PolicyParameters) -> Policy:
    statistics = read_arrays(group, "observations")
    policy = Policy(read_arrays(group, "weights"), statistics["mean"], statistics["scale"], parameters.observation_clip)
    if not np.isfinite(policy.act(policy.mean)).all():
        raise ValueError("its parts do not fit together")
    return policy


def controller_for(trained: TrainedPolicy, world: World, count: int) -> TrackingController | SwimmingController:
    if trained.general:
        raise FootworkError("performs clips, and cannot be steered; give it to `convert` or `view` as --physics")
    if not trained.swims:
        return TrackingController(trained, world, count)
    if world.heights is not None or len(world.obstacles):
        raise FootworkError("swims in a pool of its own; leave out the terrain")
    return SwimmingController(trained, count)


def _probed(trained: TrainedPolicy, velocity: Floats, frames: np.ndarray) -> Floats:
    """The joints' positions after so many `frames` of swimming at the `velocity`, or else of bending from a stand."""
    if trained.swims:
        swimmer = SwimmingController(trained, 1)
        return np.array([swimmer.step(Command(velocity)).positions[0] for _ in range(frames.max())])[frames - 1]
    body = trained.body
    coordinates = np.tile(standing(body), (frames.max() + 1, 1))
    coordinates[:, 7:] *= 1 + PROBE_BEND * np.linspace(0, 1, len(coordinates))[:, None]
    coordinates[:, 1] -= clearance(body, coordinates)
    performer = Performers(trained, FittedClip(coordinates, np.zeros(len(coordinates))), 1)
    track = np.concatenate([performer.step()[0] for _ in range(0, frames.max(), trained.parameters.frame_skip)])
    return body.pose(track[frames - 1]).positions


def _check_probe(trained: TrainedPolicy, velocity: Floats, frames: np.ndarray, positions: Floats) -> None:
    error = np.linalg.norm(_probed(trained, velocity, frames) - positions, axis=-1).mean()
    if not error < PROBE_TOLERANCE * trained.body.length:
        raise FootworkError(
            f"moves {100 * error:.1f} cm away from the poses that were stored with it; "
            "use the Footwork and MuJoCo that trained it, or train it again"
        )


def training_parameters(path: Path, defaults: PolicyParameters) -> PolicyParameters:
    """For a policy that is to be written to `path`: those in its checkpoint if there is one, or else `defaults`."""
    if earlier := checkpoint.resume(path, {}):
        with naming(checkpoint.path_for(path)):
            return _parameters_in(earlier[0])
    return defaults
