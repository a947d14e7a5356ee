"""Which feet are down, and steps where a network takes none.

Between the speeds and directions of its data a network is unsure: it hedges its contacts, and its stride can die away.
So contacts are also read from the pose, and a stride that glides is pushed on through the feet that are fed back. A
stand that a body drags along moves one foot at a time.
"""

from math import hypot, pi, sin, sqrt

from locomotion.step.clock import stride_seconds
from locomotion.step.model import ControllerModel
from locomotion.step.state import FOOT_VALUES, OWN_ROOT, Character
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import (
    TINY,
    about_y,
    approach,
    length,
    plus,
    positive,
    raised,
    rotate,
    scaled,
    smoothstep,
    unit,
)
from mocap.clip import GRAVITY
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, Sole, slide_of, sole_of

from .footlock import SLACK

BALL, VELOCITY, CONTACT = 3, 6, 9  # among a foot's fed-back values, after its heel
LANDED, LIFTED = 0.5, 0.2  # the contacts above which a foot has landed, and under which it has lifted
SURE = 0.7  # a contact that holds a foot
HOLDING = 0.9  # of the foot lock's slack, past which it no longer does
SLOWEST, TRAVELLING = 0.08, 0.2  # Froude numbers, between which the pose begins to tell of contacts
PLANTED_SLIP, FREE_SLIP, SWINGING_SLIP = 0.45, 0.85, 1.25  # a foot's speed over the root's
PLANTED_LIFT, FREE_LIFT = 0.05, 0.15  # leg lengths over the ground
TOUCHING = 0.03  # and within which a foot that only the pose says is down has landed
FLIGHT_SECONDS = 0.12  # that a body may have no foot down, and as many more for each of its Froude number
LONGEST_FLIGHT, LONGEST_OWN_FLIGHT = 0.23, 0.55  # at most; and on its own root, which leaves keyed bounds as they are
URGE_HALF_LIFE, EASING_HALF_LIFE, TRUST_HALF_LIFE = 0.03, 0.07, 0.8  # seconds
URGE_GROWTH, MOST_URGE = 12.0, 3.0  # for each second that the glide goes on
URGING = 0.2  # the share of the way to a plant or a swing that an urge of 1 takes a foot in a tick
URGED_SPEED = 0.2  # the Froude number at which it moves one, at most
SPLIT, FAINT_URGE = 0.5, 0.1  # leg lengths behind the other, at which a foot gives up its turn to any stronger urge
STRAYED = 0.12  # leg lengths that a standing foot is left behind, before it is moved
TWIST_RADIUS = 0.2  # leg lengths that a radian of its twist counts as
SHUFFLE_SECONDS, SHUFFLE_LIFT = 0.28, 0.06  # how long that takes, and how many leg lengths it is raised
GRIPPING = 12.0  # the other feet take hold in that time over this, before the one that moves has let go


@part
def _urge_stride(model: ControllerModel, character: Character, moved: Vec, urge: float, seconds: float) -> None:
    """On two legs: feeds back the front foot as planted, and the other as swinging past it."""
    feet, steps, size = character.feedback.feet, character.steps, model.skeleton.leg_length
    own = rotate(about_y(-character.trajectory.root.headings[model.handling.stages]), (moved[0], 0.0, moved[2]))
    way = unit(own)
    ours, other = FOOT_VALUES * steps.support + BALL, FOOT_VALUES * (1 - steps.support) + BALL
    behind = (feet[other] - feet[ours]) * way[0] + (feet[other + 2] - feet[ours + 2]) * way[2]
    if behind > (SPLIT * size if urge > FAINT_URGE else 0.0):
        steps.support = 1 - steps.support
    push = scaled(way, urge * min(length(own), URGED_SPEED * sqrt(GRAVITY * size) * seconds))
    for leg in range(2):
        at, planted = FOOT_VALUES * leg, 1.0 if leg == steps.support else 0.0
        for point in range(2):
            feet[at + BALL * point] += (1 - 2 * planted) * push[0]
            feet[at + BALL * point + 2] += (1 - 2 * planted) * push[2]
        velocity = scaled(own, 2 * (1 - planted) / seconds)
        feet[at + VELOCITY] += URGING * urge * (velocity[0] - feet[at + VELOCITY])
        feet[at + VELOCITY + 2] += URGING * urge * (velocity[2] - feet[at + VELOCITY + 2])
        feet[at + CONTACT] += URGING * urge * (planted - feet[at + CONTACT])


@part
def _watch_stride(
    model: ControllerModel, character: Character, moved: Vec, moving: float, held: bool, seconds: float
) -> None:
    steps = character.steps
    steps.glide = 0.0 if held or moving < 0.5 else steps.glide + seconds
    froude = hypot(moved[0], moved[2]) / seconds / sqrt(GRAVITY * model.skeleton.leg_length)
    longest = min(FLIGHT_SECONDS * (1 + froude), LONGEST_FLIGHT)
    overdue = steps.glide - (LONGEST_OWN_FLIGHT if character.body.mode == OWN_ROOT else longest)
    if overdue > 0:
        steps.urge = approach(steps.urge, min(1 + URGE_GROWTH * overdue, MOST_URGE), URGE_HALF_LIFE, seconds)
    else:
        steps.urge = approach(steps.urge, 0.0, EASING_HALF_LIFE, seconds)
    steps.doubt = max(approach(steps.doubt, 0.0, TRUST_HALF_LIFE, seconds), min(steps.urge, 1.0))
    if len(model.skeleton.legs) == 2 and len(model.outputs.standing_feet) > 0:
        _urge_stride(model, character, moved, steps.urge * moving, seconds)


@part
def _begin_shuffle(skeleton: LeggedSkeleton, character: Character) -> None:
    """With the foot that a stand has left furthest behind, if any is far."""
    steps, furthest = character.steps, STRAYED * skeleton.leg_length
    for leg in range(len(skeleton.legs)):
        if character.before.contacts[leg] < SURE and leg != steps.shuffling:  # the network may yet take a step
            furthest = 2 * STRAYED * skeleton.leg_length
    for leg in range(len(skeleton.legs)):
        foot = character.lock.feet[leg]
        away = hypot(foot.shift[0], foot.shift[2]) + TWIST_RADIUS * skeleton.leg_length * abs(foot.twist)
        if away > furthest:
            furthest, steps.shuffling, steps.shuffle = away, leg, 1.0


@part
def _note_events(character: Character, leg: int, contact: float) -> None:
    steps, bit = character.steps, 1 << leg
    if contact > LANDED and steps.down & bit == 0:
        steps.down |= bit
        character.landed |= bit
    if contact < LIFTED and steps.down & bit != 0:
        steps.down -= bit
        character.lifted |= bit


@part
def decode_contacts(model: ControllerModel, character: Character, outputs: Items[float], joints: Items[Joint]) -> None:
    """After the pose has been warped, and before the foot lock."""
    skeleton, steps, lock, now = model.skeleton, character.steps, character.lock, character.now
    size, own, flies = skeleton.leg_length, character.body.mode == OWN_ROOT, character.following.airborne
    seconds: float = stride_seconds(character)
    moved: Vec = now.x - lock.x, now.y - lock.y, now.z - lock.z
    travel, moving, held = hypot(moved[0], moved[2]), 0.0, False
    if lock.begun and not (flies or (own and character.jump_seconds < model.inputs.jump_seconds)):
        moving = smoothstep(travel / seconds / sqrt(GRAVITY * size), SLOWEST, TRAVELLING)
    if steps.shuffle <= 0 and moving < 0.5 and not own:
        _begin_shuffle(skeleton, character)
    steps.shuffle = positive(steps.shuffle - seconds / SHUFFLE_SECONDS)
    arc = sin(pi * steps.shuffle)
    for index in range(len(skeleton.legs)):
        leg, foot = skeleton.legs[index], lock.feet[index]
        told = 0.0 if flies else outputs[model.outputs.contact + FOOT_VALUES * index]
        sole = sole_of(leg, plus(joints[leg.ankle].position, foot.warp), joints[leg.ankle].rotation)
        slide = plus(slide_of(Sole(steps.heels[index], steps.balls[index]), sole, size), moved)
        steps.heels[index], steps.balls[index] = sole.heel, sole.ball
        slip = hypot(slide[0], slide[2]) / (travel + TINY)
        seen = moving * (1 - smoothstep(slip, PLANTED_SLIP, FREE_SLIP))
        seen *= 1 - smoothstep((foot.lift + slide[1]) / size / (1 + steps.doubt), PLANTED_LIFT, FREE_LIFT)
        if not own:
            told += (1 - moving) * (smoothstep(told, 0.0, SURE) - told)
        if arc > 0 and index == steps.shuffling:
            told, seen = told * positive(1 - 2 * arc), 0.0
            foot.warp = raised(foot.warp, SHUFFLE_LIFT * size * arc * arc)
        elif arc > 0 and not flies:
            told = max(told, (1 - moving) * min(GRIPPING * (1 - steps.shuffle), 1.0))
        now.contacts[index] = max(told, seen * steps.doubt if own else seen)
        swings = moving > 0 and slip > SWINGING_SLIP and told < LANDED  # though a hedged contact may not say so
        touches = foot.lift + foot.shift[1] + slide[1] < TOUCHING * size
        _note_events(character, index, 0.0 if swings else max(told, seen if touches else min(seen, LANDED)))
        slips = slip > FREE_SLIP or hypot(foot.shift[0], foot.shift[2]) > HOLDING * SLACK * size
        held = held or (now.contacts[index] > SURE and not slips)
    _watch_stride(model, character, moved, moving, held, seconds)
