"""What a routine's `tools` grant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_DEFAULT_TOOLS = ("Read", "Glob", "Grep")
_READING = {*_DEFAULT_TOOLS, "WebFetch", "WebSearch"}
_EDITING = {"Edit", "Write", "NotebookEdit"}
_CODEX_TOOLS = {*_DEFAULT_TOOLS, "Edit", "Write", "Bash"}
_USUAL_SPELLING = {name.lower(): name for name in (*_READING, *_EDITING, *_CODEX_TOOLS)}
_MCP_PREFIX = "mcp__"


@dataclass(frozen=True)
class Tools:
    rules: tuple[str, ...]
    """In Claude Code's spelling, such as `Bash(git log *)`."""

    @classmethod
    def named(cls, entries: Iterable[str]) -> "Tools":
        """Parse `tools`. Raises ValueError for a malformed rule."""
        # Joined first, since YAML splits `[Bash(git log --format=%h,%s)]` at its comma, but not `Read, Grep`.
        return cls(tuple(dict.fromkeys(map(_checked, _split(",".join(entries))))) or _DEFAULT_TOOLS)

    @property
    def names(self) -> set[str]:
        return {rule.partition("(")[0] for rule in self.rules}

    @property
    def has_editing_tool(self) -> bool:
        return bool(self.names & _EDITING)

    @property
    def is_read_only(self) -> bool:
        return self.names <= _READING

    @property
    def connected(self) -> list[str]:
        return [rule for rule in self.rules if rule.startswith(_MCP_PREFIX)]

    @property
    def beyond_codex(self) -> list[str]:
        """The rules that Codex cannot follow: it has no such tool, or cannot limit an edit to some paths."""
        own = (rule for rule in self.rules if rule not in self.connected)
        return [rule for rule in own if rule not in _CODEX_TOOLS and not rule.startswith("Bash(")]

    def of_server(self, server: str) -> dict[str, str]:
        """Map each rule about this MCP server to the tool that it names, or to `*`."""
        whole = _MCP_PREFIX + re.sub(r"[^\w-]", "_", server, flags=re.ASCII)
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
    if name in _DEFAULT_TOOLS and parts[2]:
        raise ValueError(f"Reading cannot be limited to some paths, as {rule!r} asks. Write `{name}`.")
    return name + (parts[2] or "")
