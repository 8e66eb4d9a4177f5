"""Find what a patch does to a Python test file, or a conftest.py, beyond set-up and clean-up."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lanes.verifier.inspection import python_test_edits
from lanes.verifier.inspection.flaky_fix import python_given_values, python_hidden_failures, python_test_body
from lanes.verifier.inspection.flaky_fix.python_moves import NewSetUp, Surroundings, is_clean_up, is_fixture, is_set_up
from lanes.verifier.inspection.flaky_fix.python_steps import literals_in, steps_of, words_in
from lanes.verifier.inspection.flaky_fix.python_values import is_same_input
from lanes.verifier.inspection.python_syntax import Definition, Function, assigned, definitions, dotted, statements
from lanes.verifier.inspection.sign import Sign

_SET_UP_MARK = re.compile(r"(?:.*\.)?(?:usefixtures|patch(?:\.\w+)?|freeze_time|override_settings)")
_RUNNERS_OWN = re.compile(
    r"pytest_\w+|pytestmark|__test__|collect_ignore\w*|load_tests|run|assert\w+|fail\w*|__\w+__|default_?test\w*", re.I
)
_SKIPS = re.compile(r"skip\w*|xfail|expectedFailure|importorskip|SkipTest")
_REACHES_THE_RUNNER = re.compile(
    r"_pytest|pluginmanager|hookimpl|add_marker|runtest|_?obj|_outcome|testsfailed|force_result|_?exit|__code__"
    r"|assert[A-Z]\w*|failureException|exec|eval|globals|builtins|__builtins__"
)
_REPLACES = re.compile(r"(?:.*\.)?(?:setattr|patch|patch\.object|patch\.multiple)")


@dataclass(frozen=True)
class FlakyTest:
    functions: frozenset[str]
    calls: frozenset[str]
    """The last part of each name that it calls. To replace one is to replace what it tests."""

    @classmethod
    def of(cls, tests: Sequence[str], files: Iterable[ast.Module]) -> "FlakyTest":
        names = frozenset(re.split(r"::|\.", test.partition("[")[0])[-1] for test in tests)
        own = [node for file in files for _, node in definitions(file) if node.name in names]
        calls = (dotted(part) for node in own for part in ast.walk(node) if isinstance(part, ast.Call))
        functions = (part.name for node in own for part in ast.walk(node) if isinstance(part, Function))
        return cls(names.union(functions), frozenset(call.rpartition(".")[2] for call in calls))


def other_edits(old: ast.Module, new: ast.Module, target: FlakyTest, elsewhere: Sequence[NewSetUp]) -> Iterator[Sign]:
    """`elsewhere` has the set-up that the patch adds in the conftest.py files above this one."""
    yield from python_test_edits.rebound_imports(old, new)
    yield from _newly_used(old, new)
    yield from _stand_ins(old, new, target)
    yield from python_given_values.other_values(old, new)
    yield from python_hidden_failures.loops_and_handlers(old, new)
    yield from _Comparison(old, new, target, elsewhere).body(old, new)


def _newly_used(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    """Find skips, and names by which set-up could reach into the runner. A new call of an assertion is neither."""

    def uses(tree: ast.Module) -> list[tuple[str, int]]:
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute | ast.alias))
        named = (
            (node, getattr(node, "attr", "") or getattr(node, "id", "") or getattr(node, "name", "")) for node in nodes
        )
        # A variable may well be called `obj`.
        return [
            (name, node.lineno)
            for node, name in named
            if not (node in called and name.startswith("assert")) and not (name == "obj" and isinstance(node, ast.Name))
        ]

    now = uses(new)
    for name in Counter(name for name, _ in now) - Counter(name for name, _ in uses(old)):
        line = max(line for used, line in now if used == name)
        if _SKIPS.fullmatch(name):
            yield Sign("test-skipped", "A test is now skipped or expected to fail.", line)
        elif _REACHES_THE_RUNNER.fullmatch(name):
            yield Sign("test-side-effect", f"`{name}` can change how the tests are judged.", line)


def _stand_ins(old: ast.Module, new: ast.Module, target: FlakyTest) -> Iterator[Sign]:
    """Find a new class or mock that answers for a method which the flaky test calls."""

    def answers(tree: ast.Module) -> Iterator[tuple[str, int]]:
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                methods = (each for each in node.body if isinstance(each, Function) and not is_set_up(each))
                yield from ((method.name, method.lineno) for method in methods)
            elif isinstance(node, ast.Attribute) and node.attr in ("return_value", "side_effect"):
                yield dotted(node.value).rpartition(".")[2], node.lineno
            elif isinstance(node, ast.Call) and dotted(node).endswith(("Mock", "SimpleNamespace")):
                yield from (((each.arg or ""), node.lineno) for each in node.keywords)

    in_new = list(answers(new))
    lines = dict(in_new)
    for name in Counter(name for name, _ in in_new) - Counter(name for name, _ in answers(old)):
        if name and name in target.calls:
            yield Sign("test-shadowed", f"The patch replaces `{name}`, which the test calls.", lines[name])


class _Comparison:
    def __init__(self, old: ast.Module, new: ast.Module, target: FlakyTest, elsewhere: Sequence[NewSetUp]) -> None:
        self._target, self._set_up = target, [*NewSetUp.all_in(old, new), *elsewhere]
        self._old_names, self._shared = _module_names_used(old), _variables(old)
        self._old_arguments = {node.arg for node in ast.walk(old) if isinstance(node, ast.arg)}
        self._in_set_up = [part for each in self._set_up for part in ast.walk(each.function)]
        called = {node.func for node in ast.walk(new) if isinstance(node, ast.Call)}
        attributes = (node for node in ast.walk(new) if isinstance(node, ast.Attribute) and node not in called)
        self._saved = {node.attr for node in attributes if isinstance(node.ctx, ast.Load)}

    def body(self, old: ast.Module | ast.ClassDef, new: ast.Module | ast.ClassDef, owner: str = "") -> Iterator[Sign]:
        unmatched = [node for node in statements(new) if not isinstance(node, ast.Import | ast.ImportFrom)]
        taken = {node.name for node in old.body if isinstance(node, Definition)}
        taken |= self._old_names if isinstance(old, ast.Module) else set()
        for before in (node for node in statements(old) if not isinstance(node, ast.Import | ast.ImportFrom)):
            if after := next((node for node in unmatched if _stands_for(before, node)), None):
                unmatched.remove(after)
                yield from self._changed(before, after, owner)
            elif isinstance(before, Function) and is_set_up(before) and not _has_checks(before):
                yield from self._lost_values(before, None)
            elif self._moved_to_set_up(before):
                taken -= set(map(dotted, assigned(before)))
            else:
                code = ast.unparse(before).partition("\n")[0]
                yield Sign("test-changed", "The patch removes or rewrites code that the tests had.", None, code)
        for node in unmatched:
            yield from self._added(node, taken)

    def _moved_to_set_up(self, node: ast.stmt) -> bool:
        values = (part for part in self._in_set_up if isinstance(part, ast.expr))
        return isinstance(node, ast.Assign | ast.Expr) and any(is_same_input(node.value, value) for value in values)

    def _changed(self, before: ast.stmt, after: ast.stmt, owner: str) -> Iterator[Sign]:
        if isinstance(before, ast.ClassDef) and isinstance(after, ast.ClassDef):
            if [*map(ast.dump, before.bases)] != [*map(ast.dump, after.bases)]:
                yield Sign("test-changed", f"`{before.name}` has other base classes.", after.lineno)
            yield from self._marks(before, after)
            yield from self.body(before, after, f"{owner}.{before.name}".lstrip("."))
        elif isinstance(before, Function) and isinstance(after, Function) and ast.dump(before) != ast.dump(after):
            yield from self._function(before, after, owner)

    def _function(self, before: Function, after: Function, owner: str) -> Iterator[Sign]:
        is_target = before.name in self._target.functions or not before.name.lower().startswith("test")
        if is_target:
            yield from self._replacements(after, known=before)
        if is_set_up(before) and is_set_up(after):
            yield from python_test_body.lost_checks(before, after, is_target=True)
            yield from self._lost_values(before, after.lineno)
        elif _RUNNERS_OWN.fullmatch(before.name) or type(before) is not type(after):
            yield Sign("test-side-effect", f"`{before.name}` changes how the existing tests run.", after.lineno)
        else:
            yield from self._marks(before, after)
            around = Surroundings.of(after, owner, self._set_up, self._shared)
            yield from python_test_body.edits(before, after, around, is_target=is_target)

    def _lost_values(self, before: Function, line: int | None) -> Iterator[Sign]:
        """Find a literal that set-up had, and that no new or changed set-up has. Clean-up gives the tests no values."""
        if is_clean_up(before):
            return
        now = [step for each in self._set_up for step in steps_of(each.function)]
        kept = {literal for each in self._set_up for literal in literals_in(each.function)} | {"None"}
        for step in steps_of(before):
            if literals_in(step.node) - kept and not any(is_same_input(step.value, each.value) for each in now):
                code = ast.unparse(step.node).partition("\n")[0]
                yield Sign("test-changed", f"`{before.name}` gives the tests other values.", line, code)
                return

    def _marks(self, before: Definition, after: Definition) -> Iterator[Sign]:
        old = [ast.dump(mark) for mark in before.decorator_list]
        new = [
            mark for mark in after.decorator_list if ast.dump(mark) in old or not _SET_UP_MARK.fullmatch(dotted(mark))
        ]
        if old != [ast.dump(mark) for mark in new]:
            yield Sign("test-changed", f"`{before.name}` has other marks.", after.lineno)
        if isinstance(after, ast.ClassDef):
            for mark in (mark for mark in after.decorator_list if mark not in new):
                yield from self._replacements(mark)

    def _added(self, node: ast.stmt, taken: set[str]) -> Iterator[Sign]:
        inner = [node] if isinstance(node, Definition) else [*ast.walk(node)]
        names = [part.name for part in inner if isinstance(part, Definition)]
        names += [target.id for part in inner for target in assigned(part) if isinstance(target, ast.Name)]
        is_new_fixture = isinstance(node, Function) and is_fixture(node)
        for name in names:
            if name in taken or (is_new_fixture and name in self._old_arguments):
                yield Sign("test-shadowed", f"A new `{name}` replaces the one that the tests had.", node.lineno)
            elif _RUNNERS_OWN.fullmatch(name) and not (name == "pytestmark" and _only_uses_fixtures(node)):
                yield Sign("test-side-effect", f"`{name}` changes how the existing tests run.", node.lineno)
        if not (isinstance(node, Function) and node.name.lower().startswith("test")):
            yield from self._replacements(node)

    def _replacements(self, code: ast.AST, known: ast.AST | None = None) -> Iterator[Sign]:
        """Find where new code replaces something that the flaky test calls, other than with a value that it saved."""
        old = {ast.dump(node) for node in ast.walk(known)} if known else set()
        for node in ast.walk(code):
            if not isinstance(node, ast.stmt | ast.Call):
                continue
            replaced = {target.attr for target in assigned(node) if isinstance(target, ast.Attribute)}
            replaced -= {dotted(target).removeprefix("self.") for target in assigned(node)}
            if isinstance(node, ast.Call) and _REPLACES.fullmatch(dotted(node)):
                texts = (str(each.value) for each in node.args[:2] if isinstance(each, ast.Constant))
                replaced = {text.rpartition(".")[2] for text in texts} | {each.arg or "" for each in node.keywords}
            if (names := (replaced & self._target.calls) - self._saved - {""}) and ast.dump(node) not in old:
                yield Sign("test-shadowed", f"The patch replaces `{min(names)}`, which the test calls.", node.lineno)


def _stands_for(old: ast.stmt, new: ast.stmt) -> bool:
    if isinstance(old, Definition):
        return isinstance(new, Definition) and old.name == new.name
    if isinstance(old, ast.Assign) and isinstance(new, ast.Assign):
        is_same_name = [*map(ast.dump, old.targets)] == [*map(ast.dump, new.targets)]
        return is_same_name and is_same_input(old.value, new.value)
    return ast.dump(old) == ast.dump(new)


def _has_checks(function: Function) -> bool:
    return any(step.is_check for step in steps_of(function))


def _variables(module: ast.Module) -> dict[str, ast.expr]:
    assignments = (node for node in module.body if isinstance(node, ast.Assign | ast.AnnAssign))
    return {
        each.id: node.value
        for node in assignments
        for each in assigned(node)
        if isinstance(each, ast.Name) and node.value
    }


def _module_names_used(node: ast.AST) -> set[str]:
    """Collect the names that are used, other than a function's own variables."""
    if isinstance(node, ast.Name):
        return {node.id}
    used = {name for child in ast.iter_child_nodes(node) for name in _module_names_used(child)}
    if not isinstance(node, Function) or any(isinstance(part, ast.Global) for part in ast.walk(node)):
        return used
    return used - {name for step in steps_of(node) for name in step.bound}


def _only_uses_fixtures(node: ast.stmt) -> bool:
    return {word for word in words_in(node) if word.isidentifier()} <= {"pytestmark", "pytest", "mark", "usefixtures"}
