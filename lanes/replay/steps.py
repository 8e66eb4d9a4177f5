"""Turn a job's steps into commands, one at a time, since each may depend on what the last one did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lanes.checkout import SetupError
from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions import plan_action
from lanes.replay.workflow.document import table
from lanes.replay.workflow.expressions import Contexts, expand, is_true
from lanes.replay.workflow.folders import HOME
from lanes.replay.workflow.job import Composite, Job, ReadFile, Step
from lanes.replay.workflow.scripts.nvm import node_asked_for


@dataclass(frozen=True)
class Command:
    """A script with its expressions filled in, or what an action provides before its script."""

    name: str
    step: int
    """The index of the job's step that it belongs to."""
    env: Mapping[str, str]
    path: tuple[str, ...]
    """What earlier steps put in front of PATH."""
    may_fail: bool = False
    script: str = ""
    shell: str = ""
    working_directory: str = ""
    tools: tuple[ToolRequest, ...] = ()
    submodules: bool = False
    only_installs: bool = False
    """It fetches the program that its step then runs, so it is never the check."""


@dataclass(frozen=True)
class Effects:
    """What a command leaves for those after it."""

    failed: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    outputs: Mapping[str, str] = field(default_factory=dict)
    visible: tuple[Path, ...] = ()


class StepWalk:
    """Yields the commands of a job's steps up to `last`. Call `record` after each."""

    def __init__(self, job: Job, last: int, read_file: ReadFile, contexts: Contexts, workspace: Path) -> None:
        self._job, self._last, self._read_file, self._workspace = job, last, read_file, workspace
        self._contexts = contexts
        self._env = dict(job.env)
        self._path: tuple[str, ...] = ()
        self._effects = Effects()
        self._index = 0

    def after(self, first: Command | None) -> Iterator[Command]:
        """Yield `first`, if there is one, and then the job's own commands."""
        yield from [first] if first else []
        results: dict[str, object] = {}
        for index, step in enumerate(self._job.steps[: self._last + 1]):
            self._index = index
            # The last step ran in CI, whatever its condition makes of the little that is known here.
            step = replace(step, condition="", continue_on_error="false") if index == self._last else step
            yield from self._steps([step], {**self._contexts, "steps": results}, results, {}, may_fail=False)

    def record(self, effects: Effects) -> None:
        self._effects = replace(
            effects, failed=self._effects.failed or effects.failed, outputs={**self._effects.outputs, **effects.outputs}
        )
        self._env |= effects.env
        self._path = tuple(dict.fromkeys((*effects.path, *self._path)))

    def _steps(
        self,
        steps: Sequence[Step],
        contexts: Contexts,
        results: dict[str, object],
        outer_env: Mapping[str, str],
        *,
        may_fail: bool,
    ) -> Iterator[Command]:
        for step in steps:
            scope = {**contexts, "env": {**self._env, **outer_env}}
            own_env = {**outer_env, **_expanded(step.env, scope)}
            scope["env"] = self._env | own_env
            if not is_true(step.condition, scope):
                results[step.id] = {"outputs": {}, "outcome": "skipped", "conclusion": "skipped"}
                continue
            self._effects = Effects()
            is_tolerated = is_true(step.continue_on_error, scope)
            yield from self._step(step, scope, own_env, may_fail=may_fail or is_tolerated)
            failed = self._effects.failed
            outcome = "failure" if failed else "success"
            results[step.id] = {"outputs": self._effects.outputs, "outcome": outcome, "conclusion": "success"}
            if failed and not is_tolerated:
                return
            self._effects = Effects()

    def _step(self, step: Step, scope: Contexts, env: Mapping[str, str], *, may_fail: bool) -> Iterator[Command]:
        def command() -> Command:
            return Command(step.name, self._index, {**self._env, **env}, self._path, may_fail)

        if step.run is not None:
            folder, shell = expand(step.working_directory, scope), expand(step.shell, scope)
            run = replace(command(), script=expand(step.run, scope), shell=shell, working_directory=folder)
            if node := node_asked_for(run.script, folder, self._read_file):
                yield replace(command(), tools=(node,))
                # nvm changes PATH for this step only. BASH_ENV stands for the profile that a login shell reads.
                for_nvm = {"DAWNPATROL_NODE_BIN": self._path[0], "BASH_ENV": str(HOME / ".nvm" / "nvm.sh")}
                for_nvm["DAWNPATROL_NODE_VERSION"] = node.version
                run, self._path = replace(run, env={**for_nvm, **run.env}), run.path
            yield run
        elif step.composite:
            yield from self._composite(step.composite, _expanded(step.inputs, scope), scope, env, may_fail=may_fail)
        elif plan := plan_action(step.uses, _expanded(step.inputs, scope), self._read_file):
            self.record(Effects(env=plan.env, outputs=plan.outputs))
            if plan.tools or plan.submodules:
                yield replace(command(), tools=plan.tools, submodules=plan.submodules)
            if plan.install:
                yield replace(command(), script=plan.install, shell="bash", only_installs=True)
            if plan.script:
                yield replace(command(), script=plan.script, shell="bash", working_directory=plan.working_directory)
        else:
            raise SetupError(f"The step `{step.name}` uses an action that cannot be replayed", "Set `checks` instead.")

    def _composite(
        self, action: Composite, inputs: Mapping[str, str], scope: Contexts, env: Mapping[str, str], *, may_fail: bool
    ) -> Iterator[Command]:
        results: dict[str, object] = {}
        folder = str(self._workspace / action.path)
        inner = {**scope, "github": {**table(scope["github"]), "action_path": folder}, "steps": results}
        given = {name.lower(): value for name, value in inputs.items()}
        defaults = {name.lower(): value for name, value in action.default_inputs.items() if name.lower() not in given}
        inner["inputs"] = _expanded(defaults, inner) | given
        yield from self._steps(action.steps, inner, results, {**env, "GITHUB_ACTION_PATH": folder}, may_fail=may_fail)
        outputs = _expanded(action.outputs, {**inner, "env": {**self._env, **env}})
        self._effects = Effects(failed=self._effects.failed, outputs=outputs)


def _expanded(values: Mapping[str, str], contexts: Contexts) -> dict[str, str]:
    return {name: expand(value, contexts) for name, value in values.items()}
