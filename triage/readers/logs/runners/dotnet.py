"""`dotnet test`, and the console runners of xUnit.net and NUnit."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, deeper_than, indent, matching, until, without_prefix
from triage.readers.logs.runners.results import RunCollector, log_reader

_XUNIT_CLOCK = re.compile(r"\[xUnit\.net [\d:.]++\]")
_TIME = r"(?: \[[<\d][\w .]*+\])?$"
_VSTEST = re.compile(rf" *+(Failed|X|Passed|√|Skipped|!) ++([A-Za-z_].*?){_TIME}")
_XUNIT = re.compile(r" *+(\S.*) \[(FAIL|SKIP)\]$")
_DOTTED = re.compile(r"[A-Za-z_]\w*+[.+]\w")
_NUNIT = re.compile(r"\d++\) (?:Test |SetUp |TearDown )?(?:Failed|Failure|Error|Invalid|Cancelled) : (.+)")
_PLATFORM = re.compile(r"failed (\S.*) \([\dms ]++\)$")
_SUMMARY = re.compile(
    r" *+(?:(?:Passed|Failed)! ++- Failed: |Total tests: \d|Test Count: \d|\S++ ++Total: ++\d++, Errors: "
    r"|Tests run: \d++, Errors: )"
)
_MORE_COUNTS = re.compile(r" ++(?:Passed|Failed|Skipped): \d++$")
_ENDS = re.compile(r"Test Run (?:Failed|Summary)|Results File|Run Settings|Tests Not Run|\d++\) \w++ : |Test run ")


@log_reader(
    "dotnet",
    "Error Message:",
    " [FAIL]",
    "! - Failed:",
    "!  - Failed:",
    "Total tests: ",
    "Errors and Failures",
    "Errors, Failures and Warnings",
    "Test Count: ",
    "TEST EXECUTION SUMMARY",
    "Test run summary: ",
)
def read_dotnet(raw: Lines, results: RunCollector) -> None:
    lines = without_prefix(_XUNIT_CLOCK, raw)
    _take_vstest(lines, results)
    for block in blocks(lines, _XUNIT):
        if block.title[2] == "SKIP":
            results.skipped(block.at, block.title[1])
        elif _DOTTED.match(block.title[1]):
            body = deeper_than(indent(block.title[0]), block.body)
            results.fail(block.span_with(body), block.title[1], body)
    for opening in (_NUNIT, _PLATFORM):
        for block in blocks(lines, opening, _ends_block):
            results.fail(block.span, block.title[1], block.body[:200])
    for at, line in matching(_SUMMARY, lines):
        counts = " ".join([line, *filter(_MORE_COUNTS.match, lines[at + 1 : at + 4])])
        total, failed = "total tests count run", "failed errors failures"
        results.finish_summary(at, counts, total=total, failed=failed, skipped="skipped inconclusive", labelled=True)


def _ends_block(line: str) -> bool:
    return bool(_ENDS.match(line) or _SUMMARY.match(line) or _XUNIT.match(line))


def _take_vstest(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _VSTEST, _ends_block):
        status, name = block.title.groups()
        heading = [line.strip() for line in block.body[:3]]
        if status in ("Failed", "X") and "Error Message:" in heading:
            body = until(block.body[heading.index("Error Message:") + 1 :], lambda line: "Standard Output M" in line)
            results.fail(block.span, _qualified(name, body), body[:200])
        elif status in ("Passed", "√", "Skipped") and (block.title[0].endswith("]") or _DOTTED.match(name)):
            (results.skipped if status == "Skipped" else results.passed)(block.at, name)


def _qualified(name: str, trace: Lines) -> str:
    """NUnit and MSTest print only the method, but its frame has the class."""
    method = name.partition("(")[0].strip()
    if method.isidentifier():
        for line in trace:
            owner, found, _ = line.strip().partition(f".{method}(")
            if found and owner.startswith("at "):
                return f"{owner.removeprefix('at ')}.{name}"
    return name
