"""Detect changes to test and lint settings in files that also hold other things, such as dependencies."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.tasks import CalledTasks, is_makefile, make_rules, tasks_in

_TOOLS = (
    r"pytest|coverage|mypy|ruff|flake8|pylint|pyright|basedpyright|ty|black|isort|pycodestyle|pydocstyle|nosetests"
    r"|importlinter|bandit|codespell|pyrefly|typos|deptry|vulture|interrogate"
)
_CHECK = r"(?:test|check|lint|verify|typecheck|types|tsc|coverage|unit|e2e|ci\b)"
_SETTING_KEYS = {
    "pyproject.toml": (
        rf"tool/(?:{_TOOLS})/|.*/pytest11/|tool/tox/(?!.*deps/)|tool/(?:hatch|pdm|poe|taskipy|pixi|rye)/.*"
        rf"(?:scripts|tasks)/{_CHECK}|(?:project|tool/poetry)/scripts/(?:{_TOOLS}|python3?)/"
    ),
    "setup.cfg": rf"(?:tool:)?(?:{_TOOLS})\b|options.entry_points/pytest11|aliases/test",
    "tox.ini": rf"(?:tool:)?(?:{_TOOLS})\b|testenv[^/]*/(?:commands|set_?env|change_?dir|ignore_)",
    "package.json": (
        rf"(?:jest|vitest|mocha|ava|tap|nyc|c8|babel|eslintConfig|eslintIgnore|prettier|xo)/|scripts/(?:pre|post)?{_CHECK}"
        r"|bin/(?:jest|vitest|mocha|node)/|\w*ependencies/(?:jest|vitest|mocha|expect|chai)/(?:file|link|npm):"
    ),
    "Cargo.toml": (
        r"(?:workspace/)?lints/|test/|profile/(?:test|dev)/(?:overflow-checks|debug-assertions)/|package/autotests/"
        r"|(?:lib|bin)/(?:test|doctest|harness)/|workspace/(?:default-members|exclude)/"
    ),
    "composer.json": rf"scripts/{_CHECK}",
}
_SETTING_PATTERNS = {
    r"setup\.py": r"pytest11[^\]]*|test_suite.*",
    r"vite\.config\.\w+": r"(?s)\btest\s*:.*",
    r"[jt]sconfig[\w.]*\.json": (
        r'"(?:strict\w*|no[A-Z]\w+|skipLibCheck|checkJs)"\s*:\s*\w+|"(?:exclude|include|files|references)"\s*:[^\]]*'
        r'|"extends"\s*:\s*(?:"[^"]*|[^\]]*)'
    ),
    r"pom\.xml": r"<(?:skipTests|maven\.test\.\w+[\w.]*|testFailureIgnore|skip|excludes?|excludedGroups)>[^<]*",
    r"build\.gradle(?:\.kts)?": r".*\b(?:ignoreFailures|excludeTestsMatching|excludeTags|onlyIf|enabled\s*=\s*false).*",
    r"CMakeLists\.txt": r"(?im)^\s*(?:add_test|set_tests_properties|enable_testing)\s*\([^)]*",
    r"\.pre-commit-config\.ya?ml": r"(?m)^[ -]*(?:id|args|exclude|files|entry|stages):.*",
}


def changes_checks(change: FileChange, called: CalledTasks) -> bool:
    try:
        before = _settings(change.name, change.old_text, called)
    except (ValueError, RecursionError, configparser.Error):
        # The patch may be mending the syntax, so there is nothing to compare but its own lines.
        return any(re.search(rf"\b(?:{_TOOLS}|addopts|jest|test)\b", change.lines[n - 1]) for n in change.added)
    try:
        return before != _settings(change.name, change.new_text, called)
    except (ValueError, RecursionError, configparser.Error):
        return True


def _settings(name: str, text: str, called: CalledTasks) -> Sequence[object]:
    tasks = called.among(tasks_in(name, text))
    if name in _SETTING_KEYS:
        return [*tasks, *sorted(key for key in _flatten(_parse(name, text)) if re.match(_SETTING_KEYS[name], key))]
    if is_makefile(name):
        return [*tasks, *_check_recipes(text, called)]
    patterns = [pattern for names, pattern in _SETTING_PATTERNS.items() if re.fullmatch(names, name)]
    return [" ".join(part.split()) for pattern in patterns for part in re.findall(pattern, text)]


def _parse(name: str, text: str) -> Any:
    if name.endswith(".toml"):
        return tomllib.loads(text)
    if name.endswith(".json"):
        return json.loads(text or "{}")
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    return {section: dict(parser[section]) for section in parser.sections()}


def _flatten(value: Any, prefix: str = "") -> Iterator[str]:
    """Yield each setting as `table/key/value`."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _flatten(item, f"{prefix}{key}/")
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _flatten(item, prefix)
    else:
        yield f"{prefix}{value}"


def _check_recipes(text: str, called: CalledTasks) -> list[str]:
    """Return the make targets that run checks, their prerequisites, and the variables that they read."""
    rules = [(names, body.strip()) for names, body in make_rules(text)]
    assignments = re.findall(r"^(?:export |override )?(\w+) *([:?+!]*=.*)", text, re.M)
    rules += [([name], value) for name, value in assignments]
    wanted = {name for names, _ in rules for name in names if re.search(rf"(?i)(?:^|[_-]|py){_CHECK}", name)}
    wanted |= {name for names, _ in rules for name in names if called.includes(name)}
    wanted |= {"SHELL", "MAKEFLAGS", ".IGNORE"}
    while True:
        chosen = [f"{' '.join(names)}: {body}" for names, body in rules if wanted.intersection(names)]
        used = {word for rule in chosen for word in re.findall(r"\$[({](\w+)", rule)}
        used |= {word for rule in chosen for word in rule.split("\n")[0].split() if re.fullmatch(r"[\w-]+", word)}
        if used <= wanted:
            return chosen
        wanted |= used
