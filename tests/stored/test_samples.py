"""What each format version stored must open whole in every later release. Never edit a sample: add the next one."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from state.models.history import History
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.models.task import LoopTask
from state.store.triage_files import from_files, to_files
from state.store.versions import from_versioned, to_versioned, version_of
from tests.support.hosted import STATE_BRANCH

SAMPLES = sorted(Path(__file__).parent.glob("format-*"))
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


def values_in(name, content):
    """Each value with the place where it stands."""

    def leaves(value, place):
        if not isinstance(value, dict | list):
            return {(place, value)}
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {leaf for key, part in parts for leaf in leaves(part, (*place, key))}

    is_lines = name.endswith(".jsonl")
    return leaves([json.loads(line) for line in content.splitlines()] if is_lines else json.loads(content), (name,))


def test_the_current_format_has_a_sample():
    newest = max(map(version_of, (Ledger, Issue, RunRecord, History, RoutineState, LoopTask)))
    assert {f"format-{number}" for number in range(1, newest + 1)} == {sample.name for sample in SAMPLES}


@each_sample
def test_nothing_is_lost_between_reading_and_writing(sample):
    files = {path.name: path.read_bytes() for path in sample.glob("*/*.json*")}
    (task_file,) = (sample / "tasks").iterdir()
    written = to_files(from_files(files))
    for name, model in (("history.json", History), ("logbook.json", RoutineState), (task_file.name, LoopTask)):
        written[name] = to_versioned(from_versioned(model, files[name], name)).encode()

    for name, content in files.items():
        assert values_in(name, content) - values_in(name, written[name]) == set()


@pytest.mark.slow
@each_sample
def test_the_commands_open_it(sample, hosted):
    state = hosted.maintainer.at(shutil.copytree(sample / "state", hosted.origin.path.with_name("state")))
    state.git("init", "--quiet")
    state.commit({})
    state.git("push", "--quiet", hosted.origin.path, f"HEAD:refs/heads/{STATE_BRANCH}")
    clone = hosted.clone()
    shutil.copytree(sample / "tasks", clone.path / ".git/dawnpatrol/tasks")
    runs = json.loads((sample / "state/logbook.json").read_text())["runs"]
    then = datetime.fromisoformat(runs[-1]["started_at"]) + timedelta(hours=1)
    clone.env["DAWNPATROL_CLOCK_OFFSET"] = str((then - datetime.now(UTC)).total_seconds())

    assert {run["run_id"] for run in runs} <= {run["run_id"] for run in clone.run("runs", "--json").json["runs"]}
    assert [job["task"] for job in clone.run("tasks", "--json").json["tasks"]] == ["echo hello"]
    assert "proven" in [lane["verdict"] for lane in clone.run("lanes", "--json").json["lanes"]]
    clone.run("report", "--out", "report.html")
    assert "slugify leaves a hyphen" in (clone.path / "report.html").read_text()
    # While GitHub cannot be read, triage goes on from what was stored.
    hosted.hub.fail("GET", ".", 403)
    states = clone.triage(expect=1).states
    assert sorted(states.values()) == ["awaiting-review", "ignored", "snoozed", "vetoed"]
