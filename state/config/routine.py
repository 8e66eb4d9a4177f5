"""A routine: the front matter of `.github/routines/NAME.md`, and its prompt."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from state.config.base import Duration, Names, Settings, one_or_many
from state.config.cron import Cron, checked_expression, checked_zone
from state.config.delivery_target import DeliveryTarget
from state.config.project import AgentSettings
from state.config.routine_tools import Tools
from state.models.finding import State


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("Use up to 64 letters, digits, `-`, `_` and `.`")
    return name


def _variable_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names):
        raise ValueError("List the variables' names only, such as [TRACKER_TOKEN]")
    return names


def _approval(value: object) -> object:
    return {"true": "required", "yes": "required", "false": "none", "no": "none"}.get(str(value).lower(), value)


Name = Annotated[str, AfterValidator(checked_name)]
ShellCommand = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
GitHubKind = Literal["issues", "pulls", "commits", "releases", "findings"]
_STATES = {
    "issues": ("open", "closed"),
    "pulls": ("open", "draft", "merged", "closed"),
    "releases": ("released", "prerelease"),
    "findings": get_args(State),
}


class RoutineSource(Settings):
    """`NAME: CMD` is short for `NAME: {run: CMD}`."""

    run: ShellCommand | None = None
    github: GitHubKind | None = None
    labels: Names = ()
    """An item must have all of them."""
    state: Names = ()
    """An item must be in one of them."""
    checkpoint: Name | None = None
    """Sources with the same name here share their checkpoint and handled ids, across routines."""
    required: bool = False
    timeout: Duration | None = None
    """By default an equal share of the routine's, so that one that hangs leaves time for the rest."""

    @model_validator(mode="before")
    @classmethod
    def _from_command(cls, value: object) -> object:
        return {"run": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if (self.run is None) == (self.github is None):
            raise ValueError("Give either `run: COMMAND` or `github: KIND`")
        states = _STATES.get(self.github or "", ())
        if self.labels and self.github not in ("issues", "pulls"):
            raise ValueError("Only `github: issues` and `github: pulls` take `labels`")
        if self.state and not states:
            raise ValueError("Only GitHub's issues, pulls, releases and findings take `state`")
        if not set(self.state) <= set(states):
            raise ValueError(f"For {self.github}, `state` takes: {', '.join(states)}")
        return self


class FrontMatter(Settings):
    description: str = ""
    enabled: bool = True
    schedule: Annotated[str, AfterValidator(checked_expression)] | None = None
    timezone: Annotated[str, AfterValidator(checked_zone)] = "UTC"
    events: Names = ()
    after: Name | None = None
    start: Literal["ready"] | None = None
    for_each: Literal["item"] | None = None
    max_jobs: PositiveInt = 5
    lock: Name | None = None
    when: ShellCommand | None = None
    sources: dict[Name, RoutineSource] = {}
    trust_strangers: bool | None = None
    """Whether strangers' text may reach its agent, if that can edit. See `Catalog.bars_strangers` for None."""

    run: ShellCommand | None = None
    agent: AgentSettings | None = None
    tools: Names = ()
    include: Names = ()
    mcp: str | None = None
    env: Annotated[Names, AfterValidator(_variable_names)] = ()
    check: ShellCommand | None = None

    timeout: Duration = 1800
    max_cost: float = Field(default=2, ge=0)
    max_cost_per_day: float = Field(default=10, ge=0)
    max_attempts_per_day: PositiveInt | None = None

    approval: Annotated[Literal["required", "none"], BeforeValidator(_approval)] = "none"
    max_revisions: NonNegativeInt = 3
    mode: str = ""
    subject: str = ""
    deliver: Annotated[tuple[DeliveryTarget, ...], BeforeValidator(one_or_many)] = ()
    public: bool = False


class Routine(FrontMatter):
    # A file's values were checked as its front matter. A command that was typed for `loop` must stay as it is.
    model_config = ConfigDict(str_strip_whitespace=False)

    run: str | None = None
    name: str
    prompt: str = ""
    sees_every_variable: bool = False
    """True for a command that was typed in a terminal. No file can ask for this."""
    has_file: bool = True

    @property
    def is_builtin(self) -> bool:
        return self.run is None and self.agent is None

    @property
    def needs_approval(self) -> bool:
        return self.approval == "required"

    @property
    def opens_draft(self) -> bool:
        return any(target.pull_request for target in self.deliver)

    @property
    def can_edit(self) -> bool:
        """Whether it has an agent that can change files, with a tool or with an unconfined shell."""
        if (agent := self.agent) is None:
            return False
        try:
            tools = Tools.named(self.tools or agent.tools)
        except ValueError:
            return True  # Its own run names the fault. Once that is mended, it may well edit.
        has_free_shell = not agent.sandbox and (agent.command is not None or not tools.is_read_only)
        return tools.has_editing_tool or self.opens_draft or has_free_shell

    @property
    def lock_name(self) -> str:
        return self.lock or self.name

    @property
    def cron(self) -> Cron | None:
        return Cron(self.schedule, self.timezone) if self.schedule else None
