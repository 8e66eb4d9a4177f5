"""Pair each failing test with its own traceback."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from state.models.reading import Failure
from triage.readers.logs.runners.pytest.node_ids import rebuild, title_of
from triage.readers.logs.runners.pytest.session import PytestResult, PytestSession, TitledTraceback
from triage.readers.logs.runners.pytest.tracebacks import error_line
from triage.readers.reclassify import outage_behind
from triage.readers.text import NO_ERROR_SHOWN, clip_middle, headline

_PHASE = re.compile(r"ERROR (?:at \w+ of|collecting) |\[doctest\] ")
_SUBTEST = re.compile(r" [\[(]")
_SUBTEST_AFTER_PARAMETERS = re.compile(r"(?<=\]) [\[(]")
_CRASH_LINE = re.compile(r"(?:[A-Za-z]:)?[^\s:]++:\d++: (.+)")
_WORKER_LINE = re.compile(r"\[gw\d+\] \w+ -- Python")


def failures_of(session: PytestSession) -> list[Failure]:
    """Make one failure for each test. Another in its teardown, or in a subtest, adds to the detail."""
    messages: dict[str, str] = {}
    details: dict[str, dict[str, None]] = defaultdict(dict)
    for status in ("FAILED", "ERROR"):
        for result, traceback in _paired(session, status):
            lines = [line for line in traceback if not _WORKER_LINE.match(line)]
            detail = "\n".join(lines).strip("\n")
            message = error_line(lines) or _uncut(result.message, lines) or _plain_message(lines)
            messages[result.test] = messages.get(result.test) or message
            details[result.test][detail] = None
    failures = [
        Failure(
            test=None if test in ("test session", ".") else test,
            message=message or NO_ERROR_SHOWN,
            detail=clip_middle("\n\n".join(filter(None, details[test]))),
            runner="pytest",
        )
        for test, message in messages.items()
    ]
    if not failures and session.count("failed", "error", "errors", "subtests failed"):
        return [Failure(message="pytest reported failures without naming them", runner="pytest")]
    return failures


def _paired(session: PytestSession, status: str) -> Iterator[tuple[PytestResult, Sequence[str]]]:
    named = [result for result in session.results if result.status == status]
    results = [result for result in named if result.in_summary]
    summarised = {result.test for result in results}
    # Progress lines count only where the summary is missing or cut off.
    if not results or session.counts is None:
        results += [result for result in named if result.test not in summarised]
    tracebacks = [block for block in session.tracebacks if block.status == status]
    if not tracebacks and status == "FAILED":
        yield from _with_crash_lines(results, session.untitled)
        return
    matched, spare = _match_titles(results, tracebacks)
    unmatched = [at for at in range(len(results)) if at not in matched]
    if len(unmatched) == len(spare):  # Plugins choose their own titles, but keep the order.
        matched.update(zip(unmatched, spare, strict=True))
        spare = []
    for at, result in enumerate(results):
        yield result, _evidence(matched[at]) if at in matched else ()
    for block in spare:
        # Captured output can look like a title, so a block that nothing names must show an error.
        if not results or (not summarised and error_line(block.lines)) or _is_collection(block):
            yield PytestResult(status, _test_of(block, session)), _evidence(block)


def _evidence(block: TitledTraceback) -> Sequence[str]:
    outage = outage_behind(error_line(block.lines) or "", block.captured) if block.captured else None
    return [*block.lines, outage] if outage else block.lines


def _match_titles(
    results: Sequence[PytestResult], tracebacks: Sequence[TitledTraceback]
) -> tuple[dict[int, TitledTraceback], list[TitledTraceback]]:
    """Match results to tracebacks by title. Tests that share a title come in the order of their tracebacks."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for at, result in enumerate(results):
        waiting[title_of(result.test)].append(at)
    matched, spare = {}, []
    for block in tracebacks:
        title = _bare_title(block)
        if queue := waiting.get(title) or waiting.get(_without_subtest(title)):
            matched[queue.popleft()] = block
        else:
            spare.append(block)
    return matched, spare


def _is_collection(block: TitledTraceback) -> bool:
    return block.title.startswith("ERROR collecting ")


def _bare_title(block: TitledTraceback) -> str:
    phase = _PHASE.match(block.title)
    return block.title[phase.end() :] if phase else block.title


def _without_subtest(title: str) -> str:
    has_parameters = "[" in title.partition(" ")[0]
    label = (_SUBTEST_AFTER_PARAMETERS if has_parameters else _SUBTEST).search(title)
    return title[: label.start()] if label else title


def _test_of(block: TitledTraceback, session: PytestSession) -> str:
    if _is_collection(block):
        return _bare_title(block)
    return rebuild(_without_subtest(_bare_title(block)), block.lines, session.root, session.red_files)


def _with_crash_lines(
    results: Sequence[PytestResult], lines: Sequence[str]
) -> Iterator[tuple[PytestResult, Sequence[str]]]:
    """Pair results with the untitled `path:line: error` lines of --tb=line."""
    crashes = [found for line in lines if (found := _CRASH_LINE.match(line))]
    position = 0
    for result in results:
        opening = result.message.removesuffix("...")
        nearby = range(position, min(position + 20, len(crashes)) if opening or len(crashes) == len(results) else 0)
        at = next((at for at in nearby if crashes[at][1].startswith(opening)), None)
        if at is None:
            yield result, ()
        else:
            position = at + 1
            yield PytestResult(result.status, result.test, crashes[at][1]), [crashes[at][0]]


def _uncut(message: str, traceback: Sequence[str]) -> str:
    if not message.endswith("..."):
        return message
    opening = message.removesuffix("...").removeprefix("Failed: ")
    return next((line[line.index(opening) :] for line in traceback if opening and opening in line), message)


def _plain_message(traceback: Sequence[str]) -> str:
    """Find the message of what is no exception: a doctest's mismatch, a strict XPASS, a crashed worker."""
    for at, line in enumerate(traceback):
        if line in ("Expected:", "Expected nothing") or line.startswith("UNEXPECTED EXCEPTION"):
            return headline(" ".join(part.strip() for part in traceback[at : at + 4]))
    return headline("\n".join(traceback))
