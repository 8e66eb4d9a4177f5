import pytest

from tests.triage.readers.support import actions_log, reading, step
from triage.findings.causes import group
from triage.readers.logs.paths import with_relative_paths

HOME = "/home/runner/work/shop/shop"
CHECKOUTS = [
    f"{HOME}/",
    "/Users/runner/work/shop/shop/",
    "/__w/shop/shop/",
    "/github/workspace/",
    "D:\\a\\shop\\shop\\",
    "D:/a/shop/shop/",
    "/d/a/shop/shop/",
    "/opt/actions-runner/_work/shop.js/shop.js/",
    "/home/travis/build/acme/shop/",
]
EXEC = "[ERROR] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec (pack) on project shop: "
GRADLE = "FAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task ':app:pack'.\n"
GRADLE_EXIT = f"{GRADLE}> Process 'command 'sh'' finished with non-zero exit value 1\n\n* Try:\n> Run with --scan"
DOCKER = 'ERROR: failed to solve: process "/bin/sh -c ./pack" did not complete successfully: exit code: 1'


def cause(output):
    (found,) = group(reading(actions_log(step("./ci", output, failed=True))).failures, "job")
    return found


@pytest.mark.parametrize("checkout", CHECKOUTS)
@pytest.mark.parametrize(
    ("output", "title"),
    [
        ("{}src/a.js\n  2:1  error  Bad  no-undef", "src/a.js:2:1 error Bad no-undef"),
        ("would reformat {}src/a.py", "would reformat src/a.py"),
        ("{}src/a.c:1:2: error: no", "src/a.c:1:2: error: no"),
        ("Error: cannot read '{}data/prices'", "Error: cannot read 'data/prices'"),
    ],
)
def test_a_title_has_a_path_relative_to_the_repository(checkout, output, title):
    assert cause(output.format(checkout)).title == title


@pytest.mark.parametrize(
    "text",
    [
        "/home/runner/work/_temp/a.sh",
        "/home/runner/work/shop/shop-docs/a.md",
        "https://shop.example/a/b/b/c.html",
        "src/work/shop/shop/a.py",
        "/github/workspaces/a.py",
    ],
)
def test_other_paths_stay(text):
    assert with_relative_paths(text) == text


def test_the_checkout_itself_becomes_its_name():
    assert with_relative_paths(f"nothing in {HOME}. Stop") == "nothing in shop. Stop"


@pytest.mark.parametrize(
    "message",
    [
        f"{HOME}/src/A.java:3: error: cannot find symbol",
        f"e: file://{HOME}/src/A.kt:3:5 Unresolved reference: x",
        f"Module not found: Error: Can't resolve './cart' in '{HOME}/src'",
        f"Error: the price list is empty in {HOME}",
        f"Error: {'the price list is empty, ' * 6}see {HOME}/build/logs",
    ],
)
def test_a_relative_path_keeps_the_id_that_the_whole_path_had(message):
    found = cause(message)
    (before,) = group([found.failures[0].but(message=message)], "job")
    assert HOME not in found.title
    assert (found.keys, found.signature) == (before.keys, before.signature)


@pytest.mark.parametrize(
    ("output", "failure_class", "title"),
    [
        ("tidy.....Failed\n- hook id: eof\n- exit code: 1\n\nFixing a.md", "lint", "eof: Fixing a.md"),
        (
            "tidy.....Failed\n- hook id: eof\n- files were modified by this hook\nyaml.....Passed",
            "lint",
            "eof: files were modified",
        ),
        ("tidy up.....Failed", "lint", "tidy up: failed"),
        ("a.js:1:1 lint/style/noVar ━━━━━━━━", "lint", "a.js:1:1 lint/style/noVar"),
        (f"{EXEC}No such profile -> [Help 1]", "build", "No such profile (exec-maven-plugin:exec in shop)"),
        (f"{EXEC}\n[ERROR] No such profile", "build", "No such profile (exec-maven-plugin:exec in shop)"),
        (f"KeyError: 'version'\n{EXEC}Command execution failed. -> [Help 1]", "build", "KeyError: 'version'"),
        (
            "[ERROR] Failed to execute goal on project shop: Could not resolve dependencies for a:b -> [Help 1]",
            "dependency",
            "Could not resolve dependencies for a:b (shop)",
        ),
        (
            f"{GRADLE}> A failure occurred\n   > Duplicate entry a.txt\n\n* Try:",
            "build",
            "Duplicate entry a.txt (:app:pack)",
        ),
        (f"{GRADLE}> Failed to upload a.jar", "infra", "Failed to upload a.jar (:app:pack)"),
        (f"python: No module named yaml\n{GRADLE_EXIT}", "dependency", "python: No module named yaml"),
        (GRADLE_EXIT, "build", "Process 'command 'sh'' finished with non-zero exit value 1 (:app:pack)"),
        (f"#7 0.21 cp: cannot stat 'a': No such file\n{DOCKER}", "build", "cp: cannot stat 'a': No such file"),
        (
            "error: failed to run custom build command for `shop`\nthread 'main' panicked at build.rs:1:4:\nno schema",
            "build",
            "thread 'main' panicked at build.rs:1:4: no schema",
        ),
    ],
)
def test_a_title_gives_the_reason_and_no_boilerplate(output, failure_class, title):
    found = cause(output)
    assert (found.failures[0].failure_class, found.title) == (failure_class, title)


def test_a_long_complaint_keeps_its_rule_in_the_title():
    title = cause(f"{HOME}/src/a.js\n  2:1  error  {'Too long. ' * 20} shop/no-prose").title
    assert title.startswith("shop/no-prose: src/a.js:2:1 error Too long.")
