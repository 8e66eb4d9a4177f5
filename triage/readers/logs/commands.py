"""Guess a failure's class from its step's command, where no reader is sure."""

import re

from state.models.reading import FailureClass
from triage.readers.logs.hints import says_fetched
from triage.readers.preprocessing.steps import LogStep

_RAN_SCRIPT = re.compile(r"> (?:\S+@\S+ )?(\S.{0,200})")
_COMMANDS: dict[FailureClass, str] = {
    "lint": r"lint|fmt\b|(?<!-)\bformat|prettier|flake8|pep8|\bruff\b|\bblack\b|isort|mypy|pyright|type-?check"
    r"|check[:-]types|gitleaks|trufflehog|detect-secrets|html-?proofer|\bmadge\b|\bbuf breaking|semver-checks"
    r"|noemit|rubocop|clippy|style\b|spotless|pre-commit|spell|typos|phpcs|cs-fixer|phpstan|psalm|shellcheck"
    r"|git diff.* --(?:exit-code|quiet|check)|git status (?:--porcelain|-s)"
    r"|(?<!-)licen[sc]e|biome|\bknip\b|(?<!-)changelog|(?<!create-)pull-request|pr-title|\bdco\b|sign-?off"
    r"|required-labels|label-check|check-labels?|commit-?(?:message|check)|\bcz check|towncrier check"
    r"|\bcla-assistant|\bdanger\b|\bvale\b|lychee|link-?check|check-manifest|\bgo vet|\bcredo\b|dialyzer|\bxo\b"
    r"|\banaly[sz]e\b|\bpint\b|detekt|clang-tidy|cppcheck|codestyle|docstyle|\bbandit\b|semgrep|\bsniff|standardrb",
    "test": r"(?<![a-z])(?<!skip)(?<!-x )(?:py|unit|nose|c|vi)?tests?(?![a-z]| -[defsxnz] )"
    r"|\b(?:jest|mocha|r?spec|phpunit|tox|karma|e2e)\b|\b(?:cypress|newman) run|\bbats\b|\bbehave\b|\bcucumber\b"
    r"|\bnextest\b",
    "dependency": r"\b(?:pip3?|npm|pnpm|yarn|bun|bundle|gem|composer|poetry|conda|apt|apt-get|brew|pod|uv)\b(?: -\S+)* "
    r"(?:install|ci|sync|update|add|audit)\b|\bgo (?:get|mod download)|\b(?:nuget|dotnet) restore|^yarn$"
    r"|^[\w-]+/setup-|\b(?:pip-|cargo |bundler?-)audit\b|\bcargo deny\b|\bpub get\b|\bdeps\.get\b|\bcpanm\b|\brustup\b"
    r"|^[\w-]+/[\w-]+-setup@|govulncheck|osv-scanner|\btrivy\b|\bgrype\b|\bsafety (?:check|scan)",
    "infra": r"^actions/(?:checkout|cache|(?:up|down)load-artifact)|^docker/login|codecov|coveralls|^git (?:clone|push)"
    r"|^docker (?:login|pull|push)|^actions/(?:deploy|configure)-pages"
    r"|configure-aws-credentials|^azure/login|github-actions/auth|^docker.compose .*\bup -d|^helm (?:install|upgrade)"
    r"|^(?:gh|aws|az|gcloud|gsutil|kubectl|ssh|sshpass|scp|rsync|curl|wget)\s(?!.*\| *(?:ba)?sh\b)|\btwine upload"
    r"|pypi-publish|\b(?:vercel|netlify|wrangler|flyctl|heroku)\b(?! build)"
    # A build tool's `deploy` builds first.
    r"|^(?!make |\S*mvn|\S*gradle|npm run|pnpm|yarn)\S+(?: \S+)? deploy\b"
    r"|^[\w-]+/[\w-]*(?:gh-release|create-release|release-action|gh-pages|pages-deploy|ssh-action|scp-action)"
    r"|\b(?:p?npm|yarn|poetry|uv|cargo|vsce) publish\b|\b(?:nuget|gem) push\b|^(?:npx )?(?:gh-pages|semantic-release)\b"
    r"|^(?:ansible-playbook|ssh-add|ssh-keyscan)\b|^[\w-]+/[\w-]*(?:ssh-agent|ssh-key|import-gpg|deploy)",
}
# Commands that prepare the work or report on it.
_NOT_WORK = re.compile(
    r"(?:[#(){}\[]|\w++=|\$\w++ ?=|$)|(?:echo|printf|cd|set|export|source|\.|mkdir|chmod|cp|mv|rm|ls|cat|sleep|exit|if"
    r"|then|else|elif|fi|for|do|done|while|break|corepack|git (?:config|add|commit|tag)"
    r"|.* (?:venv|--version))(?:[ ;]|$)"
)
_SEARCH = re.compile(r"(?:if |! )+(?:git )?grep ")
_QUIET = re.compile(r" (?:-q+|--quiet|--silent)\b|> ?/dev/null")
# Not `make check` or `mvn verify`, which run the tests.
_CHECK = re.compile(r"(?<!health.)(?<![a-z])(?:(?:check|verify)[-_:]\w|(?<=\w[-_:/])check\b|validat(?:e|or)(?![a-z]))")


def class_of_command(step: LogStep) -> FailureClass | None:
    """Class a step by its command, or a package script by the last one it ran. None for several kinds of work."""
    ran = [found[1] for line in step.lines[:2000] if line.startswith("> ") and (found := _RAN_SCRIPT.match(line))]
    is_package_script = bool(re.search(r"\b(?:npm|pnpm|yarn)\b", step.command))
    for command in (*(ran[-1:] if is_package_script else ()), "\n".join(step.script) or step.command):
        classes = {part: _class_of_line(part) for part in _parts(command)}
        kinds = set(classes.values()) - {None}
        # Beside other work, an upload is not the likely cause, and nor is an install that came to its end.
        if any(kind is None and not _NOT_WORK.match(part) for part, kind in classes.items()):
            kinds.discard("infra")
            if _QUIET.search(command) or any(map(says_fetched, step.lines[:5000])):
                kinds.discard("dependency")
        if len(kinds) > 1:
            kinds.discard("dependency")
        if kinds:
            return kinds.pop() if len(kinds) == 1 else None
    return None


def is_a_check(step: LogStep) -> bool:
    """Say whether a step runs a script that is named as a check, or opens with a search for what must not be there."""
    return bool(_SEARCH.match(step.command)) or any(map(_CHECK.search, _parts("\n".join(step.script) or step.command)))


def _parts(script: str) -> list[str]:
    lines = script.lower()[:4000].replace("\\\n", " ").splitlines()
    return [part.strip() for line in lines if not line.lstrip().startswith(("#", "echo ")) for part in line.split("&&")]


def _class_of_line(command: str) -> FailureClass | None:
    # A file that a command is given says little about the command.
    command = " ".join(word for at, word in enumerate(command.split()) if at < 4 or "/" not in word)
    kinds = [failure_class for failure_class, pattern in _COMMANDS.items() if re.search(pattern, command)]
    # What is installed says nothing about the work: `pip install pytest`.
    return "dependency" if "dependency" in kinds else next(iter(kinds), None)
