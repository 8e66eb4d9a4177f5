"""Finding toolchains where their managers put them, and running what was found in the sandbox."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gateways import sandbox
from gateways.clock import Deadline
from lanes.checkout.home import prepare_home
from lanes.replay.toolchains.find import MissingToolchainError, find_toolchain
from lanes.replay.toolchains.request import ToolRequest
from tests.dawnpatrol.install.support import program as write_program
from tests.lanes.checkout.support import need
from tests.support.replay import needs_sandbox, workflow


def find(tool, version="", **options):
    return find_toolchain(ToolRequest(tool, version, options), Deadline(60))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a machine whose home is empty. Returns a function that puts a shell script there."""
    for name in [name for name in os.environ if name != "PYTEST_CURRENT_TEST"]:
        monkeypatch.delenv(name)
    for name, folder in {"HOME": "a [home]", "PATH": "a [home]/bin", "RUNNER_TOOL_CACHE": "a [home]/cache"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))

    def install(name, script):
        path = Path.home() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return install


@needs_sandbox
@pytest.mark.parametrize(("wanted", "is_said"), [("97.1.0", True), ("97.1.4", False)])
def test_a_later_patch_release_of_go_stands_in_with_a_warning(project, wanted, is_said):
    go = project.path.parent / "cache/go/97.1.4/x64/bin"
    go.mkdir(parents=True)
    write_program(go, "go", f'[ "$2" = GOPATH ] || printf "go97.1.4\\n{go.parent}\\n"')
    set_up = {"uses": "actions/setup-go@v5", "with": {"go-version-file": "go.mod"}}
    project.commit({"go.mod": f"module a\n\ngo {wanted}\n"} | workflow(set_up, "go version"))
    done = project.run("replay", "--workflow", "ci.yml", "--job", "test", env={"RUNNER_TOOL_CACHE": str(go.parents[3])})
    assert "go97.1.4" in done.stdout + done.stderr
    assert ("Warning: The job asks for Go" in done.stderr) == is_said
    assert ("Go 97.1.0, which this machine lacks. Using 97.1.4." in done.stderr) == is_said


@pytest.mark.parametrize(
    ("tool", "place", "answer"),
    [
        ("python", "cache/Python/97.1.0/x64/bin/python3", "97.1.0 cpython\n/usr"),
        ("python", ".local/share/uv/python/cpython-97.1.0-linux/bin/python3", "97.1.0 cpython\n/usr"),
        ("python", "miniforge3/envs/old/bin/python", "97.1.0 cpython\n/usr"),
        ("uv", "cache/uv/97.1.0/x86_64/uv", "uv 97.1.0 (abc 2026-01-01)"),
        ("node", ".nvm/versions/node/v97.1.0/bin/node", "97.1.0 "),
        ("node", ".asdf/installs/nodejs/97.1.0/bin/node", "97.1.0 Jod"),
        ("pnpm", ".cache/node/corepack/v1/pnpm/97.1.0/bin/pnpm.cjs", "97.1.0"),
        ("go", ".local/share/mise/installs/go/97.1.0/bin/go", "go97.1.0 X:nodwarf5\n/somewhere"),
        ("rust", ".rustup/toolchains/97.1-x86_64/bin/rustc", "rustc 97.1.0 (abc 2026-01-01)"),
        ("java", ".sdkman/candidates/java/97-tem/bin/java", 'Picked up it\nopenjdk version "97.1.0" 2026-01-01'),
        ("ruby", ".rbenv/versions/97.1.0/bin/ruby", "97.1.0 ruby"),
    ],
)
def test_each_managers_folder_is_searched(install, tool, place, answer):
    program = install(place, f"echo '{answer}'")
    found = find(tool, "97")
    assert (found.version, found.executable) == ("97.1.0", program)


def test_what_is_missing_is_named_and_nothing_that_downloads_is_started(install, monkeypatch):
    with pytest.raises(MissingToolchainError, match=r"needs Node, and this machine has no Node\. Install it"):
        find("node")
    monkeypatch.setenv("PATH", f"{Path.home()}/shims:{Path.home()}/bin")
    install("shims/node", ': >"$HOME/downloaded"; echo "22.0.0 "')
    install("bin/node", "echo '22.0.0 '; exit 1")
    install(".nvm/versions/node/v0/bin/node", "").write_bytes(b"\x7fELF for another processor")
    for version in ("20.1.0", "8.17.0"):
        install(f".nvm/versions/node/v{version}/bin/node", f"echo '{version} '")

    with pytest.raises(MissingToolchainError) as raised:
        find("node", "22")

    assert str(raised.value) == (
        "The job needs Node 22, and this machine has only 8.17.0, 20.1.0. Install it, such as with `nvm install`."
    )
    assert not (Path.home() / "downloaded").exists()
    with pytest.raises(MissingToolchainError, match="over 200 characters"):
        find("node", "2" * 201)


def test_rust_must_have_its_components_and_targets(install):
    folder = ".rustup/toolchains/stable-x86_64"
    for name in ("bin/rustc", "bin/rustfmt", "lib/rustlib/manifest-llvm-tools-preview-x86_64", "lib/rustlib/wasm/lib"):
        install(f"{folder}/{name}", "echo rustc 1.90.0")
    assert find("rust", "stable", components="rustfmt, llvm-tools", targets="wasm").version == "1.90.0"
    with pytest.raises(
        MissingToolchainError, match=r"Rust stable with clippy, rust-src, arm, which 1\.90\.0 here lacks"
    ):
        find("rust", "stable", components="clippy,rustfmt,rust-src", targets="arm")


def test_a_tool_in_a_shared_folder_brings_no_other_tool_to_the_front(install):
    for name in ("node", "npm", "java"):
        install(f"bin/{name}", "echo '20.1.0 '")
    (folder,) = find("node").programs
    assert sorted(path.name for path in folder.iterdir()) == ["node", "npm"]


@pytest.mark.parametrize(
    ("tool", "program", "command"),
    [
        ("python", sys.executable, "python3 -c 'import sys, ssl; assert sys.prefix == sys.base_prefix' && python -V"),
        ("uv", "uv", "uvx --version"),
        ("node", "node", "npm --version && node --version"),
        ("go", "go", "gofmt </dev/null && go version"),
        ("rust", "rustc", "cargo --version && rustc --version"),
        ("java", "java", "$JAVA_HOME/bin/java -version 2>&1"),
    ],
)
def test_a_real_toolchain_runs_in_the_sandbox(tool, program, command, tmp_path):
    need(program)
    if reason := sandbox.why_unavailable():
        pytest.skip(reason)
    found = find(tool, platform.python_version() if tool == "python" else "")
    env, visible = prepare_home(tmp_path, tmp_path)
    env |= {"PATH": os.pathsep.join([*map(str, found.programs), os.defpath]), "HOME": str(tmp_path)}
    view = sandbox.SandboxMounts(visible=[*found.visible, *visible], writable=[tmp_path])
    argv = sandbox.confine([shutil.which("sh"), "-c", command], Path("/"), view)

    done = subprocess.run(argv, env=env | dict(found.variables), capture_output=True, text=True)

    assert (done.returncode, found.version.partition("+")[0] in done.stdout) == (0, True), done.stdout + done.stderr
