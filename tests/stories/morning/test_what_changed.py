"""A build goes red with no new commit, and the last green log says what moved."""

import json
from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.logs import SLUG, pytest_log

WERKZEUG = {"kind": "package", "name": "werkzeug", "before": "2.3.7", "after": "3.0.0"}
PYTHON = {"kind": "toolchain", "name": "python", "before": "3.12.1", "after": "3.13.0"}


def log(werkzeug, *failing, python="3.12.1"):
    installed = f"Successfully set up CPython ({python})\nSuccessfully installed Flask-2.2.2 Werkzeug-{werkzeug}\n"
    return installed + pytest_log(*failing)


def night(hosted, job, cells=("test",)):
    hosted.hub.advance(timedelta(days=1))
    hosted.hub.add_run("CI", dict.fromkeys(cells, job), event="schedule")


def morning_and_logs_read(hosted):
    hosted.hub.requests.clear()
    result = hosted.morning()
    return result, sum(request.path.endswith("/logs") for request in hosted.hub.requests)


def test_explain_lists_the_changes_only_when_asked(project):
    project.write({"green.log": log("2.3.7"), "red.log": log("3.0.0", SLUG, python="3.13.0"), "empty.log": ""})
    compared = json.loads(project.run("explain", "red.log", "--against", "green.log", "--json").stdout)
    assert compared.pop("changes") == [PYTHON, WERKZEUG]
    assert compared == json.loads(project.run("explain", "red.log", "--json").stdout)
    assert "werkzeug 2.3.7 3.0.0" in " ".join(
        project.run("explain", "red.log", "--against", "green.log").stdout.split()
    )
    assert (
        "green log empty.log: The file is empty"
        in project.run("explain", "red.log", "--against", "empty.log", expect=1).stderr
    )


@pytest.mark.slow
@pytest.mark.draft_at_once
def test_one_green_log_explains_a_whole_matrix_and_is_not_read_again(hosted):
    cells = ("test (1)", "test (2)")
    night(hosted, Job("success", log("2.3.7")), cells)
    hosted.morning()
    night(hosted, Job("failure", log("3.0.0", SLUG, python="3.13.0")), cells)
    result, logs = morning_and_logs_read(hosted)
    cause = result.only["cause"]
    assert (result.only["changes"], logs) == ([PYTHON, WERKZEUG], 3)
    assert (cause["kind"], cause["proven"], cause["packages"]) == ("environment", False, [])
    assert hosted.pull.body.startswith(cause["summary"]) and f"- {cause['summary']}" in hosted.inbox.body
    assert "/compare/" not in hosted.pull.body

    night(hosted, Job("failure", log("3.0.1", SLUG, python="3.13.0")), cells)
    result, logs = morning_and_logs_read(hosted)
    assert (result.only["changes"], logs) == ([PYTHON, WERKZEUG], 2)


def test_an_expired_green_log_is_not_known_and_loses_nothing(hosted):
    night(hosted, Job("success", log_status=410))
    night(hosted, Job("failure", log("3.0.0", SLUG)))
    result = hosted.morning()
    assert (result.json["errors"], result.only["tests"], result.only["cause"]) == ([], [SLUG], None)
    assert "is not known: the last green run's log has expired" in hosted.inbox.body
