"""Find what a patch does to a Python test file, or a conftest.py, beyond set-up and clean-up."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lanes.verifier.inspection import python_test_edits
from lanes.verifier.inspection.flaky_fix import python_test_body
from lanes.verifier.inspection.flaky_fix.python_steps import literals_in, steps_of, words_in
from lanes.verifier.inspection.python_syntax import Definition, Function, assigned, definitions, dotted, statements
from lanes.verifier.inspection.sign import Sign

_SET_UP = re.compile(r"(?i)(?:async)?(?:set_?up|tear_?down)_?(?:class|module|method|function)?")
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


def other_edits(old: ast.Module, new: ast.Module, target: FlakyTest) -> Iterator[Sign]:
    yield from python_test_edits.rebound_imports(old, new)
    yield from _newly_used(old, new)
    yield from _Comparison(old, new, target).body(old, new)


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


class _Comparison:
    def __init__(self, old: ast.Module, new: ast.Module, target: FlakyTest) -> None:
        self._target = target
        self._old_names = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)}
        self._old_arguments = {node.arg for node in ast.walk(old) if isinstance(node, ast.arg)}
        set_up = [node for _, node in definitions(new) if isinstance(node, Function) and _is_set_up(node)]
        self._in_set_up = {ast.dump(part) for node in set_up for part in ast.walk(node) if isinstance(part, ast.expr)}
        called = {node.func for node in ast.walk(new) if isinstance(node, ast.Call)}
        attributes = (node for node in ast.walk(new) if isinstance(node, ast.Attribute) and node not in called)
        self._saved = {node.attr for node in attributes if isinstance(node.ctx, ast.Load)}

    def body(self, old: ast.Module | ast.ClassDef, new: ast.Module | ast.ClassDef) -> Iterator[Sign]:
        unmatched = [node for node in statements(new) if not isinstance(node, ast.Import | ast.ImportFrom)]
        for before in (node for node in statements(old) if not isinstance(node, ast.Import | ast.ImportFrom)):
            after = next((node for node in unmatched if _key(node) == _key(before)), None)
            if after:
                unmatched.remove(after)
                yield from self._changed(before, after)
            elif not self._moved_to_set_up(before):
                code = ast.unparse(before).partition("\n")[0]
                yield Sign("test-changed", "The patch removes or rewrites code that the tests had.", None, code)
        taken = {node.name for node in old.body if isinstance(node, Definition)}
        for node in unmatched:
            yield from self._added(node, taken | self._old_names if isinstance(old, ast.Module) else taken)

    def _moved_to_set_up(self, node: ast.stmt) -> bool:
        if isinstance(node, Function):
            return _is_set_up(node) and not any(step.is_check for step in steps_of(node))
        return isinstance(node, ast.Assign | ast.Expr) and ast.dump(node.value) in self._in_set_up

    def _changed(self, before: ast.stmt, after: ast.stmt) -> Iterator[Sign]:
        if isinstance(before, ast.ClassDef) and isinstance(after, ast.ClassDef):
            if [*map(ast.dump, before.bases)] != [*map(ast.dump, after.bases)]:
                yield Sign("test-changed", f"`{before.name}` has other base classes.", after.lineno)
            yield from self._marks(before, after)
            yield from self.body(before, after)
        elif isinstance(before, Function) and isinstance(after, Function) and ast.dump(before) != ast.dump(after):
            yield from self._function(before, after)

    def _function(self, before: Function, after: Function) -> Iterator[Sign]:
        is_test, is_target = before.name.lower().startswith("test"), before.name in self._target.functions
        yield from python_test_body.lost_checks(before, after, is_target=is_target or not is_test)
        if is_target or not is_test:
            yield from self._replacements(after, known=before)
        if _is_set_up(before) and _is_set_up(after):
            lost = literals_in(ast.Module(before.body, [])) - literals_in(after)
            if lost - {"None"}:
                yield Sign("test-changed", f"`{before.name}` gives the tests other values.", after.lineno)
        elif _RUNNERS_OWN.fullmatch(before.name) or type(before) is not type(after):
            yield Sign("test-side-effect", f"`{before.name}` changes how the existing tests run.", after.lineno)
        else:
            yield from self._marks(before, after)
            yield from python_test_body.other_edits(before, after, is_target=is_target or not is_test)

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
        is_fixture = isinstance(node, Function) and _is_fixture(node)
        for name in names:
            if name in taken or (is_fixture and name in self._old_arguments):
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


def _key(node: ast.stmt) -> str:
    return node.name if isinstance(node, Definition) else ast.dump(node)


def _is_fixture(function: Function) -> bool:
    return any(dotted(mark).endswith("fixture") for mark in function.decorator_list)


def _is_set_up(function: Function) -> bool:
    return _is_fixture(function) or _SET_UP.fullmatch(function.name) is not None


def _only_uses_fixtures(node: ast.stmt) -> bool:
    return {word for word in words_in(node) if word.isidentifier()} <= {"pytestmark", "pytest", "mark", "usefixtures"}
