"""Each finding: what is known of it and how, and what became of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dawnpatrol.report.facts import Basis, Fact, FindingFacts, Tone
from dawnpatrol.report.records import StoredRecords
from state.markup import count, first_few
from state.models.finding import Finding, IssueLink, Problem
from state.models.history import Draft, HistoryStep
from state.root_cause import cause_of, what_changed

MOST_LIVE, MOST_ENDED = 200, 100
_MOST_NAMED = 5
_CLASSES = {"test": "Test", "build": "Build", "lint": "Lint", "dependency": "Dependency", "infra": "Infrastructure"}
_STEPS: dict[str, tuple[str, Tone]] = {
    "red": ("Went red", "bad"),
    "inbox": ("Listed in the inbox", "quiet"),
    "working": ("Lane started", "info"),
    "awaiting-review": ("Awaits review", "info"),
    "claimed": ("Claimed", "info"),
    "stalled": ("Stalled", "bad"),
    "vetoed": ("Vetoed", "warn"),
    "snoozed": ("Snoozed", "quiet"),
    "ignored": ("Ignored", "quiet"),
    "passed": ("Passed", "good"),
    "gone": ("Gone", "quiet"),
}
_DRAFT_ENDINGS: dict[str, tuple[str, Tone]] = {
    "merged": ("merged", "good"),
    "closed": ("closed unmerged", "warn"),
    "reaped": ("closed by dawnpatrol, as no longer needed", "quiet"),
}


def findings_in(records: StoredRecords) -> list[FindingFacts]:
    steps: dict[str, list[HistoryStep]] = defaultdict(list)
    drafts: dict[str, list[Draft]] = defaultdict(list)
    for step in records.history.steps:
        steps[step.finding].append(step)
    for draft in records.history.drafts:
        drafts[draft.finding].append(draft)
    return [
        FindingFacts(
            id=finding.id,
            title=title_of(records, finding),
            state=finding.state,
            episode=finding.episode,
            changed_at=finding.changed_at,
            evidence=tuple(_evidence(records, finding)),
            history=_history(
                records,
                finding,
                [step for name in (finding.id, *finding.aliases) for step in steps[name]],
                [draft for name in (finding.id, *finding.aliases) for draft in drafts[name]],
            ),
            excerpt=finding.problem.excerpt if finding.problem and records.with_logs else "",
        )
        for finding in _worth_listing(records)
    ]


def title_of(records: StoredRecords, finding: Finding) -> str:
    """Return a title that is safe to show. A failure's own title may be a line of its log."""
    problem, title = finding.problem, finding.title or (finding.problem.title if finding.problem else "")
    from_issues = (records.issues[number].title for number in finding.issues if number in records.issues)
    # One whose episode began again keeps its last failure's title, until it has a new failure or an issue.
    is_an_issue = problem is None and (finding.links or (finding.id.isdecimal() and not finding.is_live))
    if title and (is_an_issue or records.with_logs or title in from_issues):
        return title
    if problem is None:
        return f"Finding {finding.id}"
    if tests := problem.tests:
        return f"{tests[0]}{' and others fail' if tests[1:] else ' fails'}"
    where = next((f" in {job.label}" for job in problem.red or problem.job_results), "")
    return f"{_CLASSES.get(problem.failure_class, 'A')} failure{where}"


def _worth_listing(records: StoredRecords) -> list[Finding]:
    """Pick the findings to list, in rank order. Those that someone has acted on go before the backlog."""
    live = records.ledger.live
    kept = {f.id for f in sorted(live, key=lambda f: f.state == "inbox")[:MOST_LIVE]}
    ended = [f for f in records.ledger.findings if not f.is_live and f.episode]
    ended.sort(key=lambda finding: finding.changed_at, reverse=True)
    return [*(finding for finding in live if finding.id in kept), *ended[:MOST_ENDED]]


def _evidence(records: StoredRecords, finding: Finding) -> Iterator[Fact]:
    if finding.problem:
        yield from _failure(finding, finding.problem)
    for place, link in enumerate(finding.links[:_MOST_NAMED]):
        yield _issue(records, link, is_joined=bool(finding.problem or place))
    if finding.links[_MOST_NAMED:]:
        yield Fact(text=f"Joined with {count(len(finding.links) - _MOST_NAMED, 'more issue')}", basis="inferred")
    if not finding.problem:
        yield Fact(text=f"Taken for a {finding.kind}", basis="inferred")
    for number in finding.possibly_same[:_MOST_NAMED]:
        yield Fact(text=f"Possibly the same as issue {number}", basis="inferred", url=records.link("issues", number))


def _failure(finding: Finding, problem: Problem) -> Iterator[Fact]:
    if cause := cause_of(finding):
        yield Fact(text=cause.summary, basis="observed" if cause.proven else "inferred")
    job_results = problem.red or problem.job_results
    for job in job_results[:_MOST_NAMED]:
        is_red = finding.is_live and job.outcome == "red"
        yield Fact(text=f"{'Red' if is_red else 'Was red'} in {job.label}", url=job.url)
    if job_results[_MOST_NAMED:]:
        yield Fact(text=f"And in {count(len(job_results) - _MOST_NAMED, 'more job')}")
    if tests := problem.tests:
        yield Fact(text=f"{'Tests' if tests[1:] else 'Test'}: {first_few(tests, 3)}")
    if problem.unread:
        yield Fact(text="Its log could not be had", basis="not checked")
    elif problem.failure_class in _CLASSES:
        yield Fact(text=f"Class of failure: {problem.failure_class}", basis="inferred")
    if not cause and (changed := what_changed(problem)):
        yield Fact(text=changed, basis="not checked" if problem.changes_unknown else "observed")
    if finding.flaky:
        yield Fact(text=f"Flaky: {finding.flaky}", basis="inferred")


def _issue(records: StoredRecords, link: IssueLink, *, is_joined: bool) -> Fact:
    url = records.link("issues", link.number)
    if not is_joined:
        return Fact(text=f"Reported in issue {link.number}", url=url)
    if link.by_person:
        return Fact(text=f"A maintainer joined issue {link.number}", url=url)
    # The reason for a join may quote the log.
    why = link.why if records.with_logs else "names the test" if link.names_test else ""
    return Fact(text=f"Joined with issue {link.number}{f', which {why}' if why else ''}", basis="inferred", url=url)


def _history(
    records: StoredRecords, finding: Finding, steps: Sequence[HistoryStep], drafts: Sequence[Draft]
) -> tuple[Fact, ...]:
    states = [step.what for step in steps if step.finding == finding.id and step.what != "red"]
    if states[-1:] != [finding.state]:
        now = HistoryStep(finding=finding.id, episode=finding.episode, at=finding.changed_at, what=finding.state)
        steps = [*steps, now.but(note=finding.note)]
    facts = [_step(records, step) for step in steps]
    for draft in drafts:
        url, holds = records.link("pull", draft.pr), f"a patch ({draft.verdict})" if draft.verdict else "a hand-over"
        if draft.opened_at:
            facts.append(Fact(text=f"Draft {draft.pr} opened, with {holds}", at=draft.opened_at, url=url, tone="info"))
        if draft.closed_at and draft.fate in _DRAFT_ENDINGS:
            words, tone = _DRAFT_ENDINGS[draft.fate]
            facts.append(Fact(text=f"Draft {draft.pr} {words}", at=draft.closed_at, url=url, tone=tone))
    # GitHub's times have no fractions, so ours are compared without them.
    return tuple(sorted(facts, key=lambda fact: int((fact.at or records.now).timestamp())))


def _step(records: StoredRecords, step: HistoryStep) -> Fact:
    words, tone = _STEPS[step.what]
    if step.what == "red":
        again = f" again (episode {step.episode})" if step.episode > 1 else ""
        text = words + again + (f" on {step.note[:7]}" if step.note else "")
        return Fact(text=text, at=step.at, tone=tone, url=records.link("commit", step.note))
    basis: Basis = "inferred" if step.what == "gone" else "observed"
    note = records.own_words(step.note)
    return Fact(text=f"{words}: {note}" if note else words, at=step.at, tone=tone, basis=basis)
