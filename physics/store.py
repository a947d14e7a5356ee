"""A trained policy, with its body and its planner, and their file.

A policy fits only the body, servos, observations and stroke that it was trained with. Those are code, so a change to
any of them needs a new VERSION, and the old ones kept for old files.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from character.neural import model as models
from character.neural.experts import Gate
from character.neural.model import Model, model_in, read_arrays, write_arrays
from mocap import store
from mocap.skeleton import Skeleton

from .body import ANGLES, Body
from .policy import Policy
from .skills import Skill

KIND, VERSION = "policy", 1


@dataclass(frozen=True, eq=False)
class Athlete:
    """It imitates its `skills`, or follows its `planner`; with neither, it swims."""

    body: Body
    policy: Policy
    skills: list[Skill]
    planner: Model | None
    about: dict[str, Any]  # how it was trained, and on what

    @property
    def swims(self) -> bool:
        return not self.skills and self.planner is None


def write_athlete(
    path: Path, skeleton: Skeleton, policy: Policy, skills: list[Skill], planner: Path | None, about: dict[str, Any]
) -> None:
    with store.create(path, KIND, VERSION) as file:
        store.write_skeleton(file, skeleton)
        write_arrays(file, "weights", policy.weights)
        write_arrays(file, "observations", {"mean": policy.mean, "scale": policy.scale})
        write_arrays(file, "skills", {str(index): skill.frames for index, skill in enumerate(skills)})
        file["spec"] = json.dumps({"skills": [[skill.name, skill.loops] for skill in skills], "about": about})
        if planner:
            with store.read(planner, models.KIND, models.VERSION) as source:
                source.copy("/", file, "planner")


def read_athlete(path: Path, gates: Mapping[str, Gate]) -> Athlete:
    with store.read(path, KIND, VERSION) as file:
        spec, frames = json.loads(file["spec"][()]), read_arrays(file, "skills")
        skills = [Skill(name, frames[str(index)], loops) for index, (name, loops) in enumerate(spec["skills"])]
        policy = Policy(read_arrays(file, "weights"), **read_arrays(file, "observations"))
        if not np.isfinite(policy.act(policy.mean)).all() or any(s.frames.shape[1] != 10 + ANGLES for s in skills):
            raise ValueError("its parts do not fit together")
        planner = model_in(file["planner"], gates) if "planner" in file else None
        return Athlete(Body(store.read_skeleton(file)), policy, skills, planner, spec["about"])
