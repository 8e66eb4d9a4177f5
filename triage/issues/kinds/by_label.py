"""Read an issue's kind from its type or labels."""

import re
from functools import lru_cache

from state.config.project import KindLabels, matches_any
from state.models.issue import Issue, Kind
from triage.issues.words import split_identifier, word_set

_KINDS: tuple[Kind, ...] = ("bug", "feature", "question")
_NAMES: dict[Kind, frozenset[str]] = {
    "bug": word_set("bug bugs bugfix defect regression crash ice \U0001f41b \U0001f41e"),
    "feature": word_set("feature features feat enhancement enhancements improvement proposal suggestion idea rfc"),
    "question": word_set("question questions"),
}
# These name a kind only as the whole label: "windows support" is an area.
_WHOLE_NAMES: dict[str, Kind] = {
    "support": "question",
    "usage": "question",
    "story": "feature",
    "epic": "feature",
    "wishlist": "feature",
    "\u2728": "feature",
}
_PREFIXES = word_set("c t i type kind category issue is request")
_DENIALS = word_set("not non no isn cannot cant invalid")
_AREA = re.compile(r"\W*(?:a|area|component|comp|module|team|topic|scope|platform) ?[-:/]", re.IGNORECASE)
_FEATURE_AS_AREA = re.compile(r"features?(?: ?[:/] ?(?!request)\w|[- _](?:flag|gate|toggle|freeze))", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+|[\U0001f41b\U0001f41e\u2728]")


def kind_by_label(issue: Issue, labels: KindLabels) -> Kind | None:
    for names in ((issue.type,) if issue.type else (), issue.labels):
        for kind in _KINDS:
            if matches_any(getattr(labels, kind), *names):
                return kind
    if issue.type and (named := kind_named(issue.type)):
        return named
    found = set(map(kind_named, issue.labels))
    return next((kind for kind in _KINDS if kind in found), None)


@lru_cache(maxsize=1 << 12)
def kind_named(name: str) -> Kind | None:
    """Return the kind that a label, a type or a tag in a title stands for, however it is spelled."""
    words = [part for word in _WORD.findall(name) for part in split_identifier(word) or [word]]
    if _DENIALS.intersection(words) or _AREA.match(name) or _FEATURE_AS_AREA.match(name):
        return None
    named = (kind for kind in _KINDS if _NAMES[kind].intersection(words))
    return next(named, _WHOLE_NAMES.get(" ".join(word for word in words if word not in _PREFIXES)))
