"""Installing must not turn a project's `prettier --check .` red."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from dawnpatrol.install.rendering import render
from tests.dawnpatrol.install.support import CI, CONFIG, EVERY_OPTION, WORKFLOW, init
from tests.support.beats import ROUTINES_WORKFLOW, routine_files

_TOOLS = os.environ.get("DAWNPATROL_TEST_FORMATTERS")
COMMANDS = (
    "npm test",
    'pytest -k "a or b"',
    'make "test: all"',
    "make 'test: all'",
    "'it' \"is\" # quoted",
    '"C:\\tools\\test" --all',
    'one: "two"\nthree',
    "go test " + "./some/package/... " * 8 + "-count=1",
    "echo 'a:  b' " + "and more " * 12,
)


@pytest.mark.slow
@pytest.mark.skipif(not _TOOLS, reason="needs Prettier: set DAWNPATROL_TEST_FORMATTERS (.ci/install-formatters)")
def test_prettier_passes_every_file_that_init_writes(project):
    project.commit(CI | routine_files(digest={"schedule": "0 7 * * *", "run": "true"}))
    written = init(project, *EVERY_OPTION, "--heartbeat", "actions", "--skill")["written"]
    assert {CONFIG, WORKFLOW, ROUTINES_WORKFLOW} < set(written)
    configs = {}
    for number, command in enumerate(COMMANDS):
        text = render("config.yml", commands={"test": command, "setup": None}, agent=None)
        assert yaml.safe_load(text) == {"test": command}
        configs[f"config-{number}.yml"] = f"{text}# checksum\n"
    project.write(configs)

    prettier = Path(_TOOLS).absolute() / "js/node_modules/.bin/prettier"
    done = subprocess.run([prettier, "--check", *written, *configs], cwd=project.path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
