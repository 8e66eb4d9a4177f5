"""Follow the steps that a patch moves out of a Python test, into the set-up and clean-up that run around it."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass

from lanes.verifier.inspection.flaky_fix.python_steps import Step, steps_of, words_in
from lanes.verifier.inspection.python_syntax import Function, definitions, dotted

_SET_UP = re.compile(r"(?:async)?(?:set_?up|tear_?down)_?(?:class|module|method|function)?", re.I)
_CLEAN_UP = re.compile(r"(?:async)?tear_?down", re.I)
_PARENTS_SET_UP = re.compile(rf"(?:super\([^()]*\)|\b[A-Z]\w*)\.((?i:{_SET_UP.pattern}))\((?:self)?\)")
_OWN_ATTRIBUTE = re.compile(r"\b(?:self|cls)\.")


def is_fixture(function: Function) -> bool:
    return any(dotted(mark).endswith("fixture") for mark in function.decorator_list)


def is_set_up(function: Function) -> bool:
    return is_fixture(function) or _SET_UP.fullmatch(function.name) is not None


def is_clean_up(function: Function) -> bool:
    return _CLEAN_UP.match(function.name) is not None


@dataclass(frozen=True)
class NewSetUp:
    """A function of set-up or clean-up that the patch adds or changes."""

    owner: str
    """Its class, if it has one."""
    function: Function
    steps: tuple[str, ...]
    """Those that it gained, spelled as a test would."""

    @classmethod
    def all_in(cls, old: ast.Module, new: ast.Module) -> Iterator["NewSetUp"]:
        earlier = {name: node for name, node in definitions(old) if isinstance(node, Function)}
        for name, node in definitions(new):
            was = earlier.get(name)
            if isinstance(node, Function) and is_set_up(node) and not (was and ast.dump(was) == ast.dump(node)):
                known = set(_as_in_a_test(was)) if was else set()
                yield cls(
                    name.rpartition(".")[0], node, tuple(step for step in _as_in_a_test(node) if step not in known)
                )

    def runs_for(self, test: Function, owner: str) -> bool:
        if not is_fixture(self.function):
            return self.owner == owner or (not self.owner and self.function.name.lower().endswith("module"))
        is_autouse = any("autouse=True" in ast.unparse(mark) for mark in self.function.decorator_list)
        is_marked = any(repr(self.function.name) in words_in(mark) for mark in test.decorator_list)
        return self.owner in ("", owner) and (is_autouse or is_marked or self.function.name in parameters(test))


@dataclass(frozen=True)
class Surroundings:
    """What one test is given from outside its own body."""

    steps: tuple[str, ...]
    """Those that its set-up and clean-up gained."""
    shared: Mapping[str, ast.expr]
    """The values with which the base's module starts its variables."""

    @classmethod
    def of(
        cls, test: Function, owner: str, set_up: Iterable[NewSetUp], shared: Mapping[str, ast.expr]
    ) -> "Surroundings":
        return cls(tuple(step for each in set_up if each.runs_for(test, owner) for step in each.steps), shared)

    def runs(self, step: Step) -> bool:
        return _spelled(step) in self.steps and all(len(self._bindings(name)) <= 1 for name in step.bound)

    def renews(self, name: str) -> bool:
        """Tell whether set-up gives the test its own value of a variable that the tests shared."""
        fresh = f"{name} = {ast.unparse(self.shared[name])}" if name in self.shared else None
        return self._bindings(name) == [fresh]

    def with_plain_names(self, old: Function, new: Function) -> tuple[Function, set[str]]:
        """Spell `self.x` as the `x` that it was. Also return the old names that set-up now gives their value."""
        used = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)}
        had = {node.attr for node in ast.walk(old) if isinstance(node, ast.Attribute) and dotted(node.value) == "self"}
        moved, renamed = {name for name in used - had if self._bindings(name)}, set()

        class Plain(ast.NodeTransformer):
            def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
                if not (isinstance(node.value, ast.Name) and node.value.id == "self" and node.attr in moved):
                    return self.generic_visit(node)
                renamed.add(node.attr)
                return ast.copy_location(ast.Name(node.attr, node.ctx), node)

        plain: Function = Plain().visit(deepcopy(new))
        return plain, renamed | (used & (parameters(new) - parameters(old)))

    def _bindings(self, name: str) -> list[str]:
        return [step for step in self.steps if step.rpartition("\n")[2].startswith(f"{name} = ")]


def parameters(function: Function) -> set[str]:
    return {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}


def _spelled(step: Step) -> str:
    text = "\n".join([*step.guards, ast.unparse(step.node)])
    return _OWN_ATTRIBUTE.sub("", _PARENTS_SET_UP.sub(r"super().\1()", text))


def _as_in_a_test(function: Function) -> Iterator[str]:
    """Spell its steps, with a fixture's result under the fixture's name."""
    steps = steps_of(function)
    results = {step: result for step in steps if (result := result_of(step)) and is_fixture(function)}
    local = {name for step in steps for name in step.bound}
    own = next((each.id for each in results.values() if isinstance(each, ast.Name) and each.id in local), None)
    for step in steps:
        if step not in results:
            yield re.sub(rf"(?<![\w.'\"]){own}\b", function.name, _spelled(step)) if own else _spelled(step)
        elif (given := ast.unparse(results[step])) != own:
            yield f"{function.name} = {given}"


def result_of(step: Step) -> ast.expr | None:
    node = step.node.value if isinstance(step.node, ast.Expr) else step.node
    return node.value if isinstance(node, ast.Return | ast.Yield) else None
