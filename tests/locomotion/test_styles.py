"""Motion styles, from the tags on clips to a crowd in which each has its own."""

import numpy as np
import pytest

import footwork
from footwork import Command, FootworkError
from footwork.cli import main
from locomotion.drivers.scripts import record
from mocap.dataset.file import read_set
from mocap.dataset.pipeline import preprocess
from tests.checks import check_steps
from tests.walker import WALK, write_folder, write_walker


def hands_ahead(hero, commands):
    """(frames, count): metres before the shoulders. The zombie holds its arms out, by 0.53."""
    places, arms = record(hero, commands).positions, hero.skeleton.roles.arms
    return np.mean([places[:, :, arm.end, 2] - places[:, :, arm.upper, 2] for arm in arms], axis=0)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("styled")
    write_folder(folder / "neutral")
    (folder / "zombie").mkdir()
    write_walker(folder / "zombie/walk.bvh", WALK, arms="held out")
    return folder


def test_tags_come_from_folders_or_overrides_and_tagged_clips_are_not_mirrored(clips, tmp_path):
    assert preprocess([clips])[0].styles == ("",)
    (tmp_path / "tags.toml").write_text('[clips."zombie/*"]\nstyle = "zombie"\n[clips.walk]\nstyle = "zombie"\n')
    for options in ({"folder_styles": True}, {"overrides": tmp_path / "tags.toml"}):
        data = read_set(footwork.preprocess(clips, tmp_path / "set.h5", **options))
        assert data.styles == ("", "zombie")
        assert [clip.name for clip in data.clips if clip.style] == ["walk"] and len(data.clips) == 9


def test_one_network_learns_a_style_from_one_walk_and_lends_it_a_run(clips, tmp_path, budget):
    footwork.train("mann", clips, tmp_path / "hero.h5", 0.6, folder_styles=True, hidden=64)
    hero = footwork.load(tmp_path / "hero.h5", 3)
    assert hero.styles == ("zombie",)
    for speed in (1.3, 3):
        hero.reset()
        crowd = [Command((0, speed), style=[None, {"zombie": 0.5}, "zombie"])] * 240
        plain, half, zombie = hands_ahead(hero, crowd)[120:].mean(axis=0)
        assert plain < 0.3 and zombie > 0.45 and plain + 0.05 < half < zombie - 0.03

    alone = footwork.load(tmp_path / "hero.h5")
    check_steps(alone)
    alone.reset()
    changing = hands_ahead(alone, [Command((0, 1.3))] * 120 + [Command((0, 1.3), style="zombie")] * 120)[100:, 0]
    assert changing[-1] > 0.45 and np.abs(np.diff(changing)).max() < 0.02


def test_the_commands_file_and_the_flag_pick_as_a_command_does(tmp_path):
    def run(table, *flags):
        (tmp_path / "c.csv").write_text(table)
        assert main(["run", "mann", "--commands", str(tmp_path / "c.csv"), "-o", str(tmp_path / "o.npz"), *flags]) == 0
        return np.load(tmp_path / "o.npz")["positions"]

    def step(style):
        return record(footwork.load("mann"), [Command((0, 1.2), style=style)] * 120).positions[:, 0]

    blend = step({"angry": 0.7, "elated": 0.3})
    np.testing.assert_allclose(run("time,vx,vz,style\n0,0,1.2,angry=0.7+elated=0.3\n2,0,0,\n"), blend, atol=1e-4)
    np.testing.assert_allclose(run("time,vx,vz\n0,0,1.2\n2,0,0\n", "--style", "angry"), step("angry"), atol=1e-4)
    assert np.abs(step("angry") - step(None)).max() > 0.1


@pytest.mark.parametrize(
    ("name", "style", "cause"),
    [
        ("mann", "old", "unknown style 'old'; choose from angry, elated, rushed"),
        ("dog", "angry", "unknown style 'angry'; it has none"),
        ("mann", {"angry": -1}, "must be a number from 0 up"),
        ("mann", ["angry", "elated"], "needs one style or 1"),
    ],
)
def test_a_wrong_style_gets_one_line(name, style, cause):
    with pytest.raises(FootworkError, match=cause):
        footwork.load(name).step(Command(style=style))
