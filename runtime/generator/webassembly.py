"""Builds the runtime as WebAssembly. It needs the `ziglang` of setup.cfg."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

RUNTIME = Path(__file__).resolve().parents[1]
BUNDLED = RUNTIME.parent / "footwork/engines/web/footwork.wasm"
FLAGS = [
    *("-target", "wasm32-wasi", "-mcpu=mvp+simd128+nontrapping_fptoint+bulk_memory+sign_ext"),
    *("-std=c99", "-Os", "-s", "-Wall", "-Wextra", "-Werror", "-I.", "-fvisibility=hidden"),
    '-DFOOTWORK_API=__attribute__((visibility("default")))',
]
LINKING = ["-mexec-model=reactor", "-rdynamic", "-Wl,-z,stack-size=262144"]


def build(out: Path) -> None:
    """All but the network is made as small as can be: a quarter less to download, for an eighth more time."""
    sources = [*sorted(file.name for file in RUNTIME.glob("*.c") if file.name != "network.c"), "web/exports.c"]
    compiler = [sys.executable, "-m", "ziglang", "cc", *FLAGS]
    with TemporaryDirectory() as scratch:
        network = Path(scratch, "network.o")
        subprocess.run([*compiler, "-c", "network.c", "-o", network], cwd=RUNTIME, check=True)
        subprocess.run([*compiler, *LINKING, "-Xclang", "-Oz", *sources, network, "-o", out], cwd=RUNTIME, check=True)
    out.chmod(0o644)
