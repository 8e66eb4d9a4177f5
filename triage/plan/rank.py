"""The order of the findings, and the reason for each place."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from state.config.project import Config, matches_any
from state.markup import count
from state.models.finding import Finding
from state.models.issue import Issue
from triage.findings import flakiness

_PRIORITIES = [
    re.compile(r"(?i)\b(p-?0|blocker|critical|urgent|security)\b"),
    re.compile(r"(?i)\b(p-?1|regression|important)\b|\b(p|prio|priority|severity)\W+(high|major)\b|\bhigh\W+prio"),
]


def ranked(findings: Iterable[Finding], issues: Mapping[int, Issue], config: Config) -> list[Finding]:
    """Sort into red CI; flaky tests, outages and gates; bugs; the rest. Then by breadth, priority, reactions, age."""

    def place(finding: Finding) -> tuple[object, ...]:
        linked = [issues[number] for number in finding.issues]
        problem = finding.problem
        if problem:
            tier = 1 if problem.is_outage or finding.flaky or problem.is_quality_gate else 0
            breadth = (len(problem.red), len(problem.tests))
            age = problem.since.timestamp()
        else:
            tier = 2 if finding.kind == "bug" else 3
            breadth = (len(linked), 0)
            age = min((issue.created_at.timestamp() for issue in linked if issue.created_at), default=float("inf"))
        by_id = (0, int(finding.id), "") if finding.id.isdigit() else (1, 0, finding.id)
        reactions = sum(issue.reactions for issue in linked)
        is_unseen = problem is not None and problem.is_unseen
        return tier, is_unseen, -breadth[0], -breadth[1], _priority(linked, config)[0], -reactions, age, by_id

    return sorted(findings, key=place)


def reasons(finding: Finding, issues: Mapping[int, Issue], config: Config) -> list[str]:
    """List the facts that gave a finding its place. None changes with the mere passing of time."""
    linked = [issues[number] for number in finding.issues]
    problem = finding.problem
    if problem:
        jobs = problem.red or problem.job_results
        where = jobs[0].label + (f" and {count(len(jobs) - 1, 'more job')}" if jobs[1:] else "")
        if finding.flaky:
            failed, runs = flakiness.rate(finding)
            share = f"{failed} of {count(runs, 'run')} ({failed / max(runs, 1):.0%})"
            facts = [f"flaky in {where}: failed in {share}", finding.flaky]
        else:
            notes = dict.fromkeys(job.note for job in jobs if job.note)
            what = "quality gate, red" if problem.is_quality_gate else "red"
            facts = [f"{what} in {where} since {problem.since:%Y-%m-%d}", *notes]
            facts += [f"only in {problem.only_event} runs"] if problem.only_event else []
            if (rerun := finding.work.rerun).started or rerun.refusal:
                facts.append("its jobs were started again" if rerun.started else f"not rerun: {rerun.refusal}")
            if problem.is_mass:
                facts.append("too many tests fail to list each; these are a sample")
    else:
        opened = min((issue.created_at for issue in linked if issue.created_at), default=None)
        facts = [finding.kind + (f" open since {opened.date()}" if opened else "")]
    for reason in list(dict.fromkeys(member.why for member in finding.joined))[:3]:
        first, *others = (member.id for member in finding.joined if member.why == reason)
        more = f", and likewise {len(others)} more" if others else ""
        facts.append(f"includes finding {first}: {reason}{more}")
    facts += [f"issue {link.number} {link.why}" for link in finding.links[: 3 if problem else 4] if link.why]
    if label := _priority(linked, config)[1]:
        facts.append(f"labelled {label}")
    if reactions := sum(issue.reactions for issue in linked):
        facts.append(count(reactions, "reaction"))
    if finding.possibly_same:
        facts.append(f"possibly the same as issue {', '.join(map(str, finding.possibly_same))}")
    if finding.episode > 1:
        facts.append(f"episode {finding.episode}")
    return facts


def _priority(issues: list[Issue], config: Config) -> tuple[int, str]:
    """Return the most urgent label's level, 0 being the highest, and that label."""
    return _most_urgent(tuple(label for issue in issues for label in issue.labels), config.priority_labels)


@lru_cache(maxsize=4096)
def _most_urgent(labels: tuple[str, ...], priority_labels: tuple[str, ...]) -> tuple[int, str]:
    if priority_labels:
        levels = [[label for label in labels if matches_any((name,), label)] for name in priority_labels]
    else:
        levels = [[label for label in labels if pattern.search(label)] for pattern in _PRIORITIES]
    return next(((level, found[0]) for level, found in enumerate(levels) if found), (len(levels), ""))


def explained(
    finding: Finding, issues: Mapping[int, Issue], trusted: Sequence[Issue], config: Config, reason_to_wait: str
) -> Finding:
    """Return the finding with its `title` and `why` brought up to date."""
    if finding.problem:
        title = trusted[0].title if trusted else finding.problem.title
    else:
        title = issues[finding.issues[0]].title if finding.links else finding.title
    status = finding.note or reason_to_wait or _lane_note(finding)
    why = "; ".join(filter(None, [*reasons(finding, issues, config), status]))
    return finding if (title, why) == (finding.title, finding.why) else finding.but(title=title, why=why)


def _lane_note(finding: Finding) -> str:
    lane, result = finding.lane, finding.work.result
    if lane is None:
        return ""
    if lane.pr_state == "merged":
        return "its PR was merged; " + ("waits for CI" if finding.problem else "close the issue if that was all")
    if lane.pr_refused:
        return "pushed, but GitHub refused the draft"
    if lane.has_patch:
        return f"its patch is {lane.verdict}"
    if result and result.reproduced not in (None, "fails"):
        return result.reproduction.rstrip(".")
    return result.note.rstrip(".") if result else ""
