"""From `footwork train physics` and its flags to a lesson, its training and its file."""

import argparse
from typing import Any

from character.neural.checkpoint import fingerprint
from character.neural.model import read_model
from mocap.dataset import read_set
from mocap.errors import FootworkError, at, naming
from physics import lessons
from physics.body import Body
from physics.policy import Policy
from physics.store import write_athlete
from physics.training import Settings, train

from .api import controller_file
from .gates import GATES


def coach(args: argparse.Namespace) -> None:
    if sum(map(bool, (args.clip, args.swim, args.planner))) > 1:
        raise FootworkError("give one of --clip, --swim and --planner; each is a different thing to learn")
    if args.without and not args.clip:
        raise FootworkError("--without is for imitation; name a --clip too")
    data, skills, planner, hidden = read_set(args.data), [], None, (128, 128)
    job: dict[str, Any] = {"data": fingerprint(data), "clips": args.clip, "without": args.without, "swim": args.swim}
    if not (args.clip or args.swim):
        planner = controller_file(args.planner or "pfnn")
        model = read_model(planner, GATES)
        try:
            Body(model.encoder.skeleton)
        except FootworkError as error:
            raise FootworkError(at(planner, f"cannot plan: {error}")) from None
    with naming(args.data):
        body = Body(data.skeleton)
        if args.clip:
            skills = lessons.skills_named(body, data, args.clip)
            tricks = (trick not in args.without for trick in ("random-starts", "early-termination"))
            make_task = lessons.imitation(body, skills, args.seed, *tricks)
        elif args.swim:
            make_task = lessons.swimming(body)
        else:
            seen = [clip for index, clip in enumerate(lessons.walks(body, data), 1) if index % lessons.UNSEEN]
            job["clips"], hidden = [clip.name for clip in seen], (256, 128)
            takes = min(4 + round(24 * args.minutes), lessons.STEERING_TAKES)
            make_task = lessons.steering(body, seen, model, args.seed, takes)

    def write(policy: Policy, about: dict[str, Any]) -> None:
        write_athlete(args.output, data.skeleton, policy, skills, planner, about)

    hidden = (args.hidden, args.hidden) if args.hidden else hidden
    train(make_task, Settings(args.minutes, args.seed, hidden, args.device or "cpu", args.ray), job, args.output, write)
