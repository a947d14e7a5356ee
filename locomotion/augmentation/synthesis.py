"""Training samples: the recorded steps, re-timed and re-planted along the very roots that the runtime will give.

Capture holds few starts, stops and sharp turns, and none as abrupt as a stick asks for. So a random player drives the
runtime's own trajectory over random ground, and for every step the best-fitting recorded one is laid on it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from locomotion.balance import Leaning, lean_for
from locomotion.command import Command, style_shares, unpack
from locomotion.drivers.stick import random_stick
from locomotion.features.encoder import Encoder
from locomotion.trajectory import FutureTrajectory, Trajectory
from locomotion.world.ground import World
from locomotion.world.terrain import random_patch
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import without_short
from mocap.clip import FPS, GRAVITY, Gait, Labels
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import plant_feet

from .encoded_frames import EncodedFrames
from .foot_placement import balancing, lean_of, parting, stepping_off, straightened
from .jumping import JumpTiming
from .postures import Postures
from .samples import Samples, encoded
from .step_selection import Segment, StepSelector

TAKE = 20 * FPS  # frames
TOGETHER = 64  # takes whose roots are stepped as one crowd
PATCH_METRES = 50
STRAFING = 0.3  # of the player's moves
CALM, CALM_SIDED = 0.1, 0.25  # of the takes: a steady stride is what a player sees most, and what a loop or a style is
# Swinging feet go this much higher at a walk and at a run: averaging many steps flattens their arcs by about as much.
LIFTS, LIFT_FROUDES = {2: (0.35, 0.4), 4: (1.2, 0.5)}, (0.6, 1.0)
SHRUNK_LIFT = 1.5  # more for a paw, by how far its step is shrunk: a short step is not a low one
PARTING_ROUNDS = 2
EASY_LEANS = (0.08, 0.2)  # radians. Only an easy walk straightens its knees: one that lands hard would snap
STOPPING_SHARE = 0.75  # of the gap to a stand, that the last step bends by; two steps take half each
STYLE_KEPT = 0.55  # down to this size, a styled step shrinks in its legs alone
BORROWED_RUN_GAIN = 0.35  # more of a style's posture, as a runner's bent arms show less of it than a walker's
SMOOTHING = 0.8  # frames
STRIDING_JUMP = 0.4  # the share of a standing jump's trunk and arms that a jump from a stride has
SETTLING = 4  # frames over which the one kind of jump gives way to the other
EASING = 3  # frames over which a step slows at take-off, and gathers pace to land


def _lean(future: FutureTrajectory) -> Floats:
    """(frames, 2): what the root's acceleration needs."""
    return lean_for(np.gradient(future.moves[:, 0, :2], axis=0) * FPS)


def _first_steps(segments: list[Segment]) -> list[tuple[int, int, int]]:
    """The first frame, the last, and the leg, of each step from a stand."""
    starts = accumulate(segment.frames for segment in segments)
    return [
        (start, start + step.frames, step.leg)
        for start, (before, step) in zip(starts, pairwise(segments), strict=False)
        if before.first < 0 <= step.first and not before.airborne
    ]


@dataclass(frozen=True, eq=False)
class Augmentation:
    frames: EncodedFrames
    encoder: Encoder
    postures: Postures
    selector: StepSelector
    speeds: tuple[float, ...]  # what the player asks for, as `random_stick` takes them
    style_speeds: dict[str, float]
    lean_gain: float
    uneven_share: float = 0.3  # of the takes

    @cached_property
    def _legs(self) -> Legs:
        """Knees may go nearly straight here; the network smooths over the odd snap."""
        return Legs(self.encoder.skeleton, give=0.84, easy=0.84)

    def _played(self, segment: Segment) -> tuple[Floats, Bools]:
        """A segment's root-space poses and its contacts, with one frame more than it lasts.

        The poses are upright and in the default style, and each is followed by the lean that it came with.
        """
        table, postures, count = self.frames, self.postures, segment.frames + 1
        stand = np.r_[postures.stand, 0, 0].astype(np.float32)
        if segment.first < 0:
            return np.tile(stand, (count, 1)), np.full((count, table.contacts.shape[1]), not segment.airborne)
        times = np.linspace(segment.first, segment.last, count)
        if segment.airborne:
            easing = EASING * (1 - np.exp(-np.arange(count) / EASING))
            easing += easing[-1] - easing[::-1]
            times += (easing - np.linspace(0, easing[-1], count)) * min((segment.last - segment.first) / easing[-1], 1)
        share, before, after = (times % 1).astype(np.float32)[:, None], times.astype(int), np.ceil(times).astype(int)
        poses = table.poses[before] * (1 - share) + table.poses[after] * share
        poses -= postures.styles[segment.style] + postures.crouch * (
            table.keyed[before[0]] and table.gait[before[0]] == Gait.CROUCH
        )
        poses = np.c_[poses, table.lean[before]].astype(np.float32)
        sizes = np.full(len(stand), segment.size, np.float32)
        if table.styles[segment.style] and not table.keyed[before[0]]:
            sizes[3:-2] = min(segment.size / STYLE_KEPT, 1)
            sizes[table.leg_columns] = segment.size
        poses += (1 - sizes) * (stand - poses)
        return poses, table.contacts[np.rint(times).astype(int)] & (not segment.airborne)

    def _spliced(self, segments: list[Segment]) -> tuple[Floats, Bools]:
        """The segments end to end. Where two meet, each bends part of the way to the other."""
        poses, contacts = zip(*map(self._played, segments), strict=True)
        for index, (before, after) in enumerate(pairwise(segments)):
            gap = poses[index + 1][0] - poses[index][-1]
            share = 0 if before.first < 0 else STOPPING_SHARE if after.first < 0 else 0.5
            if index + 2 < len(segments) and segments[index + 2].airborne:  # little of it may be left to bend
                share += (1 - share) * (after.frames < FPS // 6 and before.frames > after.frames)
            for part, segment, amount in ((poses[index][::-1], before, share), (poses[index + 1], after, share - 1)):
                fading = np.linspace(0, np.pi, min(segment.frames, FPS // 2) + 1, dtype=np.float32)
                part[: len(fading)] += amount * gap * (0.5 + 0.5 * np.cos(fading))[:, None]
            if after.leg >= 0 and contacts[index].shape[1] == 2:  # a foot on its way does not touch down in passing
                contacts[index + 1][:-1, after.leg] &= contacts[index][-2, after.leg]
        planted = np.concatenate([part[:-1] for part in contacts])
        planted = np.stack([without_short(~without_short(~foot, 4), 3) for foot in planted.T], axis=1)
        return gaussian_filter1d(np.concatenate([part[:-1] for part in poses]), SMOOTHING, axis=0), planted

    def _cycles(self, segments: list[Segment], frames: int) -> Floats:
        """The unwrapped phase of each frame."""
        share = 0.5 if len(self._legs.each) == 2 else 1  # of a cycle, in a step
        starts = np.cumsum([0] + [segment.frames for segment in segments])
        knots, cycles = [0], [0.0]
        for before, segment, start, stop in zip([segments[0], *segments], segments, starts, starts[1:], strict=False):
            if segment.leg >= 0 and segment.airborne:
                knots.append(stop - 0.51)
                cycles.append(cycles[-1])
                cycles[-2] -= share * (segment.last - segment.first) / (segment.last - before.first)
            elif segment.leg >= 0:
                opening = cycles[-1] + (0.5 - segment.leg / 2 - share - cycles[-1]) % 1
                knots += [start - 0.5, start, stop - 0.51]
                cycles += [cycles[-1], opening, opening + share]
        return np.interp(np.arange(frames), knots, cycles)

    def jump_seconds(self, pressed: Bools) -> Floats:
        """For each frame, as the step's `begin_tick` would have it."""
        lasting = self.encoder.layout.jump_seconds
        seconds = np.full(len(pressed), lasting)
        for frame in np.flatnonzero(pressed).tolist():
            if frame > 1 and seconds[frame - 1] == lasting:
                seconds[frame:] = np.minimum(np.arange(len(pressed) - frame) / FPS, lasting)
        return seconds

    def _jumping(self, vectors: Floats, seconds: Floats, airborne: Floats, on_the_spot: Floats) -> Floats:
        """A jump on the spot has the whole body. In a stride, the legs go on with their step."""
        postures, legs = self.postures, self.frames.leg_columns
        change = postures.jump[np.rint(seconds * FPS).astype(int)]
        in_stride = np.full(change.shape[1], STRIDING_JUMP, np.float32)
        in_stride[legs] = in_stride[:3] = 0
        in_air = airborne * postures.air_shares * (1 if postures.air_shares[legs].any() else 1 - on_the_spot)
        vectors = vectors + change * (in_stride + on_the_spot * (1 - in_stride))
        return vectors + in_air * (postures.air - vectors)

    def _planted(
        self,
        upright: Pose,
        lean: Floats,
        contacts: Bools,
        keyed: Floats,
        sizes: Floats,
        first_steps: list[tuple[int, int, int]],
        future: FutureTrajectory,
        world: World,
    ) -> Pose:
        """The runtime tilts the feet to the slope, so here each is level, at the height under its middle."""
        legs = self.encoder.legs
        poses = Leaning(legs.skeleton).apply(upright, lean, future.heading)
        froude = np.hypot(*future.moves[:, 0, :2].T) / np.sqrt(GRAVITY * legs.length)
        lift = np.interp(froude, LIFT_FROUDES, LIFTS[len(legs.each)]) * (1 - keyed)
        lift += (len(legs.each) == 4) * SHRUNK_LIFT * (1 - sizes)

        def ground(soles: Floats) -> Floats:
            return world.height(soles.mean(axis=2))[..., None]

        offsets = np.zeros((*contacts.shape, 3), np.float32)
        if len(legs.each) == 2:  # four legs have a wide base, and room to pass
            drawn = keyed[:, None] * lean_of(legs, upright, contacts)
            offsets += balancing(legs, poses, contacts, _lean(future), drawn, self.lean_gain)
            for _ in range(PARTING_ROUNDS):
                planted = plant_feet(self._legs, poses, contacts, ground, lift, offsets)
                offsets += parting(legs, planted, contacts) + stepping_off(legs, planted, contacts, first_steps)
        poses = plant_feet(self._legs, poses, contacts, ground, lift, offsets)
        if self.frames.keyed.all():
            return poses
        easy = np.interp(froude, LIFT_FROUDES, (1, 0)) * np.interp(np.hypot(*_lean(future).T), EASY_LEANS, (1, 0))
        poses = straightened(legs, poses, (1 - keyed) * easy * (len(legs.each) == 2))
        return legs.with_bent_toes(poses, ground(legs.soles(poses))[..., 0])

    def motion(
        self, future: FutureTrajectory, jump_seconds: Floats, world: World, rng: np.random.Generator
    ) -> tuple[Pose, Labels]:
        """One character's poses in the world, along a root. The phase is unwrapped."""
        encoder, table, postures, frames = self.encoder, self.frames, self.postures, len(jump_seconds)
        jump, ground = JumpTiming.of(encoder.skeleton), world.smoothed.height(future.position)
        take_offs = np.flatnonzero(jump_seconds == 0) + jump.push
        segments = self.selector.select(future, ground, take_offs, encoder, rng)
        played, contacts = self._spliced(segments)
        vectors, own_lean, contacts = played[:frames, :-2], played[:frames, -2:], contacts[:frames]
        airborne = jump.airborne(jump_seconds)[:, None]
        lengths = [segment.frames for segment in segments]
        sources = np.repeat([int(each.first + each.last) // 2 for each in segments], lengths)[:frames]
        borrowed = (table.style[sources] == 0) & (table.gait[sources] == Gait.RUN) & ~table.keyed[sources]
        manner = future.styles * (1 + BORROWED_RUN_GAIN * gaussian_filter1d(1.0 * borrowed, 6))[:, None]
        vectors += future.gaits[:, Gait.CROUCH, None] * postures.crouch + manner @ postures.styles[1:]
        on_the_spot = gaussian_filter1d(1.0 * (sources < 0), SETTLING) * postures.jump.any()
        vectors = self._jumping(vectors, jump_seconds, airborne, on_the_spot[:, None].astype(np.float32))
        lean = (_lean(future) - rot.turn(own_lean, future.heading)) * (1 - airborne)
        poses = encoder.codec.decode(vectors, future.position, future.heading, ground)

        sizes = np.repeat([segment.size for segment in segments], lengths)[:frames]
        keyed, sizes = gaussian_filter1d(np.array([table.keyed[sources], sizes], float), 6)
        poses = self._planted(poses, lean, contacts, keyed, sizes, _first_steps(segments), future, world)
        soles = self._legs.soles(poses)
        lifts = (soles[..., 1] - world.height(soles)).min(axis=(1, 2))
        tuck = (1 - postures.air_shares[3:].min()) * (1 - on_the_spot / 2)
        poses = jump.apply(self._legs, poses, jump_seconds, lifts, tuck, on_the_spot)
        gait = np.where(sources < 0, Gait.STAND, table.gait[sources])
        gait[future.gaits[:, Gait.CROUCH] > 0.5] = Gait.CROUCH
        gait[jump_seconds < encoder.layout.jump_seconds] = Gait.JUMP
        return poses, Labels(contacts, self._cycles(segments, frames), gait)

    def take(self, future: FutureTrajectory, jump: Bools, world: World, rng: np.random.Generator) -> Samples:
        """One character's frames along a root, given when a `jump` is wanted."""
        jump_seconds = self.jump_seconds(jump)
        poses, labels = self.motion(future, jump_seconds, world, rng)
        controls = self.encoder.controls(future, world, jump_seconds)
        return encoded(self.encoder, self.frames.signs, poses, labels, future, world, controls)

    def roots(self, commands: Iterable[Command], count: int) -> list[tuple[FutureTrajectory, Bools]]:
        """For each of `count` characters, the root that follows the commands, and when they ask for a jump."""
        encoder, futures, jumps = self.encoder, [], []
        trajectory = Trajectory(encoder.trajectory, count, len(encoder.styles) - 1)
        for command in commands:
            velocity, facing, gait = unpack(command, count)
            futures.append(
                vars(trajectory.advance(velocity, facing, gait, style_shares(command, encoder.styles, count)))
            )
            jumps.append(gait == Gait.JUMP)
        columns = [np.stack([future[name] for future in futures], axis=1) for name in futures[0]]
        return [(FutureTrajectory(*own), jump) for *own, jump in zip(*columns, np.transpose(jumps), strict=True)]

    def takes(self, count: int, rng: np.random.Generator) -> Iterator[Samples]:
        """`count` takes, of a second less than TAKE."""
        for part in np.array_split(np.arange(count), -(-count // TOGETHER)):
            yield from self._takes(len(part), rng)

    def _takes(self, count: int, rng: np.random.Generator) -> Iterator[Samples]:
        names = [Gait(gait).name.lower() for gait in (*self.encoder.gaits, Gait.JUMP)]
        calm = np.arange(count) < count * (CALM_SIDED if self.frames.sided.any() else CALM)
        stick = random_stick(
            rng, count, self.speeds, names + [""] * (len(names) < 3), STRAFING, self.style_speeds, calm
        )
        for (future, jump), level in zip(self.roots(islice(stick, TAKE), count), calm, strict=True):
            world = random_patch(rng, PATCH_METRES) if rng.random() < self.uneven_share and not level else World()
            yield self.take(future, jump, world, rng).first(TAKE - FPS)  # the last second had no future to fit
