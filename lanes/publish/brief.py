"""Write the description of a lane for its reviewer: a first screen to decide by, and the evidence folded below."""

from collections.abc import Sequence

from lanes.core.commits import ChangedFile
from lanes.publish import receipt_text
from lanes.publish.commit_message import stop_gap_notice
from lanes.publish.failing_names import error_label, failing_names
from lanes.work.check_command import reproducing_command
from state.cause_text import commit_link, why_it_broke
from state.config.project import Config
from state.markup import block, code, commands, count, defused, first_few, folded, inline, link, prose, shortened
from state.models.finding import Finding, Problem
from state.models.work import LaneResult
from state.root_cause import describe_change, no_commit_changed, what_changed
from triage.plan.planner import LaneOrder

_HAND_OVER = "**This is a hand-over: it holds no fix.** The branch has one empty commit, and is ready for yours."
_CI_AWAITS_APPROVAL = (
    "**CI on this draft awaits approval**, because a workflow token opened it. Read the patch first, then press "
    '"Approve workflows to run".'
)
_NO_RECEIPT = (
    "**This patch has no receipt:** it was lost, or the default branch was rewritten since. "
    "Check the patch with `dawnpatrol verify`."
)
_MOST_REFERENCES = 5
_MOST_ISSUE_CHARACTERS = 3000
_MOST_ON_FIRST_SCREEN = 3
_MOST_FOLDED_TESTS = _MOST_FOLDED_CHANGES = 20
_ORIGINS = {
    "command": "by running {name}",
    "fix-mode": "by the fix mode of {name}",
    "pin": "by pinning {name}",
    "revert": "by reverting {name}",
}


def describe(
    order: LaneOrder, config: Config, web_url: str | None, files: Sequence[ChangedFile], *, ci_awaits_approval: bool
) -> str:
    finding = order.finding
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    receipt = result.receipt if result and lane.has_patch else None
    cause = why_it_broke(finding, web_url)
    facts = [
        *_what_broke(finding),
        *([] if cause else _why_not_known(finding, web_url)),
        *(_what_changes(result, files) if lane.has_patch else _why_no_fix(finding)),
    ]
    sections = [
        *([cause] if cause else []),
        *(receipt_text.headline(receipt) if receipt else [_NO_RECEIPT if lane.has_patch else _HAND_OVER]),
        *facts,
        *(_agents_words(result) if lane.has_patch else []),
        *([_CI_AWAITS_APPROVAL] if receipt and ci_awaits_approval else []),
        *_references(order),
    ]
    if finding.problem:
        sections.append(folded("The failure in CI", _failure(finding.problem, web_url)))
    for issue in order.issues[:1]:
        body = shortened(issue.body, _MOST_ISSUE_CHARACTERS).strip()
        parts = [inline(issue.title), *([block(body)] if body else [])]
        sections.append(folded(f"What issue {issue.number} reports", parts))
    if result and receipt:
        table, repeat = (
            receipt_text.table(finding, result, receipt),
            receipt_text.command_to_repeat(finding, result, receipt),
        )
        sections.append(folded("The verifier's receipt", [table, "To repeat it, on this branch:", repeat]))
    if result and result.attempts:
        cost = [] if receipt else [f"Cost: {receipt_text.cost_text(result)}."]
        sections.append(folded("What was tried", [*receipt_text.attempts(result), *cost]))
    steps = commands("\n".join(_take_over_commands(finding, config, pushed=lane.pushed)))
    sections.append(folded("Take it over, or say no", [steps, _what_happens_next(finding, pushed=lane.pushed)]))
    return "\n\n".join(sections) + "\n"


def _what_broke(finding: Finding) -> list[str]:
    problem = finding.problem
    if problem is None:
        return [f"**What is reported:** {inline(finding.title)}"]
    tests = first_few(failing_names(problem), _MOST_ON_FIRST_SCREEN)
    jobs = [link(code(job.label), job.url) for job in problem.red or problem.job_results]
    where = ", in ".join(filter(None, [tests, first_few(jobs, 2)]))
    where += f", only in {code(problem.only_event)} runs" if problem.only_event else ""
    facts = [f"**What broke:** {where}, since {problem.since:%Y-%m-%d}"]
    label = error_label(problem).capitalize()
    return [*facts, *(f"**{label}:** {code(failure.message, 300)}" for failure in problem.failures[:1])]


def _why_not_known(finding: Finding, web_url: str | None) -> list[str]:
    problem, result = finding.problem, finding.work.result
    if problem is None:
        return []
    search = prose(result.bisection, 400) if result else ""
    changed = prose(what_changed(problem), 600)
    if no_commit_changed(problem):
        sentences = [changed, search]
    else:
        sentences = [search or "No commit was found to blame.", _span(problem, web_url), changed]
    return [f"**Why:** {' '.join(filter(None, sentences))}"]


def _span(problem: Problem, web_url: str | None) -> str:
    """Say between which commits it broke, if that is known."""
    green, red = problem.last_green, problem.first_red
    if not (green and red):
        return f"It first failed at {commit_link(red, web_url)}." if red else ""
    if green == red:
        return f"It passed and then failed at the same commit, {commit_link(red, web_url)}."
    compare = f" ({link('what changed', f'{web_url}/compare/{green}...{red}')})" if web_url else ""
    return f"It last passed at {commit_link(green, web_url)}, and first failed at {commit_link(red, web_url)}{compare}."


def _what_changes(result: LaneResult | None, files: Sequence[ChangedFile]) -> list[str]:
    named = [code(file.path) + (f" (+{file.lines[0]} -{file.lines[1]})" if file.lines else "") for file in files]
    origin = result.origin if result else None
    how = f", {_ORIGINS[origin.kind].format(name=code(origin.name))}" if origin else ""
    notice = [stop_gap_notice(origin)] if origin and origin.kind == "pin" else []
    return [f"**This changes:** {first_few(named)}{how}", *notice]


def _why_no_fix(finding: Finding) -> list[str]:
    result = finding.work.result
    sentences = [prose(sentence, 600) for sentence in (result.reproduction, result.note) if sentence] if result else []
    if not (result and result.attempts):
        sentences.append("No fix was attempted.")
    if finding.problem is None:
        sentences.append("No check fails for this, so start with a test that shows it.")
    return [f"**So far:** {' '.join(sentences) or 'No attempt gave a patch that holds.'}"]


def _agents_words(result: LaneResult | None) -> list[str]:
    summary = result.summary if result else None
    subject, cause = (prose(summary.subject, 200), prose(summary.cause, 800)) if summary else ("", "")
    if not (subject or cause):
        return []
    quote = "\n>\n".join(f"> {text}" for text in (subject, cause) if text)
    return [f"In the agent's own words, which nothing has checked:\n\n{quote}"]


def _references(order: LaneOrder) -> list[str]:
    finding = order.finding
    closes = order.may_close if finding.lane and finding.lane.verdict == "proven" else ()
    numbers = finding.issues[:_MOST_REFERENCES]
    sentences = [f"{'Fixes' if number in closes else 'Refs'} #{number}." for number in numbers]
    if finding.earlier_pr:
        sentences.append(f"This has happened before: the earlier pull request is #{finding.earlier_pr}.")
    return [" ".join(sentences)] if sentences else []


def _failure(problem: Problem, web_url: str | None) -> list[str]:
    places = [
        link(code(job.label), job.url) + (f" ({inline(job.note)})" if job.note else "")
        for job in problem.red or problem.job_results
    ]
    facts = [f"**Where:** {first_few(places)}"]
    if tests := [code(test) for test in problem.tests]:
        facts.append(f"**{'Tests' if tests[1:] else 'Test'}:** {first_few(tests, _MOST_FOLDED_TESTS)}")
    facts.append(f"**Seen in:** {count(problem.times_seen, 'run')}. {_span(problem, web_url)}".rstrip())
    if changes := [prose(describe_change(change), 300) for change in problem.changes]:
        facts.append(f"**Since the last green run:** {first_few(changes, _MOST_FOLDED_CHANGES)}")
    log = block(problem.excerpt) if problem.excerpt else "There is no log to quote: it may have expired."
    return ["\n".join(f"- {fact}" for fact in facts), log]


def _take_over_commands(finding: Finding, config: Config, *, pushed: bool) -> list[str]:
    assert finding.lane is not None
    branch = finding.lane.branch
    # Spelled out, so that it also works in a clone of one branch.
    switch = [f"git fetch origin {branch}", f"git switch {branch} 2>/dev/null || git switch -c {branch} FETCH_HEAD"]
    check = reproducing_command(finding.problem, config) if finding.problem else config.test
    if finding.work.flaky_test and finding.work.result and finding.work.result.command:
        check = defused(finding.work.result.command)
    steps = list(filter(None, [config.setup, check]))
    if (result := finding.work.result) and result.was_replayed:
        steps = [
            *(steps if check else []),
            f"dawnpatrol replay {finding.id} --base HEAD  # CI's own steps, at your commit",
        ]
    return [
        *(switch if pushed else [f"# in the lane's worktree, on the branch {branch}"]),
        *steps,
        "# make your changes, then:",
        "git commit -a",
        *([f"git push origin {branch}"] if pushed else []),
    ]


def _what_happens_next(finding: Finding, *, pushed: bool) -> str:
    over = "the failure is gone" if finding.problem else "the issue is closed"
    if not pushed:
        return f"dawnpatrol removes this lane once {over}, unless it holds work of yours."
    return (
        "Once you push a commit, the branch is yours and dawnpatrol leaves it alone. Close this draft to say no: "
        f"it is not opened again. Left as it is, it closes by itself once {over}. dawnpatrol never merges. "
        f"What you write in this title or description stays. This is finding {code(finding.id)}."
    )
