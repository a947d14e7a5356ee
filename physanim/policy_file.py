"""A trained policy's file.

It stores the policy's parameters, and a probe: its poses under a fixed command, which catch a change to the code.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from locomotion.command import Command
from locomotion.neural import model_file as models
from locomotion.neural.gate import Gate
from locomotion.neural.model_file import model_in
from locomotion.neural.training import checkpoint
from locomotion.world.ground import World
from mocap.base import store
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, naming
from mocap.base.store import read_arrays, write_arrays
from mocap.stored_skeleton import read_skeleton, write_skeleton

from . import version_1
from .controller import controller_for
from .humanoid.body import ANGLES, Body
from .parameters import parameter_table, parameters_from
from .rl.policy import Policy
from .tracking.skills import ROOT, Skill
from .trained_policy import PolicyParameters, TrainedPolicy

KIND, VERSION = "policy", 2
PROBE_VELOCITY = (0.6, 0.8)  # m/s
PROBE_FRAMES = (15, 30, 45)  # at which the poses are kept; too soon for a fall to magnify rounding
PROBE_TOLERANCE = 0.02  # leg lengths, in the mean; another version of MuJoCo gives about a tenth of this


def write_policy(trained: TrainedPolicy, planner_file: Path | None, path: Path) -> None:
    policy = trained.policy
    skills = trained.skills
    spec = {
        "skills": [[skill.name, skill.loops] for skill in skills],
        "parameters": parameter_table(trained.parameters),
        "about": trained.about,
    }
    velocity = np.array(PROBE_VELOCITY)
    frames = np.array(PROBE_FRAMES)
    probe = {"velocity": velocity, "frames": frames, "positions": _probed(trained, velocity, frames)}
    with store.create(path, KIND, VERSION) as file:
        file["spec"] = json.dumps(spec)
        write_skeleton(file, trained.body.skeleton)
        write_arrays(file, "weights", policy.weights)
        write_arrays(file, "observations", {"mean": policy.mean, "scale": policy.scale})
        write_arrays(file, "skills", {str(index): skill.frames for index, skill in enumerate(skills)})
        write_arrays(file, "probe", probe)
        if planner_file:
            with store.read(planner_file, models.KIND, models.VERSION) as source:
                source.copy("/", file, "planner")


def read_policy(path: Path, gates: Mapping[str, Gate]) -> TrainedPolicy:
    with store.read(path, KIND, VERSION) as file, naming(path):
        spec = json.loads(file["spec"][()])
        parameters = parameters_from(PolicyParameters, spec.get("parameters", {}), version_1.POLICY)
        frames = read_arrays(file, "skills")
        skills = [Skill(name, frames[str(index)], loops) for index, (name, loops) in enumerate(spec["skills"])]
        statistics = read_arrays(file, "observations")
        policy = Policy(
            read_arrays(file, "weights"), statistics["mean"], statistics["scale"], parameters.observation_clip
        )
        if not np.isfinite(policy.act(policy.mean)).all() or any(
            s.frames.shape[1] != ROOT + 7 + ANGLES for s in skills
        ):
            raise ValueError("its parts do not fit together")
        planner = model_in(file["planner"], gates) if "planner" in file else None
        body = Body(read_skeleton(file), parameters.body)
        trained = TrainedPolicy(body, parameters, policy, skills, planner, spec["about"])
        if "probe" in file:
            _check_probe(trained, **read_arrays(file, "probe"))
        return trained


def _probed(trained: TrainedPolicy, velocity: Floats, frames: np.ndarray) -> Floats:
    """The joints' positions after so many `frames` of a command, from a reset."""
    controller = controller_for(trained, World(), 1)
    return np.array([controller.step(Command(velocity)).positions[0] for _ in range(frames.max())])[frames - 1]


def _check_probe(trained: TrainedPolicy, velocity: Floats, frames: np.ndarray, positions: Floats) -> None:
    error = np.linalg.norm(_probed(trained, velocity, frames) - positions, axis=-1).mean()
    if not error < PROBE_TOLERANCE * trained.body.length:
        raise FootworkError(
            f"moves {100 * error:.1f} cm away from the poses that were stored with it; "
            "use the Footwork and MuJoCo that trained it, or train it again"
        )


def training_parameters(path: Path) -> PolicyParameters:
    """For a policy that is to be written to `path`: those in its checkpoint if there is one, or else the defaults."""
    if earlier := checkpoint.resume(path, {}):
        with naming(checkpoint.path_for(path)):
            return parameters_from(PolicyParameters, earlier[0].get("parameters", {}), version_1.POLICY)
    return PolicyParameters()
