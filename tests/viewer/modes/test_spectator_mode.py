import numpy as np
import pytest
from PIL import Image

from footwork.cli import main
from footwork.methods import controller_file
from locomotion.live_scene import Resident, Sight
from mocap.base.errors import FootworkError
from physanim.creatures.files import creature_in
from tests.viewer.harness import Harness, near
from viewer.modes.spectator_mode import LOW_FOOD, SpectatorMode
from viewer.screenshot import write_screenshot


class Zoo:
    title = "zoo"
    trouble = ""

    def __init__(self):
        self.food, self.residents = np.zeros((0, 3)), []
        for number, (name, x) in enumerate((("monster", -1.5), ("inchworm", 1.5)), 2):
            skeleton = creature_in(controller_file(f"evolved-{name}")).anatomy.skeleton
            pose = skeleton.pose(skeleton.offsets[:1] + np.float32([x, 0, 0]), skeleton.rest.rotations[None])
            self.residents.append(Resident(number, name, 7 * number, skeleton, pose))

    def sight(self, seconds):
        return Sight(self.residents, self.food, 4.0, self.trouble)

    def drop(self, x, z):
        if np.hypot(x, z) > 4:
            raise FootworkError("too far out")
        self.food = np.r_[self.food, [[x, 0, z]]]


@pytest.fixture
def zoo():
    return Zoo()


@pytest.fixture
def app(xvfb, monkeypatch, zoo):
    monkeypatch.setenv("DISPLAY", xvfb)
    yield (app := Harness(SpectatorMode(zoo), (600, 400)))
    app.viewer.close()


def test_a_click_drops_food_under_it_and_a_drag_drops_none(app):
    assert {"3 inchworm", "21", "2 monster"} <= set(app.words()) and not near(app.pixels(), LOW_FOOD).any()
    app.click(350, 280)
    rows, columns = np.nonzero(near(app.pixels(), LOW_FOOD))
    assert np.hypot(columns.mean() - 350, rows.max() - 280) < 4  # the ball lies on that place
    app.drag(1, (300, 250), (340, 250), (380, 250))
    app.click(590, 30)
    assert len(app.mode.state.food) == 1 and "too far out" in app.words()


def test_the_mouse_orbits_and_zooms_and_a_dropped_file_changes_nothing(app):
    app.drag(1, (300, 250), (340, 250), (340, 230))
    app.send("click", 4, "click", 3)
    app.drop("walk.bvh")
    em = app.viewer.draw_list.em
    camera = app.mode.camera
    assert (camera.yaw, camera.pitch) == pytest.approx((-3.2 / em, 0.62 - 1.6 / em))
    assert camera.distance == pytest.approx(8.4 * 0.5**0.2) and not len(app.mode.state.food)


def test_a_screenshot_shows_the_whole_scene(zoo, tmp_path):
    zoo.drop(3, 0)
    zoo.drop(-3, 0)
    write_screenshot(SpectatorMode(zoo), tmp_path / "zoo.png")
    left, right = np.split(near(np.asarray(Image.open(tmp_path / "zoo.png"), int), LOW_FOOD), 2, axis=1)
    assert left.sum() > 50 and right.sum() > 50


def test_it_follows_each_creature_in_turn_and_draws_its_own_shape(app):
    for x in (-1.5, 1.5):
        app.send("key", "Tab")
        app.wait(2)
        assert app.mode.camera.target[0] == pytest.approx(x, abs=0.05)
        assert np.ptp(app.pixels()[170:230, 280:320], axis=-1).max() > 40  # the ground is grey


def test_panning_stops_following_and_reset_shows_it_all_again(app):
    app.send("key", "Tab", "keydown", "w")
    app.wait(1)
    app.send("keyup", "w")
    app.wait(2)
    assert app.mode.camera.target[2] > 1
    app.send("key", "r")
    assert not app.mode.camera.target.any() and app.mode.camera.distance == pytest.approx(8.4)


def test_a_scene_that_has_stopped_says_why(app, zoo):
    zoo.trouble = "does not answer"
    app.wait(0.1)
    assert "does not answer" in app.words()


@pytest.mark.parametrize("name", ["inchworm", "raptor"])
def test_a_creature_with_legs_or_none_is_driven_in_the_viewer(name, tmp_path, orange):
    assert main(["view", f"evolved-{name}", "--screenshot", str(tmp_path / "seen.png")]) == 0
    assert orange(Image.open(tmp_path / "seen.png"))[200:600, 400:900].mean() > 0.002
