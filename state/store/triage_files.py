"""Turn triage's state into its files, and back."""

from collections.abc import Iterable, Mapping

from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.message_field import dump_with_quotes
from state.models.run_record import STATUS_OF_TRIAGE, TRIAGE, RunRecord
from state.models.triage_state import TriageState
from state.store import loop_state
from state.store.commit import ISSUES_FILE, LEDGER_FILE, PAGE_FILE, RUNS_FILE
from state.store.versions import Json, from_lines, from_versioned, to_lines, to_versioned

_RUN_FIELDS = {"run_id", "reason", "started_at", "ended_at", "sources", "errors", "usage"}


def from_files(files: Mapping[str, bytes]) -> TriageState:
    """Read the state from its files. Raises ValueError for damage."""
    runs = read_runs(files.get(RUNS_FILE, b""))
    if LEDGER_FILE not in files:
        return TriageState(runs=runs)
    ledger = from_versioned(Ledger, files[LEDGER_FILE], LEDGER_FILE)
    if ISSUES_FILE not in files:
        ledger = ledger.but(tracker=ledger.tracker.but(since=None))
    issues = from_lines(Issue, files.get(ISSUES_FILE, b""), ISSUES_FILE)
    return TriageState(ledger, {issue.number: issue for issue in issues}, runs)


def to_files(state: TriageState, stored: TriageState | None = None) -> dict[str, bytes]:
    """Write the state's files, leaving out the ledger and the issues where `stored` has the same."""
    files = {PAGE_FILE: loop_state.render(state.ledger, state.runs), RUNS_FILE: write_runs(state.runs)}
    if stored is None or stored.ledger != state.ledger:
        files[LEDGER_FILE] = to_versioned(state.ledger)
    if stored is None or stored.issues != state.issues:
        issues = (state.issues[number] for number in sorted(state.issues))
        files[ISSUES_FILE] = to_lines(Issue, (issue.model_dump(mode="json", exclude_defaults=True) for issue in issues))
    return {name: text.encode(errors="replace") for name, text in files.items()}


def read_runs(content: bytes) -> tuple[RunRecord, ...]:
    """Read triage's records. A line stores the finer status as `status`, and the reason as `summary`."""

    def with_field_names(line: Json) -> Json:
        usage = line["usage"] if isinstance(line.get("usage"), dict) else {}
        return line | {
            "routine": TRIAGE,
            "status": next((common for own, common in STATUS_OF_TRIAGE.items() if own == line.get("status")), None),
            "triage_status": line.get("status"),
            "reason": line.get("summary", ""),
            "attempts": usage.get("attempts", 0),
            "cost": usage.get("cost"),
        }

    return tuple(from_lines(RunRecord, content, RUNS_FILE, with_field_names))


def write_runs(runs: Iterable[RunRecord]) -> str:
    def line(run: RunRecord) -> Json:
        fields = dump_with_quotes(run, include=_RUN_FIELDS, exclude_defaults=True)
        return {"run_id": run.run_id, "status": run.triage_status, "summary": fields.pop("reason", ""), **fields}

    return to_lines(RunRecord, map(line, runs))
