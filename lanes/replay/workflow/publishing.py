"""Tell whether a job deploys, publishes, releases or pushes. Where that is unclear, it does."""

import posixpath
import re
from collections.abc import Iterable
from itertools import pairwise

from lanes.replay.workflow.document import Table, table
from lanes.replay.workflow.expressions import Contexts
from lanes.replay.workflow.expressions.values import to_text
from lanes.replay.workflow.filling import filled
from lanes.replay.workflow.scripts.commands import Command

PUBLISHING = "to deploy or publish"

_PUBLISHING_ACTION = re.compile(
    r"publish|deploy|release|pages|push|(?<!pre-)commit(?!lint|ted)|create-pull-request|tag-action|attest|autofix"
    r"|changesets/|vercel|netlify|wrangler|s3-|rsync|scp-|configure-[\w-]*credentials|login"
)
_PUBLISHING_SECRET = re.compile(
    r"PYPI|TWINE|NPM_|CARGO_(REGISTRY|TOKEN)|CRATES|RUBYGEMS|GEM_HOST|SONATYPE|OSSRH|DEPLOY|PUBLISH|RELEASE",
    re.IGNORECASE,
)
# These take names and paths as data.
_INERT_PROGRAMS = {"echo", "printf", "cat", "grep", "sed", "awk", "jq", "cd", "cp", "mv", "rm", "ls", "mkdir", "chmod"}
_INERT_PROGRAMS |= {"test", "[", "[[", "find", "diff", "tar", "touch", "ln", "export", "case", "for", "local", "pytest"}
_INERT_PROGRAMS |= {"apt", "apt-get", "rustup", "shellcheck", "pushd", "readonly", "declare", "tee", "head", "tail"}
_PACKAGE_MANAGERS = re.compile(r"pip[x3]?|uv|npm|pnpm|yarn|gem|cargo|go|python[\d.]*")
_SAFE_SUBCOMMANDS = {"install", "add", "i", "test", "build", "check", "clippy", "vet", "pytest"}
_OPTION_WITH_A_MODE = re.compile(r"-c|--(profile|config|configuration|buildtype|hook-stage|skip|[\w-]*features)")
_VERBS = {"publish", "deploy", "push"}
_HARMLESS_WITH_A_VERB = {"local", "dry", "check", "lint", "pre"}
# `release` is also a mode of building.
_HARMLESS_WITH_RELEASE = _HARMLESS_WITH_A_VERB | {"test", "tests", "build", "assemble", "compile", "clippy", "bench"}
_HARMLESS_WITH_RELEASE |= {"notes", "lsb", "os"}
_OTHER_COMMANDS = re.compile(
    r"\b(twine|maturin|hex|cabal|anaconda) upload|^gh (pr (create|merge)|workflow run)|\b(gh-pages|ghp-import)( |$)"
    r"|^(aws s3|gsutil|gcloud storage)( \S+){0,4} (s3|gs)://\S*$|^(kubectl|terraform|tofu) apply"
    r"|^helm (upgrade|install)|^pulumi up|^(scp|rsync) .*\w:|^(npx )?(vercel|surge)\b"
    r"|\bjib(:build)?( |$)|\bgoreleaser(?! check| build)( |$)"
)


def never_replayed(sign: str) -> str:
    return f"{PUBLISHING} ({sign}), which a replay never does"


def declared_publishing(spec: Table, contexts: Contexts) -> list[str]:
    """Return a need if a job's own keys show that it publishes."""
    environment, permissions = spec.get("environment"), table(spec.get("permissions"))
    name = table(environment).get("name", environment)
    if filled(name, contexts) or re.search(r"\b(needs|vars|inputs|event)\.", to_text(name)):
        return [never_replayed("it has an environment")]
    written = [scope for scope in ("packages", "pages", "deployments") if permissions.get(scope) == "write"]
    return [never_replayed(f"it may write {written[0]}")] if written else []


def is_publishing_action(name: str) -> bool:
    return bool(_PUBLISHING_ACTION.search(name))


def is_publishing_secret(name: str) -> bool:
    return bool(_PUBLISHING_SECRET.search(name))


def publishing_among(commands: Iterable[Command]) -> str | None:
    """Name the first of the commands that publishes."""
    command = next(filter(_is_publishing_command, commands), None)
    return f"`{' '.join([command.program, *command.operands[:2]])[:60]}`" if command else None


def _is_publishing_command(command: Command) -> bool:
    program, operands = command.program, command.operands
    if program in _INERT_PROGRAMS or {"--dry-run", "--snapshot"} & set(command.arguments):
        return False
    if program == "git":
        return "push" in operands and "stash" not in operands
    subcommands = [word for word in operands if word not in ("pip", "tool", "global")]
    if _PACKAGE_MANAGERS.fullmatch(program) and _SAFE_SUBCOMMANDS.intersection(subcommands[:1]):
        return False
    if "--push" in command.arguments or _OTHER_COMMANDS.search(" ".join([program, *operands])[:1000]):
        return True
    pairs = pairwise(("", command.path, *command.arguments))
    return any(_names_publishing(word) for before, word in pairs if not _OPTION_WITH_A_MODE.fullmatch(before))


def _names_publishing(word: str) -> bool:
    """Tell whether a word is a subcommand, task or script such as `publish`, `release:perform` or `deploy.sh`."""
    if word.startswith("-"):
        return word in ("--publish", "--deploy")
    if re.search(r"[=\s$]", posixpath.basename(word)) or "://" in word:
        return False
    parts = {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", posixpath.basename(word))}
    if parts & _VERBS:
        return "and" in parts or not parts & _HARMLESS_WITH_A_VERB
    is_build_folder = "/" in word and posixpath.basename(word).lower() == "release" and "target" in word
    return "release" in parts and not is_build_folder and ("and" in parts or not parts & _HARMLESS_WITH_RELEASE)
