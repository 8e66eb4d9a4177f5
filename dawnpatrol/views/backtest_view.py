"""Show a backtest as text or JSON."""

from collections.abc import Iterator
from pathlib import Path

from dawnpatrol.report import backtest_words as words
from dawnpatrol.report.backtest_facts import BacktestFacts
from dawnpatrol.views import output
from dawnpatrol.views.triage_view import findings_as_json
from routines.backtest.run import Backtest
from routines.core.workspace import Workspace
from state.markup import count

_MOST_FLAKY_TESTS = 10
_MOST_FINDINGS_OF_A_NOTICE = 5


def as_json(facts: BacktestFacts, backtest: Backtest, workspace: Workspace, page: Path | None) -> dict[str, object]:
    fields = facts.model_dump(mode="json", exclude={"timeline", "url"})
    for shown, morning in zip(fields["mornings"], backtest.mornings, strict=True):
        shown["findings"] = findings_as_json(morning.state.ledger.live, workspace, morning.state.ledger)
    return fields | {"path": page and str(page)}


def print_text(facts: BacktestFacts) -> None:
    totals = facts.totals
    if not facts.mornings:
        output.say("PARTIAL BACKTEST: no morning was replayed; nothing was written to GitHub")
        return
    output.say(f"{facts.repository}: {words.period(facts)}\n")
    if totals.notices:
        output.print_table(("Morning", "Notice", "About", "Later"), _notice_rows(facts))
        output.say()
    if facts.flaky:
        rows = ((test.name, f"{test.spoiled} of {test.runs}") for test in facts.flaky[:_MOST_FLAKY_TESTS])
        output.print_table(("Flakiest tests", "Runs spoiled"), rows)
        output.say()
    output.say("\n".join(["What a backtest cannot know:", *(f"- {line}" for line in facts.unknown)]))
    output.say(f"\n{words.outcome(facts)}\n{words.cost(facts)}")
    output.say(
        f"{'PARTIAL ' if facts.errors else ''}BACKTEST: {count(totals.notices, 'notice')} in "
        f"{count(totals.mornings, 'morning')}, with {count(totals.drafts, 'draft')}; nothing was written to GitHub"
    )


def _notice_rows(facts: BacktestFacts) -> Iterator[tuple[object, ...]]:
    for morning in facts.mornings:
        for notice in morning.notices:
            lines = [(subject.title, words.later(subject)) for subject in notice.findings] or [(notice.title, "")]
            if rest := len(lines[_MOST_FINDINGS_OF_A_NOTICE:]):
                lines[_MOST_FINDINGS_OF_A_NOTICE:] = [(f"and {rest} more (--json lists all)", "")]
            yield morning.date, words.kind_of(notice), *lines[0]
            yield from (("", "", *line) for line in lines[1:])
