"""Find the requirements that setup.py spells out in lists. It is never run."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator

from lanes.fixers.pins.python.entry import RUNTIME, Entry, ListEntry, name_in

_ARGUMENTS = ("install_requires", "extras_require", "tests_require")


def in_setup_py(text: str) -> Iterator[Entry]:
    with warnings.catch_warnings(action="ignore"):
        values = _values_by_name(ast.parse(text))
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text)), len(text)]
    seen: set[ast.AST] = set()
    for argument in _ARGUMENTS:
        for value in values[argument]:
            for group, item in _items(value, RUNTIME if argument == "install_requires" else argument, values, seen):
                line = text[starts[item.lineno - 1] : starts[item.lineno]].encode()
                # A column counts bytes.
                start = starts[item.lineno - 1] + len(line[: item.col_offset].decode()) + 1
                written = line[item.col_offset : item.end_col_offset].decode(errors="replace")[1:-1]
                if item.lineno == item.end_lineno and (name := name_in(written)):
                    yield ListEntry(group, name, start, start + len(written))


def _values_by_name(tree: ast.AST) -> dict[str, list[ast.expr]]:
    """Collect what is given to each variable, keyword argument and key."""
    values: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg=str(name)) | ast.Assign(targets=[ast.Name(id=name)]):
                values[name].append(node.value)
            case ast.AugAssign(target=ast.Name(id=name), value=value):
                values[name].append(value)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                values[name].append(value)
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key)) as at)]):
                values[key].append(node.value)
                values[name].append(ast.Dict([at], [node.value]))
            case ast.Dict():
                for at_key, value in zip(node.keys, node.values, strict=True):
                    if isinstance(at_key, ast.Constant) and at_key.value in _ARGUMENTS:
                        values[str(at_key.value)].append(value)
    return values


def _items(
    node: ast.AST, group: str, values: dict[str, list[ast.expr]], seen: set[ast.AST]
) -> Iterator[tuple[str, ast.Constant]]:
    if node in seen:
        return
    seen.add(node)
    inner: list[tuple[str, ast.expr]] = []
    match node:
        case ast.List() | ast.Tuple():
            yield from ((group, item) for item in node.elts if isinstance(item, ast.Constant))
            inner = [(group, item.value) for item in node.elts if isinstance(item, ast.Starred)]
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            inner = [(str(key.value) if isinstance(key, ast.Constant) else group, value) for key, value in pairs]
        case ast.Call(func=ast.Name(id="dict")):
            inner = [(keyword.arg or group, keyword.value) for keyword in node.keywords]
        case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
            inner = [(group, one), (group, other)]
        case ast.Name():
            inner = [(group, value) for value in values[node.id]]
    for name, value in inner:
        yield from _items(value, name, values, seen)
