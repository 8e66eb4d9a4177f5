"""What `job tools` runs on a runner. Whatever would change this machine is a stand-in that keeps a log."""

import pytest

from dawnpatrol.commands.helpers.fetch_tools import fetch_tools
from gateways.errors import UsageError
from lanes.replay.replay import Replay
from lanes.replay.workflow.read import read_jobs
from tests.dawnpatrol.install.support import program

FILES = {
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.80"\n',
    ".github/workflows/ci.yml": """\
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: sudo apt-get install -y libwidget-dev
      - uses: dtolnay/rust-toolchain@stable
      - {uses: pnpm/action-setup@v4, with: {version: 9}}
      - run: pnpm test
""",
}


@pytest.fixture
def replay():
    (job,) = read_jobs(FILES.get, "ci.yml", "acme/widgets", "main", "0" * 40)
    return Replay(job, len(job.steps) - 1, FILES.get)


def test_a_failed_install_stops_no_other_and_apt_is_left_to_the_owner_of_a_runner(
    replay, tmp_path, monkeypatch, capsys
):
    for name in ("sudo", "npm"):
        program(tmp_path / "bin", name, f"echo {name} $1 >>log")
    program(tmp_path / "bin", "rustup", "echo rustup $3 >>log; echo 'no network' >&2; exit 1")
    runner = {"PATH": tmp_path / "bin", "RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path"}
    for name, value in (runner | {"RUNNER_ENVIRONMENT": "self-hosted", "GITHUB_OUTPUT": tmp_path / "out"}).items():
        monkeypatch.setenv(name, str(value))

    fetch_tools(replay)

    # The project's own file overrides the action's toolchain, so that one is fetched too.
    assert (tmp_path / "log").read_text().splitlines() == ["rustup stable", "rustup 1.80", "npm install"]
    assert (tmp_path / "path").read_text() == f"{tmp_path}/dawnpatrol/pnpm/node_modules/.bin\n"
    warnings = capsys.readouterr().err
    assert "libwidget-dev. Install them yourself" in warnings
    assert "Could not install rust 1.80: no network" in warnings


def test_it_installs_nothing_on_a_laptop(replay, tmp_path, monkeypatch):
    monkeypatch.delenv("RUNNER_TEMP", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="only on GitHub Actions"):
        fetch_tools(replay)
