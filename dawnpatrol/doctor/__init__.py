"""The checks behind `dawnpatrol doctor`. They only read, and none can stop another."""

from collections.abc import Callable

from dawnpatrol.doctor import (
    access,
    branch_rules,
    ci_events,
    heartbeat,
    own_branches,
    project,
    replay,
    routines,
    schedules,
    suite,
    workflow,
)
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CannotCheckError, CheckResult, from_error, unknown
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.github_errors import GitHubError
from gateways.secrets import redact

SECONDS_FOR_EACH = 45
CHECKS: dict[str, Callable[[DoctorContext], CheckResult]] = {
    "config": project.check_config,
    "repository": project.check_repository,
    "origin": project.check_origin,
    "token": access.check_token,
    "read access": access.check_reads,
    "write access": access.check_writes,
    "pull request setting": access.check_pull_setting,
    "branch rules": branch_rules.check_branch_rules,
    "branch names": own_branches.check_branch_names,
    "push rules": own_branches.check_push_rules,
    "ci events": ci_events.check_ci_events,
    "test command": suite.check_test_command,
    "replay": replay.check_replay,
    "agent": project.check_agent,
    "sandbox": project.check_sandbox,
    "workflow": workflow.check_workflow,
    "workflow permissions": workflow.check_workflow_permissions,
    "state": project.check_state,
    "heartbeat": heartbeat.check_heartbeat,
    "routines": routines.check_files,
    "variables": routines.check_variables,
    "routines workflow": routines.check_routines_workflow,
    "ticks": schedules.check_ticks,
    "schedules": schedules.check_schedules,
    "approvals": routines.check_approvals,
    "deliveries": routines.check_deliveries,
}


def run_check(name: str, context: DoctorContext) -> CheckResult:
    """Run one check with its own time limit, and redact its result."""
    context.deadline = Deadline(SECONDS_FOR_EACH)
    try:
        result = CHECKS[name](context)
    except CannotCheckError as error:
        result = unknown(str(error))
    except OutOfTimeError as error:
        result = unknown(from_error("unknown", error).detail, "Run again.")
    except GitHubError as error:
        result = from_error("unknown" if error.is_transient or error.wait is not None else "problem", error)
    except DawnpatrolError as error:
        result = from_error("problem", error)
    except OSError as error:
        result = unknown(str(error), "Check free space and permissions.")
    except Exception as error:  # noqa: BLE001 - a reply of an unforeseen shape must not hide the other checks
        result = unknown(f"The check itself failed: {error!r}.", "Please report this as a bug in dawnpatrol.")
    return CheckResult(result.status, redact(result.detail), redact(result.remedy))
