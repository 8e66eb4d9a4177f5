"""Make the paths in a log's text relative to the repository."""

import re
from pathlib import PureWindowsPath

TITLE_CHARS = 120
"""How much of a message a finding's title shows."""

_NAME = r"[\w.*@+~-]++"
_CHECKOUT = re.compile(
    # A path starts a word, or follows `file://`. Windows writes `/D:/` there.
    r"(?:(?<=file:)//|(?<![\w.*@+~/\\-])(?!(?<=:)//))(?:"
    # Actions checks out into a folder that is named twice, on hosted runners and on a project's own.
    rf"(?:/?[A-Za-z]:)?(?:[/\\]{{1,2}}{_NAME}){{0,6}}?[/\\]{{1,2}}(?:work|_work|__w|a)"
    rf"[/\\]{{1,2}}(?P<name>{_NAME})[/\\]{{1,2}}(?P=name)"
    rf"|/github/workspace|/(?:home|Users)/travis/build/{_NAME}/{_NAME}|/home/circleci/project|/home/vsts/work/\d+/s"
    r")(?:(?P<inside>[/\\]{1,2}(?=[\w.*@+~\[(-]))|/?(?![\w*@+~-]|\.\w))"
)
_FILE = re.compile(r"(?:[\w.*@+~-]*+[/\\])*+[\w@+-]*+\.\w")
_MARKS = ("work", "__w", "/a/", "\\a\\", "/travis/", "/circleci/")


def with_relative_paths(text: str) -> str:
    """Remove the checkout's folder from each path in it. The folder itself becomes its own name."""
    if not any(mark in text for mark in _MARKS):
        return text
    # Shortening one path can bring the next into the title.
    while (shorter := _CHECKOUT.sub(_shortened, text)) != text:
        text = shorter
    return text


def _shortened(checkout: re.Match[str]) -> str:
    if not checkout["inside"]:
        return PureWindowsPath(checkout[0]).name
    text, start = checkout.string, checkout.start()
    # A finding's id ignores a file's folders, but not those of a relative path with no extension.
    # So such a path changes only where a title would show it.
    in_title = start < TITLE_CHARS or "\n" in text[start - TITLE_CHARS : start]
    return "" if in_title or _FILE.match(text, checkout.end()) else checkout[0]
