"""Writes the generated headers, and builds the WebAssembly module from them."""

import sys

from .expressions import Unsupported
from .headers import generated
from .webassembly import BUNDLED, build

try:
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
except Unsupported as error:
    sys.exit(str(error))
build(BUNDLED)
