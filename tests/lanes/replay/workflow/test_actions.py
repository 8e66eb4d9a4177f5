import os
import subprocess

import pytest

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions import plan_action
from lanes.replay.workflow.actions.checks import CHECKS
from lanes.replay.workflow.actions.installers import INSTALLERS
from lanes.replay.workflow.actions.plan import Call
from lanes.replay.workflow.actions.setup import SETUPS
from tests.lanes.replay.workflow.support import VERSION_FILES


def plan(uses, **inputs):
    return plan_action(uses, inputs, VERSION_FILES.get)


@pytest.mark.parametrize(
    ("uses", "inputs", "tools"),
    [
        ("Actions/Setup-Python@v5", {}, [("python", "3.12")]),
        ("actions/setup-python@v5", {"Python-Version": "3.9\npypy3.10\n"}, [("python", "3.9"), ("python", "pypy3.10")]),
        ("actions/setup-python@v5", {"python-version-file": "pyproject.toml"}, [("python", ">=3.9")]),
        ("actions/setup-python@v5", {"python-version-file": "../.python-version"}, [("python", "")]),
        ("astral-sh/setup-uv@v6", {"python-version": "3.13"}, [("python", "3.13"), ("uv", ">=0.5")]),
        ("actions/setup-node@v4", {"node-version-file": "./.nvmrc"}, [("node", "20.1.0")]),
        ("actions/setup-node@v4", {"node-version-file": ".tool-versions"}, [("node", "22.2.0")]),
        ("actions/setup-node@v4", {"node-version-file": "package.json"}, [("node", ">=18")]),
        ("actions/setup-node@v4", {"node-version-file": "broken.json"}, [("node", "")]),
        ("pnpm/action-setup@v4", {}, [("pnpm", "9.1.0")]),
        ("deadsnakes/action@v3", {"python-version": "3.14-dev"}, [("python", "3.14-dev")]),
        ("deadsnakes/action@v3", {"python-version": "3.14", "debug": "true"}, []),
        ("yezz123/setup-uv@v4", {"uv-version": "0.5.1"}, [("uv", "0.5.1")]),
        ("actions/setup-go@v5", {"go-version-file": "go.mod"}, [("go", "1.22")]),
        ("actions/setup-go@v6", {"go-version-file": "new/go.mod"}, [("go", "1.23.4")]),
        ("dtolnay/rust-toolchain@nightly", {"components": "a, b"}, [("rust", "nightly", {"components": "a,b"})]),
        ("dtolnay/rust-toolchain@master", {"toolchain": "1.70", "target": "a"}, [("rust", "1.70", {"targets": "a"})]),
        ("dtolnay/rust-toolchain@miri", {}, [("rust", "nightly", {"components": "miri"})]),
        (
            "actions-rust-lang/setup-rust-toolchain@v1",
            {"rust-src-dir": "lib"},
            [("rust", "1.79", {"components": "clippy"})],
        ),
        ("ATiltedTree/setup-rust@v1", {"rust-version": "1.46"}, [("rust", "1.46")]),
        ("actions-rs/toolchain@v1", {"toolchain": "beta"}, [("rust", "beta")]),
        (
            "actions/setup-java@v4",
            {"java-version": "17", "distribution": "zulu"},
            [("java", "17", {"distribution": "zulu"})],
        ),
        ("actions/setup-java@v4", {"java-version-file": ".tool-versions"}, [("java", "21.0.2")]),
        ("ruby/setup-ruby@v1", {}, [("ruby", "3.2.1")]),
        ("ruby/setup-ruby@v1", {"working-directory": "web"}, [("ruby", "3.3.0")]),
    ],
)
def test_a_set_up_action_asks_for_its_toolchain(uses, inputs, tools):
    assert plan(uses, **inputs).tools == tuple(ToolRequest(*tool) for tool in tools)


def test_a_projects_toolchain_file_outranks_rustups_default():
    planned = plan_action("dtolnay/rust-toolchain@stable", {}, {"rust-toolchain": "1.79\n"}.get)
    assert planned.tools == (ToolRequest("rust", "stable"), ToolRequest("rust", "1.79"))


def test_actions_that_run_nothing():
    assert plan("acme/unknown@v1") is None
    assert (plan("actions/cache@v4").script, plan("actions/cache@v4").outputs) == ("", {"cache-hit": "false"})
    assert plan("actions/checkout@v4", submodules="recursive").submodules
    assert not plan("actions/checkout@v4").submodules
    assert plan("astral-sh/setup-uv@v6", **{"python-version": "3.13"}).env == {"UV_PYTHON": "3.13"}
    assert plan("snok/install-poetry@v1").env == {"VENV": ".venv/bin/activate"}


@pytest.fixture
def run(tmp_path):
    """Run a plan's script with programs that only write down how they were called, and return those lines."""
    recorder = '#!/bin/sh\n{ printf "%s" "${0##*/}"; printf " <%s>" "$@"; echo; } >>"$HOME/calls"\n'
    (tmp_path / "bin").mkdir()
    for name in ("pnpm", "bundle", "uv", "go", "golangci-lint", "cargo"):
        (tmp_path / "bin" / name).write_text(recorder)
        (tmp_path / "bin" / name).chmod(0o755)
    env = {
        "HOME": str(tmp_path),
        "PATH": f"{tmp_path / 'bin'}:{os.defpath}",
        "GITHUB_ENV": "env",
        "GITHUB_PATH": "path",
    }

    def one(planned, **variables):
        (tmp_path / "calls").write_text("")
        subprocess.run(
            ["bash", "-ec", f"{planned.install}\n{planned.script}"], cwd=tmp_path, env=env | variables, check=True
        )
        return (tmp_path / "calls").read_text().splitlines()

    return one


def test_pnpm_installs_as_its_input_says(run):
    assert run(plan("pnpm/action-setup@v4", run_install="false")) == []
    assert run(plan("pnpm/action-setup@v4", run_install="true")) == ["pnpm <recursive> <install>"]
    several = plan("pnpm/action-setup@v4", run_install="- args: [--frozen-lockfile]\n- {args: ['$(a) b'], cwd: bin}")
    assert run(several) == ["pnpm <install> <--frozen-lockfile>", "pnpm <install> <$(a) b>"]


def test_bundler_installs_only_with_its_cache_and_a_gemfile(run, tmp_path):
    cached = plan("ruby/setup-ruby@v1", **{"bundler-cache": "true"})
    assert run(cached) == []
    (tmp_path / "Gemfile").touch()
    assert (run(plan("ruby/setup-ruby@v1")), run(cached)[-1]) == ([], "bundle <install> <--jobs> <4>")


def test_uv_activates_an_environment_when_asked(run, tmp_path):
    assert run(plan("astral-sh/setup-uv@v6", **{"python-version": "3.13"})) == []
    assert run(plan("astral-sh/setup-uv@v6", **{"activate-environment": "true"})) == [
        f"uv <venv> <--allow-existing> <{tmp_path}/.venv>"
    ]
    assert (tmp_path / "env").read_text() == f"VIRTUAL_ENV={tmp_path}/.venv\n"


def test_rust_denies_warnings_unless_the_job_has_flags_of_its_own(run, tmp_path):
    run(plan("actions-rust-lang/setup-rust-toolchain@v1"), RUSTFLAGS="")
    assert not (tmp_path / "env").exists()
    run(plan("actions-rust-lang/setup-rust-toolchain@v1"))
    assert (tmp_path / "env").read_text() == "RUSTFLAGS=-D warnings\n"


def test_a_checks_program_is_installed_once_and_its_inputs_stay_text(run):
    planned = plan("golangci/golangci-lint-action@v8", version="v2.1;b", args="--timeout '5 m' $(a); b")
    check = "golangci-lint <run> <--timeout> <5 m> <$(a);> <b>"
    assert run(planned) == ["go <install> <github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.1;b>", check]
    assert run(planned) == [check]


@pytest.mark.parametrize(
    ("uses", "inputs", "installed", "command"),
    [
        ("pre-commit/action@v3.0.1", {}, " pre-commit ", "pre-commit run --show-diff-on-failure --all-files"),
        ("astral-sh/ruff-action@v3", {}, " ruff==0.6.1 ", "ruff check"),
        (
            "astral-sh/ruff-action@v3",
            {"version-file": "uv.lock", "args": "format --check"},
            "==0.7.0 ",
            "ruff format --check",
        ),
        (
            "jakebailey/pyright-action@v2",
            {"version": "1.1.400", "python-version": "3.9", "warnings": "true", "extra-args": "src"},
            " pyright@1.1.400 ",
            "pyright --pythonversion 3.9 --warnings src",
        ),
        ("bnjbvr/cargo-machete@v0.7.0", {}, " cargo-machete@0.7.0)", "cargo machete"),
        ("psf/black@24.1.0", {"src": "a b"}, " black==24.1.0 ", "black --check --diff a b"),
        ("crate-ci/typos@v1.29.4", {"config": "a b.toml"}, " typos==1.29.4 ", "typos --config 'a b.toml' ."),
        ("golangci/golangci-lint-action@abc", {"working-directory": "old"}, "golangci-lint/cmd/", "golangci-lint run"),
        (
            "EmbarkStudios/cargo-deny-action@v2",
            {"command": "check bans"},
            " cargo-deny)",
            "cargo deny --all-features check bans",
        ),
    ],
)
def test_a_check_installs_the_version_that_ci_had_and_runs_it(uses, inputs, installed, command):
    planned = plan(uses, **inputs)
    assert (installed in planned.install, planned.script) == (True, command)


def test_a_python_package_is_built_and_checked_unless_the_job_attests_it():
    uses = "hynek/build-and-inspect-python-package@v2"
    whole, no_wheel = plan(uses), plan(uses, **{"skip-wheel": "true"})
    assert [line.split()[0] for line in whole.script.splitlines()] == [
        "pyproject-build",
        "check-wheel-contents",
        "twine",
    ]
    assert f"--outdir {whole.outputs['dist']}" in whole.script
    assert ("--sdist" in no_wheel.script, ".whl" in no_wheel.script) == (True, False)
    assert (whole.needs, bool(plan(uses, **{"attest-build-provenance-github": "true"}).needs)) == ((), True)


def test_a_program_that_no_registry_is_known_to_have_is_a_need():
    assert plan("taiki-e/install-action@v2", tool="nextest@0.9, protoc").needs == ("the program protoc",)


@pytest.mark.parametrize(("version", "is_met"), [("", True), ("v2.x", True), ("v1.x", False), ("2.0.1", False)])
def test_only_the_newest_deno_is_provided(version, is_met):
    assert (not plan("denoland/setup-deno@v2", **{"deno-version": version}).needs) == is_met


class _Everything(dict):
    """Gives each input a value that is a syntax error unless it is quoted."""

    def get(self, name, default=""):
        return ") ("


def test_no_input_but_a_script_becomes_shell_syntax():
    planners = {name: each for name, each in (SETUPS | INSTALLERS | CHECKS).items() if not name.endswith("/retry")}
    for name, planner in planners.items():
        planned = planner(Call("v1", _Everything(), VERSION_FILES.get))
        script = f"{planned.install}\n{planned.script}"
        assert subprocess.run(["bash", "-n"], input=script, text=True).returncode == 0, name
