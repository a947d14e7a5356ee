"""Records: typed structures that lie in memory as C lays them out, so that Python, numba and C share one declaration.

    class Foot(Record):
        shift: Vec
        down: bool                                 # 32 bits, as int and float are
        x: Double
        stages: Annotated[Items[float], 5]         # in place
        joints: Annotated[Items[Joint], "joints"]  # a span, whose length is given by that name

A span's values follow the record, which holds only their distance and count. So a record has no pointers, and a copy
of its bytes is a snapshot. `Constants` never change, and their spans are as long as what they are given.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, Generic, NamedTuple, Protocol, Self, TypeVar, dataclass_transform, get_type_hints
from typing import get_args as arguments_of
from typing import get_origin as origin_of

import numpy as np

Double = Annotated[float, "double"]  # a plain float is stored, and in C computed, in single precision
Byte = Annotated[int, "byte"]
Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]
Item = TypeVar("Item")
Kind = Any  # a key of FORMATS, a class of record, or an Array

FORMATS = {"float": "f", "double": "d", "int": "i", "bool": "i", "byte": "B", "Vec": "3f", "Quat": "4f"}
_NAMED = {float: "float", Double: "double", int: "int", bool: "bool", Byte: "byte", Vec: "Vec", Quat: "Quat"}
_SPAN = np.dtype([("offset", "i4"), ("count", "i4")])
_ALIGNMENT = 8


class Items(Protocol[Item]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    def __getitem__(self, index: int, /) -> Item: ...
    def __setitem__(self, index: int, value: Item, /) -> None: ...


class Array(NamedTuple):
    item: Kind
    length: int | str | None = None  # in place if it is a number, and else a span

    @property
    def is_span(self) -> bool:
        return not isinstance(self.length, int)


class Record:
    """The base of what kernels change. `RecordArray` makes them."""


@dataclass_transform(kw_only_default=True)
class Constants(Record):
    """The base of what kernels only read. It is made as a dataclass is, and `packed` before a kernel gets it."""

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True, eq=False, repr=False)(cls)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        place = vars(self).get("_place")
        return (_view, (type(self), *place)) if place else super().__reduce_ex__(protocol)


def kind_of(hint: Any) -> Kind:
    """Any other annotation is its own kind."""
    if hint in _NAMED:
        return _NAMED[hint]
    if origin_of(hint) is Annotated:
        items, length = arguments_of(hint)
        return Array(kind_of(items).item, length)
    return Array(kind_of(arguments_of(hint)[0])) if origin_of(hint) is Items else hint


@cache
def fields_of(declared: Any) -> dict[str, Kind]:
    """Of a record or a named tuple; or a function's parameters, and its "return"."""
    return {name: kind_of(hint) for name, hint in get_type_hints(declared, include_extras=True).items()}


def is_record(kind: Kind) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


@cache
def dtype_of(kind: Kind) -> np.dtype:
    if isinstance(kind, Array):
        return _SPAN if kind.is_span else np.dtype((dtype_of(kind.item), (kind.length,)))
    if is_record(kind):
        return np.dtype([(name, dtype_of(field)) for name, field in fields_of(kind).items()], align=True)
    return np.dtype(FORMATS[kind])


@cache
def members_of(record: type) -> list[tuple[str, Kind, int]]:
    """Each field's name, kind and offset."""
    offsets: Any = dtype_of(record).fields
    return [(name, kind, offsets[name][1]) for name, kind in fields_of(record).items()]


def leaves_of(record: type) -> Iterator[tuple[str, Kind, int]]:
    """The same, with the fields of the records inside it in their place, under names such as "now.joints"."""
    for name, kind, offset in members_of(record):
        if is_record(kind):
            yield from ((f"{name}.{inner}", leaf, offset + at) for inner, leaf, at in leaves_of(kind))
        else:
            yield name, kind, offset


def leaf_of(record: Any, name: str) -> Any:
    for field in name.split("."):
        record = getattr(record, field)
    return record


def array_of(kind: Kind, value: Any) -> np.ndarray:
    """What a field of constants holds, as it lies in memory."""
    item = kind.item if isinstance(kind, Array) else kind
    if is_record(item):
        return np.array([tuple(getattr(each, name) for name in fields_of(item)) for each in value], dtype_of(item))
    return np.asarray(value, dtype_of(item).base).reshape(-1, *dtype_of(item).shape)


@cache
def _blank(record: Kind, lengths: tuple[int, ...]) -> tuple[int, dict[str, tuple[Kind, int, int]]]:
    """The size with spans of these lengths, and each leaf's kind, offset and count."""
    size, leaves, left = dtype_of(record).itemsize, {}, iter(lengths)
    for name, kind, offset in leaves_of(record):
        count: Any = kind.length if isinstance(kind, Array) else 1
        if isinstance(kind, Array) and kind.is_span:
            offset, count = size + -size % _ALIGNMENT, next(left)
            size = offset + count * dtype_of(kind.item).itemsize
        leaves[name] = kind, offset, count
    return size + -size % _ALIGNMENT, leaves


@cache
def spans_of(record: Kind) -> list[tuple[str, Kind, int]]:
    return [leaf for leaf in leaves_of(record) if isinstance(leaf[1], Array) and leaf[1].is_span]


class RecordArray(Generic[Item]):
    """Records end to end, at first all zeros. Kernels take it as `Items`, and numpy gets at a field by its name."""

    def __init__(self, record: type[Item], count: int, **lengths: int) -> None:
        """`lengths` are those of its spans, by the names that they declare, or else by their own."""
        kind_of_record: Kind = record
        self._record, self.count = kind_of_record, count
        self._lengths = tuple(lengths[kind.length or name] for name, kind, _ in spans_of(self._record))
        self.stride, self._leaves = _blank(self._record, self._lengths)
        self._attach(np.zeros((count, self.stride // _ALIGNMENT), np.int64).view(np.uint8))
        self._write_spans()

    def _attach(self, memory: np.ndarray) -> None:
        self.memory = memory  # (count, stride) bytes
        self.address = memory.__array_interface__["data"][0]
        self._columns: dict[str, np.ndarray] = {}

    def _write_spans(self) -> None:
        words = self.memory.view(np.int32)
        for name, _, offset in spans_of(self._record):
            words[:, offset // 4 : offset // 4 + 2] = self._leaves[name][1] - offset, self._leaves[name][2]

    def clear(self, rows: Any = slice(None)) -> None:
        self.memory[rows] = 0
        self._write_spans()

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Item]:
        return iter(self.rows)

    def __getitem__(self, name: Any) -> Any:
        """A view of one field of them all, (count, ...), such as "now.x" or "now.joints.position"."""
        if (column := self._columns.get(name)) is None:
            leaf = name if name in self._leaves else name.rpartition(".")[0]
            kind, offset, count = self._leaves[leaf]
            dtype = dtype_of(kind.item if isinstance(kind, Array) else kind)
            column = self.memory[:, offset : offset + count * dtype.itemsize].view(dtype.base)
            column = column.reshape(self.count, count, *dtype.shape)
            column = column if isinstance(kind, Array) else column[:, 0]
            column = self._columns[name] = column if leaf == name else column[name.rpartition(".")[2]]
        return column

    def __setitem__(self, name: Any, values: Any) -> None:
        self[name][...] = values

    @cached_property
    def rows(self) -> list[Item]:
        """As an interpreted kernel takes them."""
        return [_view(self._record, self.memory.reshape(-1), row * self.stride) for row in range(self.count)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("rows", "_columns", "_leaves")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _leaves=_blank(state["_record"], state["_lengths"])[1])
        self._attach(self.memory)


Packed = TypeVar("Packed", bound=Constants)


def packed(constants: Packed) -> Packed:
    """The same values, as kernels take them."""
    record: Kind = type(constants)
    values = {name: array_of(kind, leaf_of(constants, name)) for name, kind, _ in leaves_of(record)}
    one = RecordArray(record, 1, **{name: len(values[name]) for name, _, _ in spans_of(record)})
    for name, array in values.items():
        one[name] = array
    return one.rows[0]


class _Vectors:
    """Items of Vec or Quat."""

    def __init__(self, memory: memoryview, kind: str) -> None:
        self._memory, self._format = memory, struct.Struct(FORMATS[kind])

    def __len__(self) -> int:
        return len(self._memory) // self._format.size

    def __getitem__(self, index: int) -> tuple[float, ...]:
        return self._format.unpack_from(self._memory, index * self._format.size)

    def __setitem__(self, index: int, value: tuple[float, ...]) -> None:
        self._format.pack_into(self._memory, index * self._format.size, *value)


def _property(kind: str, offset: int) -> property:
    layout = struct.Struct(FORMATS[kind])
    read: Callable[..., Any] = layout.unpack_from
    write = layout.pack_into
    if kind in ("Vec", "Quat"):
        return property(lambda self: read(self._bytes, offset), lambda self, value: write(self._bytes, offset, *value))
    return property(lambda self: read(self._bytes, offset)[0], lambda self, value: write(self._bytes, offset, value))


@cache
def _view_class(record: type) -> type:
    plain = {name: _property(kind, offset) for name, kind, offset in members_of(record) if isinstance(kind, str)}
    return type(record.__name__, (record,), plain)


def _view(kind: Kind, memory: np.ndarray, at: int, constant: bool = False) -> Any:
    """What is `at` bytes into `memory`, for the interpreter. Constants are read once, and all else at each use."""
    if isinstance(kind, str):
        values = struct.unpack_from(FORMATS[kind], memory.data, at)
        return values if values[1:] else values[0]
    if isinstance(kind, Array):
        offset, count = struct.unpack_from("2i", memory.data, at) if kind.is_span else (0, kind.length)
        size = dtype_of(kind.item).itemsize
        start, stop = at + offset, at + offset + count * size
        if is_record(kind.item) or (constant and kind.item in ("Vec", "Quat")):
            return [_view(kind.item, memory, place) for place in range(start, stop, size)]
        own: Any = memory.data[start:stop]
        return _Vectors(own, kind.item) if kind.item in ("Vec", "Quat") else own.cast(FORMATS[kind.item])
    constant = issubclass(kind, Constants)
    view: Any = object.__new__(kind if constant else _view_class(kind))
    for name, field, offset in members_of(kind):
        if constant or not isinstance(field, str):
            setattr(view, name, _view(field, memory, at + offset, constant))
    if constant:
        view._place, view.address = (memory, at), memory.__array_interface__["data"][0] + at
    else:
        view._bytes = memory.data[at:]
    return view
