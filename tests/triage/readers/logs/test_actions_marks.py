"""The runner rewrites the marks that tools print, and leaves a failed Docker action unmarked."""

import pytest

from tests.triage.readers.support import actions_log, messages, reading, step

PROBE = step("./probe", "./probe: line 2: cartc: command not found")


def docker_action(output):
    head = ["##[group]Run acme/pack@v1", "with:", "  folder: shop", "##[endgroup]"]
    return [*head, "##[command]/usr/bin/docker run --name a1 --rm acme/pack", *output.splitlines()]


@pytest.mark.parametrize("known_red", [False, True])
def test_a_docker_action_that_ends_the_job_on_an_error_has_failed(known_red):
    result = reading(actions_log(PROBE, docker_action("packing\nError: no price")), known_red=known_red)
    assert (result.outcome, result.failure_class, messages(result)) == ("failed", "build", {None: "Error: no price"})


@pytest.mark.parametrize(
    "steps",
    [
        [docker_action("packed")],
        [docker_action("Error: no price\n" + "packing\n" * 5)],
        [docker_action("Error: no price"), step("./ship", "shipped")],
        [step("./pack", "Error: no price")],
    ],
)
def test_a_job_that_went_on_after_an_unmarked_error_has_passed(steps):
    assert reading(actions_log(*steps)).outcome == "passed"


def test_a_red_job_with_no_mark_blames_its_docker_action_and_no_script_that_passed():
    log = actions_log(PROBE, docker_action("Error: no price"), step("./report", "sent"))
    assert messages(reading(log, known_red=True)) == {None: "Error: no price"}


@pytest.mark.parametrize(("group", "error"), [("::group::", "::error::"), ("##[group]", "##[error]")])
def test_dart_is_read_with_either_form_of_mark(group, error):
    output = f"✅ test/a.dart: adds\n{group}❌ test/a.dart: sums (failed)\nBad state: no cart\n"
    result = reading(actions_log(step("dart test", f"{output}{error}1 test passed, 1 failed.", failed=True)))
    assert [(failure.runner, failure.message) for failure in result.failures] == [("dart", "Bad state: no cart")]


@pytest.mark.parametrize("group", ["::group::", "##[group]"])
def test_bun_names_its_file_with_either_form_of_mark(group):
    output = f"bun test v1.2.0\n{group}a.test.ts:\nerror: no cart\n(fail) sums [1.00ms]\n\n 0 pass\n 1 fail\n"
    result = reading(actions_log(step("bun test", f"{output}Ran 1 test across 1 file. [2.00ms]", failed=True)))
    assert list(messages(result)) == ["a.test.ts > sums"]
