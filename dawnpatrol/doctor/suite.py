"""Check that the test command could start or, with `--run-tests`, that it runs in a fresh checkout."""

import os
import re
import shlex
import shutil
from itertools import dropwhile, groupby

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CannotCheckError, CheckResult, ok, problem, unknown
from gateways import process
from gateways.clock import Deadline
from gateways.secrets import environment_without_credentials
from lanes.checkout import CheckoutFactory, SuiteResult
from lanes.work.check_command import suite_command
from state.config.project import CONFIG_PATH, Config
from state.markup import one_line
from triage.readers.start_failure import PYTEST_FOUND_NO_TESTS
from triage.test_command import PYTEST_COMMAND, local_test_command

_FIX = f"Fix `test` in {CONFIG_PATH}, or install what it needs."
_RUN_IT = "Try it with `dawnpatrol doctor --run-tests`."
_LANE_PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin")
# With any of these, only a shell can tell which programs run.
_NEEDS_A_SHELL = re.compile(
    r"[$`~#(){}\n]|\|\||PATH=|(^|[;&|])\s*"
    r"([.:!]|cd|source|export|unset|set|ulimit|umask|trap|command|exec|exit|eval|if|for|while|until|case)(\s|$)"
)
# Finds a module without importing it, or anything else of the project's.
_FIND_MODULE = (
    "import sys; here = sys.path.pop(0); import importlib.util; sys.path.insert(0, here); "
    "sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
)


def check_test_command(context: DoctorContext) -> CheckResult:
    config = context.config.need()
    command = suite_command(None, config, context.root)
    replays_jobs = config.replay and not context.is_local and context.jobs.need().has_job_for_lanes
    if replays_jobs and not config.test and not (command and context.run_tests):
        guess = f" Where one cannot be, they try `{command}`, which is only a guess." if command else ""
        return ok(f"None is configured, so lanes replay CI's own jobs.{guess}")
    if command is None:
        cause, remedy = "None is configured, and none was recognized.", f"Set `test` in {CONFIG_PATH}."
        if config.has_fixer and not config.checks:
            return problem(f"{cause} No patch can be proven.", remedy)
        return unknown(cause, remedy)
    parsed = _start(context, ["/bin/sh", "-n", "-c", command])
    if parsed.code:
        return problem(f"`{command}` is not valid shell: {parsed.error_text}", _FIX)
    if context.run_tests:
        return _result_of(command, _run(context, config, command))
    if not config.test and command == PYTEST_COMMAND:
        command = local_test_command(context.root) or command
    return _look_for_programs(context, config, command)


def _look_for_programs(context: DoctorContext, config: Config, command: str) -> CheckResult:
    if _NEEDS_A_SHELL.search(command):
        return unknown(f"`{command}` is valid shell, but only running it shows which programs it needs.", _RUN_IT)
    # Without GitHub a configured command runs as it is, with none of the folders that a lane adds.
    added = () if context.is_local and config.test else _LANE_PROGRAMS
    path = os.pathsep.join([*(str(context.root / folder) for folder in added), os.environ.get("PATH", os.defpath)])
    for number, words in enumerate(_simple_commands(command)):
        if missing := _what_is_missing(context, words, path):
            if config.setup or number:
                provider = "`setup`" if config.setup else "an earlier step"
                return unknown(f"`{command}`: {missing}, but {provider} may provide it.", _RUN_IT)
            if added and words[0] == "python" and not shutil.which("python", path=path):
                return unknown(f"`{command}`: {missing}, but a lane has one of its own.", _RUN_IT)
            return problem(f"`{command}` cannot start: {missing}.", _FIX)
    return ok(f"The programs that `{command}` starts with are here. It was not run: --run-tests does that.")


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(re.sub(r"\d*[<>]&[\d-]", "", command), posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    parts = (words for is_break, words in groupby(lexer, lambda word: word in (";", "&&", "&", "|")) if not is_break)
    calls = [list(dropwhile(lambda word: re.match(r"\w+=", word), words)) for words in parts]
    return [words for words in calls if words]


def _what_is_missing(context: DoctorContext, words: list[str], path: str) -> str | None:
    name = words[0]
    program = shutil.which(context.root / name if "/" in name else name, path=path)
    if program is None:
        return f"`{name}` is {'not an executable file' if '/' in name else 'not on PATH'}"
    is_python = re.fullmatch(r"python[\d.]*", name.rpartition("/")[2])
    if is_python and len(words) > 2 and words[1] == "-m":
        module = words[2].partition(".")[0]
        is_missing = _start(context, [program, "-c", _FIND_MODULE, module]).code
        return f"`{name}` has no module {module}" if is_missing else None
    is_script = (is_python or name in ("sh", "bash", "node")) and words[1:] and not words[1].startswith(("-", "<", ">"))
    return f"there is no file {words[1]}" if is_script and not _may_exist(context, words[1]) else None


def _may_exist(context: DoctorContext, script: str) -> bool:
    """Tell whether a script may exist. Node finds `test.js` for `test`, and the shell expands patterns."""
    is_pattern = bool(set(script) & set("*?["))
    return any((context.root / name).exists() for name in (script, f"{script}.js")) or is_pattern


def _start(context: DoctorContext, argv: list[str]) -> process.Finished:
    env = environment_without_credentials()
    return process.run(argv, cwd=context.root, env=env, deadline=context.deadline, doing="looking at the test command")


def _run(context: DoctorContext, config: Config, command: str) -> SuiteResult:
    repository = context.repository.need()
    commit = repository.git.commit_of("HEAD")
    if commit is None:
        raise CannotCheckError("There is no commit to test.")
    deadline = Deadline(config.max_lane_duration)
    with CheckoutFactory.for_lanes(repository.until(deadline), config, deadline).checkout(commit) as checkout:
        checkout.set_up()
        return checkout.run_tests(command)


def _result_of(command: str, result: SuiteResult) -> CheckResult:
    excerpt = one_line(result.reading.excerpt, 400)
    if result.timed_out:
        return problem(f"`{command}` ran out of time.", "Raise `test_timeout`, or give `test` a quicker command.")
    if not result.started:
        return problem(f"`{command}` cannot start in a fresh checkout (exit {result.code}). {excerpt}".strip(), _FIX)
    if result.code == PYTEST_FOUND_NO_TESTS and not result.outcomes and "pytest" in f"{result.runner} {command}":
        return problem(f"`{command}` found no tests in a fresh checkout.", _FIX)
    tally = result.tally
    # Failing tests are what triage is for, and no fault of the set-up.
    if not result.code or (tally and tally.passed):
        counts = f": {tally.passed} passed, {tally.failed} failed" if tally else ""
        return ok(f"`{command}` ran in a fresh checkout, and exited with {result.code}{counts}.")
    reason = f"`{command}` exited with {result.code} and no test was seen to pass, so code or set-up is at fault."
    remedy = "If it passes in your own checkout, see that `setup` installs all it needs."
    return unknown(f"{reason} {excerpt}".strip(), remedy)
