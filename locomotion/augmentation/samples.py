"""Motion encoded for training."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from locomotion.analysis.frames import FrameTable, in_root_space
from locomotion.features.encoder import Encoder
from locomotion.trajectory import FutureTrajectory
from locomotion.world.ground import World
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, Clip, Gait, Labels
from mocap.pose import Pose

CONTACT_SMOOTHING = 0.8  # frames


@dataclass(frozen=True, eq=False)
class Samples:
    """Takes, end to end."""

    controls: Floats  # (frames, controls)
    outputs: Floats  # (frames, outputs)
    phase: Floats  # (frames,) cycles
    gait: Ints  # (frames,)
    room: Ints  # (frames,): how many more follow in the same take

    def __len__(self) -> int:
        return len(self.phase)

    def starts(self, count: int, frames: int, rng: np.random.Generator) -> Ints:
        """Random frames that `frames` more follow in the same take."""
        drawn = rng.integers(len(self), size=2 * count + 32)
        return np.resize(drawn[self.room[drawn] >= frames], count)

    def first(self, frames: int) -> "Samples":
        """The beginning of a single take."""
        kept = self.controls[:frames], self.outputs[:frames], self.phase[:frames], self.gait[:frames]
        return Samples(*kept, np.arange(frames)[::-1])


def joined(parts: list[Samples]) -> Samples:
    return Samples(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Samples)))


def encoded(
    encoder: Encoder,
    signs: Floats,
    poses: Pose,
    labels: Labels,
    future: FutureTrajectory,
    world: World,
    controls: Floats,
) -> Samples:
    """One take, from poses in the world and labels whose phase is unwrapped."""
    cycles = labels.phase
    rate = np.diff(cycles, append=cycles[-1]) * FPS
    contacts = gaussian_filter1d(labels.contacts.astype(np.float32), CONTACT_SMOOTHING, axis=0)
    root = np.c_[future.position, future.heading, world.smoothed.height(future.position)]
    outputs = np.empty((len(poses), encoder.output_count), np.float32)
    outputs[:, encoder.feet] = encoder.encode_feet(poses, contacts, future, world)
    outputs[:, encoder.pose] = encoder.codec.encode(in_root_space(poses, root), signs)
    outputs[:, encoder.phase_rate] = rate
    outputs[:, encoder.standing] = rate == 0
    return Samples(controls, outputs, (cycles % 1).astype("f4"), labels.gait.astype("i1"), np.arange(len(poses))[::-1])


def as_recorded(encoder: Encoder, signs: Floats, clip: Clip, world: World) -> Samples:
    """A clip on its own root, with nothing changed."""
    table, frames = FrameTable.of(clip), np.arange(len(clip))
    root = table.root_ahead(frames, 0)
    moves = [(table.root_ahead(frames, 1) - root) * FPS]
    moves += [table.root_ahead(frames, round(seconds * FPS)) - root for seconds in encoder.trajectory.ahead]
    styles = np.tile([float(clip.style == style) for style in encoder.styles[1:]], (len(clip), 1))
    asked = np.zeros((len(clip), len(Gait))), styles
    future = FutureTrajectory(root[:, :2], root[:, 2], np.stack(moves, 1)[..., :3], *asked)
    controls = encoder.controls(future, world, np.full(len(clip), encoder.layout.jump_seconds))
    labels = replace(clip.labels, phase=np.unwrap(clip.labels.phase, period=1))
    return encoded(encoder, signs, clip.poses, labels, future, world, controls).first(len(clip) - 1)
