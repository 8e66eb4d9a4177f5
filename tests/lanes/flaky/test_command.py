"""`dawnpatrol flaky TEST`, with real runners. Each printed command is run as a person would run it."""

import json
from pathlib import Path

import pytest

from lanes.checkout.runners.pytest import PytestSession
from lanes.flaky.conditions import CommandWriter, Conditions
from tests.lanes.checkout.support import runners_folder
from tests.lanes.flaky.cart import COMMAND, FILES, VICTIM

SCRIPT = """\
let off = 0;
test("total", () => expect(off).toBe(0));
test("sale", () => { off = 1; });
"""


def flaky(project, test, *args, command=COMMAND, **options):
    return project.run("flaky", test, "--json", "--runs", "2", "--command", command, *args, **options).json


@pytest.mark.slow
def test_a_polluter_that_leaves_an_ignored_file_is_found_with_no_config(project):
    tests = (
        "import os, pytest\ndef test_reads(): assert not os.path.exists('cache')\n"
        "@pytest.mark.parametrize('path', [__file__])\ndef test_writes(path): open('cache', 'w').close()\n"
    )
    project.commit({"test_a.py": tests, ".gitignore": "cache\n"})
    found = project.run("flaky", "test_reads", "--json", "--runs", "2").json
    assert (found["cause"]["kind"], found["cause"]["polluter"]) == (
        "order",
        "test_a.py::test_writes[<checkout>/test_a.py]",
    )
    assert 6 <= found["failed"] < found["runs"]
    assert not (project.path / "cache").exists()
    assert "1 failed, 1 passed" in project.shell(found["command"]).stdout


@pytest.mark.parametrize(
    ("test", "code", "result", "words"),
    [("test_cart.py::test_gone", 2, "missing", "does not exist"), ("test_bad.py::test_a", 1, "cannot-run", "nowhere")],
)
def test_a_test_that_is_not_there_or_does_not_load(project, test, code, result, words):
    project.commit(FILES | {"test_bad.py": "import nowhere\ndef test_a(): pass\n"})
    found = flaky(project, test, expect=code)
    assert (found["result"], found["runs"], found["cause"], found["command"]) == (result, 0, None, None)
    assert words in found["summary"]


@pytest.mark.slow
def test_a_test_that_always_fails_is_not_called_flaky(project):
    project.commit({"test_a.py": "def test_a(): assert False\n"})
    found = flaky(project, "test_a.py::test_a")
    assert (found["result"], found["cause"], found["failed"]) == ("always-fails", None, found["runs"])


def test_the_time_limit_ends_a_run(project):
    project.commit({"test_a.py": "import time\ndef test_a(): time.sleep(200)\n"})
    found = flaky(project, "test_a.py::test_a", "--max-duration", "1s", expect=1)
    assert (found["result"], found["ran_out_of_time"]) == ("cannot-run", True)


def test_the_commands_make_their_conditions_in_a_plain_shell(project):
    test = "import os, random\ndef test_a(): print('saw', random.random(), os.environ['TZ']); assert False\n"
    project.write({"test_a.py": test})
    writer = CommandWriter("pytest", COMMAND, ("test_a.py::test_a",), PytestSession())
    done = project.shell(writer.under(Conditions(random_seed=1, time_zone="Asia/Kathmandu")))
    assert (done.code, "saw 0.13436424411240122 Asia/Kathmandu" in done.stdout) == (1, True)
    # Its output is read to the end, so this returns only if the busy processes were ended.
    busy = CommandWriter("pytest", "sh -c 'exit 3' pytest", (VICTIM,), PytestSession())
    assert project.shell(busy.under(Conditions(under_load=True))).code == 3


@pytest.mark.slow
@pytest.mark.parametrize("script", ["jest -i", "vitest run --globals"])
def test_a_javascript_runner_takes_the_seed_of_an_order(project, script):
    project.write({"package.json": json.dumps({"scripts": {"test": script}}), "cart.test.js": SCRIPT})
    (project.path / "node_modules").symlink_to(Path(runners_folder("js"), "node_modules"))
    writer = CommandWriter(script.split()[0], "npm test", ("cart.test.js > total",), PytestSession())
    runs = (project.shell(writer.under(Conditions(others=("cart.test.js > sale",), shuffle=n))) for n in range(1, 9))
    assert any("1 failed" in done.stdout + done.stderr for done in runs)


@pytest.mark.parametrize(("args", "cause"), [(["--", "--co"], "not a test's id"), (["test_a"], "no test command")])
def test_wrong_usage(project, args, cause):
    assert cause in project.run("flaky", *args, expect=2).stderr
