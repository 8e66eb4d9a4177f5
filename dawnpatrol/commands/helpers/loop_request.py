"""From the command line of `loop` to a task. What is wrong with it is found now, not at its first fire."""

import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from math import ceil, isfinite
from pathlib import Path

from dawnpatrol.commands.helpers.options import open_workspace
from gateways import clock
from gateways.errors import UsageError
from routines.core.workspace import Workspace
from routines.loop.instructions import find_loop_file
from routines.loop.intervals import clean_step, in_words
from routines.loop.parse_action import job_for
from routines.loop.task_routine import routine_for
from routines.loop.watch import DEFAULT_GAP_SECONDS
from state.config.catalog import Catalog, load_catalog
from state.config.durations import parse_duration
from state.config.routine import Routine
from state.models.task import LIFETIME, LoopTask, TaskAction

_MEANT_AS_INTERVAL = re.compile(r"(?i)[\d.]+ ?(|[smhdw]|ms|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?)")


@dataclass(frozen=True)
class LoopRequest:
    words: tuple[str, ...]
    command: str | None = None
    prompt: str | None = None
    once: float | None = None
    watch: str | None = None
    until: str | None = None
    agent: str | None = None
    tools: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    timeout: float | None = None
    repo: str | None = None
    local: bool = False


def new_task(request: LoopRequest) -> tuple[LoopTask, list[str]]:
    """With what the person should know of how it was taken."""
    workspace = open_workspace(None, local=True)
    workspace.require_repository()
    catalog = load_catalog(workspace.root, workspace.config)
    interval, words = _split(request, catalog)
    _check_texts(request, words)
    job = _job(request, words, workspace, catalog)
    now, notes = clock.now(), _notes_on(job, words, workspace)
    task = LoopTask(
        id=secrets.token_hex(3),
        job=job,
        folder=str(Path.cwd()),
        created_at=now,
        pace="self-paced",
        until=request.until,
        next_at=now,
    )
    task = _paced(task, request, interval)
    if task.pace == "fixed" and interval and task.seconds != interval:
        notes.append(f"{in_words(interval)} is rounded to {in_words(task.seconds)}.")
    routine = routine_for(task, workspace, catalog)
    if job.kind == "routine":
        open_workspace(job.repo, local=job.local)
    elif routine.agent:
        notes.append(_checked_grant(routine))
    return task, notes


def bounded(task: LoopTask, max_runs: int | None, max_cost: float | None) -> LoopTask:
    """Both count from now."""
    if max_cost is not None and not isfinite(max_cost):
        raise UsageError(f"--max-cost is {max_cost}", "Give a number of US dollars.")
    return task.but(
        max_runs=task.max_runs if max_runs is None else task.fires + max_runs,
        max_cost=task.max_cost if max_cost is None else (task.spent or 0) + max_cost,
    )


def _check_texts(request: LoopRequest, words: tuple[str, ...]) -> None:
    given = {"--run": request.command, "--prompt": request.prompt, "--watch": request.watch, "--until": request.until}
    for name, text in (*given.items(), ("TASK", " ".join(words) if words else None)):
        if text is not None and not text.strip():
            raise UsageError(f"{name} is empty", "If it comes from a shell variable, check that the variable is set.")
        if text and re.search("[\ud800-\udfff]", text):
            raise UsageError(f"{name} is not UTF-8", "Check the terminal's encoding.")


def _split(request: LoopRequest, catalog: Catalog) -> tuple[float | None, tuple[str, ...]]:
    words = request.words
    if len(words) == 1 and not request.once and (quoted := re.fullmatch(r"(?s)(\d+[smhd])\s+(\D.*)", words[0])):
        # The interval was put inside the task's quotes.
        words = quoted.groups()
    if not words or words[0] in catalog.routines:
        return None, words
    try:
        return parse_duration(words[0]), words[1:]
    except ValueError as error:
        if _MEANT_AS_INTERVAL.fullmatch(words[0]):
            raise UsageError(f"{words[0]!r} is not an interval", f"{error}.") from error
    return None, words


def _job(request: LoopRequest, words: tuple[str, ...], workspace: Workspace, catalog: Catalog) -> TaskAction:
    if sum(map(bool, (words, request.command, request.prompt))) > 1:
        raise UsageError("A loop takes one of TASK, --run and --prompt", "Put quotes around a text of several words.")
    for_agents = {"--agent": request.agent, "--tools": request.tools, "--env": request.env}
    if request.command or request.prompt:
        job = TaskAction(kind="command" if request.command else "prompt", text=request.command or request.prompt or "")
    else:
        has_agent = bool(request.agent or workspace.config.agent)
        job = job_for(words, workspace.root, catalog, has_agent=has_agent, is_once=request.once is not None)
    if not job.is_for_an_agent and (flag := next((name for name, value in for_agents.items() if value), None)):
        raise UsageError(f"{flag} is for a prompt or a skill, and this is a {job.kind}", "Drop it, or use --prompt.")
    if wrong := [name for name in request.env if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]:
        raise UsageError(f"--env takes a variable's name only, and got {wrong[0].partition('=')[0]!r} with more")
    shared = ("agent", "tools", "env", "timeout", "repo", "local")
    return job.but(**{name: getattr(request, name) for name in shared})


def _paced(task: LoopTask, request: LoopRequest, interval: float | None) -> LoopTask:
    if request.once and (interval or request.watch):
        raise UsageError("--once takes neither an interval nor --watch", "Drop one of them.")
    if (longest := request.once or interval or 0) >= LIFETIME.total_seconds():
        remedy = "Give a shorter time, or write a routine with a `schedule`."
        raise UsageError(f"A task expires after 7 days, so {in_words(longest)} would never pass", remedy)
    if request.once:
        seconds = ceil(request.once)
        return task.but(pace="once", seconds=seconds, next_at=task.created_at + timedelta(seconds=seconds))
    if request.watch:
        return task.but(pace="watch", watch=request.watch, seconds=ceil(interval or DEFAULT_GAP_SECONDS), next_at=None)
    return task.but(pace="fixed", seconds=clean_step(interval)) if interval else task


def _notes_on(job: TaskAction, words: tuple[str, ...], workspace: Workspace) -> list[str]:
    if job.kind == "loop.md":
        return [f"It reads {find_loop_file(workspace.root)} anew for each fire."]
    if job.kind == "routine" and not words:
        return ["That is the default where there is no loop.md."]
    if job.kind == "prompt" and words:
        return ["If you meant a command, use --run."]
    return ["To have it run instead, use --run or --prompt."] if job.kind == "reminder" and words else []


def _checked_grant(routine: Routine) -> str:
    from routines.runner.agent.tools import Tools  # slow to import, and a command has no use for it

    assert routine.agent is not None
    try:
        tools = Tools.named(routine.tools)
    except ValueError as error:
        raise UsageError(f"--tools is wrong: {error}") from error
    if lacking := tools.connected or (tools.beyond_codex if routine.agent.name == "codex" else []):
        raise UsageError(f"--tools cannot give {routine.agent.label} `{lacking[0]}`", "Drop it, or write a routine.")
    if routine.agent.command is not None and not routine.agent.sandbox:
        return "It goes to the command agent, which runs unconfined."
    granted = f"with {', '.join(tools.rules)}" if routine.tools else "read-only"
    return f"It goes to {routine.agent.label}, {granted}."
