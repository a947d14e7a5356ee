"""Generated clip files whose true poses come from scipy, not from the code under test."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.formats import read_clip

TURNS = ["Zrotation", "Xrotation", "Yrotation"]
PLACES = ["Xposition", "Yposition", "Zposition"]


@dataclass
class Sample:
    head: str  # up to and with the Frame Time line
    rows: list[str]
    parents: list[int]
    positions: np.ndarray
    matrices: np.ndarray

    @property
    def text(self):
        return self.head + "".join(f"{row}\n" for row in self.rows)

    @property
    def first_row_line(self):
        return self.head.count("\n") + 1


def _make_bvh(seed=0, joints=6, frames=5, any_channels=False):
    random = np.random.default_rng(seed)
    lines, parents, inside, columns = ["HIERARCHY"], [], [], []
    positions, matrices = np.zeros((frames, joints, 3)), np.zeros((frames, joints, 3, 3))
    for joint in range(joints):
        channels = TURNS if joint else PLACES + TURNS
        if any_channels:
            channels = list(random.permutation(PLACES + TURNS)[: random.integers(0 if joint else 1, 7)])
        offset = random.uniform(-20, 20, 3).round(2)
        shift, turn = np.tile(offset, (frames, 1)), Rotation.identity(frames)
        for channel in channels:
            columns.append(random.uniform(-170, 170, frames).round(2))
            if channel.endswith("position"):
                shift[:, "XYZ".index(channel[0])] = columns[-1]
            else:
                turn = turn * Rotation.from_euler(channel[0], columns[-1][:, None], degrees=True)
        parents.append(inside[-1] if inside else -1)
        positions[:, joint], matrices[:, joint] = shift, turn.as_matrix()
        if joint:
            above = matrices[:, parents[-1]]
            positions[:, joint] = positions[:, parents[-1]] + np.einsum("fab,fb->fa", above, shift)
            matrices[:, joint] = above @ turn.as_matrix()
        lines += [f"{'JOINT' if joint else 'ROOT'} bone{joint}", "{", "OFFSET {:.2f} {:.2f} {:.2f}".format(*offset)]
        lines.append(" ".join(["CHANNELS", str(len(channels)), *channels]))
        inside.append(joint)
        closing = len(inside) if joint == joints - 1 else random.integers(len(inside))
        if closing:
            lines += ["End Site", "{", "OFFSET 1.00 2.00 3.00", "}"] + ["}"] * closing
            del inside[-closing:]
    head = "\n".join([*lines, "MOTION", f"Frames: {frames}", "Frame Time: 0.02", ""])
    rows = [" ".join(f"{value:.2f}" for value in row) for row in np.transpose(columns)]
    return Sample(head, rows, parents, positions, matrices)


def _damage(text, random):
    """One to three slips: a piece cut out, repeated or replaced, or the end lost."""
    scraps = ["{", "}", "\n", " ", "-", ",", "nan", "1e999", "99999999999999999999", "#", ":", "é", "\0", "0", "²", "_"]
    for _ in range(random.integers(1, 4)):
        start = random.integers(len(text) + 1)
        end = start + random.choice([0, 1, 5, 40, 10**6], p=[0.3, 0.3, 0.2, 0.1, 0.1])
        text = text[:start] + str(random.choice(["", text[start:end] * 2, *scraps])) + text[end:]
    return text


@pytest.fixture
def make_bvh():
    return _make_bvh


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file of this name."""

    def read_as(content, name="clip.bvh"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_clip(tmp_path / name)

    return read_as


@pytest.fixture
def survives_damage():
    """Damaged text gives a finite clip or a one-line error, and nothing else."""

    def check(text, attempt):
        random = np.random.default_rng(0)
        for _ in range(600):
            try:
                clip = attempt(_damage(text, random))
            except FootworkError as error:
                assert str(error).isprintable()
            else:
                assert np.isfinite(clip.poses.positions).all() and 0 < clip.fps < np.inf
                np.testing.assert_allclose(np.linalg.norm(clip.poses.rotations, axis=-1), 1, atol=1e-4)

    return check
