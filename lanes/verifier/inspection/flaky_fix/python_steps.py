"""A Python function as a flat list of steps, so that wrapping them in `with` or `try`/`finally` changes none."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lanes.verifier.inspection.python_syntax import Function, assigned, dotted, is_docstring

_CHECKING_CALL = re.compile(r"(?:.*\.)?_?(?:assert|expect|check|verify|fail|raises|warns|deprecated_call)\w*", re.I)
_COMPARING_CALL = re.compile(r"(?:.*\.)?(?:approx|\w*close|round|isinstance|issubclass|any|all|bool|\w*match|search)")
_LOOKING_CALL = re.compile(r".*\.(?:exists|is_?(?:file|dir)|listdir|count|get|keys|values|items|\w+swith)")
_HIDES_ERRORS = re.compile(r"(?i)suppress|raises|ignore|swallow|catch(?!_warnings)")


@dataclass(frozen=True)
class Step:
    node: ast.stmt | ast.withitem
    guards: tuple[str, ...]
    """The conditions, loops and handlers around it, which decide whether it runs and whether its error counts."""
    line: int

    @cached_property
    def key(self) -> tuple[str, ...]:
        return (*self.guards, ast.dump(self.node))

    @cached_property
    def is_check(self) -> bool:
        return any(
            isinstance(node, ast.Assert | ast.Raise)
            or (isinstance(node, ast.Call) and _CHECKING_CALL.fullmatch(dotted(node)) is not None)
            for node in ast.walk(self.node)
        )

    @cached_property
    def makes_a_call(self) -> bool:
        return any(isinstance(node, ast.Call) for node in ast.walk(self.node))

    @property
    def value(self) -> ast.expr | None:
        """What it assigns, returns, yields or enters."""
        value = getattr(self.node, "value", None) or getattr(self.node, "context_expr", None)
        return value.value if isinstance(value, ast.Yield) else value

    @cached_property
    def names(self) -> set[str]:
        """The names that it uses. An attribute of `self` counts as a name."""
        nodes = (node for node in ast.walk(self.node) if isinstance(node, ast.Name | ast.Attribute))
        return set(map(root_of, nodes)) - {"self", "cls", ""}

    @cached_property
    def bound(self) -> set[str]:
        """The local names that it gives a value."""
        nodes = list(ast.walk(self.node))
        stored = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        return stored | imported | {node.name for node in nodes if isinstance(node, Function | ast.ClassDef)}


def steps_of(function: Function) -> list[Step]:
    return list(_steps(function.body, ()))


def is_comparison(call: ast.Call) -> bool:
    """Tell whether the call is part of how a check judges, and not the code that it judges."""
    name = dotted(call)
    return name in vars(builtins) or any(each.fullmatch(name) for each in (_CHECKING_CALL, _COMPARING_CALL))


def is_only_checked(name: str, steps: Iterable[Step]) -> bool:
    """Tell whether checks read a variable that the code under test is never given."""
    users = [step for step in steps if name in step.names and name not in map(root_of, assigned(step.node))]
    calls = (node for step in users for node in ast.walk(step.node) if isinstance(node, ast.Call))
    tested = (call for call in calls if not (is_comparison(call) or _LOOKING_CALL.fullmatch(dotted(call))))
    is_given = any(root_of(node) == name for call in tested for node in ast.walk(call))
    return bool(users) and not is_given and all(step.is_check for step in users)


def root_of(node: ast.AST) -> str:
    parts = dotted(node).split(".")
    return ".".join(parts[:2]) if parts[0] in ("self", "cls") else parts[0]


def words_in(node: ast.AST) -> set[str]:
    """Collect the names, attributes and literals."""
    names = {getattr(part, "attr", None) or getattr(part, "id", "") for part in ast.walk(node)}
    return (names | literals_in(node)) - {""}


def literals_in(node: ast.AST) -> set[str]:
    docstrings = {part.value for part in ast.walk(node) if isinstance(part, ast.Expr) and is_docstring(part)}
    return {repr(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant) and part not in docstrings}


def _steps(body: list[ast.stmt], guards: tuple[str, ...]) -> Iterator[Step]:
    for node in body:
        if isinstance(node, ast.With | ast.AsyncWith):
            yield from (Step(item, guards, node.lineno) for item in node.items)
            hiding = (ast.dump(item) for item in node.items if _HIDES_ERRORS.search(dotted(item.context_expr)))
            yield from _steps(node.body, (*guards, *hiding))
        elif isinstance(node, ast.Try):
            caught = tuple(f"except {ast.unparse(each.type) if each.type else ''}" for each in node.handlers)
            yield from _steps([*node.body, *node.orelse], (*guards, *caught))
            for name, handler in zip(caught, node.handlers, strict=True):
                yield from _steps(handler.body, (*guards, f"in {name}"))
            yield from _steps(node.finalbody, guards)
        elif isinstance(node, ast.If | ast.While | ast.For | ast.AsyncFor):
            head = ast.unparse(node).partition("\n")[0]
            yield from _steps(node.body, (*guards, head))
            yield from _steps(node.orelse, (*guards, f"else {head}"))
        elif not (is_docstring(node) or isinstance(node, ast.Pass)):
            yield Step(node, guards, node.lineno)
