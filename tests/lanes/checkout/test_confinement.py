import os
import socket
from pathlib import Path

from gateways import sandbox
from tests.lanes.checkout.support import both_ways


def plant(path, text="planted"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_private_files_are_hidden_and_toolchains_are_not(checkouts_for, project, tmp_path, monkeypatch):
    home = Path(project.env["HOME"])
    names = (".ssh/key", ".cargo/credentials.toml", ".local/share/keyrings/login", "node/etc/npmrc")
    hidden = [*(plant(home / name) for name in names), plant(project.path / ".env"), plant(tmp_path / "other")]
    plant(home / ".cargo/bin/one", "#!/bin/sh\necho one\n")
    plant(home / "node/include/node/data", "two\n")
    plant(home / "node/bin/two", f"#!/bin/sh\ncat {home}/node/include/node/data\n")
    (home / ".local/bin").mkdir()
    (home / ".local/bin/two").symlink_to(home / "node/bin/two")
    monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{home}/.local/bin:{home}:{os.environ['PATH']}")
    shown = plant(tmp_path / "shown" / "file", "three\n")
    with checkouts_for(confined=True).checkout("HEAD") as checkout:
        assert checkout.run(["cat", *map(str, hidden), f"{project.path}/.git/config"]).stdout == ""
        assert checkout.run(f"one; two; cat {shown}", visible=[shown.parent]).stdout == "one\ntwo\nthree\n"
        places = f"{shown.parent} {home} {home}/.cargo/bin {project.path} {project.path}/.git/objects . $HOME $TMPDIR"
        writing = f"for place in {places}; do touch $place/new && echo yes || echo no; done"
        assert checkout.run(writing, visible=[shown.parent]).stdout.split() == ["no"] * 5 + ["yes"] * 3
        assert checkout.run(f"kill -0 {os.getpid()}").code


def test_the_network_is_there_only_when_asked_for(checkouts_for):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f'python -c "import socket; socket.create_connection({listener.getsockname()})"'
        with checkouts_for(confined=True, setup=connect).checkout("HEAD") as checkout:
            checkout.set_up()
            codes = [checkout.run(connect).code, checkout.run(connect, network=True).code]
            codes.append(checkout.run_tests(connect).code)
        with checkouts_for(confined=True, test_network=True).checkout("HEAD") as checkout:
            codes.append(checkout.run_tests(connect).code)
    assert codes == [1, 0, 1, 0]


@both_ways
def test_the_environment_is_an_allow_list(checkouts_for, project, monkeypatch, confined):
    refused = {"GITHUB_TOKEN": "dummy-token", "COPY": "dummy-token", "ANTHROPIC_API_KEY": "dummy-key", "RUNNER_OS": "x"}
    for name, value in (refused | {"UNNAMED": "x", "NAMED": "x", "CI": "1", "GOPROXY": "off"}).items():
        monkeypatch.setenv(name, value)
    plant(Path(project.env["HOME"], ".config/pip/pip.conf"), "[global]\nno-index = yes\n")
    checkouts = checkouts_for(confined=confined, setup="env >seen", test_env=["NAMED", *refused])
    with checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        outputs = (checkout.path / "seen").read_text(), checkout.run("env", env={"GH_TOKEN": "x", "MINE": "x"}).stdout
    in_setup, in_run = (dict(line.split("=", 1) for line in text.splitlines()) for text in outputs)
    asked = {*refused, "UNNAMED", "NAMED", "CI", "GOPROXY", "PIP_NO_INDEX", "GH_TOKEN", "MINE"}
    assert in_setup.keys() & asked == {"NAMED", "CI", "GOPROXY", "PIP_NO_INDEX"}
    assert in_run.keys() & asked == {"NAMED", "CI", "MINE"}
    assert in_run["HOME"] != project.env["HOME"]


def test_a_missing_or_refusing_bubblewrap_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install bubblewrap" in sandbox.why_unavailable()
    plant(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    assert "Permission denied. Allow user namespaces" in sandbox.why_unavailable()
