"""The checks behind `dawnpatrol doctor`. They only read, and none can stop another."""

from collections.abc import Callable, Iterator

from dawnpatrol.doctor import (
    access,
    branch_rules,
    heartbeat,
    machine,
    project,
    routines,
    routines_workflow,
    schedules,
    suite,
    workflow,
)
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CannotCheckError, CheckResult, explained, unknown
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.github_errors import GitHubError
from gateways.secrets import redact

_SECONDS_FOR_EACH = 45
CHECKS: dict[str, Callable[[DoctorContext], CheckResult]] = {
    "config": project.check_config,
    "repository": project.check_repository,
    "origin": project.check_origin,
    "token": access.check_token,
    "read access": access.check_reads,
    "write access": access.check_writes,
    "pull request setting": access.check_pull_setting,
    "branch rules": branch_rules.check_branch_rules,
    "test command": suite.check_test_command,
    "agent": machine.check_agent,
    "sandbox": machine.check_sandbox,
    "workflow": workflow.check_workflow,
    "workflow permissions": workflow.check_workflow_permissions,
    "state": project.check_state,
    "heartbeat": heartbeat.check_heartbeat,
    "routines": routines.check_files,
    "variables": routines.check_variables,
    "routines workflow": routines_workflow.check_routines_workflow,
    "ticks": schedules.check_ticks,
    "schedules": schedules.check_schedules,
    "approvals": routines.check_approvals,
    "deliveries": routines.check_deliveries,
}


class Checkup:
    def __init__(self, repo: str | None, *, local: bool, run_tests: bool) -> None:
        self._context = DoctorContext(Deadline(_SECONDS_FOR_EACH), repo, local=local, run_tests=run_tests)

    @property
    def config_is_wrong(self) -> bool:
        return self._context.config.or_none() is None

    def results(self) -> Iterator[tuple[str, CheckResult]]:
        for name, check in CHECKS.items():
            self._context.deadline = Deadline(_SECONDS_FOR_EACH)
            result = self._attempt(check)
            yield name, CheckResult(result.status, redact(result.detail), redact(result.remedy))

    def _attempt(self, check: Callable[[DoctorContext], CheckResult]) -> CheckResult:
        try:
            return check(self._context)
        except CannotCheckError as error:
            return unknown(str(error))
        except OutOfTimeError as error:
            return unknown(explained("unknown", error).detail, "Run again.")
        except GitHubError as error:
            is_passing = error.is_transient or error.wait is not None
            return explained("unknown" if is_passing else "problem", error)
        except DawnpatrolError as error:
            return explained("problem", error)
        except OSError as error:
            return unknown(str(error), "Check free space and permissions.")
        except Exception as error:  # noqa: BLE001 - a reply of an unforeseen shape must not hide the other lines
            return unknown(f"The check itself failed: {error!r}.", "Please report this as a bug in dawnpatrol.")
