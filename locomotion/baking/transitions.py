"""Clips that lead from one loop's first frame to another's: starts, stops, turns and jumps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from locomotion.command import Command
from locomotion.metrics.courses import Stretch
from mocap.base.series import spans, speed
from mocap.clip import FPS, GRAVITY
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .loops import Loop
from .takes import Take, Unable
from .warping import end_position, warped

LONGEST = 5.0  # seconds
SHORTEST = 0.3  # seconds
SETTLED_SPEED = 0.12  # the share of a loop's speed within which a transition has reached it
SETTLED_HEADING = np.radians(10)
RESTING_HEADING = np.radians(25)  # a graph at rest steps round only roughly, and the warp makes up the rest
RESTING_FROUDE, RESTING_SECONDS = 0.04, 0.3  # a body that is this slow for this long, on all its feet, has stopped
ON_THE_SPOT = 0.8  # leg lengths within which a clip from a stand to a stand is brought back to where it began
WIDEST_COMMAND, WINDING_SECONDS = 135, 0.2  # a wider turn is first asked for as so many degrees, to settle which way
OVERSTEER = 20  # degrees more that a second try at a turn on the spot asks for, as a graph may stop short
DELAY_COST = 0.15  # leg lengths by which the worst joint must fit better, for a clip to go on a second longer
JUMP_RISE = 0.08  # leg lengths by which a jump takes the body higher than its loop does
JUMP_WAIT = 2.5  # seconds for which a jump is asked for


def transition(skeleton: Skeleton, source: Loop, target: Loop, degrees: float = 0) -> Take:
    """It ends facing `degrees` to the left of where it began."""
    try:
        return _steered(skeleton, source, target, degrees, degrees)
    except Unable:
        if not degrees or target.speed:
            raise
    return _steered(skeleton, source, target, degrees, degrees + np.sign(degrees) * OVERSTEER)


def _steered(skeleton: Skeleton, source: Loop, target: Loop, degrees: float, asked: float) -> Take:
    winding = [_command(source, target, float(np.clip(asked, -WIDEST_COMMAND, WIDEST_COMMAND)))]
    commands = winding * round(WINDING_SECONDS * FPS) + [_command(source, target, asked)] * round(LONGEST * FPS)
    take = _from_loop(source, commands)
    return _ending_on(skeleton, take, source, target, np.radians(degrees), round(SHORTEST * FPS))


def jump(skeleton: Skeleton, loop: Loop) -> Take:
    """From the loop and back to it. A first try finds how long the jump must be asked for, to get just one."""
    onward = _command(loop, loop, 0)
    asking = [Command(onward.velocity, onward.facing, "jump")]
    takeoff, _ = _flight(skeleton, loop, _from_loop(loop, asking * round(JUMP_WAIT * FPS)))
    take = _from_loop(loop, asking * takeoff + [onward] * round(LONGEST * FPS))
    _, landing = _flight(skeleton, loop, take)
    return _ending_on(skeleton, take, loop, loop, 0.0, landing + round(SHORTEST * FPS))


def _command(source: Loop, target: Loop, degrees: float) -> Command:
    course = np.degrees(source.heading) + degrees
    return Command(Stretch(0, target.speed, course).velocity, np.radians(course), target.gait)


def _from_loop(loop: Loop, commands: list[Command]) -> Take:
    """What follows the loop's first frame, which it begins with, as the loop has that."""
    take = loop.lead_in.then(commands).take()[len(loop.lead_in) - 1 :].seen_from(np.zeros(2), loop.heading)
    return take.placed((loop.take.poses.positions[0, 0] - take.poses.positions[0, 0])[::2])


def _flight(skeleton: Skeleton, loop: Loop, take: Take) -> tuple[int, int]:
    """The frames of the first jump's take-off and landing."""
    rise = centre(skeleton.roles, take.poses)[:, 1] - centre(skeleton.roles, loop.take.poses)[:, 1].max()
    for start, stop in spans(take.contacts.sum(axis=1) == 0):
        if rise[start:stop].max() > JUMP_RISE * skeleton.leg_length:
            return start, stop
    raise Unable("does not jump")


def _ending_on(skeleton: Skeleton, take: Take, source: Loop, target: Loop, heading: float, earliest: int) -> Take:
    """Cut where the take has settled into `target`, from the frame `earliest` on, and warp it to fit."""
    frames = _in_stride(take, target, heading) if target.speed else _at_rest(skeleton, take, heading)
    if not (frames := [frame for frame in frames if frame >= earliest]):
        raise Unable("does not settle into the clip that would follow")
    tail = target.tail.placed(np.zeros(2), heading)
    offsets = take.poses.positions[frames] - tail.poses.positions[-1]
    misfits = np.linalg.norm(offsets - offsets[:, :1], axis=-1).max(axis=1) / skeleton.leg_length
    take = take[: frames[np.argmin(misfits + DELAY_COST * np.array(frames) / FPS)] + 1]
    place = (take.poses.positions[-1, 0] - tail.poses.positions[-1, 0])[::2].astype(float)
    if not (source.speed or target.speed):
        if np.linalg.norm(place) > ON_THE_SPOT * skeleton.leg_length:
            raise Unable("does not stay on the spot")
        place[:] = 0
    elif not heading:
        place[0] = 0
    place = end_position(skeleton, take, tail, place)
    return warped(skeleton, take, source.head, tail.placed(place))


def _in_stride(take: Take, loop: Loop, heading: float) -> list[int]:
    """The footfalls about which it goes as the loop does, over half a stride."""
    wanted, reach = loop.take.placed(np.zeros(2), heading).velocity, len(loop.take) // 4
    return [
        fall
        for fall in take.footfalls.tolist()
        if reach <= fall < len(take) - reach
        and np.linalg.norm((around := take[fall - reach : fall + reach + 1]).velocity - wanted)
        < SETTLED_SPEED * np.linalg.norm(wanted)
        and abs(around.root[:, 2].mean() - heading) < SETTLED_HEADING
    ]


def _at_rest(skeleton: Skeleton, take: Take, heading: float) -> list[int]:
    """The frames by which it has stood for a moment, facing that way."""
    moment = round(RESTING_SECONDS * FPS)
    slow = speed(centre(skeleton.roles, take.poses), FPS) < RESTING_FROUDE * np.sqrt(GRAVITY * skeleton.leg_length)
    resting = slow & take.contacts.all(axis=1) & (np.abs(take.root[:, 2] - heading) < RESTING_HEADING)
    return (np.flatnonzero(sliding_window_view(resting, moment).all(axis=1)) + moment - 1).tolist()
