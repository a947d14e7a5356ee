"""Write a network as ONNX, for an engine to run."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from `footwork train pfnn|mann`, or a bundled name")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.onnx")


def run(args: argparse.Namespace) -> None:
    from character.neural.model import read_model
    from mocap.files import check_writable

    from ..api import controller_file
    from ..gates import GATES
    from ..portable.step import write_onnx

    path = controller_file(args.model)
    check_writable(args.output, inputs=[path])
    if args.output.suffix.lower() != ".onnx":
        raise FootworkError(at(args.output, "must end in .onnx; `footwork run` writes motion"))
    write_onnx(read_model(path, GATES), args.output)
    print(f"wrote {args.output}")
