"""Fitting a controller's skeleton to a user's rig, for `step.rig.retargeting`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import packed
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs, subtree
from mocap.rig.kinematics.retarget import source_joints
from mocap.rig.model import Rig
from mocap.root_motion import centre
from mocap.skeleton import Limb, Skeleton

from .batch import body_model, on_rig
from .command import Command
from .controller import Controller
from .step.model import ArmFit, Bone, HullPoint, LegFit, Retargeting, RigModel
from .world.ground import World

SAME_STRIDE = (0.92, 1.2)  # legs within these shares of a controller's own can take its steps as they are
EASY = 0.3  # of a bent leg's reserve, that reaching may use before the body sinks
STRAIGHT = np.cos(np.radians(8))  # a leg that rests straighter than this has no shape of its own
WALKING_FROUDE = 0.45  # speed over the square root of gravity times the legs' length
SAME_BODY = 0.002  # leg lengths by which two skeletons' bones may differ
FRAMES_AT_ONCE = 2000
LIMB_JOINTS = "upper", "lower", "end"


def stride_scale(source: Skeleton, rig: Rig) -> float:
    """The least by which motion on `source` must be enlarged or shrunk to suit the rig's legs."""
    ratio = rig.body.leg_length / source.leg_length
    return ratio / float(np.clip(ratio, *SAME_STRIDE))


def usual_turns(controller: Controller) -> Floats:
    """(joints, 4): its mean pose over a stand and a walk on level ground, with the feet as at rest. Steps it.

    An animal has no T-pose, so this is what an artist's standing model is matched to.
    """
    skeleton, turns = controller.skeleton, []
    walk = Command((0, WALKING_FROUDE * np.sqrt(GRAVITY * skeleton.leg_length)))
    for command in [Command()] * (FPS // 2) + [walk] * (2 * FPS):
        pose = controller.step(command)
        turns.append(rot.multiply(rot.about_y(-controller.heading[0]), pose.rotations[0]))
    usual = rot.mean(np.array(turns))
    usual[skeleton.ancestry[:, [leg.end for leg in skeleton.roles.legs]].any(axis=1)] = rot.IDENTITY
    return usual.astype(np.float32)


def _bones(skeleton: Skeleton, limb: Limb) -> Floats:
    return np.diff(skeleton.rest.positions[[limb.upper, limb.lower, limb.end]], axis=0)


def _own_joints(source: Skeleton, body: Skeleton) -> list[int]:
    """The source's joint for each of the body's, if it was trained from the rig's own loops, and otherwise none.

    The rig may also have joints that nothing hangs from, such as a cape. Each gets its parent's.
    """
    kept = np.array([name in source.names or joint in body.parents for joint, name in enumerate(body.names)])
    numbers = np.cumsum(kept) - 1
    legs = tuple(
        replace(leg, chain=tuple(numbers[[*leg.chain]]), **{part: numbers[getattr(leg, part)] for part in LIMB_JOINTS})
        for leg in body.roles.legs
    )
    if source.names != tuple(compress(body.names, kept)) or source.roles.legs != legs:
        return []
    same = np.abs(source.offsets - body.offsets[kept]).max() < SAME_BODY * body.leg_length
    return np.where(kept, numbers, numbers[body.parents]).tolist() if same else []


def _resting_bends(source: Skeleton, body: Skeleton, legs: list[LegFit]) -> Floats:
    """(body joints, 4): the turns that lay the body's resting limbs as the source's lie, where they have no shape of
    their own. That is a straight leg, for an animal's bent one; and an arm in a T, for a creature's as drawn.
    """
    bends = np.tile(rot.IDENTITY, (len(body), 1))
    arms = body.roles.arms if source.capsules is not None else ()
    limbs = zip(body.roles.legs + arms, source.roles.legs + source.roles.arms, strict=False)
    for (ours, theirs), reverses in zip(limbs, [*(leg.reverses for leg in legs), False, False], strict=False):
        thigh, shin = rot.unit(_bones(body, ours))
        if not reverses and thigh @ shin > STRAIGHT:
            upper, lower = rot.between(_bones(body, ours), _bones(source, theirs))
            end = rot.IDENTITY if ours in body.roles.legs else lower  # a foot stays flat
            for joint, turn in ((ours.upper, upper), (ours.lower, lower), (ours.end, end)):
                bends[slice(*subtree(body, joint))] = turn
    return bends


def _leg_fits(theirs: Legs, ours: Legs, rig: Rig) -> list[LegFit]:
    """Each foot keeps its own place under the body: its stance's width and, on four legs, its back's length."""
    our_feet, their_feet = (
        legs.skeleton.rest.positions[legs.ankles] - centre(legs.skeleton.roles, legs.skeleton.rest)
        for legs in (ours, theirs)
    )
    aside = rig.fit.stance - their_feet[:, 0]
    ahead = (our_feet + ours.balls - their_feet - theirs.balls)[:, 2] * (len(ours.each) > 2)
    stops = np.cumsum([0, *(len(sole.joints) for sole in rig.fit.soles)]) if rig.fit.soles else [0] * (len(aside) + 1)
    return [
        LegFit(
            stance=(aside[leg], our.ball_height - their.ball_height, ahead[leg]),
            reverses=our.knee_side != their.knee_side,
            sole=stops[leg],
            sole_stop=stops[leg + 1],
        )
        for leg, (our, their) in enumerate(zip(ours.each, theirs.each, strict=True))
    ]


def _arm_fits(body: Skeleton, spread: float, palms: Sequence[tuple[Floats, float]]) -> list[ArmFit]:
    arms = [
        ArmFit(
            chest=body.parents[arm.chain[0]],
            upper=arm.upper,
            upper_stop=subtree(body, arm.upper)[1],
            spread=(0.0, 0.0, np.sin(side * spread / 2), np.cos(spread / 2)),
        )
        for arm, side in zip(body.roles.arms, (1, -1), strict=False)
    ]
    for fit, arm, (palm, clearance) in zip(arms, body.roles.arms, palms, strict=False):
        fit.wrist, fit.palm, fit.clearance = arm.end, tuple(palm), clearance
    return arms


def bones_of(rig: Rig) -> list[Bone]:
    """Each joint of the rig's file moves rigidly with one of the body, or with the root. Their rest pose shows how."""
    unturned = Pose(np.zeros((1, len(rig.body), 3), np.float32), np.tile(rot.IDENTITY, (1, len(rig.body), 1)))
    rest = rig.model_poses(unturned, np.zeros((1, 4)))[0]
    rows = zip(rig.model.skeleton.parents, rig.leaders, rest.positions, rest.rotations, strict=True)
    return [Bone(parent=parent, leader=leader, offset=at, frame=turn, scale=1.0) for parent, leader, at, turn in rows]


class Retargeter:
    def __init__(self, source: Skeleton, rig: Rig, scale: float = 1.0, usual: Floats | None = None) -> None:
        """`scale` enlarges the source's motion, about the origin. `usual` (source joints, 4) are the turns of the
        source's pose that the rig's rest pose stands for, if that is not its own rest pose.
        """
        self.rig, self.scale, body, fit = rig, scale, rig.body, rig.fit
        if (their_count := len(source.roles.legs)) != (count := len(body.roles.legs)):
            raise FootworkError(f"the rig goes on {count} legs, and the motion on {their_count}")
        source = replace(source, offsets=source.offsets * np.float32(scale), tips=source.tips * np.float32(scale))
        own_joints = _own_joints(source, body)
        source = source if usual is None else source.resting_as(usual)
        theirs, ours = Legs(source), Legs(body, easy=EASY)
        legs, hulls = _leg_fits(theirs, ours, rig), [*fit.soles, *filter(None, [fit.belly])]
        points = [each for hull in hulls for each in zip(hull.joints, hull.offsets, strict=True)]
        self.fit = Retargeting(
            source=theirs.record,
            body=ours.record,
            own_motion=bool(own_joints),
            from_usual=[] if usual is None or own_joints else list(rot.inverse(usual)),
            sources=own_joints or list(source_joints(source, body)),
            bends=list(_resting_bends(source, body, legs)),
            legs=legs,
            # An artist's own motion allows for the artist's own bulk.
            arms=_arm_fits(body, 0.0, ()) if source.roles.extras else _arm_fits(body, fit.arm_spread, fit.palms),
            hull=[HullPoint(joint=joint, offset=offset) for joint, offset in points],
            belly=legs[-1].sole_stop,
            belly_clearance=fit.belly_clearance,
        )

    @cached_property
    def on_body(self) -> RigModel:
        return body_model(self.fit, self.rig.body, self.scale)

    @cached_property
    def on_model(self) -> RigModel:
        """With every joint of the rig's file. Those above the hips go along the ground with the root."""
        return packed(replace(self.on_body, bones=bones_of(self.rig)))

    def apply(self, poses: Pose, world: World) -> Pose:
        """(frames, source joints) -> (frames, joints of the rig's `body`). `world` is the ground once it is scaled."""
        positions, rotations = (np.empty((len(poses), len(self.rig.body), width), np.float32) for width in (3, 4))
        ground = world.shrunk(self.scale)
        for start in range(0, len(poses), FRAMES_AT_ONCE):
            some = poses[frames := slice(start, start + FRAMES_AT_ONCE)]
            moved = on_rig(self.on_body, ground, some, some.positions[:, 0, ::2], 0.0)
            positions[frames], rotations[frames] = moved.positions, moved.rotations
        return Pose(positions, rotations)
