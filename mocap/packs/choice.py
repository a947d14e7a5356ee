"""Of a character's takes, the plainest of each kind; and why each of the others was left out."""

from dataclasses import dataclass, replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS, STEPPING, Gait
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import centre, facing

from .cycles import Cycle, one_cycle, period, sampled
from .scenes import Take
from .strides import LEAST_STRIDE, find_stride, gait_of, with_support
from .titles import STEPS

ALIKE_SPEEDS = 1.25  # the ratio within which two loops of one gait and direction do one job
ASKEW, TURNED = (
    np.radians(60),
    np.radians(120),
)  # from the rest pose's facing: for a take, and for one that goes sideways
# In leg lengths.
UPRIGHT = 0.25  # by which the hips of a stand may be lower than at rest, unless it is named as one
AIRBORNE = 0.15  # over the floor, for every foot of a jump
NOT_LOCOMOTION = "not locomotion"


@dataclass(frozen=True, eq=False)
class Move:
    """A take that could be trained on: in place, facing +Z, and with the floor at zero."""

    take: Take
    cycle: Cycle
    gait: Gait
    contacts: Bools
    velocity: complex = 0  # m/s, ahead and to the left

    @property
    def rank(self) -> tuple[object, ...]:
        """The plainest is the least."""
        title, name = self.take.title, self.take.name
        return self.take.settings.gait is None, title.kind is None, title.change, title.extra_words, len(name), name

    def stands_for(self, other: "Move") -> bool:
        if (self.gait, bool(self.velocity), self.take.settings.style) != (
            other.gait,
            bool(other.velocity),
            other.take.settings.style,
        ):
            return False
        if not self.velocity:
            return True
        ratio, kinds = self.velocity / other.velocity, (self.take.title.kind, other.take.title.kind)
        alike = 1 / ALIKE_SPEEDS < abs(ratio) < ALIKE_SPEEDS
        as_plain = self.take.title.extra_words >= other.take.title.extra_words
        forced = other.take.settings.gait is not None
        same_job = alike or not (forced or (kinds[0] != kinds[1] and kinds[1] is not None and as_plain))
        return bool(abs(np.angle(ratio)) < np.pi / 8 and same_job)


def named_locomotion(take: Take) -> bool:
    return take.title.kind in (*STEPS, "strafe", "crouch") and not take.title.other_act


def take_period(take: Take) -> int | None:
    sloppy = take.settings.gait is not None or (take.title.kind is not None and not take.title.change)
    return None if take.settings.loop is False else period(take.clip.poses.positions, take.clip.fps, sloppy)


def examine(take: Take, poses: Pose, legs: Legs, rest: Pose) -> Move | str:
    """The move, or why it is none. `poses` are its own on the body, and `rest` is that body as it was modelled."""
    title, settings, roles = take.title, take.settings, legs.skeleton.roles
    fps, frames, forced = settings.fps or take.clip.fps, take_period(take), settings.gait
    if settings.skip or forced == Gait.OTHER:
        return f"{take.scene.source.overrides.path.name} says to skip it"
    heading, own = facing(roles, rest), np.angle(np.exp(1j * facing(roles, poses)).mean())
    sideways = title.kind == "strafe" or title.way.imag
    poses = _turned(poses, -(own if abs(rot.wrap(own - heading)) > (TURNED if sideways else ASKEW) else heading))
    if forced == Gait.JUMP or (forced is None and title.kind == "jump" and not title.other_act):
        return _jump(take, poses, legs, float(legs.soles(rest)[..., 1].min()), frames)
    if forced is None and title.change and not title.other_act:
        return "a start, stop or turn, which is made from the loops instead"
    if frames is None:
        travels = np.ptp(centre(roles, poses)[:, ::2], axis=0).max() > legs.length and not title.other_act
        return (
            "no loop, as it does not end as it began" if travels or forced or named_locomotion(take) else NOT_LOCOMOTION
        )
    cycle = one_cycle(poses, fps, frames)
    if not (stride := find_stride(legs, cycle, title)):
        return _stand(take, cycle, legs)
    if forced is None and title.other_act and title.kind not in (None, "idle"):
        return "steps, but does something else too (gait overrides that)"
    if forced is None and (title.other_act or title.kind == "idle" or not (title.kind or _cycles(stride.contacts))):
        return NOT_LOCOMOTION
    gait = gait_of(stride, title, legs.length) if forced is None else forced
    walks = gait in (Gait.WALK, Gait.CROUCH) and len(legs.each) == 2
    velocity = stride.velocity * (settings.speed / abs(stride.velocity) if settings.speed else 1)
    contacts = with_support(stride.contacts) if walks else stride.contacts
    return Move(take, _lowered(cycle, stride.floor), gait, contacts, velocity)


def _cycles(contacts: Bools) -> bool:
    """Whether every foot takes as many steps, and one or another is down for a good part of the time."""
    steps = (contacts > np.roll(contacts, 1, axis=0)).sum(axis=0)
    alternate = contacts.shape[1] == 4 or contacts.all(axis=1).sum() < contacts.any(axis=1).sum() / 2
    return bool(np.ptp(steps) == 0 and alternate and contacts.mean(axis=0).min() > 0.12)


def _turned(poses: Pose, by: Floats) -> Pose:
    angle = np.asarray(by, np.float32)
    return Pose(rot.turn(poses.positions, angle), rot.multiply(rot.about_y(angle), poses.rotations))


def _lowered(cycle: Cycle, floor: float) -> Cycle:
    return replace(cycle, poses=Pose(cycle.poses.positions - np.float32(floor) * rot.UP, cycle.poses.rotations))


def _stand(take: Take, cycle: Cycle, legs: Legs) -> Move | str:
    title, forced, body = take.title, take.settings.gait, legs.skeleton
    if forced in STEPPING or (forced is None and title.kind in (*STEPS, "strafe") and not title.other_act):
        return "its feet do not step"
    soles = legs.soles(cycle.poses)
    floor = float(np.median(soles[..., 1].min(axis=-1)))
    sunk = centre(body.roles, body.rest)[1] - centre(body.roles, cycle.poses)[:, 1].min() + floor
    gait = Gait.CROUCH if title.kind == "crouch" else Gait.STAND
    still = np.ptp(soles, axis=0).max() < LEAST_STRIDE * legs.length
    plain = still and not title.other_act and (title.kind is not None or sunk < UPRIGHT * legs.length)
    if forced is None and not plain:
        return NOT_LOCOMOTION
    return Move(take, _lowered(cycle, floor), gait if forced is None else forced, np.ones(soles.shape[:2], bool))


def _jump(take: Take, poses: Pose, legs: Legs, floor: float, frames: int | None) -> Move | str:
    """A whole jump, or a loop of the pose in the air, to which a game adds the height."""
    fps = take.settings.fps or take.clip.fps
    played = sampled(poses, np.arange(0, len(poses) - 1, fps / FPS))
    cycle = _lowered(Cycle(played, np.zeros(2), len(played) / FPS), floor)
    contacts = legs.soles(cycle.poses)[..., 1].min(axis=-1) < AIRBORNE * legs.length
    if take.title.change and take.settings.gait is None:
        return "a part of a jump, of which only the flight is used"
    if contacts.any(axis=1).all():
        if frames is None:
            return "its feet do not leave the ground"
        contacts[:] = False
    return Move(take, cycle, Gait.JUMP, contacts)


def choose(moves: list[Move]) -> tuple[list[Move], dict[Take, str]]:
    """Those to train on, and for each of the others the reason."""
    chosen, left = list[Move](), {}
    for move in sorted(moves, key=lambda move: move.rank):
        if (plainer := next((each for each in chosen if each.stands_for(move)), None)) is None:
            chosen.append(move)
        elif move.velocity or move.take.title.kind:
            left[move.take] = f"like {plainer.take.name}, which is plainer (gait overrides that)"
        else:
            left[move.take] = NOT_LOCOMOTION
    return sorted(chosen, key=lambda move: (move.gait, abs(np.angle(move.velocity)).round(1), abs(move.velocity))), left
