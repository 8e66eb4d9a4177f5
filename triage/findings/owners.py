"""Choose the known finding that each cause of a red job belongs to."""

import re
from collections import Counter
from collections.abc import Sequence

from state.models.finding import Finding, Problem
from triage.evidence import CiJob, SuiteRun
from triage.findings import causes, generic_errors
from triage.findings.causes import Cause
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import key_of_test, without_matrix_cell

_SPLIT_AT = 10
"""Far below the size at which a mass failure begins, so that it does not split and form again by turns."""
_PLATFORM = re.compile(
    r"(?i)[\W\d_]+|ubuntu|linux|win(?:dows)?|mac(?:os)?|osx|darwin|latest|arm|aarch|amd|x(?=\d)|py(?:thon|py)?|node"
    r"|stable|beta|nightly|gcc|clang|msvc|debug|release|chrom(?:e|ium)|firefox|webkit"
)


def causes_of(findings: FindingSet, run: SuiteRun, job: CiJob, here: Sequence[Finding]) -> list[Cause]:
    """Group a red job's failures, given the findings that were red in it."""
    assert job.reading is not None
    too_many_known = len(here) > causes.MOST_SEPARATE_TESTS

    def stands_alone(cause: Cause) -> bool:
        owner = findings.named(*cause.keys)
        if owner is None or not (owner.is_live or owner.ignored):
            return False
        return not (too_many_known and is_untouched(owner))

    masses = [finding for finding in here if finding.problem and finding.problem.is_mass]
    most = _SPLIT_AT if masses or too_many_known else causes.MOST_SEPARATE_TESTS
    if any(finding.state == "vetoed" for finding in masses):
        # Its tests would each get a draft. Only a sample of them is known, so none is taken for new.
        most = 0
    found = causes.group(job.reading.failures, f"{run.suite} {without_matrix_cell(job.name)}", most, stands_alone)
    return _bundled(findings, found)


def is_untouched(finding: Finding) -> bool:
    """Say whether it is only listed: no lane, issue or command is about it."""
    has_more = finding.lane or finding.links or finding.flaky or finding.is_bundle or finding.work.go is not None
    return finding.state == "inbox" and finding.problem is not None and not has_more


def owners_of(
    findings: FindingSet, found: Sequence[Cause], here: Sequence[Finding], run: SuiteRun, job: CiJob
) -> list[list[Finding]]:
    """List for each cause the findings that it could belong to, best first."""
    red_here = {finding.id for finding in here}
    first_keys = Counter(cause.keys[0] for cause in found)
    signatures = {(cause.keys[0], cause.signature) for cause in found if first_keys[cause.keys[0]] > 1}

    def fits(owner: Finding, cause: Cause) -> bool:
        """Say whether the finding that a cause's first key names is about this cause, and not a namesake."""
        problem = owner.problem
        if problem is None or problem.unread or owner.is_bundle or cause.is_mass:
            return True
        if not cause.tests:
            return generic_errors.may_continue(owner, cause.failures[0])
        if problem.signature == cause.signature:
            return True
        if (cause.keys[0], problem.signature) in signatures:
            return False
        return owner.id in red_here or not _fails_otherwise_elsewhere(problem, cause, run, job)

    def shares_error(owner: Finding, cause: Cause) -> bool:
        # One test's error is no proof that it is another test's finding, unless that is red elsewhere right now.
        tests = {key_of_test(test) for test in cause.tests}
        if owner.problem is None or len(tests) != 1 or tests & {key_of_test(test) for test in owner.problem.tests}:
            return True
        return owner.is_live and not owner.flaky and bool(owner.problem.red) and owner.id not in red_here

    def candidates(cause: Cause) -> list[Finding]:
        exact, first = findings.named(cause.exact_key), findings.named(cause.keys[0])
        others = filter(None, map(findings.named, cause.fingerprints[1:]))
        listed = [
            *([exact] if exact and cause.exact_key != cause.keys[0] else []),
            *([first] if first and fits(first, cause) else []),
            *(owner for owner in others if shares_error(owner, cause)),
            *(_same_mass_failure(findings, cause) if cause.is_mass else []),
        ]
        if listed and first and listed[0].id not in red_here and cause.tests:
            # A test's namesake that is red here comes before one that has ended or is red elsewhere.
            listed = [*(f for f in here if _is_namesake(f, cause) and fits(f, cause)), *listed]
        return listed

    return [candidates(cause) for cause in found]


def continues(finding: Finding, cause: Cause) -> bool:
    """Say whether a cause with new keys continues a finding of its job. An unrecognised error's wording varies."""
    assert finding.problem is not None
    if finding.problem.unread:
        return True
    old, new = finding.problem.failures[0], cause.failures[0]
    if new.test and (old.test, old.runner, old.failure_class) == (None, None, "test"):
        # No reader could name the failing test before, as in a finding that an earlier version stored.
        return True
    if old.test or new.test or (old.runner, old.failure_class) != (new.runner, new.failure_class):
        return False
    if new.runner is None:
        return generic_errors.may_continue(finding, new)
    return causes.source_file(old) == causes.source_file(new)


def _is_namesake(finding: Finding, cause: Cause) -> bool:
    return finding.problem is not None and finding.problem.tests == cause.tests


def _fails_otherwise_elsewhere(problem: Problem, cause: Cause, run: SuiteRun, job: CiJob) -> bool:
    """Say whether this run fails the test with another error in a job that differs by more than its platform."""
    red_in = {red.job for red in problem.red if red.suite == run.suite}
    if problem.tests != cause.tests or _PLATFORM.sub("", job.name) in {_PLATFORM.sub("", name) for name in red_in}:
        return False
    readings = (other.reading for other in run.jobs if other.name in red_in and other.reading)
    theirs = [failure for reading in readings for failure in reading.failures if failure.test == cause.tests[0]]
    return bool(theirs) and not any(causes.have_one_error(failure, cause.failures[0]) for failure in theirs)


def _same_mass_failure(findings: FindingSet, cause: Cause) -> list[Finding]:
    """Find the mass failure of another job that has some of these tests."""
    tests = set(cause.tests)
    return [
        finding
        for finding in findings.with_problems()
        if finding.is_live and finding.problem and finding.problem.is_mass and tests & set(finding.problem.tests)
    ]


def _bundled(findings: FindingSet, found: list[Cause]) -> list[Cause]:
    """Merge the causes that were joined into one finding."""
    bundles: dict[str | int, Cause] = {}
    for place, cause in enumerate(found):
        owner = findings.named(cause.exact_key, cause.keys[0])
        key = owner.id if owner and owner.is_bundle else place
        first = bundles.get(key)
        bundles[key] = causes.joined(first, cause) if first else cause
    return list(bundles.values())


def logless_finding_for(findings: FindingSet, known: Finding, red_here: list[Finding]) -> Finding | None:
    """Find the finding that was opened for `known`'s return, while no log showed that it was a return."""
    unread = [finding for finding in red_here if finding.problem and finding.problem.unread]
    if not (known.is_live or known.ignored or known.unresolved):
        return next((finding for finding in unread if finding.lane), None)
    if not (known.problem or known.lane or known.links or known.ignored or known.unresolved):
        # The ledger was lost, so only markers know either of them.
        return next((finding for finding in unread if finding.id not in findings.new_ids), None)
    return None
