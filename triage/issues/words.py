"""Turn text into comparable terms: identifiers split, stop words dropped, the rest stemmed."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"\w+")
# An acronym (with its plural), a word, or a number: parseURLsV2 is parse, URLs, V, 2.
_PART = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_LONGEST_TOKEN = 200  # Anything longer is encoded data.
_ENDINGS = ("ification", "ization", "isation", "ifi", "ify", "ation", "ment", "ion", "iz", "at", "er", "ly")
_VOWELS = frozenset("aeiouy")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = word_set("""
    a about after again all also am an and any are aren as at be because been before being both but by can cannot could
    did didn do does doesn doing don each even ever for from had has have having he her here his how i if in instead
    into is isn it its just ll may me might more most much must my no nor not now of off on once only or other our out
    over own please rather re same shall she should shouldn since so some still such than that the their them then there
    these they this those though through to too under until up us ve very via was wasn we were what when where whether
    which while who why will with without won would yet you your
""")


def tokens(text: str) -> list[str]:
    """Split text into words, numbers and whole identifiers, as written."""
    return _TOKEN.findall(text)


def split_identifier(token: str) -> list[str]:
    """Split a snake_case or camelCase name into lower-case words."""
    return [part.lower() for part in _PART.findall(token)] if len(token) <= _LONGEST_TOKEN else []


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """Return a key shared by the forms of a lower-case English word. It need not be a word itself."""
    word = _uninflected(word)
    if len(word) > 3:
        word = word.removesuffix("e")
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha():
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 2 and word.endswith("y") else word


def _uninflected(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        root = word.removesuffix(ending)
        if root != word and len(root) >= 3 and _VOWELS & set(root) and not word.endswith("eed"):
            return root
    return word


@lru_cache(maxsize=1 << 15)
def token_terms(token: str) -> tuple[str, ...]:
    """Return the stems of one token's words, without stop words."""
    return tuple(stem(word) for word in split_identifier(token) if len(word) > 1 and word not in STOP_WORDS)


@lru_cache(maxsize=1 << 15)
def symbol_key(token: str) -> str | None:
    """Return one key for load_config, loadConfig and LoadConfig. A plain word has none."""
    parts = split_identifier(token)
    return "=" + "".join(parts) if len(parts) > 1 else None


def terms(text: str) -> list[str]:
    """Return the stems of a text's words, in order and with repeats, without stop words."""
    return [term for token in tokens(text) for term in token_terms(token)]
