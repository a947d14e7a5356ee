"""Physics, as `footwork.methods` lists it. It is here, above `physanim`, as a policy's planner may be any network."""

import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from footwork.methods import MODELS, controller_file, gates
from locomotion.controller import Controller
from locomotion.metrics.scores import Figures
from locomotion.neural.model import Model
from locomotion.neural.model_file import read_model
from locomotion.neural.training import checkpoint
from locomotion.neural.training.effort import Effort
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, UnfitData, at, naming
from mocap.base.files import check_writable
from mocap.clip import DataSet
from mocap.stored_skeleton import describe_body
from physanim import tasks
from physanim.engine.engine import PROCESSOR
from physanim.humanoid.body import Body
from physanim.parameters import parameter_table
from physanim.performing.training_set import training_clips
from physanim.policy_file import controller_for, read_policy, training_parameters, write_policy
from physanim.rl.policy import Policy
from physanim.tracking.planners.getting_up import learned_rise
from physanim.tracking.task import TrackingTask
from physanim.trained_policy import GENERAL_TRACKING, IMITATION, STEERING, GetUp, PolicyParameters, TrainedPolicy
from physanim.trials import table

HIDDEN, STEERING_HIDDEN = (128, 128), (256, 128)  # units in the layers, for PPO
LEAST_TAKES, TAKES_A_MINUTE = 4, 24  # of the planner's motion, so that a short training does not wait long for them
SAMPLES_A_MINUTE = 120_000  # roughly, for that


def load(path: Path, world: World, count: int, raw: bool) -> Controller:
    trained = read_policy(path, gates())
    with naming(path):
        return controller_for(trained, world, count)


def describe(path: Path) -> dict[str, Any]:
    trained = read_policy(path, gates())
    return {
        "task": trained.task,
        "skills": [skill.name for skill in trained.skills],
        "mass_kg": round(trained.body.mass, 1),
        **describe_body(trained.body.skeleton),
        "training": trained.about,
        **({"getting up": trained.get_up.about} if trained.get_up else {}),
        **trained.effort.facts(),
    }


def trials(path: Path, data: DataSet | None) -> tuple[dict[str, Figures], bool]:
    trained = read_policy(path, gates())
    with naming(path):
        return table.trials(trained, data), trained.planner is not None


def train(
    data: DataSet,
    out: Path,
    minutes: float,
    seed: int,
    hidden: int | None = None,
    samples: int | None = None,
    clip: Sequence[str] = (),
    track: bool = False,
    hold_out: Sequence[str] = (),
    swim: bool = False,
    planner: str | None = None,
    without: Sequence[str] = (),
    init: str | None = None,
    get_up: Sequence[str] = (),
    device: str = "cpu",
    ray: str | None = None,
) -> None:
    from physanim.performing import supertrack
    from physanim.rl import training

    if sum(map(bool, (clip, track, swim, planner, get_up))) > 1:
        flags = "--clip, --track, --swim, --planner and --get-up"
        raise FootworkError(f"give one of {flags}; each is a different thing to learn")
    if hold_out and not track:
        raise FootworkError("--hold-out is for a general tracker; give --track too")
    if track and (ray or device != "cpu"):
        raise FootworkError("--track learns on this machine's processor; leave out --ray and --device")
    if without and not clip:
        raise FootworkError("--without is for imitation; name a --clip too")
    if init and not get_up and hidden:
        raise FootworkError("--init sets the network's size; leave out --hidden")
    initial_file = controller_file(init) if init else None
    initial = read_policy(initial_file, gates()) if initial_file else None
    if initial and initial.swims != swim:
        cause = "does not swim, so a swimmer" if swim else "is a swimmer, so a walking body"
        raise FootworkError(at(str(init), f"{cause} cannot start from it"))
    if get_up and not (initial and initial.planner):
        raise FootworkError("--get-up adds to a steered policy; name one with --init")
    if get_up and initial and not initial.parameters.get_up.roll_poses:
        raise FootworkError(at(str(init), "is too old to learn to get up; first train it further, with --init alone"))

    check_writable(out, [initial_file] if initial_file else [])
    engine = PROCESSOR if ray else training.engine_for(device)

    defaults = IMITATION if clip else GENERAL_TRACKING if track else PolicyParameters() if swim else STEERING
    parameters = training_parameters(out, initial.parameters if initial and get_up else defaults)
    job: dict[str, Any] = {"data": checkpoint.fingerprint(data), "clips": list(clip), "without": list(without)}
    job |= {"swim": swim, "track": track or None}  # None is what an old checkpoint has
    earlier = checkpoint.resume(out, {})
    # PPO learns skills and swimming, all that runs on a cluster or a GPU, and whatever it began.
    by_ppo = bool(clip or swim or ray or device != "cpu" or (earlier and not earlier[0]["job"].get("learner")))
    job["learner"] = None if by_ppo else "SuperTrack"
    planner_file = model = None
    if not (clip or track or swim or get_up):
        planner_file = controller_file(planner or "pfnn")
        model = _planner(planner_file, parameters)
        if not earlier or "planner" in earlier[0]["job"]:  # an old checkpoint does not say which it had
            own = planner_file.parent != MODELS
            job["planner"] = hashlib.sha256(planner_file.read_bytes()).hexdigest() if own else planner_file.stem
    skills = []
    takes = min(
        LEAST_TAKES + round(TAKES_A_MINUTE * (samples / SAMPLES_A_MINUTE if samples else minutes)), tasks.STEERING_TAKES
    )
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
        elif track:
            seen = training_clips(data, hold_out)
            job["clips"] = [each.name for each in seen]
            make_task = tasks.general_tracking(body, parameters, seen)
        elif model:
            seen = [walk for index, walk in enumerate(tasks.walks(data), 1) if index % tasks.UNSEEN]
            job["clips"] = [walk.name for walk in seen]
            make_task = tasks.steering(body, parameters, seen, model, seed, takes)
        else:
            make_task = tasks.swimming(body, parameters)
    except FootworkError as error:
        raise UnfitData(str(error)) from None

    def write(policy: Policy, about: dict[str, Any]) -> Effort:
        if initial and get_up:
            trained, source = replace(initial, get_up=GetUp(policy, rise, about)), initial_file
        else:
            trained, source = TrainedPolicy(body, parameters, policy, skills, model, about, general=track), planner_file
        write_policy(trained, source, out)
        return trained.effort

    layers = (hidden, hidden) if hidden else supertrack.HIDDEN if not by_ppo else STEERING_HIDDEN if model else HIDDEN
    start = None
    if initial and not get_up:
        start = initial.policy if swim else initial.policy_for(parameters)
    elif initial and not hidden:
        start = initial.get_up.policy if initial.get_up else None if by_ppo else initial.policy
    if start:
        first, second = start.weights["weight1"].shape
        layers = (first, second) if by_ppo else (max(first, layers[0]), max(second, layers[1]))
    if init:
        job["init"] = Path(init).name
    settings = training.Settings(
        minutes, seed, layers, parameters.observation_clip, device, engine, ray, start, samples
    )

    def open_learner(seeds: list[int]) -> AbstractContextManager[training.Learner]:
        if by_ppo:
            return training.ppo_learner(make_task, settings, seeds)
        task = cast(TrackingTask, make_task(engine.environments, engine))
        return nullcontext(supertrack.SuperTrack(task, layers, parameters.observation_clip, start, seeds))

    training.train(open_learner, settings, job, parameter_table(parameters), out, write)


def _planner(path: Path, parameters: PolicyParameters) -> Model:
    model = read_model(path, gates())
    try:
        Body(model.encoder.skeleton, parameters.body)
    except FootworkError as error:
        raise FootworkError(at(path, f"cannot plan: {error}")) from None
    return model
