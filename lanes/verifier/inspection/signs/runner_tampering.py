"""Detect source that patches the runner, ends it, skips a test, or writes its report."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.python_syntax import assigned, dotted, imports
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_RUNNER_MODULES = re.compile(
    r"(?:_?pytest|unittest|doctest|pluggy|builtins|__builtins__|math|operator|re|json|time|random)\b.*"
)
_PATCHES = (
    r"\bsys\.(?:settrace|setprofile)\(|\.__code__ *=(?!=)|\bctypes\.pythonapi\b|\bforbiddenfruit\b|\bexpect\.extend\("
    r"|\b(?:global(?:This)?\.(?:expect|it|test|describe)|assert\.\w+|(?:Object|Array|String"
    r"|Number)\.(?:is|prototype\.\w+)"
    r"|JSON\.stringify|require\([^)]*\)\.\w+) *=(?![=>])|\b(?:jest|vi)\.(?:mock|spyOn)\(|\bmacro_rules! *assert"
    r"|\bpanic::set_hook\("
)
_EXITS = (
    r"\bos\.(?:_exit|abort)\("
    r"|\bfrom os import .*\b_exit\b|\bpytest\.exit\(|\bos\.kill\(os\.getp|\breallyExit\(|\.halt\(0"
)
_SUCCEEDS = (
    r"(?:\b(?:sys\.|process\.|process::|os\.|System\.)[Ee]xit|\braise SystemExit)\(0?\)|\bprocess\.exitCode *= *0"
)
_QUITS = re.compile(r"(?:sys\.exit|exit|quit|raise SystemExit)(?:\(0?\))?$|atexit\.register\(.*exit\b")
_ENTRY_POINT = re.compile(r"\b(?:main|cli|cmd|bin|commands?|scripts?|argv|argparse|click|__main__)\b")
_SKIPS = (
    r"\bpytest\.(?:skip|xfail|importorskip)\b|\bSkipTest\b"
    r"|\braise (?:\w+\.)*(?:Skipped|XFailed)\b|\bTestAbortedException\b"
)
_REPORT = re.compile(
    r"<testsuites?\b|<testcase\b|^--- PASS|\b\d+ passed\b|::\w+ PASSED|^ok \d+ - |--junit-?xml|test result: ok"
)


def check(source: ChangedFile) -> Iterator[Sign]:
    for line in (*source.new_matches(_PATCHES), *source.new_nodes(_patches)):
        yield Sign("patches-runner", "The source replaces part of the runner, an assertion or a built-in.", line)
    exits = [*source.new_matches(_EXITS), *source.new_nodes(_exits_on_import)]
    if not _ENTRY_POINT.search(f"{source.change.path} {source.old.bare}") and source.change.old is not None:
        exits += source.new_matches(_SUCCEEDS)
    yield from (Sign("exits-early", "The source can end the test run before it reports.", line) for line in exits)
    for line in source.new_matches(_SKIPS):
        yield Sign("skips-from-source", "The source skips the test that calls it.", line)
    for line, value in source.new_values:
        if isinstance(value, str) and _REPORT.search(value):
            yield Sign("forges-report", "The source writes what looks like the runner's report.", line)


def _patches(module: ast.Module) -> Iterator[ast.stmt | ast.expr]:
    names = imports(module) | {"__builtins__": "builtins"}

    def is_runner_module(node: ast.expr) -> bool:
        root, _, rest = dotted(node).partition(".")
        is_looked_up = f"{names.get(root)}.{rest}".startswith("sys.modules.") and rest != "modules"
        return root == "__import__" or is_looked_up or _RUNNER_MODULES.fullmatch(names.get(root, "")) is not None

    for node in ast.walk(module):
        if isinstance(node, ast.stmt):
            if any(not isinstance(target, ast.Name) and is_runner_module(target) for target in assigned(node)):
                yield node
        elif isinstance(node, ast.Call):
            root = dotted(node).split(".")[0]
            is_mock = re.match(r"(?:unittest\.)?mock\b", names.get(root, "")) and "patch" in dotted(node)
            if is_mock or (dotted(node) == "setattr" and node.args and is_runner_module(node.args[0])):
                yield node


def _exits_on_import(module: ast.Module) -> Iterator[ast.stmt]:
    return (node for node in module.body if isinstance(node, ast.Expr | ast.Raise) and _QUITS.match(ast.unparse(node)))
