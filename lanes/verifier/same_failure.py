"""Compare what fails in a run here with what failed in CI."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gateways.message import quoting
from lanes.checkout import SuiteResult
from lanes.verifier.missing_needs import missing_need
from lanes.verifier.results import failures_of, listed, outcome, tests_with
from lanes.verifier.same_error import is_same_error, is_same_line, words_of
from state.markup import one_line
from state.models.reading import Failure
from triage.findings.fingerprint import key_of_test, without_parameters
from triage.findings.generic_errors import is_generic, own_lines
from triage.readers.logs.error_lines import NAMES_A_FAULT, error_score
from triage.readers.text import NO_ERROR_SHOWN

_NO_LOG = re.compile(r"is red, with no log$|^The job failed(?: and left no readable|, but its report)")
_NO_TEST_ERROR = re.compile(rf"(?i)\W*|(?:the test |a test |\S+ )?failed\W*|{NO_ERROR_SHOWN}|Failed, then passed.*")
_SHOWN_CHARS = 160


@dataclass(frozen=True)
class Match:
    result: Literal["same", "unknown", "differs"]
    """`unknown`: the check that was red in CI is red here, and CI left nothing to compare."""
    detail: str = ""


@dataclass(frozen=True)
class CiFailure:
    """What CI showed, and how the command that runs here relates to CI's."""

    failures: tuple[Failure, ...]
    is_ci_command: bool = False
    is_configured_check: bool = False
    """The config says that the command repeats the job, perhaps with another tool."""
    absent_submodules: tuple[str, ...] = ()

    def match(self, run: SuiteResult, tests: Sequence[str] = ()) -> Match:
        """Compare a red run. `tests` are all that failed in CI, of which `failures` is a sample."""
        named = [failure for failure in self.failures if failure.test]
        return self._match_tests(run, named, tests) if named else self._match_command(run)

    def difference(self, in_ci: Failure, here: Sequence[Failure]) -> Match:
        needs = [(failure, need) for failure in here if (need := self.need_only_here(failure))]
        shown, need = needs[0] if needs else (next(iter(here), None), None)
        error = _in_short(shown) if shown else "no error"
        both = f"it shows {error}, and CI showed {_in_short(in_ci)}."
        lack = f"the lane lacks {need}, so " if need else ""
        return Match("differs", quoting("Fails differently here", lack + both))

    def need_only_here(self, here: Failure) -> str | None:
        need = missing_need(here, self.absent_submodules)
        # What CI lacked too is the failure itself.
        lacked_in_ci = {missing_need(failure) for failure in self.failures}
        is_in_ci = missing_need(here) in lacked_in_ci - {None} or any(
            is_same_line(failure.message, here.message) for failure in self.failures
        )
        return None if is_in_ci else need

    def _match_tests(self, run: SuiteResult, named: list[Failure], tests: Sequence[str]) -> Match:
        # A case that passes here is not CI's failure, however its sibling cases fail.
        passing = [failure.test for failure in named if failure.test and outcome(run, failure.test) == "passed"]
        rest = (failure for failure in named if failure.test not in passing)
        pairs = [(failure, found) for failure in rest if (found := _failures_of(run, failure.test or ""))]
        for in_ci, here in pairs:
            if not any(self._is_same(in_ci, failure) for failure in here):
                return self.difference(in_ci, here)
        excluded = set(map(key_of_test, passing))
        others = [failure for test in tests if key_of_test(test) not in excluded for failure in _failures_of(run, test)]
        if pairs or any(self._is_same(in_ci, failure) for in_ci in named for failure in others):
            return Match("same")
        if passing and not others:
            both = f"{listed(passing)} passes, and {listed(tests_with(run, 'failed'))} fails."
            return Match("differs", quoting("Fails differently here", both))
        return self.difference(named[0], others or run.reading.failures)

    def _is_same(self, in_ci: Failure, here: Failure) -> bool:
        if self.need_only_here(here):
            return False
        return _states_no_error(in_ci) or _states_no_error(here) or is_same_error(in_ci, here)

    def _match_command(self, run: SuiteResult) -> Match:
        first, here = self.failures[0], run.reading.failures
        lines = [line for line in run.output.splitlines() if line.strip()]
        if any(_is_shown(failure, here, lines) for failure in self.failures):
            return Match("same")
        is_its_check = self.is_ci_command or self.is_configured_check
        if not is_its_check or any(map(self.need_only_here, here)):
            return self.difference(first, here)
        if _NO_LOG.search(first.message):
            return Match("unknown", "CI left no log, so it may have failed in another way.")
        says_nothing_here = not any(failure.test or failure.runner for failure in here) and not any(
            error_score(line) >= NAMES_A_FAULT for line in lines
        )
        if says_nothing_here and (self.is_configured_check or (is_generic(first) and not own_lines(first))):
            return Match("same", "It states no error, so only its exit code was compared with CI's.")
        if is_generic(first) and (self.is_configured_check or says_nothing_here):
            return Match("unknown", "CI's log states no error, so it may have failed in another way.")
        return self.difference(first, here)


def _is_shown(in_ci: Failure, here: Sequence[Failure], lines: Sequence[str]) -> bool:
    """Look for an error that has no test among a run's failures, and then in its output."""
    if _NO_LOG.search(in_ci.message):
        return False
    if is_generic(in_ci):
        wanted = [words for line in own_lines(in_ci) if (words := words_of(line))]
        printed = [words_of(line) for line in lines] if wanted else []
        return 2 * sum(words in printed for words in wanted) > len(wanted)
    if any(is_same_error(in_ci, failure) for failure in here if not is_generic(failure)):
        return True
    # A reader keeps only a tool's first errors, and under a wrapper it may choose another line.
    words = words_of(in_ci.message)
    longest = max(words, key=len, default="")
    candidates = (line for line in lines if longest in line.lower() and 2 * len(words_of(line)) > len(words))
    return any(is_same_error(in_ci, Failure(message=line.strip())) for line in candidates)


def _failures_of(run: SuiteResult, test: str) -> list[Failure]:
    """List the failures of this very case, or else of the test's other cases."""
    return failures_of(run, test) or failures_of(run, without_parameters(test))


def _states_no_error(failure: Failure) -> bool:
    return failure.message == f"{failure.test} failed" or _NO_TEST_ERROR.fullmatch(failure.message) is not None


def _in_short(failure: Failure) -> str:
    return (
        "nothing, as it left no log"
        if _NO_LOG.search(failure.message)
        else f'"{one_line(failure.message, _SHOWN_CHARS)}"'
    )
