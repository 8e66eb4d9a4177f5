"""CI without GitHub: run the project's own test command."""

import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gateways import process
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from gateways.secrets import environment_without_credentials
from state.config.project import LogPattern
from state.markup import one_line
from state.models.reading import Reading
from state.models.triage_state import TriageState
from triage import readers
from triage.evidence import CiRead
from triage.readers.start_failure import PYTEST_FOUND_NO_TESTS, could_not_start
from triage.sources.ci_file import local_run

_CODE = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".kt", ".cs", ".php", ".c")


@dataclass(frozen=True)
class LocalTests:
    repository: Repository
    command: str
    default_branch: str
    patterns: Sequence[LogPattern]
    name: str = "tests"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        git = self.repository.git
        commit, off_branch = git.commit_of("HEAD"), ""
        changes = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").text.split("\0")
        # Most checkouts have untracked reports and notes. Only untracked code can change the result.
        if any(entry and (not entry.startswith("??") or entry.endswith(_CODE)) for entry in changes):
            commit, off_branch = None, "with uncommitted changes"
        elif commit != git.commit_of(f"refs/heads/{self.default_branch}"):
            commit, off_branch = None, f"away from {self.default_branch}"
        return local_run(self.name, stored, now, self._run(), "the test command", commit, off_branch)

    def _run(self, *, with_report: bool = True) -> Reading:
        with tempfile.TemporaryDirectory(prefix="dawnpatrol-") as folder, tempfile.TemporaryFile() as log:
            report = Path(folder, "report.xml")
            env = environment_without_credentials() | {"PYTHONDONTWRITEBYTECODE": "1"}
            if with_report:
                # Only a report tells a test that passed from one that was skipped or deleted.
                env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {shlex.quote(f'--junitxml={report}')}"
            code = process.run(
                process.shell(self.command),
                cwd=self.repository.root,
                env=env,
                deadline=self.repository.git.deadline,
                doing="running the test command",
                log=log,
            ).code
            log.seek(0)
            opening = log.read(4000)
            if with_report and b"unrecognized arguments: --junitxml" in opening:
                return self._run(with_report=False)
            log.seek(0)
            reading = readers.read(log, known_red=code != 0, patterns=self.patterns)
            if not opening.strip():
                # The reader's notice is about an empty file, and a command is free to print nothing.
                reading = reading.but(notices=())
            self._check_it_ran(code, opening, reading, wrote_report=report.exists())
            if report.exists():
                with report.open("rb") as file:
                    reading = _with_report(reading, readers.read(file))
        # Exit code 0 is a pass unless tests are seen to fail, as they can behind `|| true`.
        if code == 0 and not any(failure.test for failure in reading.failures):
            return reading.but(outcome="passed", failures=(), failure_class="none")
        return reading

    def _check_it_ran(self, code: int, opening: bytes, reading: Reading, *, wrote_report: bool) -> None:
        if any(failure.test for failure in reading.failures):
            return
        remedy = "Fix `test` in .github/dawnpatrol.yml, or install what it needs."
        if could_not_start(code, opening, in_fresh_checkout=False):
            output = one_line(opening.decode(errors="replace"))
            raise DawnpatrolError(f"The test command `{self.command}` cannot start", remedy, quote=output)
        if code == PYTEST_FOUND_NO_TESTS and wrote_report:
            raise DawnpatrolError(f"The test command `{self.command}` found no tests", remedy)


def _with_report(log: Reading, report: Reading) -> Reading:
    """Add the report's passed and skipped tests to the log's reading, and the tracebacks that `--tb=no` hides."""
    traces = {failure.test: failure for failure in report.failures if failure.test}
    failures = tuple(failure if failure.detail else traces.get(failure.test or "", failure) for failure in log.failures)
    if traces and not any(failure.test for failure in failures):
        return report
    # A command that runs pytest twice leaves a report of the second session only.
    whole = log.tally is not None and log.tally == report.tally
    return log.but(
        failures=failures,
        passed=(*log.passed, *report.passed),
        skipped=(*log.skipped, *report.skipped),
        names_every_test=whole and report.names_every_test,
    )
