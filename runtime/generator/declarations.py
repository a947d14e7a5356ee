"""A whole program: the functions that are asked for, with all the types, constants and functions that they use."""

import ast
import inspect
import sys
from importlib.util import resolve_name
from types import FunctionType, ModuleType
from typing import Any

from mocap.base.kernels.records import Array, Kind, fields_of, is_record, leaves_of, spans_of

from .expressions import VECTORS, Unsupported, is_named_tuple, vector_text
from .functions import INDENT, Function, comment, declared, parsed

_TYPES = {"int": "int32_t", "bool": "int32_t", "byte": "uint8_t"}
_PLAIN = ("float", "double", *VECTORS.values())


def _remark(module: ModuleType, line: int) -> str:
    return "".join(f" {text}" for text in comment(parsed(inspect.getfile(module))[1].get(line)))


def _definition(module: ModuleType, name: str) -> tuple[ModuleType, int]:
    """The module and the line that give a constant its value."""
    for node in parsed(inspect.getfile(module))[0].body:
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            source = resolve_name("." * node.level + (node.module or ""), module.__package__)
            return _definition(sys.modules[source], name)
        stored = (each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
        if isinstance(node, ast.Assign | ast.AnnAssign) and name in (each.id for each in stored):
            return module, node.lineno
    raise Unsupported(f"{inspect.getfile(module)}:1: {name} is not given a value at the top of the module")


class Declarations:
    """Each list holds paragraphs of C, in an order that compiles. `opaque` records are declared by hand."""

    def __init__(self, opaque: tuple[type, ...] = ()) -> None:
        self.types: list[list[str]] = []
        self.constants: list[str] = []
        self.functions: list[list[str]] = []
        self._owners: dict[str, Any] = {each.__name__: each for each in opaque}

    def _is_new(self, name: str, owner: Any, module: ModuleType, line: int) -> bool:
        """C has one name space for them all."""
        new = name not in self._owners
        if self._owners.setdefault(name, owner) != owner:
            raise Unsupported(f"{inspect.getfile(module)}:{line}: {name} is already the name of something else")
        return new

    def function(self, function: FunctionType) -> str:
        name, module = function.__name__.lstrip("_"), sys.modules[function.__module__]
        if self._is_new(name, function, module, function.__code__.co_firstlineno):
            self.functions.append(Function(function, self).lines(name))
        return name

    def constant(self, user: FunctionType | ModuleType, name: str) -> str:
        module, line = _definition(user if isinstance(user, ModuleType) else sys.modules[user.__module__], name)
        value = vars(module)[name]
        if self._is_new(name := name.lstrip("_"), (module, line), module, line):
            if isinstance(value, tuple):
                text = f"({vector_text(VECTORS[len(value)], [f'{float(part)!r}f' for part in value])})"
            else:
                value = float(f"{value:.15g}") if isinstance(value, float) else value  # whatever libm made it
                text = f"({value!r})" if value < 0 else repr(value)
            self.constants.append(f"#define {name} {text}{_remark(module, line)}")
        return name

    def type_name(self, kind: Kind) -> str:
        if kind in _TYPES or kind in _PLAIN:
            return str(_TYPES.get(kind, kind))
        if not (is_record(kind) or is_named_tuple(kind)):
            raise Unsupported(f"{kind} is not a type that kernels may have")
        module = sys.modules[kind.__module__]
        (node,) = (
            each for each in parsed(inspect.getfile(module))[0].body if getattr(each, "name", 0) == kind.__name__
        )
        assert isinstance(node, ast.ClassDef)
        if self._is_new(kind.__name__, kind, module, node.lineno):
            lines = [each.lineno for each in node.body if isinstance(each, ast.AnnAssign)]
            members = [
                f"{INDENT}{self._member(kind, name, field)};{_remark(module, line)}"
                for (name, field), line in zip(fields_of(kind).items(), lines, strict=True)
            ]
            self.types.append([*comment(ast.get_docstring(node)), "typedef struct {", *members, f"}} {kind.__name__};"])
        return str(kind.__name__)

    def _member(self, owner: type, name: str, kind: Kind) -> str:
        if is_named_tuple(owner):
            return declared(self, kind, name)
        if not isinstance(kind, Array):
            return f"{self.type_name(kind)} {name}"
        item = self.type_name(kind.item)
        return f"SPAN({item}) {name}" if kind.is_span else f"{item} {name}[{kind.length}]"

    def layout(self, record: type) -> None:
        """A function that gives a record's size with its spans and, unless it is NULL, sets those."""
        name, spans = self.type_name(record), spans_of(record)
        lengths = ", ".join(f"int {length}" for length in dict.fromkeys(kind.length for _, kind, _ in spans))
        step = "size = reserve(record, offsetof({}, {}), size, {}, sizeof({}));"
        steps = [step.format(name, path, kind.length, self.type_name(kind.item)) for path, kind, _ in spans]
        body = [INDENT + line for line in ("size_t size = aligned(sizeof *record);", *steps, "return size;")]
        self.functions.append(
            [f"static inline size_t lay_out_{name.lower()}({name} *record, {lengths}) {{", *body, "}"]
        )

    def field_table(self, record: type) -> list[str]:
        """What a loader needs of each of a record's values, in the order of its file."""
        name, rows = self.type_name(record), []
        for path, kind, _ in leaves_of(record):
            item, span = self.type_name(kind.item if isinstance(kind, Array) else kind), isinstance(kind, Array)
            rows.append(f'{INDENT}{{"{path}", offsetof({name}, {path}), sizeof({item}), {int(span)}}},')
        return ["static const Field FIELDS[] = {", *rows, "};"]
