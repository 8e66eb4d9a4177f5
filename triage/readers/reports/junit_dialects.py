"""What differs between the writers of JUnit XML: who they are, their ids, and how they show a retry."""

import re
from collections import defaultdict
from collections.abc import Iterable

from state.models.reading import Failure
from triage.readers.reports import javascript_ids
from triage.readers.reports.cases import CaseStatus, ReportCase
from triage.readers.reports.failures import dotted_id
from triage.readers.reports.xml_tree import XmlElement
from triage.readers.text import plain

_RUNNERS = {"jest tests": "jest", "vitest tests": "vitest", "Mocha Tests": "mocha", "nextest-run": "cargo"}
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_NOT_LOADED = "Test suite failed to run"
_JVM_CLASS = re.compile(r"(?:\w++\.)*+[A-Z][\w$]*+")
# JUnit 5 numbers the runs of each parameterised or repeated method, so two methods can share such a name.
_NUMBERED_RUN = re.compile(r"\[\d|repetition \d")


def runner(node: XmlElement) -> str | None:
    for suite in node.ancestors():
        if suite.get("name") in _RUNNERS:
            return _RUNNERS[suite.get("name")]
        if any("maven-surefire" in value or "maven-failsafe" in value for value in suite.attributes.values()):
            return "maven"
    return "phpunit" if node.get("file").endswith(".php") else None


def test_id(node: XmlElement) -> str | None:
    name, owner = node.get("name"), node.get("classname") or node.get("class")
    suites = [suite.get("name") for suite in node.ancestors() if suite.tag == "testsuite" and suite.get("name")]
    if owner == "test" and name:  # Node's runner gives every case this class.
        return plain(" > ".join([*reversed(suites), name]))
    suite = suites[0] if suites else ""
    if name and runner(node) in ("jest", "vitest") and (test := _javascript_id(node, owner, suite)):
        return test
    return dotted_id(owner or suite, name)


def _javascript_id(node: XmlElement, owner: str, suite: str) -> str | None:
    """Make a Jest or Vitest id, or None where the report names no file, as jest-junit does by default."""
    name = node.get("name")
    file = next((text for text in (owner, node.get("file"), suite) if _SCRIPT.search(text)), None)
    if owner == _NOT_LOADED or name == file:
        return javascript_ids.test_id(name, ())
    if not file:
        return None
    if owner not in (file, name) and not name.startswith(f"{owner} "):
        name = f"{owner} › {name}"
    elif " › " not in name and name.startswith(f"{suite} "):
        # Titles are joined by spaces, and only the first is known.
        name = f"{suite} › {name[len(suite) + 1 :]}"
    return javascript_ids.test_id(file, name.split(" › "))


def may_fail(node: XmlElement) -> bool:
    """Recognise Node's `todo` and Catch2's `!mayfail`, which write the failure beside the skip."""
    return any(skip.get("type") == "todo" or "!mayfail" in skip.get("message") for skip in node.all("skipped"))


def repeats(node: XmlElement, failure: Failure) -> bool:
    """Say whether a case may recur: in pytest's teardown, in Go's reruns, or for a file that Jest cannot load."""
    return failure.runner in ("pytest", "go") or node.get("classname") == _NOT_LOADED


def passed_on_retry(suite: Iterable[tuple[XmlElement, ReportCase]]) -> set[str]:
    """Find Gradle's retries, a case for each attempt. Elsewhere a repeated name may be another test."""
    attempts: defaultdict[str, list[CaseStatus]] = defaultdict(list)
    for node, case in suite:
        owner = node.get("classname")
        is_class_suite = node.parent and node.parent.get("name") == owner and _JVM_CLASS.fullmatch(owner)
        is_other_runner = case.failure and case.failure.runner
        if case.test and is_class_suite and not is_other_runner and not _NUMBERED_RUN.match(node.get("name")):
            attempts[case.test].append(case.status)
    return {test for test, (*early, last) in attempts.items() if last == "passed" and set(early) == {"failed"}}
