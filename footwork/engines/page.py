"""One HTML file that plays a network on its rig. Only three.js comes from elsewhere."""

import html
import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from locomotion.game_loop import GameController
from locomotion.metrics.courses import RUNNING, WALKING
from mocap.base.files import atomic
from mocap.clip import FPS, GRAVITY, Clip, Gait
from mocap.rig.glb import CharacterMotion, write_glb
from mocap.rig.model import Rig

from .model_file import runtime_file

WEB = Path(__file__).with_name("web")
THREE_VERSION = "0.170.0"
THREE = f"https://cdn.jsdelivr.net/npm/three@{THREE_VERSION}/"
MODULES = ("footwork", "footwork-three", "page", "page-capsule", "page-input", "page-level", "page-menus")


def _text(content: bytes) -> str:
    return b64encode(content).decode()


def resting_glb(rig: Rig, keep_animations: bool = False) -> bytes:
    still = Clip("rest", rig.model.skeleton, rig.model.skeleton.rest[None][:0], FPS)
    with TemporaryDirectory() as folder:
        write_glb(rig.model, [CharacterMotion(still)], 1, path := Path(folder) / "rig.glb", rig.pelvis, keep_animations)
        return path.read_bytes()


def game_speeds(hero: GameController, rig: Rig) -> dict[str, float]:
    """An artist's own, or else those that suit the legs."""
    unit, own = (GRAVITY * rig.body.leg_length) ** 0.5, hero.gait_speeds
    faster = [speed for gait, speed in own.items() if gait not in ("walk", "crouch")]
    return {"walk": own.get("walk", WALKING * unit), "run": max(faster, default=RUNNING * unit)}


def write_page(source: Path, rig_file: Path | None, out: Path, actions: Sequence[str] = ()) -> None:
    model, rig, hero = runtime_file(source, rig_file, actions)
    imports = {"three": f"{THREE}build/three.module.min.js", "three/addons/": f"{THREE}examples/jsm/"}
    imports |= {name: f"data:text/javascript;base64,{_text((WEB / f'{name}.js').read_bytes())}" for name in MODULES}
    files = {"wasm": (WEB / "footwork.wasm").read_bytes(), "model": model, "glb": resting_glb(rig)}
    assets = {name: _text(content) for name, content in files.items()}
    facts = {"crouches": Gait.CROUCH in hero.model.encoder.gaits, "leg": float(rig.body.leg_length)}
    page = Template((WEB / "page.html").read_text("utf-8")).substitute(
        title=html.escape(out.stem),
        imports=json.dumps({"imports": imports}),
        assets=json.dumps({**assets, **facts, **game_speeds(hero, rig)}),
    )
    with atomic(out) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")
