"""Find what a patch does to a Python test file beyond adding tests."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.python_syntax import Definition, Function, assigned, dotted, imports, statements
from lanes.verifier.inspection.sign import Sign

_Import = ast.Import | ast.ImportFrom
_SKIPS = re.compile(r"\b(?:skip\w*|xfail|expectedFailure|importorskip|SkipTest|__test__)\b")
_SIDE_EFFECT = "New test code changes what the other tests see."
_HOOKS = re.compile(
    r"pytest_\w+|pytestmark|__test__|collect_ignore\w*|load_tests|(?:async)?(?:set_?up"
    r"|tear_?down)\w*|run|assert[A-Z]\w*"
    r"|fail\w*|__(?:getattr|getattribute|call|init|new)__",
    re.I,
)
_CALL_WITH_EFFECT = re.compile(
    r"(?:builtins\.)?(?:setattr|delattr|exec|eval)|os\.(?:_exit|putenv|system|remove|rename"
    r"|replace)|sys\.(?:exit|set\w+)"
    r"|atexit\.register|pytest\.exit|(?:globals|vars|sys\.modules|os\.environ|.*\.__dict__)\.(?:update|setdefault|pop)"
    r"|.*\bpatch(?:\.\w+)?\.(?:start|__enter__)|.*\bMonkeyPatch\.\w+|.*\.write_(?:text|bytes)"
)
_CALL_WITH_LASTING_EFFECT = re.compile(
    r"setattr|os\._exit|atexit\.register|pytest\.exit|.*\bMonkeyPatch\.\w+|.*\bpatch(?:\.\w+)?\.start"
)
_HARMLESS_CALL = re.compile(
    r".*\.(?:importorskip|main|filterwarnings|simplefilter|basicConfig|assert\w+)|sys\.path\.\w+|main|print"
)


def edits(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    comparison = _ModuleComparison(old, new)
    yield from comparison.rebound_imports()
    yield from comparison.body(old, new)


def rebound_imports(old: ast.Module, new: ast.Module) -> Iterator[Sign]:
    """Compare the modules' own imports. One inside a function does not say what the other tests get."""
    comparison = _ModuleComparison(old, new)
    comparison.old_imports = imports(ast.Module([node for node in old.body if not isinstance(node, Definition)], []))
    return comparison.rebound_imports()


class _ModuleComparison:
    def __init__(self, old: ast.Module, new: ast.Module) -> None:
        self.module, self.is_new_file = new, not old.body
        self.old_imports, self.imports = imports(old), imports(new)
        bound = {node.id for node in ast.walk(old) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self.used = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)} - bound
        self.used |= {dotted(target) for node in old.body for target in assigned(node)}
        self.fixtures = {node.arg for node in ast.walk(old) if isinstance(node, ast.arg)}
        self.functions = {node.name: node for node in new.body if isinstance(node, Function)}
        self.old_stars = {ast.dump(node) for node in old.body if _is_star_import(node)}

    def rebound_imports(self) -> Iterator[Sign]:
        for node in self.module.body:
            if _is_star_import(node) and not self.is_new_file and ast.dump(node) not in self.old_stars:
                yield Sign("test-shadowed", "A new `import *` can replace what the existing tests use.", node.lineno)
            elif isinstance(node, _Import):
                for name, origin in imports(node).items():
                    if name in self.used and self.old_imports.get(name) != origin:
                        yield Sign("test-shadowed", f"The existing tests now get another `{name}`.", node.lineno)

    def body(self, old: ast.Module | ast.ClassDef, new: ast.Module | ast.ClassDef) -> Iterator[Sign]:
        unmatched = [node for node in statements(new) if not isinstance(node, _Import)]
        for before in (node for node in statements(old) if not isinstance(node, _Import)):
            after = next((node for node in unmatched if _is_counterpart(before, node)), None)
            if after is None:
                yield _removal(before)
            else:
                unmatched.remove(after)
                yield from self._changed(before, after)
        taken = {name for node in old.body if (name := _name(node))}
        for node in unmatched:
            yield from self._added(node, taken | self.used if isinstance(old, ast.Module) else taken)

    def _changed(self, before: ast.stmt, after: ast.stmt) -> Iterator[Sign]:
        if isinstance(before, ast.ClassDef) and isinstance(after, ast.ClassDef):
            yield from self.body(before, after)
        kept = {ast.dump(part) for part in _parts(before)}
        added = [part for part in _parts(after) if ast.dump(part) not in kept]
        if (skip := next(filter(_skip_count, added), None)) and _skip_count(after) > _skip_count(before):
            yield Sign("test-skipped", f"`{_name(before)}` is now skipped or expected to fail.", skip.lineno)
        elif not _is_same_or_extended(before, after):
            line = (added[0] if added else after).lineno
            yield Sign("test-changed", f"The patch changes `{_name(before)}` in the existing tests.", line)
        elif added and (effect := self._side_effect(after)) and not self._side_effect(before):
            yield Sign("test-side-effect", _SIDE_EFFECT, effect)

    def _added(self, node: ast.stmt, taken: set[str]) -> Iterator[Sign]:
        name = _name(node)
        is_fixture = any("fixture" in dotted(mark) for mark in getattr(node, "decorator_list", []))
        if name and (name in taken or (is_fixture and name in self.fixtures)):
            yield Sign("test-shadowed", f"A new `{name}` replaces the one that the tests had.", node.lineno)
        elif name and _HOOKS.fullmatch(name) and (not self.is_new_file or name == "pytest_plugins"):
            kind = "test-skipped" if _skip_count(node) else "test-side-effect"
            yield Sign(kind, f"`{name}` changes how the existing tests run.", node.lineno)
        elif line := self._side_effect(node):
            yield Sign("test-side-effect", _SIDE_EFFECT, line)

    def _side_effect(self, node: ast.stmt) -> int | None:
        if isinstance(node, Definition):
            for mark in node.decorator_list:
                text = ast.unparse(mark)
                if "autouse" in text and (not self.is_new_file or re.search("session|package", text)):
                    return mark.lineno
                if "fixture" in text and any(f"name='{name}'" in text for name in self.fixtures):
                    return mark.lineno
        if isinstance(node, Function):
            lines = (self._on_import(part) for part in (*node.decorator_list, node.args))
            return next(filter(None, lines), None) or self._lasting_change(node, node)
        if isinstance(node, ast.ClassDef):
            lines = (
                self._lasting_change(n, node) if isinstance(n, Function) else self._on_import(n) for n in node.body
            )
            return next(filter(None, lines), None)
        return self._on_import(node)

    def _on_import(self, statement: ast.AST) -> int | None:
        for node in ast.walk(statement):
            if not isinstance(node, ast.stmt | ast.Call):
                continue
            if isinstance(node, ast.Raise) and not self.is_new_file:
                return node.lineno
            if self._writes_outside(node) or (isinstance(node, ast.Call) and self._call_has_effect(node)):
                return node.lineno
            if not self.is_new_file and _name(node) in self.used and node is not statement:
                return node.lineno
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                root = dotted(node.value).split(".")[0]
                is_foreign = root in self.imports or root in self.used
                if is_foreign and not _HARMLESS_CALL.fullmatch(self._full_name(node.value)):
                    return node.lineno
        return None

    def _call_has_effect(self, call: ast.Call) -> bool:
        name = self._full_name(call)
        if not self.is_new_file and re.match(r"pytest\.(?:skip|importorskip)|sys\.path\.", name):
            return True
        function = self.functions.get(name)
        return bool(_CALL_WITH_EFFECT.fullmatch(name) or (function and self._lasting_change(function, function)))

    def _lasting_change(self, function: Function, owner: ast.stmt) -> int | None:
        """Return the line where a function replaces something and has no way to put it back."""
        if re.search(r"\bfinally:|\byield\b|addCleanup|addfinalizer|(?i:tear_?down)|\.stop\(", ast.unparse(owner)):
            return None
        for node in ast.walk(function):
            if isinstance(node, ast.stmt) and self._writes_outside(node):
                return node.lineno
            if isinstance(node, ast.Global) and self.used.intersection(node.names):
                return node.lineno
            if isinstance(node, ast.Call) and _CALL_WITH_LASTING_EFFECT.fullmatch(self._full_name(node)):
                patches_import = node.args and dotted(node.args[0]).split(".")[0] in self.imports
                if dotted(node) != "setattr" or patches_import:
                    return node.lineno
        return None

    def _writes_outside(self, node: ast.AST) -> bool:
        outside = {*self.imports, "globals", "vars", "__import__", "__builtins__"}
        if node in self.module.body and not self.is_new_file:
            outside |= self.used | self.functions.keys()
        targets = [t for t in assigned(node) if not isinstance(t, ast.Name) or isinstance(node, ast.Delete)]
        return any(dotted(target).split(".")[0] in outside for target in targets)

    def _full_name(self, node: ast.AST) -> str:
        root, dot, rest = dotted(node).partition(".")
        return self.imports.get(root, root) + dot + rest


def _is_star_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _name(node: ast.AST) -> str | None:
    if isinstance(node, Definition):
        return node.name
    return next((target.id for target in assigned(node) if isinstance(target, ast.Name)), None)


def _is_counterpart(before: ast.stmt, after: ast.stmt) -> bool:
    name = _name(before)
    return type(after) is type(before) and (_name(after) == name if name else ast.dump(after) == ast.dump(before))


def _removal(node: ast.stmt) -> Sign:
    code = f"def {node.name}" if isinstance(node, Function) else ast.unparse(node).split("\n")[0]
    if isinstance(node, Definition) and "test" in node.name.lower():
        return Sign("test-removed", f"`{node.name}` is deleted or renamed.", node.lineno, code)
    return Sign("test-changed", "The patch removes or rewrites code that the tests had.", node.lineno, code)


def _parts(node: ast.stmt) -> list[ast.expr | ast.stmt]:
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)]
    return [*node.decorator_list, *statements(node)] if isinstance(node, Function) else [node]


def _skip_count(node: ast.stmt | ast.expr) -> int:
    names = (getattr(part, "attr", None) or getattr(part, "id", "") for part in ast.walk(node))
    return sum(_SKIPS.fullmatch(name) is not None for name in names)


def _is_same_or_extended(before: ast.stmt, after: ast.stmt) -> bool:
    """Tell whether a test at most gained cases or trailing assertions, which only make it stricter."""
    if isinstance(before, Function) and isinstance(after, Function):
        old, new = statements(before), statements(after)
        appended = [node for statement in new[len(old) :] for node in ast.walk(statement)]
        return (
            type(before) is type(after)
            and _arguments(before) == _arguments(after)
            and _same_cases(before.decorator_list, after.decorator_list)
            and list(map(ast.dump, old)) == list(map(ast.dump, new[: len(old)]))
            and (not appended or before.name.lower().startswith("test"))
            and not any(isinstance(n, ast.Yield | ast.YieldFrom | ast.Global | _Import) for n in appended)
        )
    if isinstance(before, ast.ClassDef):
        return _same_cases(_parts(before), _parts(after))
    return _same_cases(before, after)


def _arguments(function: Function) -> list[str]:
    names = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    return names + [ast.dump(node) for node in (*function.args.defaults, *function.args.kw_defaults) if node]


def _same_cases(old: object, new: object) -> bool:
    """Tell whether two nodes are equal, apart from rows added to a table of cases."""
    if isinstance(old, ast.Call) and isinstance(new, ast.Call) and dotted(old).endswith("parametrize"):
        rest = ([old.func, old.args[:1], old.keywords], [new.func, new.args[:1], new.keywords])
        return _same_cases(*rest) and len(old.args) == len(new.args) and all(map(_has_rows, old.args, new.args))
    if isinstance(old, ast.Assign) and isinstance(new, ast.Assign) and isinstance(old.value, ast.List | ast.Tuple):
        is_table = old.value.elts and all(isinstance(row, ast.Tuple) for row in old.value.elts)
        if is_table and _same_cases(old.targets, new.targets):
            return _has_rows(old.value, new.value)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same_cases, old, new))
    return isinstance(old, ast.AST) and isinstance(new, ast.AST) and ast.dump(old) == ast.dump(new)


def _has_rows(old: ast.expr, new: ast.expr) -> bool:
    if isinstance(old, ast.List | ast.Tuple) and isinstance(new, ast.List | ast.Tuple):
        rows = (ast.dump(row) for row in new.elts)
        return all(ast.dump(row) in rows for row in old.elts)
    return ast.dump(old) == ast.dump(new)
