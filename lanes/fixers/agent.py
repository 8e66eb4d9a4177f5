"""An agent, within its caps. We own the clock and the purse; it only edits files."""

from collections.abc import Iterator
from typing import Literal

from gateways import sandbox
from lanes.agents import agent_for
from lanes.fixers.agent_brief import agent_brief
from lanes.fixers.protocol import FixTask, Proposal
from state.markup import count, one_line
from state.models.receipt import Receipt
from state.models.work import OUT_OF_TIME

_SHARE_OF_TIME_LEFT = 0.8
"""The rest is for verifying what it wrote."""


def agent_proposals(task: FixTask) -> Iterator[Proposal]:
    settings, grant = task.site.config.agent, task.order.grant
    if settings is None or (task.order.finding.problem and task.result.reproduced != "fails"):
        return
    if task.order.finding.problem is None and not task.order.issues:
        task.result = task.result.but(note="No agent was run: the issue was edited after the go-ahead.")
        return
    if settings.sandbox and not task.bench.confined:
        remedy = "Or set `sandbox: false` under `agent`, to run its code unconfined. Then say retry."
        task.result = task.result.but(note=f"No agent was run. {sandbox.why_unavailable()} {remedy}")
        return
    agent = agent_for(settings)
    if grant.attempts and (problem := agent.why_not_ready()):
        task.purse.agent_error = problem
    if not _may_go_on(task):
        return
    with task.checkout() as checkout:
        while _may_go_on(task):
            brief = agent_brief(task, builds_on_draft=task.start_afresh(checkout))
            dollars = min(grant.dollars - (task.result.cost or 0), task.purse.dollars)
            run = agent.run(
                checkout, brief, dollars=dollars, seconds=task.bench.deadline.remaining * _SHARE_OF_TIME_LEFT
            )
            task.purse.pay(run.cost or 0)
            if run.stop == "unavailable":
                task.purse.agent_error = run.text
                task.result = task.result.but(other_cost=run.cost or 0)
                continue
            mishap = run.stop if run.stop in ("timed-out", "crashed") else None
            patch = b"" if run.stop == "timed-out" else checkout.changes()
            note = (
                one_line(run.text, 300)
                if run.stop == "crashed"
                else f"It reached its {run.stop.replace('-', ' ')}."
                if "cap" in run.stop
                else ""
            )
            yield Proposal(settings.label, patch, by_agent=True, mishap=mishap, note=note, cost=run.cost)


def _may_go_on(task: FixTask) -> bool:
    """Every cap is checked before each attempt. Where one is reached, the result says so."""
    config, grant, result = task.site.config, task.order.grant, task.result
    tries = [(proposal, receipt) for proposal, receipt in task.judged if proposal.by_agent]
    spent = result.cost or 0
    idle = _without_progress([receipt for _, receipt in tries], task.order.finding.work.idle_attempts)
    result = task.result = result.but(idle_attempts=idle)
    stop: Literal["stalled", "deferred"]
    if task.purse.agent_error and grant.attempts:
        stop, note = "deferred", "The agent could not be used."
        result = result.but(error=task.purse.agent_error)
    elif grant.refusal:
        stop, note = "stalled" if grant.is_final else "deferred", f"No agent was run: {grant.refusal}."
    elif idle >= config.stall_threshold:
        stop, note = "stalled", f"Gave up after {count(idle, 'attempt')} without progress."
    elif tries and tries[-1][0].mishap == "timed-out":
        stop, note = "deferred", OUT_OF_TIME
    elif len(tries) >= config.max_attempts_per_lane or spent >= config.max_cost_per_lane:
        stop, note = "stalled", f"Gave up after {count(len(tries), 'attempt')}: the lane's cap is used up."
    elif len(tries) >= grant.attempts or spent >= grant.dollars or task.purse.dollars <= 0:
        stop, note = "deferred", "Stopped at a cap on spending; a later run goes on."
    else:
        return True
    task.result = result.but(stop=stop, note=note)
    return False


def _without_progress(receipts: list[Receipt | None], in_earlier_runs: int) -> int:
    """Attempts since the last that got further than any before it. The first has nothing to beat."""

    def distance(receipt: Receipt) -> tuple[bool, int, int]:
        failing = receipt.suite_after.failed if receipt.suite_after else 10**9
        return receipt.verdict == "rejected", failing, len(receipt.objections)

    best, idle = None, in_earlier_runs
    for receipt in receipts:
        here = distance(receipt) if receipt and receipt.verdict != "suspect" else None
        idle = 0 if best and here and here < best else idle + 1
        best = min(filter(None, [best, here]), default=None)
    return idle
