from datetime import UTC, datetime

import pytest

from state.cause_text import changed_without_a_commit, why_it_broke
from state.models.cause import Change, MovedPackage, RootCause
from state.models.finding import Finding, Problem
from state.models.work import Culprit, LaneResult, Work
from state.root_cause import cause_of

NOW, OLD, NEW = datetime(2026, 3, 4, tzinfo=UTC), "a" * 40, "b" * 40
WERKZEUG = Change(kind="package", name="werkzeug", before="2.3.7", after="3.0.0", registry="pypi")
REBUILT = Change(kind="image", name="ubuntu-24.04", before="20260222.1", after="20260301.2")
PYTHON = Change(kind="toolchain", name="python", before="3.12.9", after="3.13.0")
ACTION = Change(kind="action", name="actions/cache@v4", before="1" * 40, after="2" * 40)


def finding(*changes, red=OLD, unknown="", **result):
    problem = Problem(title="t", failure_class="test", signature="s", since=NOW, last_green=OLD, first_red=red)
    problem = problem.but(changes=changes, changes_unknown=unknown)
    return Finding(id="f1", changed_at=NOW, problem=problem, work=Work(result=LaneResult(base=red, **result)))


def test_a_lanes_cause_outranks_its_culprit_which_outranks_the_logs():
    blamed = (MovedPackage(name="werkzeug", before="2.3.7", after="3.0.0", first_bad="2.4.0", registry="pypi"),)
    drift = RootCause(kind="dependency", summary="It is werkzeug.", proven=True, packages=blamed)
    culprit = Culprit(commit=NEW, subject="Simplify")
    assert cause_of(finding(PYTHON, cause=drift, culprit=culprit)) == drift
    assert drift.as_json()["packages"] == [{"name": "werkzeug", "before": "2.3.7", "after": "3.0.0"}]
    assert cause_of(finding(PYTHON, culprit=culprit)).as_json() == {
        "kind": "commit",
        "summary": 'The check was broken by commit bbbbbbb, "Simplify".',
        "proven": True,
        "commit": NEW,
        "packages": [],
        "polluter": None,
    }


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (REBUILT, "the image ubuntu-24.04 went from 20260222.1 to 20260301.2"),
        (PYTHON, "python went from 3.12.9 to 3.13.0"),
        (ACTION, "the action actions/cache@v4 went from 1111111 to 2222222"),
    ],
)
def test_a_moved_environment_is_likely_and_not_proven(change, words):
    summary = f"No commit changed. The likely cause, which is not proven: {words}."
    assert cause_of(finding(change)) == RootCause(kind="environment", summary=summary)


def test_the_other_suspects_are_admitted_and_no_package_is_blamed():
    cause = cause_of(finding(PYTHON, WERKZEUG, red=NEW))
    assert (cause.packages, cause.summary.endswith("But the commit and 1 package changed too.")) == ((), True)


def test_what_is_no_cause():
    assert cause_of(finding(WERKZEUG)) is None
    assert cause_of(finding(REBUILT, red=NEW)) is None
    assert cause_of(finding(PYTHON).but(flaky="it passed on a retry")) is None


def test_without_a_cause_it_says_what_moved_or_why_that_is_not_known():
    assert "werkzeug went from 2.3.7 to 3.0.0. Whether that" in changed_without_a_commit(finding(WERKZEUG))
    expired = changed_without_a_commit(finding(unknown="the green log has expired"))
    assert expired == "No commit changed. Which versions changed is not known: the green log has expired."


def test_the_longest_names_fit_in_a_summary():
    long = Change(kind="action", name="n" * 214, before="1." * 50, after="2." * 50)
    assert cause_of(finding(*[long] * 200, WERKZEUG, red=NEW)).summary.count("and 199 more") == 1


def test_a_summary_is_not_markup():
    cause = RootCause(kind="order", summary="Ask @ann, <img src=x> fixes #1")
    assert why_it_broke(finding(cause=cause)) == "Ask `@\u200bann,` `<\u200bimg` `src=x>` fixes `#\u200b1`"
