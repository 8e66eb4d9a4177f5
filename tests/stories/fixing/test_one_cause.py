"""One cause is paid for once and gets one draft, and a writer's fix gets none."""

import pytest

from tests.support.fake_github import Job
from tests.support.fixing import TESTS
from tests.support.logs import pytest_log
from tests.support.workflow import Workflow, edit

pytestmark = pytest.mark.slow

NAMES = ("width", "height", "area")
ERRORS = {"width": "assert 3 == 2", "height": "assert 6 == 5", "area": "assert 18 == 10"}
FILES = {
    "pytest.ini": TESTS["pytest.ini"],
    "tests/test_box.py": "import box\n"
    + "".join(
        f"\n\ndef test_{name}():\n    assert {call} == {wanted}\n"
        for name, call, wanted in zip(NAMES, ("box.W", "box.H", "box.W * box.H"), (2, 5, 10), strict=True)
    ),
}


def box(width="a - 1", height="b - 1"):
    return {"box.py": f"a = 3\nW = {width}\n" + "\n" * 8 + f"b = 6\nH = {height}\n"}


def red_run(hosted, *names):
    failing = [(f"tests/test_box.py::test_{name}", ERRORS[name]) for name in names]
    hosted.hub.add_run("CI", {"test": Job("failure", pytest_log(*failing, passed=3 - len(names)))})


def break_both(hosted, config):
    hosted.push(FILES | box() | config)
    hosted.hub.add_run("CI", {"test": Job("success", pytest_log(passed=3))})
    hosted.push(box("a", "b"), "Count the border")


def test_the_jobs_pay_once_for_one_culprit_and_believe_only_the_verify_job(hosted, agent, tmp_path):
    break_both(hosted, agent.will({"files": box()}))
    red_run(hosted, *NAMES)
    workflow = Workflow(hosted, tmp_path / "artifacts")
    workflow.plan()
    workflow.work_and_verify()
    (call,) = agent.calls
    assert [name for name in NAMES if f"test_{name}" not in call["brief"]] == []

    edit(workflow.result, also_fixes=[])
    finding = workflow.publish().only
    assert (len(finding["tests"]), finding["lane"]["verdict"], len(hosted.hub.pulls)) == (3, "proven", 1)
    assert hosted.morning().status == "unchanged"


def test_one_commit_that_needs_two_fixes_gets_both_that_morning(hosted, agent):
    break_both(hosted, agent.will({"files": box(height="b")}, {"files": box(width="a")}))
    hosted.hub.add_issue("Too wide", "tests/test_box.py::test_width fails", labels=["critical"])
    red_run(hosted, "width", "height")
    result = hosted.morning()
    assert [finding["lane"]["verdict"] for finding in result.findings.values()] == ["proven", "proven"]
    assert (len(agent.calls), len(hosted.hub.pulls)) == (2, 2)


def test_a_later_failure_joins_the_draft_that_fixes_it(hosted, agent):
    hosted.push(FILES | box("a", "b") | agent.will({"files": box()}))
    red_run(hosted, "width")
    first = hosted.morning().only
    hosted.push()
    red_run(hosted, "width", "height")
    later = hosted.morning().only
    assert (later["id"], len(later["tests"]), len(agent.calls), len(hosted.hub.pulls)) == (first["id"], 2, 1, 1)
    assert "test_height" in hosted.pull.body.partition("<details>")[0] and "**Proven:**" in hosted.pull.body
    assert (hosted.morning().status, hosted.hub.writes) == ("unchanged", [])


def test_a_writers_pull_request_that_fixes_it_holds_it_until_it_closes(hosted, agent, tmp_path):
    hosted.push(FILES | box("a") | agent.will({}, config="max_attempts_per_day: 0\n"))

    def propose(branch, files, **options):
        hosted.maintainer.git("push", "--quiet", "origin", f"main:refs/heads/{branch}")
        hosted.commit_to(branch, files)
        hosted.hub.notice_pushes()
        return hosted.hub.add_pull(branch, "Tidy", **options).number

    fix = propose("fix", box())
    others = [propose("docs", {"README.md": "Boxes\n"}), propose("outside", box("a - 1 + 0"), author="stranger")]
    hosted.push({"NEWS.md": "Main has moved on\n"})
    red_run(hosted, "width")
    workflow = Workflow(hosted, tmp_path / "artifacts")
    workflow.plan()
    workflow.work_and_verify()
    result = workflow.publish()
    assert (result.only["state"], result.only["lane"]) == ("claimed", None)
    assert (f"PR {fix} open, which fixes it" in hosted.inbox.body, len(hosted.hub.pulls)) == (True, 3)
    assert hosted.morning().status == "unchanged"
    assert not [request for request in hosted.hub.requests if "/pulls" in request.path]

    hosted.hub.close(fix)
    result = hosted.morning()
    assert result.only["state"] == "awaiting-review"
    assert [number for number in others if f"PR {number}" in result.stderr] == []
