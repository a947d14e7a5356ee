"""Reading FBX. ufbx turns it into glTF in a process of its own, so that no file can crash ours."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from mocap.base.errors import FootworkError, at
from mocap.base.text import as_text, read_bytes
from mocap.formats.gltf.document import Document, parse_gltf

from .textures import find_textures

REFUSED = 3  # the exit status with which the other process has a message for the user
MOST_SECONDS = 600


def read_fbx(path: Path, meshes: bool) -> Document:
    """In the file's own unit and axes."""
    raw = read_bytes(path)
    if find_spec("ufbx") is None:
        remedy = "run `pip install ufbx` (on Windows with Python 3.14, that needs a C compiler), or export glTF"
        raise FootworkError(at(path, f"reading FBX needs the package ufbx; {remedy}"))
    if not raw.startswith(b"Kaydara FBX Binary"):
        as_text(path, raw[:4096])
        bare = re.sub(rb'"[^"\n]*"|;[^\n]*', b"", raw)
        if bare.count(b"{") > bare.count(b"}"):  # ufbx would give what there is, and say nothing
            raise FootworkError(at(path, "is cut off: a brace is never closed", raw.count(b"\n") + 1))
    command = [sys.executable, "-P", "-m", f"{__package__}.scene", str(path), *["meshes"] * meshes]
    found_here = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": found_here, "PYTHONUTF8": "1"}
    try:
        done = subprocess.run(command, input=raw, capture_output=True, env=environment, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise FootworkError(at(path, f"was still being read after {MOST_SECONDS} s; split it")) from None
    if done.returncode == REFUSED:
        raise FootworkError(done.stdout.decode(errors="replace"))
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = last_words or f"status {done.returncode}"
        raise FootworkError(at(path, f"is damaged, or is beyond the FBX reader, which stopped with: {cause}"))
    document = parse_gltf(path, done.stdout)
    stated = document.json["asset"].pop("extras")
    document.metres, document.up = stated["metres"], np.array(stated["up"], float)
    find_textures(document)
    return document
