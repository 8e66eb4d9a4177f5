"""The stacks that pytest-timeout and faulthandler print as they end a session, which then has no summary."""

import re
from collections.abc import Sequence

from state.models.reading import Failure
from triage.readers.reports.javascript_ids import project_path
from triage.readers.text import MESSAGE_CHARS, clip_line, clip_middle

DUMP_OPENING = re.compile(r"\+{5} Timeout \+{5}|Timeout \(\d++:\d\d:[\d.]++\)!$")
_THREAD = re.compile(r"~++ Stack of |(?:Current t|T)hread 0x")
_FRAME = re.compile(r'  File "(?P<file>[^"]++)", line (?P<line>\d++),? in (?P<function>\S++)')
_INSTALLED = re.compile(r"(?i)(?:site|dist)-packages|[/\\]lib[/\\](?:python|pypy)\d|\\lib\\[^\\]++$|^<|[/\\]pytest$")
_CALLED_BY_PYTEST = ("pytest_pyfunc_call", "_callTestMethod")


def timed_out_test(dump: Sequence[str], root: str, running: str | None) -> Failure | None:
    """Find the test in a dump. Only verbose output shows its class and parameters, as the `running` test."""
    stacks: list[list[re.Match[str]]] = [[]]
    for line in dump:
        if _THREAD.match(line):
            stacks.append([])
        elif frame := _FRAME.match(line):
            stacks[-1].append(frame)
    stack = next((frames for frames in stacks if any("_pytest" in frame["file"] for frame in frames)), stacks[-1])
    if any("most recent call first" in line for line in dump):
        stack.reverse()
    own = [frame for frame in stack if not _INSTALLED.search(frame["file"]) and frame["function"] != "<module>"]
    tests = [frame for frame in own if frame["function"].startswith("test")]
    if not tests and any(frame["function"] in _CALLED_BY_PYTEST for frame in stack):
        tests = own
    test = running or (f"{_path(tests[0], root)}::{tests[0]['function']}" if tests else None)
    if not own and not test:
        return None
    place = f" at {_path(own[-1], root)}:{own[-1]['line']}, in {own[-1]['function']}" if own else ""
    shown = stack[stack.index(own[0]) :] if own else stack[-10:]
    message = clip_line(f"{test or 'pytest'} timed out{place}", MESSAGE_CHARS)
    detail = clip_middle("\n".join([message, *(frame[0] for frame in shown)]))
    return Failure(test=test, message=message, detail=detail, runner="pytest")


def _path(frame: re.Match[str], root: str) -> str:
    file, folder = frame["file"].replace("\\", "/"), root.replace("\\", "/") + "/"
    return file.removeprefix(folder) if root and file.startswith(folder) else project_path(file)
