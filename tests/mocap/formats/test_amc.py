import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.formats import read_clip

pytestmark = pytest.mark.filterwarnings("error")

ASF = """:version 1.10
:units
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
:bonedata
  begin
    name shin
    direction 0 -1 0
    length 4
    axis 10.0 20.0 30.0 ZYX
    dof rz rx
    limits (-10 170)
           (-10 170)
  end
  begin
    name thigh
    direction 0.6 -0.8 0
    length 5
    axis -40.0 15.0 20.0 XYZ
    dof rx ry rz
  end
  begin
    name foot
    direction 0 0 1
    length 2
  end
:hierarchy
  begin
    thigh shin
    root thigh
    shin foot
  end
"""
VALUES = np.random.default_rng(0).uniform(-90, 90, (4, 11)).round(3)


def motion(values=VALUES, header=":FULLY-SPECIFIED\n:DEGREES\n"):
    frame = "{}\nroot {} {} {} {} {} {}\nthigh {} {} {}\nshin {} {}\n"
    return header + "".join(frame.format(number, *row) for number, row in enumerate(values, 1))


def truth(values=VALUES):
    def euler(order, degrees):
        return Rotation.from_euler(order, degrees, degrees=True)

    thigh_axes, shin_axes = euler("xyz", [-40, 15, 20]), euler("zyx", [30, 20, 10])
    thigh = euler("xyz", values[:, 3:6]) * thigh_axes * euler("xyz", values[:, 6:9]) * thigh_axes.inv()
    shin = thigh * shin_axes * euler("zx", values[:, 9:]) * shin_axes.inv()
    knee = values[:, :3] + thigh.apply([3, -4, 0])
    return np.stack([values[:, :3], values[:, :3], knee, knee + shin.apply([0, -4, 0])], axis=1)


@pytest.fixture
def pair(tmp_path, read):
    def read_pair(amc, asf=ASF):
        (tmp_path / "16.asf").write_text(asf)
        return read(amc, "16_01.amc")

    return read_pair


@pytest.mark.parametrize(
    "respell",
    [
        str,
        str.upper,
        lambda text: text.replace("\n", "\r\n\r\n"),
        lambda text: "\ufeff" + text.replace("\n", " # note\n"),
        lambda text: text.replace(".", ","),
        lambda text: re.sub(r"(?<=\d) -", "-", text.replace("\n", " \n")).rstrip(),
    ],
)
def test_matches_scipy_however_it_is_spelled(pair, respell):
    clip = pair(respell(motion()), respell(ASF))
    assert [name.lower() for name in clip.skeleton.names] == ["root", "thigh", "shin", "foot"]
    assert clip.skeleton.tips.tolist() == [[0, 0, 0]] * 3 + [[0, 0, 2]]
    assert clip.fps == 120 and len(clip.notes) == 1 and "assumed 120" in clip.notes[0]
    np.testing.assert_allclose(clip.poses.positions, truth(), atol=1e-4)


def test_radians_in_either_file_and_a_stated_rate(pair):
    radians = np.hstack([VALUES[:, :3], np.radians(VALUES[:, 3:])])
    asf = re.sub(r"-?\d\d\.0", lambda found: str(np.radians(float(found[0]))), ASF).replace("deg", "rad")
    for clip in (pair(motion(radians, ":RADIANS\n")), pair(motion(radians, ""), asf), pair(motion(), asf)):
        np.testing.assert_allclose(clip.poses.positions, truth(), atol=1e-4)
    clip = pair(":SAMPLES-PER-SECOND 60\n" + motion())
    assert (clip.fps, clip.notes) == (60, ())


@pytest.mark.parametrize(
    ("amc", "right", "others"),
    [
        ("16_01.amc", "16.ASF", ["1.asf", "160.asf"]),
        ("69_x343-walk.amc", "69.asf", ["16.asf"]),
        ("16_01.amc", "16_01.asf", ["16.asf"]),
        ("walk.amc", "actor.asf", ["._actor.asf"]),
        ("walk.amc", "named.asf", ["16.asf"]),
    ],
)
def test_finds_its_skeleton(tmp_path, read, amc, right, others):
    for name in (right, *others):
        (tmp_path / name).write_text(ASF if name == right else "wrong")
    assert len(read("#!OML:ASF F:\\takes\\Named.ASF\n" + motion(), amc)) == 4


def test_a_missing_or_uncertain_skeleton_is_refused(tmp_path, read):
    with pytest.raises(FootworkError, match=r"skeleton is missing; put 16\.asf"):
        read(motion(), "16_01.amc")
    for name in ("1.asf", "2.asf"):
        (tmp_path / name).write_text(ASF)
    with pytest.raises(FootworkError, match="none of the 2 skeletons"):
        read(motion(), "16_01.amc")


def test_a_file_cut_anywhere_in_the_last_frame_loses_that_frame(pair):
    text = motion()
    for end in range(text.index("\n4\n") + 2, text.rindex(" ") + 2):
        clip = pair(text[:end])
        assert "line 15: the file stops inside the last frame" in clip.notes[0]
        np.testing.assert_allclose(clip.poses.positions, truth()[:3], atol=1e-4)


def test_a_bone_left_out_is_filled_or_held(pair):
    def without_second_shin(text):
        return re.sub(r"shin .*\n3\n", "3\n", text)

    clip = pair(without_second_shin(motion()))
    assert "line 7: values are missing in 1 of 4" in clip.notes[0]
    np.testing.assert_allclose(clip.poses.positions[[0, 2, 3]], truth()[[0, 2, 3]], atol=1e-4)
    held = VALUES.copy()
    held[1, 9:] = held[0, 9:]
    np.testing.assert_allclose(pair(without_second_shin(motion(header=""))).poses.positions, truth(held), atol=1e-4)
    assert "jump from 2 to 7" in pair(motion().replace("\n3\n", "\n7\n")).notes[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\nshin ", "\ntail ", "16_01.amc, line 6: 'tail' is not a bone of 16.asf"),
        ("\nthigh ", "\nthigh 1 ", "16_01.amc, line 5: thigh needs 3 numbers"),
        ("\n2\n", "\n", "16_01.amc, line 7: root comes twice"),
        ("\n1\n", "\n", "16_01.amc, line 3: root comes before the first frame"),
        ("angle deg", "angle grad", "16.asf, line 3: the angle unit"),
        ("length 4", "length four", "16.asf, line 11: length needs a finite number"),
        ("    length 4\n", "", "16.asf, line 8: this bone has no length"),
        ("ZYX", "ZZX", "16.asf, line 12: the axis order"),
        ("dof rz", "dof rw", "16.asf, line 13: unknown freedom 'rw'"),
        ("name foot", "name shin", "16.asf, line 24: a second bone named shin"),
        ("shin foot", "shin toe", "16.asf, line 33: the hierarchy names 'toe'"),
        ("shin foot", "shin foot thigh", "16.asf, line 33: thigh cannot hang from shin"),
        ("root thigh", "foot thigh", "16.asf, line 34: the hierarchy does not join shin"),
        (":hierarchy", ":skin", "16.asf, line 34: no :hierarchy section"),
    ],
)
def test_faults_are_refused_at_their_line(pair, old, new, cause):
    with pytest.raises(FootworkError, match=cause):
        pair(motion().replace(old, new, 1), ASF.replace(old, new, 1))


def test_damage_never_crashes(pair, survives_damage):
    survives_damage(motion(), pair)
    survives_damage(ASF, lambda asf: pair(motion(), asf))


def test_a_real_take_matches_its_bvh(shared):
    amc, bvh = (read_clip(shared / f"mocap/same-take/01_01.{suffix}") for suffix in ("amc", "bvh"))
    assert amc.skeleton.parents.tolist() == bvh.skeleton.parents.tolist()
    bones = [clip.poses.positions - clip.poses.positions[:, clip.skeleton.parents] for clip in (amc, bvh)]
    kept = np.flatnonzero(bvh.skeleton.offsets.any(axis=1))  # the conversion gives the thorax and hands no length
    assert len(kept) > 15
    np.testing.assert_allclose(bones[0][:, kept], bones[1][1:, kept], atol=1e-3)
    np.testing.assert_allclose(amc.poses.positions[:, :14], bvh.poses.positions[1:, :14], atol=1e-3)
