"""Each fix mode with its real tool, in the sandbox. Dependencies are local folders, so no registry is asked."""

import json
import shutil
import subprocess

import pytest

from lanes.fixers.fix_modes import fix_until_green
from lanes.verifier.inspection import read_patch
from tests.lanes.checkout.support import need
from triage.plan.fixable import has_fix_mode

pytestmark = pytest.mark.slow

UGLY, NEAT = "x = ( 1 )\n", "x = 1\n"
ESLINT = 'export default [{ rules: { "prefer-const": "error", "no-extra-boolean-cast": "warn" } }];\n'
HOOKS = "repos:\n- repo: local\n  hooks:\n"
HOOKS += "  - {id: b, name: b, entry: black, language: system, types: [python]}\n"
HOOKS += "  - {id: r, name: r, entry: ruff check --select F401, language: system, types: [python]}\n"
TOX = "[testenv:style]\nskip_install = true\ncommands = python -m black --check a.py\n"


@pytest.fixture
def fix(formatters, checkouts_for):
    """Return the tools that ran and the new text of each changed file, once the check passes with the patch."""

    def run(files, command, *, is_whole=True, **config):
        checkouts = checkouts_for(files, confined=True, **config)
        git = checkouts.repository.git
        with checkouts.checkout("HEAD") as checkout:
            checkout.set_up()
            failures = checkout.run_tests(command).reading.failures
            checkout.tree.switch("HEAD")
            patch, tools = fix_until_green(git, checkout, command, "", network=False)
        with checkouts.checkout("HEAD") as checkout:
            checkout.tree.apply(patch)
            checkout.set_up()
            after = checkout.run_as_check(command)
        assert (after.code == 0) == is_whole, after.stdout + after.stderr
        assert "test -z" in command or any(map(has_fix_mode, failures)), failures
        return tools, {each.path: each.new_text for each in read_patch(git, "HEAD", patch).changes} if patch else {}

    return run


def test_tools_that_a_makefile_chains_fix_only_the_files_that_it_names(fix):
    need("make")
    recipe = "$(RUFF) check -q --select F401 src\n\tisort -c src\n\t$(RUFF) format --diff src\n\tdate > report.txt"
    source = f"import sys\nimport re\nimport os\n\n{UGLY}print(os, sys)\n"
    files = {"Makefile": f"RUFF = ruff\nlint:\n\t{recipe}\n", "src/a.py": source, "other.py": source}
    fixed = f"import os\nimport sys\n\n{NEAT}print(os, sys)\n"
    assert fix(files, "make lint") == (["ruff check", "isort", "ruff format"], {"src/a.py": fixed})


def test_a_tool_whose_failure_the_check_ignores_changes_nothing(fix):
    files = {"a.py": f"import os\n\n{UGLY}"}
    tools, changed = fix(files, "ruff check -q --select F401 . || true; black --check .")
    assert (tools, changed) == (["black"], {"a.py": f"import os\n\n{NEAT}"})


def test_an_unsafe_fix_is_left_though_the_project_allows_it(fix):
    files = {"ruff.toml": 'unsafe-fixes = true\nlint.select = ["F401", "E711"]\n', "a.py": "import os\nid == None\n"}
    assert fix(files, "ruff check .", is_whole=False) == (["ruff check"], {"a.py": "id == None\n"})


def test_a_module_in_an_environment_that_tox_makes(fix, formatters):
    (site,) = formatters.glob("pypi/lib/*/site-packages")
    files = {"tox.ini": f"{TOX}set_env = PYTHONPATH={site}\n", "a.py": UGLY}
    assert fix(files, "tox -e style") == (["black"], {"a.py": NEAT})


def test_the_projects_own_copy_of_a_tool_is_the_one_that_runs(fix, formatters):
    own = f"""printf '#!/bin/sh\\nexec {formatters}/pypi/bin/black -S "$@"\\n' > env/bin/black"""
    setup = f"mkdir -p env/bin && {own} && chmod +x env/bin/black"
    tools, changed = fix({"pkg/a.py": "x = ( 'a' )\n"}, "cd pkg && ../env/bin/black --check .", setup=setup)
    assert (tools, changed) == (["black"], {"pkg/a.py": "x = 'a'\n"})


def test_pre_commit_with_a_hook_that_fixes_and_one_that_only_checks(fix):
    files = {".pre-commit-config.yaml": HOOKS, "a.py": UGLY, "b.py": f"import os\n\n{NEAT}"}
    tools, changed = fix(files, "pre-commit run -a")
    assert (tools[:2], changed) == (["pre-commit", "ruff check"], {"a.py": NEAT, "b.py": NEAT})


def test_an_npm_script_keeps_its_options_and_warnings_stay(fix):
    package = json.dumps({"scripts": {"lint": "eslint src && prettier --no-semi -c 'src/*.js'"}})
    source = "let a = 1;\nif (!!a) alert(a);\n"
    files = {"package.json": package, "eslint.config.mjs": ESLINT, "src/a.js": source}
    assert fix(files, "npm run lint") == (["ESLint", "Prettier"], {"src/a.js": "const a = 1\nif (!!a) alert(a)\n"})


def test_a_script_that_node_starts_by_its_path(fix, formatters):
    command = f"node {formatters}/js/node_modules/prettier/bin/prettier.cjs --check a.js"
    assert fix({"a.js": "f( 1 )\n"}, command) == (["Prettier"], {"a.js": "f(1);\n"})


def test_biome(fix):
    assert fix({"a.js": "alert( 1 )\n"}, "biome ci a.js") == (["Biome"], {"a.js": "alert(1);\n"})


def test_gofmt_which_exits_with_0(fix):
    need("gofmt")
    files = {"a.go": "package a\nvar  X = 1\n"}
    assert fix(files, 'test -z "$(gofmt -l .)"') == (["gofmt"], {"a.go": "package a\n\nvar X = 1\n"})


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


def test_cargo_fmt(fix):
    need("cargo-fmt")
    files = {"Cargo.toml": crate("a"), "src/lib.rs": "pub fn a( ){}\n"}
    assert fix(files, "cargo fmt --all -- --check") == (["rustfmt"], {"src/lib.rs": "pub fn a() {}\n"})


def python_project(name, needs=""):
    return f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = [{needs}]\n'


def node_project(protocol):
    before = {"package.json": '{"name": "a"}\n', "dep/package.json": '{"name": "dep", "version": "1.0.0"}\n'}
    return before, {"package.json": json.dumps({"name": "a", "dependencies": {"dep": f"{protocol}:./dep"}})}


UV = {"pyproject.toml": python_project("a"), "dep/pyproject.toml": python_project("dep")}
UV_LATER = {"pyproject.toml": python_project("a", '"dep"') + '[tool.uv.sources]\ndep = {path = "dep"}\n'}
POETRY_LATER = {"pyproject.toml": python_project("a").replace("3.9", "3.10")}
CARGO = {"Cargo.toml": crate("a"), "src/lib.rs": "", "dep/Cargo.toml": crate("dep"), "dep/src/lib.rs": ""}
CARGO_LATER = {"Cargo.toml": crate("a", '[dependencies]\ndep = {path = "dep"}\n')}
GO = {"go.mod": "module a\n\ngo 1.19\n\nreplace x.test/dep => ./dep\n", "dep/go.mod": "module x.test/dep\n"}
GO_LATER = {"a.go": 'package a\n\nimport _ "x.test/dep"\n', "dep/d.go": "package dep\n"}


@pytest.mark.parametrize(
    ("before", "later", "lock", "check", "lock_file"),
    [
        (UV, UV_LATER, "uv lock", "uv lock --check", "uv.lock"),
        (UV, POETRY_LATER, "poetry lock", "poetry check --lock", "poetry.lock"),
        (*node_project("file"), "npm install --no-audit", "npm ci --no-audit", "package-lock.json"),
        (*node_project("link"), "pnpm install", "pnpm install --frozen-lockfile", "pnpm-lock.yaml"),
        (*node_project("file"), "yarn install", "yarn install --frozen-lockfile", "yarn.lock"),
        (CARGO, CARGO_LATER, "cargo generate-lockfile", "cargo check --locked", "Cargo.lock"),
        (GO, GO_LATER, "go version", "go mod tidy -diff", "go.mod"),
    ],
    ids=["uv", "poetry", "npm", "pnpm", "yarn", "cargo", "go"],
)
def test_a_stale_lock_file(fix, project, before, later, lock, check, lock_file):
    need(tool := lock.split()[0])
    project.write(before | {".gitignore": "node_modules\ntarget\n"})
    subprocess.run(lock, shell=True, cwd=project.path, check=True, capture_output=True)
    shutil.rmtree(project.path / "node_modules", ignore_errors=True)
    tools, changed = fix(later, check)
    assert (tools, list(changed)) == ([tool], [lock_file])
