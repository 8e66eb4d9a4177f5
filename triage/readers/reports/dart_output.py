"""The ids and errors of `dart test` and `flutter test`, for their logs and JSON alike."""

import re

from state.models.reading import Failure
from triage.readers.reports.failures import failure_of, plain_dedented
from triage.readers.reports.javascript_ids import project_path

_COMPILER = re.compile(r"[^\s:]++:\d++:\d++: Error: .*")
_COMPARISON = re.compile(r"^Expected: .*+\n *+Actual: .*", re.MULTILINE)
# A widget test prints its error, and then fails with this.
_SEE_ABOVE = "Test failed. See exception logs above."
_CAUGHT = re.compile(r"^The following .{0,200}?(?:\n.{0,200}?)?:\n", re.MULTILINE)


def dart_failure(name: str, error: str, trace: str = "", printed: str = "") -> Failure:
    """Make a test's failure. The runner reports a file that does not load as a test named `loading FILE`."""
    error = plain_dedented(error)
    if is_loading(name):
        compiler = _COMPILER.search(f"{error}\n{printed}")
        failure = failure_of(None, compiler[0] if compiler else error, f"{error}\n{trace}", runner="dart")
        return failure.but(failure_class="build")
    if error.startswith(_SEE_ABOVE) and (caught := _CAUGHT.search(printed)):
        error = printed[caught.end() :]
    compared = _COMPARISON.match(error)
    return failure_of(name, " ".join(compared[0].split()) if compared else error, f"{error}\n{trace}", runner="dart")


def is_loading(name: str) -> bool:
    return name.startswith("loading ") and name.endswith(".dart")


def dart_test_id(file: str, name: str) -> str:
    return f"{project_path(file)} > {name}" if file and not is_loading(name) else name
