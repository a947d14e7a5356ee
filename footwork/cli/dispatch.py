"""The `footwork` command."""

import argparse
import glob
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from footwork.shadowing import blame
from mocap.base.errors import FootworkError, at, printable, printable_output
from mocap.formats.links import allowing

from . import clips, controllers, creatures

EXTRAS = {"torch": "train", "mujoco": "physics", "ray": "cluster", "onnx": "onnx"}
EXTRAS |= dict.fromkeys(("bvhio", "pybvh", "onnxruntime"), "bench")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="footwork", description="From motion capture to a character on a gamepad.")
    top.add_argument("--version", action="version", version=f"footwork {version('footwork')}")
    choices = top.add_subparsers(metavar="COMMAND", required=True)
    modules = (
        importlib.import_module(f"{group.__name__}.{found.name}")
        for group in (clips, controllers, creatures)
        for found in pkgutil.iter_modules(group.__path__)
    )
    for module in modules:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        sub = choices.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(sub)
        sub.set_defaults(run=module.run)
    return top


def _expanded(words: Sequence[str]) -> list[str]:
    """Windows' shells pass `*.fbx` as it is typed."""
    if sys.platform != "win32":
        return list(words)
    return [each for word in words for each in ([] if os.path.exists(word) else sorted(glob.glob(word))) or [word]]


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names need not be text that the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = parser().parse_args(_expanded(sys.argv[1:]) if arguments is None else arguments)
        with printable_output(), allowing(getattr(args, "assets", None)):
            args.run(args)
        return 0
    except FootworkError as error:
        problem = str(error)
    except ImportError as error:
        package = error.name or ""
        if package in EXTRAS:
            problem = f'this needs {package}; in the Footwork checkout, run: pip install ".[{EXTRAS[package]}]"'
        elif not (problem := blame(error) or ""):
            raise
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        problem = at(error.filename, str(error.strerror)) if error.filename else str(error)
    except KeyboardInterrupt:
        print("footwork: interrupted", file=sys.stderr)
        return 130
    print(f"footwork: {printable(problem)}", file=sys.stderr)
    return 1
