"""Writes the generated headers, and builds the WebAssembly module and the Godot add-on's libraries from them."""

import argparse
import sys

from .expressions import Unsupported
from .godot import build_libraries, stale
from .headers import generated
from .webassembly import BUNDLED, build

parser = argparse.ArgumentParser("python -m runtime.generator", description=__doc__)
parser.add_argument("--godot", nargs="*", metavar="SYSTEM", help="only the add-on's linux, windows or macos; or none")
systems = parser.parse_args().godot
try:
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
except Unsupported as error:
    sys.exit(str(error))
build(BUNDLED)
build_libraries([name for name in stale() if systems is None or any(system in name for system in systems)])
