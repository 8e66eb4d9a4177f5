"""Name what a job's checks need though no step says so: Docker or a browser for its tests, or the network.

Only the list goes by these. A lane still tries such a job, since the test that failed may need none of them.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lanes.replay.workflow.job import Job, ReadFile
from lanes.replay.workflow.needs import commands_of
from lanes.replay.workflow.reports import REPORT_SERVICES
from lanes.replay.workflow.running_steps import running_steps
from lanes.replay.workflow.scripts.called import read_in
from lanes.replay.workflow.scripts.commands import Command


@dataclass(frozen=True)
class _TestRunner:
    call: str
    """A pattern for the command line."""
    dependency_files: tuple[str, ...]


_PYTHON_REQUIREMENTS = ("requirements-dev.txt", "requirements-test.txt", "requirements.txt", "tests/requirements.txt")
_TEST_RUNNERS = (
    _TestRunner(r"mvnw? (.* )?(test|package|verify|install)\b", ("pom.xml",)),
    _TestRunner(
        r"gradlew? (.*[ :])?(\w*[tT]est|check|build)\b",
        ("build.gradle", "build.gradle.kts", "gradle/libs.versions.toml"),
    ),
    _TestRunner(
        r"((python[\d.]*|uvx?|poetry|pdm|coverage) (.* )?)?(pytest|tox|nox)\b",
        ("pyproject.toml", "tox.ini", "setup.cfg", "setup.py", *_PYTHON_REQUIREMENTS),
    ),
    _TestRunner(r"(go test|gotestsum)\b", ("go.mod",)),
    _TestRunner(r"cargo (\+\S+ )?(test|nextest)\b", ("Cargo.toml",)),
    _TestRunner(r"((npx|pnpm|yarn) (exec )?)?(jest|vitest|mocha|ava)\b|node (.* )?--test\b", ("package.json",)),
    _TestRunner(r"(bundle exec )?(rspec|rake (test|spec))\b", ("Gemfile",)),
)
_WITHOUT_SLOW_TESTS = re.compile(r" (-D(skipTests|maven\.test\.skip)(?!=false)|-x test|--no-run|-short)\b")
_CONTAINER_LIBRARY = re.compile(
    r"(testcontainers|ory/dockertest|pytest-docker|docker-maven-plugin)(?!.{0,200}// indirect)"
)
_COMMENT = re.compile(r"^[ \t]*+(#|//|<!--).*", re.MULTILINE)
_MAVEN_MODULE = re.compile(r"<module>([\w./-]{1,200})</module>")
_EXCLUDED_BY_MAVEN = re.compile(r"<excludedGroups>[^<]{0,200}(container|docker)", re.IGNORECASE)
_MOST_MODULES = 50
_MOST_LINE_CHARACTERS = 1000
_REMOTE_HOST = re.compile(r"https?://((?:[\w-]++\.)++[a-z]{2,}+)")
_GITHUB_API = "api.github.com"


def check_needs(job: Job, last: int, read_file: ReadFile) -> tuple[str, ...]:
    """`last` is the index of the step that runs as the check, and so has no network."""
    needs = []
    for each in running_steps(job, last):
        for command in commands_of(each, read_file):
            if library := _container_library(command, each.folder, read_file):
                needs.append(f"Docker, for tests that use {library}")
            if _installs_browser_libraries(command):
                needs.append("the system libraries that Playwright installs for Firefox and WebKit")
            if each.index == last and (host := _host_asked(command, each.folder, read_file)):
                needs.append(f"`test_network`, for a check that asks {host[:80]}")
    return tuple(dict.fromkeys(needs))


def _container_library(command: Command, folder: str, read_file: ReadFile) -> str | None:
    """Name the dependency that starts containers, if the command runs tests and the project has one."""
    line = " ".join([command.program, *command.arguments])[:_MOST_LINE_CHARACTERS]
    runner = next((runner for runner in _TEST_RUNNERS if re.match(runner.call, line)), None)
    if not runner or _WITHOUT_SLOW_TESTS.search(line):
        return None
    text = _COMMENT.sub("", "\n".join(_dependency_texts(runner, folder, read_file)))
    found = _CONTAINER_LIBRARY.search(text)
    return found[1] if found and not _EXCLUDED_BY_MAVEN.search(text) else None


def _dependency_texts(runner: _TestRunner, folder: str, read_file: ReadFile) -> Iterator[str]:
    for name in runner.dependency_files:
        yield (text := read_in(folder, name, read_file))
        for module in _MAVEN_MODULE.findall(text)[:_MOST_MODULES]:
            yield read_in(folder, posixpath.join(module, name), read_file)


def _installs_browser_libraries(command: Command) -> bool:
    """Playwright installs them with apt, which a replay cannot. A hosted runner already has Chromium's."""
    words = [command.program, *command.arguments]
    start = next((at for at, word in enumerate(words) if word.startswith("playwright")), len(words))
    arguments = words[start + 1 :]
    browsers = [word for word in arguments[1:] if not word.startswith("-")]
    is_for_others = not browsers or bool({"firefox", "webkit"}.intersection(browsers))
    return is_for_others and bool({"--with-deps", "install-deps"}.intersection(arguments))


def _host_asked(command: Command, folder: str, read_file: ReadFile) -> str | None:
    """Name the host that curl or wget is given, or GitHub's API if the script that the command starts names it."""
    if command.program in ("curl", "wget"):
        hosts = (found[1] for word in command.arguments if (found := _REMOTE_HOST.match(word)))
        return next((host for host in hosts if not re.search(REPORT_SERVICES, host)), None)
    is_interpreter = re.fullmatch(r"python[\d.]*|node|ruby", command.program)
    script = "".join(command.operands[:1]) if is_interpreter else command.path
    is_script = script.endswith((".py", ".js", ".mjs", ".cjs", ".rb"))
    return _GITHUB_API if is_script and _GITHUB_API in _COMMENT.sub("", read_in(folder, script, read_file)) else None
