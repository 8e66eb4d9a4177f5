"""Any command: a shell runs it in the lane, with the brief on stdin."""

from gateways.process import CANNOT_START
from lanes.agents.environment import CREDENTIALS, environment_for
from lanes.agents.launch import launch, out_of_time
from lanes.agents.named_files import files_named_by, words_of
from lanes.agents.outages import plain_outage
from lanes.agents.output import as_cost, json_object, last_words
from lanes.agents.protocol import AgentRun, Place
from lanes.checkout import Ran

_TITLE = "The agent's command"
_TRY_LATER = 75
"""EX_TEMPFAIL, from sysexits.h."""
_ERROR_LINES = 3
_COST_FIELDS = ("cost_usd", "total_cost_usd")


class CommandAgent:
    def __init__(self, command: str, variables: tuple[str, ...]) -> None:
        self._command, self._variables = command, variables

    def why_not_ready(self) -> str | None:
        # Its program may come from the checkout or from `setup`, so only running it can tell.
        return None if self._command else "`agent.command` is empty. Give it a command that edits the files."

    def run(self, place: Place, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        if problem := self.why_not_ready():
            return AgentRun("unavailable", problem)
        env = environment_for(CREDENTIALS, self._variables)
        ran = launch(place, self._command, brief, env, files_named_by(words_of(self._command), env), seconds)
        cost = _reported_cost(ran.stdout)
        if ran.timed_out:
            return AgentRun("timed-out", out_of_time(_TITLE, seconds), cost)
        if ran.code == 0:
            return AgentRun("done", _without_cost_line(ran.stdout), cost)
        said = last_words(f"{ran.stdout}\n{ran.stderr}")
        if problem := _why_unavailable(ran, said):
            return AgentRun("unavailable", problem, cost)
        return AgentRun("crashed", f"{_TITLE} exited with {ran.code}. {said}".strip(), cost)


def _why_unavailable(ran: Ran, said: str) -> str | None:
    if ran.code in CANNOT_START:
        return f"{_TITLE} could not start. Check `agent.command`, and name its files by absolute path. It said: {said}"
    if ran.code == _TRY_LATER:
        return f"{_TITLE} reported a temporary failure (exit {_TRY_LATER}). Run again later. It said: {said}"
    for output in (ran.stderr, ran.stdout):
        ending = last_words(output, _ERROR_LINES)
        if outage := plain_outage(ending):
            return outage.explain(_TITLE, ending, key="its key variable", endpoint="its endpoint")
    return None


def _reported_cost(stdout: str) -> float | None:
    report = json_object(stdout.rstrip().rpartition("\n")[2]) or {}
    costs = (as_cost(report.get(name)) for name in _COST_FIELDS)
    return next((cost for cost in costs if cost is not None), None)


def _without_cost_line(stdout: str) -> str:
    """A line that holds more than the cost is part of the answer."""
    before, _, last = stdout.strip().rpartition("\n")
    report = json_object(last)
    return before.rstrip() if report and report.keys() <= set(_COST_FIELDS) else stdout.strip()
