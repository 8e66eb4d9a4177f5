"""Every parser that we wrote: its invariant, its seeds, the source of its dictionary, and how it may refuse."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from gateways.errors import DawnpatrolError
from routines.patrol.handoff import SealedVerdict
from routines.runner.sources import _UnreadableError
from state.markers import LaneMarker, notice_marker
from state.models.ledger import Ledger
from state.models.routine_state import RoutineState
from state.models.work import LaneResult
from tests.fuzz import invariants as holds
from tests.fuzz import seeds
from tests.fuzz.seeds import as_json, filled, written_in


@dataclass(frozen=True)
class Target:
    invariant: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    source: str
    refusal: type[Exception] | tuple[()] = ()

    def accepts(self, data):
        with suppress(self.refusal):
            self.invariant(data)
            return True
        return False


def _stored(model):
    return lambda: as_json(filled(model) | {"version": 1})()


_ISSUE = {
    "number": 7,
    "title": "Crash",
    "body": "It fails",
    "state": "open",
    "labels": [{"name": "bug"}],
    "user": {"login": "ann"},
    "assignees": {"nodes": []},
    "comments": [{"body": "Duplicate of #3"}],
    "reactions": {"total_count": 2},
    "created_at": "2026-03-04T05:06:07Z",
}
_EVENTS = (
    {"type": "result", "subtype": "success", "result": "Done", "total_cost_usd": 0.5},
    {"type": "result", "is_error": True, "errors": ["API Error: 429"], "api_error_status": 429},
    {"subtype": "init", "tools": ["Read"], "mcp_servers": [{"name": "notes", "status": "connected"}]},
    {"type": "turn.failed", "error": {"message": "401 Unauthorized"}},
)
_MARKED = f"{notice_marker(['red:7'])}\n{LaneMarker(id='7', aliases=('b2',), head='a' * 40).render()}".encode()
_RISKY = rb"@\w|::|##\[|<!--|ghp_|skip ci|/dawnpatrol|```|\x1b"
_READERS, _WORKFLOW, _REFUSED = "triage/readers", "lanes/replay/workflow", DawnpatrolError

TARGETS = {
    "log": Target(holds.log_or_report, seeds.logs, f"{_READERS}/[lp]*/**/*.py"),
    "versions": Target(
        holds.versions, written_in("tests/triage/readers/versions/*.py", rb"\d\.\d"), f"{_READERS}/versions/*.py"
    ),
    "xml-report": Target(holds.log_or_report, lambda: seeds.reports(xml=True), f"{_READERS}/reports/*.py"),
    "text-report": Target(holds.log_or_report, lambda: seeds.reports(xml=False), f"{_READERS}/reports/*.py"),
    "archive": Target(holds.archive, seeds.archives, f"{_READERS}/archive.py"),
    "issue-file": Target(holds.issue_file, as_json([_ISSUE], {"items": [_ISSUE]}), "triage/sources/[ip]*.py", _REFUSED),
    "config": Target(
        holds.config, written_in("tests/stories/[mf]*/*.py", rb"^[a-z_]+: "), "state/config/project.py", _REFUSED
    ),
    "routine": Target(holds.routine, seeds.routines, "state/config/[rd]*.py", _REFUSED),
    "schedule": Target(
        holds.schedule,
        lambda: [b"30 7 * * 1-5\nAsia/Bangkok", b"*/5 1,2 L JAN-MAR 5L", b"0 0 LW * MON#2"],
        "state/config/cron.py",
        ValueError,
    ),
    "duration": Target(holds.duration, lambda: [b"90s", b"1h 30m", b"0.5d"], "state/config/durations.py", ValueError),
    "source-reply": Target(
        holds.source_reply,
        as_json({"items": [{"id": 1, "text": "a"}, {"id": 1}, "b"], "checkpoint": {"at": 2}}),
        "routines/runner/sources.py",
        _UnreadableError,
    ),
    "trial-input": Target(
        holds.trial_input,
        as_json([{"id": 1, "stranger": True}, "b"], {"items": [{"comments": [{}]}], "upstream": {"output": "a"}}),
        "routines/trial/input_file.py",
        _REFUSED,
    ),
    "comment": Target(
        holds.comment, written_in("tests/stories/actions/*.py", rb"/dawnpatrol"), "triage/sources/command_text.py"
    ),
    "marker": Target(holds.marker, lambda: [_MARKED], "state/markers.py"),
    "outside-text": Target(
        holds.outside_text, written_in("tests/stories/[ma]*/*.py", _RISKY), "[sg]*/[ms][ae][rc][kr]*.py"
    ),
    "patch": Target(
        holds.patch,
        written_in("tests/lanes/verifier/inspection/*.py", rb"\+\+\+ |@@"),
        "lanes/verifier/inspection/patch_text.py",
    ),
    "patched-file": Target(
        holds.patched_file,
        written_in("tests/lanes/verifier/inspection/*.py", rb"\n.*\n"),
        "lanes/verifier/inspection/**/*.py",
    ),
    "dependency-file": Target(
        holds.dependency_file,
        written_in("tests/lanes/fixers/test_pin_edits.py", rb"flask|werkzeug|ms"),
        "lanes/fixers/pins/**/*.py",
        UnicodeError,
    ),
    "index-settings": Target(
        holds.pip_index_settings,
        written_in("tests/lanes/drift/test_indexes.py", rb"pip install|index"),
        "lanes/drift/pip_settings.py",
        _REFUSED,
    ),
    "env-file": Target(
        holds.env_file,
        lambda: [b"# a\nexport A='b c' # d\nE=f\n"],
        "dawnpatrol/commands/helpers/env_file.py",
        _REFUSED,
    ),
    "pacing": Target(
        holds.pacing, written_in("tests/routines/loop/test_loop.py", rb"LOOP:"), "routines/loop/pacing.py"
    ),
    "agent-output": Target(holds.agent_output, as_json(*_EVENTS), "lanes/agents/*.py"),
    "expression": Target(
        holds.expression,
        written_in(f"tests/{_WORKFLOW}/test_expressions.py", rb"\$\{\{"),
        f"{_WORKFLOW}/expressions/*.py",
        _REFUSED,
    ),
    "workflow": Target(holds.workflow, seeds.workflows, f"{_WORKFLOW}/*.py", _REFUSED),
    "step-script": Target(
        holds.step_script,
        written_in(f"tests/{_WORKFLOW}/test_needs.py", rb"sudo|docker|publish"),
        f"{_WORKFLOW}/scripts/*.py",
    ),
    "action-inputs": Target(holds.action_inputs, seeds.action_inputs, f"{_WORKFLOW}/actions/*.py"),
    "ledger": Target(holds.ledger, _stored(Ledger), "state/models/[fw]*.py", _REFUSED),
    "logbook": Target(holds.logbook, _stored(RoutineState), "state/models/routine_state.py", _REFUSED),
    "lane-result": Target(holds.lane_result, _stored(LaneResult), "state/models/work.py", _REFUSED),
    "verdict": Target(holds.verdict, _stored(SealedVerdict), "state/models/receipt.py", _REFUSED),
}
