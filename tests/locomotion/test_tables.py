import math

import pytest

from locomotion.drivers.tables import read_commands, read_path
from mocap.base.errors import FootworkError

COMMANDS = "time,vx,vz,facing,gait\n0,0,0,,stand\n1.5,-0.25,1.125,90,walk\n4,0,3,,\n"
PATH = "x,z\n0,0\n-1.125,4\n1200.5,7.5\n"

SPELLINGS = {
    "plain": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "padded": lambda text: text.replace(",", " , "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: (
        '"' + text.strip().replace(",", '","').replace("\n", '"\n"').replace(".", ",") + '"'
    ),
    "titles": lambda text: "sep=,\nTake 3, by the door\n\n" + text,
    "comments": lambda text: text.replace("\n", "\n# note\n"),
    "numpy's header": lambda text: "# " + text,
    "pasted from Markdown": lambda text: f"```csv\n{text}```\n",
    "no header": lambda text: text.split("\n", 1)[1],
    "upper case": str.upper,
    "units": lambda text: text.replace("time,vx", "Time (s),vx [m/s]").replace("x,z", "x_m,z_m"),
    "units row": lambda text: text.replace("gait\n", "gait\ns,m/s,m/s,deg,-\n").replace("x,z\n", "x,z\n(m),(m)\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "reordered": lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines()),
    "another column": lambda text: "".join(f"remark,{line}\n" for line in text.splitlines()),
}


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "t.csv"

    return write


def plain(script):
    return [(time, *command.velocity, command.facing, command.gait) for time, command in script]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_read_alike(file, spelling):
    assert plain(read_commands(file(SPELLINGS[spelling](COMMANDS)))) == [
        (0, 0, 0, None, "stand"),
        (1.5, -0.25, 1.125, math.pi / 2, "walk"),
        (4, 0, 3, None, None),
    ]
    assert read_path(file(SPELLINGS[spelling](PATH))).tolist() == [[0, 0], [-1.125, 4], [1200.5, 7.5]]


def test_what_may_be_left_out(file):
    script = read_commands(file("time vx vz\n2 0 1\n5\n"))
    assert plain(script) == [(0, 0, 0, None, None), (2, 0, 1, None, None), (5, 0, 0, None, None)]
    assert read_path(file("x;z\n0;0\n0;0\n1.200,5;1\n")).tolist() == [[0, 0], [1200.5, 1]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4,0", "1,0", "line 4: time goes back, from 1.5 to 1"),
        ("0,0,0", "-1,0,0", "line 2: time goes back"),
        ("4,0", "4000,0", "line 4: time 4000 is past the limit"),
        ("0,3", "0,300", "line 4: a speed of 300"),
        ("-0.25", "nan", "line 3: vx needs a finite number, not 'nan'"),
        ("-0.25", "", "line 3: vx needs a finite number, not nothing"),
        ("90", "1e999", "line 3: facing needs a finite number"),
        ("1.5", "#VALUE!", "line 3: time needs a finite number"),
        ("1.5", "####", "line 3: time needs a finite number"),
        ("1.5", "1,5", "line 3: 6 values, but 5 columns; with decimal commas"),
        ("1.5", '"1,500"', "line 3: time 1,500 is ambiguous"),
        ("walk", "fly", "line 3: unknown gait 'fly'; choose from stand, walk"),
        ("vz", "vy", "line 1: no column is named vz"),
        ("gait", "vx", "line 1: two columns are named vx"),
        ("facing", "facng", "line 1: unknown column 'facng'; did you mean facing"),
        ("facing", "facing (rad)", "line 1: .* must be in degrees"),
        ("1.5,-0.25,1.125,90,walk\n4,0,3,,\n", "", "line 2: needs two rows"),
        (COMMANDS, "", "line 1: empty file"),
    ],
)
def test_bad_commands_are_refused_at_their_line(file, old, new, cause):
    with pytest.raises(FootworkError, match=f"t.csv, {cause}"):
        read_commands(file(COMMANDS.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,z\n1,1\n1,1\n", "line 3: a path needs two different points"),
        ("x,y\n0,0\n1,1\n", "line 1: no column is named z"),
        ("0,0,0\n1,0,1\n", "line 1: 3 values, but 2 columns"),
        ("x,z\n0,0\n1,5,2,5\n", "line 3: 4 values"),
        ("x;z\n0;0,5\n1.250;2\n", "line 3: x 1.250 is ambiguous"),
        ("x (cm),z (cm)\n0,0\n1,1\n", "line 1: .* must be in m"),
        ("x,z\n0,0\n1e9,0\n", "line 3: the path is over 5000 m"),
    ],
)
def test_bad_paths_are_refused_at_their_line(file, text, cause):
    with pytest.raises(FootworkError, match=cause):
        read_path(file(text))
