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
from gateways.files import as_text, decode
from gateways.secrets import redact
from lanes.agents import claude, codex, command
from lanes.agents.output import json_lines
from lanes.drift.pip_settings import index_settings
from lanes.fixers.agent_summary import read_summary
from lanes.fixers.pins.choices import DependencyFiles, choices
from lanes.fixers.pins.pin import Pin
from lanes.fixers.pins.python import entries_in
from lanes.fixers.pins.set_up_use import SetUpUse
from lanes.fixers.pins.text_file import TextFile
from lanes.publish.commit_style import CommitStyle, PastCommit
from lanes.publish.peoples_edits import with_our_text_replaced
from lanes.replay.workflow.actions import plan_action
from lanes.replay.workflow.actions.checks import CHECKS
from lanes.replay.workflow.actions.installers import INSTALLERS
from lanes.replay.workflow.actions.setup import SETUPS
from lanes.replay.workflow.expressions import expand, is_true, may_be_true
from lanes.replay.workflow.expressions.values import MAX_TEXT
from lanes.replay.workflow.needs import last_check, needs_of, tools_of
from lanes.replay.workflow.publishing import publishing_among
from lanes.replay.workflow.read import find_job, read_jobs, step_index
from lanes.replay.workflow.scripts.called import commands_reached
from lanes.replay.workflow.scripts.commands import leaves_process_running
from lanes.replay.workflow.scripts.system import apt_packages_in, system_needs
from lanes.verifier.inspection import forbidden, patch_text, warning_signs
from routines.loop.pacing import LoopLineFilter
from routines.patrol import handoff
from routines.runner import sources
from routines.runner.strangers import without_strangers
from routines.trial.input_file import read_input
from state import markers, markup
from state.config.catalog import parse_routine
from state.config.cron import Cron, checked_expression, checked_zone
from state.config.durations import parse_duration
from state.config.project import AgentSettings, Config
from state.config.routine import RoutineSource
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
from triage.readers.comparison import versions_in
from triage.readers.versions.compare import changes_between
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


def versions(data):
    green, red = data[: len(data) // 2], data[len(data) // 2 :]
    before, after = versions_in(io.BytesIO(green)), versions_in(io.BytesIO(red))
    assert changes_between(after, after) == []
    for change in changes_between(before, after):
        assert change.before != change.after
        for text in filter(None, [change.name, change.before, change.after]):
            assert re.fullmatch(r"[@A-Za-z0-9][\w.+!:~/-]{0,213}", text, re.ASCII)
    is_sound(read(io.BytesIO(red), known_red=True, green=io.BytesIO(green)))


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
    reply, found = sources._parse("Source", data, ()), sources.NewItems(frozenset())
    found.take("news", RoutineSource(run="true"), reply)
    assert (found.known, bool(found.items)) == ([], bool(reply.items))
    checkpoint = reply.checkpoint
    assert checkpoint is None or (len(checkpoint) <= sources.LONGEST_CHECKPOINT and b"\0" not in checkpoint.encode())


def trial_input(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        given = read_input(Path(file.name))
    assert len(json.loads(given.as_masked_json(()))["items"]) == len([*map(without_strangers, given.items)])


def comment(data):
    text = decode(data)
    assert all(words and all(len(word.split()) <= 1 for word in words) for words in commands_in(text))
    assert not commands_in("> " + text.replace("\n", "\n> "))


def marker(data):
    text = decode(data)
    assert all(key.split() == [key] for key in markers.noticed_keys(text))
    ours = markers.LaneMarker.find(text) or markers.LaneMarker(id="7", head="a" * 40)
    assert markers.LaneMarker.find(ours.stamp(text)) == ours
    assert "Our new text." in with_our_text_replaced(text, "Our new text.")


def outside_text(data):
    text = decode(data)
    summary, style = read_summary(text), CommitStyle.of(map(PastCommit, text.split("\n")[:100]))
    subject = markup.commit_text(style.subject(summary.subject if summary else "", "fix", ["a/b.py"]), 150)
    assert "\n" not in subject
    for shown in (
        markup.defused(text),
        markup.inline(text),
        markup.code(text),
        markup.block(text),
        markup.prose(text, 800),
        subject,
    ):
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


def pip_index_settings(data):
    text = as_text(data)
    settings = index_settings([text], {"requirements.txt": text, "pyproject.toml": text})
    assert all(name.startswith("PIP_") for name in settings)


def dependency_file(data):
    file = TextFile.of(data)
    assert file.content_with(file.text) == data
    for path in ("requirements.txt", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "package.json"):
        pin = Pin("npm" if path == "package.json" else "pypi", "werkzeug", "<", "3.0.0", "2.3.7", "3.0.1")
        files = DependencyFiles({path: file.text}, SetUpUse(frozenset([path]), "tox"), {"flask": ["werkzeug"]})
        for choice in choices([pin], files):
            assert choice.texts[path] != file.text
            if path == "package.json":
                json.loads(choice.texts[path])
            else:
                assert "werkzeug" in {entry.name for entry in entries_in(path, choice.texts[path])}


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
    reader = claude.ClaudeCode(AgentSettings.model_validate("claude"), None, None)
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


def expression(data):
    contexts = {"matrix": {"os": "Linux", "rows": [{"a": 1.5}, None]}, "env": {}}
    text = decode(data)
    assert len(expand(text, contexts)) <= MAX_TEXT
    assert may_be_true(text, contexts, lambda path: True) or not is_true(text, contexts)


def workflow(data):
    """Every file of the repository has this text: the workflow, and any action, script or version file it names."""
    text = decode(data)
    jobs = read_jobs(lambda path: text, "ci.yml")
    for job in jobs[:3]:
        assert find_job(jobs, job.name).name == job.name
        assert not job.steps or step_index(job, job.steps[0].name) == 0
        assert set(job.needs) <= set(needs_of(job, last_check(job), lambda path: text))
        tools_of(job, len(job.steps), lambda path: text)


def step_script(data):
    text = decode(data)
    for each in commands_reached(f"{text}\nmake\nnpm test", "", lambda path: text):
        assert all(re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", name) for name in apt_packages_in(each))
        publishing_among([each])
        list(system_needs(each))
    leaves_process_running(text)


def action_inputs(data):
    """The first line is the value of every input, and the rest is every file."""
    value, _, file = decode(data).partition("\n")
    names = ("version", "args", "run_install", "tool", "python-version-file", "node-version-file", "version-file")
    for name in (*SETUPS, *INSTALLERS, *CHECKS):
        plan = plan_action(f"{name}@v1", dict.fromkeys(names, value), lambda path: file)
        assert all(isinstance(request.version, str) for request in plan.tools)
