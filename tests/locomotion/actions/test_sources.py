"""Where takes are found, and what their names and the overrides say of them."""

from dataclasses import replace

import numpy as np
import pytest

import footwork
from footwork import Command, FootworkError
from tests.figures import figure, moved, renamed
from tests.keyed import frames_of, placed
from tests.locomotion.actions.playing import RATE, is_stepping, keys_at, miss, play
from tests.locomotion.actions.takes import ANIMAL, ANIMAL_TAKES, ARM, DASH, PERSON, SECONDS, TAKES, write_pack

WALK = Command((0, 1.3))


@pytest.fixture
def overridden(tmp_path):
    def load(name, text):
        (tmp_path / "footwork.toml").write_text(f"[clips.{name}]\n{text}")
        return footwork.load("mann", rig=write_pack(tmp_path / "hero.glb", {n: TAKES[n] for n in ("Cheer", name)}))

    return load


def test_a_rig_offers_its_own_takes_in_their_order(hero):
    assert hero.actions == tuple(TAKES)


def test_animation_files_in_its_folder_play_by_their_names_at_any_size(tmp_path):
    for folder in ("Animations/Melee", "Backup"):
        (tmp_path / folder).mkdir(parents=True)
    rig = write_pack(tmp_path / "hero.glb", {"Point": TAKES["Point"]})
    bones = renamed(moved(PERSON, np.array, 100), "mixamorig:{}".format)
    files = {"Slash": ["Chop"], "Animations/Melee/set": ["Boot", "Point"], "Backup/Old": ["Dash"]}
    for file, names in files.items():
        takes = {name: dict(zip(bones, placed(TAKES[name], 0, 100).values(), strict=True)) for name in names}
        figure(bones, takes, mesh=False).save(tmp_path / f"{file}.glb")
    write_pack(tmp_path / "horse.glb", ANIMAL_TAKES, ANIMAL)
    (tmp_path / "broken.glb").write_text("junk")
    hero = footwork.load("mann", rig=rig)
    assert sorted(hero.actions) == ["Boot", "Point", "Slash"]
    for name, keys in (("Slash", "Chop"), ("Boot", "Boot")):
        assert miss(play(hero, (SECONDS, Command(action=name))), TAKES[keys], PERSON) < 0.07


@pytest.mark.parametrize(("size", "fps"), [(0.4, 30), (2.5, 30), (1, 24), (1, 60)])
def test_a_take_keeps_its_own_pace_and_reach_at_any_size_and_rate(tmp_path, size, fps):
    takes = {"Dash": placed(TAKES["Dash"], 0, size), "Chop": placed(TAKES["Chop"], 0, size)}
    hero = footwork.load("mann", rig=figure(moved(PERSON, np.array, size), takes, fps).save(tmp_path / "hero.glb"))
    run = play(hero, (0.1, Command(action="Dash")), (2, Command()))
    assert np.flatnonzero(run.signals["action_ended"]) / RATE == pytest.approx([SECONDS * 30 / fps], abs=0.05)
    np.testing.assert_allclose(run.root[-1], size * DASH[::2], atol=0.03 * size)


def test_a_single_pose_is_held(tmp_path):
    takes = {"Aim": frames_of(TAKES["Point"], [-1]), "Chop": TAKES["Chop"]}
    run = play(footwork.load("mann", rig=write_pack(tmp_path / "hero.glb", takes)), (1.5, Command(action="Aim")))
    assert np.abs(run.own(ARM)[30:] - keys_at(TAKES["Point"], ARM, [9])).max() < 0.02


def test_a_name_can_tell_that_a_take_needs_its_legs(tmp_path):
    names = {"Front_Kick": 1, "DodgeLeft": 1, "death 2": 1, "Troll_Smash": 0, "Soldier_Salute": 0, "Spear_Throw": 0}
    hero = footwork.load("mann", rig=write_pack(tmp_path / "hero.glb", dict.fromkeys(names, TAKES["Chop"])))
    assert {name: play(hero, (0.1, Command(action=name))).signals["whole_body"][-1] for name in names} == names


def test_whole_body_gives_a_take_the_legs(overridden):
    hero = overridden("Chop", "whole_body = true")
    run = play(hero, (1.5, WALK), (SECONDS, replace(WALK, action="Chop")))[round(1.5 * RATE) :]
    assert miss(run, TAKES["Chop"], ARM, "hips") < 0.05 and np.ptp(run.root, axis=0).max() < 0.15


def test_whole_body_takes_them_away(overridden):
    hero = overridden("Boot", "whole_body = false")
    run = play(hero, (1.5, WALK), (SECONDS, replace(WALK, action="Boot")))[round(1.5 * RATE) :]
    assert is_stepping(run, 1.3) and run.at(["foot.R"])[..., 1].max() < 0.35


@pytest.mark.parametrize(("name", "loops"), [("Chop", False), ("Point", True)])
def test_loop_decides_whether_it_repeats(overridden, name, loops):
    run = play(overridden(name, f"loop = {str(loops).lower()}"), (2.6 * SECONDS, Command(action=name)))
    settled = np.abs(np.arange(len(run.root)) / RATE % SECONDS - 0.6) < 0.3
    times = np.arange(len(run.root)) / RATE % (SECONDS if loops else np.inf)
    assert np.abs(run.own(ARM) - keys_at(TAKES[name], ARM, times))[settled].max() < 0.06
    assert run.signals["action_ended"].sum() == 1 + loops
    assert np.linalg.norm(np.diff(run.own(ARM), axis=0), axis=-1).max() < 0.2


def test_in_place_leaves_the_root_where_it_is(overridden):
    run = play(overridden("Dash", "in_place = true"), (SECONDS, Command(action="Dash")))
    assert np.abs(run.root).max() < 0.01 and not run.signals["root_motion"].any()
    assert np.ptp(run.at(["hips"])[..., 1]) > 0.1


def test_skip_leaves_a_take_out(overridden):
    assert overridden("Chop", "skip = true").actions == ("Cheer",)


def test_trim_plays_a_part(overridden):
    run = play(overridden("Chop", "trim = [0, 0.6]"), (1.5, Command(action="Chop")))
    assert np.flatnonzero(run.signals["action_ended"]) / RATE == pytest.approx([0.6], abs=0.05)
    assert np.abs(run.own(ARM)[-30:] - keys_at(TAKES["Chop"], ARM, [0.6])).max() < 0.03


def test_a_wrong_override_is_named(overridden):
    with pytest.raises(FootworkError, match=r"footwork\.toml.*whole_body"):
        overridden("Chop", 'whole_body = "legs"')
