"""Write the verifier's receipt as Markdown."""

import re
import shlex
from collections.abc import Sequence

from state.markup import cell, code, commands, count, defused, first_few, inline, prose
from state.models.finding import Finding, JobResult
from state.models.reading import Tally
from state.models.receipt import Check, Receipt
from state.models.work import LaneResult
from triage.findings.fingerprint import without_parameters

_MOST_NAMED_TESTS = 10
_MOST_OBJECTIONS = 8
_SYSTEMS = {"Windows": r"windows|\bwin(?:32|64)?\b|msvc", "Darwin": r"\bmac|\bosx|darwin|\bios\b"}
"""By `platform.system()`, what a job's name calls it."""
_UNCONFINED = (
    "> [!CAUTION]\n> **This ran unconfined.** With no sandbox, the code under test could have tampered with "
    "this receipt."
)
_HEADLINES = {
    "proven": (
        "**Proven:** the check fails on the base and passes with this patch, and nothing else broke. That does not "
        "show that the fix is right, so review it as you would any other."
    ),
    "unbroken": "**Nothing broke:** the project's checks do no worse with this patch than on its base.",
    "suspect": "> [!WARNING]\n> **Suspect:** the check passes, but this patch may be gaming it. Read these first.",
    "unverified": "> [!NOTE]\n> **Unverified:** no existing check could judge this patch.",
}


def headline(receipt: Receipt) -> list[str]:
    objections = "\n".join(
        f"- {_objection(check)}" for check in (*receipt.objections, *receipt.notes)[:_MOST_OBJECTIONS]
    )
    return list(filter(None, ["" if receipt.confined else _UNCONFINED, _HEADLINES.get(receipt.verdict), objections]))


def table(finding: Finding, result: LaneResult, receipt: Receipt) -> str:
    pushed = finding.lane is not None and finding.lane.pushed
    jobs = jobs_not_checked(finding.problem.red, receipt) if finding.problem and pushed else []
    rows = receipt_rows(receipt) | {
        "Red in CI, not checked there": first_few([code(job) for job in jobs]),
        "Attempts": str(len(result.attempts)),
        "Time": f"{result.seconds:.0f} s",
        "Cost": cost_text(result),
    }
    return as_table(rows)


def receipt_rows(receipt: Receipt) -> dict[str, str]:
    return {
        "Base": code(receipt.base[:12]),
        "Replayed": code(f"{receipt.job.workflow}: {receipt.job.job}") if receipt.job else "",
        "Commands": "<br>".join(map(_command, receipt.commands[:4])),
        "Before": inline(receipt.before),
        "After": inline(receipt.after),
        "Suite before": _counts(receipt.suite_before),
        "Suite after": _counts(receipt.suite_after),
        "Also fixed": first_few([code(test) for test in receipt.also_fixed]),
        "Checked on": inline(receipt.platform),
    }


def _command(command: str) -> str:
    """Mark where a script's lines end. Joined by spaces, they would read as one command."""
    return code(" ⏎ ".join(filter(str.strip, command.splitlines())), 300)


def as_table(rows: dict[str, str]) -> str:
    lines = ["| | |", "|---|---|", *(f"| {name} | {cell(value)} |" for name, value in rows.items() if value)]
    return "\n".join(lines)


def jobs_not_checked(red: Sequence[JobResult], receipt: Receipt) -> list[str]:
    """List the red jobs, except the one that was replayed, or else the only one on the receipt's platform."""
    if receipt.job:
        checked = [job for job in red if job.job == receipt.job.job]
    else:
        checked = [job for job in red if receipt.platform.startswith(_system_of(job.label))]
    return [job.label for job in red if [job] != checked]


def _system_of(label: str) -> str:
    return next((system for system, name in _SYSTEMS.items() if re.search(name, label, re.I)), "Linux")


def attempts(result: LaneResult) -> list[str]:
    lines = [
        f"{number}. {inline(attempt.fixer)}: **{attempt.outcome}**"
        + (f". {prose(attempt.note, 300)}" if attempt.note else "")
        for number, attempt in enumerate(result.attempts, start=1)
    ]
    return ["\n".join(lines)] if lines else []


def cost_text(result: LaneResult) -> str:
    unmeasured = sum(attempt.by_agent and attempt.cost is None for attempt in result.attempts)
    if result.cost is None:
        return "not measured" if unmeasured else "nothing; no agent was used"
    rest = f", and {count(unmeasured, 'attempt')} not measured" if unmeasured else ""
    return f"{result.cost:.2f} US dollars{rest}"


def _objection(check: Check) -> str:
    place = f" {code(f'{check.path}:{check.line}' if check.line else check.path)}" if check.path else ""
    return prose(check.detail, 400) + place + (f": {code(check.code)}" if check.code else "")


def _counts(tally: Tally | None) -> str:
    return f"{tally.passed} passed, {tally.failed} failed, {tally.skipped} skipped" if tally else ""


def command_to_repeat(finding: Finding, result: LaneResult, receipt: Receipt) -> str:
    tests = list(dict.fromkeys(map(without_parameters, finding.problem.tests if finding.problem else ())))
    if len(tests) > _MOST_NAMED_TESTS:
        tests = list(dict.fromkeys(re.split(r"::| > ", test)[0] for test in tests))[: _MOST_NAMED_TESTS * 5]
    words = [f"--test={test}" for test in tests]
    if finding.work.flaky_test:
        words = [
            "--flaky",
            f"--test={finding.work.flaky_test}",
            *([f"--command={result.command}"] if result.command else []),
        ]
    if job := receipt.job:
        words += [f"--workflow={job.workflow}", f"--job={job.job}", f"--step={job.step}"]
    elif result.command and not words:
        words = [f"--command={result.command}"]
    base = shlex.quote(receipt.base[:12])
    line = f"git diff --binary {base} HEAD | dawnpatrol verify --base {base} --patch - {shlex.join(words)}"
    return commands(defused(line))
