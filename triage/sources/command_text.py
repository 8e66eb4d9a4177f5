"""Find `/dawnpatrol VERB` lines in a comment. Quoted text is not a command."""

import re

_COMMAND = re.compile(r" {0,3}/dawnpatrol(?:[ \t\xa0]+(\S.*))?", re.I)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(blockquote|pre|code)\b.*?(?:</\1>|\Z)", re.S | re.I)
_MOST_COMMANDS, _MOST_WORDS = 20, 20
_LONGEST_WORD = 64
"""A routine's name can be this long."""


def commands_in(body: str) -> list[list[str]]:
    """List the commands, each as its verb and then its words."""
    return [words_of(line) for line in command_lines(body)]


def words_of(line: str) -> list[str]:
    words = [word.strip(",.`")[:_LONGEST_WORD] for word in line.split()[:_MOST_WORDS]]
    return [words[0].lower(), *words[1:]]


def command_lines(body: str) -> list[str]:
    """List what follows each `/dawnpatrol`, as it was typed."""
    found, fence, in_quote = [], "", False
    for line in _HIDDEN.sub("", body).replace("\r", "").split("\n"):
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and not line[mark.end() :].strip() else fence
        elif mark:
            fence = mark[1]
        # A quotation runs on to the next blank line, with or without its `>`.
        in_quote = line.lstrip().startswith(">") or (in_quote and bool(line.strip()))
        if not fence and not in_quote and (match := _COMMAND.fullmatch(line.rstrip())):
            found.append(match[1] or "help")
    return found[:_MOST_COMMANDS]
