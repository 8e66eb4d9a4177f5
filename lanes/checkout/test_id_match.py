"""Find a test among a run's results, however a log, a report or a person spelled it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from triage.findings.fingerprint import without_parameters

SCRIPT_FILE = re.compile(r"([^>]*?\.[cm]?[jt]sx?)(?: [>›] |::|\.(?=.)|$)")
_PARTS = re.compile(r"\.py\b|::|[/\\.#]| [›>] ")
_DOCTEST_LINE = re.compile(r" ?\(line \d+\)$")
_GO_TEST = re.compile(r"(?:\S+\.)??(?:Test|Fuzz|Example|Benchmark)\w*(?=/|$)")
_FILE = re.compile(r"[^>]*\.(?:py|[cm]?[jt]sx?)")


def stable_id(test: str) -> str:
    """Drop the line number from a Rust doctest's name, since any edit above it moves it."""
    return _DOCTEST_LINE.sub("", test)


def is_file(test: str) -> bool:
    """Tell whether an id names a whole file, as it does when that file did not load."""
    return _FILE.fullmatch(test) is not None


def go_parents(test: str) -> list[str]:
    top = None if "::" in test else _GO_TEST.match(test)
    return [test[:at] for at in range(top.end(), len(test)) if test[at] == "/"] if top else []


class TestIdIndex:
    def __init__(self, tests: Iterable[str]) -> None:
        self._families: defaultdict[str, list[str]] = defaultdict(list)
        for test in tests:
            function = [test.partition("[")[0]] if "::" in test and test.endswith("]") else []
            for name in (test, *function, *go_parents(test)):
                self._families[name].append(test)

    def find(self, spelled: str) -> list[str]:
        """List the closest kind of match only, so that a test of the same name elsewhere never hides a lost one."""
        spelled = stable_id(spelled.strip())
        if spelled in self._families:
            return self._families[spelled]
        if not (wanted := _ParsedId(spelled)).text:
            return []
        half = wanted.text[: len(wanted.text) // 2]
        if wanted.text == f"{half} {half}" and (found := self.find(half)):  # jest-junit names a test twice.
            return found
        names = self._names
        for matches in (
            (name for name, parsed in names.items() if parsed.ends_with(wanted)),
            # Spelled from further up, such as with an absolute path.
            (name for name, parsed in names.items() if parsed.is_qualified and wanted.ends_with(parsed)),
            # A file, class or suite.
            (name for name, parsed in names.items() if parsed.holds(wanted)),
            # Its file did not load, or was skipped whole.
            (name for name, parsed in names.items() if is_file(name) and wanted.holds(parsed)),
        ):
            if tests := [test for name in matches for test in self._families[name]]:
                return list(dict.fromkeys(tests))
        return []

    @cached_property
    def _names(self) -> dict[str, "_ParsedId"]:
        return {name: _ParsedId(name) for name in self._families}


class _ParsedId:
    """An id's parts joined by spaces, as Jest joins them, and the offsets at which a part starts."""

    def __init__(self, test: str) -> None:
        stem = without_parameters(test) if "[" in test and " > " not in test and test.endswith("]") else test
        parts = [words for part in _PARTS.split(stem) if (words := " ".join(part.split()))]
        parameters = test[len(stem) :] if test.startswith(stem) else ""
        self.text = " ".join(parts) + parameters
        self.is_qualified = len(parts) > 1
        self._starts = {0, *accumulate(len(part) + 1 for part in parts[:-1])}

    def ends_with(self, other: "_ParsedId") -> bool:
        return self.text.endswith(other.text) and len(self.text) - len(other.text) in self._starts

    def holds(self, other: "_ParsedId") -> bool:
        return other.text in self.text and any(
            self.text.startswith(other.text, start) and start + len(other.text) + 1 in self._starts
            for start in self._starts
        )
