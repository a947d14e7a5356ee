"""The `footwork` command. Start at `dispatch`.

Each module in `clips`, `controllers` and `creatures` is one command: `add_arguments(parser)` and `run(args)`, with its
docstring as the help. A command checks its flags and calls the library; no library code imports one.
"""

from .dispatch import main, parser

__all__ = ["main", "parser"]
