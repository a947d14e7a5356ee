"""The constants that a policy or a creature depends on, which its file stores.

Each group is a frozen dataclass. Its defaults are for new files only, so they are free to change. A stored file gives
its own values, and gets those that it lacks from `version_1`. To add a field, also add there a value with which older
files move well, and raise the format's version.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from mocap.base.documents import fields, items, number
from mocap.base.errors import FootworkError

# A number's annotation gives the least and the most that a file may hold.
Positive = Annotated[float, 1e-4, 1e5]
Share = Annotated[float, 0, 1]
Degrees = Annotated[float, -360, 360]
Count = Annotated[int, 1, 1000]

Group = TypeVar("Group")


def parameter_table(parameters: Any) -> dict[str, Any]:
    """As plain dicts and lists, which `parameters_from` takes."""
    table: dict[str, Any] = json.loads(json.dumps(asdict(parameters)))
    return table


def parameters_from(group: type[Group], stored: Any, fallback: Mapping[str, Any], key: str = "parameters") -> Group:
    """The `stored` table, checked. What it lacks comes from `fallback`, and never from the group's defaults."""
    kinds = get_type_hints(group, include_extras=True)
    given = fields(stored, key, (), [*kinds])
    values = {}
    for name, kind in kinds.items():
        if isinstance(kind, type) and is_dataclass(kind):
            values[name] = parameters_from(kind, given.get(name, {}), fallback[name], f"{key}.{name}")
        else:
            values[name] = _checked(kind, given.get(name, fallback[name]), f"{key}.{name}")
    return group(**values)


def _checked(kind: Any, value: Any, key: str) -> Any:
    arguments = get_args(kind)
    if get_origin(kind) is tuple:
        count = None if arguments[-1] is ... else len(arguments)
        entries = items(value, key, f"a list of {count}" if count else "a list", count)
        return tuple(_checked(arguments[0], entry, key) for entry in entries)
    if kind is str:
        return str(value)
    convert, least, most = arguments
    if number(value, key, least, most) != convert(value):
        raise FootworkError(f"{key} must be a whole number, not {value:g}")
    return convert(value)
