"""Turn the cases that pytest wrote back into node ids, so that they can be run again."""

import re
from collections.abc import Sequence

from state.models.reading import Failure
from triage.readers.logs.runners.pytest.node_ids import frames_in
from triage.readers.logs.runners.pytest.tracebacks import error_line
from triage.readers.reports.cases import CaseStatus, ReportCase
from triage.readers.reports.xml_tree import XmlElement
from triage.readers.text import NO_ERROR_SHOWN, clip_middle, headline, plain

_COLLECTION = ("collection failure", "collection skipped")
_TEST_MODULE = re.compile(r"test_\w+|\w+_test|tests?")
_FUNCTION = re.compile(r"test\w*+(?:\[.*\])?", re.DOTALL)
_DOTTED = re.compile(r"[\w.-]+")
_MARKED_ERROR = re.compile(r"^E {3}", re.MULTILINE)
# All that pytest puts on a suite. Other Python runners add to it, or name the suite after a class.
_SUITE_ATTRIBUTES = {"name", "errors", "failures", "skipped", "skips", "tests", "time", "timestamp", "hostname"}


def is_writer(node: XmlElement, traceback: str) -> bool:
    suite, owner = node.parent, node.get("classname")
    if suite and (suite.get("name") == "pytest" or (suite.parent and suite.parent.get("name") == "pytest tests")):
        return True
    if any(child.get("message") in _COLLECTION or child.get("type").startswith("pytest.") for child in node.children):
        return True
    if not _DOTTED.fullmatch(owner) or not _FUNCTION.fullmatch(node.get("name")):
        return False
    if ".py:" in traceback and _MARKED_ERROR.search(traceback):
        return True
    if suite and (suite.get("name").startswith((owner, "nosetests")) or suite.attributes.keys() - _SUITE_ATTRIBUTES):
        return False
    module = _split_owner(owner)[0].rpartition("/")[2].removesuffix(".py")
    return node.get("file").endswith(".py") or module.startswith("test_") or module.endswith("_test")


def case(node: XmlElement, status: CaseStatus, faults: Sequence[XmlElement], traceback: str) -> ReportCase:
    name = node.get("name")
    if not name and status != "failed":  # The test that was running when the session was interrupted.
        return ReportCase("skipped", stops_suite=True)
    test = _id(node, traceback) if name and (node.get("classname"), name) != ("pytest", "internal") else None
    if status != "failed":
        return ReportCase(status, test)
    stated = plain(faults[0].get("message")) if faults else ""
    first_traceback = plain(faults[0].text).splitlines() if faults else []
    message = error_line(first_traceback) or headline(stated) or headline(traceback) or NO_ERROR_SHOWN
    failure = Failure(test=test, message=message, detail=clip_middle(traceback or stated), runner="pytest")
    return ReportCase(status, test, failure, stops_suite=test is None or stated in _COLLECTION)


def _id(node: XmlElement, traceback: str) -> str:
    owner, name = node.get("classname"), node.get("name")
    is_module = not owner or any(child.get("message") in _COLLECTION for child in node.children)
    dotted = f"{owner}.{name}".strip(".") if is_module else owner
    # `file` is where the test is defined, which for an inherited test is not the module that collected it.
    for path in [node.get("file").replace("\\", "/"), *(path for path, _ in frames_in(traceback.splitlines()))]:
        module = path.removesuffix(".py").replace("/", ".")
        if path and f"{dotted}.".startswith(f"{module}."):
            classes = dotted[len(module) :].split(".")[1:]
            break
    else:
        path, classes = (dotted.replace(".", "/") + ".py", []) if is_module else _split_owner(dotted)
    return "::".join([path, *classes] if is_module else [path, *classes, name])


def _split_owner(dotted: str) -> tuple[str, list[str]]:
    """Split a dotted name into file and classes: the module is named like a test file, classes are capitalised."""
    parts = dotted.split(".")
    end = len(parts)
    while end > 1 and parts[end - 1].lstrip("_")[:1].isupper():
        end -= 1
    if end < len(parts) - 1 and not _TEST_MODULE.fullmatch(parts[end - 1]):
        end = len(parts) - 1
    return "/".join(parts[:end]) + ".py", parts[end:]


def without_early_attempts(suite: list[tuple[XmlElement, ReportCase]]) -> list[tuple[XmlElement, ReportCase]]:
    """Keep a retried test's last case. Plugins write each earlier attempt as a pass, which the suite does not count."""
    parent = suite[0][0].parent if suite else None
    counted = parent.get("tests") if parent and parent.get("name") == "pytest" else ""
    if not counted.isdecimal() or int(counted[:12]) >= len(suite):
        return suite
    last = {case.test: at for at, (_, case) in enumerate(suite)}
    early = {at for at, (_, case) in enumerate(suite) if case.status == "passed" and at < last[case.test]}
    retried = {suite[at][1].test for at in early}
    return [
        (node, ReportCase("flaky", case.test) if case.status == "passed" and case.test in retried else case)
        for at, (node, case) in enumerate(suite)
        if at not in early
    ]
