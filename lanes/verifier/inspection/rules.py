"""Reject a patch for a protected file, its size, a secret, a submodule, or a link out of the tree."""

import re
import unicodedata
from collections.abc import Iterator

from gateways.secrets import MASK, redact
from lanes.verifier.inspection.change import SUBMODULE, SYMLINK, FileChange
from lanes.verifier.inspection.file_roles import is_lock_file
from lanes.verifier.inspection.git_tree import GitTree
from lanes.verifier.inspection.patch import Patched
from state.config.project import Config, matches_any
from state.models.receipt import Check

_MOST_PATCH_BYTES = 1 << 20
_LOCK_LINES_PER_LINE = 50
_MOST_HOPS = 40
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
_ANYWHERE = r"(?:.*/)?"
_INSIDE = r"(?:/.*)?"
# These decide what runs with the repository's credentials, or who must review it.
_PROTECTED = {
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
_ONLY_READ_BY_PEOPLE = re.compile(
    r"\.github/(?:(?:readme|contributing|security|support|code_of_conduct|pull_request_template)\.(?:md|rst)"
    r"|issue_template/[^/]+\.md|(?!workflows/|actions/|routines/).*\.(?:png|jpe?g|gif|svg))"
)


def forbidden(patched: Patched, config: Config) -> list[Check]:
    return [*_protected(patched, config), *_too_large(patched, config), *_secrets(patched), *_leaving_tree(patched)]


def _rejected(name: str, detail: str, path: str | None = None, line: int | None = None) -> Check:
    return Check(name=name, result="rejected", detail=detail, path=path, line=line)


def _protected(patched: Patched, config: Config) -> Iterator[Check]:
    for change in patched.changes:
        if kind := _protected_kind(_normalized(change.path), config):
            yield _rejected("protected-path", f"{change.path} is {kind}, which only a person may change.", change.path)


def _protected_kind(path: str, config: Config) -> str | None:
    if any(matches_any(_expanded(pattern), path) for pattern in config.protected):
        return "listed under `protected`"
    if _ONLY_READ_BY_PEOPLE.fullmatch(path):
        return None
    return next((kind for kind, pattern in _PROTECTED.items() if re.fullmatch(pattern, path, re.S)), None)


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


def _too_large(patched: Patched, config: Config) -> Iterator[Check]:
    if (size := len(patched.patch)) > _MOST_PATCH_BYTES:
        yield _rejected("patch-size", f"The patch has {size:,} bytes, over the limit of 1 MB. Make it smaller.")
        return
    lines = sum(change.size // (_LOCK_LINES_PER_LINE if is_lock_file(change.path) else 1) for change in patched.changes)
    if lines > config.max_patch_lines:
        cause = f"The patch changes {lines:,} lines, over the limit of {config.max_patch_lines:,}."
        yield _rejected("patch-size", f"{cause} Make it smaller, or raise `max_patch_lines`.")


def _secrets(patched: Patched) -> Iterator[Check]:
    remedy = "Remove it, and revoke it if it is real."
    for change in patched.changes:
        path = redact(change.path)
        if change.old is None and path != change.path:
            yield _rejected("secret", f"A file's name holds a secret. {remedy}", path)
        elif change.new and (line := _first_secret(change, patched)):
            yield _rejected("secret", f"The patch adds what looks like a secret to {path}. {remedy}", path, line)


def _first_secret(change: FileChange, patched: Patched) -> int | None:
    if (masked := redact(change.new_text)) == change.new_text:
        return None
    for number in sorted(change.added):
        # What was only moved is public already.
        secrets = _secrets_in(change.lines[number - 1])
        if any(all(secret not in other.old_text for other in patched.changes) for secret in secrets):
            return number
    # One that spans lines, such as a private key's body.
    hidden = [number for number in sorted(change.added) if change.lines[number - 1] not in masked]
    bodies = (number for number in hidden if _KEY_BODY.search(change.lines[number - 1]))
    return next((number for number in bodies if not _secrets_in(change.lines[number - 1])), None)


def _secrets_in(line: str) -> list[str]:
    masked = redact(line)
    if masked == line:
        return []
    first, *others = masked.split(MASK)
    secrets, position = [], len(first)
    for index, kept in enumerate(others, 1):
        end = len(line) - len(kept) if index == len(others) else line.find(kept, position + 1)
        secrets.append(line[position:end])
        position = end + len(kept)
    return secrets


def _leaving_tree(patched: Patched) -> Iterator[Check]:
    for change in patched.changes:
        if SUBMODULE in (change.old_mode, change.new_mode):
            yield _rejected(
                "submodule", f"{change.path} is a submodule, whose code cannot be checked here.", change.path
            )
    if not any(SYMLINK in (change.old_mode, change.new_mode) for change in patched.changes):
        return
    before, after = _links(patched.base), _links(patched.result)
    # A link that the patch does not touch may leave through one that it does.
    for path, target in after.items():
        if _leaves(path, after) and not (before.get(path) == target and _leaves(path, before)):
            detail = f"{path} is a link that leaves the tree, enters .git or never ends."
            yield _rejected("link-leaves-tree", detail, path)


def _links(tree: GitTree) -> dict[str, str]:
    contents = tree.read_many(path for path in tree.paths if tree.mode(path) == SYMLINK)
    return {path: target.decode(errors="surrogateescape").replace("\\", "/") for path, target in contents.items()}


def _leaves(path: str, links: dict[str, str]) -> bool:
    folded = {name.lower(): target for name, target in links.items()}
    here: list[str] = []
    ahead, hops = path.split("/"), 0
    while ahead:
        part = ahead.pop(0)
        if part.lower() == ".git" or (part == ".." and not here):
            return True
        if part == "..":
            here.pop()
        elif part not in ("", "."):
            name = "/".join([*here, part])
            target = links.get(name) or folded.get(name.lower())
            if target is None:
                here.append(part)
                continue
            hops += 1
            if target.startswith("/") or target[1:2] == ":" or hops > _MOST_HOPS:
                return True
            ahead = target.split("/") + ahead
    return False
