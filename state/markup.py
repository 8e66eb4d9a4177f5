"""Escape outside text, so that it stays text in a terminal, in Markdown and in a prompt."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from gateways.secrets import redact

_BREAK = "\u200b"  # zero-width, so the text reads the same
_CUT = " [the rest was cut]"
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_RUNNER_COMMANDS = re.compile(r"(?m)#(?=#\[)|^[^\S\n]*:(?=:)")
# Broken even inside code, because a squash merge copies a PR's text into a commit message, which has no code spans.
_GITHUB_TRIGGERS = re.compile(
    r"(?i)(?<![a-z0-9])@(?=\w)|#(?=\d)|\bGH(?=-\d)|/(?=(?:issues|pull|discussions)/\d)|<(?=!--)|/(?=dawnpatrol )"
    r"|\[(?=(?:skip ci|ci skip|no ci|skip actions|actions skip)\])|skip(?=-checks:)|(?<!\S)/(?=dawnpatrol(?!\S))"
)
_MARKDOWN = re.compile(r"[`*\[\]<>|~\\$&@#]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])|://|www\.|:\w+:|^[-+=]|^\d+[.)]")
_COMMIT_TRIGGERS = re.compile(
    r"(?i)\[(?=[^\[\]]{0,30}\b(?:skip|ci)\b)|NO(?=_CI)|BREAKING(?=[ -]CHANGE)"
    r"|\w-(?:by|as|id)(?=:)|\bDawnpatrol-Seal(?=:)|<(?=[a-z/])|\](?=[(\[])"
)
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_WORD_IN_TICKS = re.compile(r"""([("']*)`([^`]+)`((?:'?s)?[)"'.,;:!?]*)""")


def printable(text: str) -> str:
    """Make text safe for a terminal, and for an Actions log, where the runner obeys commands."""
    return _RUNNER_COMMANDS.sub(rf"\g<0>{_BREAK}", _without_controls_or_secrets(text))


def defused(text: str) -> str:
    """Break every mention, reference, closing keyword, CI switch and marker that GitHub would act on."""
    return _GITHUB_TRIGGERS.sub(rf"\g<0>{_BREAK}", printable(text))


def one_line(text: str, width: int = 200) -> str:
    # Redacted before the cut, which could leave half a secret that no pattern knows.
    line = " ".join(redact(text).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def shortened(text: str, limit: int) -> str:
    """Cut text to `limit` characters, with a note that there was more."""
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT


def code(text: str, width: int = 200) -> str:
    line = defused(one_line(text, width))
    ticks = "`" * (_longest_run_of_ticks(line) + 1)
    pad = " " if "`" in line or not line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def inline(text: str, width: int = 200) -> str:
    """Write plain text where that is harmless, and a code span otherwise: backslashes would spoil `grep`."""
    line = defused(one_line(text, width))
    return code(text, width) if _MARKDOWN.search(line) else line


def prose(text: str, width: int) -> str:
    """Write sentences as `inline` does, but with a code span for each word that needs one, and not one for all."""

    def inert(word: re.Match[str]) -> str:
        if ticked := _WORD_IN_TICKS.fullmatch(word[0]):
            return f"{ticked[1]}{code(ticked[2], 2 * width)}{ticked[3]}"
        # Some signs are markup only at the start of a line.
        return code(word[0], 2 * width) if _MARKDOWN.search(f" {word[0]}" if word.start() else word[0]) else word[0]

    return _WORD.sub(inert, _without_commit_triggers(text, width))


def commit_text(text: str, width: int) -> str:
    """Write one line for a commit message or a title, which tools read and which has no code spans."""
    plain = re.sub(r"(?<!`)(``+) (.+?) \1", r"\2", text).replace("`", "")  # `code` pads a span that holds ticks
    return _without_commit_triggers(re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", plain), width)


def _without_commit_triggers(text: str, width: int) -> str:
    """Defuse text, and also break trailers, other CI systems' switches, tags and links."""
    return _COMMIT_TRIGGERS.sub(rf"\g<0>{_BREAK}", defused(one_line(printable(text), width)))


def folded(summary: str, parts: Sequence[str], *, is_open: bool = False) -> str:
    return "\n\n".join([f"<details{' open' if is_open else ''}><summary>{summary}</summary>", *parts, "</details>"])


def cell(markdown: str) -> str:
    """Escape `|` for a table, which splits at it even inside a code span."""
    return markdown.replace("\\|", f"\\{_BREAK}|").replace("|", "\\|")


def block(text: str) -> str:
    return _fenced(defused(text), "text")


def quoted(text: str) -> str:
    """Fence text for an agent. It is not defused, since an agent needs code as it is."""
    return _fenced(_without_controls_or_secrets(text), "text")


def commands(text: str) -> str:
    """Fence shell commands. They must work when pasted, so the caller defuses any outside text in them."""
    return _fenced(printable(text), "sh")


def _without_controls_or_secrets(text: str) -> str:
    return redact(_CONTROLS.sub("", _ESCAPES.sub("", text)))


def _fenced(text: str, language: str) -> str:
    body = text.strip("\n")
    fence = "`" * max(3, _longest_run_of_ticks(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}"


def warning(problems: Sequence[str], lead: str = "") -> str:
    lines = ["[!WARNING]", *([lead] if lead else []), *(f"- {code(problem, 500)}" for problem in problems)]
    return "\n".join(f"> {line}" for line in lines)


def link(markdown: str, url: str | None) -> str:
    """Link to a plain web address. Any other URL is left out, since another system chose it."""
    if not url or not url.startswith(("https://", "http://")) or defused(url) != url:
        return markdown
    return f"[{markdown}]({quote(url, safe=':/?&=#%+,;~')})"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def with_article(words: str) -> str:
    """Put "a" or "an" before words of ours, going by their first letter."""
    return f"{'an' if words[:1] in 'aeiou' else 'a'} {words}"


def first_few(items: Sequence[str], most: int = 5) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def _longest_run_of_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
