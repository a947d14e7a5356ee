"""The runtime's whole step on a rig, natively and as WebAssembly, against a bare pass and onnxruntime's raw step.

It builds `runtime/`, so it needs a checkout, `cc` and `node`. `clips` may name a rig; by default it is the bare
skeleton at three quarters of its size.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from footwork.api import load, write_motion
from footwork.engines.model_file import write_runtime_model
from footwork.engines.page import WEB
from footwork.methods import controller_file, method_of
from locomotion.command import Command
from mocap.base.errors import warn

from . import Row, seconds
from .stepping import bare_pass, least, rig_for

RUNTIME = Path(__file__).parents[2] / "runtime"
CROWD = 500
IN_NODE = """
import { readFileSync } from "node:fs";
const [module, wasm, file] = JSON.parse(process.argv[1]), { load } = await import(module);
const hero = (await load(readFileSync(file), readFileSync(wasm))).characters(), bones = hero.local(), times = [];
for (let round = 0; round < 7; round++) {
  const command = { velocity: [Math.sin(round), Math.cos(round)] }, start = process.cpuUsage();
  for (let frame = 0; frame < 3000; frame++) hero.step(command, 1 / 60), hero.local(0, bones);
  const { user, system } = process.cpuUsage(start);
  times.push((user + system) / 3000);
}
console.log(Math.min(...times));
"""


def measure(clips: Path | None) -> Iterator[Row]:
    if not (RUNTIME.is_dir() and shutil.which("cc") and shutil.which("node")):
        warn(["the runtime is timed only in a checkout, with cc and node"])
        return
    with TemporaryDirectory() as scratch:
        folder, bare = Path(scratch), bare_pass()
        crowd, model = folder / "crowd", folder / "hero.footwork"
        sources = [*RUNTIME.glob("*.c"), RUNTIME / "examples/crowd.c"]
        subprocess.run(["cc", "-std=c99", "-O2", "-I", RUNTIME, *sources, "-lm", "-o", crowd], check=True)
        rig = rig_for(clips, folder)
        for name in ("pfnn", "mann"):
            write_runtime_model(controller_file(name), rig, model)
            cases = ("1",), (str(CROWD),), (str(CROWD), "far")
            one, each, far, passes = least(*(partial(_native_step, crowd, model, *case) for case in cases), bare)
            files = json.dumps([(WEB / "footwork.js").as_uri(), str(WEB / "footwork.wasm"), str(model)])
            wasm = float(subprocess.check_output(["node", "--input-type=module", "-e", IN_NODE, files]))
            yield Row(f"{name} in C", "µs alone", one, "a bare pass", passes, target=1)
            yield Row(f"{name} in C", "µs alone", one, "onnxruntime, raw", _onnx_step(name, folder), target=4)
            yield Row(f"{name} in C", f"µs each of {CROWD}", each, "0.15 of a pass", 0.15 * passes, target=1)
            yield Row(f"{name} in C, far", f"µs each of {CROWD}", far, "0.05 of a pass", 0.05 * passes, target=1)
            yield Row(f"{name} in WebAssembly", "µs alone", wasm, "twice native", 2 * one, target=1)
        yield _all_layers(crowd, clips, folder)


def _all_layers(crowd: Path, clips: Path | None, folder: Path) -> Row:
    """On a rig that is one file with takes, or else on the horse with its own walk as a take."""
    name, rig, plain, full = "mann", folder / "acting.glb", folder / "plain.footwork", folder / "full.footwork"
    if clips and clips.suffix.lower() in (".glb", ".vrm"):
        shutil.copy(clips, rig)
    else:
        horse = load(name := "horse")
        write_motion(horse, [horse.step(Command((0.0, 0.3))) for _ in range(90)], rig)
    write_runtime_model(controller_file(name), rig, full, ["*"])
    rig.with_name("footwork.toml").write_text("springs = false", "utf-8")
    write_runtime_model(controller_file(name), rig, plain)
    acting, bare = least(partial(_native_step, crowd, full, "1", "acting"), partial(_native_step, crowd, plain, "1"))
    return Row(f"{name} in C, with an action, a look and springs", "µs alone", acting, "1.5 plain steps", 1.5 * bare, 1)


def _native_step(*command: Path | str) -> float:
    return 1e-6 * float(subprocess.check_output(command))


def _onnx_step(name: str, folder: Path, steps: int = 300) -> float:
    import onnxruntime

    path, options = controller_file(name), onnxruntime.SessionOptions()
    method_of(path).module.export(path, folder / "model.onnx")
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    inputs = {each.name: np.zeros((1, each.shape[1]), np.float32) for each in session.get_inputs()}
    return 1e6 * seconds(lambda: [session.run(None, inputs) for _ in range(steps)]) / steps
