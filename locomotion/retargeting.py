"""Putting a controller's poses on a user's rig, with the rig's feet in the controller's footprints."""

from dataclasses import replace
from itertools import compress

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.fit import Hull
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.retarget import retarget, with_bent_toes
from mocap.rig.model import Rig
from mocap.root_motion import centre
from mocap.skeleton import Limb, Skeleton

from .command import Command
from .controller import Controller
from .world.ground import World

SAME_STRIDE = (0.92, 1.2)  # legs within these shares of a controller's own can take its steps as they are
EASY = 0.3  # of a bent leg's reserve, that reaching may use before the body sinks
SOFT = 0.01  # leg lengths over which sinking and rolling set in, so that no joint jolts
STRAIGHT = np.cos(np.radians(8))  # a leg that rests straighter than this has no shape of its own
SHORTEST_FOOT, STEEPEST_FOOT = 0.05, 0.9  # in leg lengths; and the sine of a raised toe's pitch
WALKING_FROUDE = 0.45  # speed over the square root of gravity times the legs' length
SAME_BODY = 0.002  # leg lengths by which two skeletons' bones may differ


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


def _leg_bones(legs: Legs, pose: Pose) -> Floats:
    """(..., legs, 2, 3): thighs and shins."""
    return np.diff(pose.positions[..., legs.joints, :], axis=-2)


def _knee_bends(bones: Floats) -> Floats:
    return np.arccos(np.clip(rot.unit(bones).prod(axis=-2).sum(axis=-1), -1, 1))


def _same_body(source: Skeleton, body: Skeleton) -> bool:
    """As for a controller that was trained from the rig's own loops."""
    if source.names != body.names or source.roles.legs != body.roles.legs:
        return False
    return bool(np.abs(source.offsets - body.offsets).max() < SAME_BODY * body.leg_length)


def _softplus(values: Floats, width: float) -> Floats:
    """Zero under zero, and the values themselves well above `width`."""
    return np.maximum(values, 0) * np.tanh(np.maximum(values, 0) / width)


class Retargeter:
    """Remembers nothing from pose to pose, so a batch may be a crowd or the frames of a clip."""

    def __init__(self, source: Skeleton, rig: Rig, scale: float = 1.0, usual: Floats | None = None) -> None:
        """`scale` enlarges the source's motion, about the origin. `usual` (source joints, 4) are the turns of the
        source's pose that the rig's rest pose stands for, if that is not its own rest pose.
        """
        self.rig, self.scale, body = rig, scale, rig.body
        if (theirs := len(source.roles.legs)) != (ours := len(body.roles.legs)):
            raise FootworkError(f"the rig goes on {ours} legs, and the motion on {theirs}")
        source = replace(source, offsets=source.offsets * np.float32(scale), tips=source.tips * np.float32(scale))
        self.own_motion = _same_body(source, body)
        self.from_usual = None if usual is None or self.own_motion else rot.inverse(usual)
        self.source = source if usual is None else source.resting_as(usual)
        self._fit = rig.fit
        self.theirs = Legs(self.source)
        self.ours = Legs(body, easy=EASY)
        pairs = list(zip(self.ours.each, self.theirs.each, strict=True))
        self.reversed = np.array([ours.knee_side != theirs.knee_side for ours, theirs in pairs])
        self.bends = self._resting_bends()

        # Each foot keeps its own place under the body: its stance's width and, on four legs, its back's length.
        our_feet, their_feet = (
            legs.skeleton.rest.positions[legs.ankles] - centre(legs.skeleton.roles, legs.skeleton.rest)
            for legs in (self.ours, self.theirs)
        )
        self.aside = (rig.fit.stance - their_feet[:, 0]).astype(np.float32)
        ahead = (our_feet + self.ours.balls - their_feet - self.theirs.balls)[:, 2]
        self.ahead = (ahead * (ours > 2)).astype(np.float32)
        # An artist's own motion allows for the artist's own bulk.
        spread = 0.0 if source.roles.extras else rig.fit.arm_spread
        self.spreads = [rot.from_vector(np.array([0, 0, side * spread], np.float32)) for side in (1, -1)]

    def _resting_bends(self) -> Floats:
        """(body joints, 4): the turns that lay our resting limbs as theirs lie, where ours have no shape of their own.

        That is a straight leg, for an animal's bent one; and an arm in a T, for a creature's, which rests as drawn.
        """
        body, source = self.ours.skeleton, self.source
        bends = np.tile(rot.IDENTITY, (len(body), 1))
        arms = body.roles.arms if source.capsules is not None else ()
        limbs = zip(body.roles.legs + arms, source.roles.legs + source.roles.arms, strict=False)
        for (ours, theirs), reverses in zip(limbs, [*self.reversed, False, False], strict=False):
            thigh, shin = rot.unit(_bones(body, ours))
            if not reverses and thigh @ shin > STRAIGHT:
                upper, lower = rot.between(_bones(body, ours), _bones(source, theirs))
                end = rot.IDENTITY if ours in body.roles.legs else lower  # a foot stays flat
                for joint, turn in ((ours.upper, upper), (ours.lower, lower), (ours.end, end)):
                    bends[body.ancestry[:, joint] > 0] = turn
        return bends

    def apply(self, pose: Pose, world: World) -> Pose:
        """(batch, source joints) -> (batch, joints of the rig's `body`). `world` is the ground once it is scaled."""
        legs, pose = self.ours, Pose(pose.positions * np.float32(self.scale), pose.rotations)
        if self.own_motion:
            lifts = self._lifts(pose, world)[..., None] * rot.UP
            return self._reach(pose, pose.positions[:, legs.ankles] + lifts, np.zeros(len(pose), np.float32))
        if self.from_usual is not None:
            pose = Pose(pose.positions, rot.multiply(pose.rotations, self.from_usual))
        ankles, ground = self._ankles(pose, world)
        moved = self._turned_alike(pose)
        if len(legs.each) == 4:
            moved = self._pitched(moved, ankles)
        # The legs hang over the same place as before, and from as high as their own bend puts them.
        shift = (pose.positions[:, self.theirs.hips] - moved.positions[:, legs.hips]).mean(axis=1)
        shift[:, 1] = (ankles - moved.positions[:, legs.ankles])[..., 1].mean(axis=1)
        moved = Pose(moved.positions + shift[:, None], moved.rotations)
        short = legs.shortfall(moved, ankles - moved.positions[:, legs.ankles])
        rise = -np.linalg.norm(_softplus(short, SOFT * legs.length), 4, axis=1)
        if self._fit.belly:
            sunk = self._fit.belly_clearance - rise - self._lowest(self._fit.belly, moved, world)
            rise += _softplus(sunk, SOFT * legs.length)
        moved = self._reach(moved, ankles, rise)
        if self._fit.soles:
            lifts = self._lifts(self._with_toes(moved, ground), world)
            ankles[..., 1] += lifts
            ground = ground + lifts  # so that the toes stay as bent
        return self._with_toes(self._reach(moved, ankles, 0 * rise), ground)  # soft IK stops a little short at first

    def _lifts(self, pose: Pose, world: World) -> Floats:
        """(batch, legs): how far each foot must rise for its skin to be out of the ground."""
        depths = np.zeros((len(pose), len(self.ours.each)), np.float32)
        for leg, sole in enumerate(self._fit.soles):
            depths[:, leg] = -self._lowest(sole, pose, world)
        return _softplus(depths, SOFT * self.ours.length)

    def _reach(self, pose: Pose, ankles: Floats, rise: Floats) -> Pose:
        legs = self.ours
        return legs.reach(pose, ankles - pose.positions[:, legs.ankles], rot.IDENTITY, rise)

    def _with_toes(self, pose: Pose, ground: Floats) -> Pose:
        return with_bent_toes(self.ours, pose, ground)

    @staticmethod
    def _lowest(hull: Hull, pose: Pose, world: World) -> Floats:
        """(batch,): the height over the ground of its lowest point."""
        points = pose.positions[:, hull.joints] + rot.rotate(pose.rotations[:, hull.joints], hull.offsets)
        return (points[..., 1] - world.height(points)).min(axis=1)

    def _turned_alike(self, pose: Pose) -> Pose:
        """Our joints turned as theirs are, with the arms spread."""
        legs, body = self.ours, self.ours.skeleton
        moved = retarget(pose, self.source, body)
        turns = rot.multiply(moved.rotations, self.bends)
        for arm, spread in zip(body.roles.arms, self.spreads, strict=False):
            chest, joints = turns[:, body.parents[arm.chain[0]], None], body.ancestry[:, arm.upper] > 0
            turns[:, joints] = rot.multiply(
                rot.multiply(rot.multiply(chest, spread), rot.inverse(chest)), turns[:, joints]
            )
        if not self.reversed.any():
            return body.pose(moved.positions[:, 0], turns)
        # A knee that bends the other way cannot copy theirs. Its leg keeps its shape, and IK gives it their reach.
        for leg in compress(body.roles.legs, self.reversed):
            bones = (body.ancestry[:, leg.upper] > 0) & (body.ancestry[:, leg.end] == 0)
            turns[:, bones] = turns[:, body.parents[leg.chain[0]], None]
        moved = body.pose(moved.positions[:, 0], turns)
        spans = self._spans(pose) - (moved.positions[:, legs.ankles] - moved.positions[:, legs.hips])
        return legs.reach(moved, spans * self.reversed[:, None], rot.IDENTITY, np.zeros(len(pose), np.float32))

    def _spans(self, pose: Pose) -> Floats:
        """(batch, legs, 3): from our hips to our ankles, if our legs swing as far as theirs, and bend as much more."""
        ours, theirs = (_leg_bones(legs, legs.skeleton.rest) for legs in (self.ours, self.theirs))
        posed = _leg_bones(self.theirs, pose)
        thighs, shins = np.linalg.norm(ours, axis=-1).T
        bends = np.maximum(_knee_bends(ours) + _knee_bends(posed) - _knee_bends(theirs), 0)
        lengths = np.sqrt(thighs**2 + shins**2 + 2 * thighs * shins * np.cos(bends))
        girdles = pose.rotations[:, [self.source.parents[leg.chain[0]] for leg in self.source.roles.legs]]
        swings = rot.between(rot.rotate(girdles, theirs.sum(axis=-2)), posed.sum(axis=-2))
        return rot.rotate(rot.multiply(swings, girdles), rot.unit(ours.sum(axis=-2))) * lengths[..., None]

    def _pitched(self, pose: Pose, ankles: Floats) -> Pose:
        """On four legs, with each end of the back as high as its own pair of legs holds it."""
        legs = self.ours
        gaps, hips = (ankles - pose.positions[:, legs.ankles])[..., 1], pose.positions[:, legs.hips]
        back = (hips[:, 2:] - hips[:, :2]).mean(axis=1)
        lift = (gaps[:, 2:] - gaps[:, :2]).mean(axis=1, keepdims=True) * rot.UP
        turn = rot.between(back, back + lift)[:, None]
        return legs.skeleton.pose(pose.positions[:, 0], rot.multiply(turn, pose.rotations))

    def _ankles(self, pose: Pose, world: World) -> tuple[Floats, Floats]:
        """Where our ankles go (batch, legs, 3), and the ground under the toes.

        Our ball goes where theirs is, but for the stance. That is measured along the foot's own axes, which are still
        while it is planted. A foot whose toe is up rolls on its heel, and then our ankle must be as still as theirs:
        the difference between the two feet is laid along the ground, and not along the foot.
        """
        theirs, ours = self.theirs, self.ours
        soles, feet = theirs.soles(pose), pose.rotations[:, theirs.ankles]
        heel, ball = np.moveaxis(soles[..., 1] - world.height(soles), -1, 0)
        raised = (ball - heel) * (0.5 + 0.5 * np.tanh((ball - heel) / (SOFT * theirs.length)))
        pitch = np.arcsin(
            np.minimum(raised / np.maximum(theirs.balls[:, 2], SHORTEST_FOOT * theirs.length), STEEPEST_FOOT)
        )
        laid = rot.multiply(feet, rot.from_vector(pitch[..., None] * np.array([1, 0, 0], np.float32)))
        left = rot.unit(rot.to_matrix(feet)[..., 0] * np.array([1, 0, 1], np.float32))
        stance = left * self.aside[:, None] + rot.cross(left, rot.UP) * self.ahead[:, None]
        ground = world.height(soles[:, :, 1] + stance)
        taller = [our.ball_height - their.ball_height for our, their in zip(ours.each, theirs.each, strict=True)]
        stance[..., 1] = ground - world.height(soles[:, :, 1]) + taller
        ankles = pose.positions[:, theirs.ankles] + rot.rotate(laid, theirs.balls - ours.balls) + stance
        return ankles.astype(np.float32), ground
