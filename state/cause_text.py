"""Say why a check broke. The draft, its commit, the inbox and `LOOP_STATE.md` all use these words."""

from state.markup import code, link, prose
from state.models.finding import Finding
from state.root_cause import cause_of, no_commit_changed, what_changed

_WIDTH = 600


def why_it_broke(finding: Finding, web_url: str | None = None) -> str:
    """Return the cause's summary as sentences of Markdown, or nothing if no cause is known."""
    cause, result = cause_of(finding), finding.work.result
    if cause and result and result.culprit and not result.cause:
        commit, subject = commit_link(result.culprit.commit, web_url), code(result.culprit.subject, 80)
        return f"The check was broken by commit {commit}, {subject}."
    if cause:
        return prose(cause.summary, _WIDTH)
    if finding.problem and finding.problem.is_outage:
        return "The failure was caused by the runner or an outside service, going by its error."
    return ""


def changed_without_a_commit(finding: Finding) -> str:
    """Return Markdown on what changed, for a failure that came with no new commit and is not known to be flaky."""
    problem = finding.problem
    return prose(what_changed(problem), _WIDTH) if problem and no_commit_changed(problem) and not finding.flaky else ""


def commit_link(commit: str, web_url: str | None) -> str:
    return link(code(commit[:7]), web_url and f"{web_url}/commit/{commit}")
