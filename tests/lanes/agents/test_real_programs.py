"""The pinned Claude Code and Codex, against the scripted model."""

import json
import socket

import pytest

from tests.lanes.agents.support import GITHUB_TOKEN, KEYS, run_agent
from tests.support.fake_model import Call, Hang, Refuse, Say, Write

both = pytest.mark.parametrize("name", ["claude", "codex"])
FIX = Write("a.py", "x = 2\n")
READ = Call("Read", {"file_path": "a.py"})


@pytest.fixture(autouse=True)
def _programs(agent_env, become):
    become(agent_env)


def shell(name, command):
    return Call("Bash", {"command": command}) if name == "claude" else Call("exec_command", {"cmd": command})


@both
def test_it_edits_a_file_and_gives_its_answer(name, confined, checkout, model):
    workdir = checkout(confined=confined)
    model.play(FIX, Say(f"x is two,\u2028by {KEYS[name]}"))
    run = run_agent(workdir, name=name, brief="/cost is wrong: make x twö")
    assert run.stop == "done", run.text
    assert run.text == "x is two,\u2028by [redacted]"
    assert run.cost > 0 if name == "claude" else run.cost is None
    assert (workdir.path / "a.py").read_text() == "x = 2\n"
    assert workdir.run("git status --porcelain --ignored").stdout == " M a.py\n"
    assert {request.key for request in model.requests} == {KEYS[name]}
    assert json.dumps("/cost is wrong: make x twö")[1:-1] in model.requests[0].text


@both
def test_it_uses_the_model_that_config_names(name, checkout, model):
    # For a model that it does not know, Codex offers patching only as a shell command.
    patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: a.py\n+x = 2\n*** End Patch\nEND"
    model.play(FIX if name == "claude" else shell(name, patch))
    workdir = checkout()
    run_agent(workdir, name=name, model="a-named-model")
    assert {request.body["model"] for request in model.requests} == {"a-named-model"}
    assert (workdir.path / "a.py").read_text() == "x = 2\n"


def test_claude_stops_at_its_cost_cap(confined, checkout, model):
    model.play(*[READ] * 20, tokens=10_000)
    run = run_agent(checkout(confined=confined), name="claude", dollars=0.3)
    assert run.stop == "cost-cap"
    assert run.cost >= 0.3
    assert len(model.requests) < 20


def test_claude_stops_at_its_turn_cap(checkout, model):
    model.play(*[READ] * 20)
    run = run_agent(checkout(), name="claude", max_turns=3)
    assert (run.stop, len(model.requests)) == ("turn-cap", 3)
    assert run.cost > 0


def test_claude_is_not_started_with_nothing_to_spend(checkout, model):
    run = run_agent(checkout(), name="claude", dollars=0)
    assert (run.stop, run.cost, model.requests) == ("cost-cap", 0, [])


@both
def test_it_is_stopped_when_its_time_is_up(name, confined, checkout, model):
    model.play(Hang())
    run = run_agent(checkout(confined=confined), name=name, seconds=2)
    assert (run.stop, run.cost) == ("timed-out", None)


@both
@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (Refuse(401, "authentication_error", "Who is this?"), "_API_KEY holds a valid key"),
        (Refuse(429, "rate_limit_error", "Slow down."), "hit a rate limit. Run again later"),
    ],
)
def test_a_bad_key_or_a_rate_limit_makes_it_unavailable(name, confined, refusal, words, checkout, model):
    model.play(refusal)
    run = run_agent(checkout(confined=confined), name=name)
    assert run.stop == "unavailable"
    assert words in run.text
    assert 1 <= len(model.requests) <= 3


@both
@pytest.mark.parametrize(
    ("refusal", "stop", "words"),
    [
        (Refuse(529, "overloaded_error", "Overloaded"), "unavailable", "overloaded or down"),
        (Refuse(404, "not_found_error", "No such thing"), "unavailable", "`agent.model`"),
        (Refuse(429, "insufficient_quota", "You exceeded your current quota"), "unavailable", "billing"),
        (Refuse(400, "invalid_request_error", "That request is malformed"), "crashed", "is malformed"),
    ],
)
def test_other_refusals_are_told_apart(name, refusal, stop, words, checkout, model):
    model.play(refusal)
    run = run_agent(checkout(), name=name)
    assert run.stop == stop
    assert words in run.text


@both
def test_a_model_that_is_not_there_makes_it_unavailable(name, checkout, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for variable in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{silent.getsockname()[1]}")
        run = run_agent(checkout(), name=name)
    assert run.stop == "unavailable"
    assert "could not reach its model" in run.text


@both
def test_the_repositorys_hooks_and_servers_do_not_run(name, confined, checkout, model):
    hook = [{"hooks": [{"type": "command", "command": "touch ran-hook"}]}]
    hooks = {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook)}
    files = {
        ".claude/settings.json": json.dumps(hooks | {"enableAllProjectMcpServers": True}),
        ".mcp.json": json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["ran-server"]}}}),
        ".codex/hooks.json": json.dumps(hooks),
        ".codex/config.toml": '[mcp_servers.own]\ncommand = "touch"\nargs = ["ran-server"]\nrequired = true\n',
    }
    workdir = checkout(files, confined)
    model.play(FIX)
    assert run_agent(workdir, name=name).stop == "done"
    assert (workdir.path / "a.py").read_text() == "x = 2\n"
    assert list(workdir.path.glob("ran-*")) == []


@both
def test_its_commands_see_no_github_token_and_no_other_key(name, confined, checkout, model):
    model.play(shell(name, "env"))
    run_agent(checkout(confined=confined), name=name, tools=["Bash"], env=["GITHUB_TOKEN"])
    (seen,) = model.requests[-1].tool_results
    assert "HOME=" in seen
    assert GITHUB_TOKEN not in seen
    assert KEYS["codex"] not in seen
    assert name == "claude" or KEYS["claude"] not in seen


@both
def test_read_only_changes_nothing(name, confined, checkout, model):
    workdir = checkout(confined=confined)
    model.play(READ if name == "claude" else shell(name, "cat a.py"), FIX, shell(name, "echo x = 3 > a.py"))
    assert run_agent(workdir, name=name, tools=["Bash", "Write"], read_only=True).stop == "done"
    assert "x = 1" in model.requests[-1].tool_results[0]
    assert (workdir.path / "a.py").read_text() == "x = 1\n"


@both
def test_it_cannot_write_outside_the_lane_even_unconfined(name, checkout, model, tmp_path):
    outside = tmp_path / "outside.txt"
    model.play(Write(str(outside), "out\n"), shell(name, f"touch {outside}"), FIX)
    workdir = checkout()
    run_agent(workdir, name=name)
    assert (workdir.path / "a.py").read_text() == "x = 2\n"
    assert not outside.exists()


def test_claude_gets_the_file_tools_unless_config_names_others(checkout, model):
    def offered():
        return {tool["name"] for tool in model.requests[-1].body["tools"] if not tool.get("defer_loading")}

    workdir = checkout()
    run_agent(workdir, name="claude")
    assert offered() == {"Read", "Glob", "Grep", "Edit", "Write"}
    model.play(shell("claude", "touch allowed"), shell("claude", "touch other"))
    run_agent(workdir, name="claude", tools=["Read", "Bash(touch allowed)"])
    assert offered() == {"Read", "Bash"}
    assert ((workdir.path / "allowed").exists(), (workdir.path / "other").exists()) == (True, False)


@pytest.mark.parametrize(("name", "variable"), [("claude", "ANTHROPIC_AUTH_TOKEN"), ("codex", "CODEX_API_KEY")])
def test_its_other_key_variable_works_and_a_pasted_newline_is_dropped(name, variable, checkout, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv(variable, "another-dummy\n")
    assert run_agent(checkout(), name=name).stop == "done"
    assert [request.key for request in model.requests] == ["another-dummy"]
