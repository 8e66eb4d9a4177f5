"""Guess a failure's class from a step's command and its last lines, where no reader is sure."""

import re

from state.models.reading import FailureClass
from triage.readers.preprocessing.steps import LogStep

_TESTS_FAILED = re.compile(
    r"(?i:(?<!\b0 )(?<!no )\b(?:tests?|specs?|test (?:run|suite|case)s?) (?:have |has )?fail(?:ed|ures?)\b"
    r"(?!\W{1,3}0\b)"
    r"|(?<!\b0 )(?<!no )\bfail(?:ed|ing) (?:tests?|examples|scenarios)\b(?!\W{1,3}0\b)"
    r"|\b[1-9]\d* failing\b|\b[1-9]\d* (?:tests?|examples?|specs?|assertions), [1-9]\d* failures?"
    r"|\b[1-9]\d* failed, \d+ passed|\b\d+ passed[,;] [1-9]\d* failed)"
    r"|^\s*+--- FAIL\b|^FAIL: |^FAILED \(|^not ok \d|Tests?:? +[1-9]\d* failed|Tests run: \d+, Failures: [1-9]"
)
# These report a failed script by its name, which is `test` even when it runs a linter or a compiler.
_SCRIPT_FAILED = re.compile(r"npm (?:ERR!|error)|ELIFECYCLE|(?i:build|compil\w+|lint\w*) failed|^error Command")
_RAN_SCRIPT = re.compile(r"> (?:\S+@\S+ )?(\S.{0,200})")
_COMMANDS: dict[FailureClass, str] = {
    "lint": r"lint|fmt\b|\bformat|prettier|flake8|pep8|\bruff\b|\bblack\b|isort|mypy|pyright|type-?check|check[:-]types"
    r"|noemit|rubocop|clippy|style\b|spotless|pre-commit|spell|typos|phpcs|cs-fixer|phpstan|psalm|shellcheck"
    r"|git diff|licen[sc]e|biome|\bknip\b|(?<!-)changelog|(?<!create-)pull-request|pr-title|\bdco\b|sign-?off"
    r"|required-labels|label-check|check-labels?|commit-?(?:message|check)|\bcz check|towncrier check"
    r"|\bcla-assistant|\bdanger\b|\bvale\b|lychee|link-?check|check-manifest|\bgo vet|\bcredo\b|dialyzer|\bxo\b"
    r"|\banaly[sz]e\b|\bpint\b|detekt|clang-tidy|cppcheck|codestyle|docstyle|\bbandit\b|semgrep|\bsniff|standardrb",
    "test": r"(?<![a-z])(?<!skip)(?:py|unit|nose|c|vi)?tests?(?![a-z])|\b(?:jest|mocha|r?spec|phpunit|tox|karma|e2e)\b",
    "dependency": r"\b(?:pip3?|npm|pnpm|yarn|bundle|gem|composer|poetry|conda|apt|apt-get|brew|pod|uv)\b(?: -\S+)* "
    r"(?:install|ci|sync|update|add|audit)\b|\bgo (?:get|mod download)|\b(?:nuget|dotnet) restore|^yarn$"
    r"|^[\w-]+/setup-|\b(?:pip-|cargo |bundler?-)audit\b|\bcargo deny\b|\bpub get\b|\bdeps\.get\b|\bcpanm\b|\brustup\b",
    "infra": r"^actions/(?:checkout|cache|(?:up|down)load-artifact)|^docker/login|codecov|coveralls|^git (?:clone|push)"
    r"|^docker (?:login|pull|push)|^actions/deploy-pages|configure-aws-credentials|^azure/login|github-actions/auth"
    r"|^(?:gh|aws|az|gcloud|gsutil|kubectl|ssh|scp|rsync|curl|wget)\s(?!.*\| *(?:ba)?sh)|\btwine upload|pypi-publish"
    r"|\b(?:vercel|netlify|wrangler|flyctl|heroku)\b(?! build)|\bfirebase deploy"
    r"|^[\w-]+/[\w-]*(?:gh-release|create-release|release-action|gh-pages|pages-deploy|ssh-action|scp-action)",
}


def says_tests_failed(line: str) -> bool:
    may_match = "ail" in line or "AIL" in line or line.startswith("not ok")
    return may_match and bool(_TESTS_FAILED.search(line[:400])) and not _SCRIPT_FAILED.search(line[:400])


def class_of_command(step: LogStep) -> FailureClass | None:
    """Class a step by its command, or a package script by the last one it ran. None for several kinds of work."""
    ran = [found[1] for line in step.lines[:2000] if line.startswith("> ") and (found := _RAN_SCRIPT.match(line))]
    is_package_script = bool(re.search(r"\b(?:npm|pnpm|yarn)\b", step.command))
    for command in (*(ran[-1:] if is_package_script else ()), "\n".join(step.script) or step.command):
        lines = [line for line in command.lower()[:4000].splitlines() if not line.lstrip().startswith(("#", "echo "))]
        kinds = {_class_of_line(part.strip()) for line in lines for part in line.split("&&")} - {None}
        if len(kinds) > 1:
            kinds.discard("dependency")
        if kinds:
            return kinds.pop() if len(kinds) == 1 else None
    return None


def _class_of_line(command: str) -> FailureClass | None:
    kinds = [failure_class for failure_class, pattern in _COMMANDS.items() if re.search(pattern, command)]
    # What is installed says nothing about the work: `pip install pytest`.
    return "dependency" if "dependency" in kinds else next(iter(kinds), None)
