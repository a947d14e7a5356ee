"""Motion encoded for training."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Clip, Gait, Labels
from mocap.pose import Pose

from ..trajectory import AHEAD, Outlook
from ..world import World
from .capture import Capture, local_poses, root_of
from .features import JUMP_SECONDS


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


def encoded(capture: Capture, poses: Pose, labels: Labels, outlook: Outlook, world: World, controls: Floats) -> Samples:
    """One take, from poses in the world and labels whose phase is unwrapped."""
    contacts, cycles = labels.contacts, labels.phase
    encoder, rate = capture.encoder, np.diff(cycles, append=cycles[-1]) * FPS
    feet = encoder.footing(poses, gaussian_filter1d(contacts.astype(np.float32), 0.8, axis=0), outlook, world)
    root = np.c_[outlook.position, outlook.heading, world.smoothed.height(outlook.position)]
    shapes = encoder.shapes(local_poses(poses, root), capture.signs)
    outputs = np.concatenate([feet, shapes, rate[:, None], rate[:, None] == 0], axis=1, dtype=np.float32)
    return Samples(controls, outputs, (cycles % 1).astype("f4"), labels.gait.astype("i1"), np.arange(len(poses))[::-1])


def as_recorded(capture: Capture, clip: Clip, world: World) -> Samples:
    """A clip on its own root, with nothing changed."""
    root, frames = root_of(capture.encoder.legs, clip), np.arange(len(clip))
    ahead = [(root[frames + 1] - root[frames]) * FPS, *(root[frames + round(s * FPS)] - root[frames] for s in AHEAD)]
    outlook = Outlook(root[frames, :2], root[frames, 2], np.stack(ahead, 1)[..., :3], np.zeros((len(clip), len(Gait))))
    controls, _ = capture.encoder.controls(outlook, world, np.full(len(clip), JUMP_SECONDS))
    labels = replace(clip.labels, phase=np.unwrap(clip.labels.phase, period=1))
    return encoded(capture, clip.poses, labels, outlook, world, controls).first(len(clip) - 1)
