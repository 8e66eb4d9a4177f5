"""A pin's lock files, with the real uv and a registry on loopback."""

import sys
from itertools import product
from types import SimpleNamespace

import pytest

from lanes.fixers.fix_modes.tools import lock_command
from lanes.fixers.pins import patch_with_lock_files
from lanes.fixers.pins.lock_files import lock_files_of, updated
from lanes.verifier.inspection import read_patch
from tests.lanes.checkout.support import need
from tests.support.registry import OLD, Registry

PROJECT = '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["url{}", "pad"]\n'


def test_the_nearest_lock_file_of_each_kind_is_the_files_own():
    tracked = {"uv.lock", "a/uv.lock", "poetry.lock", "a/b/yarn.lock", "other/pdm.lock"}
    assert lock_files_of(["a/b/pyproject.toml", "requirements.txt"], tracked) == {
        "a/uv.lock": "uv",
        "poetry.lock": "poetry",
    }


@pytest.mark.parametrize(
    ("tool", "version", "ending"),
    [
        ("poetry", "Poetry (version 1.8.3)", "lock --no-update"),
        ("poetry", "Poetry (version 2.1.1)", "lock"),
        ("yarn", "1.22.22", "install --ignore-scripts"),
        ("yarn", "4.1.0", "install --mode=update-lockfile"),
        ("npm", "11.1.0", "install --package-lock-only --ignore-scripts --no-audit"),
        ("uv", "uv 1.0.0", "lock"),
    ],
)
def test_the_command_suits_the_tools_version(tool, version, ending):
    assert " ".join(lock_command(tool, version)).endswith(f" {tool} {ending}")


@pytest.mark.parametrize("script", ["uv sync --default-index http://own", "npm ci --@acme:registry=http://own"])
def test_no_tool_is_run_where_only_set_ups_command_names_the_index(tmp_path, script):
    (tmp_path / "uv.lock").write_text("")
    assert updated(SimpleNamespace(path=tmp_path, set_up_scripts=[script]), "uv.lock", "uv") is None


@pytest.mark.slow
def test_a_lock_file_gets_the_bound_but_neither_set_ups_upgrades_nor_a_mirror(project, checkouts_for, monkeypatch):
    need("uv")

    def pin():
        patch, stale = patch_with_lock_files(checkout, {"pyproject.toml": PROJECT.format("<2").encode()})
        return {each.path: each.new_text for each in read_patch(checkouts.repository.git, "HEAD", patch).changes}, stale

    with Registry() as registry, Registry() as mirror:
        for server, name in product((registry, mirror), ("url", "pad")):
            server.wheel(name, "1.0", OLD)
        project.env |= registry.env
        project.write({"pyproject.toml": PROJECT.format("")})
        assert project.shell(f"uv lock --python {sys.executable}").code == 0
        registry.wheel("pad", "2.0", OLD)
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{registry.url}/simple")
        checkouts = checkouts_for({"other": ""}, confined=True, setup="uv lock --upgrade && grep pad-2.0 uv.lock")
        with checkouts.checkout("HEAD") as checkout:
            checkout.set_up()
            changed, stale = pin()
            assert (list(changed), stale) == (["pyproject.toml", "uv.lock"], "")
            assert 'specifier = "<2"' in changed["uv.lock"] and "pad-2.0" not in changed["uv.lock"]

            monkeypatch.setenv("UV_DEFAULT_INDEX", f"{mirror.url}/simple")
            changed, stale = pin()
            assert (list(changed), stale, "/simple/url/" in mirror.requests) == (["pyproject.toml"], "uv.lock", True)
