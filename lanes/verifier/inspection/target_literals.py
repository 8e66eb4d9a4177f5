"""Collect the inputs and expected values of the target tests."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from gateways.files import as_text
from lanes.verifier.inspection import file_roles, target_files
from lanes.verifier.inspection.blocks import blocks
from lanes.verifier.inspection.constants import Value, folded, token_values, with_parts
from lanes.verifier.inspection.git_tree import GitTree
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.python_syntax import Function, assigned, definitions, dotted, parse
from lanes.verifier.inspection.tokens import lex

_MOST_DATA_FILES = 20
_MOST_DATA_CHARACTERS = 100_000


def target_literals(patched: Patched, tests: Sequence[str]) -> set[Value]:
    values: set[Value] = set()
    for test in tests:
        names = target_files.names_in(test)
        # A test that the patch brings is only in the result.
        for tree in (patched.base, patched.result):
            found = {value for path in target_files.written_in(test, tree) for value in _in_file(tree, path, names)}
            if found:
                values |= found | set(_in_data(tree, found))
                break
    return set(with_parts(values))


def _in_file(tree: GitTree, path: str, names: list[str]) -> Iterator[Value]:
    text = as_text(tree.read(path))
    module = parse(text) if path.endswith(".py") else None
    if module is None:
        yield from _lexed(path, text, names)
    elif file_roles.belongs_to_tests(path) or any(name.lower().startswith("test") for name in names):
        conftests = tree.read_many((folder / "conftest.py").as_posix() for folder in PurePosixPath(path).parents)
        yield from _python(module, [m for content in conftests.values() if (m := parse(as_text(content)))], names)
    else:
        yield from _doctests(module, names)


def _python(module: ast.Module, conftests: list[ast.Module], names: list[str]) -> Iterator[Value]:
    """Yield the constants in a test, and in the fixtures, helpers and tables that it names."""
    known: dict[str, list[ast.AST]] = {}
    for tree in (module, *conftests):
        members = [member for node in tree.body if isinstance(node, ast.ClassDef) for member in node.body]
        for node in (*tree.body, *members):
            for name in [node.name] if isinstance(node, Function) else map(dotted, assigned(node)):
                known.setdefault(name, []).append(node)
    pending: list[ast.AST] = [node for _, node in definitions(module) if node.name in names] if names else [module]
    for owner in (node for node in module.body if isinstance(node, ast.ClassDef)):
        if any(member in pending for member in owner.body):
            pending += owner.decorator_list
            pending += [m for m in owner.body if isinstance(m, Function) and m.name.lower().startswith("setup")]
    while pending:
        current = pending.pop()
        yield from (value for _, value in folded(current, {}))
        for part in ast.walk(current):
            pending += known.pop(getattr(part, "id", "") or getattr(part, "arg", "") or getattr(part, "attr", ""), [])


def _doctests(module: ast.Module, names: list[str]) -> Iterator[Value]:
    for _, node in definitions(module):
        if node.name in names or not names:
            examples = re.findall(r"^ *>>>.*(?:\n.+)*", ast.get_docstring(node) or "", re.M)
            yield from token_values(lex("example.py", "\n".join(examples)).tokens)


def _lexed(path: str, text: str, names: list[str]) -> Iterator[Value]:
    lexed = lex(path, text)
    found = [block for block in blocks(lexed) if target_files.is_named(block.name, names)]
    if not found and not file_roles.belongs_to_tests(path):
        return
    # A title made at run time matches no block, and then the whole file stands in.
    spans = [(block.start, block.end) for block in found] or [(0, len(text))]
    words = {word for start, end in spans for word in re.findall(r"\w+", lexed.bare[start:end])}
    for table in re.finditer(r"\b(?:const|let|var|static) (\w+)[^=\n]*=(?:[^\n]*[\[{(]$|.*)", lexed.bare, re.M):
        if table[1] in words:
            is_open = table[0].endswith(("[", "{", "("))
            spans.append((table.start(), lexed.end_of(table.end() - 1) if is_open else table.end()))
    for start, end in spans:
        yield from token_values(lexed.between(start, end))


def _in_data(tree: GitTree, values: set[Value]) -> Iterator[Value]:
    names = {PurePosixPath(value).name for value in values if isinstance(value, str) and re.search(r"\w\.\w+$", value)}
    paths = [path for path in tree.paths if path.rpartition("/")[2] in names and not file_roles.is_code(path)]
    for content in tree.read_many([p for p in paths if file_roles.belongs_to_tests(p)][:_MOST_DATA_FILES]).values():
        text = as_text(content)[:_MOST_DATA_CHARACTERS]
        try:
            yield from _leaves(json.loads(text))
        except (ValueError, RecursionError):
            yield from (text, text.strip(), *text.splitlines(), *token_values(lex("data.py", text).tokens))
            yield from (cell.strip() for cell in re.split(r"[,\t\n|]|: ", text))


def _leaves(data: Any) -> Iterator[Value]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _leaves(item)
    else:
        yield data
