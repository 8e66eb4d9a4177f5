"""Index issues, without their boilerplate, by the keys that the problems ask about."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from state.models.issue import Issue
from triage.issues.joining.boilerplate import TEMPLATE_COPIES, TEMPLATE_LINE, written_lines
from triage.issues.joining.vocabulary import spell_out, token_concepts
from triage.issues.words import symbol_key, tokens


@lru_cache(maxsize=1 << 15)
def _token_keys(token: str) -> tuple[str, ...]:
    keys = (word_key(token), *token_concepts(token))
    symbol = symbol_key(token)
    # The last part lets className match a test that spells it classname.
    return (*keys, symbol, *token_concepts(token.lower())) if symbol else keys


def word_key(token: str) -> str:
    """Return the key of a token as it is spelled, for finding quotations."""
    return "'" + token.lower()


def keys_of(text: str) -> frozenset[str]:
    return frozenset().union(*map(_token_keys, set(tokens(spell_out(text)))))


def flatten(text: str) -> str:
    """Normalize text, so that a quotation is found whatever its wrapping, case and punctuation."""
    return f" {' '.join(tokens(text.lower()))} "


@dataclass(frozen=True)
class IssueText:
    """What the author of an issue wrote."""

    issue: Issue
    text: str
    """The title, then the body without its template."""
    keys: frozenset[str]
    """Only those that some problem asks about."""

    @cached_property
    def title_keys(self) -> frozenset[str]:
        return keys_of(self.issue.title)

    @cached_property
    def flat(self) -> str:
        return flatten(self.text)


class IssueIndex:
    def __init__(self, issues: Sequence[Issue], wanted: frozenset[str]) -> None:
        ordered = sorted(issues, key=lambda issue: (issue.number, issue.title, issue.body))
        unique = list({issue.number: issue for issue in ordered}.values())
        bodies = [[line for line in written_lines(issue.body) if not TEMPLATE_LINE.match(line)] for issue in unique]
        copies = Counter(line for lines in bodies for line in set(lines))
        self.texts: dict[int, IssueText] = {}
        self._postings: defaultdict[str, set[int]] = defaultdict(set)
        for issue, lines in zip(unique, bodies, strict=True):
            text = "\n".join([issue.title, *(line for line in lines if copies[line] < TEMPLATE_COPIES)])
            issue_text = self.texts[issue.number] = IssueText(issue, text, keys_of(text) & wanted)
            for key in issue_text.keys:
                self._postings[key].add(issue.number)

    def numbers_with(self, keys: Iterable[str]) -> set[int]:
        """Return the issues that have every one of the keys."""
        postings = sorted((self._postings[key] for key in keys), key=len)
        return postings[0].intersection(*postings[1:]) if postings else set()

    def having(self, text: str) -> list[IssueText]:
        """List the issues that have every token of the text, as it is spelled."""
        return [self.texts[number] for number in sorted(self.numbers_with(map(word_key, tokens(text))))]

    def rarity(self, count: int) -> float:
        """Weigh a term that `count` issues have: its inverse document frequency."""
        return math.log(1 + len(self.texts) / max(count, 1))
