"""Find where a patch changes a value that Python tests get from their module, their class or their set-up."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lanes.verifier.inspection.flaky_fix.python_moves import is_clean_up, is_fixture, is_set_up, result_of
from lanes.verifier.inspection.flaky_fix.python_steps import is_only_checked, root_of, steps_of
from lanes.verifier.inspection.flaky_fix.python_values import is_made_unique, is_same_input
from lanes.verifier.inspection.python_syntax import Function, assigned, definitions, dotted
from lanes.verifier.inspection.sign import Sign

_STAND_IN = re.compile(r"(?i)mock|fake|stub|dummy|autospec")


@dataclass(frozen=True)
class _Given:
    name: str
    """With its class, if it has one."""
    value: ast.AST
    line: int


def other_values(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    had = defaultdict(list)
    for given in _given_in(old):
        had[given.name].append(given.value)
    for given in _given_in(new):
        if had[given.name] and not any(_may_replace(value, given.value) for value in had[given.name]):
            yield Sign("test-changed", f"The tests get another value as `{given.name}`.", given.line)
    yield from _unique_only_for_checks(old, new)


def _may_replace(old: ast.AST, new: ast.AST) -> bool:
    """A literal must stay as it is. An object may be built in another way, but not faked."""
    if is_same_input(old, new) or (isinstance(old, ast.Constant) and old.value is None):
        return True
    is_object = any(isinstance(node, ast.Name) for node in ast.walk(old))
    is_faked = _STAND_IN.search(dotted(new)) and not _STAND_IN.search(dotted(old))
    return is_object and isinstance(new, ast.Call) and not is_faked


def _given_in(module: ast.Module) -> Iterator[_Given]:
    for name, node in [("", module), *definitions(module)]:
        if not isinstance(node, Function):
            for statement in (each for each in node.body if isinstance(each, ast.Assign | ast.AnnAssign)):
                for target in assigned(statement):
                    if isinstance(target, ast.Name) and statement.value:
                        yield _Given(f"{name}.{target.id}".lstrip("."), statement.value, statement.lineno)
        elif is_set_up(node) and not is_clean_up(node):
            yield from _given_by(node, name)


def _given_by(function: Function, name: str) -> Iterator[_Given]:
    shared = {each for node in ast.walk(function) if isinstance(node, ast.Global) for each in node.names}
    local: dict[str, ast.AST] = {}
    for step in steps_of(function):
        value = step.value if step.value and not isinstance(step.node, ast.AugAssign) else step.node
        for target in assigned(step.node):
            if isinstance(target, ast.Attribute) and ast.unparse(target.value) in ("self", "cls"):
                yield _Given(f"{name.rpartition('.')[0]}.{target.attr}", value, step.line)
            elif isinstance(target, ast.Name) and target.id in shared:
                yield _Given(target.id, value, step.line)
            elif isinstance(target, ast.Name):
                local[target.id] = value
        if is_fixture(function) and (result := result_of(step)):
            yield _Given(name, local.get(ast.unparse(result), result), step.line)
        if isinstance(getattr(step.node, "value", None), ast.Yield):
            return


def _unique_only_for_checks(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    """Find a name that is made unique where only checks read it, so that they look for what was never there."""
    had = [node for node in ast.walk(old) if isinstance(node, ast.Assign)]
    steps = [step for _, node in definitions(new) if isinstance(node, Function) for step in steps_of(node)]
    for node in (node for node in ast.walk(new) if isinstance(node, ast.Assign)):
        name = root_of(node.targets[0])
        if any(root_of(was.targets[0]) == name and is_made_unique(was.value, node.value) for was in had) and (
            is_only_checked(name, steps) or is_only_checked(f"self.{name}", steps)
        ):
            yield Sign("assertion-changed", f"`{name}` has another value, which only assertions read.", node.lineno)
