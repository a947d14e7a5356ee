"""The data set file."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from mocap.base import store
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset.file import read_set, write_set
from mocap.dataset.pipeline import preprocess
from tests.folders import FIXTURES
from tests.keyed import WALKING
from tests.walker import STAND, WALK, write_walker

VERSION_1 = FIXTURES / "data-set-1.h5"  # the walker's [(1.5, 1.3, 0)]; never made again


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "set.h5"))


def test_round_trip(tmp_path):
    write_walker(tmp_path / "gå.bvh", WALK, t_pose=True)
    write_walker(tmp_path / "stand.bvh", STAND)
    data, _ = preprocess([tmp_path])
    write_set(data, tmp_path / "set.h5")
    back = read_set(tmp_path / "set.h5")
    assert (back.skeleton.names, back.skeleton.roles) == (data.skeleton.names, data.skeleton.roles)
    for ours, theirs in zip(back.clips, data.clips, strict=True):
        assert (ours.name, ours.notes, ours.mirrored, ours.fps) == (theirs.name, theirs.notes, theirs.mirrored, 60)
        np.testing.assert_allclose(ours.poses.positions, theirs.poses.positions, atol=1e-5)
        np.testing.assert_equal(vars(ours.labels), vars(theirs.labels))


def test_version_1_still_opens(tmp_path):
    truth, (clip, image) = write_walker(tmp_path / "walk.bvh", [(1.5, 1.3, 0)]), read_set(VERSION_1).clips
    for joint, name in truth.names.items():
        ours = clip.poses.positions[:, clip.skeleton.names.index(name)]
        np.testing.assert_allclose(ours, truth.places[joint], atol=0.04)
    assert image.mirrored and (clip.labels.gait == Gait.WALK).all()
    assert (clip.labels.contacts == truth.contacts).mean() > 0.95


def test_version_2_still_opens_with_its_loop_and_its_style():
    data = read_set(FIXTURES / "data-set-2.h5")
    (clip,) = data.clips
    assert data.styles == ("old",) and clip.loop.speed == pytest.approx(WALKING.speed, rel=0.05)
    assert (clip.labels.gait == Gait.WALK).all() and np.ptp(clip.labels.contacts.astype(int), axis=0).all()


@pytest.mark.parametrize("name", ["rotations", "gait", "skeleton/offsets"])
def test_a_changed_byte_is_noticed(copy, name):
    with h5py.File(copy) as file:
        place = file[name].id.get_chunk_info(0).byte_offset + 5
    content = bytearray(copy.read_bytes())
    content[place] ^= 1
    copy.write_bytes(content)
    with pytest.raises(FootworkError, match=r"set\.h5: is damaged"):
        read_set(copy)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("phase", None),
        ("phase", np.zeros(5)),
        ("phase", np.full(91, np.nan)),
        ("gait", np.full(91, 99)),
        ("clips", "[]"),
        ("clips", '[{"name": "walk", "frames": 500, "notes": []}]'),
        ("clips", "{"),
        ("skeleton/names", '["Hips"]'),
        ("skeleton/parents", np.arange(21)),
    ],
)
def test_parts_that_are_missing_or_do_not_fit(copy, name, value):
    with h5py.File(copy, "r+") as file:
        del file[name]
        if value is not None:
            file[name] = value
    with pytest.raises(FootworkError, match=r"^\S*set\.h5: is damaged[^\n]*$"):
        read_set(copy)


def test_files_that_are_not_data_sets_of_today(copy):
    def refused(cause):
        with pytest.raises(FootworkError, match=cause):
            read_set(copy)

    copy.write_bytes(copy.read_bytes()[:9000])
    refused("is damaged")
    copy.write_text("HIERARCHY")
    refused("not HDF5")
    h5py.File(copy, "w").close()
    refused("that Footwork did not write")
    for kind, version, cause in (("model", 1, "is a model, but a data set is needed"), ("data set", 3, "newer")):
        with store.create(copy, kind, version):
            pass
        refused(cause)
    copy.unlink()
    refused("no such file")
