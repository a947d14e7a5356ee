"""Which trials a policy gets."""

from locomotion.metrics.scores import Figures
from mocap.clip import DataSet
from physanim.tasks import walks
from physanim.trained_policy import TrainedPolicy

from . import skills, steering, swimming
from .clips import unseen_clips

EPISODES = 100


def trials(trained: TrainedPolicy, data: DataSet | None) -> dict[str, Figures]:
    """By name. A steered body is also tried on those of the walking clips in `data` that it never saw."""
    count = EPISODES
    if trained.general:
        return unseen_clips(trained, data)
    if trained.swims:
        return {"targets 10 m away": swimming.targets(trained, count)}
    if trained.skills:
        found = {f"skill {skill.name}": skills.skill(trained, skill, count) for skill in trained.skills}
        if any(skill.loops and skill.speed for skill in trained.skills):
            one_shots = [skill for skill in trained.skills if not skill.loops]
            found |= {f"{each.name}, then a walk": skills.between_walks(trained, each, count) for each in one_shots}
        moving = sum(len(skill.frames) > 1 for skill in trained.skills)
        return found | ({"switches": skills.switches(trained, count)} if moving > 1 else {})
    found = {
        "steering": steering.steering(trained, count),
        "turns on the spot": steering.turning_on_the_spot(trained, count),
        "random strafes": steering.strafing(trained, count),
        "10° hills": steering.hills(trained, count),
        "stairs of 12 cm": steering.stairs(trained, count),
        "stairs of 15 cm": steering.stairs_preset(trained, count),
        "crossing rocks": steering.rocks(trained, count),
    }
    for push in steering.PUSHES:
        found[f"{push} N push, standing"] = steering.push(trained, push, 0, count)
        found[f"{push} N push, walking"] = steering.push(trained, push, steering.WALK, count)
    if trained.get_up:
        found |= {f"getting up, {ground}": steering.getting_up(trained, ground, count) for ground in ("flat", "hills")}
    seen = trained.about["clips"]
    if data and (clips := [clip for clip in walks(data) if clip.name not in seen]):
        found["unseen clips"] = steering.clips(trained, clips)
    return found
