"""Check that the project's CI runs on events that count."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from gateways import clock
from gateways.github_errors import GitHubError
from state.markup import count
from state.models.ledger import ActionsCursor
from triage.sources.ignored_events import ignored_workflows
from triage.sources.run_history import RunHistory
from triage.sources.workflow_run import CiRule
from triage.sources.workflows import list_workflows


def check_ci_events(context: DoctorContext) -> CheckResult:
    config, github, branch = context.config.need(), context.github.need(), context.repo_info.need()["default_branch"]
    stored = context.state.or_none()
    cursor = stored.state.ledger.actions if stored else ActionsCursor()
    history = RunHistory(github, CiRule(branch, config.events, clock.now()))
    try:
        watched = list_workflows(github, config, cursor).watched
        runs, _ = history.recent(ActionsCursor(), len(watched))
    except GitHubError:
        return unknown("GitHub did not list the workflows' runs: see `read access`.")
    names = {workflow.id: workflow.name for workflow in watched.values()}
    counted = {run.workflow for run in runs if run.workflow in names}
    counted |= {workflow.id for first, workflow in watched.items() if first in cursor.marks}
    if ignored := ignored_workflows(names, history.seen.values(), counted, only_red=False):
        # Only its owner knows whether such a workflow tests or deploys.
        return (problem if ignored.may_be_tests and not counted else unknown)(ignored.cause, ignored.remedy)
    return ok(f"CI is read from {count(len(counted), 'workflow')} with runs on {branch}.")
