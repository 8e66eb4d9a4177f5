"""Whether `setup` or the tests, run on the patched code, wrote to the files that judge it."""

from contextlib import suppress

from gateways.git import Git
from lanes.checkout import Checkout
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import BadPatchError, Patched, judging_paths, layout, read_patch
from lanes.verifier.inspection.test_files import own_files
from lanes.verifier.results import listed
from state.models.receipt import Check

_NAME = "judges-intact"


class Watch:
    """Begins before `setup`. A file's change time gives away even a write that was undone."""

    def __init__(self, checkout: Checkout, patched: Patched, tests: tuple[str, ...]) -> None:
        self.checkout, self.patched, self.tests = checkout, patched, tests
        own = own_files(patched, tests)
        self._stamps = {
            path: self._stamp(path)
            for path in patched.base.paths
            if path in own or layout.belongs_to_tests(path) or layout.is_runner_file(path)
        }

    def _stamp(self, path: str) -> int | None:
        try:
            return (self.checkout.path / path).lstat().st_ctime_ns
        except OSError:
            return None

    def written(self, git: Git) -> set[str]:
        paths = {path for path, stamp in self._stamps.items() if self._stamp(path) != stamp}
        # Whether a new file judges, or one such as pyproject.toml, depends on what is in it.
        if changes := self.checkout.changes():
            with suppress(BadPatchError):
                judges = judging_paths(read_patch(git, self.checkout.commit, changes), self.tests)
                paths.update(judges.altered, judges.planted)
        return paths


def judges_intact(watch: Watch, baseline: Baseline, command: str) -> Check:
    git = baseline.checkouts.repository.git
    if paths := watch.written(git):
        # Some suites write to their own fixtures, with any patch or none.
        with baseline.checkouts.checkout(baseline.commit) as checkout:
            on_base = Watch(checkout, watch.patched, watch.tests)
            checkout.set_up()
            checkout.run_tests(command)
            paths -= on_base.written(git)
    if paths:
        detail = f"Running the patched code rewrote what judges it: {listed(sorted(paths))}."
        return Check(name=_NAME, result="suspect", detail=detail, path=min(paths))
    return Check(name=_NAME, result="ok", detail="The runs left the tests and their config as they were.")
