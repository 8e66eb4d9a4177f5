"""What each parser promises for any bytes. A function returns if the promise held, or raises the parser's refusal."""

import io
import json
import math
import re
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from dawnpatrol.commands.helpers.env_file import read_env_file
from gateways.files import decode
from gateways.secrets import redact
from lanes.agents import claude, codex, command
from lanes.agents.output import json_lines
from lanes.verifier.inspection import forbidden, patch_text, warning_signs
from routines.loop.pacing import LoopLineFilter
from routines.patrol import handoff
from routines.runner import sources
from state import markers, markup
from state.config.catalog import parse_routine
from state.config.cron import Cron, checked_expression, checked_zone
from state.config.durations import parse_duration
from state.config.project import AgentSettings, Config
from state.config.yaml_file import load_yaml
from state.models.reading import EXCERPT_LINES
from state.models.routine_state import RoutineState
from state.models.work import LaneResult
from state.store.commit import LEDGER_FILE
from state.store.triage_files import from_files, to_files
from state.store.versions import from_versioned, refusing_damage, to_versioned
from tests.lanes.verifier.inspection.support import BASE, SLUGIFY, TARGET, TEST_FILE, patched
from triage.readers import read
from triage.readers.archive import read_artifact
from triage.sources.command_text import commands_in
from triage.sources.issue_file import read_issue_file

NOW = datetime(2026, 3, 4, tzinfo=UTC)
_LIVE = re.compile(r"(?im)(?<![a-z0-9])@[a-z0-9]|#[0-9]|<!--|##\[|^\s*::|\[skip ci\]|[\x00-\x08\x0b-\x1f]")
_PATCHED_FILES = (
    *(SLUGIFY, TEST_FILE, "conftest.py", "pyproject.toml", "setup.cfg", "package.json", "Makefile"),
    *("a.js", "a.test.js", "a.go", "a_test.go", "src/lib.rs", "data.json"),
)


@contextmanager
def _saved(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        yield Path(file.name)


def _can_be_stored(value):
    assert value.model_validate_json(value.model_dump_json()) == value


def is_sound(reading):
    assert (reading.outcome == "failed") == bool(reading.failures) == (reading.failure_class != "none")
    lines = reading.excerpt.splitlines()
    assert len(lines) <= EXCERPT_LINES
    assert all(len(line) <= 400 for line in lines)
    assert all(len(failure.message.splitlines()) == 1 for failure in reading.failures)
    assert not {failure.test for failure in reading.failures} & {*reading.passed, *reading.flaky}
    _can_be_stored(reading)


def log_or_report(data):
    known_red = len(data) % 2 == 1
    reading = read(io.BytesIO(data), known_red=known_red)
    is_sound(reading)
    assert reading.outcome == "failed" or not known_red


def archive(data):
    for name, reading in read_artifact(io.BytesIO(data)):
        assert len(name.splitlines()) == 1
        is_sound(reading)


def issue_file(data):
    with _saved(data) as path:
        issues = read_issue_file(path)
    assert [issue.number for issue in issues] == sorted({issue.number for issue in issues})
    for issue in issues:
        _can_be_stored(issue)
        for moment in filter(None, (issue.created_at, issue.updated_at)):
            moment.astimezone(UTC)


def config(data):
    load_yaml(decode(data), Config, "config").model_dump_json()


def routine(data):
    found = parse_routine("digest", decode(data), Config())
    assert (found.run is None) != (found.agent is None)
    assert found.timeout > 0
    assert not found.cron or found.cron.next_after(NOW) > NOW
    assert all(target.label.startswith(target.kind) for target in found.deliver)
    found.model_dump_json()


def schedule(data):
    expression, _, zone = decode(data).partition("\n")
    cron = Cron(checked_expression(expression), checked_zone(zone) if zone else "UTC")
    assert cron.next_after(NOW) > NOW
    assert cron.in_words()


def duration(data):
    assert 0 < parse_duration(decode(data)) < math.inf


def source_reply(data):
    items, checkpoint = sources._parse("Source", data, ())
    harvest = sources.NewItems(frozenset())
    assert all(harvest.add("news", item) for item in items)
    assert checkpoint is None or (len(checkpoint) <= sources.LONGEST_CHECKPOINT and b"\0" not in checkpoint.encode())


def comment(data):
    text = decode(data)
    assert all(words and all(len(word.split()) <= 1 for word in words) for words in commands_in(text))
    assert not commands_in("> " + text.replace("\n", "\n> "))


def marker(data):
    text = decode(data)
    assert all(key.split() == [key] for key in markers.noticed_keys(text))
    ours = markers.LaneMarker.find(text) or markers.LaneMarker(id="7", head="a" * 40)
    assert markers.LaneMarker.find(ours.stamp(text)) == ours


def outside_text(data):
    text = decode(data)
    for shown in (markup.defused(text), markup.inline(text), markup.code(text), markup.block(text)):
        assert not _LIVE.search(shown)
        assert not commands_in(shown)
        assert not markers.LaneMarker.find(shown)
    fence, *body, _ = markup.block(text).split("\n")
    assert not any(fence.removesuffix("text") in line for line in body)
    token = "ghp_" + "a1" * 18
    assert token not in redact(f"{text} {token} {text}")


def patch(data):
    text = patch_text.unwrap(data)
    assert text.endswith(b"\n")
    assert patch_text.has_changes(text) or not patch_text.outside_path(text)
    for level in patch_text.strip_levels(text):
        assert patch_text.with_endings_of(text, level, lambda _: b"a\r\n").count(b"\n") == text.count(b"\n")


def patched_file(data):
    """The length chooses the file. Its old side is the new one without the middle third of its lines."""
    path, lines = _PATCHED_FILES[len(data) % len(_PATCHED_FILES)], decode(data).splitlines(keepends=True)
    old = "".join(lines[: len(lines) // 3] + lines[2 * len(lines) // 3 + 1 :])
    change = patched({path: "".join(lines)}, BASE | {path: old})
    for check in (*warning_signs(change, [TARGET]), *forbidden(change, Config())):
        _can_be_stored(check)


def env_file(data):
    with _saved(data) as path:
        for name, value in read_env_file(path).items():
            assert name.isidentifier()
            assert not set(value.encode()) & set(b"\0\n")


def pacing(data):
    line_filter, text = LoopLineFilter(), decode(data)
    rest = line_filter(text)
    if line_filter.pace_request is None:
        assert rest == text
    else:
        assert 0 <= (line_filter.pace_request.seconds or 0) < math.inf
        assert len(line_filter.pace_request.reason.splitlines()) == 1


def agent_output(data):
    text = data.decode(errors="replace")
    ran, events = SimpleNamespace(code=1, stdout=text, stderr=text, timed_out=False), json_lines(text)
    reader = claude.ClaudeCode(AgentSettings.model_validate("claude"))
    for run in (codex._outcome(ran, "KEY", 60), *map(reader._from_result, events)):
        assert run.cost is None or 0 <= run.cost < math.inf
        run.text.encode()
    claude._missing_tool(events, ("Read", "mcp__notes"))
    command._why_unavailable(ran, text)
    assert 0 <= (command._reported_cost(text) or 0) < math.inf


def _moments(value):
    if isinstance(value, datetime):
        yield value
    elif isinstance(value, dict | tuple | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _moments(inner)


def _has_usable_times(value):
    for moment in _moments(value.model_dump()):
        assert moment.tzinfo
        moment.astimezone(UTC)


def ledger(data):
    with refusing_damage("state"):
        memory = from_files({LEDGER_FILE: data})
    _has_usable_times(memory.ledger)
    assert len(from_files(to_files(memory)).ledger.findings) == len(memory.ledger.findings)


def logbook(data):
    with refusing_damage("state"):
        book = from_versioned(RoutineState, data, "logbook")
    _has_usable_times(book)
    stored = to_versioned(book).encode(errors="replace")
    assert json.loads(stored).keys() <= {"version", *RoutineState.model_fields}
    from_versioned(RoutineState, stored, "logbook")


def lane_result(data):
    with _saved(data) as path:
        result = handoff.read_file(path, LaneResult)
    assert isinstance(result.patch, bytes)
    assert 0 <= (result.cost or 0) < math.inf
    _can_be_stored(result)


def verdict(data):
    with _saved(data) as path:
        sealed = handoff.read_file(path, handoff.SealedVerdict)
    assert not sealed.is_genuine("seal", "run", "7")
    assert sealed.signed("seal", "run", "7").is_genuine("seal", "run", "7")
