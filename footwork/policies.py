"""Physics, as `footwork.methods` lists it. It is here, above `physanim`, as a policy's planner may be any network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from locomotion.controller import Controller
from locomotion.metrics.scores import Figures
from locomotion.neural.model_file import read_model
from locomotion.neural.training.checkpoint import fingerprint
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, UnfitData, at, naming
from mocap.clip import DataSet
from mocap.stored_skeleton import describe_body
from physanim import tasks
from physanim import trials as physical_trials
from physanim.controller import controller_for
from physanim.humanoid.body import Body
from physanim.parameters import parameter_table
from physanim.policy_file import read_policy, training_parameters, write_policy
from physanim.rl.policy import Policy
from physanim.trained_policy import TrainedPolicy

from .methods import controller_file, gates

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
    }


def trials(path: Path, data: DataSet | None) -> tuple[dict[str, Figures], bool]:
    trained = read_policy(path, gates())
    return physical_trials.trials(trained, data), trained.planner is not None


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
    device: str = "cpu",
    ray: str | None = None,
) -> None:
    from physanim.rl import training

    if sum(map(bool, (clip, swim, planner))) > 1:
        raise FootworkError("give one of --clip, --swim and --planner; each is a different thing to learn")
    if without and not clip:
        raise FootworkError("--without is for imitation; name a --clip too")
    parameters = training_parameters(out)
    skills = []
    planner_file = model = None
    layers = HIDDEN
    job: dict[str, Any] = {"data": fingerprint(data), "clips": list(clip), "without": list(without), "swim": swim}
    if not (clip or swim):
        planner_file = controller_file(planner or "pfnn")
        model = read_model(planner_file, gates())
        try:
            Body(model.encoder.skeleton, parameters.body)
        except FootworkError as error:
            raise FootworkError(at(planner_file, f"cannot plan: {error}")) from None
    try:
        body = Body(data.skeleton, parameters.body)
        if clip:
            skills = tasks.skills_named(body, data, list(clip))
            tricks = (trick not in without for trick in ("random-starts", "early-termination"))
            make_task = tasks.imitation(body, parameters, skills, seed, *tricks)
        elif model:
            seen = [walk for index, walk in enumerate(tasks.walks(data), 1) if index % tasks.UNSEEN]
            job["clips"] = [walk.name for walk in seen]
            layers = STEERING_HIDDEN
            takes = min(LEAST_TAKES + round(TAKES_A_MINUTE * minutes), tasks.STEERING_TAKES)
            make_task = tasks.steering(body, parameters, seen, model, seed, takes)
        else:
            make_task = tasks.swimming(body, parameters)
    except FootworkError as error:
        raise UnfitData(str(error)) from None

    def write(policy: Policy, about: dict[str, Any]) -> None:
        write_policy(TrainedPolicy(body, parameters, policy, skills, model, about), planner_file, out)

    layers = (hidden, hidden) if hidden else layers
    settings = training.Settings(minutes, seed, layers, parameters.observation_clip, device, ray)
    training.train(make_task, settings, job, parameter_table(parameters), out, write)
