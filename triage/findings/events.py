"""Tell a failure of one event's runs, such as a nightly's beside green pushes, from one that comes and goes."""

from state.models.finding import Finding, JobResult, Problem
from state.models.ledger import GreenRun
from triage.evidence import SuiteRun


def fails_only_in_event(finding: Finding, run: SuiteRun, job: str) -> bool:
    """Tell whether it has now failed in two runs in a row of this run's event, with a green run of another between."""
    known = finding.problem.red if finding.problem else ()
    if any(red.is_only_in_event and (red.suite, red.job, red.event) == (run.suite, job, run.event) for red in known):
        return True
    failed_at = {each.at for each in finding.ci_outcomes if (each.suite, each.result) == (run.suite, "failed")}
    return run.event_red_before_green in failed_at


def awaits_own_event(red: JobResult, later: JobResult, run: SuiteRun) -> bool:
    """Tell whether a run of another event leaves a failure red: it lacks the check, or has passed it before."""
    return red.event in run.other_red_events and (red.is_only_in_event or later.is_absent)


def since_own_green_run(problem: Problem, run: SuiteRun) -> Problem:
    """Take the last green run from this run's event alone, since the others pass whatever is broken."""
    return with_last_green(problem, run.green_by_event.get(run.event))


def with_last_green(problem: Problem, green: GreenRun | None) -> Problem:
    return problem.but(last_green=green.commit if green else None, last_green_at=green.at if green else None)
