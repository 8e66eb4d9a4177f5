"""Inputs that once broke a parser."""

import json
from types import SimpleNamespace

import pytest

from gateways.errors import DawnpatrolError, UsageError
from lanes.agents import claude, codex
from lanes.agents.protocol import AgentRun
from lanes.verifier.inspection.blocks import blocks, rust_test_modules
from lanes.verifier.inspection.tokens import lex
from routines.core.job_files import ForgeryError
from routines.patrol.handoff import read_file
from state.config.project import AgentSettings, Config
from state.config.yaml_file import load_yaml
from state.markers import LaneMarker
from state.models.work import LaneResult
from tests.fuzz import invariants
from tests.lanes.verifier.inspection.support import signs
from triage.sources.issue_file import read_issue_file

ODD_TIMES = ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"]


@pytest.mark.parametrize("time", [*ODD_TIMES, "0001-01-01T00:00:00Z"])
def test_an_issues_impossible_time_and_count_are_left_out(tmp_path, time):
    (path := tmp_path / "issues.json").write_text(
        json.dumps({"number": 1, "title": "Crash", "created_at": time, "reactions": "9" * 4400})
    )
    (issue,) = read_issue_file(path)
    assert (issue.title, issue.created_at, issue.reactions) == ("Crash", None, 0)


@pytest.mark.parametrize("time", [*ODD_TIMES, "2026-03-04T05:06:07"])
def test_a_stored_time_that_cannot_be_compared_is_damage(time):
    with pytest.raises(DawnpatrolError, match=r"damaged.*actions\.since"):
        invariants.ledger(json.dumps({"version": 1, "actions": {"since": time}}).encode())
    with pytest.raises(DawnpatrolError, match=r"damaged.*started_at"):
        run = {"started_at": time, "run_id": "a", "routine": "b", "trigger": "request", "status": "done"}
        invariants.logbook(json.dumps({"version": 1, "runs": [run]}).encode())


@pytest.mark.parametrize(
    "fields", [{"patch_base64": "a"}, {"patch_base64": "é"}, {"seconds": float("nan")}, {"other_cost": 1e308}]
)
def test_a_lanes_result_that_could_not_be_used_or_stored_is_refused(tmp_path, fields):
    (path := tmp_path / "result.json").write_text(json.dumps({"base": "a"} | fields))
    with pytest.raises(ForgeryError):
        read_file(path, LaneResult)


def test_an_agents_events_may_have_any_shape():
    reader = claude.ClaudeCode(AgentSettings.model_validate("claude"), None, None)
    assert reader._from_result({"is_error": True, "errors": 7}) == AgentRun("crashed", "7")
    assert reader._from_result({"result": "a\ud800"}).text == "a?"
    for odd in (None, 1, [None], [[]]):
        assert "no tool `Read`" in claude._missing_tool([{"subtype": "init", "tools": odd}], ("Read",))
        assert claude._missing_tool([{"subtype": "init", "mcp_servers": odd}], ()) is None
    ran = SimpleNamespace(code=0, stdout='{"type": []}\n{"type": "turn.completed"}', stderr="", timed_out=False)
    assert codex._outcome(ran, "KEY", 60).stop == "done"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('test: "\\UFFFFFFFF"', "check its escapes"),
        ('test: "\\U00110000"', "check its escapes"),
        ("patterns: [{match: 'a{99999999999999999999}'}]", "not a regular expression"),
        (f"patterns: [{{match: '{'(' * 3000}'}}]", "not a regular expression"),
    ],
    ids=range(4),
)
def test_config_that_overflows_a_library_is_explained(text, words):
    with pytest.raises(UsageError, match=words):
        load_yaml(text, Config, "config")


def test_a_marker_that_could_not_be_written_again_is_not_ours():
    assert LaneMarker.find('<!-- dawnpatrol:lane {"id":"1","head":"\\u003c"} -->') is None


# With backtracking, these would never end.
def test_many_annotations_with_comments_are_read():
    text = "@Inject // why\n" * 39 + "int count;\n@Test // why\nvoid adds() {}\n"
    (block,) = blocks(lex("CartTest.java", text))
    assert (block.name, text[block.start :]) == ("adds", "@Test // why\nvoid adds() {}\n")


def test_many_attributes_on_one_line_are_read():
    text = "#[cfg(test)] " * 39 + "use a;\n#[cfg(test)]\n#[allow(a[0])]\nmod tests {}"
    assert rust_test_modules(lex("lib.rs", text)) == [range(text.rindex("#[cfg"), len(text))]


def test_a_sign_is_found_after_a_long_run_of_spaces():
    assert signs({"a.js": f"if{' ' * 200_000}(a) {{}}\ntry {{ a() }} catch {{}}\n"}) == {"error-swallowed"}
