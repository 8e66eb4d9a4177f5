"""Seeded issues and job logs, with a real tracker's long tail of words and of lengths."""

import random
from itertools import accumulate

from tests.support.logs import pytest_log
from triage.issues.words import STOP_WORDS

_COMMON = "error file version build value test config user server request page cache fails return option path window"
_SYLLABLES = [start + end for start in "bcdfglmnprstvw" for end in ("a", "e", "i", "o", "u", "an", "er", "ol", "is")]
_TITLES = (
    "{} fails when {}",
    "Add {} to {}",
    "How do I {} with {}?",
    "{} crashes on {}",
    "Wrong {} after {}",
    "{}: {}",
)
_HEADINGS = ("### What happened", "### Steps to reproduce", "### Expected behaviour", "### Anything else")
_ERRORS = ("ValueError", "KeyError", "TypeError", "RuntimeError", "AttributeError")
_LABELS = ("bug", "enhancement", "question", "needs-triage", "area/core", "area/docs", "p1")


class Writer:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        coined = ("".join(dice.choices(_SYLLABLES, k=dice.randint(2, 4))) for _ in range(60_000))
        self._words = [*dice.sample(sorted(STOP_WORDS), 60), *_COMMON.split(), *coined]
        self._zipf = list(accumulate(1 / (rank + 2) ** 1.1 for rank in range(len(self._words))))

    def words(self, least, most, between=" "):
        return between.join(self.dice.choices(self._words, cum_weights=self._zipf, k=self.dice.randint(least, most)))

    def name(self):
        return f"{self.dice.choice(self._words[60:3000])}_{self.words(1, 2, '_')}"

    def failure(self):
        error = f"{self.dice.choice(_ERRORS)}: {self.words(3, 7)} '{self.name()}'"
        return f"tests/test_{self.name()}.py::test_{self.name()}_{self.name()}", error

    def issue(self):
        """Arguments for the fake's `add_issue`."""
        dice, length = self.dice, min(self.dice.lognormvariate(6.6, 0.9), 30_000)
        parts = [f"Version: {dice.randint(1, 4)}.{dice.randint(0, 30)}\nOS: {dice.choice(['Linux', 'macOS'])}"]
        while sum(map(len, parts)) < length:
            parts.append(dice.choices([self._prose, self._heading, self._code, self._trace], [10, 4, 2, 1])[0]())
        return {
            "title": dice.choice(_TITLES).format(self.words(1, 3), self.words(2, 5)),
            "body": "\n\n".join(parts),
            "author": f"user{dice.randrange(2000)}",
            "labels": dice.sample(_LABELS, dice.choice([0, 0, 1, 2])),
            "reactions": int(dice.paretovariate(1.5)) - 1,
        }

    def log(self, *failures, lines=1500):
        noise = (
            f"Collecting {self.name()}=={self.dice.randint(1, 9)}.{self.dice.randint(0, 40)}" for _ in range(lines)
        )
        ending = ["##[error]Process completed with exit code 1."] if failures else []
        steps = ["##[group]Run pip install .", "##[endgroup]", *noise, "##[group]Run pytest", "##[endgroup]"]
        whole = [*steps, *pytest_log(*failures, passed=400).splitlines(), *ending]
        return "".join(f"2026-01-02T03:04:05.1234567Z {line}\n" for line in whole)

    def _prose(self):
        return " ".join(f"{self.words(5, 22).capitalize()}." for _ in range(self.dice.randint(1, 4)))

    def _heading(self):
        return self.dice.choice(_HEADINGS)

    def _code(self):
        lines = (f"{self.name()} = {self.name()}({self.dice.randrange(999)})" for _ in range(self.dice.randint(2, 9)))
        return "\n".join(["```python", *lines, "```"])

    def _trace(self):
        frames = (
            f'  File "/app/{self.name()}.py", line {self.dice.randrange(900)}, in {self.name()}\n    {self.name()}()'
            for _ in range(self.dice.randint(2, 9))
        )
        return "\n".join(["```", "Traceback (most recent call last):", *frames, self.failure()[1], "```"])
