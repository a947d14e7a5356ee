import numpy as np
import pytest
from PIL import Image

from character.spectacle import Resident, Sight
from footwork.bestiary import named_creature
from footwork.cli import main
from mocap.errors import FootworkError
from tests.viewer.desk import Desk, near
from viewer.watching import LOW, Watching


class Zoo:
    title = "zoo"

    def __init__(self):
        self.food, self.residents = np.zeros((0, 3)), []
        for number, (name, x) in enumerate((("monster", -1.5), ("inchworm", 1.5)), 2):
            skeleton = named_creature(f"evolved-{name}").anatomy.skeleton
            pose = skeleton.pose(skeleton.offsets[:1] + np.float32([x, 0, 0]), skeleton.rest.rotations[None])
            self.residents.append(Resident(number, name, 7 * number, skeleton, pose))

    def sight(self, seconds):
        return Sight(self.residents, self.food, 4.0, "")

    def drop(self, x, z):
        if np.hypot(x, z) > 4:
            raise FootworkError("too far out")
        self.food = np.r_[self.food, [[x, 0, z]]]


@pytest.fixture
def desk(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    yield (desk := Desk(Watching(Zoo()), (600, 400)))
    desk.viewer.close()


def test_a_click_drops_food_under_it_and_a_drag_drops_none(desk):
    assert {"3 inchworm", "21", "2 monster"} <= set(desk.words()) and not near(desk.pixels(), LOW).any()
    desk.click(350, 280)
    rows, columns = np.nonzero(near(desk.pixels(), LOW))
    assert np.hypot(columns.mean() - 350, rows.mean() - 280) < 6
    desk.drag(1, (300, 250), (340, 250), (380, 250))
    desk.click(590, 30)
    assert len(desk.play.sight.food) == 1 and "too far out" in desk.words()


def test_it_follows_each_creature_in_turn_and_draws_its_own_shape(desk):
    for x in (-1.5, 1.5):
        desk.send("key", "Tab")
        desk.wait(2)
        assert desk.play.camera.target[0] == pytest.approx(x, abs=0.05)
        assert np.ptp(desk.pixels()[170:230, 280:320], axis=-1).max() > 40  # the ground is grey


@pytest.mark.parametrize("name", ["inchworm", "raptor"])
def test_a_creature_with_legs_or_none_is_driven_in_the_viewer(name, tmp_path, orange):
    assert main(["view", f"evolved-{name}", "--screenshot", str(tmp_path / "seen.png")]) == 0
    assert orange(Image.open(tmp_path / "seen.png"))[200:600, 400:900].mean() > 0.002
