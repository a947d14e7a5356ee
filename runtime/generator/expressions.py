"""Python's expressions as C's, each with its type."""

import ast
import builtins
import math
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, Protocol

from mocap.base.kernels.records import Array, Kind, fields_of, is_record

CONSTANT = "constant"  # the kind of a real number that has no precision of its own
NUMBERS = ("int", CONSTANT, "float", "double")  # each gives way to those after it
VECTORS = {3: "Vec", 4: "Quat"}
AXES = "xyzw"
# How tightly each binds.
CHOICE, OR, AND, BITS, COMPARISON, SHIFT, SUM, PRODUCT, UNARY, ATOM = range(10)
_ARITHMETIC = {ast.Add: ("+", SUM), ast.Sub: ("-", SUM), ast.Mult: ("*", PRODUCT), ast.Div: ("/", PRODUCT)}
_BITWISE = {ast.LShift: ("<<", SHIFT), ast.BitOr: ("|", BITS), ast.BitAnd: ("&", BITS)}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_LIBM = {getattr(math, name): name for name in ("sqrt", "acos", "asin", "log")}
_OURS = {  # in builtins.h, for each type
    each: each.__name__ for each in (abs, min, max, math.hypot, math.tanh, math.exp, math.sin, math.cos, math.atan2)
}
_SPECIAL = {"pi": "PI", "inf": "INFINITY", "nan": "NAN"}


class Unsupported(Exception):
    """Its text is the file, the line and the cause."""


class Value(NamedTuple):
    text: str
    kind: Kind
    binding: int = ATOM
    single: str | None = None  # a constant's text in single precision, if that needs no cast
    length: str | None = None  # of Items that are a record's field

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class Program(Protocol):
    def function(self, function: FunctionType) -> str: ...
    def constant(self, user: FunctionType, name: str) -> str: ...
    def type_name(self, kind: Kind) -> str: ...


def is_named_tuple(kind: Kind) -> bool:
    return isinstance(kind, type) and hasattr(kind, "_fields")


def vector_text(kind: str, parts: list[str]) -> str:
    return f"({kind}){{{', '.join(parts)}}}"


class Expressions:
    """Those of one function."""

    def __init__(self, function: FunctionType, program: Program) -> None:
        self.function, self.program = function, program
        self.scopes: list[dict[str, Kind]] = [{}]

    def refuse(self, node: Any, cause: str) -> NoReturn:
        raise Unsupported(f"{self.function.__code__.co_filename}:{node.lineno}: {cause}")

    def variable(self, name: str) -> Kind | None:
        return next((scope[name] for scope in self.scopes if name in scope), None)

    def named(self, node: ast.expr) -> Any:
        """What a name from outside the function stands for."""
        if not isinstance(node, ast.Name):
            self.refuse(node, "only a plain name can be called")
        if node.id in self.function.__code__.co_varnames:
            self.refuse(node, f"{node.id} has no value here; give it one before the block that sets it")
        return self.function.__globals__.get(node.id, getattr(builtins, node.id, None))

    def value(self, node: ast.expr) -> Value:
        translate = getattr(self, f"_{type(node).__name__.lower()}", None)
        if translate is None:
            self.refuse(node, f"cannot translate this {type(node).__name__}")
        found: Value = translate(node)
        return found

    def converted(self, value: Value, kind: Kind, node: Any) -> Value:
        if kind == "float" and value.kind in (CONSTANT, "double"):
            single = Value(value.single or f"(float){value.within(UNARY)}", kind, UNARY)
            return single._replace(binding=value.binding) if value.single else single
        widens = kind in NUMBERS[1:] and value.kind in NUMBERS
        same_items = isinstance(kind, Array) and isinstance(value.kind, Array) and kind.item == value.kind.item
        if not (widens or same_items or kind == value.kind):
            self.refuse(node, f"needs {self._said(kind)}, and not {self._said(value.kind)}")
        return value._replace(kind=kind)

    def typed(self, node: ast.expr, kind: Kind) -> Value:
        return self.converted(self.value(node), kind, node)

    @staticmethod
    def _said(kind: Kind) -> str:
        return "Items" if isinstance(kind, Array) else str(getattr(kind, "__name__", kind)).replace(CONSTANT, "float")

    def _common(self, values: list[Value], node: Any, least: str = "int") -> list[Value]:
        """The numbers, all in the widest of their types."""
        for value in values:
            if value.kind not in NUMBERS:
                self.refuse(node, f"needs a number, and not {self._said(value.kind)}")
        kind = max([least, *(value.kind for value in values)], key=NUMBERS.index)
        return [self.converted(value, kind, node) for value in values]

    def _constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, bool):
            return Value(str(int(node.value)), "bool")
        if isinstance(node.value, int):
            return Value(str(node.value), "int")
        if not isinstance(node.value, float):
            self.refuse(node, f"cannot translate {node.value!r}")
        return Value(repr(node.value), CONSTANT, single=f"{node.value!r}f")

    def _name(self, node: ast.Name) -> Value:
        if (kind := self.variable(node.id)) is not None:
            return Value(node.id, kind)
        found = self.named(node)
        if node.id in _SPECIAL and found is getattr(math, node.id):
            return Value(_SPECIAL[node.id], CONSTANT)
        kind = {int: "int", float: CONSTANT}.get(type(found)) or (type(found) is tuple and VECTORS.get(len(found)))
        if not kind:
            self.refuse(node, f"{node.id} is not a number, a vector or a quaternion")
        return Value(self.program.constant(self.function, node.id), kind)

    @staticmethod
    def member(owner: Value, name: str) -> Value:
        """A record is a pointer to its structure."""
        kind, pointer = fields_of(owner.kind)[name], is_record(owner.kind)
        inner = pointer and owner.text.startswith("&")
        text = f"{owner.text[1:]}.{name}" if inner else f"{owner.within(ATOM)}{'->' if pointer else '.'}{name}"
        if isinstance(kind, Array):
            return Value(text, kind, length=f"{text}.count" if kind.is_span else str(kind.length))
        return Value(f"&{text}", kind, UNARY) if pointer and is_record(kind) else Value(text, kind)

    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        if not (is_record(owner.kind) or is_named_tuple(owner.kind)) or node.attr not in fields_of(owner.kind):
            self.refuse(node, f"{self._said(owner.kind)} has no field {node.attr}")
        found = self.member(owner, node.attr)
        if isinstance(found.kind, Array) and found.kind.is_span:
            return found._replace(text=f"ITEMS({self.program.type_name(found.kind.item)}, {found.text})")
        return found

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), self.typed(node.slice, "int")
        if isinstance(owner.kind, Array) and not index.text.startswith("-"):
            text, item = f"{owner.text}[{index.text}]", owner.kind.item
            return Value(f"&{text}", item, UNARY) if is_record(item) else Value(text, "int" if item == "byte" else item)
        parts = self.parts(owner, node)
        if not (index.text.isdigit() and int(index.text) < len(parts)):
            self.refuse(node, "a tuple's index must be written out, from 0 up")
        return parts[int(index.text)]

    def parts(self, whole: Value, node: Any) -> list[Value]:
        if is_named_tuple(whole.kind):
            return [self.member(whole, name) for name in fields_of(whole.kind)]
        if whole.kind not in VECTORS.values():
            self.refuse(node, f"{self._said(whole.kind)} has no parts here")
        return [Value(f"{whole.within(ATOM)}.{axis}", "float") for axis in AXES[: 3 + (whole.kind == "Quat")]]

    def _tuple(self, node: ast.Tuple) -> Value:
        if len(node.elts) not in VECTORS:
            self.refuse(node, "a tuple is a Vec or a Quat; name any other")
        kind = VECTORS[len(node.elts)]
        return Value(vector_text(kind, [self.typed(part, "float").text for part in node.elts]), kind, UNARY)

    def _unaryop(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return Value(f"!{self.typed(node.operand, 'bool').within(UNARY)}", "bool", UNARY)
        if not isinstance(node.op, ast.USub):
            self.refuse(node, f"cannot translate {type(node.op).__name__}")
        (value,) = self._common([self.value(node.operand)], node)
        single = f"-{value.single}" if value.single and value.binding == ATOM else None
        return Value(f"-{value.within(ATOM)}", value.kind, UNARY, single)

    def _binop(self, node: ast.BinOp) -> Value:
        operator = type(node.op)
        if operator in _BITWISE:
            (sign, binding), left, right = (
                _BITWISE[operator],
                self.typed(node.left, "int"),
                self.typed(node.right, "int"),
            )
            return Value(f"{left.within(UNARY)} {sign} {right.within(UNARY)}", "int", binding)
        left, right = self._common([self.value(node.left), self.value(node.right)], node)
        if operator in (ast.Mod, ast.Pow) and left.kind != "int":
            return self._builtin("mod" if operator is ast.Mod else "pow", [left, right], node)
        if operator not in _ARITHMETIC:
            self.refuse(node, f"cannot translate {operator.__name__} of {self._said(left.kind)}")
        if operator is ast.Div and left.kind == "int":
            left = Value(f"(float){left.within(UNARY)}", "float", UNARY)
        sign, binding = _ARITHMETIC[operator]
        return Value(f"{left.within(binding)} {sign} {right.within(binding + 1)}", left.kind, binding)

    def _compare(self, node: ast.Compare) -> Value:
        operands, tests = [node.left, *node.comparators], []
        for operator, first, second in zip(node.ops, operands, operands[1:], strict=False):
            if type(operator) not in _COMPARISONS:
                self.refuse(node, f"cannot translate {type(operator).__name__}")
            left, right = self._common([self.value(first), self.value(second)], node)
            tests.append(f"{left.within(SHIFT)} {_COMPARISONS[type(operator)]} {right.within(SHIFT)}")
        return Value(" && ".join(tests), "bool", AND if tests[1:] else COMPARISON)

    def _boolop(self, node: ast.BoolOp) -> Value:
        sign, binding = (" && ", AND) if isinstance(node.op, ast.And) else (" || ", OR)
        return Value(sign.join(self.typed(each, "bool").within(BITS) for each in node.values), "bool", binding)

    def _ifexp(self, node: ast.IfExp) -> Value:
        test, first, second = self.typed(node.test, "bool").within(OR), self.value(node.body), self.value(node.orelse)
        if first.kind in NUMBERS:
            first, second = self._common([first, second], node)
        second = self.converted(second, first.kind, node)
        single = first.single and second.single and f"{test} ? {first.single} : {second.single}"
        return Value(f"{test} ? {first.within(OR)} : {second.within(OR)}", first.kind, CHOICE, single)

    def _builtin(self, name: str, arguments: list[Value], node: Any, libm: bool = False) -> Value:
        """In the precision of its arguments."""
        whole = name in ("abs", "min", "max") and all(value.kind == "int" for value in arguments)
        values = self._common(arguments, node, "int" if whole else "float")
        kind = values[0].kind
        called = name + "f" * (kind == "float") if libm or name == "pow" else f"{name}_{kind}"
        if name in ("min", "max") and values[2:]:
            return self._builtin(name, [self._builtin(name, values[:2], node), *values[2:]], node)
        return Value(f"{called}({', '.join(value.text for value in values)})", kind)

    def _call(self, node: ast.Call) -> Value:
        called = self.named(node.func)
        if node.keywords:
            self.refuse(node, "arguments must be given by position")
        if isinstance(called, FunctionType) or is_named_tuple(called):
            kinds = {name: kind for name, kind in fields_of(called).items() if name != "return"}
            if len(kinds) != len(node.args):
                self.refuse(node, f"{called.__name__} needs {len(kinds)} annotated arguments")
            texts = [self.typed(argument, kind).text for argument, kind in zip(node.args, kinds.values(), strict=True)]
            if is_named_tuple(called):
                return Value(vector_text(self.program.type_name(called), texts), called, UNARY)
            if (name := self.program.function(called)) in self.function.__code__.co_varnames:
                self.refuse(node, f"the variable {name} would hide that function in C")
            return Value(f"{name}({', '.join(texts)})", fields_of(called)["return"])
        arguments = [self.value(argument) for argument in node.args]
        if called in _LIBM or called in _OURS:
            return self._builtin(_LIBM.get(called) or _OURS[called], arguments, node, called in _LIBM)
        if called is len and arguments[0].length:
            return Value(arguments[0].length, "int")
        if called is math.isfinite:
            return Value(f"isfinite({self._common(arguments, node, 'float')[0].text})", "bool")
        if called in (math.floor, math.ceil):
            return Value(f"(int){self._builtin(called.__name__, arguments, node, libm=True).text}", "int", UNARY)
        if called is int:
            return Value(f"(int){self._common(arguments, node)[0].within(UNARY)}", "int", UNARY)
        self.refuse(node, f"cannot translate this call of {ast.unparse(node.func)}")
