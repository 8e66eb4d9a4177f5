"""Class a failure that no reader understands, from its errors' words and its step's command."""

import re
from collections.abc import Iterator, Sequence

from state.models.reading import FailureClass
from triage.readers.logs.commands import class_of_command, is_a_check
from triage.readers.logs.error_classes import class_of_error, says_rule_broken
from triage.readers.logs.error_lines import EXIT_LINE, NAMES_A_FAULT, STATES_AN_ERROR, error_score, is_harmless
from triage.readers.logs.hints import says_tests_failed
from triage.readers.logs.tools import is_machine_error
from triage.readers.preprocessing.steps import LogStep

_CLOSING_LINES = 12
_LINES_BEFORE_TESTS = 40
_TEST_ERROR = re.compile(
    r"\bAssertion(?:(?:Failed)?Error|\b.* failed)|^\W*+FAIL\b|\*\*\* FAILED \*\*\*|(?<!\()\b[1-9]\d* failures?\b"
    r"|\b[1-9]\d* of \d+ failed|^\W*+Error: expect\("
    r"|(?i:\bpassed: \d+\W+failed: [1-9]|\bexpected\b.{1,80}, (?:but )?got\b)"
)
_CRASH = re.compile(r"Segmentation fault|core dumped|\bSIG(?:SEGV|BUS|ABRT|ILL|FPE)\b|Sanitizer|^Fatal Python error")
_TESTS_RAN = re.compile(r"(?i)\b(?:running|ran) (?:\d+ |the |all )?tests?\b|\btest_\w|\btests? (?:passed|session|run)")
_NO_PROGRAM = re.compile(r"exit(?:ed with| code) (?:127|9009)\b")
# A relative path is the repository's own, unless it leads to where packages are installed.
_NO_SCRIPT = re.compile(r"(?:line \d+|^(?:ba)?sh): (?!\S*(?:bin/|node_modules))[\w.][\w.-]*+/\S+ No such file")
# `timeout` exits with 124, and a program that the machine stopped with 143.
_STOPPED = re.compile(r"exit(?:ed with| code) (?:124|143)\b")
_NOT_SET_UP = re.compile(
    r"(?i)\bENOENT\b|no such file|\b(?:file|directory|path|project)\b.{0,200}(?:not found|not exist)"
    r"|could not be loaded|(?:failed to|could not|unable to) (?:load|read|parse|find)\b|\bundefined variable"
    r"|no rule to make target|invalid config"
)
_EMPTY_VARIABLE = re.compile(r"\s*+([A-Z][A-Z\d]*+_[A-Z\d_]++): ?")
_ECHO = re.compile(r"""echo ["'](?:::error::)?([^"'$\n]{4,}+)""")
_NOT_IMPORTED = re.compile(r"ImportError|No module named|Cannot find module")


def likely_class(lines: Sequence[str], ranked: Sequence[int], step: LogStep) -> FailureClass:
    """Weigh the evidence, strongest first. `ranked` are the indexes of the error lines, likeliest first."""
    status = " ".join(filter(EXIT_LINE.match, lines[-4:]))
    if any(says_tests_failed(lines[at]) for at in ranked[:500]):
        return "test"
    if _NO_PROGRAM.search(status):
        return "build" if any(_NO_SCRIPT.search(line[:400]) for line in lines[-4:]) else "dependency"
    # An exception, a crash or a compiler's error, and not a script's own verdict.
    broke = bool(ranked) and error_score(lines[ranked[0]]) > STATES_AN_ERROR
    if broke and is_machine_error(lines[ranked[0]]):
        return "infra"
    hint = class_of_command(step)
    for at in _telling_lines(lines, ranked):
        worded = class_of_error(lines[at], "\n".join(lines[max(at - 30, 0) : at + 3]))
        if worded and _outranks_command(worded, hint, lines[at]):
            return worded
    if hint == "test" and _never_started(lines, ranked):
        return "build"
    if hint in ("lint", "test"):
        return hint
    if _STOPPED.search(status) or _lacks_a_secret(lines, ranked, step):
        return "infra"
    said = [*(lines[at] for at in ranked[:1]), *lines[-_CLOSING_LINES:]]
    if not (broke or hint) and any(map(says_rule_broken, said)):
        return "lint"
    if any(_TEST_ERROR.search(lines[at][:400]) for at in ranked[:200]):
        return "test"
    crashed = any(_CRASH.search(lines[at][:400]) for at in ranked[:10])
    if crashed and any(_TESTS_RAN.search(line[:400]) for line in lines[-500:]):
        return "test"
    return hint or ("lint" if not broke and is_a_check(step) else "build")


def _lacks_a_secret(lines: Sequence[str], ranked: Sequence[int], step: LogStep) -> bool:
    """Say whether a step stopped on a secret that is not set, in whatever language it says so.

    The runner lists such a secret with no value, and puts nothing in its place in the script.
    """
    said = " ".join(line[:400] for line in (*(lines[at] for at in ranked[:1]), *lines[-4:]))
    if any(found[1] in said for line in step.settings if (found := _EMPTY_VARIABLE.fullmatch(line))):
        return True
    if_empty = "\n".join(step.script).partition('-z "" ]')[2].partition("\nfi")[0][:1000]
    return "exit 1" in if_empty and any(printed in said for printed in _ECHO.findall(if_empty))


def _never_started(lines: Sequence[str], ranked: Sequence[int]) -> bool:
    """Say whether a test command stopped at once, on a file or a setting that it needs."""
    if len(lines) > _LINES_BEFORE_TESTS or any(
        _TESTS_RAN.search(s[:400]) or _TEST_ERROR.search(s[:400]) for s in lines
    ):
        return False
    return any(_NOT_SET_UP.search(lines[at][:400]) for at in ranked[:2])


def _telling_lines(lines: Sequence[str], ranked: Sequence[int]) -> Iterator[int]:
    """Give the two likeliest errors, those that close the step, and the lines after the first."""
    yield from ranked[:1]
    yield from (at for at in ranked[1:2] if error_score(lines[at]) >= NAMES_A_FAULT)
    yield from (at for at in ranked[1:50] if at >= len(lines) - _CLOSING_LINES)
    # A reason need not hold any word for an error.
    after = ranked[0] + 1 if ranked and error_score(lines[ranked[0]]) >= NAMES_A_FAULT else max(len(lines) - 4, 0)
    yield from (at for at in range(after, min(after + 3, len(lines))) if not is_harmless(lines[at]))


def _outranks_command(worded: FailureClass, hint: FailureClass | None, line: str) -> bool:
    """Say whether an error's words are better evidence of its class than the command that printed it."""
    # Linters use the compilers' format, and tests provoke and quote outages.
    if hint == "lint" and worded == "build":
        return bool(_NOT_IMPORTED.search(line[:400]))
    return not (hint == "test" and worded == "infra") and (worded == "lint" or not _TEST_ERROR.search(line[:400]))
