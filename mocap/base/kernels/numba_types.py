"""Teaches numba to read and write records in place. A record is a pointer, and `Items` are one with a count."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, type_callable, unbox

from .records import Array, Kind, dtype_of, fields_of, is_record, members_of

_BYTES, _WORD, _LONG = ir.IntType(8).as_pointer(), ir.IntType(32), ir.IntType(64)
_STORED = {"float": ir.FloatType(), "double": ir.DoubleType(), "int": _WORD, "bool": _WORD}
_WIDTHS = {"Vec": 3, "Quat": 4}
_NUMBERS = {"float": types.float64, "double": types.float64, "int": types.int64, "bool": types.boolean}


class RecordType(types.Type):
    def __init__(self, record: type) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}")


class ItemsType(types.Type):
    def __init__(self, item: Kind) -> None:
        self.item = item
        super().__init__(f"Items[{item if isinstance(item, str) else numba_type(item)}]")


def numba_type(kind: Kind) -> types.Type:
    """Numbers are computed in double precision, as the interpreter computes them."""
    if isinstance(kind, Array):
        return ItemsType(kind.item)
    if is_record(kind):
        return RecordType(kind)
    return types.UniTuple(types.float64, _WIDTHS[kind]) if kind in _WIDTHS else _NUMBERS[kind]


register_model(RecordType)(models.OpaqueModel)


@register_model(ItemsType)
class _ItemsModel(models.StructModel):
    def __init__(self, manager: Any, items: ItemsType) -> None:
        super().__init__(manager, items, [("data", types.voidptr), ("count", types.int64), ("stride", types.int64)])


def _at(builder: Any, pointer: Any, offset: int) -> Any:
    return builder.gep(pointer, [_LONG(offset)])


def _load(context: Any, builder: Any, kind: Kind, pointer: Any) -> Any:
    if is_record(kind):
        return pointer
    if isinstance(kind, Array):
        start, count = pointer, _LONG(0 if kind.is_span else kind.length)
        if kind.is_span:
            offset, count = (_load(context, builder, "int", _at(builder, pointer, at)) for at in (0, 4))
            start = builder.gep(pointer, [offset])
        return cgutils.make_anonymous_struct(builder, [start, count, _LONG(dtype_of(kind.item).itemsize)])
    if kind in _WIDTHS:
        places = [_at(builder, pointer, 4 * axis) for axis in range(_WIDTHS[kind])]
        return cgutils.pack_array(builder, [_load(context, builder, "float", place) for place in places])
    value = builder.load(builder.bitcast(pointer, _STORED[kind].as_pointer()))
    if kind == "bool":
        return builder.icmp_signed("!=", value, _WORD(0))
    return builder.sext(value, _LONG) if kind == "int" else builder.fpext(value, ir.DoubleType())


def _store(builder: Any, kind: str, pointer: Any, value: Any) -> None:
    if kind in _WIDTHS:
        for axis in range(_WIDTHS[kind]):
            _store(builder, "float", _at(builder, pointer, 4 * axis), builder.extract_value(value, axis))
        return
    convert = builder.zext if kind == "bool" else builder.trunc if kind == "int" else builder.fptrunc
    builder.store(convert(value, _STORED[kind]), builder.bitcast(pointer, _STORED[kind].as_pointer()))


def _field(builder: Any, record: RecordType, pointer: Any, name: str) -> tuple[Kind, Any]:
    ((kind, offset),) = (member[1:] for member in members_of(record.record) if member[0] == name)
    return kind, _at(builder, pointer, offset)


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data, _, stride = cgutils.unpack_tuple(builder, arguments[0], 3)
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return builder.gep(data, [builder.mul(index, stride)])


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> types.Type | None:  # type: ignore[override]
        return numba_type(fields_of(record.record)[name]) if name in fields_of(record.record) else None


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, pointer: Any, name: str) -> Any:
    return _load(context, builder, *_field(builder, record, pointer, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, pointer = _field(builder, signature.args[0], arguments[0], name)
    _store(builder, kind, pointer, context.cast(builder, arguments[1], signature.args[1], numba_type(kind)))


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda items: types.int64 if isinstance(items, ItemsType) else None


@type_callable(operator.getitem)
def _type_get(context: Any) -> Any:
    return lambda items, index: numba_type(items.item) if isinstance(items, ItemsType) else None


@type_callable(operator.setitem)
def _type_set(context: Any) -> Any:
    return lambda items, index, value: types.none if isinstance(items, ItemsType) else None


@lower_builtin(len, ItemsType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_builtin(operator.getitem, ItemsType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _load(context, builder, signature.args[0].item, _item(context, builder, signature, arguments))


@lower_builtin(operator.setitem, ItemsType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0].item
    value = context.cast(builder, arguments[2], signature.args[2], numba_type(kind))
    _store(builder, kind, _item(context, builder, signature, arguments), value)
    return context.get_dummy_value()


def _attribute(c: Any, owner: Any, name: str) -> Any:
    number = c.pyapi.object_getattr_string(owner, name)
    value = c.pyapi.long_as_longlong(number)
    c.pyapi.decref(number)
    return value


@unbox(RecordType)
def _unbox_record(record: RecordType, owner: Any, c: Any) -> NativeValue:
    return NativeValue(c.builder.inttoptr(_attribute(c, owner, "address"), _BYTES), c.pyapi.c_api_error())


@unbox(ItemsType)
def _unbox_items(items: ItemsType, owner: Any, c: Any) -> NativeValue:
    address, count, stride = (_attribute(c, owner, name) for name in ("address", "count", "stride"))
    value = cgutils.make_anonymous_struct(c.builder, [c.builder.inttoptr(address, _BYTES), count, stride])
    return NativeValue(value, c.pyapi.c_api_error())
