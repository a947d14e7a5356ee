"""The exported page in Chromium, with three.js served from npm's copy, and the Panda3D example."""

import io
import shutil
import subprocess
import sys
import threading
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.ui import Select, WebDriverWait

import footwork
from footwork.cli import main
from footwork.engines.page import THREE
from tests.folders import ROOT
from tests.system import require

PLAY = """
game.frame(0);
for (let left = arguments[0]; left > 0; left--) game.frame(0.25);
game.hero.scene.updateMatrixWorld(true);
const drawn = game.hero.bones.map((bone) => bone.matrixWorld.elements.slice(12, 15));
return [game.characters.root().position, drawn, [...game.characters.world()]];
"""
PICTURE = "game.frame(0); return game.renderer.domElement.toDataURL();"


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(three):
    require("chromium", "chromium-driver")
    folder = three.parent
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(site):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "enable-unsafe-swiftshader", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--window-size=800,640")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def opened(browser, site, *arguments, name="hero"):
    """With its own clock stopped, so that a test plays as many frames on any machine."""
    (folder, address), page = site, site[0] / f"{name}.html"
    assert main(["export", *map(str, arguments), "-o", str(page)]) == 0
    (folder / "served.html").write_text(page.read_text("utf-8").replace(THREE, f"{address}package/"), "utf-8")
    browser.get(f"{address}served.html?{page.stat().st_mtime_ns}")
    WebDriverWait(browser, 60).until(lambda _: browser.execute_script("return Boolean(window.game)"))
    browser.execute_script("game.renderer.setAnimationLoop(null); game.input.yaw = 0; game.characters.reset(0);")


def play(browser, seconds):
    """The root, and the bones as three.js has placed them, which must be where the runtime says."""
    root, drawn, world = map(np.array, browser.execute_script(PLAY, round(4 * seconds)))
    np.testing.assert_allclose(drawn, world.reshape(-1, 7)[:, :3], atol=2e-3)
    return root, drawn


def picture(browser):
    return np.asarray(
        Image.open(io.BytesIO(b64decode(browser.execute_script(PICTURE).split(",")[1]))).convert("RGB"), int
    )


def test_keys_walk_a_textured_character_over_the_hills(browser, site, shared):
    opened(browser, site, "mann", "--rig", shared / "characters/knight.glb", name="<b>&knight")
    assert browser.find_element("tag name", "h1").text == "<b>&knight"
    with_hero = picture(browser)
    browser.execute_script("game.hero.scene.visible = false")
    changed = np.abs(with_hero - picture(browser)).max(axis=-1) > 30
    browser.execute_script("game.hero.scene.visible = true")
    assert 0.02 < changed.mean() < 0.3 and not changed[:10].any()  # all of it is in view
    red, green, _ = with_hero[changed].T
    assert (red > 1.5 * green).mean() > 0.05 and (np.abs(red - green) < 20).mean() > 0.1  # its cape, and its steel

    webdriver.ActionChains(browser).key_down("w").perform()
    feet = [browser.execute_script("return game.characters.model.joints").index(f"foot.{side}") for side in "lr"]
    leads = [np.diff(play(browser, 0.25)[1][feet, 2])[0] for _ in range(12)]
    webdriver.ActionChains(browser).key_down("\ue008").perform()
    root, _ = play(browser, 2)
    webdriver.ActionChains(browser).key_up("w").key_up("\ue008").perform()
    assert min(leads) < -0.1 and max(leads) > 0.1 and root[2] > 4 and abs(root[0]) < 0.01 and abs(root[1]) > 0.005
    np.testing.assert_allclose(play(browser, 2)[0], play(browser, 1)[0], atol=0.01)


def test_touch_a_gamepad_and_the_style_picker_drive_the_bare_skeleton(browser, site):
    opened(browser, site, "mann")
    _, standing = play(browser, 0)
    np.testing.assert_allclose(standing, footwork.load("mann").step(footwork.Command()).positions[0], atol=0.01)
    finger = ActionBuilder(browser, mouse=PointerInput("touch", "finger"), duration=0)
    finger.pointer_action.move_to_location(150, 350).pointer_down().move_to_location(200, 350)
    finger.perform()
    root, _ = play(browser, 1.5)
    finger.clear_actions()
    assert root[0] < -1 and abs(root[2]) < 0.05  # to the camera's right

    browser.execute_script("navigator.getGamepads = () => [null, {connected: true, axes: [0, -0.66, 0], buttons: []}]")
    poses = []
    for style in ("default", "elated"):
        Select(browser.find_element("tag name", "select")).select_by_visible_text(style)
        root, _ = play(browser, 3)
        poses.append(
            np.ptp([(bones - place)[:, 1] for place, bones in (play(browser, 0.25) for _ in range(5))], axis=0)
        )
    assert root[2] > 7 and poses[1].max() > 1.5 * poses[0].max()


def test_without_three_js_the_page_says_so(browser, site):
    assert main(["export", "pfnn", "-o", str(site[0] / "alone.html")]) == 0
    (site[0] / "alone.html").write_text((site[0] / "alone.html").read_text().replace(THREE, f"{site[1]}none/"))
    browser.get(f"{site[1]}alone.html")
    WebDriverWait(browser, 30).until(lambda _: "cannot start" in browser.find_element("id", "status").text)
    assert browser.find_element("id", "status").is_displayed()


def test_the_panda3d_example_moves_the_skin(shared, tmp_path):
    code = f"""
import numpy
from panda3d.core import GeomVertexReader, Thread
from panda3d_game import Game
game, frames = Game({str(shared / "characters/knight.glb")!r}, windowType="none"), []
for _ in range(14):
    game.advance((0, 1.2), 0.13)
    game.actor.update(force=True)
    frames.append([])
    for mesh in game.actor.find_all_matches("**/+GeomNode"):
        if "Leg" in mesh.name + mesh.parent.name:
            data = mesh.node().get_geom(0).get_vertex_data().animate_vertices(True, Thread.get_current_thread())
            reader = GeomVertexReader(data, "vertex")
            points = [game.render.get_relative_point(mesh, reader.get_data3()) for _ in range(data.get_num_rows())]
            frames[-1].append(min(points, key=lambda point: point.z))
numpy.save({str(tmp_path / "soles.npy")!r}, frames)
"""
    subprocess.run([sys.executable, "-B", "-c", code], cwd=ROOT / "examples", check=True)
    soles = np.load(tmp_path / "soles.npy")[4:]
    leads = soles[:, 0, 1] - soles[:, 1, 1]
    assert soles[-1, :, 1].max() < -1.2 and leads.min() < -0.15 and leads.max() > 0.15
    assert np.abs(soles[..., 2].min(axis=1)).max() < 0.08
