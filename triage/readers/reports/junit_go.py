"""Go's results as JUnit converters write them, read to the same ids and errors as `go test -json`."""

import re
from collections.abc import Iterable

from triage.readers.reports.cases import Case, Status, broken_run
from triage.readers.reports.failures import qualified
from triage.readers.reports.go_output import go_build_failure, go_failure, parents_of
from triage.readers.reports.xml_tree import Node

_FUNCTION = re.compile(r"(?:Test|Example|Benchmark|Fuzz)\w*+(?:/\S*+)?")
_PACKAGE = re.compile(r"[a-z0-9_.~-]++(?:/[\w.~-]++)*+")
_NOT_BUILT = ("[build failed]", "[setup failed]")


def wrote(node: Node, output: str) -> bool:
    name = node.get("name")
    if name in _NOT_BUILT or _is_package_crash(node):
        return True
    return bool(_FUNCTION.fullmatch(name) and (_PACKAGE.fullmatch(_package(node)) or ".go:" in output))


def case(node: Node, status: Status, output: str) -> Case:
    name, package = node.get("name"), _package(node)
    if status != "failed":
        return Case(status, qualified(package, name))
    if name in _NOT_BUILT or (name == "TestMain" and any(mark in output for mark in _NOT_BUILT)):
        return broken_run(go_build_failure(package, output))
    if name == "TestMain" or _is_package_crash(node):
        return broken_run(go_failure(None, output))
    test = qualified(package, name)
    return Case(status, test, go_failure(test, output))


def failed_parents(cases: Iterable[Case]) -> set[str]:
    return parents_of(case.test for case in cases if case.test and case.failure and case.failure.runner == "go")


def _is_package_crash(node: Node) -> bool:
    return node.get("name") == "Failure" and any(error.get("message") == "Runtime error" for error in node.all("error"))


def _package(node: Node) -> str:
    """The class may be only the last part of the import path."""
    owner, suite = node.get("classname"), node.parent.get("name") if node.parent else ""
    return suite if not owner or suite.endswith(f"/{owner}") else owner
