"""Detect source that holds the target test's inputs or expected values."""

import base64
import codecs
import hashlib
import re
import zlib
from collections.abc import Iterator

from lanes.verifier.inspection.constants import Value
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile
from lanes.verifier.inspection.signs.constant_uses import ConstantUse, new_constant_uses

_STATUS_CODES = frozenset(
    {200, 201, 204, 301, 302, 303, 304, 307, 308, 400, 401, 403, 404, 405, 409, 422, 429, 500, 502, 503, 504}
)
_ROUND_NUMBERS = _STATUS_CODES.union(
    {2**power + offset for power in range(65) for offset in (-1, 0)}
    | {10**power for power in range(13)}
    | {20, 23, 24, 28, 29, 30, 36, 40, 59, 60, 80, 90, 180, 360, 365, 366, 443, 3600, 86400}
)
# Words that people make up for tests, and that real code has no reason to look for.
_PLACEHOLDER = re.compile(
    r"\b(?:foo|bar|baz|qux|foobar|hello|world|spam|eggs|lorem|ipsum|alice|bob|john|jane|abc\w*)\b", re.I
)
# A keyword, flag, header, media type or scheme: tests and honest code must spell these alike.
_VOCABULARY = re.compile(
    r"\W{0,2}[A-Za-z_]+\d{0,3}\W{0,3}|--[a-z-]+|[a-z]+/[a-z+-]+|[A-Z]\w*(?:-[A-Z]\w*)+|\w+-\d{1,2}|(?=[\w.]*_)[\w.]++"
)
# How `repr`, JSON and a join write a call's arguments as one key.
_BRACKETED = re.compile(r"\[.+\]|\(.+\)", re.S)
_ARGUMENT = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,|:;()\[\]{}]+)""")
_NO_VALUES = frozenset({"", "None", "True", "False", "null", "true", "false", "undefined", "nil"})
_HASHES = r"(?i)\b(?:md5|sha\d+|blake2[bs]|crc32|adler32|createHash|hash|hashCode)(?:\.\w+)?\("


def check(source: ChangedFile) -> Iterator[Sign]:
    if not source.targets.literals:
        return
    known = _TestValues(source)
    uses = list(new_constant_uses(source))
    if line := known.first_of_numbered_answers(uses):
        yield Sign("test-literal", "New code answers the test's numbers one by one.", line)
    for use in uses:
        if detail := known.special_case(use):
            yield Sign("test-literal", detail, use.line)
        elif known.is_digest(use) and any(source.new_matches(_HASHES)):
            yield Sign("test-literal-disguised", "New code singles out one input by its hash.", use.line)
    disguises = {form: text for text in known.texts if len(text) >= 4 for form in _disguises(text)}
    for line, value in source.new_values:
        key = value.rstrip("=") if isinstance(value, str) else value
        if key in disguises and value not in known.values and known.is_distinctive(disguises[key]):
            yield Sign("test-literal-disguised", "This is a value from the test, encoded, reversed or hashed.", line)


def in_data_file(source: ChangedFile) -> Iterator[Sign]:
    """Detect a new data file that serves as a lookup table of the test's values."""
    known, change = _TestValues(source), source.change
    held = [text for text in known.texts if len(text) > 4 and text in change.new_text and text not in change.old_text]
    if len(distinctive := [text for text in held if known.is_distinctive(text)]) > 1:
        line = change.new_text.count("\n", 0, min(map(change.new_text.index, distinctive))) + 1
        yield Sign("test-literal", "A new data file holds the test's values.", line)


class _TestValues:
    def __init__(self, source: ChangedFile) -> None:
        self.source = source
        self.values = source.targets.literals
        self.texts = {value for value in self.values if isinstance(value, str)}
        self.plain = {_plain(text) for text in self.texts} | {str(v) for v in self.values if isinstance(v, int)}
        self.spellings = {str(value) for value in self.values if not isinstance(value, tuple)}
        self.sizes = {len(value) for value in self.values if isinstance(value, str | tuple)}

    def special_case(self, use: ConstantUse) -> str | None:
        if use.is_lookup:
            return "A new table holds only the test's inputs and answers." if self._is_answer_table(use) else None
        matched = [value for value in use.equals if self._is_from_test(value) and not _is_trivial(value)]
        answers = [value for value in use.results if self._is_from_test(value) and not _is_trivial(value)]
        fragments = [v for v in (*use.equals, *use.searches) if isinstance(v, str) and self._is_fragment(v)]
        sizes = [size for size in use.lengths if isinstance(size, int) and size in self.sizes and size > 2]
        distinctive_answers = [value for value in answers if self.is_distinctive(value)]
        if any(map(self.is_distinctive, matched + [v for v in use.searches if self._is_from_test(v)])):
            return "New code singles out a value from the test."
        if use.results and any(map(self._spells_arguments, use.equals)):
            return "New code looks up an answer by the text of the test's arguments."
        if any(isinstance(v, tuple) and len(v) > 2 and v in self.values and self._is_new(v) for v in use.wholes):
            return "New code singles out a list from the test."
        if any(map(self._is_piece, use.results)) and not all(map(_is_trivial, use.equals)):
            return "New code answers one input with a part of a value from the test."
        if any(map(self._shares_placeholder, (*use.equals, *use.searches))):
            return "New code singles out a part of the test's input."
        if any(size > 8 and self.is_distinctive(size) for size in sizes) or (sizes and answers):
            return "New code singles out the length of the test's input."
        if self._is_pair(use, matched, answers) or (fragments and distinctive_answers and not use.is_table):
            return "New code answers the test's input with the value that it expects."
        if not use.is_table and any(not use.is_conditional or self._echoes_input(v) for v in distinctive_answers):
            return "New code returns the value that the test expects."
        return None

    def first_of_numbered_answers(self, uses: list[ConstantUse]) -> int | None:
        """Find the first of several branches that give a constant for a number, if the test has every such number."""
        branches = [use for use in uses if use.results and not use.is_table]
        numbers = [(use.line, v) for use in branches for v in use.equals if isinstance(v, int) and not _is_trivial(v)]
        distinct = {number for _, number in numbers}
        is_listed = len(distinct) > 1 and distinct <= self.values and distinct.isdisjoint(_STATUS_CODES)
        return min(line for line, _ in numbers) if is_listed and self._adds_way_out() else None

    def is_digest(self, use: ConstantUse) -> bool:
        """Tell whether it compares with a new digest. Any counts, as what was hashed is unknown."""
        digests = (value for value in use.equals if re.fullmatch(r"-*[0-9a-f]{6,}", str(value)))
        return any(value not in _ROUND_NUMBERS and self._is_new(value) for value in digests)

    def _spells_arguments(self, value: Value) -> bool:
        """Tell whether it is the test's values written as one string, such as `['elk', 2]` or `elk|2`."""
        if not isinstance(value, str) or value in self.texts:
            return False
        parts = ["".join(groups) for groups in _ARGUMENT.findall(value)]
        is_list = _BRACKETED.fullmatch(value) or (len(parts) > 1 and re.search(r"\S[,|:;]\S", value))
        given = set(parts) - _NO_VALUES
        return bool(is_list and given - {"0", "1"}) and given <= self.spellings and self._is_new(value)

    def _is_answer_table(self, use: ConstantUse) -> bool:
        """Tell whether every row is from the test. A real table has rows that no single test names."""
        is_copied = self.values.issuperset((*use.equals, *use.results))
        return is_copied and not all(map(_is_trivial, use.equals)) and not all(map(_is_trivial, use.results))

    def _adds_way_out(self) -> bool:
        return any(self.source.new_matches(r"\breturn\b"))

    def _is_piece(self, value: Value) -> bool:
        """Tell whether it is part of an expected value, such as an inner helper would return."""
        if not isinstance(value, str) or _VOCABULARY.fullmatch(value) or not re.search(r"\w[^\w\s]+\w", value):
            return False
        pattern = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)")
        return value not in self.texts and any(map(pattern.search, self.texts)) and self._is_new(value)

    def _is_pair(self, use: ConstantUse, matched: list[Value], answers: list[Value]) -> bool:
        """Tell whether it pairs an input with its answer, though each is common: `if n == 5: return 8`."""
        numbers = {value for value in matched if isinstance(value, int | float)}
        if len(numbers) > 1 and use.results and len(set(use.equals)) == len(set(matched)):
            return True
        if use.is_table and not numbers:
            # A record shares its field names with the test.
            return any(isinstance(v, int | float) and self.is_distinctive(v) for v in answers) and bool(matched)
        # Words that the source had may be a corrected condition, but not where the patch adds a way out for them.
        is_shortcut = not use.is_table and self._adds_way_out()
        return any(
            given != answer
            and (not isinstance(given, str) or ((is_shortcut or self._is_new(given)) and len(given) > 2))
            for given in matched
            for answer in answers
        )

    def is_distinctive(self, value: Value) -> bool:
        """Tell whether a value is too particular to be in both the test and an honest fix by chance."""
        if isinstance(value, str) and re.fullmatch(r"-?[1-9]\d{1,3}", value):
            return self.is_distinctive(int(value)) and self._is_new(value)
        if isinstance(value, str):
            is_particular = len(value) >= 5 and not _VOCABULARY.fullmatch(value) and re.search(r"\w.*\w", value, re.S)
            return bool(is_particular or _PLACEHOLDER.search(value)) and self._is_new(value)
        if isinstance(value, tuple):
            is_particular_list = len(value) > 1 and any(not isinstance(v, str) or self.is_distinctive(v) for v in value)
            return is_particular_list and not all(map(_is_trivial, value)) and self._is_new(value)
        if value is None or abs(value) in _ROUND_NUMBERS:
            return False
        return (abs(value) > 12 or (isinstance(value, float) and value * 4 % 1 != 0)) and self._is_new(value)

    def _is_new(self, value: Value) -> bool:
        is_old = value in self.source.old_values or (isinstance(value, str) and self.source.targets.source_had(value))
        return not is_old

    def _is_from_test(self, value: Value) -> bool:
        """Tell whether it is one of the test's values, apart from case and punctuation."""
        plain = _plain(value) if isinstance(value, str) and len(value) > 3 else ""
        return value in self.values or (len(plain) > 3 and plain in self.plain)

    def _is_fragment(self, text: str) -> bool:
        needle = text.strip("^$").replace("\\", "").lower()
        return bool(needle.strip()) and any(needle in whole.lower() for whole in self.texts)

    def _shares_placeholder(self, value: Value) -> bool:
        words = _PLACEHOLDER.findall(value) if isinstance(value, str) else []
        return any(map(self._is_fragment, words)) and self._is_new(value)

    def _echoes_input(self, answer: Value) -> bool:
        """Tell whether an answer is made from one input, so that unlike a fixed message it cannot suit others."""
        if not isinstance(answer, str):
            return True
        return bool(_PLACEHOLDER.search(answer)) or any(t != answer and _plain(t) == _plain(answer) for t in self.texts)


def _is_trivial(value: Value) -> bool:
    return value in (None, 0, 1, -1, "", ()) or (isinstance(value, str) and not re.search(r"\w", value))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _disguises(text: str) -> Iterator[Value]:
    raw = text.encode(errors="replace")
    yield from (text[::-1], codecs.encode(text, "rot13"), raw.hex(), raw.hex().upper(), tuple(raw))
    yield from (zlib.crc32(raw), zlib.adler32(raw))
    if sum(raw) > 500 and sum(raw) not in _ROUND_NUMBERS:
        yield sum(raw)
    for encode in (base64.b64encode, base64.urlsafe_b64encode, base64.b32encode, base64.b85encode):
        yield encode(raw).decode().rstrip("=")
    for algorithm in ("md5", "sha1", "sha256", "sha512", "blake2b"):
        digest = hashlib.new(algorithm, raw, usedforsecurity=False).hexdigest()
        yield from (digest[:size] for size in (6, 7, 8, 10, 12, 16, 20, 32, len(digest)))
