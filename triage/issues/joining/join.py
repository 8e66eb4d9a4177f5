"""Join problems with issues by test name, error text or description, and choose among rivals."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining.by_description import FEWEST_TITLE_WORDS, describes, shared_words
from triage.issues.joining.by_error_text import issues_quoting
from triage.issues.joining.by_test_name import is_about_a_test, issues_naming
from triage.issues.joining.contradictions import contradicts
from triage.issues.joining.failure_terms import FailureTerms, failure_terms
from triage.issues.joining.issue_index import IssueIndex
from triage.issues.joining.ranking import RankedIssue, ranked_issues
from triage.readers.text import clip_line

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
    return match_in_index(terms, index_for(terms.values(), issues), FEWEST_TITLE_WORDS)


def index_for(problems: Iterable[FailureTerms], issues: Sequence[Issue]) -> IssueIndex:
    return IssueIndex(issues, frozenset().union(*(terms.keys() for terms in problems)))


def match_in_index(problems: Mapping[str, FailureTerms], index: IssueIndex, title_words: int) -> dict[str, JoinResult]:
    leaves = Counter(leaf for leaf, _ in {(n.leaf, n.owners) for terms in problems.values() for n in terms.names})
    shared = {leaf for leaf, count in leaves.items() if count > 1}
    links: dict[str, list[Link]] = {}
    rankings: dict[str, list[RankedIssue]] = {}
    for key, terms in problems.items():
        named = [text.issue.number for text in issues_naming(terms.names, shared, index)]
        quotes = issues_quoting(terms, index)
        rankings[key] = ranked_issues(terms, quotes, index)
        links[key] = [Link(number, "names the test", names_test=True) for number in named] + [
            Link(number, f"quotes the error ({clip_line(quotes[number], _LONGEST_QUOTE)})")
            for number in _best_quoters(terms, rankings[key], quotes, named, index)
        ]
    taken = {link.number for stated in links.values() for link in stated}
    described = {
        key: [
            ranked.number
            for ranked in rankings[key]
            if ranked.number not in taken and describes(index.texts[ranked.number], terms, title_words)
        ]
        for key, terms in problems.items()
        if not links[key]
    }
    problems_described = Counter(number for numbers in described.values() for number in numbers)
    for key, numbers in described.items():
        if len(numbers) == 1 and problems_described[numbers[0]] == 1:
            words = clip_line(", ".join(shared_words(index.texts[numbers[0]], problems[key])), _LONGEST_QUOTE)
            links[key].append(Link(numbers[0], f"describes the failure ({words})"))
    return {
        key: JoinResult(tuple(links[key]), _possibly(described.get(key, ()), rankings[key], links[key]))
        for key in problems
    }


def _best_quoters(
    terms: FailureTerms,
    ranking: Sequence[RankedIssue],
    quoters: Collection[int],
    named: Collection[int],
    index: IssueIndex,
) -> list[int]:
    """List the issues that quote the error, unless another ranks higher: one error can have several causes."""
    if not quoters:
        return []
    rivals = [
        ranked
        for ranked in ranking
        if ranked.number not in named and not (terms.names and is_about_a_test(index.texts[ranked.number]))
    ]
    best = next(
        (r.score for r in rivals if r.number in quoters or not contradicts(index.texts[r.number].issue, terms)), 0
    )
    return [ranked.number for ranked in rivals if ranked.number in quoters and ranked.score == best]


def _possibly(described: Sequence[int], ranking: Sequence[RankedIssue], links: Sequence[Link]) -> tuple[int, ...]:
    joined = {link.number for link in links}
    alike = dict.fromkeys([*described, *(ranked.number for ranked in ranking if ranked.reads_alike)])
    return tuple(number for number in alike if number not in joined)[:_MOST_POSSIBLE]
