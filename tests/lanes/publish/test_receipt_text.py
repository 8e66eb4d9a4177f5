import pytest

from lanes.publish.receipt_text import headline, jobs_not_checked, receipt_rows
from state.models.finding import JobResult
from state.models.receipt import Check, Receipt, ReplayedStep

RECEIPT = Receipt(verdict="proven", checks=(), base="", patch_digest="", confined=True, platform="Linux x86_64")


@pytest.mark.parametrize(
    ("red", "replayed", "listed"),
    [
        (["test"], None, []),
        (["test (ubuntu-latest)", "test (windows-2022)"], None, ["test (windows-2022)"]),
        (["test (macos-14)"], None, ["test (macos-14)"]),
        (["test (3.12)", "test (3.13)"], None, ["test (3.12)", "test (3.13)"]),
        (["test (3.12)", "test (3.13)"], "test (3.13)", ["test (3.12)"]),
    ],
)
def test_only_the_jobs_that_were_not_checked_are_listed(red, replayed, listed):
    jobs = [JobResult(suite="ci", job=name, label=name, run="1") for name in red]
    receipt = RECEIPT.but(job=replayed and ReplayedStep(workflow="ci.yml", job=replayed, step="Test"))
    assert jobs_not_checked(jobs, receipt) == listed


def test_a_note_stands_under_the_verdict():
    checks = (Check(name="a", result="ok", detail="Usual"), Check(name="b", result="ok", detail="Odd", is_note=True))
    assert headline(RECEIPT.but(checks=checks))[1:] == ["- Odd"]


def test_the_lines_of_a_script_stay_apart():
    rows = receipt_rows(RECEIPT.but(commands=("pip install .\n\npytest\n", "ruff check")))
    assert rows["Commands"] == "`pip install . ⏎ pytest`<br>`ruff check`"
