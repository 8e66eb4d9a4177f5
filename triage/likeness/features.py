"""An issue's text as countable features."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain, pairwise

from triage.words import split_identifier, token_terms, tokens

_LONGEST_TEXT = 6000
_NOISE = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\s]*\)|<img [^>\n]{0,500}>|\{(?:code|noformat|quote)[^}\n]{0,40}\}|\b0x[0-9a-f]+|https?://"
)
_LOCATION = re.compile(r"(?<![\w-])[\w-]++\.[a-z]{1,5}:\d+")
_VERSION = re.compile(r"(?<![\w.])\d++(?:\.\d++)+|\b[A-Z]{2,}-\d[\d-]*")


@lru_cache(maxsize=1 << 17)
def _token_features(token: str) -> tuple[str, ...]:
    parts = split_identifier(token)
    words = tuple(term for term in token_terms(token) if not term.isdigit())
    if len(parts) > 4 and sum(map(str.isdigit, parts)) > 2:
        return (token,)
    return (*words, "=" + "".join(parts)) if len(parts) > 1 else token_terms(token)


def features(text: str) -> Counter[str]:
    text = _NOISE.sub(" ", text[:_LONGEST_TEXT])
    found = Counter(chain.from_iterable(map(_token_features, tokens(text))))
    found.update(_LOCATION.findall(text))
    found.update(_VERSION.findall(text))
    return found


def phrases(text: str) -> Counter[str]:
    words = chain.from_iterable(map(token_terms, tokens(_NOISE.sub(" ", text[:_LONGEST_TEXT]))))
    return Counter(map(" ".join, pairwise(words)))
