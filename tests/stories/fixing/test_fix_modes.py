"""Lanes that the failing tool's own fix mode works, with the ruff that lints this project."""

import pytest

from tests.support.fake_github import Job
from tests.support.replay import needs_sandbox, workflow

CHECKS = "checks: {lint: ruff check --select F --output-format concise .}\n"
CONFIG = {".github/dawnpatrol.yml": f"{CHECKS}verify_runs: 2\n"}
UNUSED = "a.py:1:8: F401 [*] `os` imported but unused\n"
UNDEFINED = "a.py:3:7: F821 Undefined name `y`\n"


def red(hosted, files, log):
    hosted.push(files)
    hosted.hub.add_run("CI", {"lint": Job("failure", f"+ ruff check\n{log}")})


def test_a_draft_is_proven_with_no_fixer_in_the_config_and_made_again_after_a_conflict(hosted):
    red(hosted, CONFIG | {"a.py": "import os\n\nprint(1)\n"}, UNUSED)
    result = hosted.morning()
    assert (result.only["lane"]["verdict"], result.json["usage"]["attempts"]) == ("proven", 0)
    assert hosted.origin.git("show", f"{hosted.pull.head}:a.py") == "print(1)"
    assert "the fix mode of ruff check" in hosted.pull.body

    red(hosted, {"a.py": "import os  # Soon.\n\nprint(2)\n"}, UNUSED)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    assert hosted.origin.git("show", f"{hosted.pull.head}:a.py") == "print(2)"


@pytest.mark.slow
def test_a_part_is_not_claimed_and_is_tried_again_when_its_file_changes(hosted):
    red(hosted, CONFIG | {"a.py": "import os\n\nprint(y)\n"}, UNUSED + UNDEFINED)
    finding = hosted.morning().only
    assert (finding["state"], finding["lane"]["verdict"]) == ("stalled", None)
    assert hosted.origin.git("diff", "main", finding["lane"]["branch"]) == ""
    hosted.push({"a.py": "import os\n\nprint(1)\n"})
    assert hosted.morning().only["lane"]["verdict"] == "proven"


@pytest.mark.slow
def test_the_agent_starts_from_what_the_fix_mode_did(hosted, agent):
    config = agent.will({"shell": "sed -i.old s/y/1/ a.py && rm a.py.old"}, config=CHECKS)
    red(hosted, config | {"a.py": "import os\n\nprint(y)\n"}, UNUSED + UNDEFINED)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    assert (hosted.origin.git("show", f"{hosted.pull.head}:a.py"), len(agent.calls)) == ("print(1)", 1)


@pytest.mark.slow
def test_a_failure_that_it_cannot_touch_is_handed_over_with_no_attempt(hosted):
    red(hosted, CONFIG | {"a.py": "x = 1\n\nprint(y)\n"}, UNDEFINED)
    assert hosted.morning().only["state"] == "awaiting-review"
    assert "fix mode" not in hosted.pull.body


UNFORMATTED = "def test_a():\n    assert 1  +  1 == 2\n"


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize(
    ("path", "check"),
    [
        ("tests/test_a.py", "../tools/bin/ruff format --diff .."),
        ("pkg/a.py", "../tools/bin/ruff format .. && git diff --exit-code"),
    ],
)
def test_with_no_config_the_jobs_own_tool_makes_a_proven_draft(hosted, path, check):
    install = "mkdir -p tools/bin && cp $(command -v ruff) tools/bin"
    step = {"name": "Lint", "run": check, "working-directory": "docs"}
    hosted.push(workflow(install, step) | {path: UNFORMATTED, "docs/index.txt": ""})
    log = hosted.maintainer.run("replay", "--workflow", "ci.yml", "--job", "test", expect=1).stdout.splitlines()[:-1]
    log = [f"##[group]Run {check}", check, "##[endgroup]", *log, "##[error]Process completed with exit code 1."]
    hosted.hub.add_run("CI", {"test": Job("failure", "\n".join(log), step="Lint")})
    assert hosted.morning().only["lane"]["verdict"] == "proven", hosted.pull.body
    assert hosted.origin.git("diff", "--numstat", "main", hosted.pull.head) == f"1\t1\t{path}"
