"""Weigh the three kinds of evidence, and settle rival claims."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining.by_description import Likeness, likenesses
from triage.issues.joining.by_error_text import quoting
from triage.issues.joining.by_test_name import is_about_a_test, naming
from triage.issues.joining.clues import Clues, gather
from triage.issues.joining.match import Link, Match
from triage.issues.joining.tracker import Tracker

_CLEAR_LEAD = 1.25  # The best must score this many times the next.
_READS_ALIKE = 1.5
_MOST_POSSIBLE = 3
_LONGEST_QUOTE = 80


def match_issues(problems: Mapping[str, Sequence[Failure]], issues: Sequence[Issue]) -> dict[str, Match]:
    """A match for every problem. A problem is the failures of one cause."""
    if not problems or not issues:
        return dict.fromkeys(problems, Match())
    clues = {key: gather(failures) for key, failures in problems.items()}
    tracker = Tracker(issues, frozenset().union(*(each.keys() for each in clues.values())))
    leaves = Counter(leaf for leaf, _ in {(n.leaf, n.owners) for each in clues.values() for n in each.names})
    shared = {leaf for leaf, count in leaves.items() if count > 1}
    links = {key: _stated(each, shared, tracker) for key, each in clues.items()}
    alike = {key: likenesses(each, tracker) for key, each in clues.items()}
    for key, likeness in _described(alike, links, tracker).items():
        links[key].append(Link(likeness.number, f"describes the failure ({_short(', '.join(likeness.shared))})"))
    return {key: Match(tuple(links[key]), _possibly(alike[key], links[key])) for key in problems}


def _stated(clues: Clues, shared: set[str], tracker: Tracker) -> list[Link]:
    """The issues that name the test or quote its error."""
    named = [report.issue.number for report in naming(clues.names, shared, tracker)]
    return [Link(number, "names the test", names_test=True) for number in named] + [
        Link(number, f"quotes the error ({_short(error)})")
        for number, error in sorted(quoting(clues, tracker).items())
        if number not in named and not (clues.names and is_about_a_test(tracker.reports[number]))
    ]


def _described(
    alike: Mapping[str, list[Likeness]], links: Mapping[str, list[Link]], tracker: Tracker
) -> dict[str, Likeness]:
    """The pairs in which the problem and the issue are each other's one clear match."""
    taken = {link.number for stated in links.values() for link in stated}
    contenders = {
        key: [x for x in found if not (x.ruled_out or x.number in taken or is_about_a_test(tracker.reports[x.number]))]
        for key, found in alike.items()
    }
    candidates = {key: [x for x in found if x.describes] for key, found in contenders.items()}
    suitors: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for key, found in candidates.items():
        for likeness in found:
            suitors[likeness.number][key] = likeness.score
    pairs = {}
    for key, found in candidates.items():
        if found and found[0] is contenders[key][0] and not links[key]:
            best = found[0]
            # One that says only part of what the test does must also stand clear of issues that are merely near.
            rivals = [x.score for x in (found if best.says_it_all else contenders[key])[1:]]
            rivals += [score for other, score in suitors[best.number].items() if other != key]
            if best.score >= _CLEAR_LEAD * max(rivals, default=0):
                pairs[key] = best
    return pairs


def _possibly(alike: Sequence[Likeness], links: Sequence[Link]) -> tuple[int, ...]:
    joined = {link.number for link in links}
    return tuple(x.number for x in alike if x.score >= _READS_ALIKE and x.number not in joined)[:_MOST_POSSIBLE]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."
