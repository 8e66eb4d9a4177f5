"""Run an agent for as long as its caps allow. We count the time and the cost; it only edits files."""

from dataclasses import replace

from gateways import sandbox
from gateways.errors import DawnpatrolError
from gateways.message import Message
from lanes.agents import agent_for
from lanes.core.step_results import LaneStatus, Proposal
from lanes.fixers.agent_brief import agent_brief, write_failure_file
from lanes.fixers.agent_checks import check_tool
from lanes.fixers.agent_summary import read_summary
from lanes.fixers.task import FixTask
from state.markup import count, one_line
from state.models.receipt import Receipt
from state.models.work import OUT_OF_TIME, Attempt

_SHARE_OF_TIME_LEFT = 0.8
"""The rest is for verifying what it wrote."""
_NOTES = {"turn-cap": "It reached its turn cap.", "cost-cap": "It reached its cost cap."}


def try_agent(task: FixTask) -> None:
    settings, order, budget, progress = task.context.config.agent, task.order, task.budget, task.progress
    if settings is None or (order.finding.problem and task.reproduction.reproduced != "fails"):
        return
    if order.finding.problem is None and not order.issues:
        progress.status = LaneStatus(note=Message("No agent was run: the issue was edited after the go-ahead."))
        return
    if settings.sandbox and not task.verifier.checkouts.confined:
        remedy = "Or set `sandbox: false` under `agent`, to run its code unconfined. Then say retry."
        progress.status = LaneStatus(note=f"No agent was run. {sandbox.why_unavailable()} {remedy}")
        return
    if order.grant.attempts and (problem := agent_for(settings).why_not_ready()):
        budget.agent_error = problem
    tries: list[Proposal] = []
    progress.status = _check_caps(task, tries)
    if progress.status.stop != "done":
        return
    with task.checkout() as checkout:
        while not progress.has_patch:
            progress.status = _check_caps(task, tries)
            if progress.status.stop != "done":
                return
            brief = agent_brief(task, tries, builds_on_draft=task.reset_checkout(checkout))
            dollars = min(order.grant.dollars - _spent(tries), budget.dollars)
            seconds = task.verifier.checkouts.deadline.remaining * _SHARE_OF_TIME_LEFT
            write_failure_file(task, checkout)
            with check_tool(task, checkout, seconds) as check:
                run = agent_for(settings, check=check).run(checkout, brief, dollars=dollars, seconds=seconds)
            budget.pay(run.cost or 0)
            if run.stop == "unavailable":
                budget.agent_error = run.text
                progress.status = replace(_check_caps(task, tries), other_cost=run.cost or 0)
                return
            try:
                patch = b"" if run.stop == "timed-out" else checkout.tree.changes()
            except (DawnpatrolError, OSError):
                progress.status = replace(progress.status, other_cost=run.cost or 0)  # It was paid for.
                raise
            patch = b"" if patch == task.partial_fix else patch
            note = one_line(run.text, 300) if run.stop == "crashed" else _NOTES.get(run.stop, "")
            outcome = run.stop if run.stop in ("timed-out", "crashed") else "no-change"
            attempt = Attempt(fixer=settings.label, by_agent=True, outcome=outcome, note=note, cost=run.cost)
            tries.append(task.submit(attempt, patch, summary=read_summary(run.text) if run.stop == "done" else None))


def _check_caps(task: FixTask, tries: list[Proposal]) -> LaneStatus:
    """Return the first reason to make no further attempt, or a `done` status if there is none."""
    config, grant, spent = task.context.config, task.order.grant, _spent(tries)
    idle = _without_progress([each.receipt for each in tries], task.order.finding.work.idle_attempts)
    if task.budget.agent_error and grant.attempts:
        status = LaneStatus("deferred", "The agent could not be used.", task.budget.agent_error)
    elif grant.refusal:
        status = LaneStatus("stalled" if grant.is_final else "deferred", Message(f"No agent was run: {grant.refusal}."))
    elif tries and tries[-1].receipt and tries[-1].patch in (each.patch for each in tries[:-1]):
        status = LaneStatus("stalled", "Gave up: the agent repeated a patch that had been judged already.")
    elif idle >= config.stall_threshold:
        status = LaneStatus("stalled", f"Gave up after {count(idle, 'attempt')} without progress.")
    elif tries and tries[-1].attempt.outcome == "timed-out":
        status = LaneStatus("deferred", OUT_OF_TIME, ran_out_of_time=True)
    elif len(tries) >= config.max_attempts_per_lane or spent >= config.max_cost_per_lane:
        note = Message(f"Gave up after {count(len(tries), 'attempt')}: the lane's cap is used up.")
        status = LaneStatus("stalled", note)
    elif len(tries) >= grant.attempts or spent >= grant.dollars or task.budget.dollars <= 0:
        status = LaneStatus("deferred", "Stopped at a cap on spending; a later run goes on.")
    else:
        status = LaneStatus()
    return replace(status, idle_attempts=idle)


def _spent(tries: list[Proposal]) -> float:
    return sum(each.attempt.cost or 0 for each in tries)


def _without_progress(receipts: list[Receipt | None], in_earlier_runs: int) -> int:
    """Count the attempts since the last that got further than any before it. The first has nothing to beat."""

    def distance(receipt: Receipt) -> tuple[bool, int, int]:
        failing = receipt.suite_after.failed if receipt.suite_after else 10**9
        return receipt.verdict == "rejected", failing, len(receipt.objections)

    best, idle = None, in_earlier_runs
    for receipt in receipts:
        here = distance(receipt) if receipt and receipt.verdict != "suspect" else None
        idle = 0 if best and here and here < best else idle + 1
        best = min(filter(None, [best, here]), default=None)
    return idle
