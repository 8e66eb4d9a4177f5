"""TAP in a log, as node:test, tape, node-tap and bats print it."""

import re
from collections.abc import Sequence

from triage.readers.logs.runners.blocks import blocks, first_line, indent, starting_at, until
from triage.readers.logs.runners.results import Results, reader

_POINT = re.compile(r" *+(not )?ok \d++(?: -)? ?(.*?)(?: # (.*))?$| *+# Subtest: (.*)")
_PLAN = re.compile(r"1\.\.(\d{1,12})$")
_COUNT = re.compile(r"# (pass|fail|cancelled|skipped|skip|todo) ++(\d{1,12})$")
_STATED = re.compile(r"\s++(?:error|message): ")


@reader("tap", "not ok ", "TAP version ")
def read_tap(lines: Sequence[str], results: Results) -> None:
    suites: list[str] = []
    failed_depth = -1
    for block in blocks(lines, _POINT, _PLAN.match):
        red, name, directive, subtest = block.title.groups()
        depth = indent(block.title[0]) // 4
        suites = suites[:depth]
        if subtest is not None:
            suites.append(subtest)
            continue
        test = " > ".join([*suites, name])
        if (directive or "").upper().startswith(("SKIP", "TODO")):
            results.skipped(block.at, test)
        elif not red:
            results.passed(block.at, test)
        elif failed_depth <= depth:
            body = until(block.body, lambda line: line.strip() == "..." or line[:1] not in " #")
            body = [line for line in body if not line.lstrip().startswith(("---", "duration_ms"))]
            results.fail(range(block.at, block.at + 1 + len(body)), test, body, _message(body) or name)
        # A suite is `not ok` whenever a test in it is.
        failed_depth = depth if results.has_failed(test) or failed_depth > depth else failed_depth
    _finish(lines, results)


def _message(body: Sequence[str]) -> str:
    if stated := starting_at(body, _STATED.match):
        value = stated[0].partition(": ")[2]
        return first_line(stated[1:]) if value in ("|-", "|", ">-", ">") else value.strip("'\"")
    comments = (line.lstrip("# ") for line in body if line.startswith("#"))
    return next((comment for comment in comments if comment.endswith(" failed")), "")


def _finish(lines: Sequence[str], results: Results) -> None:
    for block in blocks(lines, _PLAN, lambda line: line and not line.startswith("# ")):
        counts = {found[1]: int(found[2]) for line in block.body if (found := _COUNT.match(line))}
        if "pass" in counts:
            failed = counts.get("fail", 0) + counts.get("cancelled", 0)
            skipped = sum(counts.get(word, 0) for word in ("skipped", "skip", "todo"))
            results.finish(block.at, passed=counts["pass"], failed=failed, skipped=skipped)
