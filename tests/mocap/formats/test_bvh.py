import gzip
import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.formats import read_clip

pytestmark = pytest.mark.filterwarnings("error")


def wrapped(words, width):
    return "".join(" ".join(words[start : start + width]) + "\n" for start in range(0, len(words), width))


SPELLINGS = {
    "crlf": lambda s: s.text.replace("\n", "\r\n"),
    "cr": lambda s: s.text.replace("\n", "\r"),
    "bom": lambda s: s.text.encode("utf-8-sig"),
    "utf-16": lambda s: s.text.encode("utf-16"),
    "utf-16 with no mark": lambda s: s.text.encode("utf-16-be"),
    "utf-32": lambda s: s.text.encode("utf-32"),
    "lower case": lambda s: s.text.lower(),
    "upper case": lambda s: s.text.upper(),
    "tabs": lambda s: s.text.replace(" ", "\t"),
    "hard spaces": lambda s: s.text.replace(" ", "\xa0"),
    "brace after the name": lambda s: s.text.replace("\n{", "{"),
    "one line": lambda s: s.text.replace("\n", " "),
    "blank lines": lambda s: s.text.replace("\n", "\n \n"),
    "no last newline": lambda s: s.text.rstrip(),
    "padding": lambda s: s.text + "\x1a\0\0",
    "titles": lambda s: "Hierarchy of take 3\nRoot motion {final}\nMOTION test\n" + s.text,
    "no HIERARCHY": lambda s: s.text.removeprefix("HIERARCHY\n"),
    "comments": lambda s: s.text.replace("\n", " # note {\n// JOINT x\n"),
    "EndSite": lambda s: s.text.replace("End Site", "EndSite"),
    "named End Site": lambda s: s.text.replace("End Site", "End Site toe_end"),
    "tight header": lambda s: s.text.replace("Frames: ", "Frames:").replace("Frame Time: ", "FrameTime : "),
    "header swapped": lambda s: re.sub(r"(Frames.*\n)(Frame Time.*\n)", r"\2\1", s.text),
    "time as a fraction": lambda s: s.text.replace("Time: 0.02", "Time: 1/50"),
    "exponents": lambda s: re.sub(r"\d+\.\d+", lambda m: f"{float(m[0]):.6E}", s.text),
    "decimal commas": lambda s: s.text.replace(".", ","),
    "glued minus": lambda s: re.sub(r"(?<=\d) -", "-", s.text),
    "glued minus with commas": lambda s: re.sub(r"(?<=\d) -", "-", s.text).replace(".", ","),
    "typographic minus": lambda s: s.text.replace("-", "\u2212"),
    "commas between": lambda s: s.head + "\n".join(s.rows).replace(" ", ","),
    "commas and spaces between": lambda s: s.head + "\n".join(s.rows).replace(" ", ", "),
    "semicolons between": lambda s: s.head + "\n".join(s.rows).replace(" ", ";").replace(".", ","),
    "wrapped rows": lambda s: s.head + "".join(wrapped(row.split(), 8) for row in s.rows),
    "wrapped across rows": lambda s: s.head + wrapped(" ".join(s.rows).split(), 8),
    "a value to a line": lambda s: s.head + wrapped(" ".join(s.rows).split(), 1),
}


@pytest.mark.parametrize("seed", range(25))
def test_any_tree_with_any_channels_matches_scipy(make_bvh, read, seed):
    sample = make_bvh(seed, joints=1 + seed, frames=1 + seed % 4, any_channels=True)
    clip = read(sample.text, "Take.BVH")
    assert (clip.name, clip.notes, clip.skeleton.parents.tolist()) == ("Take", (), sample.parents)
    assert clip.poses.positions.dtype == clip.poses.rotations.dtype == np.float32
    np.testing.assert_allclose(clip.poses.positions, sample.positions, atol=1e-3)
    matrices = Rotation.from_quat(clip.poses.rotations.reshape(-1, 4)).as_matrix()
    np.testing.assert_allclose(matrices, sample.matrices.reshape(-1, 3, 3), atol=1e-5)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_read_alike_with_no_warning(make_bvh, read, spelling):
    sample = make_bvh()
    clip = read(SPELLINGS[spelling](sample))
    assert (clip.notes, clip.fps, clip.skeleton.tips[-1].tolist()) == ((), 50, [1, 2, 3])
    np.testing.assert_allclose(clip.poses.positions, sample.positions, atol=1e-3)


@pytest.mark.parametrize(
    ("opening", "name"),
    [
        ("Bone #2\n{", "Bone #2"),
        ("Bone #2 {", "Bone #2"),
        ("Bone #2 # the second\n{", "Bone #2"),
        ("Bone # 2\n{", "Bone"),
        ("Bone #left\n{", "Bone"),
        ("Bone #2 of {many}\n{", "Bone"),
        ("Bone // {old\n{", "Bone"),
        ("Bone {# opens", "Bone"),
        ("Bone{1}\n{", "Bone{1}"),
        ("Bone {\n# a comment", "Bone"),
        ('"Bone // x" { # a "quote"', "Bone // x"),
    ],
)
def test_a_name_is_told_from_comments_and_braces(make_bvh, read, opening, name):
    assert read(make_bvh().text.replace("bone1\n{", opening)).skeleton.names[:3] == ("bone0", name, "bone2")


@pytest.mark.parametrize(("name", "encoding"), [("Tête", "cp1252"), ("センター", "shift_jis"), ("+ADw-", "ascii")])
def test_a_single_name_shows_the_encoding(make_bvh, read, name, encoding):
    assert read(make_bvh().text.replace("bone1", name).encode(encoding)).skeleton.names[1] == name


def test_names(make_bvh, read):
    text = make_bvh().text
    for joint, name in enumerate(["Fuß L", "Arm", "Arm", "Arm_2", "MOTION", "rig:Head_End.001"]):
        text = text.replace(f"bone{joint}", name)
    expected = ("Fuß L", "Arm", "Arm_3", "Arm_2", "MOTION", "rig:Head_End.001")
    assert read(text).skeleton.names == read(text.encode("latin-1")).skeleton.names == expected


@pytest.mark.parametrize(
    ("old", "new", "fps", "note"),
    [
        ("Frames: 5", "Frames: 2", 50, "Frames says 2, but 5"),
        ("Frames: 5", "Frames: 900", 50, "Frames says 900, but 5"),
        ("Frames: 5\n", "", 50, "Frames is missing"),
        ("Time: 0.02", "Time: 0", 30, "assumed 30"),
        ("Time: 0.02", "Time: -0.02", 30, "assumed 30"),
        ("Time: 0.02", "Time: nan", 30, "assumed 30"),
        ("Frame Time: 0.02\n", "", 30, "Frame Time is missing"),
        ("Time: 0.02", "Time: 120", 120, "taken as 120 frames a second"),
        ("MOTION", "ROOT prop { OFFSET 0 0 0 }\nMOTION", 50, "2 ROOTs"),
    ],
)
def test_odd_headers_warn_and_keep_every_frame(make_bvh, read, old, new, fps, note):
    sample = make_bvh()
    clip = read(sample.text.replace(old, new))
    assert clip.fps == fps and len(clip.notes) == 1 and note in clip.notes[0]
    np.testing.assert_allclose(clip.poses.positions, sample.positions, atol=1e-3)


def test_a_file_cut_anywhere_in_the_last_row_loses_that_row(make_bvh, read):
    sample = make_bvh()
    start = len(sample.text) - len(sample.rows[-1]) - 1
    for end in range(start + 1, sample.text.rindex(" ") + 2):
        clip = read(sample.text[:end])
        assert f"line {sample.first_row_line + 4}: the file stops inside" in clip.notes[0]
        np.testing.assert_allclose(clip.poses.positions, sample.positions[:4], atol=1e-3)


def test_text_after_the_rows_and_no_rows(make_bvh, read):
    sample = make_bvh()
    assert "ignored what follows" in read(sample.text + "END OF TAKE\n").notes[0]
    clip = read(sample.head.replace("Frames: 5", "Frames: 0"))
    assert clip.poses.positions.shape == (0, 6, 3) and "no frames" in clip.notes[0]


@pytest.mark.parametrize("word", ["nan", "-nan(ind)", "1.#QNAN0", "-1.#IND", "inf", "1e300"])
def test_a_missing_frame_is_filled_the_short_way_round(read, word):
    head = "HIERARCHY\nROOT a { OFFSET 0 0 0 CHANNELS 2 Xposition Yrotation JOINT b { OFFSET 0 0 1 } }\n"
    clip = read(f"{head}MOTION\nFrames: 3\nFrame Time: 1\n0 170\n{word} {word}\n4 -170\n")
    assert "line 7: values are missing" in clip.notes[0]
    np.testing.assert_allclose(clip.poses.positions[1], [[2, 0, 0], [2, 0, -1]], atol=1e-5)


def test_position_channels_set_the_bones_unless_all_are_zero(read):
    joint = "JOINT j { OFFSET 0 1 0 CHANNELS 1 Yposition "
    head = f"HIERARCHY ROOT a {{ OFFSET 0 0 0 {joint * 2} }} }} }} MOTION Frames: 1 Frame Time: 1\n"
    assert read(head + "5 7\n").skeleton.offsets[:, 1].tolist() == [0, 5, 7]
    clip = read(head + "0 0\n")
    assert clip.poses.positions[0, :, 1].tolist() == [0, 1, 2] and "kept the OFFSETs" in clip.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}\nMOTION", "MOTION", "MOTION reached with a brace open"),
        ("MOTION", "}\nMOTION", "a closing brace too many"),
        ("MOTION\n", "", "no MOTION line"),
        ("Xrotation", "Wrotation", "unknown channel Wrotation"),
        ("CHANNELS 3", "CHANNELS 4", "CHANNELS says 4, but 3"),
        ("OFFSET 1.00 2.00 3.00", "OFFSET 1.00 2.00", "OFFSET needs 3 finite numbers"),
        ("OFFSET 1.00", "OFFSET nan", "OFFSET needs 3 finite numbers"),
        ("JOINT bone1", "JIONT bone1", "JIONT"),
        ("Frames: 5", "Frames: 2000000000", "implausible frame count"),
        ("Frames: 5", "Frames: -5", "implausible frame count"),
        ("Frames: 5", "Frames: many", "Frames needs a whole number"),
        ("Time: 0.02", "Time: fast", "Frame Time needs a number"),
    ],
)
def test_bad_headers_are_refused_at_their_line(make_bvh, read, old, new, cause):
    text = make_bvh().text
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(FootworkError, match=f"clip.bvh, line {line}: .*{cause}"):
        read(text.replace(old, new, 1))


@pytest.mark.parametrize("rows", [[0], [2], [0, 1, 2, 3, 4]])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: row.rsplit(" ", 3)[0], "the row has 18 values, 21 expected"),
        (lambda row: row + " 1", "the row has 22 values, 21 expected"),
        (lambda row: row + "x", ".*x' is not a number"),
    ],
)
def test_bad_rows_are_refused_at_their_line(make_bvh, read, rows, change, cause):
    sample = make_bvh()
    for row in rows:
        sample.rows[row] = change(sample.rows[row])
    with pytest.raises(FootworkError, match=f"line {sample.first_row_line + rows[0]}: {cause}"):
        read(sample.text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty file"),
        (b"\xef\xbb\xbf \n", "empty file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS pointer"),
        (b"<!DOCTYPE html>", "web page"),
        (gzip.compress(b"HIERARCHY", mtime=0), "gzip"),
        (b"Kaydara FBX Binary  \0\x1a\0\1\2", "binary"),
        (b"time,vx\n", "not BVH"),
        (b"HIERARCHY ROOT a { OFFSET 0 0 0 }", "no MOTION section"),
        (b"HIERARCHY ROOT a {" + b" JOINT b {" * 5000, "nested too deeply"),
        (b"HIERARCHY ROOT a {" + b" JOINT b { OFFSET 0 0 0 }" * 5000, "too many joints"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_clip_is_named(read, content, cause):
    with pytest.raises(FootworkError, match=f"line 1: .*{cause}"):
        read(content)


def test_size_limits(read, tmp_path):
    with (tmp_path / "huge.bvh").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(FootworkError, match="too large"):
        read_clip(tmp_path / "huge.bvh")
    head = "HIERARCHY ROOT a { CHANNELS 1 Xposition" + " JOINT b { OFFSET 0 0 0 }" * 1999 + "} MOTION Frame Time: 1\n"
    with pytest.raises(FootworkError, match="the limit for 2000 joints is 25,000"):
        read(head + "0\n" * 25_001)


def test_damage_never_crashes(make_bvh, read, survives_damage):
    survives_damage(make_bvh(joints=3).text, read)


def test_the_reference_cases(shared):
    expected = json.loads((shared / "bvh-cases/expected.json").read_text())
    for name, case in expected["files"].items():
        path, place = shared / "bvh-cases" / name, f"line {case.get('line') or ''}"
        if name.startswith("bad"):
            with pytest.raises(FootworkError, match=place):
                read_clip(path)
            continue
        clip, keeps = read_clip(path), case.get("keeps", range(4))
        assert place in clip.notes[0] if name.startswith("odd") else not clip.notes
        assert len(clip) == len(keeps) and clip.skeleton.parents.tolist() == expected["parents"]
        assert "duplicate" in name or list(clip.skeleton.names) == case.get("names", expected["joints"])
        for frame, kept in enumerate(keeps):
            if kept is not None:
                np.testing.assert_allclose(clip.poses.positions[frame], expected["positions"][kept], atol=1e-3)
