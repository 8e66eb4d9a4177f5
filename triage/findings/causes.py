"""One cause, one finding: group a job's failures by what they have in common."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from state.markup import one_line
from state.models.reading import Failure
from triage.findings.fingerprint import digest, key_of_test, without_parameters, without_volatile_parts
from triage.findings.generic_errors import output_key

MOST_SEPARATE_TESTS = 30
"""More failing tests than this in one job, with no error in common, are one mass failure."""
_MASS_SAMPLE = 20
_MOST_SEPARATE_ERRORS = 5
"""More errors than this from one tool are one broken build, and not so many things to do."""
_ASSERTION = re.compile(
    r"(?i)assert|\b(?:un)?expect|\bshould\b|comparison ?failure|did not raise|not equal|mismatch|\bwant\b|snapshot"
    r"|time[d ]*out|^(?:test )?failed\b|^failure\b"
)
_EXCEPTION_TYPE = re.compile(r"[\w.$:]*\w(?:Error|Exception)(?=:)")
# However each tool words it, and whoever asked for it, one missing module is one cause.
_MISSING = re.compile(
    r"(?:No module named|cannot import name|Cannot find (?:module|package)|Could not resolve|cannot find package"
    r"|no required module provides package|cannot load such file --|Could not initialize class"
    r"|(?:NoClassDefFoundError|ClassNotFoundException):(?! Could not))\s+['\"]?(?!host|dependencies)([\w@./$-]+)"
)
_FAILED_INITIALIZER = re.compile(r"at ([\w.$]+)\.<clinit>")
_SOURCE_FILE = re.compile(r"([\w.+-]+\.\w{1,5})[:(]\[?\d")
_SYMBOL = re.compile(r"['\"`\u2018]([\w:.$]+)['\"`\u2019]")
# Errors that any code can raise. Only the same place makes two of them one.
_GENERIC_ERROR = re.compile(
    r"(?i)NoneType|null ?(?:pointer|reference)|\bnil\b|of (?:undefined|null)|by zero|out of (?:range|bounds)"
    r"|KeyError|StopIteration|unwrap\(\)|unsupported operand|is not (?:subscriptable|iterable|callable)"
    r"|^[\w.$:]+(?:: *\S*)?$"
)
_UNINFORMATIVE = re.compile(r"(?i)exit(?:ed with)?[ -](?:code|status)|\*\*\* .* Error \d|^\W*(?:\w+\W+){0,3}\w*$")
_DEEPEST_FRAME_LAST = re.compile(r'(?m)^(\S+\.py):(\d+):|File "([^"]+)", line (\d+)')
_DEEPEST_FRAME_FIRST = re.compile(r"(?<![\w.-])([\w.-]+\.\w{1,5}):(?:line )?(\d+)")


@dataclass(frozen=True)
class Cause:
    fingerprints: tuple[str, ...]
    """What this cause is known by. A new finding takes the first as its id."""
    failures: tuple[Failure, ...]
    mass_count: int = 0
    """For a mass failure, how many tests failed. `failures` is then a sample."""
    joined_as: str = ""
    """The signature of several causes that were joined."""

    @property
    def is_mass(self) -> bool:
        return self.mass_count > 0

    @cached_property
    def exact_key(self) -> str:
        """The id that it takes if its first fingerprint is another failure's, as with one test name in two packages."""
        return digest(self.fingerprints[0], self.signature, output_key(self.failures[0]))

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.fingerprints, self.exact_key)

    @cached_property
    def tests(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(failure.test for failure in self.failures if failure.test))

    @cached_property
    def signature(self) -> str:
        if self.joined_as:
            return self.joined_as
        if self.is_mass:
            # Among so many tests, some message differs every morning.
            return self.fingerprints[0]
        return digest(*sorted({without_volatile_parts(failure.message) for failure in self.failures}))

    @property
    def title(self) -> str:
        names = list(dict.fromkeys(without_parameters(test) for test in self.tests))
        message = one_line(self.failures[0].message, 120)
        if self.mass_count > 1:
            return f"{self.mass_count:,} tests fail, such as {names[0]}"
        if len(names) == 1:
            return f"{names[0]} fails"
        return f"{len(names)} tests fail: {message}" if names else message


def group(
    failures: Sequence[Failure],
    job: str,
    most_separate: int = MOST_SEPARATE_TESTS,
    stands_alone: Callable[[Cause], bool] = lambda _: False,
) -> list[Cause]:
    """Group failures by cause. `job` tells apart failures whose text is too vague to identify them.

    Past `most_separate` causes with tests, those that do not stand alone become one mass failure.
    """
    ordered = sorted(failures, key=lambda failure: failure.test or "")
    found = _by_test([f for f in ordered if f.test])
    if len(found) > most_separate:
        alone: list[Cause] = []
        rest: list[Cause] = []
        for cause in found:
            (alone if stands_alone(cause) else rest).append(cause)
        if len(rest) > most_separate:
            found = [_mass_failure(rest, job), *alone]
    return found + _by_error([f for f in ordered if not f.test], job)


def joined(one: Cause, other: Cause) -> Cause:
    failures = sorted((*one.failures, *other.failures), key=lambda failure: failure.test or "")
    return Cause(one.fingerprints, tuple(failures), joined_as=joined_signature(one.signature, other.signature))


def joined_signature(one: str, other: str) -> str:
    """Add two signatures, so that any order of joining gives the same one."""
    return f"f{sum(int(signature[1:], 16) for signature in (one, other)) % 16**8:08x}"


def is_assertion(failure: Failure) -> bool:
    # The words of another error's message, such as a module called `async_timeout`, do not make it an assertion.
    named_type = _EXCEPTION_TYPE.match(failure.message)
    return _ASSERTION.search(named_type[0] if named_type else failure.message) is not None


def have_one_error(one: Failure, other: Failure) -> bool:
    """Compare two messages. A summary may cut one short, and a report may leave out the error's type."""
    shorter, longer = sorted((without_volatile_parts(f.message).rstrip(".") for f in (one, other)), key=len)
    return shorter in longer


def _mass_failure(members: list[Cause], job: str) -> Cause:
    by_test = {failure.test or "": failure for cause in members for failure in cause.failures}
    # Choosing by hash spreads the sample over the suite, and keeps it as other tests come and go.
    sample = tuple(by_test[test] for test in sorted(by_test, key=digest)[:_MASS_SAMPLE])
    return Cause((digest("mass", job),), sample, mass_count=len(by_test))


def _namesakes(cases: list[Failure]) -> list[list[Failure]]:
    """Split a test's failures if one id failed with different errors, as it can in two packages."""
    if len({failure.test for failure in cases}) > 1 or len(cases) > MOST_SEPARATE_TESTS:
        return [cases]
    groups: list[list[Failure]] = []
    for failure in cases:
        if same := next((group for group in groups if have_one_error(group[0], failure)), None):
            same.append(failure)
        else:
            groups.append([failure])
    return groups


def _by_test(failures: list[Failure]) -> list[Cause]:
    cases: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        cases[key_of_test(failure.test or "")].append(failure)
    causes = []
    tests_with: dict[tuple[str, str], list[str]] = defaultdict(list)
    for test, own in cases.items():
        if len(namesakes := _namesakes(own)) > 1:
            causes += [Cause((digest("tests", test),), tuple(same)) for same in namesakes]
            continue
        errors = {_shared_error(failure) for failure in own}
        error = errors.pop() if len(errors) == 1 else None
        tests_with[error or ("", test)].append(test)

    for (error_key, _), tests in tests_with.items():
        keys = [digest("tests", *sorted(tests)), *filter(None, [error_key])]
        members = tuple(failure for test in tests for failure in cases[test])
        causes.append(Cause(tuple(keys if len(tests) == 1 else reversed(keys)), members))
    return causes


def _shared_error(failure: Failure) -> tuple[str, str] | None:
    """Return a key for an error that could fail many tests, and the line that must also agree within one run."""
    if failure.failure_class == "infra":
        return _error_key(failure, ""), ""
    if missing := _missing_key(failure):
        return missing, ""
    if is_assertion(failure) or not failure.message.strip():
        return None
    if not _GENERIC_ERROR.search(failure.message) and not _UNINFORMATIVE.search(failure.message):
        return digest("error", without_volatile_parts(failure.message)), ""
    python_frames = _DEEPEST_FRAME_LAST.findall(failure.detail)
    frames = python_frames[-1:] or _DEEPEST_FRAME_FIRST.findall(failure.detail)[:1]
    if not frames:
        return None
    file, line = filter(None, frames[0])
    return digest("error", without_volatile_parts(failure.message), without_volatile_parts(file)), line


def _by_error(failures: list[Failure], job: str) -> list[Cause]:
    by_tool: dict[tuple[str, str | None], dict[str, list[Failure]]] = defaultdict(lambda: defaultdict(list))
    for failure in failures:
        by_tool[failure.failure_class, failure.runner][_error_key(failure, job)].append(failure)
    causes = []
    for (failure_class, runner), errors in by_tool.items():
        if len(errors) > _MOST_SEPARATE_ERRORS:
            members = tuple(failure for same in errors.values() for failure in same)
            first_file = min(filter(None, map(source_file, members)), default=job)
            causes.append(Cause((digest(failure_class, runner or job, first_file),), members))
        else:
            causes += [Cause((key,), tuple(same)) for key, same in errors.items()]
    return causes


def _error_key(failure: Failure, job: str) -> str:
    # A linter's complaints come and go under one red check, and an outage words itself anew in each job.
    if failure.failure_class in ("lint", "infra") and failure.runner:
        return digest(failure.failure_class, failure.runner)
    if missing := _missing_key(failure):
        return missing
    # Compilers word one mistake differently, but agree on the file and the name.
    file = source_file(failure) if failure.failure_class == "build" else None
    if file and (names := _SYMBOL.findall(failure.message)):
        return digest("build", file, names[0])
    message = without_volatile_parts(failure.message)
    return digest("error", message, job) if _UNINFORMATIVE.search(message) else digest("error", message)


def _missing_key(failure: Failure) -> str | None:
    found = _MISSING.search(failure.message)
    if not found and "ExceptionInInitializerError" in failure.message:
        found = _FAILED_INITIALIZER.search(failure.detail)
    # A relative import is spelled anew from each folder.
    return digest("missing", found[1].strip("./").replace("/", ".")) if found else None


def source_file(failure: Failure) -> str | None:
    found = _SOURCE_FILE.search(failure.message[:1000])
    return found[1] if found else None
