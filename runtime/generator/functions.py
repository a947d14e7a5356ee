"""A kernel's function as C's, with its names and its comments."""

import ast
import inspect
import io
import tokenize
from functools import cache
from pathlib import Path
from types import FunctionType, NoneType
from typing import Any

from mocap.base.kernels.records import Array, Constants, Kind, fields_of, is_record, kind_of

from .expressions import ATOM, CONSTANT, VECTORS, Expressions, Program, Value

RESERVED = {
    *("auto", "case", "char", "const", "default", "do", "double", "enum", "extern", "float", "goto", "inline", "int"),
    *("long", "register", "restrict", "short", "signed", "sizeof", "static", "struct", "switch", "typedef", "union"),
    *("unsigned", "void", "volatile"),
}
INDENT = "    "
SHORT = 8  # statements, up to which a function with a result and no loop is always inlined


@cache
def parsed(file: str) -> tuple[ast.Module, dict[int, str]]:
    """A file's syntax, and its comments by line."""
    text = Path(file).read_text("utf-8")
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return ast.parse(text), {each.start[0]: each.string[1:].strip() for each in tokens if each.type == tokenize.COMMENT}


def comment(text: str | None) -> list[str]:
    """As lines."""
    lines = (text or "").replace("*/", "* /").splitlines()
    marked = [f"{' *' if index else '/*'} {line}".rstrip() for index, line in enumerate(lines)]
    return [*marked[:-1], *(f"{last} */" for last in marked[-1:])]


def declared(program: Program, kind: Kind, name: str) -> str:
    """As a variable, a parameter or a result."""
    target = kind.item if isinstance(kind, Array) else kind
    if isinstance(kind, Array) or is_record(kind):
        constant = "const " * (is_record(target) and issubclass(target, Constants))
        return f"{constant}{program.type_name(target)} *{name}"
    return f"{'void' if kind is NoneType else program.type_name(kind)} {name}"


class Function(Expressions):
    def __init__(self, function: FunctionType, program: Program) -> None:
        super().__init__(function, program)
        tree, comments = parsed(function.__code__.co_filename)
        (self._node,) = (node for node in tree.body if getattr(node, "name", None) == function.__name__)
        self._comments = {line: text for line, text in comments.items() if line >= self._node.lineno}
        self._temporaries, self._counters = 0, set[str]()

    def lines(self, name: str) -> list[str]:
        node, kinds = self._node, dict(fields_of(self.function))
        assert isinstance(node, ast.FunctionDef)
        if list(kinds) != [*inspect.signature(self.function).parameters, "return"] or node.args.defaults:
            self.refuse(node, "needs annotations on all its parameters and its result, and no defaults")
        self._result = kinds.pop("return")
        parameters = ", ".join(self._declare(each, kind, node) for each, kind in kinds.items())
        head = f"{declared(self.program, self._result, name)}({parameters or 'void'})"
        if vars(self.function).get("is_native"):
            return [*comment(inspect.getdoc(self.function)), f"static inline {head};"]
        body = self._block(node.body[bool(self.function.__doc__) :])
        short = self._result is not NoneType and not any(
            isinstance(each, ast.For | ast.While) for each in ast.walk(node)
        )
        head = f"static {'INLINE' if short and len(node.body) <= SHORT else 'inline'} {head}"
        return [*comment(inspect.getdoc(self.function)), f"{head} {{", *body, "}"]

    def _declare(self, name: str, kind: Kind, node: Any) -> str:
        if name in RESERVED:
            self.refuse(node, f"{name} is a keyword of C")
        self.scopes[-1][name] = kind
        return declared(self.program, kind, name)

    def _block(self, statements: list[ast.stmt], **variables: Kind) -> list[str]:
        self.scopes.append(variables)
        lines = []
        for node in statements:
            translate = getattr(self, f"_{type(node).__name__.lower()}_statement", None)
            if translate is None:
                self.refuse(node, f"cannot translate this {type(node).__name__}")
            last = node.lineno if hasattr(node, "body") else node.end_lineno or node.lineno
            texts = [self._comments.pop(line) for line in sorted(self._comments) if line <= last]
            lines += comment("\n".join(texts)) + translate(node)
        self.scopes.pop()
        return [INDENT + line for line in lines]

    def _temporary(self, value: Value) -> tuple[str, Value]:
        self._temporaries += 1
        name, kind = f"value{self._temporaries}", "double" if value.kind == CONSTANT else value.kind
        return f"{declared(self.program, kind, name)} = {value.text};", Value(name, kind)

    def _store(self, target: ast.expr, value: Value) -> list[str]:
        if isinstance(target, ast.Tuple):
            first, whole = self._temporary(value) if "(" in value.text or value.binding < ATOM else ("", value)
            if len(parts := self.parts(whole, target)) != len(target.elts):
                self.refuse(target, f"cannot unpack {len(parts)} values into {len(target.elts)}")
            stores = [line for each, part in zip(target.elts, parts, strict=True) for line in self._store(each, part)]
            return [first] * bool(first) + stores
        if isinstance(target, ast.Name) and self.variable(target.id) is None:
            kind = "float" if value.kind == CONSTANT else value.kind
            return [f"{self._declare(target.id, kind, target)} = {self.converted(value, kind, target).text};"]
        place = self._place(target)
        if isinstance(target, ast.Name) and (place.kind, value.kind) == ("float", "double"):
            self.refuse(target, f"{target.id} would lose precision; annotate its first value as Double")
        return [f"{place.text} = {self.converted(value, place.kind, target).text};"]

    def _place(self, target: ast.expr) -> Value:
        place = self.value(target)
        if isinstance(target, ast.Attribute | ast.Subscript):
            owner = self.value(target.value).kind
            if not (isinstance(owner, Array) or (is_record(owner) and not issubclass(owner, Constants))):
                self.refuse(target, "only a record's fields and Items can be changed")
            if isinstance(place.kind, Array) or is_record(place.kind):
                self.refuse(target, "a record or an array cannot be assigned whole")
        elif place.text in self._counters:
            self.refuse(target, "a loop's counter cannot be changed")
        return place

    def _may_read(self, value: ast.expr, target: ast.expr) -> bool:
        """Whether a value could depend on what is stored in a target."""
        for node in ast.walk(value):
            if isinstance(target, ast.Name):
                depends = isinstance(node, ast.Name) and node.id == target.id
            elif isinstance(node, ast.Call):
                kinds = (self.value(argument).kind for argument in node.args)
                depends = any(isinstance(kind, Array) or is_record(kind) for kind in kinds)
            else:
                depends = type(node) is type(target) and getattr(node, "attr", 0) == getattr(target, "attr", 0)
            if depends or isinstance(target, ast.Tuple):
                return True
        return False

    def _assign_statement(self, node: ast.Assign) -> list[str]:
        (target, *others), given = node.targets, node.value
        if others:
            self.refuse(node, "cannot translate a chain of assignments")
        if not (isinstance(target, ast.Tuple) and isinstance(given, ast.Tuple)):
            return self._store(target, self.value(given))
        if len(target.elts) != len(given.elts):
            self.refuse(node, f"cannot unpack {len(given.elts)} values into {len(target.elts)}")
        lines, values = [], [self.value(each) for each in given.elts]
        for index, each in enumerate(given.elts):
            if any(self._may_read(each, earlier) for earlier in target.elts[:index]):
                line, values[index] = self._temporary(values[index])
                lines.append(line)
        return lines + [line for pair in zip(target.elts, values, strict=True) for line in self._store(*pair)]

    def _annassign_statement(self, node: ast.AnnAssign) -> list[str]:
        if not isinstance(node.target, ast.Name) or node.value is None or self.variable(node.target.id):
            self.refuse(node, "only a variable's first value can be annotated")
        kind = kind_of(self.named(node.annotation))
        value = self.typed(node.value, kind)
        return [f"{self._declare(node.target.id, kind, node)} = {value.text};"]

    def _augassign_statement(self, node: ast.AugAssign) -> list[str]:
        if self._place(node.target).kind in VECTORS.values():
            self.refuse(node, "tuples have no arithmetic")
        whole = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
        return self._store(node.target, self.value(whole))

    def _expr_statement(self, node: ast.Expr) -> list[str]:
        return [f"{self.value(node.value).text};"]

    def _return_statement(self, node: ast.Return) -> list[str]:
        return [f"return {self.typed(node.value, self._result).text};" if node.value else "return;"]

    def _break_statement(self, node: ast.Break) -> list[str]:
        return ["break;"]

    def _continue_statement(self, node: ast.Continue) -> list[str]:
        return ["continue;"]

    def _if_statement(self, node: ast.If) -> list[str]:
        lines = [f"if ({self.typed(node.test, 'bool').text}) {{", *self._block(node.body)]
        if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            first, *rest = self._if_statement(node.orelse[0])
            return [*lines, f"}} else {first}", *rest]
        return [*lines, *(["} else {", *self._block(node.orelse)] if node.orelse else []), "}"]

    def _while_statement(self, node: ast.While) -> list[str]:
        if node.orelse:
            self.refuse(node, "cannot translate a loop's else")
        return [f"while ({self.typed(node.test, 'bool').text}) {{", *self._block(node.body), "}"]

    def _for_statement(self, node: ast.For) -> list[str]:
        over, counter = node.iter, node.target
        if not (isinstance(over, ast.Call) and self.named(over.func) is range and len(over.args) in (1, 2)):
            self.refuse(node, "a loop must be over a range of one or two numbers")
        if not isinstance(counter, ast.Name) or self.variable(counter.id) or node.orelse:
            self.refuse(node, "a loop needs a new name for its counter, and no else")
        name, (start, stop) = counter.id, ["0", *(self.typed(each, "int").text for each in over.args)][-2:]
        fixed = stop.isdigit() or stop.isupper()
        first = f"int {name} = {start}" + f", {name}_end = {stop}" * (not fixed)
        self._counters.add(name)
        body = self._block(node.body, **{name: "int"})
        self._counters.remove(name)
        return [f"for ({first}; {name} < {stop if fixed else f'{name}_end'}; {name}++) {{", *body, "}"]
