"""What a routine's `tools` grant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_BY_DEFAULT = ("Read", "Glob", "Grep")
_READING = {*_BY_DEFAULT, "WebFetch", "WebSearch"}
_EDITING = {"Edit", "Write", "NotebookEdit"}
_CODEX_HAS = {*_BY_DEFAULT, "Edit", "Write", "Bash"}
_USUAL_SPELLING = {name.lower(): name for name in (*_READING, *_EDITING, *_CODEX_HAS)}
_CONNECTED = "mcp__"


@dataclass(frozen=True)
class Tools:
    rules: tuple[str, ...]
    """In Claude Code's spelling, such as `Bash(git log *)`."""

    @classmethod
    def named(cls, entries: Iterable[str]) -> "Tools":
        """Raises ValueError for a rule that is malformed."""
        # Joined first, since YAML splits `[Bash(git log --format=%h,%s)]` at its comma, but not `Read, Grep`.
        return cls(tuple(dict.fromkeys(map(_checked, _split(",".join(entries))))) or _BY_DEFAULT)

    @property
    def names(self) -> set[str]:
        return {rule.partition("(")[0] for rule in self.rules}

    @property
    def edit_files(self) -> bool:
        return bool(self.names & _EDITING)

    @property
    def only_read(self) -> bool:
        return self.names <= _READING

    @property
    def connected(self) -> list[str]:
        return [rule for rule in self.rules if rule.startswith(_CONNECTED)]

    @property
    def beyond_codex(self) -> list[str]:
        """It has no such tool, or cannot keep an edit to some paths."""
        own = (rule for rule in self.rules if rule not in self.connected)
        return [rule for rule in own if rule not in _CODEX_HAS and not rule.startswith("Bash(")]

    def of_server(self, server: str) -> dict[str, str]:
        """For each rule about this MCP server, the tool that it names, or `*`."""
        whole = _CONNECTED + re.sub(r"[^\w-]", "_", server, flags=re.ASCII)
        about = (rule for rule in self.rules if rule == whole or rule.startswith(f"{whole}__"))
        return {rule: rule[len(whole) + 2 :] or "*" for rule in about}


def _split(text: str) -> Iterator[str]:
    rule, depth = "", 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if depth or not (character == "," or character.isspace()):
            rule += character
        elif rule:
            yield rule
            rule = ""
    if rule:
        yield rule


def _checked(rule: str) -> str:
    parts = re.fullmatch(r"(\w[\w-]*(?:__\*)?)(\([^\0]+\))?", rule)
    if parts is None or rule.count("(") != rule.count(")"):
        raise ValueError(f"{rule!r} is not a tool. Write such as `Read`, `Bash(git log *)` or `mcp__SERVER__TOOL`.")
    name = _USUAL_SPELLING.get(parts[1].lower(), parts[1])
    if name in _BY_DEFAULT and parts[2]:
        raise ValueError(f"Reading cannot be limited to some paths, as {rule!r} asks. Write `{name}`.")
    return name + (parts[2] or "")
