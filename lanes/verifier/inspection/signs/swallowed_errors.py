"""Detect code that hides every error. Catching one named kind of error is ordinary code."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.python_syntax import dotted
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_BROAD = frozenset({"Exception", "BaseException", "AssertionError"})
_LOGGING_CALL = re.compile(r"print|.*\b(?:debug|info|warn|warning|error|exception)")
_CONSTANT = r"(?:null|undefined|nil|true|false|\d+|['\"] *['\"]|\[\]|\{\})"
_PATTERNS = (
    rf"\bcatch\s*+(?:\((?:\w+|(?:final )?(?:Exception|Throwable|AssertionError|RuntimeException) \w+)\))?\s*+"
    rf"\{{\s*(?:console\.\w+\(.*\);?\s*)?(?:return(?: +(?:{_CONSTANT}|\w+))?;?\s*)?\}}"
    rf"|\.catch\(\s*(?:\(\w*\)|\w+) *=> *(?:\{{\s*\}}|{_CONSTANT})\s*\)"
    r"|\{\s*(?:_ = )?recover\(\)\s*\}|^[ \t]*_ = err\b|\bif err != nil \{\s*(?:return nil\s*)?\}|\bcatch_unwind\("
    r"|\brescue +nil\b|\.on\(.{17,21}, *\(\w*\) *=> *\{\s*\}"
)


def check(source: ChangedFile) -> Iterator[Sign]:
    for line in source.new_nodes(_hiding_nodes) if source.module else source.new_matches(_PATTERNS):
        yield Sign("error-swallowed", "New code hides any error instead of fixing its cause.", line)


def _hiding_nodes(module: ast.Module) -> Iterator[ast.stmt | ast.expr | ast.ExceptHandler]:
    for node in ast.walk(module):
        if isinstance(node, ast.Try):
            is_optional_import = all(isinstance(step, ast.Import | ast.ImportFrom) for step in node.body)
            yield from (handler for handler in node.handlers if not is_optional_import and _hides_all(handler))
            yield from (step for step in node.finalbody if isinstance(step, ast.Return))
        elif isinstance(node, ast.Call) and dotted(node).endswith("suppress") and _is_broad(node.args):
            yield node
        elif isinstance(node, ast.FunctionDef) and node.name == "__exit__":
            yield from (step for step in node.body[:1] if ast.unparse(step) == "return True")


def _hides_all(handler: ast.ExceptHandler) -> bool:
    if handler.type and not _is_broad(getattr(handler.type, "elts", [handler.type])):
        return False
    steps = [s for s in handler.body if not (isinstance(s, ast.Expr) and _LOGGING_CALL.fullmatch(dotted(s.value)))]
    nodes = [node for step in steps for node in ast.walk(step)]
    return not any(isinstance(node, ast.Raise) or getattr(node, "id", "") == handler.name for node in nodes)


def _is_broad(kinds: list[ast.expr]) -> bool:
    return any(dotted(kind).rpartition(".")[2] in _BROAD for kind in kinds)
