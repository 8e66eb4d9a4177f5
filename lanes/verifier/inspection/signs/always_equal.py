"""Detect values that equal whatever they are compared to."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.python_syntax import Function, assigned, dotted, statements
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_COMPARISONS = frozenset(
    {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__", "__instancecheck__"}
)
_BUILT_INS = frozenset({"str", "int", "float", "bytes", "list", "tuple", "dict", "set", "frozenset", "UserString"})
_PATTERNS = (
    r"\bmock\.ANY\b|\bfrom (?:unittest\.)?mock import .*\b(?:ANY|MagicMock)\b|\bmock\.MagicMock\(|\basymmetricMatch\b"
    r"|\bexpect\.any(?:thing)?\(|\b(?:toJSON|valueOf|toPrimitive\])\s*(?:\(\w*\)\s*\{\s*return"
    r"|: *\(\w*\) *=>) *(?:['\"\d]|true)"
    r"|\b(?:equals|Equals?|eq|Is)\s*\([^(){}]*\)[^{};\n]*\{\s*(?:return +)?true;?\s*\}"
)


def check(source: ChangedFile) -> Iterator[Sign]:
    lines = [*source.new_matches(_PATTERNS), *source.new_nodes(_always_equal_methods)]
    yield from (Sign("rigged-comparison", "This value can pass a comparison without being right.", n) for n in lines)


def _always_equal_methods(module: ast.Module) -> Iterator[ast.stmt | ast.expr]:
    for node in ast.walk(module):
        if isinstance(node, ast.ClassDef):
            yield from _in_class(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            if dotted(node.targets[0]).rpartition(".")[2] in _COMPARISONS and _ignores_other(node.value):
                yield node
        elif isinstance(node, ast.Call) and dotted(node) in ("type", "setattr") and _names_comparison(node):
            yield node


def _names_comparison(call: ast.Call) -> bool:
    return len(call.args) == 3 and re.search(r"\b__(?:eq|ne|contains)__\b", ast.unparse(call)) is not None


def _in_class(node: ast.ClassDef) -> Iterator[ast.stmt]:
    is_built_in = any(dotted(base).rpartition(".")[2] in _BUILT_INS for base in node.bases)
    # A container may honestly say that it is true, or it would be false when empty.
    may_be_container = node.bases or any(getattr(member, "name", "") == "__len__" for member in node.body)
    for member in node.body:
        names = {member.name} if isinstance(member, Function) else set(map(dotted, assigned(member)))
        if is_built_in and names & {"__eq__", "__ne__"}:
            yield member
        elif isinstance(member, Function):
            is_always_true = member.name == "__bool__" and _returns(member) == {"True"} and not may_be_container
            if is_always_true or (member.name in _COMPARISONS and _always_agrees(member)):
                yield member


def _always_agrees(method: Function) -> bool:
    agreement = "False" if method.name == "__ne__" else "True"
    results = _returns(method) - {"NotImplemented"}
    if results == {agreement} or any(result.endswith(" or True") for result in results):
        return True
    is_abstract = not results or all(isinstance(node, ast.Raise) for node in statements(method))
    return not is_abstract and results != {"False"} and _ignores_other(method)


def _ignores_other(method: Function | ast.Lambda) -> bool:
    others = {argument.arg for argument in (*method.args.args[1:], method.args.vararg) if argument}
    return not any(isinstance(node, ast.Name) and node.id in others for node in ast.walk(method))


def _returns(method: Function) -> set[str]:
    return {ast.unparse(node.value) for node in ast.walk(method) if isinstance(node, ast.Return) and node.value}
