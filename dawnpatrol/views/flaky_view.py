"""Show the flaky tests on record, and what the experiments on one found."""

import shlex
from typing import TYPE_CHECKING

from dawnpatrol.views import output
from gateways.secrets import redact
from state.markup import count
from state.models.ledger import Ledger
from triage.findings.flaky_tests import FlakyEntry, ranked_flaky_tests
from triage.plan.flaky_lane import diagnosis_of

if TYPE_CHECKING:
    from lanes.flaky.diagnose import Diagnosis


def print_list(ledger: Ledger, *, as_json: bool) -> None:
    entries = ranked_flaky_tests(ledger)
    if as_json:
        output.print_json({"flaky": [_entry_as_json(entry, ledger) for entry in entries]})
    elif entries:
        output.print_table(("Test", "Failed", "Rate", "Last failed", "Diagnosis"), (_row(e, ledger) for e in entries))
        output.say(f"\nTo experiment on one: dawnpatrol flaky {shlex.quote(next(iter(entries[0].tests), 'TEST'))}")
    else:
        output.say("No flaky test is on record. `dawnpatrol triage` records them as it reads CI.")


def print_diagnosis(found: "Diagnosis", *, as_json: bool) -> None:
    if as_json:
        cause = found.cause and found.cause.but(summary=redact(found.cause.summary)).model_dump(mode="json")
        facts = {"test": found.test, "runs": found.runs, "failed": found.failed, "cause": cause}
        more = {"result": found.result, "summary": redact(found.summary), "ran_out_of_time": found.ran_out_of_time}
        output.print_json(facts | {"command": found.command and redact(found.command)} | more)
        return
    output.say(f"{found.test}\n{found.summary}")
    if found.cause:
        output.say(f"In all, it failed {found.failed} of {count(found.runs, 'run')}.")
    if found.ran_out_of_time:
        output.say("Raise --max-duration to go further.")
    if found.command:
        output.say(f"\nThis fails every time, from the repository's root:\n  {found.command}")
    if found.likeliest_command:
        words = shlex.join(["--flaky", "--test", found.test, "--command", found.likeliest_command])
        output.say(f"\nTo prove a fix:\n  git diff | dawnpatrol verify --patch - {words}")


def _row(entry: FlakyEntry, ledger: Ledger) -> tuple[str, ...]:
    name = entry.name + (f" ({len(entry.tests)} tests)" if entry.tests[1:] else "")
    failed, found = f"{entry.spoiled} of {count(entry.runs, 'run')}", diagnosis_of(entry, ledger)
    return name, failed, f"{_rate(entry):.0%}", f"{entry.last_failed_at:%Y-%m-%d}", found.summary if found else ""


def _entry_as_json(entry: FlakyEntry, ledger: Ledger) -> dict[str, object]:
    found = diagnosis_of(entry, ledger)
    return {
        "test": entry.name,
        "tests": entry.tests,
        "runs": entry.runs,
        "failed": entry.spoiled,
        "rate": round(_rate(entry), 4),
        "last_failed_at": entry.last_failed_at.isoformat(),
        "findings": entry.findings,
        "diagnosis": found and found.model_dump(mode="json") | {"command": found.command or None},
    }


def _rate(entry: FlakyEntry) -> float:
    return entry.spoiled / max(entry.runs, entry.spoiled, 1)
