"""The gait of every frame, from contacts and posture. Lengths are in leg lengths, so any size of body will do."""

import numpy as np

from . import rotations as rot
from .arrays import Bools, Floats, Ints
from .calibration import stoops
from .clip import FPS, STEPPING, Gait
from .legs import Legs
from .phase import footsteps
from .pose import Pose
from .series import smooth, spans, speed, widened, without_short
from .track import back_line, centre, root_track, seen_from

GRAVITY = 9.81
LONGEST_STEP = 1.2  # seconds
LONGEST_TURN = 1.25  # seconds
LONGEST_RUNNING_FLIGHT = 0.27  # seconds


class _Body:
    """What the rules look at, each (frames,)."""

    def __init__(self, legs: Legs, poses: Pose, contacts: Bools) -> None:
        self.roles, self.leg, self.contacts = legs.skeleton.roles, legs.length, contacts
        self.biped = len(self.roles.legs) == 2
        position, heading = root_track(self.roles, poses)
        self.local = seen_from(poses, position, heading).positions
        self.froude = speed(position, FPS) / np.sqrt(GRAVITY * legs.length)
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


def _pattern(body: _Body, start: int, stop: int) -> Gait:
    """A four-legged stride's name, from how each pair of legs shares the ground in it (after Hildebrand)."""
    contacts = body.contacts[start:stop]
    timing = np.angle(np.exp(2j * np.pi * np.arange(len(contacts)) / len(contacts)) @ contacts) / (2 * np.pi)

    def apart(a: int, b: int) -> float:
        return float(abs((timing[a] - timing[b] + 0.5) % 1 - 0.5))

    same_side, diagonals = (apart(0, 2) + apart(1, 3)) / 2, (apart(0, 3), apart(1, 2))
    if min(apart(0, 1), apart(2, 3)) < 0.36 and body.froude[start:stop].mean() > 0.7:
        return Gait.CANTER if min(diagonals) < 0.1 else Gait.GALLOP
    if max(diagonals) < 0.14:
        return Gait.TROT
    return Gait.PACE if same_side < 0.1 else Gait.WALK


def _steps(body: _Body) -> Ints:
    """Standing, and the gaits whose feet take turns. All else is OTHER."""
    contacts = body.contacts
    gait = np.full(len(contacts), Gait.OTHER, np.uint8)
    resting = contacts.all(axis=1) & (body.froude < 0.1)
    for start, stop in spans(without_short(~without_short(~resting, 0.05 * FPS), 0.35 * FPS)):
        gait[start:stop] = Gait.STAND
    for start, stop in spans(gait != Gait.STAND):
        frames, legs = footsteps(contacts[start:stop, :2])
        edges, legs = np.r_[start, frames + start, stop], np.r_[-1, legs, -2]
        for index in np.flatnonzero(np.diff(edges) > 0).tolist() if len(frames) else ():
            step, stride = slice(*edges[index : index + 2]), (edges[max(index - 1, 0)], edges[index + 1])
            whole = min(legs[index : index + 2]) >= 0
            if (legs[index] == legs[index + 1] and body.biped) or step.stop - step.start > LONGEST_STEP * FPS:
                continue
            if not body.biped:
                first = min(max(index - 1, 1), len(edges) - 4)
                gait[step] = _pattern(body, *edges[[first, first + 2]]) if first >= 1 else Gait.WALK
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
        hop = not together and leaves.sum() == 1 and (leaves == lands).all()
        hips = body.hips[start:stop]
        falls = long and hips[len(hips) // 2] - (hips[0] + hips[-1]) / 2 > 0.3 * GRAVITY * min(seconds, 0.4) ** 2 / 8
        if falls and not hop and seconds < 1.1 and body.height[start:stop].max() > 1:
            jumping[max(start - round(0.35 * FPS), 0) : stop + round(0.35 * FPS)] = True
    return jumping


def _gestures(body: _Body, hands: Floats, walking: Bools) -> Bools:
    """Raised hands, but for those that stay up through a long walk, which is that walk's style."""
    raised = ((hands[..., 1] > -0.12 * body.leg) & (rot.length(hands)[..., 0] > 0.4 * body.leg)).sum(axis=1) > 0
    for start, stop in spans(~without_short(~walking, 0.5 * FPS)):
        if body.travel(start, stop) > 3 and raised[start:stop].mean() > 0.5:
            raised[start:stop] = False
    return raised & (body.froude < 0.6)


def _antics(body: _Body, gait: Ints, jumping: Bools) -> Bools:
    """Frames that no kind of locomotion explains: tumbling, lying, crawling, sitting, kicking, spinning, waving."""
    odd = body.glitch | (body.turning > 7)
    if not body.biped or body.stooping:
        return odd | (~jumping & ((body.height < 0.72) | (body.rearing > 0.45)))
    feet, hands = body.ends[:, :2] - body.tops[:, :2], body.ends[:, 2:] - body.tops[:, 2:]
    low, quick = body.height < 0.82, (body.froude > 0.4) | _between_runs(gait)
    odd |= (body.height < 0.4) | (body.back[:, 1] < np.where(low | jumping | quick, 0.3, 0.85))
    odd |= (np.abs(body.back[:, 0]) > 0.45) | (body.back[:, 2] < -0.45)
    odd |= ((body.ends[:, 2:, 1] - body.ground[:, None] < 0.18 * body.leg).sum(axis=1) == 2) & low
    kick = (feet[..., 1] > -0.5 * body.leg) & (np.maximum(feet[..., 2], np.abs(feet[..., 0])) > 0.55 * body.leg)
    return odd | (~jumping & (kick.any(axis=1) | _gestures(body, hands, gait == Gait.WALK)))


def _busy(body: _Body) -> Floats:
    """How fast the upper body moves about its root, in leg lengths a second."""
    return smooth(speed(body.ends[:, 2:], FPS).max(axis=1, initial=0), 0.15 * FPS) / body.leg


def label_gaits(legs: Legs, poses: Pose, contacts: Bools) -> Ints:
    """(frames,) of Gait, for poses at FPS whose floor is at zero."""
    body = _Body(legs, poses, contacts)
    stepping, jumping = _steps(body), _jumps(body)
    gait, busy = stepping.copy(), _busy(body)
    if body.biped:
        gait[(gait == Gait.STAND) & (busy > 1)] = Gait.OTHER
        gait[(turning := _between_runs(gait)) & (gait == Gait.WALK)] = Gait.RUN
        low = body.height < np.select([widened(turning, FPS // 4), gait == Gait.RUN], [0.62, 0.74], 0.82)
        gait[without_short(low, 0.3 * FPS) & (gait != Gait.OTHER)] = Gait.CROUCH
    gait[jumping] = Gait.JUMP
    gait[widened(_antics(body, stepping, jumping), round(0.15 * FPS))] = Gait.OTHER
    for start, stop in spans(np.isin(gait, (*STEPPING, Gait.CROUCH))):  # steps between the moves of a dance
        hemmed = (gait[max(start - 1, 0)] == Gait.OTHER) + (gait[min(stop, len(gait) - 1)] == Gait.OTHER).astype(int)
        fidgets = body.biped and body.froude[start:stop].mean() < 0.13 and busy[start:stop].mean() > 0.7
        if fidgets or body.travel(start, stop) < (0, 0.8, 1.8)[hemmed]:
            gait[start:stop] = Gait.OTHER
    for start, stop in spans(gait != Gait.OTHER):
        if stop - start < 0.4 * FPS:
            gait[start:stop] = Gait.OTHER
    return gait
