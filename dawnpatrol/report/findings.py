"""Each finding: what is known of it and how, and what became of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dawnpatrol.report.facts import Basis, Claim, FindingFacts, Tone
from dawnpatrol.report.records import Records
from state.markup import count, first_few
from state.models.finding import Finding, IssueLink, Problem
from state.models.history import Draft, HistoryStep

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
_FATES: dict[str, tuple[str, Tone]] = {
    "merged": ("merged", "good"),
    "closed": ("closed unmerged", "warn"),
    "reaped": ("closed by dawnpatrol, as no longer needed", "quiet"),
}


def findings_in(records: Records) -> list[FindingFacts]:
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


def title_of(records: Records, finding: Finding) -> str:
    """A failure's own title is a line of its log, unless it only names a test."""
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
    where = next((f" in {seen.label}" for seen in problem.red or problem.job_results), "")
    return f"{_CLASSES.get(problem.failure_class, 'A')} failure{where}"


def _worth_listing(records: Records) -> list[Finding]:
    """In rank order. What someone has acted on is not crowded out by a backlog."""
    live = records.ledger.live
    kept = {f.id for f in sorted(live, key=lambda f: f.state == "inbox")[:MOST_LIVE]}
    ended = [f for f in records.ledger.findings if not f.is_live and f.episode]
    ended.sort(key=lambda finding: finding.changed_at, reverse=True)
    return [*(finding for finding in live if finding.id in kept), *ended[:MOST_ENDED]]


def _evidence(records: Records, finding: Finding) -> Iterator[Claim]:
    if finding.problem:
        yield from _failure(finding, finding.problem)
    for place, link in enumerate(finding.links[:_MOST_NAMED]):
        yield _issue(records, link, is_joined=bool(finding.problem or place))
    if finding.links[_MOST_NAMED:]:
        yield Claim(text=f"Joined with {count(len(finding.links) - _MOST_NAMED, 'more issue')}", basis="inferred")
    if not finding.problem:
        yield Claim(text=f"Taken for a {finding.kind}", basis="inferred")
    for number in finding.possibly_same[:_MOST_NAMED]:
        yield Claim(text=f"Possibly the same as issue {number}", basis="inferred", url=records.link("issues", number))


def _failure(finding: Finding, problem: Problem) -> Iterator[Claim]:
    job_results = problem.red or problem.job_results
    for seen in job_results[:_MOST_NAMED]:
        is_red = finding.is_live and seen.outcome == "red"
        yield Claim(text=f"{'Red' if is_red else 'Was red'} in {seen.label}", url=seen.url)
    if job_results[_MOST_NAMED:]:
        yield Claim(text=f"And in {count(len(job_results) - _MOST_NAMED, 'more job')}")
    if tests := problem.tests:
        yield Claim(text=f"{'Tests' if tests[1:] else 'Test'}: {first_few(tests, 3)}")
    if problem.unread:
        yield Claim(text="Its log could not be had", basis="not checked")
    elif problem.failure_class in _CLASSES:
        yield Claim(text=f"Class of failure: {problem.failure_class}", basis="inferred")
    if finding.flaky:
        yield Claim(text=f"Flaky: {finding.flaky}", basis="inferred")


def _issue(records: Records, link: IssueLink, *, is_joined: bool) -> Claim:
    url = records.link("issues", link.number)
    if not is_joined:
        return Claim(text=f"Reported in issue {link.number}", url=url)
    if link.by_person:
        return Claim(text=f"A maintainer joined issue {link.number}", url=url)
    # The reason for a join may quote the log.
    why = link.why if records.with_logs else "names the test" if link.names_test else ""
    return Claim(text=f"Joined with issue {link.number}{f', which {why}' if why else ''}", basis="inferred", url=url)


def _history(
    records: Records, finding: Finding, steps: Sequence[HistoryStep], drafts: Sequence[Draft]
) -> tuple[Claim, ...]:
    states = [step.what for step in steps if step.finding == finding.id and step.what != "red"]
    if states[-1:] != [finding.state]:
        now = HistoryStep(finding=finding.id, episode=finding.episode, at=finding.changed_at, what=finding.state)
        steps = [*steps, now.but(note=finding.note)]
    claims = [_step(records, step) for step in steps]
    for draft in drafts:
        url, holds = records.link("pull", draft.pr), f"a patch ({draft.verdict})" if draft.verdict else "a hand-over"
        if draft.opened_at:
            claims.append(
                Claim(text=f"Draft {draft.pr} opened, with {holds}", at=draft.opened_at, url=url, tone="info")
            )
        if draft.closed_at and draft.fate in _FATES:
            words, tone = _FATES[draft.fate]
            claims.append(Claim(text=f"Draft {draft.pr} {words}", at=draft.closed_at, url=url, tone=tone))
    # GitHub's times have no fractions, so ours are compared without them.
    return tuple(sorted(claims, key=lambda claim: int((claim.at or records.now).timestamp())))


def _step(records: Records, step: HistoryStep) -> Claim:
    words, tone = _STEPS[step.what]
    if step.what == "red":
        again = f" again (episode {step.episode})" if step.episode > 1 else ""
        text = words + again + (f" on {step.note[:7]}" if step.note else "")
        return Claim(text=text, at=step.at, tone=tone, url=records.link("commit", step.note))
    basis: Basis = "inferred" if step.what == "gone" else "observed"
    note = records.own_words(step.note)
    return Claim(text=f"{words}: {note}" if note else words, at=step.at, tone=tone, basis=basis)
