"""What is said when an agent cannot work, with stand-ins for a broken install."""

import re

import pytest

from lanes.agents import agent_for
from lanes.agents.environment import KEY_VARIABLE
from lanes.agents.installs import PACKAGES
from state.config.project import AgentSettings
from tests.lanes.agents.support import run_agent
from tests.support.project import CHECKOUT

both = pytest.mark.parametrize("name", PACKAGES)


def stand_in(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def test_ci_installs_the_versions_that_users_are_told_to():
    script = (CHECKOUT / ".ci" / "install-agents").read_text()
    assert sorted(re.findall(r"@[\w-]+/[\w-]+@[\d.]+", script)) == sorted(PACKAGES.values())


@both
def test_it_needs_its_program_and_its_own_key(name, become, monkeypatch, tmp_path):
    become({"PATH": str(tmp_path / "bin")} | {KEY_VARIABLE[other]: "dummy" for other in PACKAGES if other != name})
    agent = agent_for(AgentSettings(name=name))
    assert f"npm install --global {PACKAGES[name]}" in agent.why_not_ready()
    stand_in(tmp_path / "bin", name, f": > {tmp_path}/started")
    monkeypatch.setenv(KEY_VARIABLE[name], " ")
    assert f"Set {KEY_VARIABLE[name]}" in agent.why_not_ready()
    run = run_agent(None, name=name)
    assert (run.stop, run.text) == ("unavailable", agent.why_not_ready())
    monkeypatch.setenv(KEY_VARIABLE[name], "dummy")
    assert agent.why_not_ready() is None
    assert not (tmp_path / "started").exists()


def test_claude_code_on_a_cloud_provider_needs_no_key(become, tmp_path):
    stand_in(tmp_path / "bin", "claude", "")
    become({"PATH": str(tmp_path / "bin"), "CLAUDE_CODE_USE_BEDROCK": "1"})
    assert agent_for(AgentSettings(name="claude", env="CLAUDE_CODE_USE_BEDROCK")).why_not_ready() is None
    assert agent_for(AgentSettings(name="claude")).why_not_ready() is not None


@both
def test_a_version_that_refuses_our_flags_is_unavailable(name, env, become, checkout, tmp_path):
    stand_in(tmp_path / "bin", name, "echo 'error: unknown option' >&2; exit 2")
    become(env | {"PATH": f"{tmp_path / 'bin'}:{env['PATH']}", KEY_VARIABLE[name]: "dummy"})
    run = run_agent(checkout(), name=name)
    assert run.stop == "unavailable"
    assert PACKAGES[name] in run.text
    assert "unknown option" in run.text


def test_codex_is_not_asked_where_its_own_sandbox_cannot_start(env, become, checkout, tmp_path):
    script = f'[ "$1" = sandbox ] || : > {tmp_path}/asked; echo "bwrap: No permissions" >&2; exit 1'
    stand_in(tmp_path / "bin", "codex", script)
    become(env | {"PATH": f"{tmp_path / 'bin'}:{env['PATH']}", KEY_VARIABLE["codex"]: "dummy"})
    run = run_agent(checkout(), name="codex")
    assert run.stop == "unavailable"
    assert "user namespaces" in run.text
    assert not (tmp_path / "asked").exists()
