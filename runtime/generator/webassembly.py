"""Builds the runtime as WebAssembly. It needs the `ziglang` of setup.cfg."""

import subprocess
import sys
from pathlib import Path

RUNTIME = Path(__file__).resolve().parents[1]
BUNDLED = RUNTIME.parent / "footwork/engines/web/footwork.wasm"
FLAGS = [
    *("-target", "wasm32-wasi", "-mcpu=mvp+simd128+nontrapping_fptoint+bulk_memory+sign_ext", "-mexec-model=reactor"),
    *("-std=c99", "-Os", "-s", "-Wall", "-Wextra", "-Werror", "-I.", "-fvisibility=hidden", "-rdynamic"),
    *('-DFOOTWORK_API=__attribute__((visibility("default")))', "-Wl,-z,stack-size=262144"),
]


def build(out: Path) -> None:
    sources = [*sorted(file.name for file in RUNTIME.glob("*.c")), "web/exports.c"]
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *FLAGS, *sources, "-o", out], cwd=RUNTIME, check=True)
    out.chmod(0o644)
