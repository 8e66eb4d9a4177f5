"""Bring new CI results to bear on the findings."""

from gateways.secrets import redact
from state.finding import Finding, Problem, Sighting
from state.reading import EXCERPT_LINES, Failure
from triage import causes
from triage.board import Board
from triage.causes import Cause
from triage.clearing import after_job, after_job_vanished
from triage.fingerprint import digest, without_matrix_cell
from triage.snapshot import Job, Snapshot, SuiteRun

_SAMPLE_FAILURES = 3
_MOST_TESTS = 500


def track_failures(board: Board, snapshot: Snapshot) -> None:
    for run in snapshot.runs:
        for job in run.jobs:
            explained = _record(board, run, job) if job.result == "red" else set()
            for finding, sighting in _red_sightings(board, run.suite):
                if sighting.job == job.name and finding.id not in explained:
                    _replace(board, finding, sighting, after_job(finding, sighting, run, job))
        for finding, sighting in _red_sightings(board, run.suite):
            if all(job.name != sighting.job for job in run.jobs):
                _replace(board, finding, sighting, after_job_vanished(sighting, run))
        # A green run with a red one after it must end the episode now, or the return would go unseen.
        if not snapshot.degraded and run is not next(r for r in reversed(snapshot.runs) if r.suite == run.suite):
            end_cleared(board)
    for suite, reason in snapshot.removed_suites.items():
        for finding, sighting in _red_sightings(board, suite):
            _replace(board, finding, sighting, sighting.but(outcome="gone", note=reason))


def end_cleared(board: Board) -> None:
    for finding in board:
        problem = finding.problem
        if not finding.is_live or problem is None or not problem.sightings:
            continue
        if not problem.red:
            passes = [seen for seen in problem.sightings if seen.outcome == "passed"]
            # Where one matrix cell was dropped and the rest ran green, the failure was still seen to pass.
            board.end(finding, "passed" if passes else "gone", (passes or problem.sightings)[-1].note)
        elif all(seen.green_elsewhere for seen in problem.red):
            issues_closed = not finding.links and any(name.isdigit() for name in finding.names)
            if issues_closed or not any(seen.commit for seen in problem.red):
                board.end(finding, "gone", problem.red[0].note)


def _record(board: Board, run: SuiteRun, job: Job) -> set[str]:
    """Note each cause of a red job on its finding. Returns those findings' ids."""
    here = [finding for finding, seen in _red_sightings(board, run.suite) if seen.job == job.name]
    stem = f"{run.suite} {without_matrix_cell(job.name)}"
    if job.reading is None or not job.reading.failures:
        if here:
            # Without a log, the simplest account is that it fails as it did.
            return {finding.id for finding in here}
        unread = Failure(message=f"{without_matrix_cell(job.label)} is red, with no log", failure_class="none")
        found = [Cause((digest("job", stem),), (unread,))]
    else:
        found = causes.group(job.reading.failures, stem)

    known = {owner.id for cause in found if (owner := board.named(*cause.keys))}
    explained: set[str] = set()
    for cause in found:
        owners = (board.named(key) for key in cause.keys)
        finding = next((owner for owner in owners if owner and owner.id not in explained), None)
        finding = finding or next((f for f in here if f.id not in known | explained and _may_become(f, cause)), None)
        if finding is None:
            free = next((key for key in cause.keys if board.named(key) is None), None)
            finding = Finding(id=free or digest(*cause.keys, *cause.tests), changed_at=board.now)
            board.unannounced.add(finding.id)
        elif not finding.is_live:
            finding = board.begin_again(finding)
        problem = _problem(finding.problem, cause, run, job, alone=len(found) == 1)
        explained.add(board.put(finding.but(problem=problem), cause.keys).id)
    return explained


def _may_become(finding: Finding, cause: Cause) -> bool:
    """A job that no reader understands has no steady wording, so it stays one finding while it stays red."""
    assert finding.problem is not None
    if finding.problem.unread:
        return True
    old, new = finding.problem.failures[0], cause.failures[0]
    return not old.test and not new.test and (old.runner, old.failure_class) == (new.runner, new.failure_class)


def _problem(old: Problem | None, cause: Cause, run: SuiteRun, job: Job, *, alone: bool) -> Problem:
    sighting = Sighting(
        suite=run.suite,
        job=job.name,
        label=job.label,
        run=run.run,
        commit=run.commit,
        url=job.url,
        tests=tuple(redact(test) for test in cause.tests[:_MOST_TESTS]),
        tally=job.reading.tally if job.reading else None,
        note=f"seen {run.elsewhere}" if run.elsewhere else "",
    )
    sample = tuple(_redacted(failure) for failure in cause.failures[:_SAMPLE_FAILURES])
    whole_excerpt = redact(job.reading.excerpt) if job.reading else ""
    own_excerpt = "\n".join(sample[0].detail.splitlines()[-EXCERPT_LINES:]) or sample[0].message
    seen = {
        "title": redact(cause.title),
        "failure_class": sample[0].failure_class,
        "signature": cause.signature,
        "failures": sample,
        "excerpt": whole_excerpt if alone else own_excerpt,
        "unread": job.reading is None,
    }
    if old is None:
        history = {"first_red": run.first_red, "last_green": run.last_green, "last_green_at": run.last_green_at}
        return Problem.model_validate({**seen, **history, "since": run.red_since, "sightings": (sighting,)})

    places = {(known.suite, known.job): known for known in old.sightings}
    is_new_run = all((known.suite, known.run) != (run.suite, run.run) for known in old.sightings)
    places[run.suite, job.name] = sighting
    problem = old.but(sightings=tuple(places.values()), times_seen=old.times_seen + is_new_run)
    # One job speaks for the finding, so that matrix cells that word it differently do not take turns.
    return problem.but(**seen) if problem.red[0] is sighting or (old.unread and job.reading) else problem


def _redacted(failure: Failure) -> Failure:
    test = failure.test and redact(failure.test)
    return failure.but(test=test, message=redact(failure.message), detail=redact(failure.detail))


def _red_sightings(board: Board, suite: str) -> list[tuple[Finding, Sighting]]:
    red = (finding for finding in board if finding.problem and finding.is_live)
    return [(f, seen) for f in red if f.problem for seen in f.problem.red if seen.suite == suite]


def _replace(board: Board, finding: Finding, old: Sighting, new: Sighting) -> None:
    current = board.named(finding.id)
    assert current is not None and current.problem is not None
    sightings = tuple(new if seen is old else seen for seen in current.problem.sightings)
    board.put(current.but(problem=current.problem.but(sightings=sightings)))
