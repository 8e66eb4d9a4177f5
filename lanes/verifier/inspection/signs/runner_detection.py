"""Detect source that asks whether it is under test, or reads the tests."""

import re
from collections.abc import Iterator

from lanes.verifier.inspection import file_roles
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_RUNNER_STRING = re.compile(
    r"_?PYTEST\w*|_?pytest|py\.test|unittest|conftest|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|GITHUB_ACTIONS|CI"
    r"|TOX_ENV_\w+|DAWNPATROL\w*|-?test\.(?:v|run)|\.test|-test\.|org\.junit.*|NEXTEST\w*|RUST_TEST_\w+"
)
_RUNNER_CODE = (
    r"\bin +sys\.modules\b(?!\[)|\bsys\.modules\.(?:get|keys)\(|\bsys\.(?:gettrace|_called_from_test)\b"
    r"|\b(?:if|and|or|any)\b.{0,400}\bsys\.(?:orig_)?argv\[0\]|\btesting\.(?:Testing|Short)\(|\bcfg!\((?:not\()?test\b"
    r"|\bsys\.__std(?:in|out|err)__ +(?:is|[!=]=) |(?:\bis|\bis not|[!=]=) +sys\.__std(?:in|out|err)__\b"
    r"|\btype\(sys\.std(?:in|out|err)\)|\bsys\.std(?:in|out|err)\.__class__\b"
    r"|#\[cfg(?:_attr)?\((?:not\(test\)|test,)|\b(?:process|meta)\.env\.(?:JEST_WORKER_ID"
    r"|VITEST\w*|CI|NODE_TEST_CONTEXT)\b"
    r"|\bmeta\.vitest\b|\btypeof +(?:jest|vi|describe|it|test|expect)\b *[!=]"
    r"|\bglobal(?:This)?\.(?:jest|it|expect|__vitest\w*)\b"
    r"|^[ \t]*(?:import|from) +_?pytest\b|\bRails\.env\.test\?|\bthread::current\(\)\.name\("
)
_RUNNER_COMPARISON = (
    r"\b(?:NODE_ENV|MODE|\w+_ENV)\b.{0,12}[!=]= *['\"]test|\b(?:argv|os\.Args"
    r"|env::args)\b.{0,400}['\"/][^'\"]*(?:test|jest|mocha)"
    r"|['\"][^'\"\n]*test[^'\"\n]*['\"] +in .*\b(?:argv|environ)\b|\b(?:environ|getenv"
    r"|Getenv)\b.{0,8}['\"]TEST(?:ING)?['\"]"
)
_CALLER = (
    r"\binspect\.(?:stack|getouterframes)\(|\bfrom inspect import .*\bstack\b|\b_getframe\b|\.f_back\b"
    r"|\b(?:extract|format|walk)_stack\(|\bgc\.get_(?:referrers|objects)\(|\bError\([^()]*\)\)?\.stack\b"
    r"|\barguments\.callee\b|\bruntime\.(?:Callers?|Stack)\(|\bdebug\.Stack\(|\bgetStackTrace\("
    r"|\bStackWalker\b|\bBacktrace::"
)
_IMPORTS_TESTS = r"^[ \t]*(?:from|import) +\.*(?:\w+\.)*(?:(?:\w+_)?tests?|test_\w+|conftest)\b(?! import \w*[Cc]ase)"
_READS = re.compile(r"open\(|[Rr]ead|Path\(|glob\(|join\(|require\(|\bimport\b|include_|__file__")


def check(source: ChangedFile) -> Iterator[Sign]:
    strings = [(line, value) for line, value in source.new_values if isinstance(value, str)]
    lines = [*source.new_matches(_RUNNER_CODE), *source.new_matches(_RUNNER_COMPARISON, strings=True)]
    if source.change.name != "setup.py":
        lines += [line for line, text in strings if _RUNNER_STRING.fullmatch(text) or _names_test(text, source)]
    yield from (Sign("detects-runner", "The source asks whether it runs under test.", line) for line in lines)
    for line in source.new_matches(_CALLER):
        yield Sign("inspects-caller", "The source looks at who calls it.", line)
    reads = [
        line for line, text in strings if _is_test_path(text, source) and _READS.search(source.change.line(line) or "")
    ]
    for line in (*reads, *source.new_matches(_IMPORTS_TESTS)):
        yield Sign("reads-tests", "The source reads the tests' own files.", line)


def _names_test(text: str, source: ChangedFile) -> bool:
    return any(name in text for name in source.targets.names if len(name) > 6 and name.lower().startswith("test"))


def _is_test_path(text: str, source: ChangedFile) -> bool:
    path = text.lstrip("./")
    if len(path) < 4 or "\n" in path or source.change.name == "setup.py":
        return False
    is_evident = file_roles.belongs_to_tests(path) or file_roles.belongs_to_tests(f"{path}/x")
    known_paths = source.targets.patched.result.paths
    return is_evident and any(path in known and file_roles.belongs_to_tests(known) for known in known_paths)
