"""Find the cues to an issue's kind in its title and body. Each cue has a name."""

import re
from itertools import pairwise, takewhile
from string import punctuation

from triage.issues.kinds.body_parts import prose_and_template
from triage.issues.kinds.by_label import kind_named
from triage.issues.kinds.pasted_output import has_error_line, has_trace, is_mostly_pasted
from triage.issues.kinds.phrases import PROSE, REQUEST_VERBS, TEMPLATE, TITLE
from triage.issues.words import word_set

_LONGEST_TITLE, _LONGEST_START, _LONGEST_END, _LONGEST_PREFACE = 300, 2500, 1500, 300
_TAG = re.compile(r"\[([^\]]{1,30})\]|\(([^)]{1,20})\)$|^([^:(]{1,25})(?:\([\w -]+\))?!?(?::| -) ")
_AREAS = re.compile(r"(?:\W*\[[^\]]*\]:?|\W*+[\w./()-]++(?: [\w./-]++)? ?: |[A-Z]+-\d+\.)*")
_TYPE_FIELD = re.compile(
    r"\n[#* -]*+(?:(?:issue )?(?:type|kind|category)(?: of \w+)?\b"
    r"|(?=.*\?).{0,40}(?:feature.{1,20}bug|bug.{1,20}feature).{0,20}\?)"
    r"[*:\s]++(?:<b>)?([a-z][a-z /]{2,30})[*.]*(?:</b>)?\s*$",
    re.MULTILINE,
)
_CONTRACTIONS = (("\u2019", "'"), ("can't", "cannot"), ("n't", " not"), ("'d ", " would "))
_SEPARATORS = punctuation.replace("_", "").encode()  # The words in test_new_feature are not the author's.
_PUNCTUATION = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))  # Bytes translate faster than non-ASCII text.
_CODE = re.compile(r"`[^`]*`|\b\w+(?:[_.]\w+)+|--[\w-]+")
_EXCEPTION = re.compile(r"E(?<=[a-zA-Z]E)(?:rror|xception)\b")
_HOW_TO = re.compile(r"(?:how (?:to|do|does|can|should|would)|what(?: is|'s| are| does)|where (?:is|are|do|can))\b")
_DOUBT = re.compile(r"(?:is|are|does|do|which|what|why|where|how|can i|should i)\b(?! (?:there|it possible)\b).*\?$")
_VERB_OF_FACT = re.compile(r"[a-z]+[^suia]s")
_FOLLOWS_A_NOUN = word_set("for of")
_OBJECT_FOLLOWS = word_set("a an the all every its my no only empty last first")
_FINITE_VERBS = word_set("fails crashes hangs breaks causes throws raises ignores is are does cannot")
_OPENS_A_CLAUSE = word_set("when if that which so where while unless whether because as since why what how until")
_STEPS = re.compile(r"\n ?1[.)] .*+\s++2[.)] ")
# "Retry when the upload fails" names a failure, but does not report one.
_ONLY_IN_A_STATEMENT = word_set("""
    title_failure title_wrong_result title_error title_denial title_circumstance title_statement title_consequence
    title_observation title_missing title_edge_case
""")


def title_cues(title: str) -> set[str]:
    """Name the cues in a title: its tags, its phrases, and whether it asks, orders or states."""
    title = title[:_LONGEST_TITLE].strip()
    tags = {"bug" if tag.lower() == "fix" else kind_named(tag) for tag in map("".join, _TAG.findall(title))}
    subject = _AREAS.sub("", title, count=1).strip().lower() or title.lower()
    words = _words(_CODE.sub(" code ", subject).replace("could not", "cannot").replace("couldn't", "cannot"))
    cues = TITLE.found_in(words) | {f"tagged_{tag}" for tag in tags if tag}
    if areas := title.lower().removesuffix(subject):  # "Flaky test: cart" is no area.
        cues |= TITLE.found_in(_words(areas)) & {"title_failure"}
    cues |= _present(
        title_exception=_EXCEPTION.search(title), title_asks=_HOW_TO.match(subject) or _DOUBT.match(subject)
    )
    if words and words[0] in REQUEST_VERBS and not _is_a_noun(words):
        return cues - _ONLY_IN_A_STATEMENT | {"title_imperative"}
    return cues | _present(title_fact=_states_a_fact(words))


def body_cues(body: str) -> set[str]:
    """Name the cues in a body's prose, template and pasted output."""
    # A log's failure is usually at its end.
    ends = f"\n{body[:_LONGEST_START]}{body[_LONGEST_START:][-_LONGEST_END:]}".lower()
    prose, template = prose_and_template(ends[:_LONGEST_START])
    pasted, trace, error_line = is_mostly_pasted(ends), has_trace(ends), has_error_line(ends)
    if pasted and "```" not in ends:
        prose = prose[:_LONGEST_PREFACE]  # With no fence to go by, only the opening can be the author's.
    cues = PROSE.found_in(_words(prose))
    if template.strip():
        cues |= TEMPLATE.found_in(_words(template))
    if (answer := _TYPE_FIELD.search(ends, 0, _LONGEST_START)) and (declared := kind_named(answer[1])):
        cues.add(f"declared_{declared}")
    return cues | _present(
        trace=trace,
        error_line=error_line,
        mostly_pasted=pasted,
        mostly_failing_log=pasted and (trace or error_line),
        numbered_steps=_STEPS.search(prose),
        screenshot="![" in prose or "<img" in prose,
    )


def _present(**cues: object) -> set[str]:
    return {name for name, found in cues.items() if found}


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
    return text.encode(errors="replace").translate(_PUNCTUATION).decode().split()
