"""Write the description of a lane for its reviewer."""

from lanes.publish import receipt_text
from lanes.work.check_command import reproducing_command
from state.config.project import Config
from state.markup import block, code, commands, count, defused, first_few, inline, link, one_line, shortened
from state.models.finding import Finding, Problem
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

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


def pull_title(finding: Finding) -> str:
    verdict = finding.lane.verdict if finding.lane else None
    return defused(f"Finding {finding.id}{f' ({verdict} patch)' if verdict else ''}: {one_line(finding.title, 150)}")


def describe(order: LaneOrder, config: Config, web_url: str | None, *, ci_awaits_approval: bool) -> str:
    finding = order.finding
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    if lane.has_patch and result and result.receipt:
        opening = receipt_text.headline(result.receipt)
        evidence = ["## Receipt", receipt_text.table(finding, result, result.receipt), "To repeat it, on this branch:"]
        evidence.append(receipt_text.command_to_repeat(finding, result, result.receipt))
        evidence += [_CI_AWAITS_APPROVAL] if ci_awaits_approval else []
        evidence += ["## What was tried", *receipt_text.attempts(result)]
    elif lane.has_patch:
        opening, evidence = [_NO_RECEIPT], []
    else:
        opening = ["**This is a hand-over: it holds no fix.** The branch has one empty commit, and is ready for yours."]
        evidence = ["## What was tried", *_what_was_tried(result)]
    closes = order.may_close if lane.verdict == "proven" else ()
    numbers = finding.issues[:_MOST_REFERENCES]
    references = [f"{'Fixes' if number in closes else 'Refs'} #{number}" for number in numbers]
    if finding.earlier_pr:
        references.append(f"This has happened before: the earlier pull request is #{finding.earlier_pr}.")
    sections = [
        *opening,
        *_what_is_wrong(order, web_url),
        *evidence,
        "## Take it over",
        commands("\n".join(_take_over_commands(finding, config, pushed=lane.pushed))),
        _what_happens_next(finding, pushed=lane.pushed),
        *references,
    ]
    return "\n\n".join(sections) + "\n"


def _what_was_tried(result: LaneResult | None) -> list[str]:
    if result is None:
        return ["No fix was attempted."]
    sentences = [inline(sentence, 600) for sentence in (result.reproduction, result.note) if sentence]
    if not result.attempts:
        return [*sentences, "No fix was attempted."]
    return [*sentences, *receipt_text.attempts(result), f"Cost: {receipt_text.cost_text(result)}."]


def _what_is_wrong(order: LaneOrder, web_url: str | None) -> list[str]:
    problem = order.finding.problem
    sections = []
    if problem:
        facts = _facts(problem, order.finding.work.result, web_url)
        sections += ["## What fails", "\n".join(f"- {fact}" for fact in facts)]
        sections.append(block(problem.excerpt) if problem.excerpt else "There is no log to quote: it may have expired.")
    for issue in order.issues[:1]:
        body = shortened(issue.body, _MOST_ISSUE_CHARACTERS).strip()
        sections += [f"## What issue {issue.number} reports", inline(issue.title), *([block(body)] if body else [])]
    if not problem and not (order.finding.lane and order.finding.lane.has_patch):
        sections.append("No check fails for this, so start with a test that shows it.")
    return sections


def _facts(problem: Problem, result: LaneResult | None, web_url: str | None) -> list[str]:
    def commit(sha: str) -> str:
        return link(code(sha[:7]), web_url and f"{web_url}/commit/{sha}")

    facts = []
    if problem.tests:
        facts.append(f"**Test:** {first_few([code(test) for test in problem.tests])}")
    facts.append(f"**Error:** {code(problem.failures[0].message, 300)}")
    places = [
        link(code(job.label), job.url) + (f" ({inline(job.note)})" if job.note else "")
        for job in problem.red or problem.job_results
    ]
    facts.append(f"**Where:** {first_few(places)}")
    since = f"**Since:** {problem.since:%Y-%m-%d}" + (f", at {commit(problem.first_red)}" if problem.first_red else "")
    if problem.last_green:
        since += f"; last green at {commit(problem.last_green)}"
        if web_url and problem.first_red:
            since += f" ({link('what changed', f'{web_url}/compare/{problem.last_green}...{problem.first_red}')})"
    facts.append(since + (f"; seen in {count(problem.times_seen, 'run')}" if problem.times_seen > 1 else ""))
    if result and result.culprit:
        facts.append(f"**Broken by:** {commit(result.culprit.commit)} {code(result.culprit.subject)}")
    elif result and result.bisection:
        facts.append(f"**Broken by:** {inline(result.bisection, 400)}")
    return facts


def _take_over_commands(finding: Finding, config: Config, *, pushed: bool) -> list[str]:
    assert finding.lane is not None
    branch = finding.lane.branch
    # Spelled out, so that it also works in a clone of one branch.
    switch = [f"git fetch origin {branch}", f"git switch {branch} 2>/dev/null || git switch -c {branch} FETCH_HEAD"]
    check = reproducing_command(finding.problem, config) if finding.problem else config.test
    return [
        *(switch if pushed else [f"# in the lane's worktree, on the branch {branch}"]),
        *filter(None, [config.setup, check]),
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
        "A later attempt may replace this description, so put your notes in a comment."
    )
