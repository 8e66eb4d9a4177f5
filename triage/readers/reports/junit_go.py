"""Go's results as JUnit converters write them, read to the same ids and errors as `go test -json`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from triage.readers.reports.cases import CaseStatus, ReportCase, run_error
from triage.readers.reports.failures import dotted_id
from triage.readers.reports.go_output import go_build_failure, go_failure, parents_of
from triage.readers.reports.xml_tree import XmlElement

_FUNCTION = re.compile(r"(?:Test|Example|Benchmark|Fuzz)\w*+(?:/\S*+)?")
_PACKAGE = re.compile(r"[a-z0-9_.~-]++(?:/[\w.~-]++)*+")
_NOT_BUILT = ("[build failed]", "[setup failed]")


def is_writer(node: XmlElement, output: str) -> bool:
    name = node.get("name")
    if name in _NOT_BUILT or _is_package_crash(node):
        return True
    return bool(_FUNCTION.fullmatch(name) and (_PACKAGE.fullmatch(_package(node)) or ".go:" in output))


def case(node: XmlElement, status: CaseStatus, output: str) -> ReportCase:
    name, package = node.get("name"), _package(node)
    if status != "failed":
        return ReportCase(status, dotted_id(package, name))
    if name in _NOT_BUILT or (name == "TestMain" and any(mark in output for mark in _NOT_BUILT)):
        return run_error(go_build_failure(package, output))
    if name == "TestMain" or _is_package_crash(node):
        return run_error(go_failure(None, output))
    test = dotted_id(package, name)
    return ReportCase(status, test, go_failure(test, output))


def failed_parents(cases: Iterable[ReportCase]) -> set[str]:
    return parents_of(case.test for case in cases if case.test and case.failure and case.failure.runner == "go")


def passed_on_rerun(cases: Sequence[ReportCase]) -> set[str]:
    """Find the tests that gotestsum ran until they passed. `-count` repeats the others too, and forgives nothing."""
    failed = {case.test for case in cases if case.test and case.failure and case.failure.runner == "go"}
    passes = Counter(case.test for case in cases if case.test and case.status == "passed")
    if any(times > 1 and test not in failed and "/" not in test.rpartition(".")[2] for test, times in passes.items()):
        return set()
    return failed & passes.keys()


def _is_package_crash(node: XmlElement) -> bool:
    return node.get("name") == "Failure" and any(error.get("message") == "Runtime error" for error in node.all("error"))


def _package(node: XmlElement) -> str:
    """Find the import path, of which the class may be only the last part."""
    owner, suite = node.get("classname"), node.parent.get("name") if node.parent else ""
    return suite if not owner or suite.endswith(f"/{owner}") else owner
