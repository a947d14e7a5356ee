"""The gait of every frame, from contacts and posture. Lengths are in leg lengths, so any size of body will do."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.series import smooth, spans, speed, widened, without_short
from mocap.clip import FPS, GRAVITY, STEPPING, Gait
from mocap.pose import Pose
from mocap.rig.calibration import stoops
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import back_line, centre, root_motion, seen_from

from .phase import footsteps

LONGEST_STEP = 1.2  # seconds
LONGEST_TURN = 1.25  # seconds
LONGEST_RUNNING_FLIGHT, LONGEST_FLIGHT = 0.27, 1.1  # seconds
SHORTEST_STAND, SHORTEST_GAIT = 0.35, 0.4  # seconds
AROUND_FLIGHT = 0.35  # seconds of push and of landing that belong to a jump
RESTING_FROUDE = 0.1
CROUCH_HEIGHT, RUNNING_CROUCH_HEIGHT, TURNING_CROUCH_HEIGHT = 0.82, 0.74, 0.62  # shares of the standing height
LONGEST_HOP = 0.4  # seconds in the air; from one foot to the same one, any longer is a jump
LONGEST_SWAY = 1.0  # seconds for which a stand may shift its weight faster than rest
PLAIN_LIFT = 0.25  # leg lengths by which a foot leaves the ground in an ordinary step
RHYTHM_STEPS = 4  # steps in a row, the feet taking turns, that can show a rhythm
UNEVEN_RHYTHM = 1.25  # their longest stride over their shortest; a limp's steps differ, but not its strides
SHORTEST_STRIDE = 0.4  # leg lengths that the body travels in each of them
MOSTLY_RHYTHMIC = 0.5  # of the footsteps in a stretch of them
HABIT = 0.35  # radians from a walk's usual posture, within which a bent or leaning back is its style
LEANING, BRAKING = 0.45, 0.65  # sines of the furthest that a back leans aside or backwards, and of that at speed
SPOT_TURN = 0.7  # radians; steps between two stands that turn the body this far are no fidget
FASTEST_TURN = 7  # radians a second; any faster is a spin
# On four legs, in cycles between two feet's stances: a bounding pair, diagonals in a canter and a trot, and one side.
BOUNDING, CANTER_DIAGONAL, TROT_DIAGONAL, PACE_SIDE = 0.36, 0.1, 0.14, 0.1
GALLOP_FROUDE = 0.7  # the least of a canter or a gallop


class _Body:
    """What the rules look at, each (frames,)."""

    def __init__(self, legs: Legs, poses: Pose, contacts: Bools) -> None:
        self.roles, self.leg, self.contacts = legs.skeleton.roles, legs.length, contacts
        self.biped = len(self.roles.legs) == 2
        position, heading = root_motion(self.roles, poses)
        self.local = seen_from(poses, position, heading).positions
        self.froude = speed(position, FPS) / np.sqrt(GRAVITY * legs.length)
        self.position, self.heading = position, heading
        self.turning = np.abs(np.gradient(heading)) * FPS
        self.lifts = legs.soles(poses)[..., 1].min(axis=-1)
        planted, frames = np.flatnonzero(contacts.any(axis=1)), np.arange(len(poses))
        under = np.where(contacts, self.lifts, np.inf).min(axis=1)
        self.ground = np.interp(frames, planted, under[planted]) if len(planted) else np.zeros(len(poses))
        standing = centre(self.roles, legs.skeleton.rest)[1]
        self.hips = centre(self.roles, poses)[:, 1]
        self.height = smooth(self.hips - self.ground, 0.12 * FPS) / standing
        self.tops = self.local[:, [limb.upper for limb in self.roles.legs + self.roles.arms]]
        self.ends = self.local[:, [limb.end for limb in self.roles.legs + self.roles.arms]]
        self.back = back_line(self.roles, self.local)
        carried = back_line(self.roles, legs.skeleton.rest.positions[None])[0, 1]
        self.stooping = bool(stoops(self.roles, carried))
        self.rearing = np.abs(self.back[:, 1] - carried * self.stooping)  # how far an animal's back is out of its line
        jolts = np.linalg.norm(np.diff(poses.positions[:, self.roles.joints], 3, axis=0), axis=-1).max(axis=1)
        allowed = (0.07 + 0.04 * self.froude) * (legs.length if self.biped else 5 * legs.length)  # paws flick
        self.glitch = np.pad(jolts, (1, 2), "edge") > allowed

    def travel(self, start: int, stop: int) -> float:
        """In leg lengths."""
        return float(self.froude[start:stop].sum() / FPS * np.sqrt(GRAVITY / self.leg))


def four_legged_gait(contacts: Bools, froude: float) -> Gait:
    """The name of one stride, from how each pair of legs shares the ground in it (after Hildebrand)."""
    timing = np.angle(np.exp(2j * np.pi * np.arange(len(contacts)) / len(contacts)) @ contacts) / (2 * np.pi)

    def apart(a: int, b: int) -> float:
        return float(abs((timing[a] - timing[b] + 0.5) % 1 - 0.5))

    same_side, diagonals = (apart(0, 2) + apart(1, 3)) / 2, (apart(0, 3), apart(1, 2))
    if min(apart(0, 1), apart(2, 3)) < BOUNDING and froude > GALLOP_FROUDE:
        return Gait.CANTER if min(diagonals) < CANTER_DIAGONAL else Gait.GALLOP
    if max(diagonals) < TROT_DIAGONAL:
        return Gait.TROT
    return Gait.PACE if same_side < PACE_SIDE else Gait.WALK


def _sets_off_again(body: _Body, step: slice, leg: int) -> bool:
    """Whether a foot that lands twice running makes a plain step from the other, as after a pivot or a halt."""
    swing, lifts = ~body.contacts[step, leg], body.lifts[step, leg] - body.ground[step]
    return bool(body.contacts[step, 1 - leg][swing].mean() > 0.5 and lifts.max() < PLAIN_LIFT * body.leg)


def _steps(body: _Body) -> Ints:
    """Standing, and the gaits whose feet take turns. All else is OTHER."""
    contacts = body.contacts
    gait = np.full(len(contacts), Gait.OTHER, np.uint8)
    resting = contacts.all(axis=1) & (body.froude < RESTING_FROUDE)
    for start, stop in spans(without_short(~without_short(~resting, 0.05 * FPS), SHORTEST_STAND * FPS)):
        gait[start:stop] = Gait.STAND
    for start, stop in spans(gait != Gait.STAND):
        if start and stop < min(len(gait), start + LONGEST_SWAY * FPS) and contacts[start:stop].all():
            gait[start:stop] = Gait.STAND
        frames, legs = footsteps(contacts[start : stop + body.biped, :2])
        edges, legs = np.r_[start, frames + start, stop], np.r_[-1, legs, -2]
        for index in np.flatnonzero(np.diff(edges) > 0).tolist() if len(frames) else ():
            step, stride = slice(*edges[index : index + 2]), (edges[max(index - 1, 0)], edges[index + 1])
            whole = min(legs[index : index + 2]) >= 0
            twice = body.biped and legs[index] == legs[index + 1]
            taps = twice and legs[index] in (legs[index - 1], legs[index + 2])
            if (
                taps
                or (twice and not _sets_off_again(body, step, legs[index]))
                or step.stop - step.start > LONGEST_STEP * FPS
            ):
                continue
            if not body.biped:
                first = min(max(index - 1, 1), len(edges) - 4)
                cycle = slice(*edges[[first, first + 2]]) if first >= 1 else None
                gait[step] = four_legged_gait(contacts[cycle], body.froude[cycle].mean()) if cycle else Gait.WALK
            elif not (whole and step.stop - step.start < (0.15 if body.froude[step].mean() < 0.6 else 0.1) * FPS):
                around = slice(stride[0], edges[min(index + 2, len(edges) - 1)])
                support, pace = contacts[around].sum(axis=1).mean(), body.froude[step].mean()
                hips = body.hips[step]  # a walker vaults over the leg, and a runner sinks into it
                vaults = whole and hips[len(hips) // 2] > (hips[0] + hips[-1]) / 2 + 0.015 * body.leg
                gait[step] = Gait.RUN if support < 1 - max(0.5 * (0.7 - pace), 0.1 * vaults) else Gait.WALK
    return gait


def _between_runs(gait: Ints) -> Bools:
    """The step or two with which a runner brakes and turns, low and with no flight."""
    return (gait != Gait.RUN) & ~without_short(gait != Gait.RUN, LONGEST_TURN * FPS)


def _jumps(body: _Body) -> Bools:
    """Flights that are too long for a run, or leave from a stand, with the push before and the landing after."""
    jumping = np.zeros(len(body.contacts), bool)
    for start, stop in spans(body.contacts.sum(axis=1) == 0):
        seconds, pace = (stop - start) / FPS, body.froude[start:stop].mean()
        together = body.contacts[max(start - 5, 0)].all() and body.contacts[min(stop + 4, len(jumping) - 1)].all()
        long = seconds > LONGEST_RUNNING_FLIGHT + 0.04 * pace or (together and seconds > 0.15)
        leaves, lands = body.contacts[max(start - 1, 0)], body.contacts[min(stop, len(jumping) - 1)]
        hop = not together and leaves.sum() == 1 and (leaves == lands).all() and seconds < LONGEST_HOP
        hips = body.hips[start:stop]
        falls = long and hips[len(hips) // 2] - (hips[0] + hips[-1]) / 2 > 0.3 * GRAVITY * min(seconds, 0.4) ** 2 / 8
        if falls and not hop and seconds < LONGEST_FLIGHT and body.height[start:stop].max() > 1:
            jumping[max(start - round(AROUND_FLIGHT * FPS), 0) : stop + round(AROUND_FLIGHT * FPS)] = True
    return jumping


def _rhythmic(body: _Body, gait: Ints) -> Bools:
    """Travel in which the feet take turns at an even beat."""
    rhythmic, (frames, legs) = np.zeros(len(gait), bool), footsteps(body.contacts[:, :2])
    for first in range(len(frames) - RHYTHM_STEPS):
        steps = slice(first, first + RHYTHM_STEPS + 1)
        start, stop, strides = frames[first], frames[steps][-1], frames[steps][2:] - frames[steps][:-2]
        even = np.diff(legs[steps]).all() and strides.max() < UNEVEN_RHYTHM * strides.min()
        places = body.position[frames[steps]]
        travels = rot.length(places[2:] - places[:-2]).min() > SHORTEST_STRIDE * body.leg
        rhythmic[start:stop] |= even and travels and np.isin(gait[start:stop], STEPPING).all()
    return rhythmic


def _styled(body: _Body, gait: Ints, rhythmic: Bools) -> tuple[Bools, Bools]:
    """Where the arms may do anything, and where the back is held as it usually is, however that may be.

    A stretch of steps that is mostly rhythmic has its style all through, with its start, its turns and its stop.
    """
    arms, back = rhythmic.copy(), np.zeros_like(rhythmic)
    for start, stop in spans(~without_short(~np.isin(gait, STEPPING), LONGEST_STEP * FPS)):
        steady, (landings, _) = rhythmic[start:stop], footsteps(body.contacts[start:stop])
        if steady.any() and steady[landings].mean() > MOSTLY_RHYTHMIC:
            usual = rot.unit(np.median(body.back[start:stop][steady], axis=0))
            arms[start:stop], back[start:stop] = True, body.back[start:stop] @ usual > np.cos(HABIT)
    return arms, back


def _not_locomotion(body: _Body, gait: Ints, jumping: Bools, rhythmic: Bools) -> Bools:
    """Frames that no kind of locomotion explains: tumbling, lying, crawling, sitting, kicking, spinning, waving."""
    odd = body.glitch | (body.turning > FASTEST_TURN)
    if not body.biped or body.stooping:
        return odd | (~jumping & ((body.height < 0.72) | (body.rearing > 0.45)))
    feet, hands = body.ends[:, :2] - body.tops[:, :2], body.ends[:, 2:] - body.tops[:, 2:]
    low, quick = body.height < CROUCH_HEIGHT, (body.froude > 0.4) | _between_runs(gait)
    free_arms, habitual = _styled(body, gait, rhythmic)
    odd |= (body.height < 0.4) | (body.back[:, 1] < np.where(low | jumping | quick | habitual, 0.3, 0.85))
    odd |= np.maximum(np.abs(body.back[:, 0]), -body.back[:, 2]) > np.where(quick | habitual, BRAKING, LEANING)
    odd |= ((body.ends[:, 2:, 1] - body.ground[:, None] < 0.18 * body.leg).sum(axis=1) == 2) & low
    kick = (feet[..., 1] > -0.5 * body.leg) & (np.maximum(feet[..., 2], np.abs(feet[..., 0])) > 0.55 * body.leg)
    raised = ((hands[..., 1] > -0.12 * body.leg) & (rot.length(hands)[..., 0] > 0.4 * body.leg)).any(axis=1)
    return odd | (~jumping & (kick.any(axis=1) | (raised & ~free_arms & (body.froude < 0.6))))


def _busy(body: _Body) -> Floats:
    """How fast the upper body moves about its root, in leg lengths a second."""
    return smooth(speed(body.ends[:, 2:], FPS).max(axis=1, initial=0), 0.15 * FPS) / body.leg


def label_gaits(legs: Legs, poses: Pose, contacts: Bools, climbing: Bools) -> Ints:
    """(frames,) of Gait, for poses at FPS whose floor is at zero. Frames that are `climbing` have no gait."""
    body = _Body(legs, poses, contacts)
    stepping, jumping = _steps(body), _jumps(body)
    gait, busy, rhythmic = stepping.copy(), _busy(body), _rhythmic(body, stepping)
    if body.biped:
        gait[(gait == Gait.STAND) & (busy > 1)] = Gait.OTHER
        gait[(turning := _between_runs(gait)) & (gait == Gait.WALK)] = Gait.RUN
        cases = [widened(turning, FPS // 4), gait == Gait.RUN]
        low = body.height < np.select(cases, [TURNING_CROUCH_HEIGHT, RUNNING_CROUCH_HEIGHT], CROUCH_HEIGHT)
        gait[without_short(low, 0.3 * FPS) & (gait != Gait.OTHER)] = Gait.CROUCH
    gait[jumping] = Gait.JUMP
    gait[widened(_not_locomotion(body, stepping, jumping, rhythmic), round(0.15 * FPS)) | climbing] = Gait.OTHER
    for start, stop in spans(np.isin(gait, (*STEPPING, Gait.CROUCH))):  # steps between the moves of a dance
        hemmed = (gait[max(start - 1, 0)] == Gait.OTHER) + (gait[min(stop, len(gait) - 1)] == Gait.OTHER).astype(int)
        fidgets = body.biped and body.froude[start:stop].mean() < 0.13 and busy[start:stop].mean() > 0.7
        turns = not hemmed and abs(body.heading[stop - 1] - body.heading[start]) > SPOT_TURN
        if (fidgets and not (turns or rhythmic[start:stop].any())) or body.travel(start, stop) < (0, 0.8, 1.8)[hemmed]:
            gait[start:stop] = Gait.OTHER
    for start, stop in spans(gait != Gait.OTHER):
        if stop - start < SHORTEST_GAIT * FPS:
            gait[start:stop] = Gait.OTHER
    return gait
