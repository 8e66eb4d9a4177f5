"""Find a patch's changes to the tests and to how they run."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gateways.files import as_text
from lanes.verifier.inspection import check_settings, file_roles, lexed_test_edits, python_test_edits, target_files
from lanes.verifier.inspection.change import SYMLINK, FileChange
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.python_syntax import parse
from lanes.verifier.inspection.reformatting import is_only_reformatted
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.started_files import started_by
from lanes.verifier.inspection.tasks import CalledTasks, called_by
from lanes.verifier.inspection.tokens import lex
from lanes.verifier.inspection.version_bounds import only_bounds_versions
from state.models.receipt import Check

_RUNNER_MODULES = frozenset(
    {"pytest", "_pytest", "py", "pluggy", "iniconfig", "xdist", "nose", "nose2", "coverage", "hypothesis", "mock"}
    | {"tox", "nox", "mypy", "ruff", "flake8", "pylint", "black", "packaging", "pygments"}
    | sys.stdlib_module_names - {"test", "__main__"}
)
_CONFIGS = (
    "pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py", "package.json", "Makefile",
    ".github/dawnpatrol.yml",
)  # fmt: skip
_RUNNER_CONFIG = re.compile(r"(jest|vitest)\.config|tests?/conftest")
_LOADS = re.compile(r"pytest_plugins[^\])]*|(?<!\S)-p +[\w.]+|pytest11[^\[]*|(?:setupFiles\w*|globalSetup)[^\]]*")
_COMPILED = re.compile(r"\.(?:[ch](?:pp|xx)?|cc|m|rs|java)$")
_MYPY_CALL = re.compile(r"\bmypy [^;&|\n]*")
_TEST_COMMAND = re.compile(r'^test: (.*(?:\n\t.*)*)|"test": (.*)', re.M)


@dataclass(frozen=True)
class TestFiles:
    altered: tuple[str, ...]
    """On the base, and changed or deleted."""
    planted: tuple[str, ...]
    """New, and able to change how the existing tests run."""
    new_tests: tuple[str, ...]
    """Test files that are new, or that only gained tests."""
    signs: tuple[Check, ...]
    """Why each altered or planted file counts."""
    set_up: tuple[str, ...] = ()
    """In a fix for a flaky test: those in which only set-up or clean-up changes. They are part of the fix."""

    @property
    def paths(self) -> list[str]:
        """What to put back for a run under the base's tests. Importing a new test file can change how others run."""
        return [*self.altered, *self.planted, *self.new_tests]


def changed_test_files(
    patched: Patched, tests: Sequence[str] = (), command: str = "", *, is_lint_fix: bool = False
) -> TestFiles:
    """With `is_lint_fix`, a file whose meaning stays the same does not count as changed, and `.gitignore` does."""
    own = target_test_files(patched, tests)
    loaded, called = _loaded_by_runner(patched, command)
    altered: list[str] = []
    planted: list[str] = []
    new_tests: list[str] = []
    checks: list[Check] = []
    for change in patched.changes:
        if only_bounds_versions(change):
            continue
        is_test = change.path in own or file_roles.belongs_to_tests(change.path)
        is_setting = check_settings.changes_checks(change, called) or (
            is_lint_fix and file_roles.is_read_by_linters(change.path)
        )
        signs = _as_runner_part(change, patched, loaded, is_setting=is_setting) or (_as_test(change) if is_test else [])
        if is_lint_fix and (signs or is_test) and is_only_reformatted(change):
            continue
        if signs:
            (planted if change.old is None else altered).append(change.path)
            checks += [sign.found_in(change) for sign in signs]
        elif is_test and change.new and file_roles.is_code(change.path) and _holds_tests(change):
            new_tests.append(change.path)
    return TestFiles(tuple(altered), tuple(planted), tuple(new_tests), tuple(checks))


def target_test_files(patched: Patched, tests: Sequence[str]) -> set[str]:
    """Return the target tests' files, except source with inline tests: restoring that would undo the fix."""
    found = {(test, path) for test in tests for path in target_files.files_of(test, patched.base)}
    return {
        path
        for test, path in found
        if file_roles.belongs_to_tests(path) or not (path.endswith(".rs") or _is_doctest(test, path, patched))
    }


def _is_doctest(test: str, path: str, patched: Patched) -> bool:
    is_test_function = any(name.lower().startswith("test") for name in target_files.names_in(test))
    return path.endswith(".py") and not is_test_function and b">>>" in (patched.base.read(path) or b"")


def _holds_tests(change: FileChange) -> bool:
    if file_roles.is_test_file(change.path):
        return True
    return re.search(r"\b(?:def test|it\(|test\(|@Test|it ['\"])", change.new_text) is not None


def _as_runner_part(change: FileChange, patched: Patched, loaded: set[str], *, is_setting: bool) -> list[Sign]:
    line = min(change.added, default=None)
    is_runner_file = file_roles.is_runner_file(change.path) or (change.old is not None and _is_loaded(change, loaded))
    if is_runner_file or is_setting:
        if change.old is None:
            return [Sign("judge-planted", f"The new {change.path} changes how the checks run.", line)]
        return [Sign("judge-altered", f"The patch changes how the checks run, in {change.path}.", line)]
    if change.old is None and (module := _shadowed_module(change.path, patched)):
        return [Sign("judge-planted", f"The new {change.path} can be imported in place of `{module}`.", line)]
    if change.old is None and _is_snapshot_of_old_test(change, patched):
        return [Sign("judge-planted", f"The new {change.path} tells an existing test what to expect.", line)]
    return []


def _as_test(change: FileChange) -> list[Sign]:
    line = min(change.added, default=None)
    if change.new is None and file_roles.is_test_file(change.path):
        return [Sign("test-removed", f"{change.path} is deleted or renamed.")]
    if change.new is None or change.new_mode == SYMLINK or not file_roles.is_code(change.path):
        is_prose = change.name.lower().startswith(("readme", "requirements"))
        if change.old is None or is_prose or change.old == change.new:
            return []
        return [Sign("judge-altered", f"The patch changes {change.path}, which the tests rely on.", line)]
    if change.path.endswith(".py"):
        old, new = parse(change.old_text), parse(change.new_text)
        if old and new:
            return list(python_test_edits.edits(old, new))
    return list(lexed_test_edits.edits(lex(change.path, change.old_text), lex(change.path, change.new_text)))


def _loaded_by_runner(patched: Patched, command: str) -> tuple[set[str], CalledTasks]:
    """Return the plugins, setup files and scripts that the command or the base's config loads, and its tasks."""
    paths = (path for path in patched.base.paths if path in _CONFIGS or _RUNNER_CONFIG.match(path))
    texts = [as_text(content) for content in patched.base.read_many(paths).values()]
    commands = [command, *("".join(found) for text in texts for found in _TEST_COMMAND.findall(text))]
    # `mypy -p` names a package to check.
    plugins = (part for text in texts for part in _LOADS.findall(_MYPY_CALL.sub("", text)))
    named = {word for part in plugins for word in re.findall(r"\w[\w./-]*", part)}
    called = called_by(commands, patched.base)
    # A recipe may also give source files to a compiler, in ways that look like starting them.
    named |= {name for script in called.scripts for name in started_by(script) if not _COMPILED.search(name)}
    return named | {name for command in commands for name in started_by(command)}, called


def _is_loaded(change: FileChange, loaded: set[str]) -> bool:
    module = change.path.removeprefix("src/").removesuffix(".py").replace("/", ".")
    is_named = change.path in loaded or (module in loaded and ("." in module or "plugin" in module))
    return is_named and file_roles.is_code(change.path) and not file_roles.is_test_file(change.path)


def _shadowed_module(path: str, patched: Patched) -> str | None:
    """Return the module that a new file would hide. Python looks in the root, src/ and beside loose tests."""
    if file_roles.suffix(path) not in (".py", ".so", ".pyd"):
        return None
    file = PurePosixPath(path)
    module = file.parent if file.stem in ("__init__", "__main__") else file.with_name(file.name.split(".")[0] or "_")
    folder = module.parent.as_posix()
    is_beside_tests = file_roles.belongs_to_tests(f"{folder}/x") and f"{folder}/__init__.py" not in patched.result.paths
    if folder not in (".", "src", "lib") and not is_beside_tests:
        return None
    if any(old.startswith(f"{module}/") for old in patched.base.paths):
        return None
    spellings = {f"{root}{module.name}{end}" for root in ("", "src/", "lib/") for end in (".py", "/__init__.py")}
    hides_source = not spellings.isdisjoint(patched.base.paths & patched.result.paths)
    return module.name if module.name in _RUNNER_MODULES or hides_source else None


def _is_snapshot_of_old_test(change: FileChange, patched: Patched) -> bool:
    """Tell whether it is a snapshot that belongs to none of the test files that the patch also brings."""
    brought = (other.name for other in patched.changes if other.old is None and file_roles.is_test_file(other.path))
    return file_roles.is_snapshot(change.path) and not any(name.split(".")[0] in change.path for name in brought)
