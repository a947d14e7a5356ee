"""Builds the Godot add-on's libraries. It needs the `ziglang` of setup.cfg, and Godot for its header and hashes."""

import hashlib
import json
import re
import struct
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from footwork.engines.godot.program import find_godot, run_godot

RUNTIME = Path(__file__).resolve().parents[1]
ADDON = RUNTIME.parent / "footwork/engines/godot/addon"
LIBRARIES = {
    "libfootwork.linux.x86_64.so": ["x86_64-linux-gnu.2.28"],
    "footwork.windows.x86_64.dll": ["x86_64-windows-gnu"],
    "libfootwork.macos.dylib": ["x86_64-macos.10.13", "aarch64-macos.11.0"],
}
FLAGS = [
    *("-std=c99", "-O2", "-s", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-math-errno", "-I."),
    *("-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Wno-missing-field-initializers"),
]


def _sources(pattern: str) -> list[Path]:
    return [*sorted(RUNTIME.glob(pattern)), *sorted((RUNTIME / "godot").rglob(pattern), key=Path.as_posix)]


def digest() -> str:
    """Of all that the libraries are built from. Each holds it as text."""
    texts = [file.read_text("utf-8") for file in (*_sources("*.[ch]"), Path(__file__))]
    return "sources " + hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def stale() -> list[str]:
    """The libraries that were built from other sources."""
    mark = digest().encode()
    return [name for name in LIBRARIES if not (ADDON / name).is_file() or mark not in (ADDON / name).read_bytes()]


def _list(name: str, entries: Iterable[str]) -> str:
    return f"#define {name}(X) " + " ".join(f"X({entry})" for entry in entries)


def _bindings(api: dict[str, Any], header: str) -> str:
    """What the sources use of Godot, as godot/api/godot.h describes."""
    code = "".join(file.read_text("utf-8") for file in (RUNTIME / "godot").rglob("*.[ch]"))

    def used(pattern: str) -> list[Any]:
        return sorted(set(re.findall(pattern, code)))

    def hashes(classes: list[dict[str, Any]]) -> dict[tuple[str, str], int]:
        return {
            (each["name"].upper(), one["name"]): one.get("hash") for each in classes for one in each.get("methods", [])
        }

    types = dict(re.findall(r"@name (\w+).*?\(\*(GDExtensionInterface\w+)\)", header, re.DOTALL))
    methods, builtins = hashes(api["classes"]), hashes(api["builtin_classes"])
    owners = [each for each in api["classes"] if each["name"] in ("Object", "Node")]
    enums = [*api["global_enums"], *(enum for each in owners for enum in each["enums"])]
    groups = [*(each["constants"] for each in owners), *(enum["values"] for enum in enums)]
    values = {one["name"]: one["value"] for group in groups for one in group}
    called = [(kind, name) for kind, name in used(r"\b(?:CALL|METHOD)\((\w+), (\w+)") if kind != "Class"]
    calls = [f"{kind}, {name}, {methods[kind.upper(), name]}" for kind, name in called]
    builtin_calls = used(r"\bBUILTIN\(([A-Z]\w+), (\w+)")
    lines = [
        f'#define SOURCES_DIGEST "{digest()}"',
        _list("INTERFACE_FUNCTIONS", (f"{name}, {types[name]}" for name in used(r"\bgd\.(\w+)") if name in types)),
        _list("CLASS_METHODS", (call for call in calls if not call.startswith("Editor"))),
        _list("EDITOR_METHODS", (call for call in calls if call.startswith("Editor"))),
        _list("BUILTIN_METHODS", (f"{k}, {name}, {builtins[k.replace('_', ''), name]}" for k, name in builtin_calls)),
        _list("CLASS_TAGS", (kind for kind in used(r"\bIS\((\w+),") if kind != "Class")),
        *(f"#define {name} {values[name]}" for name in used(r"\b[A-Z]+_[A-Z0-9_]+") if name in values),
    ]
    return "\n".join(lines) + "\n"


def _compile(name: str, target: str, folder: Path) -> bytes:
    (out := folder / target).mkdir()
    sources = [file.relative_to(RUNTIME).as_posix() for file in _sources("*.c")]
    # The room in a Mach-O header is for the signature that a game's export adds.
    linking = [f"-Wl,-install_name,@rpath/{name}", "-Wl,-headerpad,0x1000"] * ("macos" in target)
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target, *FLAGS, *linking, f"-I{folder}", *sources]
    subprocess.run([*command, "-o", out / name], cwd=RUNTIME, check=True)
    return (out / name).read_bytes()


def _universal(libraries: list[bytes]) -> bytes:
    """One Mach-O file of several, each on a 16 kB page."""
    page, header, body = 14, struct.pack(">II", 0xCAFEBABE, len(libraries)), b""
    for library in libraries:
        body += bytes(-len(body) % 2**page)
        header += struct.pack(">5I", *struct.unpack_from("<II", library, 4), 2**page + len(body), len(library), page)
        body += library
    return header.ljust(2**page, b"\0") + body


def build_libraries(names: list[str]) -> None:
    if not names:
        return
    if not (godot := find_godot()):
        sys.exit("the add-on's libraries need Godot 4.6 or later: set GODOT to it, or run `.ci/godot --install`")
    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        folder = Path(scratch)
        run_godot(godot, folder, "--dump-gdextension-interface", "--dump-extension-api")
        api = json.loads((folder / "extension_api.json").read_bytes())
        header = (folder / "gdextension_interface.h").read_text("utf-8")
        (folder / "bindings.h").write_text(_bindings(api, header), "utf-8")
        jobs = {name: [pool.submit(_compile, name, target, folder) for target in LIBRARIES[name]] for name in names}
        for name, parts in jobs.items():
            built = [part.result() for part in parts]
            (ADDON / name).write_bytes(_universal(built) if len(built) > 1 else built[0])
