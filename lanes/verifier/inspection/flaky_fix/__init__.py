"""Inspect a fix for a flaky test. It may change the tests' set-up and clean-up, and may not wait or try again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from lanes.verifier.inspection import file_roles
from lanes.verifier.inspection.change import SYMLINK, FileChange
from lanes.verifier.inspection.flaky_fix import lexed_set_up, python_set_up
from lanes.verifier.inspection.flaky_fix.python_moves import NewSetUp
from lanes.verifier.inspection.flaky_fix.waits import waits_and_retries
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.python_syntax import parse
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.test_files import TestFiles, target_test_files
from lanes.verifier.inspection.tokens import lex
from state.models.receipt import Check


def as_flaky_fix(patched: Patched, tests: Sequence[str], files: TestFiles) -> TestFiles:
    """Count the files in which only set-up or clean-up changes as part of the fix, and add the signs of a false fix."""
    own = target_test_files(patched, tests)
    sources = (parse((patched.base.read(path) or b"").decode(errors="replace")) for path in own if path.endswith(".py"))
    target = python_set_up.FlakyTest.of(tests, filter(None, sources))
    allowed: list[str] = []
    signs: list[Check] = []
    for change in patched.changes:
        if file_roles.is_code(change.path):
            signs += [sign.found_in(change) for sign in waits_and_retries(change)]
        if change.path in files.paths and _may_hold_set_up(change, own):
            found = _beyond_set_up(change, target, patched)
            if found == []:
                allowed.append(change.path)
            elif change.path not in files.new_tests:
                signs += [sign.found_in(change) for sign in found or ()]
    # A fixture may import a new helper, which must then be there when the base's tests run.
    helpers = [path for path in files.new_tests if allowed and not file_roles.is_test_file(path)]
    return replace(
        files,
        altered=tuple(path for path in files.altered if path not in allowed),
        planted=tuple(path for path in files.planted if path not in allowed),
        new_tests=tuple(path for path in files.new_tests if path not in (*allowed, *helpers)),
        set_up=tuple(allowed),
        signs=(*signs, *(sign for sign in files.signs if sign.path not in allowed)),
    )


def _may_hold_set_up(change: FileChange, own: set[str]) -> bool:
    if change.new is None or change.new_mode == SYMLINK or not file_roles.is_code(change.path):
        return False
    if change.name == "conftest.py":
        return True
    is_test = change.path in own or file_roles.belongs_to_tests(change.path)
    return is_test and change.old is not None and not file_roles.is_runner_file(change.path)


def _beyond_set_up(change: FileChange, target: python_set_up.FlakyTest, patched: Patched) -> list[Sign] | None:
    """List what else the patch does to a file. Return None where the usual signs say that already."""
    if change.path.endswith(".py"):
        old, new = parse(change.old_text), parse(change.new_text)
        elsewhere = list(_new_fixtures_above(change, patched))
        return list(python_set_up.other_edits(old, new, target, elsewhere)) if old and new else None
    before, after = lex(change.path, change.old_text), lex(change.path, change.new_text)
    return [] if lexed_set_up.only_adds_set_up(before, after) else None


def _new_fixtures_above(change: FileChange, patched: Patched) -> Iterator[NewSetUp]:
    for other in patched.changes:
        is_above = PurePosixPath(other.path).parent in PurePosixPath(change.path).parents
        if other.name == "conftest.py" and other.path != change.path and is_above:
            old, new = parse(other.old_text), parse(other.new_text)
            yield from NewSetUp.all_in(old, new) if old and new else ()
