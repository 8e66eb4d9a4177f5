"""Say what to do next, where a triage's table alone would mislead or leave a new user stuck."""

import shlex
import sys
from collections.abc import Iterator, Sequence

from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome
from state.config.project import CONFIG_PATH
from state.models.finding import Finding
from triage.plan.eligibility import AWAITS_GO_AHEAD


def hints(outcome: Outcome, findings: Sequence[Finding], workspace: Workspace) -> Iterator[str]:
    lacks_module = any(f.problem and "No module named" in f.problem.excerpt for f in findings)
    if lacks_module and _tests_ran_on_our_python(outcome, workspace):
        yield (
            "The tests ran on dawnpatrol's own Python, which lacks your project's packages, so a missing module may be "
            f"no real failure. Activate your project's environment, or set `test` in {CONFIG_PATH}."
        )
    if outcome.dry_run and (waiting := next((f for f in findings if AWAITS_GO_AHEAD in f.why), None)):
        yield f"To give a finding the go-ahead, run `dawnpatrol go {waiting.id}`."


def _tests_ran_on_our_python(outcome: Outcome, workspace: Workspace) -> bool:
    from triage.test_command import local_test_command  # a run with GitHub has no use for it

    if workspace.config.test or all(source.name != "tests" for source in outcome.record.sources):
        return False
    command = local_test_command(workspace.root)
    return command is not None and shlex.split(command)[0] == sys.executable
