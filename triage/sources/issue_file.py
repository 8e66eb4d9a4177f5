"""Read issues from a file: a JSON array or JSON Lines, as from the REST API or `gh issue list --json`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gateways.errors import UsageError
from gateways.files import read_text
from state.markers import is_inbox_body, is_output_body
from state.markup import count
from state.models.issue import Issue
from state.models.triage_state import TriageState
from triage.evidence import IssuesRead
from triage.sources.payloads import issue_from

MAX_FILE_BYTES = 256 << 20
_REMEDY = "Give a JSON array or JSON Lines with `number` and `title`, as from `gh issue list --json number,title,body`."
_SPACE = re.compile(r"[\s\ufeff]*")


@dataclass(frozen=True)
class IssueFile:
    path: Path
    name: str = "issues"

    def read(self, stored: TriageState, now: datetime) -> IssuesRead:
        issues = {issue.number: issue for issue in read_issue_file(self.path)}
        # A file may be a filtered list, so it cannot show that one of GitHub's issues was closed.
        merged = issues | {number: issue for number, issue in stored.issues.items() if not issue.from_file}
        # GitHub's cursor would no longer describe these issues.
        cursor = stored.ledger.tracker.but(since=None)
        detail = f"{count(len(issues), 'open issue')} in {self.path.name}"
        return IssuesRead(self.name, detail, issues=merged, cursor=cursor)


def read_issue_file(path: Path) -> list[Issue]:
    """Read the open issues, lowest number first. Of two entries with one number, the later counts."""
    text = read_text(path, "issues file", MAX_FILE_BYTES)
    issues: dict[int, Issue] = {}
    for place, item in enumerate(_entries(text, path), start=1):
        if not isinstance(item, dict):
            raise UsageError(f"Entry {place} of the issues file {path} is not an object", _REMEDY)
        number = re.fullmatch(r"#?(\d{1,15})(\.0)?", str(item.get("number")).strip(), re.ASCII)
        if number is None or not isinstance(item.get("title"), str | int | float):
            lacking = "`title`" if number else "whole `number`"
            raise UsageError(f"Entry {place} of the issues file {path} has no {lacking}", _REMEDY)
        issue = issue_from(item, int(number[1]), from_file=True)
        is_open = str(item.get("state") or "open").strip().lower() not in ("closed", "merged")
        is_ours = is_inbox_body(issue.body) or is_output_body(issue.body)
        if is_open and not item.get("pull_request") and not is_ours:
            issues[issue.number] = issue
        else:
            issues.pop(issue.number, None)
    return [issues[number] for number in sorted(issues)]


def _entries(text: str, path: Path) -> Iterator[object]:
    """Yield the entries of an array, of JSON Lines, or of the arrays end to end that `gh api --paginate` prints."""
    if not text.strip():
        # A failed `gh ... > FILE` leaves this, and it must not read as "every issue was closed".
        raise UsageError(f"The issues file {path} is empty", "Export it again, or write [] for no issues.")
    decoder, position = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise UsageError(f"The issues file {path} is not valid JSON at {place}: {error.msg}", _REMEDY) from error
        except (RecursionError, ValueError) as error:
            raise UsageError(f"The issues file {path} nests too deep or holds too long a number", _REMEDY) from error
        if isinstance(value, dict) and "number" not in value and isinstance(value.get("items"), list):
            value = value["items"]
        for entry in value if isinstance(value, list) else [value]:
            yield from entry if isinstance(entry, list) else [entry]
