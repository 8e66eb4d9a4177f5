"""`.github/dawnpatrol.yml`. Every key is optional."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from gateways.files import read_text
from state.config.base import Duration, Names, Settings, one_or_many
from state.config.delivery_target import DeliveryTarget
from state.models.base import short_digest

CONFIG_PATH = Path(".github/dawnpatrol.yml")
MAX_CONFIG_BYTES = 1 << 20


def _ref_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name, re.ASCII) or ".." in name or name.endswith((".", ".lock")):
        raise ValueError("Use letters, digits, `-`, `_` and `.`, with `/` between parts")
    return name


def _state_ref(name: str) -> str:
    if name.startswith(("refs/tags/", "refs/pull/", "refs/remotes/")):
        raise ValueError("Name a branch, or a ref of its own such as refs/dawnpatrol/state")
    return _ref_name(name if name.startswith("refs/") else f"refs/heads/{name}")


def _branch_prefix(prefix: str) -> str:
    if not prefix.endswith(("/", "-")):
        raise ValueError("End it with `/` or `-`, so that it cannot match other branches")
    _ref_name(f"{prefix}1")
    return prefix


def _event_name(event: str) -> str:
    if not re.fullmatch(r"[a-z_]+", event):
        raise ValueError("Name one event as a workflow's `on` does, such as workflow_run or repository_dispatch")
    if event.startswith("pull_request"):
        raise ValueError("A pull request's runs do not test the default branch. Remove this event")
    return event


def _regular_expression(pattern: str) -> str:
    try:
        if re.compile(pattern).search(""):
            raise ValueError("It matches an empty line, and so would match every line")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"It is not a regular expression ({error})") from error
    return pattern


def _without_drafts(targets: tuple[DeliveryTarget, ...]) -> tuple[DeliveryTarget, ...]:
    if any(target.pull_request for target in targets):
        raise ValueError("`pull_request` needs a routine's edits. Put it under that routine's `deliver`")
    return targets


class Filter(Settings):
    """Names, or patterns with `*`, in any case."""

    workflows: Names = ()
    jobs: Names = ()
    labels: Names = ()


class KindLabels(Settings):
    """Labels or issue types that mean each kind, besides the usual spellings."""

    bug: Names = ()
    feature: Names = ()
    question: Names = ()


class LogPattern(Settings):
    """A project's own rule: a line that matches is a failure. The groups `test` and `message` are optional."""

    model_config = ConfigDict(str_strip_whitespace=False)

    match: Annotated[str, AfterValidator(_regular_expression)]
    failure_class: Literal["test", "build", "lint", "dependency", "infra"] = Field(default="test", alias="class")


class AgentSettings(Settings):
    """`agent: claude` is short for `agent: {name: claude}`."""

    name: Literal["claude", "codex"] | None = None
    command: str | None = None
    sandbox: bool = True
    model: str | None = None
    tools: Names = ()
    """Claude Code's tools, in place of the file tools."""
    max_turns: PositiveInt = 30
    env: Names = ()
    """Variables that it may see, besides its own key."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_one_agent(self) -> Self:
        if (self.name is None) == (self.command is None):
            raise ValueError("Give either `name` (claude or codex) or `command`")
        return self

    @property
    def label(self) -> str:
        return self.name or "the command agent"


class FixCommand(Settings):
    """A command to try on failures of a class, of a job, or on all."""

    run: str
    failure_class: Literal["test", "build", "lint", "dependency"] | None = Field(default=None, alias="class")
    job: str | None = None


class Limits(Settings):
    """A run's limits. Each has a flag of the same name, which wins."""

    max_lanes: NonNegativeInt = 2
    max_open_prs: NonNegativeInt = 5
    max_runs: PositiveInt = 1
    max_duration: Duration = 1800
    max_cost: float = Field(default=5, ge=0)
    stall_threshold: PositiveInt = 2


class Config(Limits):
    test: str | None = None
    setup: str | None = None
    issues: str | None = None
    github: bool = True
    default_branch: Annotated[str, AfterValidator(_ref_name)] | None = None

    only: Filter = Filter()
    ignore: Filter = Filter()
    events: Annotated[tuple[Annotated[str, AfterValidator(_event_name)], ...], BeforeValidator(one_or_many)] = ()
    """Events whose runs count as CI, besides pushes, schedules, recent manual runs and the merge queue."""
    artifacts: Names | None = None
    patterns: Annotated[tuple[LogPattern, ...], BeforeValidator(one_or_many)] = ()
    kinds: KindLabels = KindLabels()
    priority_labels: Names = ()
    max_issues: PositiveInt = 30_000
    lanes_for: Annotated[tuple[Literal["backlog", "features", "strangers"], ...], BeforeValidator(one_or_many)] = ()

    agent: AgentSettings | None = None
    fixers: Annotated[tuple[FixCommand, ...], BeforeValidator(one_or_many)] = ()
    revert: bool = False
    checks: dict[str, str] = {}
    """For a job's name or a class, the command that repeats that check here."""
    replay: bool = True
    test_network: bool = False
    test_env: Names = ()
    """Variables that `setup` and tests may see in a lane."""
    test_timeout: Duration = 600
    verify_runs: int = Field(default=3, ge=2, le=20)
    protected: Names = ()
    max_patch_lines: PositiveInt = 600
    parallel_lanes: PositiveInt = 2
    bisect_steps: NonNegativeInt = 8
    max_lane_duration: Duration = 1200
    max_attempts_per_lane: PositiveInt = 5
    max_checks_per_attempt: NonNegativeInt = 5
    """How often the agent may run the check on its edits."""
    max_attempts_per_day: NonNegativeInt = 15
    max_cost_per_lane: float = Field(default=2, ge=0)
    max_cost_per_day: float = Field(default=10, ge=0)
    max_lanes_per_day: NonNegativeInt = 10
    max_revisions: NonNegativeInt = 3

    labels: Names = ()
    reviewers: Names = ()
    handover: Literal["confirmed", "pr", "inbox"] = "confirmed"
    inbox: bool = True
    rerun: Names = ()
    """The workflows whose failed jobs may be started again once, to settle a doubtful failure."""
    bots: Names = ()
    worktree_root: str = ".."
    branch_prefix: Annotated[str, AfterValidator(_branch_prefix)] = "triage/"
    state_ref: Annotated[str, AfterValidator(_state_ref)] = "refs/heads/dawnpatrol/state"

    report_to: Annotated[tuple[DeliveryTarget, ...], BeforeValidator(one_or_many), AfterValidator(_without_drafts)] = ()

    @property
    def lane_prefix(self) -> str:
        return f"{self.branch_prefix}finding-"

    @property
    def has_fixer(self) -> bool:
        return bool(self.agent or self.fixers or self.revert)

    @property
    def digest(self) -> str:
        """A hash of the keys whose change means that evidence already read must be judged again."""
        return short_digest(self.model_dump_json(include={"only", "ignore", "patterns", "kinds"}))[:12]

    def watches(self, what: Literal["workflows", "jobs", "labels"], *names: str) -> bool:
        """Apply `only` and `ignore`. `names` are the spellings of one workflow or job, or the labels of one issue."""
        only: tuple[str, ...] = getattr(self.only, what)
        return (not only or matches_any(only, *names)) and not matches_any(getattr(self.ignore, what), *names)


def matches_any(patterns: tuple[str, ...], *names: str) -> bool:
    # Brackets are common in job names, so they are not wildcards here.
    return any(fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]")) for pattern in patterns for name in names)


def load_config(root: Path) -> Config:
    for relative in (CONFIG_PATH, CONFIG_PATH.with_suffix(".yaml")):
        if (root / relative).exists():
            from state.config.yaml_file import load_yaml  # slow to import, and the config is optional

            return load_yaml(read_text(root / relative, "config", MAX_CONFIG_BYTES), Config, str(relative))
    return Config()
