"""Recognise a failing test that was moved or renamed, so that it keeps its finding."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from state.models.finding import Finding, JobResult
from state.models.reading import Failure
from triage.evidence import CiJob
from triage.findings.causes import Cause, is_assertion
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import key_of_test, without_parameters, without_volatile_parts
from triage.findings.resolved import JobTests

_OWN_NAME = re.compile(r"(.*)(?:::| [›>] )(.+)|(\S*)[.#](\S+)", re.S)
_REPEAT = re.compile(r" \(\d+\)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_FILLERS = {"test", "tests", "it", "should", "a", "an", "the"}
_COMMON_WORDS = _FILLERS | set(
    "assert assertion error exception failed failure expect expected expecting received actual got want to be equal "  # noqa: SIM905
    "equality strict strictly deep deeply values value but was is not true false none null nil undefined object "
    "left right java lang org junit opentest j timeout timed out exceeded of ms did raise".split()
)
_ERROR_TYPE = re.compile(r"^[\w.$]*(?:Error|Exception)(?: \[\w+\])?: ")
_PLACE = re.compile(r"\S+\.\w{1,5}:\d+(?::\d+)?:?")
_VALUES = re.compile(r"(?im)^ *(?:expected|received|actual|left|right)[\w ]{0,12}:.*")
_SMALL_NUMBER = re.compile(r"(?<![\w.:-])-?\d{1,4}(?![\w.:-])")
_STATEMENT = re.compile(r'(?m)^ *> +(?:\d+ ?\|)?(.+)|^ *File ".*, line \d+.*\n +(.+)')
_LINE = re.compile(r'\.\w{1,5}(?::|", line |:line )(\d+)')


@dataclass(frozen=True)
class _Test:
    """What can be compared of one failing test."""

    full_name: str
    parent: str
    name: str
    words: frozenset[str]
    error: str
    """Empty if the runner gave none but the test's name."""
    is_error_common: bool
    statement: str
    """The first line of source that the trace shows."""
    line: str
    detail: frozenset[str]

    @classmethod
    def of(cls, failure: Failure) -> "_Test":
        full_name = _REPEAT.sub("", without_parameters(failure.test or ""))
        parts = _OWN_NAME.fullmatch(full_name)
        parent, name = (parts[1] or parts[3] or "", parts[2] or parts[4]) if parts else ("", full_name)
        own_name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        stated = "\n".join([_ERROR_TYPE.sub("", failure.message), *_VALUES.findall(failure.detail)])
        stated = _PLACE.sub("", own_name.sub("", stated))
        # An assertion's numbers are what it is about. Another error's are ports, sizes and the like.
        numbers = _SMALL_NUMBER.findall(stated) if is_assertion(failure) else []
        error = without_volatile_parts(stated)
        statement, line = _STATEMENT.search(failure.detail), _LINE.search(failure.detail)
        return cls(
            full_name=full_name,
            parent=parent,
            name=name,
            words=_words(name) - _FILLERS,
            error="" if failure.message == name else " ".join([error, *numbers]),
            is_error_common=not any(word.isalpha() for word in _words(error) - _COMMON_WORDS),
            statement="".join(own_name.sub("", statement[1] or statement[2]).split()) if statement else "",
            line=line[1] if line else "",
            detail=frozenset(map(str.strip, failure.detail.splitlines())),
        )


def follow_moves(
    findings: FindingSet,
    were_red: Sequence[tuple[Finding, JobResult]],
    causes: Sequence[tuple[CiJob, Cause]],
    seen: Mapping[str, JobTests],
) -> None:
    """Where one test left a run and another came with its error, give the new test's key to the old finding."""
    came = [
        (job, key, _Test.of(cause.failures[0]))
        for job, cause in causes
        if len({key_of_test(test) for test in cause.tests}) == 1 and (key := _new_key(findings, cause))
    ]
    if not came:
        return
    named = {key for tests in seen.values() for key in (*tests.failed, *tests.passed, *tests.skipped)}
    pairs = []
    for finding, red in were_red:
        keys = {key_of_test(test) for test in red.tests}
        if len(keys) != 1 or keys & named or not (finding.problem and finding.problem.failures):
            continue
        old = _Test.of(finding.problem.failures[0])
        for job, key, new in came:
            # The job may have been renamed along with the test.
            may_be_its_job = job.name == red.job or red.job not in seen
            if _is_moved(old, new) or (may_be_its_job and _is_renamed(old, new, red, job)):
                likeness = (old.name == new.name, len(old.words & new.words), len(old.detail & new.detail))
                pairs.append((likeness, finding.id, key))
    followed = set()
    for _, name, key in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if name not in followed and findings.named(key) is None and (moved := findings.named(name)):
            findings.put(moved, [key])
            followed.add(name)


def _new_key(findings: FindingSet, cause: Cause) -> str | None:
    """Return the key that a finding needs to be given this cause. None if it has its finding."""
    owner = findings.named(cause.keys[0])
    if owner is None:
        return cause.keys[0]
    # An id loses its package's label once its namesake is fixed, and the bare id may be the namesake's.
    if owner.problem and owner.problem.tests != cause.tests and owner.problem.signature != cause.signature:
        return None if findings.named(cause.exact_key) else cause.exact_key
    return None


def _is_moved(old: _Test, new: _Test) -> bool:
    """Say whether it is the same name under another file, class, package or heading."""
    gained_a_prefix = new.full_name.endswith((f" {old.full_name}", f":{old.full_name}"))
    if gained_a_prefix and not old.error:
        return True
    # Names such as `testEquals` recur, so a bare assertion with no values and no statement shows nothing.
    is_bare = old.is_error_common and not old.statement and not any(map(str.isdigit, old.error))
    return (gained_a_prefix or (old.name == new.name and not is_bare)) and _fail_alike(old, new)


def _is_renamed(old: _Test, new: _Test, red: JobResult, job: CiJob) -> bool:
    if not _fail_alike(old, new):
        return False
    similar_name = 2 * len(old.words & new.words) >= len(old.words | new.words) > 0
    if not old.is_error_common:
        return similar_name or old.parent == new.parent or bool(old.statement and new.statement)
    # Any test can fail with `assert 1 == 2`. One more pass suggests that the old test was fixed.
    tally = job.reading.tally if job.reading else None
    more_pass = tally and red.tally and tally.passed > red.tally.passed
    return old.parent == new.parent and not more_pass and (similar_name or (old.line == new.line != ""))


def _fail_alike(old: _Test, new: _Test) -> bool:
    return old.error == new.error and (old.statement == new.statement or not (old.statement and new.statement))


def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(text))
