"""Build a routine from a task. It is built anew for each run, from the files as they are then."""

import shlex

from gateways.errors import UsageError
from routines.core.workspace import Workspace
from routines.loop.instructions import loop_prompt, skill_prompt
from routines.loop.pacing import HOW_TO_PACE
from state.config.catalog import Catalog
from state.config.project import CONFIG_PATH, AgentSettings
from state.config.routine import Routine
from state.models.task import NAME_PREFIX, LoopTask, TaskAction


def routine_for(task: LoopTask, workspace: Workspace, catalog: Catalog) -> Routine:
    routine = catalog.get(task.job.text) if task.job.kind == "routine" else _without_a_file(task, workspace)
    if routine.agent and task.pace == "self-paced":
        routine = routine.but(prompt=f"{routine.prompt}\n\n{HOW_TO_PACE}")
    if (left := task.dollars_left) is not None:
        routine = routine.but(max_cost=max(min(routine.max_cost, left), 0))
    return routine.but(timeout=task.job.timeout or routine.timeout)


def _without_a_file(task: LoopTask, workspace: Workspace) -> Routine:
    job, name = task.job, NAME_PREFIX + task.id
    if job.kind == "reminder":
        return Routine(name=name, has_file=False, run=shlex.join(["printf", r"%s\n", job.text]))
    if job.kind == "command":
        # On one line, so that the shell's messages give the line numbers of what was typed.
        command = f"cd {shlex.quote(task.folder)} || exit; {job.text}"
        return Routine(name=name, has_file=False, sees_every_variable=True, run=command)
    if job.kind == "loop.md":
        prompt = loop_prompt(workspace.root)
    else:
        prompt = skill_prompt(workspace.root, job.text) if job.kind == "skill" else job.text
    agent = _agent_for(job, workspace.config.agent)
    return Routine(name=name, has_file=False, prompt=prompt, agent=agent, tools=job.tools, env=job.env)


def _agent_for(job: TaskAction, configured: AgentSettings | None) -> AgentSettings:
    if job.agent and (configured is None or configured.name != job.agent):
        return AgentSettings.model_validate(job.agent)
    if configured is None:
        other = " For triage, run `dawnpatrol loop triage`." if job.kind == "loop.md" else ""
        raise UsageError(f"A {job.kind} needs an agent", f"Pass --agent, or set `agent` in {CONFIG_PATH}.{other}")
    # The config's tools and variables were granted to lanes, not to this task.
    return configured.but(tools=(), env=())
