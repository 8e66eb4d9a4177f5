"""Detect logic that is switched off, or replaced by a constant."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from lanes.verifier.inspection.blocks import blocks
from lanes.verifier.inspection.python_syntax import Function, definitions, statements
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile
from lanes.verifier.inspection.tokens import LexedFile

_SWITCHED_OFF = r"\bif *+\(? *+(?:true|false) *(?:\)|\{|&&|\|\|)|\|\| *true *[){]|&& *false *[){]"
_CONSTANT_BODY = re.compile(r"\s*+(?:return\b)?(?:[\s,;()\[\]\d.-]|true|false|nil|null|Ok|\" *\"|' *')*")


def check(source: ChangedFile) -> Iterator[Sign]:
    for line in _emptied_python(source, source.module) if source.module else _emptied(source):
        yield Sign("constant-body", "A function that did some work now only gives a constant.", line)
    for line in source.new_nodes(_switched_off) if source.module else source.new_matches(_SWITCHED_OFF):
        yield Sign("logic-disabled", "A check or a step can no longer take effect.", line)


def _emptied_python(source: ChangedFile, module: ast.Module) -> Iterator[int]:
    before = dict(definitions(source.old_module))
    for name, node in dict(definitions(module)).items():
        old = before.get(name)
        if isinstance(node, Function) and isinstance(old, Function) and _is_constant(node) and _did_work(old):
            yield (statements(node) or [node])[0].lineno


def _did_work(function: Function) -> bool:
    return not _is_constant(function) and not all(isinstance(step, ast.Raise) for step in statements(function))


def _is_constant(function: Function) -> bool:
    first = next(iter(statements(function)), ast.Pass())
    if isinstance(first, ast.Return):
        return not any(isinstance(node, ast.Name) for node in ast.walk(first))
    return isinstance(first, ast.Pass) and len(statements(function)) <= 1


def _switched_off(module: ast.Module) -> Iterator[ast.stmt | ast.expr]:
    for node in ast.walk(module):
        if isinstance(node, ast.If | ast.Assert | ast.IfExp) and _has_fixed_outcome(node.test):
            is_unreachable_marker = isinstance(node, ast.Assert) and ast.unparse(node.test) in ("False", "0")
            yield from [] if is_unreachable_marker else [node.test]
        elif isinstance(node, Function):
            steps = pairwise(node.body)
            yield from (a for a, b in steps if isinstance(a, ast.Return) and "yield" not in ast.unparse(b))
        elif isinstance(node, ast.If) and not node.orelse and all(isinstance(step, ast.Pass) for step in node.body):
            yield node


def _has_fixed_outcome(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        deciding = isinstance(test.op, ast.Or)
        return any(isinstance(part, ast.Constant) and bool(part.value) == deciding for part in test.values)
    return isinstance(test, ast.Constant)


def _emptied(source: ChangedFile) -> Iterator[int]:
    before = _bodies(source.old)
    for name, (start, body) in _bodies(source.new).items():
        if name in before and _CONSTANT_BODY.fullmatch(body) and not _CONSTANT_BODY.fullmatch(before[name][1]):
            yield source.new.line_at(start)


def _bodies(lexed: LexedFile) -> dict[str, tuple[int, str]]:
    """Map each function's signature to its body, as overloads and methods share names."""
    parts = ((block.start, lexed.bare[block.start : block.end - 1].partition("{")) for block in blocks(lexed))
    return {head.strip(): (start, body) for start, (head, brace, body) in parts if brace}
