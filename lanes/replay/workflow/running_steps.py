"""List the steps of a job that may run, with local actions opened and expressions filled in as far as is known."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from lanes.replay.workflow.contexts import INPUT, OTHER_JOB, need_for, withheld_values
from lanes.replay.workflow.document import table
from lanes.replay.workflow.expressions import Contexts, as_template, may_be_true, references
from lanes.replay.workflow.expressions.values import find_key, to_text
from lanes.replay.workflow.filling import filled, filled_texts
from lanes.replay.workflow.job import Job, Step
from lanes.replay.workflow.steps import MAX_STEPS


@dataclass(frozen=True)
class RunningStep:
    step: Step
    index: int
    """Of the job's step that it is, or is part of."""
    script: str
    folder: str
    inputs: Mapping[str, str]
    """With names in lower case."""
    withheld: Mapping[str, str]
    """As in `Job`, with the step's own `env`."""
    conditions_need: tuple[str, ...]
    """What it would take to know whether it runs."""


def running_steps(job: Job, upto: int) -> Iterator[RunningStep]:
    """List the steps that a replay up to index `upto` may run. That one counts whatever its `if`, since CI ran it."""
    for index, step in enumerate(job.steps[: upto + 1]):
        walk = _Walk(index, _written_to_env(job.steps[: index + 1]), with_secrets=False)
        yield from walk.steps(step, _contexts_of(job), job.withheld, (), index == upto)


def steps_in_any_run(job: Job) -> Iterator[RunningStep]:
    """List the steps that CI may run for this cell on the default branch, with its secrets and under any event."""
    others = [event for event in job.events if event not in ("pull_request", "workflow_call")]
    for index, step in enumerate(job.steps):
        events = others if "event_name" in repr(step) else []
        walk = _Walk(index, _written_to_env(job.steps[: index + 1]), with_secrets=True)
        for event in dict.fromkeys((job.github["event_name"], *events)):
            contexts = {**_contexts_of(job), "github": {**job.github, "event_name": event}}
            yield from walk.steps(step, contexts, job.withheld, ())


def _written_to_env(steps: Iterable[Step]) -> frozenset[str]:
    """Name, in lower case, the variables that these steps may set through `GITHUB_ENV`."""
    own = (_written_to_env(step.composite.steps) if step.composite else _set_by(step.run or "") for step in steps)
    return frozenset().union(*own)


@lru_cache(maxsize=MAX_STEPS)
def _set_by(script: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b(\w++)(?:=|<<)", script.lower()) if "GITHUB_ENV" in script else ())


def _condition_needs(condition: str, withheld: Mapping[str, str], is_known_to_run: bool) -> Iterator[str]:
    for path in references(as_template(condition)):
        need = need_for(path, withheld)
        # A step that fails because another job did, or because of who sent a pull request, checks no code.
        is_its_subject = path.endswith(".result") or path.startswith("github.event.pull_request")
        if need and (is_its_subject or (need in (OTHER_JOB, INPUT) and not is_known_to_run)):
            yield need


def _contexts_of(job: Job) -> Contexts:
    return {**job.contexts, "env": job.env}


@dataclass(frozen=True)
class _Walk:
    index: int
    written_to_env: frozenset[str]
    with_secrets: bool

    def steps(
        self,
        step: Step,
        outer: Contexts,
        outer_withheld: Mapping[str, str],
        outer_need: tuple[str, ...],
        is_known_to_run: bool = False,
    ) -> Iterator[RunningStep]:
        env = {**table(outer["env"]), **filled_texts(step.env, outer)}
        contexts = {**outer, "env": env}
        withheld = {key: need for key, need in outer_withheld.items() if key.removeprefix("env.") not in step.env}
        withheld |= withheld_values("env", step.env, outer_withheld)

        def is_unknown(path: str) -> bool:
            # An earlier step may set a variable that the file does not, or change one that it does.
            if path.startswith("env.") and (find_key(env, path[4:]) is None or path[4:].lower() in self.written_to_env):
                return True
            need = need_for(path, withheld)
            return (
                path.startswith(("steps", "hashfiles"))
                or need in (OTHER_JOB, INPUT)
                or bool(need and self.with_secrets)
            )

        if not is_known_to_run and not may_be_true(step.condition, contexts, is_unknown):
            return
        conditions_need = (*outer_need, *_condition_needs(step.condition, withheld, is_known_to_run))
        defaults = step.composite.default_inputs if step.composite else {}
        written = {name.lower(): text for name, text in (*defaults.items(), *step.inputs.items())}
        inputs = filled_texts(written, contexts)
        if not step.composite:
            script, folder = (to_text(filled(text, contexts)) for text in (step.run, step.working_directory))
            yield RunningStep(step, self.index, script, folder, inputs, withheld, conditions_need)
            return
        inner_withheld = {key: need for key, need in withheld.items() if not key.startswith("inputs.")}
        inner_withheld |= withheld_values("inputs", written, withheld)
        github = {**table(contexts.get("github")), "action_path": step.composite.path}
        for inner in step.composite.steps:
            yield from self.steps(
                inner, {**contexts, "inputs": inputs, "github": github}, inner_withheld, conditions_need
            )
