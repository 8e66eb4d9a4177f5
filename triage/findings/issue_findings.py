"""Give every open issue a finding: its own, or that of the failure that it describes."""

from collections.abc import Mapping

from state.config.project import KindLabels
from state.models.finding import Finding, IssueLink
from state.models.issue import Issue, Kind
from triage.findings.finding_set import FindingSet


def track_issues(findings: FindingSet, issues: Mapping[int, Issue]) -> None:
    if findings.has_tracked_issues:
        return
    for known in findings:
        if any(number not in issues for number in (*known.issues, *known.possibly_same)):
            links = tuple(link for link in known.links if link.number in issues)
            possibly_same = tuple(number for number in known.possibly_same if number in issues)
            findings.put(known.but(links=links, possibly_same=possibly_same))
    linked = {number for finding in findings if finding.is_live for number in finding.issues}
    for number, issue in issues.items():
        finding = findings.named(str(number))
        if finding is None:
            if number in linked:
                continue
            finding = Finding(id=str(number), changed_at=findings.now)
            findings.new_ids.add(finding.id)
        link = next((link for link in finding.links if link.number == number), None)
        is_as_it_was = link and (link.text_digest, link.updated_at) == (issue.text_digest, issue.updated_at)
        # An issue whose test passed stays settled until someone touches it.
        if link and is_as_it_was and (finding.is_live or (finding.state == "passed" and link.still_matches)):
            continue
        if not finding.is_live:
            finding = findings.bring_back(finding)
        still_matches = link is None or link.by_person or (link.still_matches and link.text_digest == issue.text_digest)
        link = (link or IssueLink(number=number)).but(
            text_digest=issue.text_digest, updated_at=issue.updated_at, still_matches=still_matches
        )
        link = link if finding.problem else link.but(why="", still_matches=True)
        findings.put(finding.but(links=with_link(finding.links, link)))
    findings.has_tracked_issues = True


def classify(findings: FindingSet, issues: Mapping[int, Issue], labels: KindLabels, *, everything: bool) -> None:
    for finding in findings:
        # One that changed just now may have gained or lost its failure.
        if finding.is_live and finding.links and (everything or finding.problem or finding.changed_at == findings.now):
            kind = "bug" if finding.problem else _kind_of(issues[finding.issues[0]], labels)
            if kind != finding.kind:
                findings.put(finding.but(kind=kind))


def _kind_of(issue: Issue, labels: KindLabels) -> Kind:
    from triage.issues.kinds import kind_of  # slow to import, and a quiet run has no use for it

    return kind_of(issue, labels)


def end_closed(findings: FindingSet) -> None:
    for finding in findings:
        if finding.is_live and finding.problem is None and not finding.links:
            was_issue = finding.id.isdigit() and all(name.isdigit() for name in finding.aliases)
            findings.end(finding, "gone", "the issue was closed" if was_issue else "the failure is no longer seen")


def with_link(links: tuple[IssueLink, ...], link: IssueLink) -> tuple[IssueLink, ...]:
    return tuple(({known.number: known for known in links} | {link.number: link}).values())
