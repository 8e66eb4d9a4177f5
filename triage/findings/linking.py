"""Join failures with issues, and issues with each other, where their texts give evidence."""

from collections.abc import Iterable, Mapping

from state.models.finding import Finding, IssueLink
from state.models.issue import Issue
from triage.findings.finding_set import FindingSet
from triage.findings.issue_findings import track_issues, with_link
from triage.issues.duplicates import same_issues, similar_issues
from triage.issues.joining import Link, match_issues

_MOST_NEW_ISSUES = 30


def join(findings: FindingSet, issues: Mapping[int, Issue]) -> None:
    problems = {f.id: f.problem.failures for f in findings if f.is_live and f.problem and not f.problem.unread}
    for name, match in sorted(match_issues(problems, list(issues.values())).items()):
        for link in match.joined:
            _join_one(findings, name, link, issues[link.number])
        red = findings.named(name)
        assert red is not None
        red = red.but(possibly_same=tuple(number for number in match.possibly_same if number not in red.issues))
        findings.remove(red)
        findings.put(_without_lapsed_links(red))


def merge_duplicates(findings: FindingSet, issues: Mapping[int, Issue]) -> None:
    """Merge issues that are surely the same. A finding with a failure or a lane of its own is not merged away."""
    pairs = same_issues(list(issues.values()))
    root = {same.number: same.original for same in pairs}
    for finding in findings:
        if finding.is_live and not finding.problem and finding.id.isdigit() and finding.aliases:
            own = root.get(int(finding.id), int(finding.id))
            unpinned = [link.number for link in finding.links if not link.by_person]
            # The evidence was withdrawn, or the original was closed.
            if lapsed := {str(number) for number in unpinned if root.get(number, number) != own}:
                findings.remove(finding)
                findings.put(_without(finding, lapsed))
    track_issues(findings, issues)
    for same in pairs:
        copy, original = findings.named(str(same.number)), findings.named(str(same.original))
        if not copy or not original or copy.id == original.id or not (copy.is_live and original.is_live):
            continue
        links = tuple(link.but(why=link.why or same.why) if link.number == same.number else link for link in copy.links)
        kept, merged = (copy, original) if copy.problem or copy.lane else (original, copy)
        if not merged.problem and not merged.lane and not findings.must_stay_apart(original, copy.names):
            findings.remove(merged)
            findings.put(kept.but(links=(*original.links, *links)), [merged.id, *merged.aliases])


def suggest_duplicates(findings: FindingSet, issues: Mapping[int, Issue], shown: Iterable[Finding]) -> None:
    """Note similar issues on the findings that people will see, and on the newest issues."""
    new_issues = sorted((int(name) for name in findings.new_ids if name.isdigit()), reverse=True)[:_MOST_NEW_ISSUES]
    numbers = {*new_issues, *(finding.issues[0] for finding in shown if finding.links)} & issues.keys()
    for number, similar in similar_issues(list(issues.values()), numbers).items() if numbers else ():
        if (finding := findings.named(str(number))) and not finding.problem:
            near = [other.number for other in similar if other.near and other.number not in finding.issues]
            findings.put(finding.but(possibly_same=tuple(near[:3])))


def _without_lapsed_links(red: Finding) -> Finding:
    """Unlink issues that were edited and no longer match.

    The issue that gave the finding its id stays linked, and is listed again once the failure is over.
    """
    lapsed = {str(link.number) for link in red.links if not link.still_matches} - {red.id}
    links = (
        link if link.still_matches else link.but(why="was edited, and may not be about this", names_test=False)
        for link in red.links
    )
    return _without(red.but(links=tuple(links)), lapsed)


def _without(finding: Finding, numbers: set[str]) -> Finding:
    return finding.but(
        links=tuple(link for link in finding.links if str(link.number) not in numbers),
        aliases=tuple(name for name in finding.aliases if name not in numbers),
    )


def _join_one(findings: FindingSet, name: str, link: Link, issue: Issue) -> None:
    red, other = findings.named(name), findings.named(str(link.number))
    assert red is not None
    if findings.must_stay_apart(red, {str(link.number)}):
        return
    joined = IssueLink(
        number=link.number,
        why=link.why,
        names_test=link.names_test,
        text_digest=issue.text_digest,
        updated_at=issue.updated_at,
    )
    red = findings.put(red.but(links=with_link(red.links, joined)))
    # An issue that another failure owns, or that has a lane of its own as well, is linked and not merged.
    if other is None or other.id == red.id or other.problem or other.ignored or (other.lane and red.lane):
        return
    fresh = red.id in findings.new_ids and not red.id.isdigit()
    kept, merged = (other, red) if (other.lane or fresh) and not red.lane else (red, other)
    findings.remove(merged)
    links = (*red.links, *(known for known in other.links if known.number not in red.issues))
    kept = kept.but(problem=red.problem, ci_outcomes=red.ci_outcomes, flaky=red.flaky, links=links)
    findings.put(kept, [merged.id, *merged.aliases])
