"""The graph's clips, end to end, so that one number names any frame."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Clip, DataSet, Gait, Labels
from mocap.gaits import GRAVITY
from mocap.legs import Legs
from mocap.retarget import mirror
from mocap.series import spans
from mocap.track import root_track

SHORTEST = FPS // 2  # frames of a usable stretch
LEVEL = 0.06  # leg lengths from the floor, beyond which a planted foot stands on something else


def locomotion(data: DataSet) -> DataSet:
    """The stretches of the clips on level ground that have a gait, each as a clip."""
    legs, kept = Legs(data.skeleton), list[Clip]()
    for clip in data.clips[::2]:
        labels = clip.labels
        stances = [
            np.median(heights[start:stop])
            for heights, down in zip(legs.soles(clip.poses)[..., 1].min(axis=-1).T, labels.contacts.T, strict=True)
            for start, stop in spans(down)
        ]
        if np.abs(stances).max(initial=0) > LEVEL * legs.length:
            continue
        for start, stop in spans(labels.gait != Gait.OTHER):
            if stop - start >= SHORTEST:
                cut = slice(start, stop)
                known = Labels(labels.contacts[cut], labels.phase[cut], labels.gait[cut])
                piece = replace(clip, poses=clip.poses[cut], known_labels=known, notes=())
                kept += [piece, mirror(piece)]
    return DataSet(data.skeleton, kept)


class Reel:
    """Every array has a row for each frame. Places and rotations are in each clip's own world."""

    def __init__(self, data: DataSet) -> None:
        self.data, self.skeleton, clips = data, data.skeleton, data.clips
        self.starts = np.cumsum([0, *map(len, clips)])
        self.clip = np.repeat(np.arange(len(clips)), np.diff(self.starts))
        self.gait = np.concatenate([clip.labels.gait for clip in clips])
        self.contacts = np.concatenate([clip.labels.contacts for clip in clips])
        self._hips = np.concatenate([clip.poses.positions[:, 0] for clip in clips])
        self._rotations = np.concatenate([clip.poses.rotations for clip in clips])
        self._support = gaussian_filter1d(self.contacts.astype(np.float32), 1.2, axis=0)
        tracks = [np.column_stack(root_track(self.skeleton.roles, clip.poses)) for clip in clips]
        self.track = np.concatenate(tracks)  # x, z and heading
        travel = np.concatenate([np.gradient(track[:, :2], axis=0) for track in tracks])
        self.velocity = rot.turn(travel * FPS, -self.track[:, 2])  # as the body faces
        self.froude = np.hypot(*self.velocity.T) / np.sqrt(GRAVITY * self.skeleton.leg_length)

    def __len__(self) -> int:
        return len(self.clip)

    def twins(self, frames: Ints) -> Ints:
        """The same frames in the mirror images."""
        return frames - self.starts[self.clip[frames]] + self.starts[self.clip[frames] ^ 1]

    def root(self, times: Floats) -> Floats:
        """(n, 3): x, z and heading at (n,) frames, whole or not."""
        return _between(self.track, times)

    def support(self, times: Floats) -> Floats:
        """(n, legs): contacts that rise and fall over a few frames."""
        return _between(self._support, times)

    def body(self, times: Floats, root: Floats) -> tuple[Floats, Floats]:
        """The hips' place (n, 3) and the joints' rotations (n, joints, 4), seen from `root` (n, 3)."""
        frames, hips = times.astype(int), _between(self._hips, times)
        hips[:, ::2] -= root[:, :2]
        share = (times - frames).astype(np.float32)[:, None, None]
        rotations = rot.blend(self._rotations[frames], self._rotations[frames + 1], share)
        return rot.turn(hips, -root[:, 2]), rot.multiply(rot.about_y(-root[:, 2:]), rotations)


def _between(rows: Floats, times: Floats) -> Floats:
    frames = times.astype(int)
    return rows[frames] + (rows[frames + 1] - rows[frames]) * (times - frames).astype(np.float32)[:, None]
