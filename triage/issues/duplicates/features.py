"""Turn an issue's text into weighted features."""

import re
from array import array
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from triage.issues.duplicates.tf_idf import WeightedFeatures
from triage.issues.words import split_identifier, symbol_key, token_terms, tokens

_LONGEST_TEXT = 6000
_IN_TITLE = 2  # As much as any number of mentions in the body.
_MARKUP = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\s]{0,500}\)|<img [^>\n]{0,500}>|```\w*|\{(?:code|noformat|quote)[^}\n]{0,40}\}"
    r"|0x[0-9a-f]+|https?://(?:www\.)?(?:github\.com)?"
)
# Places in the source, versions and ids such as CVE-2020-1234, which mean little once taken apart.
_WHOLE = re.compile(r"(?<![\w-])(?:[\w-]++\.[a-z]{1,5}:\d+|\d++(?:\.\d++)+|[A-Z]{2,}+-\d[\d-]*)")


@dataclass(frozen=True)
class IssueFeatures:
    words: WeightedFeatures[str]
    phrases: WeightedFeatures[int]
    """Neighbouring words, which is how a quoted error or a stack is recognised. As hashes, since there are millions."""
    title: WeightedFeatures[str]


def features_of(title: str, body: str) -> IssueFeatures:
    title_words, title_phrases = _read(title)
    body_words, body_phrases = _read(body)
    # Repeats soon stop counting, or a pasted log would outweigh the report.
    words = {word: 2 * count / (count + 1) for word, count in body_words.items()}
    phrases = dict.fromkeys(body_phrases, 1.0)
    for word in title_words:
        words[word] = words.get(word, 0) + _IN_TITLE
    for phrase in title_phrases:
        phrases[phrase] = phrases.get(phrase, 0) + 1
    return IssueFeatures(
        (tuple(words), array("d", words.values())),
        (array("q", phrases), array("d", phrases.values())),
        (tuple(title_words), [1.0] * len(title_words)),
    )


def _read(text: str) -> tuple[Counter[str], dict[int, None]]:
    text = _MARKUP.sub(" ", text[:_LONGEST_TEXT])
    written = tokens(text)
    words = Counter(chain(chain.from_iterable(map(_token_words, written)), _WHOLE.findall(text)))
    return words, dict.fromkeys(map(hash, pairwise(chain.from_iterable(map(_token_stems, written)))))


@lru_cache(maxsize=1 << 15)
def _token_stems(token: str) -> tuple[str, ...]:
    is_hash = sum(map(str.isdigit, split_identifier(token))) > 2
    return () if is_hash else token_terms(token)


@lru_cache(maxsize=1 << 15)
def _token_words(token: str) -> tuple[str, ...]:
    """Return the stems of an identifier, and the identifier as a whole."""
    if not (whole := symbol_key(token)):
        return _token_stems(token)
    return (*(stem for stem in _token_stems(token) if not stem.isdigit()), whole)
