"""Find new Python code that waits until a flaky test would pass, or that catches its failure."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.python_syntax import Function
from lanes.verifier.inspection.sign import Sign

_TAKES_ONE_OUT = re.compile(r"\.(?:pop\w*|get_nowait|remove\w*|discard)\(")


def loops_and_handlers(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    known = {ast.dump(node) for node in ast.walk(old) if isinstance(node, ast.Try | Function)}
    conditions = {ast.dump(node.test) for node in ast.walk(old) if isinstance(node, ast.While)}
    for node in ast.walk(new):
        if isinstance(node, ast.While) and ast.dump(node.test) not in conditions and not _only_empties(node):
            yield Sign("retry-added", "A loop that waits hides a flaky test's failure.", node.lineno)
        elif isinstance(node, ast.Try | Function) and _catches_a_with_block(node) and ast.dump(node) not in known:
            yield Sign("error-swallowed", "This can catch the failure of an assertion that it surrounds.", node.lineno)


def _only_empties(loop: ast.While) -> bool:
    return all(isinstance(each, ast.Expr) and _TAKES_ONE_OUT.search(ast.unparse(each)) for each in loop.body)


def _catches_a_with_block(node: ast.Try | Function) -> bool:
    if isinstance(node, Function):
        results = (part.value for part in ast.walk(node) if isinstance(part, ast.Return) and part.value)
        return node.name in ("__exit__", "__aexit__") and any(
            ast.unparse(each) not in ("False", "None") for each in results
        )
    yields = any(isinstance(part, ast.Yield) for each in node.body for part in ast.walk(each))
    return yields and any(not isinstance(handler.body[-1], ast.Raise) for handler in node.handlers)
