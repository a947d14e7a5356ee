"""What each take is: a loop of standing or stepping, a jump, several loops on one timeline, or none, and why."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.cleanup.in_place import missing_travel
from mocap.clip import FPS, STEPPING, Gait
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import centre, facing

from .cycles import SHORTEST, Cycle, Span, Timeline, one_cycle, sampled
from .scenes import POSE, is_pose
from .strides import LEAST_STRIDE, Stride, find_stride, gait_of, with_support
from .takes import Take
from .titles import STEPS

LONGEST = 120.0  # seconds of a take that may be a loop
CAPTURE = 4.0  # seconds; a longer take that walks, and is not made of loops, is capture
ADVANCE = 0.5, 0.3  # the least of a stride that gets somewhere; and of one that is named as steps
# From the pack's facing: at which a take faces a way of its own, and one that goes sideways; and a slip of the keys.
ASKEW, TURNED, SLIGHT = np.radians([60, 120, 6])
CROUCHED, UNCROUCHED = 0.8, 0.85  # of the height of the hips in a walk; and at rest
TURNING = np.radians(80)  # of the pelvis, more than it sways in any stride
STEERING = np.radians(35)  # between the pushes of the front feet and the hind ones, in a turn that is keyed in place
ALIGNED = np.radians(20)  # between the head and the pelvis, and past which a stand that has them so is turned
# In leg lengths.
FAR = 2.0  # that a take goes, for it to travel
LEAP = 0.6  # by which the hips rise, more than in any stride
AIRBORNE = 0.15  # over the floor, for every foot of a jump
NOT_LOCOMOTION, STILL = "not locomotion", "a single pose"
NO_LOOP = "no loop, as it does not end as it began (trim or loop overrides that)"


@dataclass(frozen=True, eq=False)
class Move:
    """A take that could be trained on: in place, facing +Z, and with the floor at zero."""

    take: Take
    span: Span  # in the frames that `trim` leaves
    cycle: Cycle
    gait: Gait
    contacts: Bools
    heading: float  # the way that it faced in its file
    stride: Stride | None = None

    @property
    def keyed(self) -> bool:
        """Whether capture could not close so by chance."""
        return self.span.exact or not self.take.is_whole or (self.take.seconds <= CAPTURE and self._in_place)

    @property
    def _in_place(self) -> bool:
        return bool(self.stride and np.hypot(*self.cycle.travel) < 0.1 * abs(self.stride.velocity) * self.cycle.seconds)

    @property
    def velocity(self) -> complex:
        """m/s, ahead and to the left."""
        if not self.stride:
            return 0
        found, given = self.stride.velocity, self.take.settings.speed
        return found * given / abs(found) if given else found


class Examination:
    """Of one take. `poses` are its own on the body, `rest` is that body as it was modelled, and `heading` is the way
    that its pack faces.
    """

    def __init__(self, take: Take, poses: Pose, legs: Legs, rest: Pose, heading: float) -> None:
        self._take, self._poses, self._legs, self._rest, self._heading = take, poses, legs, rest, heading

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._poses.positions, self._take.fps, self._rest.positions)

    def verdicts(self, shortest: bool) -> dict[Take, Move | str]:
        """Its move or why it is none, or the same for each loop on its timeline. With `shortest`, a loop that repeats
        itself gives one cycle.
        """
        take, title, settings = self._take, self._take.title, self._take.settings
        if len(self._poses) <= POSE:
            return {take: STILL if len(take.clip) <= POSE else f"trim leaves {len(self._poses)} of its frames"}
        if is_pose(take.clip) and settings.gait is None and (title.kind is None or title.other_act):
            return {take: STILL}
        if settings.gait is None and title.other_act and title.kind in (None, "idle"):
            return {take: NOT_LOCOMOTION}
        if len(self._poses) > LONGEST * take.fps:
            return {take: f"no loop, as it is longer than {LONGEST:g} s (trim overrides that)"}
        if settings.gait == Gait.JUMP or (settings.gait is None and title.kind == "jump" and not title.other_act):
            return {take: self._jump()}
        if settings.gait is None and title.change and not title.other_act:
            return {take: "a start, stop or turn, which is made from the loops instead"}
        return self._loops(shortest)

    def _loops(self, shortest: bool) -> dict[Take, Move | str]:
        take, title, settings, forced = self._take, self._take.title, self._take.settings, self._take.settings.gait
        whole = self._timeline.whole(forced is not None or title.kind is not None, forced=bool(settings.loop))
        as_whole = self._loop(take, whole) if whole else self._no_loop()
        if not shortest:  # then no frame that moves may be lost
            recording = take.seconds > CAPTURE and self._travels and not settings.loop
            return {take: NO_LOOP if recording else as_whole}
        as_given = whole and (settings.loop or settings.labels or settings.ranges)
        if as_given or (title.other_act and forced is None):
            return {take: as_whole}
        parts = self._parts()
        closes = whole is not None and not self._timeline.resting[whole.frames[0]]
        if len(parts) > 1 and take.is_whole and title.kind in (None, "strafe") and forced is None:
            pieces = {take.part(f"part{number}"): span for number, span in enumerate(parts, 1)}
            found = {part: left_by_overrides(part) or self._loop(part, span) for part, span in pieces.items()}
            steps = list(map(_steps, found.values()))
            if any(steps) and not (closes and all(steps)):  # else it is one loop, which may go to and fro
                return found | self._remainder(parts)
        if closes and not _steps(as_whole):
            return {take: as_whole}
        if whole and closes:
            parts = [span for span in parts if span.exact and len(span.frames) < 0.9 * len(whole.frames)]
        inner = [self._loop(take, span) for span in sorted(parts, key=lambda span: -len(span.frames))]
        if stepping := next(filter(_steps, inner), None):
            return {take: stepping}
        if inner and (whole is None or max(len(span.frames) for span in parts) > len(whole.frames) / 2):
            return {take: inner[0]}
        if whole is None and title.kind == "idle":
            return {take: self._loop(take, self._timeline.motion())}
        return {take: as_whole}

    def _remainder(self, parts: list[Span]) -> dict[Take, Move | str]:
        take, ends = self._take, [0, *(end for span in parts for end in (span.frames[0], span.last)), len(self._poses)]
        gaps = (np.reshape(ends, (-1, 2)) + take.frames.start) / take.clip.fps
        times = ", ".join(f"{start:.2f} to {stop:.2f} s" for start, stop in gaps if stop - start > SHORTEST)
        return {take.part("remainder"): f"no other loop from {times} (takes overrides that)"} if times else {}

    def _parts(self) -> list[Span]:
        """None, where they may be chance in a recording: it nearly repeats, and a recorded game does so exactly."""
        parts, count = self._timeline.parts(), len(self._timeline.motion().frames)
        if not any(span.exact for span in parts) and sum(len(span.frames) for span in parts) < count / 2:
            return []
        steps, least = np.linalg.norm(np.diff(self._places, axis=0), axis=1), self._legs.length / 2
        ways = np.array([steps[span.frames[0] : span.last].sum() for span in parts])
        one_gait = self._take.title.kind and np.count_nonzero(ways > least) == 1
        if self._take.seconds <= CAPTURE or one_gait or ways.sum() > steps[steps < least].sum() / 2:
            return parts
        return [span for span in parts if np.hypot(*(self._places[span.last] - self._places[span.frames[0]])) < least]

    @cached_property
    def _places(self) -> Floats:
        return centre(self._legs.skeleton.roles, self._poses)[:, ::2]

    @property
    def _travels(self) -> bool:
        return bool(np.ptp(self._places, axis=0).max() > FAR * self._legs.length)

    def may_be_capture(self, loops: bool) -> bool:
        """Whether it goes somewhere, if only on a treadmill. A short one must be no loop, and no trick by its name."""
        take, title, roles = self._take, self._take.title, self._legs.skeleton.roles
        if title.other_act:
            return False
        if take.seconds <= CAPTURE:
            return not (loops or title.change) and (title.blank or title.kind in STEPS) and self._travels
        return self._travels or missing_travel(roles, self._poses.positions, take.fps, None) is not None

    def _no_loop(self) -> str:
        title = self._take.title
        meant = title.kind in (*STEPS, "strafe", "crouch") or self._travels
        return NO_LOOP if (meant and not title.other_act) or self._take.settings.gait is not None else NOT_LOCOMOTION

    def _loop(self, take: Take, span: Span) -> Move | str:
        title, forced, legs = take.title, take.settings.gait, self._legs
        pelvis, head = self._facings(span)
        sideways = title.kind == "strafe" or bool(title.way.imag)
        away = min(_apart(pelvis, self._heading), _apart(head, self._heading))
        heading = pelvis if away > (TURNED if sideways else ASKEW) else self._heading
        cycle = self._cycle(span, heading)
        if not (stride := find_stride(legs, cycle, title)):
            turned = _apart(pelvis, head) < ALIGNED < min(_apart(pelvis, heading), _apart(head, heading))
            return self._stand(
                take, span, (pelvis + math.remainder(head - pelvis, math.tau) / 2) if turned else heading
            )
        if forced is None and title.other_act:
            return "steps, but does something else too (gait overrides that)"
        if forced is None and (title.kind == "idle" or not (title.kind or stride.regular)):
            return NOT_LOCOMOTION
        if forced is None and stride.advance < ADVANCE[bool(title.kind)] and not (title.kind and stride.evident):
            return "its steps get it nowhere (gait overrides that)"
        if forced is None and title.kind is None and self._turns_or_leaps(cycle, stride):
            return NOT_LOCOMOTION
        line = heading + math.remainder(stride.bearing, math.pi)  # of its travel, forwards or back
        if (
            not sideways
            and _apart(line, heading) > SLIGHT
            and _apart(head, line) < min(_apart(head, heading), ASKEW / 2)
        ):
            cycle = self._cycle(span, heading := line)
            stride = find_stride(legs, cycle, title) or replace(stride, velocity=abs(stride.velocity))
        gait = gait_of(stride, title, legs.length) if forced is None else forced
        walks = gait in (Gait.WALK, Gait.CROUCH) and len(legs.each) == 2
        contacts = with_support(stride.contacts) if walks else stride.contacts
        return Move(take, span, _lowered(cycle, stride.floor), gait, contacts, heading, stride)

    def _turns_or_leaps(self, cycle: Cycle, stride: Stride) -> bool:
        roles, poses = self._legs.skeleton.roles, cycle.poses
        leaps = np.ptp(centre(roles, poses)[:, 1]) > LEAP * self._legs.length
        return bool(leaps or stride.steering > STEERING or np.ptp(np.unwrap(facing(roles, poses))) > TURNING)

    def _facings(self, span: Span) -> tuple[float, float]:
        """The mean of the pelvis, and of the head, which an artist keeps to the front however the body is turned."""
        roles, poses = self._legs.skeleton.roles, self._poses[span.frames]
        pelvis = float(np.angle(np.exp(1j * facing(roles, poses)).mean()))
        if not roles.neck:
            return pelvis, pelvis
        x, _, z = rot.to_matrix(poses.rotations[:, roles.neck[-1]])[..., 0].mean(axis=0)
        return pelvis, float(np.arctan2(-z, x))

    def _cycle(self, span: Span, heading: float) -> Cycle:
        return one_cycle(_turned(self._poses, -heading), self._take.fps, span)

    def _stand(self, take: Take, span: Span, heading: float) -> Move | str:
        title, forced, legs = take.title, take.settings.gait, self._legs
        if forced in STEPPING or (forced is None and title.kind in (*STEPS, "strafe") and not title.other_act):
            return "its feet do not step"
        cycle = self._cycle(span, heading)
        soles = legs.soles(cycle.poses)
        floor = float(np.median(soles[..., 1].min(axis=-1)))
        still = max(np.ptp(soles, axis=0).max(), np.abs(cycle.travel).max()) < LEAST_STRIDE * legs.length
        if forced is None and (title.other_act or not still):
            return NOT_LOCOMOTION
        gait = forced if forced is not None else Gait.CROUCH if title.kind == "crouch" else Gait.STAND
        return Move(take, span, _lowered(cycle, floor), gait, np.ones(soles.shape[:2], bool), heading)

    def _jump(self) -> Move | str:
        """A whole jump, or a loop of the pose in the air, to which a game adds the height."""
        take, legs, timeline = self._take, self._legs, self._timeline
        if take.title.change and take.settings.gait is None:
            return "a part of a jump, of which only the flight is used"
        span = timeline.motion()
        pelvis = self._facings(span)[0]
        heading = pelvis if _apart(pelvis, self._heading) > ASKEW else self._heading
        poses = _turned(self._poses[span.frames[0] : span.last + 1], -heading)
        played = sampled(poses, np.arange(0, len(poses) - 1, take.fps / FPS))
        cycle = _lowered(Cycle(played, np.zeros(2), len(played) / FPS), float(legs.soles(self._rest)[..., 1].min()))
        contacts = legs.soles(cycle.poses)[..., 1].min(axis=-1) < AIRBORNE * legs.length
        if contacts.any(axis=1).all():
            if timeline.whole(sloppy=True) is None:
                return "its feet do not leave the ground"
            contacts[:] = False
        return Move(take, span, cycle, Gait.JUMP, contacts, heading)


def left_by_overrides(take: Take) -> str:
    """Why, if they leave it out."""
    left = take.settings.skip or take.settings.gait == Gait.OTHER
    return f"{take.source.overrides.path.name} says to skip it" * left


def with_crouches(verdicts: dict[Take, Move | str], standing: float) -> dict[Take, Move | str]:
    """With no name to go by, a walk on two legs that is much lower than another is a crouch. And with no other steps, a
    crouch whose hips are nearly at their `standing` height is a walk: its name is the character's, such as Duck.
    """
    moves = [move for move in verdicts.values() if isinstance(move, Move) and move.stride]
    hips = {move: move.cycle.poses.positions[:, 0, 1].mean() for move in moves}
    free = [move for move in moves if move.take.settings.gait is None]
    if all(move.gait == Gait.CROUCH for move in moves):
        return verdicts | {m.take: replace(m, gait=Gait.WALK) for m in free if hips[m] > UNCROUCHED * standing}
    lowest = CROUCHED * max((hips[move] for move in moves if move.gait == Gait.WALK), default=0)
    unnamed = [m for m in free if m.gait == Gait.WALK and m.take.title.kind is None and m.contacts.shape[1] == 2]
    return verdicts | {move.take: replace(move, gait=Gait.CROUCH) for move in unnamed if hips[move] < lowest}


def _steps(verdict: Move | str) -> bool:
    return isinstance(verdict, Move) and verdict.stride is not None


def _apart(first: float, second: float) -> float:
    return abs(math.remainder(first - second, math.tau))


def _turned(poses: Pose, by: float) -> Pose:
    angle = np.asarray(by, np.float32)
    return Pose(rot.turn(poses.positions, angle), rot.multiply(rot.about_y(angle), poses.rotations))


def _lowered(cycle: Cycle, floor: float) -> Cycle:
    return replace(cycle, poses=Pose(cycle.poses.positions - np.float32(floor) * rot.UP, cycle.poses.rotations))
