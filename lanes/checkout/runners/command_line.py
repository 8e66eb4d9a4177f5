"""Find a runner's call within a shell command, keeping the command's own quoting."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_TOKEN = re.compile(r"""(?P<end>\d*[<>]|[;&|()\n])|(?:[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""", re.S)
_ONLY_MENTIONED_AFTER = ("install", "add", "--with", "cd", "echo")


@dataclass(frozen=True)
class RunnerCall:
    head: str
    """The command up to the runner's name, with any `cd` or launcher."""
    arguments: list[str]

    def without(self, flags: Collection[str] = (), options: Collection[str] = ()) -> "RunnerCall":
        """Drop these flags, and these options with their values."""
        kept = [
            word
            for before, word in zip(["", *self.arguments], self.arguments, strict=False)
            if word.partition("=")[0] not in (*flags, *options) and (before not in options or word.startswith("-"))
        ]
        return RunnerCall(self.head, kept)

    def __str__(self) -> str:
        return " ".join([self.head, *self.arguments])


def find_call(command: str, *names: str) -> RunnerCall | None:
    """Find the last run of words that match the patterns in `names`. The first may have a folder."""
    tokens = list(_TOKEN.finditer(command))
    words = [token[0].strip("'\"") for token in tokens]
    for at in reversed(range(len(words) - len(names) + 1)):
        spelled = [words[at].rpartition("/")[2], *words[at + 1 : at + len(names)]]
        if all(map(re.fullmatch, names, spelled)) and not (at and words[at - 1] in _ONLY_MENTIONED_AFTER):
            head, rest = command[: tokens[at + len(names) - 1].end()], tokens[at + len(names) :]
            if sum({"(": 1, ")": -1}.get(token[0], 0) for token in tokens[:at]):
                return None
            end = next((number for number, token in enumerate(rest) if token["end"]), len(rest))
            return RunnerCall(head, [token[0] for token in rest[:end] if token[0] != "\\\n"])
    return None
