"""Show a dry run, or a routine's cases, as text or JSON."""

import json
from collections.abc import Sequence
from statistics import median
from typing import Any

from dawnpatrol.views import output
from routines.trial.evaluate import CaseRun, Evaluation
from routines.trial.run_trial import Trial
from state.markup import count, one_line

_FIELDS = {"routine", "status", "reason", "errors", "sources", "cost"}
_NOW = "working tree"


def trial_json(trial: Trial) -> dict[str, object]:
    return {
        **trial.run.model_dump(mode="json", include=_FIELDS),
        "dry_run": True,
        "seconds": round(trial.seconds, 2),
        "input": trial.input and json.loads(trial.input),
        "text": trial.output,
        "patch": trial.patch or None,
        "verdict": trial.run.patch and trial.run.patch.verdict,
        "stderr": trial.log,
    }


def describe_trial(trial: Trial) -> str:
    run = trial.run
    cost = "" if run.cost is None else f", ${run.cost:.2f}"
    lines = [f"{run.routine}: {run.status} (dry run, {trial.seconds:.1f} s{cost})"]
    lines += [run.reason] if run.reason and not run.errors else []
    lines += [f"source {source.name}: {source.detail}" for source in run.sources if source.status == "ok"]
    lines += [f"verifier: {run.patch.verdict}"] if run.patch and run.patch.verdict else []
    parts = {"output": None if run.status == "silent" else trial.output, "patch": trial.patch, "stderr": trial.log}
    lines += [f"\n{title}:\n{text.rstrip()}" for title, text in parts.items() if text]
    return "\n".join([*lines, "\nNothing was stored or sent, and your files are as they were."])


def evaluation_json(name: str, evaluation: Evaluation) -> dict[str, Any]:
    groups: dict[tuple[str, str | None], list[CaseRun]] = {}
    for run in evaluation.runs:
        groups.setdefault((run.case, run.revision), []).append(run)
    return {
        "routine": name,
        "status": "passed" if evaluation.has_passed else "stopped" if evaluation.stopped else "failed",
        "reason": evaluation.stopped,
        "spent": round(evaluation.spent, 6),
        "cases": [{"case": case, "revision": revision, **_summary(runs)} for (case, revision), runs in groups.items()],
    }


def _summary(runs: Sequence[CaseRun]) -> dict[str, Any]:
    passes = sum(not run.faults for run in runs)
    costs = [run.trial.run.cost for run in runs if run.trial.run.cost is not None]
    return {
        "result": "passed" if passes == len(runs) else "unsteady" if passes else "failed",
        "passes": passes,
        "runs": len(runs),
        "distinct": len({(run.trial.output, run.trial.patch) for run in runs}),
        "seconds": round(median(run.trial.seconds for run in runs), 2),
        "cost": round(sum(costs), 6) if costs else None,
        "failures": [
            {"faults": run.faults, "text": run.trial.output, "patch": run.trial.patch or None}
            for run in runs
            if run.faults
        ],
    }


def print_evaluation(name: str, evaluation: Evaluation) -> None:
    cases = evaluation_json(name, evaluation)["cases"]
    revisions = list(dict.fromkeys(case["revision"] for case in cases))
    cells = {(case["case"], case["revision"]): _cell(case) for case in cases}
    rows = [
        [case, *(cells.get((case, revision), "not run") for revision in revisions)]
        for case in dict.fromkeys(case["case"] for case in cases)
    ]
    if rows:
        output.print_table(["Case", *(revision or _NOW for revision in revisions)], rows)
    for case in cases:
        faults = [fault for failure in case["failures"] for fault in failure["faults"]]
        where = f" at {case['revision']}" if case["revision"] else ""
        for fault in dict.fromkeys(faults):
            output.say(f"{case['case']}{where} ({count(faults.count(fault), 'run')}): {one_line(fault, 600)}")
    totals = [_total(revision, [case for case in cases if case["revision"] == revision]) for revision in revisions]
    output.say("\n".join(["", *totals, *filter(None, [evaluation.stopped])]))


def _cell(case: dict[str, Any]) -> str:
    cost = "" if case["cost"] is None else f", ${case['cost']:.2f}"
    distinct = f", {case['distinct']} different results" if case["distinct"] > 1 else ""
    return f"{case['result']} {case['passes']}/{case['runs']}, {case['seconds']:.1f} s each{cost}{distinct}"


def _total(revision: str | None, cases: list[dict[str, Any]]) -> str:
    costs = [case["cost"] for case in cases if case["cost"] is not None]
    passed = sum(case["result"] == "passed" for case in cases)
    cost = f"${sum(costs):.2f} in all" if costs else "no cost reported"
    return f"{revision or _NOW}: {passed} of {count(len(cases), 'case')} passed every time; {cost}."
