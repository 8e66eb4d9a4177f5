import json
import os
from pathlib import Path

import pytest

from tests.lanes.checkout.support import both_ways, need, runners_folder

SCRIPT = """\
describe("calc", () => {
  test("adds (1 + 2)", () => expect(1 - 2).toBe(3));
  test("never adds", () => {});
  test.skip("later", () => {});
});
"""
GO = """\
package calc

import "testing"

func TestAdd(t *testing.T) {
	t.Run("zero", func(t *testing.T) {})
	t.Run("two", func(t *testing.T) { t.Error("got -1") })
}
func TestAddMore(t *testing.T) {}
func TestLater(t *testing.T)   { t.Skip() }
"""
RUST = """\
#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(1 - 2, 3); }
    #[test] fn zero() {}
    #[test] #[ignore] fn later() {}
}
"""


@pytest.mark.parametrize(("runner", "script"), [("jest", "jest --bail"), ("vitest", "vitest --globals --bail 1")])
def test_javascript(checkouts_for, project, runner, script):
    if not (tools := os.environ.get("DAWNPATROL_TEST_JS")):
        pytest.skip("DAWNPATROL_TEST_JS is not set. See .ci/install-toolchains.")
    files = {"package.json": json.dumps({"scripts": {"test": script}}), "src/calc.test.js": SCRIPT}
    checkouts = checkouts_for(files | {"Makefile": f"test:\n\tnpx {script}\n"}, confined=True)
    (project.path / "node_modules").symlink_to(Path(tools, "node_modules"))
    with checkouts.checkout("HEAD") as checkout:
        whole = checkout.run_tests("make test")
        one = checkout.run_tests("npm test", ["src/calc.test.js > calc > adds (1 + 2)"])
        assert checkout.tree.changes() == b""
    assert whole.outcomes == {
        "src/calc.test.js > calc > adds (1 + 2)": "failed",
        "src/calc.test.js > calc > never adds": "passed",
        "src/calc.test.js > calc > later": "skipped",
    }
    assert (one.runner, one.outcomes) == (runner, {"src/calc.test.js > calc > adds (1 + 2)": "failed"})
    assert one.command.startswith("npm test -- '--testNamePattern=")
    assert "-1" in one.reading.excerpt


@pytest.mark.slow
@pytest.mark.parametrize(("runner", "folder"), [("jest -i", "js"), ("mocha --bail", "mocha-ava")])
def test_a_test_sees_the_arguments_that_the_project_gave(checkouts_for, project, runner, folder):
    tools, typed = runners_folder(folder), [*runner.split()[1:], "a.test.js"]
    test = f'it("reads", () => require("assert").equal(process.argv.slice(2).join(), "{",".join(typed)}"));'
    checkouts = checkouts_for({"package.json": "{}", "a.test.js": test}, confined=True)
    (project.path / "node_modules").symlink_to(tools / "node_modules")
    with checkouts.checkout("HEAD") as checkout:
        run = checkout.run_tests(f"node_modules/.bin/{runner} a.test.js")
    assert (run.code, run.tally.passed, run.is_reported) == (0, 1, folder == "js"), run.output


@both_ways
def test_node_modules_is_reused_without_being_writable(checkouts_for, project, confined):
    checkouts = checkouts_for({"package.json": "{}", "packages/own/index.js": "committed\n"}, confined=confined)
    project.write({"node_modules/dep/index.js": "dep\n", "packages/own/index.js": "uncommitted\n"})
    (project.path / "node_modules/own").symlink_to("../packages/own")
    with checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        checkout.run("true")
        checkout.tree.switch("HEAD")
        assert checkout.run("cat node_modules/*/index.js").stdout == "dep\ncommitted\n"
        checkout.run("echo spoiled >node_modules/dep/index.js")
    assert (project.path / "node_modules/dep/index.js").read_text() == "dep\n"


def test_go(go_cache, checkouts_for):
    checkouts = checkouts_for({"go.mod": "module example.com/calc\n\ngo 1.18\n", "calc_test.go": GO}, confined=True)
    with checkouts.checkout("HEAD") as checkout:
        whole = checkout.run_tests("go test -failfast ./...")
        one = checkout.run_tests("go test ./...", ["TestAddMore"])
    assert {test.removeprefix("example.com/calc."): outcome for test, outcome in whole.outcomes.items()} == {
        "TestAdd": "failed", "TestAdd/zero": "passed", "TestAdd/two": "failed",
        "TestAddMore": "passed", "TestLater": "skipped",
    }  # fmt: skip
    assert "got -1" in whole.reading.excerpt
    assert (one.runner, one.outcomes) == ("go", {"example.com/calc.TestAddMore": "passed"})
    assert one.command == "go test ./... -count=1 -run '^(TestAddMore)$'"


def test_cargo(checkouts_for):
    need("cargo")
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": RUST, "tests/outer.rs": "#[test] fn outer() {}\n"}
    with checkouts_for(files | {".gitignore": "Cargo.lock\n"}, confined=True).checkout("HEAD") as checkout:
        whole = checkout.run_tests("cargo test -q")
        one = checkout.run_tests("cargo test", ["tests::zero"])
        assert checkout.tree.changes() == b""
    expected = {"tests::adds": "failed", "tests::zero": "passed", "tests::later": "skipped", "outer": "passed"}
    assert whole.outcomes == expected
    assert (one.command, one.runner, one.outcomes) == ("cargo test -- tests::zero", "cargo", {"tests::zero": "passed"})
