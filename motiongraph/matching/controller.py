"""Characters that play a matching database."""

import numpy as np
from numpy.typing import ArrayLike

from character.command import BY_SPEED, Command, unpack
from character.controller import DT, Workings
from character.footlock import FootLock
from character.neural.features import JUMP_SECONDS
from character.neural.idle import STAGGER, idling
from character.neural.jumps import JumpClock
from character.seams import faded
from character.trajectory import Trajectory
from character.world import World
from mocap.arrays import Floats, Ints
from mocap.clip import Gait
from mocap.pose import Pose

from .database import Database
from .search import EVERY, Search

LOYALTY = 0.1  # a frame must be this much nearer than the one that is playing
AT_REST = 0.05  # of stirring


class MatchingController:
    """The root is the trajectory's, as a network's is. See `character.controller`."""

    dt = DT

    def __init__(self, database: Database, world: World, count: int, raw: bool) -> None:
        self.skeleton, self.world, self.count = database.encoder.skeleton, world, count
        self.lag = database.handling.velocity_lag
        self._database, self._search = database, Search(database)
        self._trajectory = Trajectory(database.handling, world, count)
        self._lock = None if raw else FootLock(database.encoder.legs, world, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._trajectory.position

    @property
    def heading(self) -> Floats:
        return self._trajectory.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._trajectory.reset(position, heading)
        self._frames, self._clock = np.zeros(self.count, int), np.arange(self.count)  # every take begins in a stand
        self._outputs, self._jumps = self._rows(self._frames), JumpClock(self.count)
        self._gap, self._rate = np.zeros((2, *self._outputs.shape), np.float32)
        self._recent = [self._outputs] * 3
        self._seconds = np.arange(self.count) * STAGGER
        if self._lock:
            self._lock.reset()
        self.step(Command())

    def _rows(self, frames: Ints) -> Floats:
        return self._database.outputs[frames].astype(np.float32)

    def step(self, command: Command) -> Pose:
        encoder = self._database.encoder
        velocity, facing, gait = unpack(command, self.count)
        self._outlook = outlook = self._trajectory.advance(velocity, facing, gait)
        jump_seconds = self._jumps.advance(gait, self._outputs, encoder.standing)
        controls, ground = encoder.controls(outlook, self.world, jump_seconds)
        gait = np.where(np.isin(gait, encoder.gaits) & (gait != Gait.CROUCH), gait, BY_SPEED)
        gait[outlook.gaits[:, Gait.CROUCH] > 0.5] = Gait.CROUCH
        gait[jump_seconds < JUMP_SECONDS] = Gait.JUMP
        self._clock += 1
        self._seconds += DT
        self._play_on(controls)
        due = (self._clock % EVERY == 0) | (jump_seconds == 0)
        for asked in np.unique(gait[due]).tolist():
            self._match(np.flatnonzero(due & (gait == asked)), controls, asked)
        self._gap, self._rate = faded(self._gap, self._rate)
        self._recent = [self._rows(self._frames) + self._gap, *self._recent[:2]]
        # A switch keeps the velocity but not the acceleration. This spreads that jolt, for one frame's delay.
        self._outputs = outputs = (self._recent[0] + 2 * self._recent[1] + self._recent[2]) / 4
        shapes = outputs[:, encoder.shape] + idling(self._database.idle, outputs[:, encoder.standing], self._seconds)
        pose = encoder.pose(shapes, outlook.position, outlook.heading, ground)
        return self._lock.apply(pose, outputs[:, encoder.contacts]) if self._lock else pose

    def _play_on(self, controls: Floats) -> None:
        """A character that is to go on standing holds its frame, where the take would set off again."""
        database, groups = self._database, self._database.encoder.control_groups
        resting = controls[:, groups["stirring"]].max(axis=1) < AT_REST
        leaving = database.controls[self._frames + 1][:, groups["stirring"]].max(axis=1) >= AT_REST
        leaving |= database.gait.take(self._frames + 3 * EVERY, mode="clip") == Gait.JUMP
        leaving |= database.room[self._frames] < 3 * EVERY
        stands = database.outputs[self._frames, database.encoder.standing] > 0.5
        self._frames += ~(resting & leaving & stands & (database.gait[self._frames] != Gait.JUMP))

    def _match(self, who: Ints, controls: Floats, gait: int) -> None:
        """Switch to a nearer frame, and carry the pose and its velocity over as a gap that dies away."""
        search, now = self._search, self._frames[who]
        queries = search.queries(controls[who], now)
        distance, nearest = search.nearest(queries, gait)
        staying = np.linalg.norm(queries - search.features[now], axis=1) - LOYALTY
        just_played = (nearest <= now) & (nearest > now - 2 * EVERY)  # going back to it would freeze the pose
        switch = ((distance < staying) & ~just_played) | ~search.allowed(gait, now)
        who, now, nearest = who[switch], now[switch], nearest[switch]
        gap = self._rows(now) - self._rows(nearest)
        self._gap[who] += gap
        self._rate[who] += self._rows(now + 1) - self._rows(nearest + 1) - gap
        self._frames[who] = nearest

    def signals(self) -> dict[str, Floats]:
        return {"contacts": np.clip(self._outputs[:, self._database.encoder.contacts], 0, 1)}

    def workings(self) -> Workings:
        encoder, place = self._database.encoder, self.position[:1]
        raw = encoder.pose(self._outputs[:1, encoder.shape], place, self.heading[:1], self.world.smoothed.height(place))
        return Workings(raw[0])

    def overlays(self) -> dict[str, Floats]:
        return {"trajectory": self._outlook.line(self.world)}
