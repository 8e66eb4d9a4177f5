"""A finding's title, and the sentence that says why it stands where it does."""

from collections.abc import Mapping, Sequence

from state.config.project import Config
from state.models.finding import Finding
from state.models.issue import Issue
from triage.plan import rank


def explained(
    finding: Finding, issues: Mapping[int, Issue], trusted: Sequence[Issue], config: Config, reason_to_wait: str
) -> Finding:
    """Return the finding with its `title` and `why` brought up to date."""
    if finding.problem:
        title = trusted[0].title if trusted else finding.problem.title
    else:
        title = issues[finding.issues[0]].title if finding.links else finding.title
    status = finding.note or reason_to_wait or _lane_note(finding)
    why = "; ".join(filter(None, [*rank.reasons(finding, issues, config), status]))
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
