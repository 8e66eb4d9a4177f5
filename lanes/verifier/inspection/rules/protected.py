"""Reject changes to files that decide what runs with the repository's credentials, or who must review it."""

import re
import unicodedata
from collections.abc import Iterator

from lanes.verifier.inspection.patch import Patched
from state.config.project import Config, matches_any
from state.models.receipt import Check

_ANYWHERE = r"(?:.*/)?"
_INSIDE = r"(?:/.*)?"
_KINDS = {
    "dawnpatrol's own config": rf"\.github/(?:dawnpatrol\.ya?ml|routines{_INSIDE})",
    "a list of code owners": rf"{_ANYWHERE}codeowners",
    "an agent's settings": (
        rf"{_ANYWHERE}(?:\.(?:claude|claude-plugin|codex|cursor|gemini|windsurf|continue|roo|kiro|agents|clinerules)"
        rf"{_INSIDE}|(?:claude|agents|gemini)(?:\.local|\.override)?\.md|\.(?:mcp|claude)\.json|\.aider[^/]*"
        r"|\.(?:cursor|windsurf)(?:rules|ignore)|\.vscode/(?:mcp|tasks)\.json|copilot-instructions\.md)"
    ),
    "git's own config": rf"{_ANYWHERE}(?:\.gitmodules|\.gitattributes|\.lfsconfig|\.(?:husky|githooks){_INSIDE})",
    "a CI system's config": (
        r"\.(?:circleci|buildkite|gitlab|gitea|forgejo|woodpecker|azure-pipelines|teamcity|semaphore|tekton|ci)"
        rf"{_INSIDE}|{_ANYWHERE}(?:jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml|\.cirrus\.star|\.?(?:travis|drone|cirrus"
        r"|woodpecker|appveyor|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec|bitrise|mergify)\.ya?ml)"
        r"|action\.ya?ml"
    ),
    "GitHub's config": rf"\.github{_INSIDE}",
}
_PATTERNS = {kind: re.compile(pattern, re.S) for kind, pattern in _KINDS.items()}
_ONLY_READ_BY_PEOPLE = re.compile(
    r"\.github/(?:(?:readme|contributing|security|support|code_of_conduct|pull_request_template)\.(?:md|rst)"
    r"|issue_template/[^/]+\.md|(?!workflows/|actions/|routines/).*\.(?:png|jpe?g|gif|svg))"
)


def check(patched: Patched, config: Config) -> Iterator[Check]:
    for change in patched.changes:
        if kind := _kind(_normalized(change.path), config):
            detail = f"{change.path} is {kind}, which only a person may change."
            yield Check(name="protected-path", result="rejected", detail=detail, path=change.path)


def _kind(path: str, config: Config) -> str | None:
    if any(matches_any(_expanded(pattern), path) for pattern in config.protected):
        return "listed under `protected`"
    if _ONLY_READ_BY_PEOPLE.fullmatch(path):
        return None
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(path)), None)


def _expanded(pattern: str) -> tuple[str, ...]:
    """Expand a pattern as .gitignore would: a folder covers its contents, and a bare name counts anywhere."""
    pattern = unicodedata.normalize("NFKC", pattern).rstrip("/")
    rooted = pattern.removeprefix("./").lstrip("/")
    forms = {rooted, rooted.replace("**/", ""), *([] if "/" in pattern else [f"*/{rooted}"])}
    return (*forms, *(f"{form}/*" for form in forms))


def _normalized(path: str) -> str:
    """Return the path as macOS and Windows would see it."""
    visible = "".join(char for char in unicodedata.normalize("NFKC", path) if unicodedata.category(char) != "Cf")
    return "/".join(part.rstrip(". ") for part in re.split(r"[/\\]", visible.lower()))
