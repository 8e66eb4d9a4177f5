"""Any command as the agent."""

import shlex
import sys

import pytest

from tests.lanes.agents.support import GITHUB_TOKEN, KEYS, run_agent


@pytest.fixture(autouse=True)
def _keys(env, become):
    become(env | {"ANTHROPIC_API_KEY": KEYS["claude"], "OPENAI_API_KEY": KEYS["codex"]})


def test_it_gets_the_brief_and_edits_the_lane(confined, checkout):
    workdir = checkout(confined=confined)
    run = run_agent(workdir, command='cat > a.py; echo "Done with $OPENAI_API_KEY"', brief="x = '$(twö)'\n")
    assert (run.stop, run.text, run.cost) == ("done", "Done with [redacted]", None)
    assert (workdir.path / "a.py").read_text() == "x = '$(twö)'\n"


def test_it_sees_the_model_keys_and_what_config_names_but_no_github_token(checkout, monkeypatch):
    hidden = {
        "GH_TOKEN": "one",
        "GH_ENTERPRISE_TOKEN": "two",
        "ACTIONS_RUNTIME_TOKEN": "three",
        "COPIED": f"https://x:{GITHUB_TOKEN}@example.com",
        "SHAPED": "ghp_" + "a1" * 18,
    }
    for name, value in (hidden | {"WANTED": "yes", "UNNAMED": "no", "https_proxy": "http://127.0.0.1:1"}).items():
        monkeypatch.setenv(name, value)
    workdir = checkout()
    run_agent(workdir, command="env > seen", env=["WANTED", "UNSET", "GITHUB_TOKEN", *hidden])
    seen = {line.partition("=")[0] for line in (workdir.path / "seen").read_text().splitlines()}
    assert seen >= {"WANTED", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "https_proxy"}
    assert not seen & {"GITHUB_TOKEN", "UNNAMED", "UNSET", *hidden}


def test_how_it_ended_is_read_from_its_exit_and_its_last_output(checkout):
    endings = {
        "no-such-program": "unavailable",
        "./a.py": "unavailable",
        "exit 75": "unavailable",
        "echo 'openai.AuthenticationError: Error code: 401' >&2; exit 1": "unavailable",
        "echo 'Error: Invalid API key'; exit 2": "unavailable",
        "echo 'HTTP 429 Too Many Requests' >&2; exit 1": "unavailable",
        "echo 'anthropic.RateLimitError: slow down' >&2; exit 1": "unavailable",
        "echo 'Rate limit exceeded, retried, then fixed it'": "done",
        "echo 'Rate limit exceeded'; seq 5; exit 1": "crashed",
        "echo 'FAILED tests/test_api.py::test_rate_limit_exceeded - assert 429 == 401'; exit 1": "crashed",
        "echo 'FAILED tests/test_api.py::test_invalid_api_key'; exit 1": "crashed",
        "printf '\\377'; exit 3": "crashed",
        "kill -9 $$": "crashed",
    }
    workdir = checkout()
    assert {command: run_agent(workdir, command=command).stop for command in endings} == endings


def test_its_cost_is_a_plain_number_on_its_last_line(checkout):
    costs = {
        'Fixed.\n{"cost_usd": 0.25}\n': 0.25,
        '{"total_cost_usd": 0}': 0,
        '{"cost_usd": 1}\nFixed.': None,
        '{"cost_usd": -1}': None,
        '{"cost_usd": NaN}': None,
        '{"cost_usd": 1e999}': None,
        f'{{"cost_usd": {"9" * 400}}}': None,
        '{"cost_usd": true}': None,
        '{"cost_usd": "1"}': None,
        "[1]": None,
    }
    workdir = checkout()
    assert {output: run_agent(workdir, command="cat", brief=output).cost for output in costs} == costs
    assert run_agent(workdir, command="cat; exit 1", brief='{"cost_usd": 2}').cost == 2


def test_it_is_stopped_when_its_time_is_up(checkout):
    assert run_agent(checkout(), command="sleep 60", seconds=0.1).stop == "timed-out"


@pytest.mark.parametrize("confined", ["confined"], indirect=True)
def test_the_sandbox_shows_the_files_it_names_and_a_scripts_folder(confined, checkout, project, tmp_path):
    project.at(tmp_path).write(
        {
            "my tools/fix.py": "import helper, sys; print(helper.WORD, open(sys.argv[1][7:]).read())",
            "my tools/helper.py": "WORD = 'helped'",
            "data/named.txt": "named",
            "data/beside.txt": "beside",
            "home/loose.sh": "echo loose; cat ${0%/*}/.netrc",
            "home/.netrc": "password",
        }
    )
    workdir = checkout(confined=confined)
    script = shlex.join([sys.executable, str(tmp_path / "my tools/fix.py"), f"--with={tmp_path}/data/named.txt"])
    assert run_agent(workdir, command=f"{script}; ls {tmp_path}/data").text == "helped named\nnamed.txt"
    assert run_agent(workdir, command=f"sh {tmp_path}/home/loose.sh || true").text == "loose"
