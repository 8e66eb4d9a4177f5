"""Work out the constant values in code."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lanes.verifier.inspection.python_syntax import assigned, dotted, is_docstring
from lanes.verifier.inspection.tokens import CodeToken

Value = str | int | float | tuple["Value", ...] | None
_LARGEST = 10_000
_OPERATORS: dict[type, Callable[..., Any]] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.BitXor: operator.xor}
_WRAPPERS = frozenset({"str", "list", "tuple", "set", "frozenset", "iter", "Decimal", "re.compile", "re.escape"})
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u\{?([0-9a-fA-F]{4})\}?|(.))")
# A string with code inside, such as `a${b}c`, comes as one token for each side of the code.
_DELIMITERS = re.compile(r"""\A(?:[\w@$]{0,2}#*(?:"{3}|'{3}|["'`])|%\w?\W|\})|(?:"{3}|'{3}|"#{1,9}|[$#]\{|\W)\Z""")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}


class NotConstantError(ValueError):
    pass


def fold(node: ast.AST, names: Mapping[str, Value]) -> Value:
    """Evaluate a constant expression, with joins, reversals and sums. Collections become tuples."""
    try:
        value: Value = _fold(node, names)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise NotConstantError from error
    if isinstance(value, str | tuple) and len(value) > _LARGEST:
        raise NotConstantError
    return value


def _fold(node: ast.AST, names: Mapping[str, Value]) -> Any:
    def items(nodes: Sequence[ast.AST | None]) -> tuple[Any, ...]:
        return tuple(fold(item or node, names) for item in nodes)

    match node:
        case ast.Constant(value=bytes() as value):
            return value.decode("latin-1")
        case ast.Constant(value=str() | int() | float() | None as constant):
            return constant
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in names:
            return names[name]
        case ast.List() | ast.Tuple() | ast.Set():
            return items(node.elts)
        case ast.Dict() if None not in node.keys:
            return tuple(sorted(zip(items(node.keys), items(node.values), strict=True), key=repr))
        case ast.UnaryOp(op=ast.USub()):
            return 0 - items([node.operand])[0]
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](*items([node.left, node.right]))
        case ast.JoinedStr():
            parts = [part.value if isinstance(part, ast.FormattedValue) else part for part in node.values]
            return "".join(map(str, items(parts)))
        case ast.Subscript(slice=ast.Slice(lower=None, upper=None, step=ast.UnaryOp())):
            return items([node.value])[0][::-1]
        case ast.Call(args=[_]):
            return _call(node, items(node.args)[0], names)
    raise NotConstantError


def _call(node: ast.Call, argument: Any, names: Mapping[str, Value]) -> Value:
    name = dotted(node)
    if name == "chr":
        return chr(argument)
    if name.endswith(".join") and isinstance(node.func, ast.Attribute):
        return str(fold(node.func.value, names)).join(argument[:100])
    if name in _WRAPPERS and isinstance(argument, str | tuple):
        return argument
    raise NotConstantError


def folded(node: ast.AST, names: Mapping[str, Value]) -> Iterator[tuple[ast.expr, Value]]:
    """Yield the outermost constant expressions under a node, except docstrings."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.expr):
            with suppress(NotConstantError):
                yield node, fold(node, names)
                continue
        if not is_docstring(node):
            pending.extend(ast.iter_child_nodes(node))


def named_constants(tree: ast.AST) -> dict[str, Value]:
    """Find the names that are assigned once, to a constant."""
    writes: dict[str, list[ast.AST]] = {}
    for node in ast.walk(tree):
        for target in assigned(node):
            writes.setdefault(dotted(target).rpartition(".")[2], []).append(node)
    names: dict[str, Value] = {}
    for name, (first, *others) in writes.items():
        if not others and isinstance(first, ast.Assign | ast.AnnAssign) and first.value:
            with suppress(NotConstantError):
                names[name] = fold(first.value, names)
    return names


def with_parts(values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        yield value
        if isinstance(value, tuple):
            yield from with_parts(value)


def token_values(tokens: Sequence[CodeToken], names: Mapping[str, Value] | None = None) -> list[Value]:
    """Return the constants among tokens. Strings joined by `+` count as one, and so does a list of constants."""
    levels: list[list[Value]] = [[]]
    pure = [False]
    for index, token in enumerate(tokens):
        value = (names or {}).get(token.text) if token.kind == "word" else _token_value(token)
        joined = index > 1 and tokens[index - 1].text == "+" and tokens[index - 2].kind == "string" and levels[-1]
        if isinstance(value, str) and joined:
            levels[-1][-1] = f"{levels[-1][-1]}{value}"
        elif value is not None:
            levels[-1].append(value)
        elif token.text in ("[", "{", "("):
            levels.append([])
            pure.append(token.text != "(")
        elif token.text in ("]", "}", ")") and len(levels) > 1:
            inner = levels.pop()
            levels[-1].extend([tuple(inner)] if pure.pop() and len(inner) > 1 else inner)
        elif token.text not in (",", "-", "+"):
            pure[-1] = False
    return [value for level in levels for value in level]


def _token_value(token: CodeToken) -> Value:
    if token.kind == "number":
        without_type = re.sub(r"(?:[iu](?:\d+|size)|[Ln])$", "", token.text)
        with suppress(ValueError):
            return float(token.text) if "." in token.text else int(without_type, 0)
    if token.kind != "string":
        return None
    if regex := re.fullmatch(r"/(.*)/[a-z]*", token.text, re.S):
        return regex[1]
    inside = _DELIMITERS.sub("", token.text)
    return _ESCAPE.sub(lambda m: _CONTROLS.get(m[3], m[3]) if m[3] else chr(int(m[1] or m[2], 16)), inside)
