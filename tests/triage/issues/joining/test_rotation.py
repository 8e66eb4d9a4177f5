"""The benchmark that chooses the rule's one number."""

from benchmarks import joins
from triage.issues.joining import JoinResult, Link


def tracker(right, wrong_below):
    """Build a tracker with `right` right joins, and one wrong one at each word count under `wrong_below`."""
    joined = JoinResult((Link(1, "describes the failure (a, b, c)"),))
    return {
        words: [joins.Case(1, joined)] * right + [joins.Case(None, joined)] * (words < wrong_below)
        for words in joins.WORD_COUNTS
    }


def test_a_tracker_has_no_say_in_the_number_that_it_is_scored_with(monkeypatch, capsys):
    monkeypatch.setattr(joins, "run_trackers", lambda _: {"easy": tracker(4, 3), "hard": tracker(1, 5)})
    joins.main(None)
    table = capsys.readouterr().out
    assert "| easy | 5 | 4/4 (100%) |" in table
    assert "| hard | 3 | 1/2 (50%) |" in table
    assert "| Each in turn |  | 5/6 (83%) | 5/5 (100%) |" in table
