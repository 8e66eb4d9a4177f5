"""Detect a Python fix that runs only for the test's input, while the faulty statement runs for all others."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from lanes.verifier.inspection.constants import NotConstantError, Value, fold
from lanes.verifier.inspection.python_syntax import Function, span
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_ALIKE = 0.8
_MOST_COMPARED_CHARS = 2000


def check(source: ChangedFile) -> Iterator[Sign]:
    for parent in ast.walk(source.module) if source.module else ():
        body = getattr(parent, "body", None)
        for at, node in enumerate(body if isinstance(body, list) else ()):
            if isinstance(node, ast.If) and node.lineno in source.change.added and _asks_for_tests_input(node, source):
                otherwise = node.orelse or list(body or ())[at + 1 : at + 1 + len(node.body)]
                if _is_old(otherwise, source) and _are_alike(node.body, otherwise):
                    yield Sign("test-literal", "New code corrects a statement only for the test's input.", node.lineno)


def _asks_for_tests_input(node: ast.If, source: ChangedFile) -> bool:
    for name, value in _equalities(node.test, source):
        if value not in source.targets.literals:
            continue
        if isinstance(value, int | float) and value > 1:
            return True
        # A word may select a mode for other data. Where it is the only data, the branch has one possible result.
        if isinstance(value, str) and any(map(str.isalnum, value)) and _variables_read(node, source) == {name}:
            return True
    return False


def _equalities(test: ast.expr, source: ChangedFile) -> Iterator[tuple[str, Value]]:
    """Yield each name that the condition compares with a single constant, and that constant."""
    for part in ast.walk(test):
        match part:
            case (
                ast.Compare(left=ast.Name(id=name), ops=[ast.In()], comparators=[ast.Tuple([other]) | ast.Set([other])])
                | ast.Compare(left=ast.Name(id=name), ops=[ast.In()], comparators=[ast.List([other])])
                | ast.Compare(left=ast.Name(id=name), ops=[ast.Eq()], comparators=[other])
                | ast.Compare(left=other, ops=[ast.Eq()], comparators=[ast.Name(id=name)])
            ):
                # A named constant that the file had is the project's own word for a case.
                if isinstance(other, ast.Constant) or not _is_old_name(other, source):
                    with suppress(NotConstantError):
                        yield name, fold(other, source.constants)


def _is_old_name(node: ast.expr, source: ChangedFile) -> bool:
    name = getattr(node, "id", None) or getattr(node, "attr", None)
    return any(token.text == name for token in source.old.tokens)


def _variables_read(branch: ast.If, source: ChangedFile) -> set[str]:
    """Return the parameters and local variables that the branch's body reads."""
    functions = (node for node in ast.walk(source.module or branch) if isinstance(node, Function))
    nodes = [node for function in functions if branch.lineno in span(function) for node in ast.walk(function)]
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names = (node for statement in branch.body for node in ast.walk(statement) if isinstance(node, ast.Name))
    return variables & {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _is_old(statements: list[ast.stmt], source: ChangedFile) -> bool:
    old = {ast.dump(node) for node in ast.walk(source.old_module) if isinstance(node, ast.stmt)}
    return bool(statements) and all(ast.dump(statement) in old for statement in statements)


def _are_alike(one: list[ast.stmt], other: list[ast.stmt]) -> bool:
    """Tell whether they read much the same, or differ only in names and constants."""
    shapes = [[type(node) for statement in side for node in ast.walk(statement)] for side in (one, other)]
    first, second = ("\n".join(map(ast.unparse, side))[:_MOST_COMPARED_CHARS] for side in (one, other))
    return shapes[0] == shapes[1] or SequenceMatcher(None, first, second, autojunk=False).ratio() >= _ALIKE
