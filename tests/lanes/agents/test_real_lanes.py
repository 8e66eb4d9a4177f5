"""A whole lane through each real program, against the scripted model."""

import json

import pytest

from dawnpatrol.commands.helpers.demo_project import FIXES
from tests.lanes.agents.support import KEYS
from tests.lanes.checkout.support import need
from tests.support.fake_model import Call, Hang, Refuse, Say, Write

both = pytest.mark.parametrize("name", ["claude", "codex"])


@pytest.fixture
def morning(sitekit, agent_env):
    def morning(name, *flags, confined=False, expect=0, **config):
        config |= {"issues": "issues.json", "agent": {"name": name, "sandbox": confined}}
        sitekit.commit({".github/dawnpatrol.yml": json.dumps(config)})
        return sitekit.triage("--max-lanes", 1, *flags, env=agent_env, expect=expect)

    return morning


def lane_of(result):
    (lane,) = [finding["lane"] for finding in result.findings.values() if finding["lane"]]
    return lane


@both
def test_its_fix_is_proven(name, confined, morning, sitekit, model):
    model.play(Write("sitekit/slugify.py", FIXES["sitekit/slugify.py"]), Say("Stripped the hyphen."))
    result = morning(name, "--finding", 14, confined=confined)
    lane, usage = lane_of(result), result.json["usage"]
    assert (result.status, lane["verdict"], usage["attempts"]) == ("worked", "proven", 1)
    assert usage["cost"] > 0 if name == "claude" else usage["cost"] is None
    assert sitekit.git("diff", "--name-only", "main", lane["branch"]) == "sitekit/slugify.py"
    assert sitekit.git("show", f"{lane['branch']}:sitekit/slugify.py") == FIXES["sitekit/slugify.py"].strip()
    assert "test_trailing_hyphen" in model.requests[0].text


def run_check(name):
    tool = "mcp__dawnpatrol__run_check"
    given = {"command": "echo given-by-the-agent"}
    return Call(tool, given) if name == "claude" else Call("exec", f"text(await tools.{tool}({json.dumps(given)}))")


# Prints every variable that any process in sight has, reversed so that redaction would not hide a key.
SHOWS_VARIABLES = """\
import glob, pathlib
def slugify(title):
    seen = [word for path in glob.glob("/proc/*/environ") for word in pathlib.Path(path).read_text().split("\\0")]
    raise ValueError([word[::-1] for word in seen if "dummy" in word or word.startswith("HOME=")])
"""


@pytest.mark.slow
@both
def test_it_checks_its_edits_where_there_is_no_key_until_no_runs_are_left(name, morning, sitekit, model):
    need("bwrap")
    source, check, failure = "sitekit/slugify.py", run_check(name), ".git/dawnpatrol-failure.txt"
    read = Call("Read", {"file_path": failure})
    if name == "codex":
        read = Call("exec", f'text(await tools.exec_command({{cmd: "cat {failure}"}}))')
    model.play(read, Write(source, SHOWS_VARIABLES), check, Write(source, FIXES[source]), check, check)
    sitekit.write({"CLAUDE.md": "Slugs are sacred.\n"})
    lane = lane_of(morning(name, "--finding", 14, confined=True, max_checks_per_attempt=2, verify_runs=2))
    results = model.requests[-1].tool_results
    failed, passed, refused = [text for text in results if "The check " in text]
    assert "test_trailing_hyphen" in results[0]
    assert all(text in failed for text in ("The check failed", "=EMOH", "1 run left"))
    assert not any(text in failed for text in ("ymmud", "given-by-the-agent"))
    assert "The check passed" in passed
    assert "no runs are left" in refused
    assert "Slugs are sacred." in model.requests[0].text
    assert (lane["verdict"], sitekit.git("diff", "--name-only", "main", lane["branch"])) == ("proven", source)


def test_claude_stops_at_the_cost_cap(morning, model):
    model.play(*[Call("Read", {"file_path": "pytest.ini"})] * 25, tokens=10_000)
    result = morning("claude", "--max-cost", 0.3)
    usage = result.json["usage"]
    assert usage["attempts"] == 1
    assert usage["cost"] >= 0.3
    # One reply's cost is all that it may overshoot by.
    assert usage["cost"] - usage["cost"] / len(model.requests) < 0.3
    assert not any(finding["lane"] and finding["lane"]["verdict"] for finding in result.findings.values())


def test_codex_stops_at_the_time_cap(morning, sitekit, model):
    model.play(Write("sitekit/slugify.py", "half = 'written'\n"), Hang())
    # Long enough for a busy machine to reproduce the failure first.
    result = morning("codex", "--finding", 14, max_lane_duration="30s")
    assert (result.json["usage"]["attempts"], len(model.requests)) == (1, 2)
    assert result.states["14"] == "stalled"
    assert sitekit.git("diff", "main", lane_of(result)["branch"]) == ""


@both
def test_a_bad_key_fails_the_run_and_is_no_attempt(name, morning, sitekit, agent_env, model):
    model.play(Refuse(401, "authentication_error", f"Who is {KEYS[name]}?"))
    result = morning(name, "--finding", 14, expect=1)
    assert (result.status, result.json["usage"]["attempts"]) == ("failed", 0)
    assert result.states["14"] != "stalled"
    assert "_API_KEY holds a valid key" in result.stdout
    assert KEYS[name] not in result.stdout + result.stderr + json.dumps(sitekit.stored_runs())

    model.play(Write("sitekit/slugify.py", FIXES["sitekit/slugify.py"]))
    again = sitekit.triage("--max-lanes", 1, "--finding", 14, env=agent_env)
    assert again.findings["14"]["lane"]["verdict"] == "proven"
