"""Learn a repository's style of commit subject from its recent commits, and write a subject in that style."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from posixpath import basename, dirname, splitext
from typing import Literal, NamedTuple

ChangeKind = Literal["fix", "style", "dependencies", "revert"]

_TYPES: dict[ChangeKind, tuple[str, ...]] = {
    "fix": ("fix", "bug", "bugfix"),
    "style": ("style", "sty", "lint", "chore", "maint", "mnt"),
    "dependencies": ("deps", "chore", "build", "maint", "mnt", "bld"),
    "revert": ("revert", "rev"),
}
"""For each kind of change, the types that fit, best first."""
_CODE_TYPES = {*_TYPES["fix"], "feat", "feature", "enh", "chore"}
"""Unlike `docs` or `test`, none of these can be the name of a part of the project."""
_ALL_TYPES = {
    *_CODE_TYPES, *(name for names in _TYPES.values() for name in names),
    "docs", "doc", "test", "tests", "tst", "ci", "perf", "refactor", "ref", "cln", "typ", "dep", "release", "rel",
}  # fmt: skip
_EMOJI: dict[ChangeKind, tuple[str, str]] = {
    "fix": ("🐛", ":bug:"),
    "style": ("🎨", ":art:"),
    "dependencies": ("⬆️", ":arrow_up:"),
    "revert": ("⏪️", ":rewind:"),
}
_PAST_TENSE = {"fix": "fixed", "update": "updated", "format": "formatted"}
_TICKET = r"(?:[A-Z][A-Z0-9]+-|gh-|bpo-|#)\d+"
_SUBJECT = re.compile(
    r"(?P<emoji>:\w+:|[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\u200d\u2190-\u2bff\U0001f000-\U0001faff]*)?\s*"
    rf"(?:\[{_TICKET}\]:?\s*|{_TICKET}[:.]\s+|\w+ {_TICKET} -- )*"
    r"(?:(?P<label>[\w./*-]+)(?:, ?[\w./*-]+)*(?:\((?P<scope>[^()]*)\))?!?:\s+"
    r"|\[(?P<bracketed>[\w ./-]+)\](?:\s*\[[^\[\]]*\])*:?\s+)?"
    rf"(?P<text>.*?)(?:\s*\({_TICKET}\))*"
)
_SAYS_NOTHING_OF_STYLE = re.compile(r'Revert "|Reapply "|Merge |(?:fixup|squash|amend)! |v?\d+\.\d+')
_NAMES_FROM_A_PATH: tuple[Callable[[str], str], ...] = (
    dirname,
    lambda path: basename(dirname(path)),
    lambda path: splitext(basename(path))[0],
    lambda path: path.partition("/")[0],
)


class PastCommit(NamedTuple):
    subject: str
    paths: tuple[str, ...] = ()


class _Parts(NamedTuple):
    """A subject taken apart, without its ticket numbers, and the files of its commit."""

    emoji: str
    label: str
    """What stands before a colon or in brackets: a type, or a part of the project."""
    is_bracketed: bool
    scope: str
    text: str
    paths: tuple[str, ...]

    @classmethod
    def of(cls, commit: PastCommit) -> "_Parts":
        found = _SUBJECT.fullmatch(" ".join(commit.subject[:300].split()))
        assert found is not None
        label, bracketed = found["label"] or "", found["bracketed"] or ""
        return cls(
            found["emoji"] or "", label or bracketed, bool(bracketed), found["scope"] or "", found["text"], commit.paths
        )


@dataclass(frozen=True)
class CommitStyle:
    """What most of the recent subjects do. With none to go by, a subject is a capitalised sentence with no stop."""

    form: Literal["plain", "type", "area"]
    """`type` is as in `fix(parser): text`, and `area` as in `net/http: text`."""
    emoji: Literal["none", "symbol", "code"]
    is_bracketed: bool
    is_lower_case: bool
    is_past_tense: bool
    has_full_stop: bool
    examples: tuple[_Parts, ...]

    @classmethod
    def of(cls, commits: Iterable[PastCommit]) -> "CommitStyle":
        # A subject that a script repeats counts once.
        distinct = {each.subject: each for each in commits if not _SAYS_NOTHING_OF_STYLE.match(each.subject)}
        every = [_Parts.of(commit) for commit in distinct.values()]
        has_label = _most(bool(each.label) for each in every)
        alike = [each for each in every if bool(each.label) == has_label]
        labels = [each.label.lower() for each in alike]
        has_types = _most(label in _ALL_TYPES for label in labels) and not _CODE_TYPES.isdisjoint(labels)
        emoji = [each.emoji for each in every if each.emoji]
        is_code = _most(each.startswith(":") for each in emoji)
        return cls(
            form="type" if has_types else "area" if has_label else "plain",
            emoji="none" if 2 * len(emoji) <= len(every) else "code" if is_code else "symbol",
            is_bracketed=_most(each.is_bracketed for each in alike),
            is_lower_case=_most(each.text[0].islower() for each in alike if each.text[:1].isalpha()),
            is_past_tense=_most(each.text.partition(" ")[0].endswith("ed") for each in alike),
            has_full_stop=_most(each.text.endswith(".") for each in alike),
            examples=tuple(alike),
        )

    def subject(self, text: str, kind: ChangeKind, paths: Sequence[str]) -> str:
        """Write an imperative sentence in this style, for a change to these files."""
        return self._with_prefix(self._sentence(self._without_prefix(text)), kind, paths)

    def revert(self, subject: str) -> str:
        """Write the subject of a revert. Git's own form is understood everywhere, so it is the default."""
        parts = _Parts.of(PastCommit(subject))
        if self.form == "type" and self._type_used_for("revert"):
            return self._with_prefix(self._sentence(parts.text), "revert", ())
        without_number = re.sub(r"(?:\s*\(#\d+\))+$", "", subject)
        return self._with_emoji(f'Revert "{without_number}"', "revert")

    def _without_prefix(self, text: str) -> str:
        """Drop an emoji, a ticket number, a type or an area that the author put first."""
        parts = _Parts.of(PastCommit(text))
        known = _ALL_TYPES | {each.label.lower() for each in self.examples}
        if parts.label and parts.label.lower() not in known and self.form != "area":
            return text
        return parts.text or text

    def _sentence(self, text: str) -> str:
        first, space, rest = text.removesuffix(".").partition(" ")
        # A name from the code, such as `parse_date` or `URL`, keeps its case.
        if first.isalpha() and first[1:].islower():
            first = _PAST_TENSE.get(first.lower(), first) if self.is_past_tense else first
            first = first.lower() if self.is_lower_case else first.capitalize()
        return f"{first}{space}{rest}{'.' if self.has_full_stop else ''}"

    def _with_prefix(self, sentence: str, kind: ChangeKind, paths: Sequence[str]) -> str:
        label = self._type(kind, paths) if self.form == "type" else self._area(paths) if self.form == "area" else ""
        prefix = (f"[{label}] " if self.is_bracketed else f"{label}: ") if label else ""
        return self._with_emoji(prefix + sentence, kind)

    def _with_emoji(self, subject: str, kind: ChangeKind) -> str:
        return subject if self.emoji == "none" else f"{_EMOJI[kind][self.emoji == 'code']} {subject}"

    def _type(self, kind: ChangeKind, paths: Sequence[str]) -> str:
        name = self._type_used_for(kind) or self._type_used_for("fix") or "fix"
        return f"{name}({scope})" if (scope := self._scope(paths)) else name

    def _scope(self, paths: Sequence[str]) -> str:
        """Choose among the scopes in use. A wrong one misleads a changelog, so in doubt there is none."""
        of_same_files = [each.scope for each in self.examples if not set(paths).isdisjoint(each.paths)]
        commonest = _commonest(of_same_files)
        if of_same_files.count(commonest) > max(1, len(of_same_files) / 2):
            return commonest
        names = [{splitext(part)[0] for part in path.split("/")} for path in paths]
        in_every_path = set.intersection(*names) if names else set()
        return _commonest(each.scope for each in self.examples if each.scope in in_every_path)

    def _type_used_for(self, kind: ChangeKind) -> str:
        """Return the best type that the repository uses, as it spells it."""
        spellings = (_commonest(e.label for e in self.examples if e.label.lower() == name) for name in _TYPES[kind])
        return next(filter(None, spellings), "")

    def _area(self, paths: Sequence[str]) -> str:
        """Name the area from the paths, if most commits do so, or else as earlier commits to these files did."""

        def matches(rule: Callable[[str], str]) -> int:
            return sum(each.label in map(rule, each.paths) for each in self.examples)

        rule = max(_NAMES_FROM_A_PATH, key=matches)
        from_paths = _commonest(filter(None, map(rule, paths))) if matches(rule) else ""
        if from_paths and 2 * matches(rule) > len(self.examples):
            return from_paths
        for place in (str, dirname):
            votes: Counter[str] = Counter()
            for each in self.examples:
                # Files at the root have no folder in common.
                if any(set(map(place, paths)).intersection(map(place, each.paths))):
                    # A sweeping commit says little about any one file.
                    votes[each.label] += 100 // len(each.paths) + 1
            if votes:
                return votes.most_common(1)[0][0]
        return from_paths


def _most(answers: Iterable[bool]) -> bool:
    counts = Counter(answers)
    return counts[True] > counts[False]


def _commonest(names: Iterable[str]) -> str:
    return next((name for name, _ in Counter(names).most_common(1)), "")
