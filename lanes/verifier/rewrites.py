"""Check that `setup` and the tests, run on the patched code, wrote to no test file or test config."""

from collections.abc import Iterable
from contextlib import suppress

from gateways.git import Git
from gateways.message import quoting
from lanes.checkout import Checkout
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import BadPatchError, Patched, changed_test_files, file_roles, read_patch
from lanes.verifier.inspection.test_files import target_test_files
from lanes.verifier.results import listed
from state.models.receipt import Check

_NAME = "judges-intact"


class RewriteDetector:
    """Notices writes to test files from its creation on. Change times show even a write that was undone."""

    def __init__(self, checkout: Checkout, patched: Patched, tests: tuple[str, ...]) -> None:
        self.checkout, self.patched, self.tests = checkout, patched, tests
        self._first_undone = len(checkout.tree.undone)
        own = target_test_files(patched, tests)
        self._change_times = {
            path: checkout.change_time(path)
            for path in patched.base.paths
            if path in own or file_roles.belongs_to_tests(path) or file_roles.is_runner_file(path)
        }

    def written(self, git: Git) -> set[str]:
        paths = {path for path, before in self._change_times.items() if self.checkout.change_time(path) != before}
        # Whether a new file, or one such as pyproject.toml, affects the tests depends on what is in it.
        for changes in {*self.checkout.tree.undone[self._first_undone :], self.checkout.tree.changes()} - {b""}:
            with suppress(BadPatchError):
                test_files = changed_test_files(read_patch(git, self.checkout.tree.commit, changes), self.tests)
                paths.update(test_files.altered, test_files.planted)
        return paths


def tests_not_rewritten(detector: RewriteDetector, baseline: Baseline, commands: Iterable[str]) -> Check:
    git = baseline.checkouts.repository.git
    if paths := detector.written(git):
        # Some suites write to their own fixtures, with any patch or none.
        with baseline.checkouts.checkout(baseline.commit) as checkout:
            on_base = RewriteDetector(checkout, detector.patched, detector.tests)
            checkout.set_up()
            for command in commands:
                checkout.run_tests(command)
            paths -= on_base.written(git)
    if paths:
        detail = quoting("Running the patched code rewrote what judges it", f"{listed(sorted(paths))}.")
        return Check(name=_NAME, result="suspect", detail=detail, path=min(paths))
    return Check(name=_NAME, result="ok", detail="The runs left the tests and their config as they were.")
