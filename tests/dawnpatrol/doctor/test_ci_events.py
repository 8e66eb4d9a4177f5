"""`doctor` names CI that runs on an event that does not count."""

from tests.dawnpatrol.doctor.support import doctor


def test_ci_on_an_ignored_event_is_named_until_the_config_lets_it_in(hosted):
    def check():
        return doctor(hosted.clone(), expect=None)["ci events"]

    hosted.ci(workflow="Tests", event="workflow_run")
    found = check()
    assert (found["status"], found["detail"]) == ("problem", "Not read as CI: Tests, which runs on workflow_run.")
    assert "add workflow_run to `events`" in found["remedy"]
    hosted.ci(workflow="Build")
    assert check()["status"] == "unknown"
    hosted.configure("events: workflow_run\n")
    assert check()["detail"] == "CI is read from 2 workflows with runs on main."
