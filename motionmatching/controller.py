"""Characters that play a matching database."""

import numpy as np

from locomotion.balance import Leaning
from locomotion.command import BY_SPEED, Command
from locomotion.controller import DebugInfo
from locomotion.features.controller import FeatureController
from locomotion.inertialization import Inertializer
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, GRAVITY, Gait
from mocap.pose import Pose

from .database import Database
from .search import EVERY, HEAD_START, PRESSED, Search

AT_REST = 0.05  # of the "moving" controls
CONTACT_FADE = 0.8  # per frame, on top of inertialization. At once, a switch would stop a swinging foot dead
OVERLEAN = 1.2  # frames show less than the lean that their roots need
STEADY_EASE = 0.02  # per frame; a lasting bank is made up in full, but one sharp turn hardly counts
MOST_BACKWARDS = 0.03  # radians that a knee may bend the wrong way


class MatchingController(FeatureController):
    STATE = ("batch", "_frames", "_clock", "_recent", "_inertializer", "_lacking", "_bank")

    def __init__(self, database: Database, world: World, count: int, raw: bool) -> None:
        self._database = database
        self._search = Search(database)
        self._leaning = Leaning(database.encoder.skeleton)
        self._knee_axes = np.array([[leg.knee_side, 0, 0] for leg in database.encoder.legs.each], np.float32)
        super().__init__(database.encoder, database.record, world, count, raw)

    def _begin(self) -> None:
        self._frames = np.zeros(self.count, int)  # every take begins in a stand
        self._clock = np.arange(self.count)  # so that a crowd's searches are spread over the frames
        self._recent = tuple(self._rows(self._frames) for _ in range(3))
        self._inertializer = Inertializer(self._recent[0].shape)
        self._bank = np.zeros(self.count)
        self.tick(Command())

    def _rows(self, frames: Ints) -> Floats:
        """The outputs in the default style's posture, and then the lean that they come with."""
        outputs, controls = self._database.outputs[frames].astype(np.float32), self._database.controls[frames]
        return np.c_[self._styled(outputs, -controls), self._encoder.lean(controls)]

    def _styled(self, outputs: Floats, controls: Floats) -> Floats:
        encoder, style_poses = self._encoder, self._database.style_poses
        if len(style_poses):
            outputs[:, encoder.pose] += controls[:, encoder.control_columns["styles"]] @ style_poses
        return outputs

    def _next_outputs(self, inputs: Floats) -> Floats:
        encoder, controls = self._encoder, inputs
        gait, jump_seconds = self.batch["character.command.gait"], self.batch["character.jump_seconds"]
        gait = np.where(np.isin(gait, encoder.gaits) & (gait != Gait.CROUCH), gait, BY_SPEED)
        if Gait.RUN in encoder.gaits:
            ahead = controls[:, encoder.control_columns["travel"]][:, 1::2] / (1, *encoder.trajectory.ahead)
            froude = ahead.min(axis=1) / np.sqrt(GRAVITY * encoder.legs.length)
            gait[(gait == BY_SPEED) & (froude > self._database.parameters.fastest_walk)] = Gait.RUN
        if Gait.CROUCH in encoder.gaits:
            crouching = controls[:, encoder.control_columns["gaits"].start + encoder.gaits.index(Gait.CROUCH)]
            gait[crouching > 0.5] = Gait.CROUCH
        gait[jump_seconds < encoder.layout.jump_seconds - HEAD_START[1] / FPS] = Gait.JUMP
        gait[jump_seconds == 0] = PRESSED
        self._clock += 1
        self._play_on(controls)
        parameters, share = self._database.parameters, jump_seconds / encoder.layout.jump_seconds
        committed = (share > parameters.take_off) & (share < parameters.landing)
        committed &= self._database.room[self._frames] > 2 * EVERY
        due = ((self._clock % EVERY == 0) & ~committed) | (jump_seconds == 0)
        for asked in np.unique(gait[due]).tolist():
            self._match(np.flatnonzero(due & (gait == asked)), controls, asked)
        self._inertializer.offset[:, encoder.contacts] *= CONTACT_FADE
        self._inertializer.velocity[:, encoder.contacts] = 0
        self._recent = (self._rows(self._frames) + self._inertializer.advance(), *self._recent[:2])
        # A switch keeps the velocity but not the acceleration. This spreads that jolt, for one frame's delay.
        rows = (self._recent[0] + 2 * self._recent[1] + self._recent[2]) / 4
        self._lacking = self._lean_to_add(encoder.lean(controls), rows[:, -2:])
        return self._styled(rows[:, :-2], controls)

    def _lean_to_add(self, needed: Floats, shown: Floats) -> Floats:
        """(count, 2): aside and ahead. A full bank in a sharp turn would be a pose that no runner takes."""
        aside, ahead = (OVERLEAN * needed - shown).T
        at_once = self._database.parameters.lean_share * (needed - shown)[:, 0]
        self._bank += STEADY_EASE * (aside - at_once - self._bank)
        return np.c_[at_once + self._bank, ahead]

    def _decode(self) -> None:
        super()._decode()
        positions, rotations = self.batch["work.source.position"], self.batch["work.source.rotation"]
        leaned = self._leaned(Pose(positions, rotations))
        positions[:], rotations[:] = leaned.positions, leaned.rotations

    def _leaned(self, poses: Pose) -> Pose:
        """The frame that is playing seldom has just the lean that the root needs, so what it lacks is added."""
        heading = self.heading[: len(poses)]
        return self._leaning.apply(
            self._within_knee_limits(poses), rot.turn(self._lacking[: len(poses)], heading), heading
        )

    def _within_knee_limits(self, poses: Pose) -> Pose:
        """Inertialization can bend a straight knee backwards, and the foot lock's IK would then flip it round."""
        legs = self._encoder.legs
        bones = rot.unit(np.diff(poses.positions[:, legs.joints], axis=2))
        hinges = rot.rotate(poses.rotations[:, legs.hips], self._knee_axes)
        excess = np.maximum(-MOST_BACKWARDS - (np.cross(bones[:, :, 0], bones[:, :, 1]) * hinges).sum(axis=-1), 0)
        if not excess.any():
            return poses
        knees, rotations = legs.joints[:, 1], poses.rotations.copy()
        rotations[:, knees] = rot.multiply(rot.from_vector(hinges * excess[..., None]), rotations[:, knees])
        return self.skeleton.turned(poses, rotations)

    def workings(self) -> DebugInfo:
        return DebugInfo(self._leaned(super().workings().raw[None])[0])

    def _play_on(self, controls: Floats) -> None:
        """A character that is to go on standing holds its frame, where the take would set off again."""
        database, moving = self._database, self._encoder.control_columns["moving"]
        resting = controls[:, moving].max(axis=1) < AT_REST
        leaving = database.controls[self._frames + 1, moving].max(axis=1) >= AT_REST
        leaving |= database.gait.take(self._frames + 3 * EVERY, mode="clip") == Gait.JUMP
        leaving |= database.room[self._frames] < 3 * EVERY
        stands = database.outputs[self._frames, self._encoder.standing] > 0.5
        self._frames += ~(resting & leaving & stands & (database.gait[self._frames] != Gait.JUMP))

    def _match(self, who: Ints, controls: Floats, gait: int) -> None:
        """Switch to a nearer frame, if there is one, and inertialize the difference."""
        search, parameters, now = self._search, self._database.parameters, self._frames[who]
        queries = search.queries(controls[who], now)
        distance, nearest = search.nearest(queries, gait)
        staying = np.linalg.norm(queries - search.features_of(now, gait), axis=1) - parameters.continuation_bias
        just_played = (nearest <= now) & (nearest > now - 2 * EVERY)  # going back to it would freeze the pose
        before, after = (self._database.phase[frames] @ [1, 1j] for frames in (now, nearest))
        most = 2 * np.pi * parameters.most_rewind * self._database.outputs[now, self._encoder.phase_rate]
        rewinds = (np.angle(before * after.conj()) > most) & (abs(before * after) > 0.5)
        rewinds |= (gait == Gait.JUMP) & (search.into_jump[nearest] < search.into_jump[now])
        switch = ((distance < staying) & ~just_played & ~rewinds) | ~search.allowed(gait, now)
        who, now, nearest = who[switch], now[switch], nearest[switch]
        offset = self._rows(now) - self._rows(nearest)
        self._inertializer.offset[who] += offset
        self._inertializer.velocity[who] += self._rows(now + 1) - self._rows(nearest + 1) - offset
        self._frames[who] = nearest
