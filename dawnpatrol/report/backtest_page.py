"""Render a backtest as one HTML page, with a timeline of its findings."""

from dawnpatrol.report import backtest_words
from dawnpatrol.report.backtest_facts import BacktestFacts
from dawnpatrol.report.page import render_page

_MOST_ROWS, _MOST_FLAKY_TESTS = 60, 20


def render_backtest(facts: BacktestFacts) -> str:
    weightiest = sorted(facts.timeline, key=lambda row: (not row.drafted, not row.announced, -len(row.red)))
    return render_page(
        "backtest.html.j2",
        "backtest.css",
        facts=facts,
        words=backtest_words,
        rows=sorted(weightiest[:_MOST_ROWS], key=lambda row: row.listed[0]),
        flaky=facts.flaky[:_MOST_FLAKY_TESTS],
        columns={morning.date: column for column, morning in enumerate(facts.mornings)},
    )
