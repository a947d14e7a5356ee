"""Physics, as `footwork.methods` lists it. It is here, above `physanim`, as a policy's planner may be any network."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from footwork.methods import controller_file, gates
from locomotion.controller import Controller
from locomotion.metrics.scores import Figures
from locomotion.neural.model import Model
from locomotion.neural.model_file import read_model
from locomotion.neural.training.checkpoint import fingerprint
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, UnfitData, at, naming
from mocap.clip import DataSet
from mocap.stored_skeleton import describe_body
from physanim import tasks
from physanim.humanoid.body import Body
from physanim.parameters import parameter_table
from physanim.policy_file import controller_for, read_policy, training_parameters, write_policy
from physanim.rl.policy import Policy
from physanim.tracking.planners.getting_up import learned_rise
from physanim.trained_policy import IMITATION, GetUp, PolicyParameters, TrainedPolicy
from physanim.trials import table

HIDDEN, STEERING_HIDDEN = (128, 128), (256, 128)  # units in the layers
LEAST_TAKES, TAKES_A_MINUTE = 4, 24  # of the planner's motion, so that a short training does not wait long for them


def load(path: Path, world: World, count: int, raw: bool) -> Controller:
    trained = read_policy(path, gates())
    with naming(path):
        return controller_for(trained, world, count)


def describe(path: Path) -> dict[str, Any]:
    trained = read_policy(path, gates())
    return {
        "task": "swimming" if trained.swims else "imitation" if trained.skills else "steering",
        "skills": [skill.name for skill in trained.skills],
        "mass_kg": round(trained.body.mass, 1),
        **describe_body(trained.body.skeleton),
        "training": trained.about,
        **({"getting up": trained.get_up.about} if trained.get_up else {}),
    }


def trials(path: Path, data: DataSet | None) -> tuple[dict[str, Figures], bool]:
    trained = read_policy(path, gates())
    return table.trials(trained, data), trained.planner is not None


def train(
    data: DataSet,
    out: Path,
    minutes: float,
    seed: int,
    hidden: int | None = None,
    clip: Sequence[str] = (),
    swim: bool = False,
    planner: str | None = None,
    without: Sequence[str] = (),
    init: str | None = None,
    get_up: Sequence[str] = (),
    device: str = "cpu",
    ray: str | None = None,
) -> None:
    from physanim.rl import training

    if sum(map(bool, (clip, swim, planner, get_up))) > 1:
        raise FootworkError("give one of --clip, --swim, --planner and --get-up; each is a different thing to learn")
    if without and not clip:
        raise FootworkError("--without is for imitation; name a --clip too")
    if init and not get_up and (hidden or swim):
        raise FootworkError("--init is for a walking body, and sets its size; leave out --hidden and --swim")
    initial_file = controller_file(init) if init else None
    initial = read_policy(initial_file, gates()) if initial_file else None
    if initial and initial.swims:
        raise FootworkError(at(str(init), "is a swimmer, so a walking body cannot start from it"))
    if get_up and not (initial and initial.planner and initial.body.parameters.solid):
        raise FootworkError("--get-up adds to a steered policy that collides with its ground; name one with --init")

    defaults = initial.parameters if initial and get_up else IMITATION if clip else PolicyParameters()
    parameters = training_parameters(out, defaults)
    job: dict[str, Any] = {"data": fingerprint(data), "clips": list(clip), "without": list(without), "swim": swim}
    planner_file = model = None
    if not (clip or swim or get_up):
        planner_file = controller_file(planner or "pfnn")
        model = _planner(planner_file, parameters)
    skills = []
    takes = min(LEAST_TAKES + round(TAKES_A_MINUTE * minutes), tasks.STEERING_TAKES)
    try:
        body = Body(data.skeleton, parameters.body)
        if initial and get_up:
            if not np.array_equal(body.places, initial.body.places):
                raise FootworkError(f"has another skeleton than {init}; use the data set that trained that")
            job["clips"] = list(get_up)
            rise = learned_rise(body, tasks.clips_named(data, get_up))
            make_task = tasks.getting_up(initial, rise, seed, takes)
        elif clip:
            skills = tasks.skills_named(body, data, clip)
            tricks = (trick not in without for trick in ("random-starts", "early-termination"))
            make_task = tasks.imitation(body, parameters, skills, seed, *tricks)
        elif model:
            seen = [walk for index, walk in enumerate(tasks.walks(data), 1) if index % tasks.UNSEEN]
            job["clips"] = [walk.name for walk in seen]
            make_task = tasks.steering(body, parameters, seen, model, seed, takes)
        else:
            make_task = tasks.swimming(body, parameters)
    except FootworkError as error:
        raise UnfitData(str(error)) from None

    def write(policy: Policy, about: dict[str, Any]) -> None:
        if initial and get_up:
            write_policy(replace(initial, get_up=GetUp(policy, rise, about)), initial_file, out)
        else:
            write_policy(TrainedPolicy(body, parameters, policy, skills, model, about), planner_file, out)

    layers = (hidden, hidden) if hidden else STEERING_HIDDEN if model else HIDDEN
    start = None
    if initial and not get_up:
        start = initial.policy_for(parameters)
    elif initial and initial.get_up and not hidden:
        start = initial.get_up.policy
    if start:
        layers = start.weights["weight1"].shape
    if init:
        job["init"] = Path(init).name
    settings = training.Settings(minutes, seed, layers, parameters.observation_clip, device, ray, start)
    training.train(make_task, settings, job, parameter_table(parameters), out, write)


def _planner(path: Path, parameters: PolicyParameters) -> Model:
    model = read_model(path, gates())
    try:
        Body(model.encoder.skeleton, parameters.body)
    except FootworkError as error:
        raise FootworkError(at(path, f"cannot plan: {error}")) from None
    return model
