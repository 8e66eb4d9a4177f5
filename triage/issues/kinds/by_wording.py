"""Guess an issue's kind from its text."""

import re
from itertools import pairwise, takewhile

from state.models.issue import Kind
from triage.issues.kinds.by_label import kind_named
from triage.issues.kinds.phrases import BODY, REQUEST_VERBS, TITLE
from triage.issues.words import word_set

_LONGEST_TITLE, _LONGEST_BODY = 300, 2000
_TAGGED, _DECLARED, _ASKS, _STATES = 8, 5, 4, 2
_WORDS_PER_CHANCE_MATCH = 50
_SIGNS: dict[Kind | None, int] = {"bug": 1, "feature": -1}
_TAG = re.compile(r"\[([^\]]{1,30})\]|\(([^)]{1,20})\)$|^([^:(]{1,25})(?:\([\w -]+\))?!?(?::| -) ")
_AREAS = re.compile(r"(?:\W*\[[^\]]*\]:?|\W*+[\w./()-]++(?: [\w./-]++)? ?: |[A-Z]+-\d+\.)*")
_TYPE_FIELD = re.compile(
    r"^[#* -]*+(?:(?:issue )?(?:type|kind|category)(?: of \w+)?\b"
    r"|.{0,40}(?:feature.{1,20}bug|bug.{1,20}feature).{0,20}\?)"
    r"[*:\s]++(?:<b>)?([a-z][a-z /]{2,30})[*.]*(?:</b>)?\s*$",
    re.MULTILINE,
)
_CONTRACTIONS = (("\u2019", "'"), ("can't", "cannot"), ("n't", " not"), ("'d ", " would "))
_PUNCTUATION = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " "))
_CODE = re.compile(r"`[^`]*`|\b\w+(?:[_.]\w+)+|--[\w-]+")
_EXCEPTION = re.compile(r"[a-zA-Z](?:Error|Exception)\b")
_HOW_TO = re.compile(r"(?:how (?:to|do|does|can|should|would)|what(?: is|'s| are| does)|where (?:is|are|do|can))\b")
_DOUBT = re.compile(r"(?:is|are|does|do|which|what|why|where|how|can i|should i)\b(?! (?:there|it possible)\b).*\?$")
_VERB_OF_FACT = re.compile(r"[a-z]+[^suia]s")
_FOLLOWS_A_NOUN = word_set("for of")
_OBJECT_FOLLOWS = word_set("a an the all every its my no only empty last first")
_FINITE_VERBS = word_set("fails crashes hangs breaks causes throws raises ignores is are does cannot")
_OPENS_A_CLAUSE = word_set("when if that which so where while unless whether because as since why what how until")


def kind_by_wording(title: str, body: str) -> Kind:
    title, body = title[:_LONGEST_TITLE].strip(), body[:_LONGEST_BODY].lower()
    tags = {"bug" if tag.lower() == "fix" else kind_named(tag) for tag in map("".join, _TAG.findall(title))}
    declared = kind_named(answer[1]) if (answer := _TYPE_FIELD.search(body)) else None
    subject = _AREAS.sub("", title, count=1).strip().lower() or title.lower()
    in_title = _title_points(subject) + _ASKS * bool(_EXCEPTION.search(title))
    in_body = _body_points(_words(body))
    stated = _TAGGED * sum(_SIGNS.get(tag, 0) for tag in tags) + _DECLARED * _SIGNS.get(declared, 0)
    asks = declared == "question" or _HOW_TO.match(subject) or _DOUBT.match(subject)
    if "question" in tags or (asks and not stated and in_title < _ASKS and abs(in_body) < _DECLARED):
        return "question"
    return "bug" if stated + in_title + in_body > 0 else "feature"


def _body_points(words: list[str]) -> int:
    # Any long text meets a few of a bug's phrases, which are everyday words.
    return BODY.points(words) - min(len(words) // _WORDS_PER_CHANCE_MATCH, 2)


def _title_points(subject: str) -> int:
    words = _words(_CODE.sub(" code ", subject))
    if not words:
        return 0
    points = TITLE.points(words)
    if words[0] in REQUEST_VERBS and not _is_a_noun(words):
        return min(points, _STATES) - _ASKS
    return points + _STATES * _states_a_fact(words)


def _is_a_noun(words: list[str]) -> bool:
    """Tell whether the first word is a noun, as in "Export fails" or "Update button does nothing"."""
    main_clause = list(takewhile(lambda word: word not in _OPENS_A_CLAUSE, words))
    failed = main_clause[-1:] in (["failed"], ["broken"]) or main_clause[2:3] == ["not"]
    return failed or words[1:2] == ["of"] or not _FINITE_VERBS.isdisjoint(main_clause)


def _states_a_fact(words: list[str]) -> bool:
    """Tell whether a title says what something does ("slugify leaves a hyphen"), as bug reports do."""
    if "should" in words:
        return False
    early = pairwise(words[1:4])
    return any(_VERB_OF_FACT.fullmatch(word) and after not in _FOLLOWS_A_NOUN for word, after in early) or any(
        word.endswith("s") and after in _OBJECT_FOLLOWS for word, after in pairwise(words[1:])
    )


def _words(text: str) -> list[str]:
    for short, full in _CONTRACTIONS:
        text = text.replace(short, full)
    return text.translate(_PUNCTUATION).split()
