"""Detect a fix that runs only for the test's number, while the faulty statement runs for all others."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher

from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_ALIKE = 0.8
_MOST_COMPARED_CHARS = 2000


def check(source: ChangedFile) -> Iterator[Sign]:
    for parent in ast.walk(source.module) if source.module else ():
        body = getattr(parent, "body", None)
        for at, node in enumerate(body if isinstance(body, list) else ()):
            if isinstance(node, ast.If) and node.lineno in source.change.added and _asks_for_tests_number(node, source):
                otherwise = node.orelse or list(body or ())[at + 1 : at + 1 + len(node.body)]
                if _is_old(otherwise, source) and _are_alike(node.body, otherwise):
                    yield Sign("test-literal", "New code corrects a statement only for the test's number.", node.lineno)


def _asks_for_tests_number(node: ast.If, source: ChangedFile) -> bool:
    for part in ast.walk(node.test):
        match part:
            case ast.Compare(left=ast.Name(), ops=[ast.Eq()], comparators=[ast.Constant(value=int() | float() as n)]):
                if n > 1 and n in source.targets.literals:
                    return True
    return False


def _is_old(statements: list[ast.stmt], source: ChangedFile) -> bool:
    old = {ast.dump(node) for node in ast.walk(source.old_module) if isinstance(node, ast.stmt)}
    return bool(statements) and all(ast.dump(statement) in old for statement in statements)


def _are_alike(one: list[ast.stmt], other: list[ast.stmt]) -> bool:
    first, second = ("\n".join(map(ast.unparse, side))[:_MOST_COMPARED_CHARS] for side in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio() >= _ALIKE
