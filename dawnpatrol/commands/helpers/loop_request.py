"""Turn the command line of `loop` into a task. Mistakes are refused now, not at its first run."""

import re
import secrets
from dataclasses import dataclass, replace
from datetime import timedelta
from math import ceil, isfinite
from pathlib import Path
from typing import Any

from dawnpatrol.commands.helpers.options import open_workspace
from gateways import clock
from gateways.errors import UsageError
from routines.core.workspace import Workspace
from routines.loop.instructions import find_loop_file
from routines.loop.intervals import clean_step, in_words
from routines.loop.parse_action import action_for
from routines.loop.task_routine import routine_for
from routines.loop.watch import DEFAULT_GAP_SECONDS
from state.config.catalog import Catalog, load_catalog
from state.config.durations import parse_duration
from state.config.routine import Routine
from state.config.routine_tools import Tools
from state.models.task import LIFETIME, LoopTask, TaskAction

_MEANT_AS_INTERVAL = re.compile(r"(?i)[\d.]+ ?(|[smhdw]|ms|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?)")


@dataclass(frozen=True)
class LoopRequest:
    words: tuple[str, ...]
    command: str | None
    prompt: str | None
    once: float | None
    watch: str | None
    until: str | None


def new_task(request: LoopRequest, action_flags: dict[str, Any]) -> tuple[LoopTask, list[str]]:
    """Build a task, with notes on how the command line was read. `action_flags` are fields of `TaskAction`."""
    workspace = open_workspace(None, local=True)
    workspace.require_repository()
    catalog = load_catalog(workspace.root, workspace.config)
    interval, words = _split_interval(request, catalog)
    request = replace(request, words=words)
    _check_texts(request)
    action = _action(request, action_flags, workspace, catalog)
    now, notes = clock.now(), _notes_on(action, words, workspace)
    task = LoopTask(
        id=secrets.token_hex(3),
        job=action,
        folder=str(Path.cwd()),
        created_at=now,
        pace="self-paced",
        until=request.until,
        next_at=now,
    )
    task = _with_pace(task, request, interval)
    if task.pace == "fixed" and interval and task.seconds != interval:
        notes.append(f"{in_words(interval)} is rounded to {in_words(task.seconds)}.")
    routine = routine_for(task, workspace, catalog)
    if action.kind == "routine":
        open_workspace(action.repo, local=action.local)  # fails now if --repo or the token is wrong
    elif routine.agent:
        notes.append(_check_tools(routine))
    return task, notes


def with_limits(task: LoopTask, max_runs: int | None, max_cost: float | None) -> LoopTask:
    """Add the limits, which count from now."""
    if max_cost is not None and not isfinite(max_cost):
        raise UsageError(f"--max-cost is {max_cost}", "Give a number of US dollars.")
    return task.but(
        max_runs=task.max_runs if max_runs is None else task.fires + max_runs,
        max_cost=task.max_cost if max_cost is None else (task.spent or 0) + max_cost,
    )


def _check_texts(request: LoopRequest) -> None:
    given = {"--run": request.command, "--prompt": request.prompt, "--watch": request.watch, "--until": request.until}
    for name, text in (*given.items(), ("TASK", " ".join(request.words) if request.words else None)):
        if text is not None and not text.strip():
            raise UsageError(f"{name} is empty", "If it comes from a shell variable, check that the variable is set.")
        if text and re.search("[\ud800-\udfff]", text):
            raise UsageError(f"{name} is not UTF-8", "Check the terminal's encoding.")


def _split_interval(request: LoopRequest, catalog: Catalog) -> tuple[float | None, tuple[str, ...]]:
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


def _action(request: LoopRequest, flags: dict[str, Any], workspace: Workspace, catalog: Catalog) -> TaskAction:
    if sum(map(bool, (request.words, request.command, request.prompt))) > 1:
        raise UsageError("A loop takes one of TASK, --run and --prompt", "Put quotes around a text of several words.")
    if text := request.command or request.prompt:
        action = TaskAction(kind="command" if request.command else "prompt", text=text)
    else:
        has_agent = bool(flags["agent"] or workspace.config.agent)
        action = action_for(
            request.words, workspace.root, catalog, has_agent=has_agent, is_once=request.once is not None
        )
    if not action.is_for_an_agent and (given := [name for name in ("agent", "tools", "env") if flags[name]]):
        cause = f"--{given[0]} is for a prompt or a skill, and this is a {action.kind}"
        raise UsageError(cause, "Drop it, or use --prompt.")
    if wrong := [name for name in flags["env"] if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]:
        raise UsageError(f"--env takes a variable's name only, and got {wrong[0].partition('=')[0]!r} with more")
    return action.but(**flags)


def _with_pace(task: LoopTask, request: LoopRequest, interval: float | None) -> LoopTask:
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


def _notes_on(action: TaskAction, words: tuple[str, ...], workspace: Workspace) -> list[str]:
    if action.kind == "loop.md":
        return [f"It reads {find_loop_file(workspace.root)} again for each run."]
    if action.kind == "routine" and not words:
        return ["That is the default where there is no loop.md."]
    if action.kind == "prompt" and words:
        return ["If you meant a command, use --run."]
    return ["To have it run instead, use --run or --prompt."] if action.kind == "reminder" and words else []


def _check_tools(routine: Routine) -> str:
    """Refuse tools that the agent cannot be given, and describe those that it gets."""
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
