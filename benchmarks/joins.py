"""Score joins on one tracker after another, each held out: `python benchmarks/joins.py CORPUS`.

The rule for prose has one number: how many words a title must share. It is chosen on all trackers but one, and scored
on that one. The rule's shape is not chosen here, so nothing is held out from that.

The corpus is a folder with a `score.py`, whose cases these are: one failure as a JUnit report, and its tracker, which
may lack the right issue. "Right" is of the joins made, and "made" is of those possible.
"""

import io
import runpy
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from triage.issues.joining import JoinResult
from triage.issues.joining.by_description import FEWEST_TITLE_WORDS
from triage.issues.joining.failure_terms import failure_terms
from triage.issues.joining.join import index_for, match_in_index
from triage.readers import read
from triage.sources.payloads import issue_from

WORD_COUNTS = (3, 4, 5)  # With fewer, near misses in `prose_cases.py` join.
TARGET = 0.9


@dataclass(frozen=True)
class Case:
    right_issue: int | None
    result: JoinResult

    @property
    def joined(self) -> list[int]:
        return [link.number for link in self.result.joined]

    @property
    def is_prose(self) -> bool:
        """Whether no issue was joined for naming the test or quoting its error."""
        return all(link.why.startswith("describes") for link in self.result.joined)


CasesByWords = Mapping[int, list[Case]]


def run_trackers(corpus: Path) -> dict[str, CasesByWords]:
    """Match each failure alone against its tracker, under every word count."""
    scorer = runpy.run_path(str(corpus / "score.py"))
    links = defaultdict(list)
    for link in scorer["rows"](corpus / "issues" / "links.jsonl.gz"):
        links[link["project"]].append(link)
    trackers: dict[str, CasesByWords] = {}
    for name, own in sorted(links.items()):
        # The scorer withholds `type`.
        rows = [row | {"type": None} for row in scorer["rows"](corpus / "issues" / f"{name}.jsonl.gz")]
        problems = [failure_terms(read(io.BytesIO(scorer["junit"](link["failure"]))).failures) for link in own]
        index = index_for(problems, [issue_from(row, row["number"], from_file=True) for row in rows])
        trackers[name] = {
            words: [
                Case(link["issue"], match_in_index({name: terms}, index, words)[name])
                for link, terms in zip(own, problems, strict=True)
            ]
            for words in WORD_COUNTS
        }
    return trackers


def precision(cases: Iterable[Case]) -> list[bool]:
    return [number == case.right_issue for case in cases for number in case.joined]


def recall(cases: Iterable[Case]) -> list[bool]:
    return [case.right_issue in case.joined for case in cases if case.right_issue is not None]


def chosen_words(trackers: list[CasesByWords]) -> int:
    """Return the smallest word count at which joins on prose meet the target, or else the largest."""
    for words in WORD_COUNTS:
        marks = precision(case for tracker in trackers for case in tracker[words] if case.is_prose)
        if sum(marks) >= TARGET * len(marks):
            return words
    return WORD_COUNTS[-1]


def share(marks: list[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} ({sum(marks) / len(marks):.0%})" if marks else "0/0"


def row(name: str, words: object, cases: list[Case]) -> str:
    prose = [case for case in cases if case.is_prose]
    shares = map(share, [precision(prose), recall(prose), precision(cases), recall(cases)])
    return f"| {name} | {words} | {' | '.join(shares)} |"


def main(corpus: Path) -> None:
    trackers = run_trackers(corpus)
    print("| Held out | Words | Prose: right | Prose: made | All: right | All: made |\n|---|---|---|---|---|---|")
    held_out: list[Case] = []
    for name, cases in trackers.items():
        words = chosen_words([other for other_name, other in trackers.items() if other_name != name])
        held_out += cases[words]
        print(row(name, words, cases[words]))
    print(row("Each in turn", "", held_out))
    for words in WORD_COUNTS:
        print(row("None", words, [case for cases in trackers.values() for case in cases[words]]))
    missed = [case for case in held_out if case.right_issue not in (None, *case.joined)]
    suggested = share([case.right_issue in case.result.possibly_same for case in missed])
    needless = share([bool(case.result.possibly_same) for case in held_out if case.right_issue is None])
    print(f'\n"Possibly the same" holds the right issue in {suggested} of missed joins.')
    print(f"It lists some issue in {needless} of the cases that have no right one.")
    print(f"All trackers together choose {chosen_words(list(trackers.values()))}; ours is {FEWEST_TITLE_WORDS}.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "score.py").is_file():
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
