"""Read a workflow file into jobs, one for each cell of a matrix."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

from gateways.errors import UsageError
from lanes.replay.workflow.contexts import (
    OTHER_JOB,
    default_inputs,
    events_of,
    github_context,
    need_for,
    withheld_in,
    withheld_under,
    withheld_values,
)
from lanes.replay.workflow.document import Table, items, leaves, load_document, table, texts
from lanes.replay.workflow.expressions import Contexts, may_be_true
from lanes.replay.workflow.expressions.values import to_text
from lanes.replay.workflow.filling import filled, filled_texts, partly_filled
from lanes.replay.workflow.job import Job, ReadFile, Step
from lanes.replay.workflow.job_names import ANY_TEXT, names_of
from lanes.replay.workflow.machine import machine_needs, runner_context, runner_labels
from lanes.replay.workflow.matrix import Cell, cells_of
from lanes.replay.workflow.names import find_job, first_line, step_index
from lanes.replay.workflow.publishing import declared_publishing
from lanes.replay.workflow.steps import MAX_NESTING, StepReader, local_path

__all__ = ["FALSE_CONDITION", "FOLDER", "REMOTE_WORKFLOW", "UNKNOWN_OWNER", "find_job", "read_jobs", "step_index"]

FOLDER = ".github/workflows"
UNKNOWN_OWNER = "owner"
MAX_JOBS = 2_000
MAX_JOB_CHARACTERS = 10_000_000
"""Both are for one workflow, and count each cell and each called job."""
_OTHER_EVENT = "another kind of event, such as a tag, a release or a comment"
FALSE_CONDITION = "a run in which its `if` is true"
REMOTE_WORKFLOW = "the remote workflow"


@dataclass(frozen=True)
class _Scope:
    """What the jobs of one file start from. Those of a reusable workflow get it from their caller."""

    path: str
    contexts: Contexts
    withheld: Mapping[str, str]
    needs: tuple[str, ...]
    events: tuple[str, ...]
    caller: Job | None = None
    depth: int = 0

    def is_unknown(self, path: str) -> bool:
        """Tell whether a real run may have another value at this path before any job starts."""
        lacks_repository = table(self.contexts["github"])["repository_owner"] == UNKNOWN_OWNER
        starts = ("github.actor", *(("github.repository", "github.event.repository") if lacks_repository else ()))
        return path.lower().startswith(starts) or bool(need_for(path, self.withheld))


def read_jobs(
    read_file: ReadFile,
    workflow_file_name: str,
    repository: str = f"{UNKNOWN_OWNER}/name",
    default_branch: str = "main",
    commit: str = "",
) -> list[Job]:
    """Read the jobs of a workflow as they run on the default branch. Raises a `DawnpatrolError` for a broken file."""
    reader = _Reader(read_file, posixpath.basename(workflow_file_name))
    path = f"{FOLDER}/{reader.file_name}"
    workflow = reader.load(path)
    title, events, scopes = to_text(workflow.get("name")) or path, tuple(events_of(workflow)), []
    for event in events or ["push"]:
        inputs = default_inputs(workflow, event)
        github = github_context(event, repository, default_branch, commit, title, texts(inputs))
        contexts = {"github": github, "inputs": filled(inputs, {"github": github}), "secrets": {}, "vars": {}}
        scopes.append(
            _Scope(path, contexts, withheld_under(workflow, event), () if events else (_OTHER_EVENT,), events)
        )
    jobs: list[Job] = []
    for job_id, spec in table(workflow["jobs"]).items():
        running = [scope for scope in scopes if _may_run(table(spec), scope)] or scopes[:1]
        jobs += _first_that_run(list(reader.jobs(job_id, scope)) for scope in running)
    return jobs


def _may_run(spec: Table, scope: _Scope) -> bool:
    return may_be_true(to_text(spec.get("if")), scope.contexts, scope.is_unknown)


def _first_that_run(choices: Iterator[list[Job]]) -> list[Job]:
    """Take each job of a reusable workflow under the first event that makes it run."""
    jobs = next(choices)
    while any(FALSE_CONDITION in job.needs for job in jobs) and (others := next(choices, None)) is not None:
        running = {job.name: job for job in others if FALSE_CONDITION not in job.needs}
        jobs = [running.get(job.name, job) if FALSE_CONDITION in job.needs else job for job in jobs]
    return jobs


class _Reader:
    def __init__(self, read_file: ReadFile, file_name: str) -> None:
        self.file_name = file_name
        self.load = cache(self._load)
        self._read_file = cache(read_file)
        self._count = self._characters = 0

    def _load(self, path: str) -> Table:
        text = self._read_file(path)
        if text is None:
            raise UsageError(f"There is no workflow {path}", "Check its name, and commit it.")
        workflow = load_document(text, path)
        if not table(workflow.get("jobs")):
            raise UsageError(f"{path} has no jobs", "Add them under `jobs:`.")
        return workflow

    def jobs(self, job_id: str, scope: _Scope) -> Iterator[Job]:
        workflow = self.load(scope.path)
        spec, place = table(table(workflow["jobs"])[job_id]), f"{scope.path}, job `{job_id[:80]}`"
        earlier = {to_text(name): {"result": "success", "outputs": {}} for name in items(spec.get("needs"))}
        contexts = {**scope.contexts, "needs": earlier, "github": {**table(scope.contexts["github"]), "job": job_id}}
        step_reader = StepReader(self._read_file, place)
        steps = step_reader.read(spec.get("steps"), {**_run_defaults(workflow), **_run_defaults(spec)})
        cells, matrix_needs = _cells(spec, contexts, scope.withheld, place)
        needs = (*scope.needs, *([] if _may_run(spec, scope) else [FALSE_CONDITION]), *matrix_needs)
        size = step_reader.characters + len("".join(leaves([spec, workflow.get("env")])))
        self._count_in(len(cells), len(cells) * size)

        def is_unknown(path: str) -> bool:
            return scope.is_unknown(path) or (bool(matrix_needs) and path.startswith("matrix"))

        for index, cell in enumerate(cells):
            strategy = {"job-index": index, "job-total": len(cells), "fail-fast": True, "max-parallel": len(cells)}
            own = {**contexts, "matrix": cell.values, "strategy": strategy}
            name, other_names = names_of(job_id, to_text(spec.get("name")), cell.label, own, is_unknown, scope.caller)
            job = Job(
                workflow=self.file_name,
                id=scope.caller.id if scope.caller else job_id,
                name=name,
                other_names=other_names,
                runs_on=(),
                contexts=own,
                env={},
                steps=steps,
                needs=needs,
                withheld=scope.withheld,
                events=scope.events,
                has_outputs="outputs" in spec,
            )
            if "uses" in spec:
                yield from self._called(job, spec, scope)
            else:
                job = _on_runner(job, spec, workflow)
                self._count_in(0, sum(map(len, (name, *job.env.values()))))
                yield job

    def _count_in(self, cells: int, characters: int) -> None:
        self._count += cells
        self._characters += characters
        if self._count > MAX_JOBS or self._characters > MAX_JOB_CHARACTERS:
            size = f"over {MAX_JOBS:,} jobs, or over {MAX_JOB_CHARACTERS:,} characters of them"
            raise UsageError(f"{FOLDER}/{self.file_name} makes {size}", "Split it.")

    def _called(self, caller: Job, spec: Table, scope: _Scope) -> Iterator[Job]:
        uses = to_text(spec["uses"])
        path = local_path(uses)
        if path is None:
            need = f"{REMOTE_WORKFLOW} {uses.partition('@')[0]}"
            patterns = tuple(f"{name} / {ANY_TEXT}" for name in (caller.name, *caller.other_names))
            yield replace(caller, needs=(*caller.needs, need), other_names=patterns)
            return
        if scope.depth >= MAX_NESTING or posixpath.dirname(path) != FOLDER:
            cause = f"{scope.path} calls a workflow outside {FOLDER}, or its calls nest over {MAX_NESTING} deep"
            raise UsageError(cause, "Check its `uses`, and that no workflow calls itself.")
        workflow = self.load(path)
        written = (*default_inputs(workflow, "workflow_call").items(), *table(spec.get("with")).items())
        inputs = {name.lower(): value for name, value in written}
        withheld = {key: need for key, need in scope.withheld.items() if key.startswith("github.")}
        withheld |= withheld_values("inputs", texts(inputs), scope.withheld)
        contexts = {**scope.contexts, "inputs": filled(inputs, caller.contexts)}
        inner = _Scope(path, contexts, withheld, caller.needs, scope.events, caller, scope.depth + 1)
        for job_id in table(workflow["jobs"]):
            yield from self.jobs(job_id, inner)


def _run_defaults(holder: Table) -> dict[str, str]:
    return texts(table(holder.get("defaults")).get("run"))


def _cells(spec: Table, contexts: Contexts, withheld: Mapping[str, str], place: str) -> tuple[list[Cell], list[str]]:
    """Return a job's cells. If they are only known when the workflow runs, there is one, with what it needs."""
    strategy = spec.get("strategy")
    written = strategy if isinstance(strategy, str) else {"matrix": table(strategy).get("matrix")}
    lacking = [need for text in leaves(written) for need in withheld_in(text, withheld)]
    cells = cells_of(table(table(filled(written, contexts)).get("matrix")), place)
    if OTHER_JOB in lacking or (not cells and "${{" in "".join(leaves(written))):
        return [Cell({}, ANY_TEXT)], lacking or ["a matrix that is made when the workflow runs"]
    return cells or [Cell({}, "")], []


def _on_runner(job: Job, spec: Table, workflow: Table) -> Job:
    """Complete a job that runs steps."""
    labels = runner_labels(spec, job.contexts)
    contexts = {**job.contexts, "runner": runner_context(labels), "job": {"status": "success"}}
    written_env: dict[str, str] = {}
    env: dict[str, str] = {}
    for holder in (workflow, spec):
        written_env |= texts(holder.get("env"))
        env |= filled_texts(holder.get("env"), contexts)
    withheld = {**job.withheld, **withheld_values("env", written_env, job.withheld)}
    steps = tuple(_named(step, {**contexts, "env": env}, withheld) for step in job.steps)
    needs = (*declared_publishing(spec, contexts), *job.needs, *machine_needs(spec, labels, contexts))
    needs = tuple(dict.fromkeys(needs))
    return replace(job, runs_on=labels, contexts=contexts, env=env, steps=steps, needs=needs, withheld=withheld)


def _named(step: Step, contexts: Contexts, withheld: Mapping[str, str]) -> Step:
    """Fill in a step's name, but for what only a run knows."""

    def is_unknown(path: str) -> bool:
        if path.startswith("env.") and path[4:] not in table(contexts["env"]):
            return True
        return path.startswith(("steps", "hashfiles", "github.workspace")) or bool(need_for(path, withheld))

    if "${{" not in step.name:
        return step
    return replace(step, name=first_line(partly_filled(step.written_name, contexts, is_unknown)))
