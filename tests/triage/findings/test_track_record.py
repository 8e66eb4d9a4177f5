"""What each job's own history teaches: which failures are news, which have lasted, and which tests are flaky."""

import random
from dataclasses import replace

import pytest

from state.models.work import LaneResult, Work
from tests.triage.findings.builders import CONFIG, DAY, HOUR, NOW, changed, ci, failure, job, morning, run
from triage.evidence import CiJob
from triage.findings import flakiness
from triage.findings.class_of_test import group_of
from triage.findings.flaky_tests import ranked_flaky_tests
from triage.findings.streaks import MOST_FAILURES
from triage.plan.handover import gets_draft
from triage.plan.notify import notices, unannounced

TESTS = {"a": "x.OneTest#a", "b": "x.OneTest#b", "c": "x.TwoTest#c", "d": "x.ThreeTest#d", "e": "x.FourTest#e"}


class Project:
    """A run and a morning for each word: the tests that fail, or `.` for none."""

    def __init__(self, apart=DAY, config=CONFIG):
        self.stored, self.runs, self.apart, self.config = None, 0, apart, config

    def play(self, words, name="test"):
        """Return what each morning announced."""
        return [self.after(job(*(TESTS[t] for t in word.strip(".")), name=name)) for word in words.split()]

    def after(self, *jobs, **changes):
        self.runs += 1
        at = NOW + self.runs * self.apart
        self.stored = morning(self.stored, ci(run(self.runs, *jobs, at=at, **changes)), now=at + HOUR)
        ledger = self.stored.ledger
        due = unannounced(ledger, self.config)
        inbox = ledger.inbox.but(announced=tuple(notice.key for notice in notices(ledger, self.config)))
        self.stored = replace(self.stored, ledger=ledger.but(inbox=inbox))
        return [notice.kind for notice in due]

    def finding(self, letter):
        return next(f for f in self.stored.ledger.live if TESTS[letter] in f.problem.tests)

    @property
    def drafts(self):
        return [f.problem.tests for f in self.stored.ledger.live if gets_draft(f, self.config, has_patch=False)]


def noisy(**options):
    project = Project(**options)
    project.play("d . e .")
    return project


def test_a_first_red_run_is_news_in_a_steady_job_and_is_announced_once():
    project = Project()
    assert project.play(". . a a") == [[], [], ["red"], []]
    assert project.drafts == []
    assert project.play("a a") == [[], []]
    assert project.drafts == [(TESTS["a"],)]


def test_where_one_off_failures_are_common_it_takes_three_in_a_row():
    assert noisy().play("a a . c c c c") == [[], [], [], [], [], ["red"], []]


def test_each_job_has_its_own_history():
    project = noisy()
    assert project.after(job(TESTS["a"]), job(TESTS["c"], name="steady")) == ["red"]
    assert [f.track_record.is_unusual for f in map(project.finding, "ac")] == [False, True]


def test_two_one_off_failures_among_many_runs_leave_a_job_steady():
    project = noisy(apart=HOUR)
    project.play(". " * 60)
    assert project.play("a") == [["red"]]


def test_one_off_failures_are_forgotten_after_90_days():
    project = noisy()
    project.runs += 90
    assert project.play("a") == [["red"]]
    assert [past.tests for past in project.stored.ledger.ci_history.failures] == [(TESTS["a"],)]


def test_a_break_that_a_lane_reproduced_did_not_heal_unaided():
    project = Project()
    for letter in "de":
        project.play(letter)
        work = Work(result=LaneResult(base="b", reproduced="fails"))
        project.stored = changed(project.stored, project.finding(letter), work=work)
        assert project.drafts == [(TESTS[letter],)]
        project.play(".")
    assert project.play("a") == [["red"]]


@pytest.mark.parametrize("handover", ["pr", "inbox"])
def test_the_other_handovers_announce_every_first_red_run(handover):
    assert noisy(config=CONFIG.but(handover=handover)).play("a") == [["red"]]


@pytest.mark.parametrize("apart", [HOUR, 8 * DAY])
def test_a_flaky_test_that_breaks_for_good_is_announced_at_its_third_red_run(apart):
    project = Project(apart)
    project.play("a . a . a .")
    assert project.play("a a") == [[], []]
    assert project.finding("a").flaky
    assert project.play("a a") == [["red"], []]
    assert not project.finding("a").flaky and project.drafts == [(TESTS["a"],)]


def test_a_flaky_tests_lasting_break_has_its_own_dates_and_ends_when_it_passes():
    project = Project(HOUR)
    project.play("a . a . a .")
    project.after(job(TESTS["a"]), first_red="broken", last_green="whole")
    project.play("a a")
    problem = project.finding("a").problem
    assert (problem.since, problem.first_red, problem.last_green) == (NOW + 7 * HOUR, "broken", "whole")
    project.play(".")
    assert [finding.state for finding in project.stored.ledger.findings] == ["passed"]
    assert project.play("a") == [[]] and project.finding("a").flaky


def test_a_flaky_finding_has_the_rate_that_the_table_shows():
    project = Project()
    project.play(". . . a . a . a")
    (entry,) = ranked_flaky_tests(project.stored.ledger)
    assert flakiness.rate(project.finding("a")) == (entry.spoiled, entry.runs) == (3, 8)


def test_a_class_whose_tests_fail_by_turns_is_announced_once_and_gets_no_draft():
    project = noisy()
    assert project.play("a b a b") == [[], [], ["red-class"], []]
    assert project.drafts == []


def test_tests_of_one_class_that_have_lasted_get_one_draft():
    project = noisy()
    project.play("abc abc abc")
    assert sorted(group_of(tests[0]) for tests in project.drafts) == ["x.OneTest", "x.TwoTest"]


def test_a_run_that_did_not_reach_the_test_neither_counts_nor_ends_its_streak():
    project = noisy()
    project.play("a a")
    assert project.after(CiJob("test", "CI / test", "inconclusive")) == []
    assert project.after(job(failure(None, "Connection reset", failure_class="infra"))) == []
    assert project.play("a") == [["red"]]


def test_a_run_that_passed_only_when_it_was_started_again_counts_towards_three_in_a_row():
    project = noisy()
    project.play("a")
    assert project.after(job(), run=f"{project.runs}.2", commit=f"commit{project.runs}") == []
    assert project.finding("a").flaky
    assert project.play("a a") == [[], ["red"]]


def shards(red_in, test, **reading):
    return [job(test, name=f"test ({n})") if n == red_in else job(name=f"test ({n})", **reading) for n in range(3)]


@pytest.mark.parametrize(("named_as_passed", "told"), [((), ["red"]), ((TESTS["a"],), [])])
def test_a_streak_follows_a_test_between_shards_but_not_past_a_cell_that_passes_it(named_as_passed, told):
    project = Project()
    for cell in range(3):
        for letter in "de":
            project.after(*shards(cell, f"{TESTS[letter]}{cell}"))
            project.after(*shards(None, None))
    mornings = [project.after(*shards(n % 3, TESTS["a"], passed=named_as_passed)) for n in range(5)]
    assert (mornings, len(project.drafts)) == ([[], [], told, [], []], len(told))


def test_a_streak_follows_a_renamed_job():
    project = noisy()
    project.play("a a")
    assert (project.play("a", name="unit"), project.drafts) == ([["red"]], [(TESTS["a"],)])


def test_one_push_that_fails_in_three_new_workflows_has_not_lasted():
    runs = (run(number, job(TESTS["a"]), suite=f"workflow:{number}") for number in range(3))
    (finding,) = morning(None, ci(*runs)).ledger.live
    assert not gets_draft(finding, CONFIG, has_patch=False)


def test_a_lasting_break_that_passes_a_retry_in_another_job_is_not_announced_again():
    project = Project()
    assert project.play("a a a") == [["red"], [], []]
    assert project.after(job(TESTS["a"]), job(name="other", flaky=(TESTS["a"],))) == []


def test_one_error_in_other_tests_of_other_jobs_has_not_lasted():
    project = noisy()
    for name in "acd":
        leak = failure(TESTS[name], "IllegalStateException: the pool has leaked its buffers")
        project.after(*(job(leak, name=each) if each == name else job(name=each) for each in "acd"))
    assert project.drafts == []


def test_an_outage_is_no_news_until_it_has_lasted():
    project, outage = Project(), job(failure(None, "Connection reset", failure_class="infra"))
    assert [project.after(outage) for _ in range(3)] == [[], [], ["red"]]


def test_reading_a_run_again_adds_nothing():
    project = noisy()
    project.play("a a")
    before = project.stored.ledger.ci_history
    assert project.after(job(TESTS["a"]), run=f"{project.runs}.1") == []
    assert project.stored.ledger.ci_history == before


def test_a_test_is_flaky_in_its_third_episode_although_they_are_weeks_apart():
    project = Project(10 * DAY)
    project.play("a . . a .")
    project.play(". a")
    assert project.finding("a").flaky == "it has failed and healed unaided 2 times in 90 days"


def test_a_linter_that_keeps_finding_new_mistakes_is_not_flaky():
    project, lint = Project(), job(failure(None, "E501 Line too long", failure_class="lint", runner="ruff"))
    for each in (lint, job(), lint, job(), lint):
        project.after(each)
    assert [finding.flaky for finding in project.stored.ledger.live] == [""]


def test_flaky_tests_are_ranked_by_the_runs_that_they_spoiled_and_a_class_is_one_entry():
    project = Project()
    project.play("c . ab . c . a . c . b . a . d .")
    entries = [(e.name, e.tests, e.spoiled, e.runs) for e in ranked_flaky_tests(project.stored.ledger)]
    assert entries == [("x.OneTest", (TESTS["a"], TESTS["b"]), 4, 16), (TESTS["c"], (TESTS["c"],), 3, 16)]


def test_the_history_stays_within_its_limit():
    names = [f"x.Test{number}#a" for number in range(25)]
    runs = [run(n, *(job(*names, name=f"cell {cell}") for cell in range(6)), at=NOW + n * HOUR) for n in range(12)]
    ledger = morning(None, ci(*runs), now=NOW + DAY).ledger
    assert len(ledger.ci_history.failures) == MOST_FAILURES
    assert {finding.track_record.streak.runs for finding in ledger.live} == {12}


@pytest.mark.parametrize("seed", range(6))
def test_every_third_failure_in_a_row_has_been_announced_and_no_draft_comes_sooner(seed):
    chance, project, told_in, streak = random.Random(seed), Project(3 * DAY), {}, dict.fromkeys("cde", 0)
    for _ in range(40):
        failing = [t for t in streak if chance.random() < (0.7 if streak[t] else 0.25)]
        streak = {t: runs + 1 if t in failing else 0 for t, runs in streak.items()}
        before = set(project.stored.ledger.inbox.announced) if project.stored else set()
        project.after(job(*map(TESTS.get, failing), passed=tuple(TESTS[t] for t in streak if t not in failing)))
        new = [n for n in notices(project.stored.ledger, CONFIG) if n.key not in before and not n.is_implied]
        told_in |= {notice.finding.problem.tests[0]: project.runs for notice in new}
        lasting = [t for t, runs in streak.items() if runs >= 3]
        assert all(told_in[TESTS[t]] > project.runs - streak[t] for t in lasting)
        assert sorted(project.drafts) == sorted((TESTS[t],) for t in lasting)


@pytest.mark.parametrize(
    ("test", "group"),
    [
        ("tests/test_a.py::TestB::test_c[x::y]", "tests/test_a.py::TestB"),
        ("tests/test_a.py::test_c", "tests/test_a.py"),
        ("org.x.TestB#c", "org.x.TestB"),
        ("org.x.TestB.testC", "org.x.TestB"),
        ("org.x.TestB", "org.x.TestB"),
        ("a.spec.ts > parser > reads 1.5", "a.spec.ts > parser"),
        ("TestParse/empty", "TestParse"),
        ("reads a file.txt", "reads a file.txt"),
    ],
)
def test_the_class_of_a_test(test, group):
    assert group_of(test) == group
