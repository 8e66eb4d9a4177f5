"""Any command: a shell runs it in the lane, with the brief on stdin."""

from gateways.message import Message, with_output
from gateways.process import CANNOT_START
from lanes.agents.check_tool import VARIABLE, CheckTool
from lanes.agents.environment import CREDENTIALS, environment_for
from lanes.agents.installs import files_named_by, words_of
from lanes.agents.outages import plain_outage
from lanes.agents.output import as_cost, output_tail
from lanes.agents.protocol import AgentRun, Workdir, launch, timed_out
from lanes.checkout import CommandResult
from triage.readers.reports.lines import json_object

_TITLE = "The agent's command"
_TRY_LATER = 75
"""EX_TEMPFAIL, from sysexits.h."""
_ERROR_LINES = 3
_COST_FIELDS = ("cost_usd", "total_cost_usd")


class CommandAgent:
    def __init__(self, command: str, variables: tuple[str, ...], check: CheckTool | None) -> None:
        self._command, self._variables, self._check = command, variables, check

    def why_not_ready(self) -> str | None:
        # Its program may come from the checkout or from `setup`, so only running it can tell.
        return None if self._command else "`agent.command` is empty. Give it a command that edits the files."

    def run(self, workdir: Workdir, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        if problem := self.why_not_ready():
            return AgentRun("unavailable", problem)
        env = environment_for(CREDENTIALS, self._variables)
        needs = files_named_by(words_of(self._command), env)
        if self._check:
            env[VARIABLE] = str(self._check.program)
            needs += self._check.needs
        finished = launch(workdir, self._command, brief, env, needs, seconds)
        cost = _reported_cost(finished.stdout)
        if finished.timed_out:
            return timed_out(_TITLE, seconds, cost)
        if finished.code == 0:
            return AgentRun("done", _without_cost_line(finished.stdout), cost)
        message = output_tail(f"{finished.stdout}\n{finished.stderr}")
        if problem := _why_unavailable(finished, message):
            return AgentRun("unavailable", problem, cost)
        return AgentRun("crashed", f"{_TITLE} exited with {finished.code}. {message}".strip(), cost)


def _why_unavailable(finished: CommandResult, message: str) -> Message | None:
    if finished.code in CANNOT_START:
        remedy = "Check `agent.command`, and name its files by absolute path."
        return with_output(f"{_TITLE} could not start. {remedy}", message)
    if finished.code == _TRY_LATER:
        return with_output(f"{_TITLE} reported a temporary failure (exit {_TRY_LATER}). Run again later.", message)
    for output in (finished.stderr, finished.stdout):
        ending = output_tail(output, _ERROR_LINES)
        if outage := plain_outage(ending):
            return outage.explain(_TITLE, ending, key="its key variable", endpoint="its endpoint")
    return None


def _reported_cost(stdout: str) -> float | None:
    report = json_object(stdout.rstrip().rpartition("\n")[2]) or {}
    costs = (as_cost(report.get(name)) for name in _COST_FIELDS)
    return next((cost for cost in costs if cost is not None), None)


def _without_cost_line(stdout: str) -> str:
    """Drop the last line if it holds only the cost."""
    before, _, last = stdout.strip().rpartition("\n")
    report = json_object(last)
    return before.rstrip() if report and report.keys() <= set(_COST_FIELDS) else stdout.strip()
