"""The `footwork` command."""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version

from mocap.errors import FootworkError, at

from . import commands

EXTRAS = {"torch": "train", "mujoco": "physics", "ray": "cluster", "onnx": "onnx", "bvhio": "bench", "pybvh": "bench"}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="footwork", description="From motion capture to a character on a gamepad.")
    top.add_argument("--version", action="version", version=f"footwork {version('footwork')}")
    choices = top.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        sub = choices.add_parser(found.name.replace("_", "-"), help=module.__doc__, description=module.__doc__)
        module.add_arguments(sub)
        sub.set_defaults(run=module.run)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    args = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names need not be text that the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args.run(args)
        return 0
    except FootworkError as error:
        problem = str(error)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        problem = f'this needs {error.name}; in the Footwork checkout, run: pip install ".[{EXTRAS[error.name]}]"'
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        problem = at(error.filename, str(error.strerror)) if error.filename else str(error)
    except KeyboardInterrupt:
        print("footwork: interrupted", file=sys.stderr)
        return 130
    print(f"footwork: {problem}", file=sys.stderr)
    return 1
