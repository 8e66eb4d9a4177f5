"""Join problems with issues by test name, error text or description, and choose among rivals."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining.by_description import DescriptionScore, description_scores
from triage.issues.joining.by_error_text import issues_quoting
from triage.issues.joining.by_test_name import is_about_a_test, issues_naming
from triage.issues.joining.failure_terms import FailureTerms, failure_terms
from triage.issues.joining.issue_index import IssueIndex
from triage.readers.text import clip_line

_CLEAR_LEAD = 1.25  # The best must score this many times the next.
_READS_ALIKE = 1.5
_MOST_POSSIBLE = 3
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Link:
    number: int
    why: str
    """A short clause such as "names the test". It may quote outside text, so it is escaped when shown."""
    names_test: bool = False


@dataclass(frozen=True)
class JoinResult:
    joined: tuple[Link, ...] = ()
    """Issues that describe the problem, best first."""
    possibly_same: tuple[int, ...] = ()
    """Up to three issues that only read alike, best first."""


def match_issues(problems: Mapping[str, Sequence[Failure]], issues: Sequence[Issue]) -> dict[str, JoinResult]:
    """Find the issues for every problem. A problem is the failures of one cause."""
    if not problems or not issues:
        return dict.fromkeys(problems, JoinResult())
    terms = {key: failure_terms(failures) for key, failures in problems.items()}
    index = IssueIndex(issues, frozenset().union(*(each.keys() for each in terms.values())))
    leaves = Counter(leaf for leaf, _ in {(n.leaf, n.owners) for each in terms.values() for n in each.names})
    shared = {leaf for leaf, count in leaves.items() if count > 1}
    links = {key: _stated(each, shared, index) for key, each in terms.items()}
    scores = {key: description_scores(each, index) for key, each in terms.items()}
    for key, scored in _described(scores, links, index).items():
        words = clip_line(", ".join(scored.shared), _LONGEST_QUOTE)
        links[key].append(Link(scored.number, f"describes the failure ({words})"))
    return {key: JoinResult(tuple(links[key]), _possibly(scores[key], links[key])) for key in problems}


def _stated(terms: FailureTerms, shared: set[str], index: IssueIndex) -> list[Link]:
    """List the issues that name the test or quote its error."""
    named = [issue_text.issue.number for issue_text in issues_naming(terms.names, shared, index)]
    return [Link(number, "names the test", names_test=True) for number in named] + [
        Link(number, f"quotes the error ({clip_line(error, _LONGEST_QUOTE)})")
        for number, error in sorted(issues_quoting(terms, index).items())
        if number not in named and not (terms.names and is_about_a_test(index.texts[number]))
    ]


def _described(
    scores: Mapping[str, list[DescriptionScore]], links: Mapping[str, list[Link]], index: IssueIndex
) -> dict[str, DescriptionScore]:
    """Pair a problem with an issue where each is the other's one clear match."""
    taken = {link.number for stated in links.values() for link in stated}
    contenders = {
        key: [x for x in found if not (x.ruled_out or x.number in taken or is_about_a_test(index.texts[x.number]))]
        for key, found in scores.items()
    }
    candidates = {key: [x for x in found if x.describes] for key, found in contenders.items()}
    scores_by_issue: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for key, found in candidates.items():
        for scored in found:
            scores_by_issue[scored.number][key] = scored.score
    pairs = {}
    for key, found in candidates.items():
        if found and found[0] is contenders[key][0] and not links[key]:
            best = found[0]
            # One that says only part of what the test does must also stand clear of issues that are merely near.
            rivals = [x.score for x in (found if best.covers_essentials else contenders[key])[1:]]
            rivals += [score for other, score in scores_by_issue[best.number].items() if other != key]
            if best.score >= _CLEAR_LEAD * max(rivals, default=0):
                pairs[key] = best
    return pairs


def _possibly(scores: Sequence[DescriptionScore], links: Sequence[Link]) -> tuple[int, ...]:
    joined = {link.number for link in links}
    return tuple(x.number for x in scores if x.score >= _READS_ALIKE and x.number not in joined)[:_MOST_POSSIBLE]
