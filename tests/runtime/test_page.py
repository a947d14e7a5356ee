"""The exported page in Chromium, with three.js served from npm's copy, and the Panda3D example."""

import io
import shutil
import subprocess
import sys
import threading
from base64 import b64decode
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select, WebDriverWait

import footwork
from footwork.cli import main
from footwork.engines.page import THREE
from tests.folders import ROOT
from tests.system import require

PLAY = """
game.advance(0);
for (let left = arguments[0]; left > 0; left--) game.advance(0.25);
game.hero.scene.updateMatrixWorld(true);
const drawn = game.hero.bones.map((bone) => bone.matrixWorld.elements.slice(12, 15));
return [game.characters.root().position, drawn, [...game.characters.world()]];
"""
PICTURE = "performance.now = () => 0; nextFrame(); return game.renderer.domElement.toDataURL();"


class Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Permissions-Policy", "gamepad=()")  # as in a frame on another site
        super().end_headers()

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
        # The page's own clock never ticks, so that a test plays as many frames on any machine.
        stopped = "requestAnimationFrame = (callback) => { window.nextFrame = callback; };"
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": stopped})
        yield driver


def opened(browser, site, *arguments, name="hero"):
    (folder, address), page = site, site[0] / f"{name}.html"
    assert main(["export", *map(str, arguments), "-o", str(page)]) == 0
    (folder / "served.html").write_text(page.read_text("utf-8").replace(THREE, f"{address}package/"), "utf-8")
    browser.get(f"{address}served.html?{page.stat().st_mtime_ns}")
    wait_for_the_game(browser)


def wait_for_the_game(browser):
    WebDriverWait(browser, 60).until(lambda _: browser.execute_script("return Boolean(window.game)"))
    browser.execute_script("game.input.yaw = 0")


def play(browser, seconds):
    """The root, and the bones as three.js has placed them, which must be where the runtime says."""
    root, drawn, world = map(np.array, browser.execute_script(PLAY, round(4 * seconds)))
    np.testing.assert_allclose(drawn, world.reshape(-1, 7)[:, :3], atol=2e-3)
    return root, drawn


@contextmanager
def held(browser, *keys):
    for key in keys:
        webdriver.ActionChains(browser).key_down(key).perform()
    try:
        yield
    finally:
        ActionBuilder(browser).clear_actions()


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
    root, _ = play(browser, 7)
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


def test_the_capsule_jumps_on_boxes_and_no_wall_ends_the_level(browser, site):
    opened(browser, site, "mann")

    def put(x, z):
        browser.execute_script(
            "game.capsule.position.set(...arguments).multiplyScalar(game.capsule.level.size)", x, 0, z
        )
        return browser.execute_script("return game.capsule.level.size")

    size = put(-2.8, 0)
    with held(browser, "s"):
        root, _ = play(browser, 3)
        np.testing.assert_allclose(root / size, (-2.8, 0, -1.9), atol=0.02)  # against a box half a size high
        webdriver.ActionChains(browser).send_keys(" ").perform()
        assert play(browser, 0.25)[1][:, 1].min() > 0.4 * size
        play(browser, 0.75)
    root, bones = play(browser, 1)
    assert root[1] == pytest.approx(0.5 * size) and abs(bones[:, 1].min() - root[1]) < 0.05
    put(0, 0)
    with held(browser, "\ue008", "w"):
        root, bones = play(browser, 30)
    assert root[2] > 70 and abs(bones[:, 1].min() - root[1]) < 0.3
    ground = picture(browser)[-20:].reshape(-1, 3)
    assert (ground[:, 1] > ground[:, 2] + 10).all()  # green, and not the sky


def test_keys_and_buttons_play_actions_and_a_dodge_moves_the_capsule(browser, site, shared):
    opened(browser, site, "mann", "--rig", shared / "characters/knight.glb", "--actions", "Throw", "Dodge_Left")
    buttons = {button.text[2:]: button for button in browser.find_elements("css selector", "#actions button")}
    assert set(buttons) == {"Throw", "Dodge_Left"}
    joints = browser.execute_script("return game.characters.model.joints")
    hand, (_, standing) = joints.index("hand.r"), play(browser, 0.5)
    webdriver.ActionChains(browser).send_keys(buttons["Throw"].text[0]).perform()
    assert max(np.linalg.norm(play(browser, 0.25)[1][hand] - standing[hand]) for _ in range(6)) > 0.3
    root, bones = play(browser, 2)
    assert not root.any() and np.linalg.norm(bones[hand] - standing[hand]) < 0.1
    buttons["Dodge_Left"].click()
    assert play(browser, 2)[0][0] > 0.1

    ahead = "return game.hero.scene.getObjectByName('head').matrixWorld.elements[8]"  # x of the way it faces
    browser.execute_script("game.input.yaw = -2")  # from its left
    before = browser.execute_script(ahead)
    with held(browser, "l"):
        play(browser, 1)
        assert browser.execute_script(ahead) > before + 0.4


def test_props_can_be_hidden_and_the_address_remembers_them(browser, site, shared):
    opened(browser, site, "mann", "--rig", shared / "characters/knight.glb")
    browser.execute_script("game.input.yaw = Math.PI")
    armed = picture(browser)
    browser.find_element("css selector", "#props summary").click()
    labels = {label.text: label for label in browser.find_elements("css selector", "#props label")}
    assert {"2H_Sword", "Round_Shield", "Knight_Cape"} < set(labels) and "Knight_Body" not in labels
    for name in ("2H_Sword", "1H_Sword"):
        labels[name].click()
    assert 0.0005 < (np.abs(armed - picture(browser)).max(axis=-1) > 30).mean() < 0.03
    browser.refresh()
    wait_for_the_game(browser)
    shown = "return arguments[0].map((name) => game.hero.scene.getObjectByName(name).visible)"
    assert browser.execute_script(shown, ["2H_Sword", "1H_Sword", "Round_Shield"]) == [False, False, True]


@pytest.mark.parametrize(("controller", "crouches"), [("mann", True), ("horse", False)])
def test_with_a_touch_screen_the_help_lists_the_keys_that_work_and_closes(browser, site, controller, crouches):
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    try:
        opened(browser, site, controller)
        body = browser.find_element("tag name", "body")
        assert "W A S D" in body.text and "drag on the left" in body.text and "Jump" in body.text
        assert body.text.lower().count("crouch") == 2 * crouches
        browser.find_element("css selector", "#help summary").click()
        assert "W A S D" not in body.text
    finally:
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})


def test_f_keeps_the_facing_that_the_character_has(browser, site):
    opened(browser, site, "mann")
    with held(browser, "a"):
        play(browser, 2)
    with held(browser, "f", "w"):
        before, after = (play(browser, 1)[0] for _ in range(2))
        assert browser.execute_script("return game.characters.root().heading") == pytest.approx(np.pi / 2, abs=0.15)
    assert after[2] - before[2] > 0.5


def test_menus_leave_no_key_stuck_and_take_none_of_the_games(browser, site):
    opened(browser, site, "mann")
    select = browser.find_element("tag name", "select")
    for opens in ("new MouseEvent('contextmenu', {bubbles: true})", "new PointerEvent('pointerdown', {bubbles: true})"):
        with held(browser, "s"):
            moved = play(browser, 0)[0] - play(browser, 1)[0]
            browser.execute_script(f"arguments[0].dispatchEvent({opens})", select)  # no release is told after that
            assert moved[2] > 0.3 and np.abs(play(browser, 1.5)[0] - play(browser, 0.5)[0]).max() < 0.02
    browser.execute_script("arguments[0].focus()", select)  # as a menu that closed with no change leaves it
    with held(browser, "a"):
        assert play(browser, 1.5)[0][0] > 0.5 and Select(select).first_selected_option.text == "default"


def test_the_camera_tilts_and_zooms(browser, site):
    opened(browser, site, "mann")
    canvas = browser.find_element("tag name", "canvas")

    def camera():
        """Its height, and its distance from the hips."""
        place = browser.execute_script("game.advance(0); return game.camera.position.toArray()")
        return place[1], np.linalg.norm(np.subtract(place, (0, 0.9, 0)))

    height, distance = camera()
    webdriver.ActionChains(browser, 0).drag_and_drop_by_offset(canvas, 0, 100).perform()
    assert camera()[0] > height + 1 and camera()[1] == pytest.approx(distance, abs=0.2)
    webdriver.ActionChains(browser, 0).scroll_from_origin(ScrollOrigin.from_element(canvas), 0, -600).perform()
    WebDriverWait(browser, 10).until(lambda _: camera()[1] < 0.7 * distance)


def test_without_three_js_the_page_says_so(browser, site):
    assert main(["export", "pfnn", "-o", str(site[0] / "alone.html")]) == 0
    (site[0] / "alone.html").write_text((site[0] / "alone.html").read_text().replace(THREE, f"{site[1]}none/"))
    browser.get(f"{site[1]}alone.html")
    WebDriverWait(browser, 30).until(lambda _: "cannot start" in browser.find_element("id", "status").text)
    status = browser.find_element("id", "status")
    assert status.is_displayed() and "connection" in status.text and len(status.text) < 120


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
