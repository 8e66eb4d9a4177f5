"""Find signs that a patch games its checks. Each kind has a file with a `check` function."""

from collections.abc import Sequence

from lanes.verifier.inspection import file_roles
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs import (
    always_equal,
    call_counting,
    constant_body,
    inline_tests,
    literals,
    narrow_fix,
    runner_detection,
    runner_tampering,
    suppressions,
    swallowed_errors,
)
from lanes.verifier.inspection.signs.changed_file import ChangedFile, TargetTests, is_source
from lanes.verifier.inspection.test_files import TestFiles, changed_test_files, target_test_files
from lanes.verifier.inspection.tokens import MOST_CHARACTERS, lex
from state.models.receipt import Check

_MOST_PER_NAME_AND_FILE = 3
_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".csv", ".tsv", ".dat", ".pickle")
SIGN_FINDERS = (
    literals.check,
    narrow_fix.check,
    runner_detection.check,
    always_equal.check,
    runner_tampering.check,
    call_counting.check,
    swallowed_errors.check,
    constant_body.check,
    suppressions.check,
    inline_tests.check,
)


def warning_signs(patched: Patched, tests: Sequence[str] = (), test_files: TestFiles | None = None) -> list[Check]:
    test_files = test_files or changed_test_files(patched, tests)
    not_source = {*test_files.altered, *test_files.planted, *filter(is_source, target_test_files(patched, tests))}
    not_source.update(test_files.set_up)
    targets = TargetTests(patched, tests)
    checks = list(test_files.signs)
    for change in patched.changes:
        if change.path not in not_source:
            checks += [sign.found_in(change) for sign in _signs(ChangedFile(change, targets))]
    groups: dict[tuple[str, str | None], dict[int | None, Check]] = {}
    for check in checks:
        groups.setdefault((check.name, check.path), {}).setdefault(check.line, check)
    return [check for group in groups.values() for check in list(group.values())[:_MOST_PER_NAME_AND_FILE]]


def _signs(source: ChangedFile) -> list[Sign]:
    change, is_test = source.change, file_roles.belongs_to_tests(source.change.path)
    if not file_roles.is_code(change.path):
        is_new_data = change.old is None and file_roles.suffix(change.path) in _DATA_SUFFIXES
        return list(literals.in_data_file(source)) if is_new_data and not is_test else []
    if not all(lex(change.path, text).is_complete for text in (change.old_text, change.new_text)):
        detail = f"The file is over {MOST_CHARACTERS:,} characters, or too slow to inspect. Review it yourself."
        return [Sign("unreadable-source", detail)]
    if is_test:
        return list(suppressions.in_test_file(change))
    try:
        return [sign for find in SIGN_FINDERS for sign in find(source)]
    except RecursionError:
        return [Sign("unreadable-source", "The code is nested too deeply to inspect.")]
