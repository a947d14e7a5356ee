"""Training any method: its options, where its data comes from, and the call."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from footwork.methods import METHODS, Method, kind_of
from mocap.base.errors import FootworkError, UnfitData, at
from mocap.base.files import check_writable
from mocap.clip import DataSet


@dataclass(frozen=True)
class Option:
    """A keyword of `footwork.train`, and the flag of the same name."""

    type: type  # int or float, which must be above zero; bool; str; Path; or list, of str
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] | None = None


RESPONSES = (0.1, 1)  # seconds
OPTIONS = {
    "experts": Option(int, "how many a MANN has (default 4)", "N"),
    "hidden": Option(int, "units in each hidden layer (default 160 for pfnn and mann)", "N"),
    "response": Option(
        float, "how snappy it is: seconds by which it trails the stick, from 0.1 to 1 (default 0.28)", "S"
    ),
    "samples": Option(int, "physics: learn from so many simulated steps, in place of --minutes", "N"),
    "clip": Option(list, "physics: imitate this clip in place of learning to be steered; may be repeated", "NAME"),
    "track": Option(bool, "physics: learn to perform any clip, from all the upright ones but a tenth"),
    "hold_out": Option(list, "physics: with --track, also leave these clips out; may be repeated", "PATTERN"),
    "swim": Option(bool, "physics: learn to swim; the data set gives only the body"),
    "planner": Option(str, "physics: the network whose steps it follows (default: the bundled pfnn)", "MODEL"),
    "without": Option(list, "physics: imitate without this trick", choices=("random-starts", "early-termination")),
    "init": Option(str, "physics: start from this policy, such as the bundled physics, in place of chance", "POLICY"),
    "get_up": Option(list, "physics: teach the --init policy to get up, by this clip; may be repeated", "NAME"),
    "device": Option(str, "where torch learns, such as cpu or cuda (default: cuda for a network, if it can)", "D"),
    "ray": Option(str, "physics: make the roll-outs on this Ray cluster", "ADDRESS"),
    "graphml": Option(Path, "also write the step graph as GraphML", "STEPS.graphml"),
}


def train_method(
    kind: str,
    sources: list[Path],
    out: Path,
    minutes: float | None,
    seed: int,
    folder_styles: bool,
    options: dict[str, Any],
) -> None:
    trainable = {method.name: method for method in METHODS.values() if method.command}
    if kind not in trainable:
        raise FootworkError(f"unknown kind {kind!r}; choose from {', '.join(trainable)}")
    if minutes is not None and not (isinstance(minutes, Real) and 0 < float(minutes) < math.inf):
        raise FootworkError(f"minutes must be a number above zero, not {minutes!r}")
    if not (isinstance(seed, Integral) and int(seed) >= 0):
        raise FootworkError(f"seed must be a whole number, not {seed!r}")
    method = trainable[kind]
    given = _checked(method, options)
    if not RESPONSES[0] <= given.get("response", RESPONSES[0]) <= RESPONSES[1]:
        raise FootworkError(
            f"response must be from {RESPONSES[0]} to {RESPONSES[1]} seconds, not {given['response']:g}"
        )
    outputs = [out, *(value for name, value in given.items() if OPTIONS[name].type is Path)]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise FootworkError(at(outputs[-1], f"is the {method.kind} itself; name another file"))
    train = method.module.train
    data = _data(sources, outputs, folder_styles)
    try:
        train(data, out, method.minutes if minutes is None else float(minutes), int(seed), **given)
    except UnfitData as error:
        raise FootworkError(at(", ".join(map(str, sources)), str(error))) from None


def _checked(method: Method, options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, each as its own type. None, False and an empty list are not given."""
    given = {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise FootworkError(f"unknown option {name!r}; choose from {', '.join(('seed', *method.train_options))}")
        if value is None or value is False or value == []:
            continue
        if name not in method.train_options:
            others = " and ".join(other.name for other in METHODS.values() if name in other.train_options)
            raise FootworkError(f"--{name.replace('_', '-')} is for {others}, not for {method.name}")
        given[name] = _typed(name, OPTIONS[name], value)
    return given


def _typed(name: str, option: Option, value: Any) -> Any:
    if option.type is int and isinstance(value, Integral) and int(value) > 0:
        return int(value)
    if option.type is float and isinstance(value, Real) and 0 < float(value) < math.inf:
        return float(value)
    if option.type is bool and value is True:
        return value
    if option.type in (str, Path) and isinstance(value, str | PathLike):
        return option.type(fspath(value))
    listed = list(value) if isinstance(value, list | tuple) else [value]
    if option.type is list and all(isinstance(each, str) and each in (option.choices or listed) for each in listed):
        return listed
    wanted = {
        int: "a whole number above zero",
        float: "a number above zero",
        bool: "True or False",
        list: "a list of names",
    }.get(option.type, "text")
    raise FootworkError(f"{name} must be {' or '.join(option.choices or [wanted])}, not {value!r}")


def _data(sources: list[Path], outputs: list[Path], folder_styles: bool) -> DataSet:
    """A stored data set, or clips, which are preprocessed. The outputs are checked first."""
    from mocap.dataset.file import read_set

    first = sources[0]
    if len(sources) == 1 and not first.is_dir() and kind_of(first) != "clip":
        if folder_styles:
            raise FootworkError(at(first, "has its styles already; give --folder-styles to `footwork preprocess`"))
        for path in outputs:
            if path.exists() and path.samefile(first):
                raise FootworkError(at(path, "is the data set itself, and would be lost; name another file to write"))
            check_writable(path)
        return read_set(first)

    from mocap.dataset.pipeline import preprocess
    from mocap.dataset.sources import input_files
    from mocap.dataset.summary import summarise

    for path in outputs:
        check_writable(path, input_files(sources))
    data, skipped = preprocess(sources, folder_styles=folder_styles)
    print(summarise(data, skipped, 0), flush=True)
    return data
