"""A wide red matrix is sampled, and reading stops while requests are left."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest

from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, TOTAL, pytest_log

RED = Job("failure", pytest_log(SLUG))
CELLS = [f"test (os{os}, 3.{minor})" for os, minor in product(range(16), range(16))]


def logs_read(hub):
    return sum(request.path.endswith("/logs") for request in hub.requests)


def test_like_cells_cost_twenty_logs_when_red_again_and_when_green(morning):
    for number, job in enumerate((RED, RED, Job("success", pytest_log(passed=4)))):
        morning.hub.add_run("CI", dict.fromkeys(CELLS, job), sha=f"{number:040}")
        morning()
        assert (logs_read(morning.hub), morning.states) == (20, ["inbox" if job is RED else "passed"])


def test_cells_that_differ_by_a_matrix_value_a_step_a_duration_or_a_name_are_found(morning):
    cells = dict.fromkeys(CELLS, RED)
    cells |= {name: Job("failure", pytest_log(PORT)) for name in CELLS if "3.11" in name}
    cells[CELLS[77]] = Job("failure", pytest_log(TOTAL), step="Install")
    cells[CELLS[130]] = Job("failure", pytest_log("tests/test_a.py::test_slow"), minutes=30)
    morning.hub.add_run("CI", cells | {"docs": Job("failure", pytest_log("tests/test_b.py::test_docs"))})
    assert len(morning()) == 5
    assert logs_read(morning.hub) <= 50


def test_cells_that_keep_differing_are_all_read(morning):
    cells = {f"test ({n})": Job("failure", pytest_log(f"tests/test_{n}.py::test_part")) for n in range(30)}
    morning.hub.add_run("CI", cells)
    morning()
    assert logs_read(morning.hub) == 30


def test_a_matrix_that_timed_out_is_asked_about_three_times(morning):
    morning.hub.add_run("CI", dict.fromkeys(CELLS[:40], Job.timed_out()))
    assert len(morning()) == 1
    assert sum(request.path.endswith("/annotations") for request in morning.hub.requests) == 3


def test_reading_stops_at_the_reserve_ends_nothing_and_goes_on_next_time(morning):
    hub = morning.hub
    hub.add_run("A", {"test": Job("failure", pytest_log(PORT))})
    morning()
    hub.add_run("A", {"test": Job("success", pytest_log(passed=4))}, sha="2" * 40)
    hub.add_run("B", dict.fromkeys(CELLS[:6], RED))
    hub.rate_limit.used = hub.rate_limit.limit - 42  # by other workflows
    assert [finding.problem.tests for finding in morning()] == [(PORT,)]
    assert morning.evidence.degraded
    assert sum("/actions/" in request.path for request in hub.requests) == 12
    hub.advance(timedelta(hours=1))
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]


@pytest.mark.parametrize(("limit", "left", "kept"), [(1000, 120, 60), (1000, 450, 200), (5000, 5000, None)])
def test_the_reserve_is_half_of_what_others_have_left_up_to_200(morning, limit, left, kept):
    hub = morning.hub
    morning()
    hub.rate_limit.limit, hub.rate_limit.used = limit, limit - left
    for number in range(13):
        hub.add_run(f"CI {number}", dict.fromkeys(CELLS[:20], replace(RED, log_status=410)))
    morning()
    spent = sum("/actions/" in request.path for request in hub.requests)
    assert (left - spent if morning.evidence.degraded else None) == kept


@pytest.mark.slow
@pytest.mark.parametrize(("workflows", "most"), [(1, 50), (4, 150)])
def test_a_whole_morning_with_256_like_cells_in_each_workflow_writes_its_draft_and_inbox(hosted, workflows, most):
    for _ in range(3):
        hosted.push()
        for number in range(workflows):
            hosted.hub.add_run(f"CI {number}", dict.fromkeys(CELLS, RED))
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number
    assert "test_trailing_hyphen" in hosted.inbox.body
    assert len(hosted.hub.requests) <= most
