"""Where an output goes. An address may be a credential, so state holds only a target's label and fingerprint."""

import os
import re
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, model_validator

from gateways.errors import DawnpatrolError
from state.config.base import Settings, one_or_many
from state.models.base import short_digest

TargetKind = Literal["webhook", "slack", "issue", "desktop", "pull_request"]
_KINDS: tuple[TargetKind, ...] = get_args(TargetKind)
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|^\$([A-Za-z_]\w*)$", re.ASCII)
WEB_URL = re.compile(r"https?://[^\s/?#]+\S*", re.I)
_WORDS = {"desktop": {"desktop": True}, "issue": {"issue": "new"}, "pull_request": {"pull_request": "draft"}}


class DeliveryTarget(Settings):
    """`desktop` is short for `{desktop: true}`, and a bare URL or variable for `{webhook: URL}`."""

    webhook: str | None = None
    slack: str | None = None
    """An incoming webhook's URL."""
    issue: str | None = None
    """An issue's number to comment on, or `new` for an issue per output."""
    desktop: bool = False
    pull_request: Literal["draft"] | None = None
    """The body's edits become a draft, and its output the title and description."""
    token: str | None = None
    """A variable: a webhook's bearer token, or the GitHub token that writes the issue."""
    also: Annotated[tuple[Literal["approvals", "rejections", "withdrawals"], ...], BeforeValidator(one_or_many)] = ()
    """In `report_to`: what it is told besides the ends of runs."""

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return _WORDS.get(value.strip(), {"webhook": value})

    @model_validator(mode="after")
    def _is_one_target(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError("Give each entry one of `webhook`, `slack`, `issue`, `desktop` and `pull_request`")
        url = self.webhook or self.slack
        if url and not (WEB_URL.fullmatch(url) or _VARIABLE.match(url)):
            raise ValueError('Give an http or https URL, or a variable such as "${DIGEST_URL}"')
        if self.issue and not (re.fullmatch(r"new|#?[1-9][0-9]*", self.issue) or _VARIABLE.fullmatch(self.issue)):
            raise ValueError("Give `issue` an issue's number, or `new`")
        if self.token and not (_VARIABLE.fullmatch(self.token) and self.kind in ("webhook", "issue")):
            raise ValueError('`token` goes with `webhook` or `issue`, and names a variable, such as "${DIGEST_TOKEN}"')
        return self

    @property
    def kind(self) -> TargetKind:
        return next(kind for kind in _KINDS if getattr(self, kind))

    @property
    def address(self) -> str:
        """The URL or issue as written, with its variables not filled in."""
        return self.webhook or self.slack or (self.issue or "").removeprefix("#")

    @property
    def variables(self) -> tuple[str, ...]:
        return _variables_in(self.address) + _variables_in(self.token or "")

    @property
    def label(self) -> str:
        shown = [f"${name}" for name in _variables_in(self.address)] or [self.address if self.issue else ""]
        return " ".join([self.kind, *shown]).strip()

    @property
    def fingerprint(self) -> str:
        return short_digest(f"{self.kind} {self.address}")


def filled_in(text: str) -> str:
    """Replace each variable with its value."""
    # Actions turns a missing secret into an empty variable.
    if missing := [name for name in _variables_in(text) if not os.environ.get(name, "").strip()]:
        remedy = "Set it (on Actions, as a repository secret), then run `dawnpatrol deliver`."
        raise DawnpatrolError(f"The variable {missing[0]} is not set", remedy)
    return _VARIABLE.sub(lambda found: os.environ[found[1] or found[2]].strip(), text)


def token_of(target: DeliveryTarget) -> str | None:
    """Read a target's token from the environment. An error names the variable, never its value."""
    if not target.token:
        return None
    token = filled_in(target.token)
    if not re.fullmatch(r"[!-~]+", token):
        cause = f"{target.token} holds spaces or other characters that no token has"
        raise DawnpatrolError(cause, "Set it to the token alone, without `Bearer`.")
    return token


def _variables_in(text: str) -> tuple[str, ...]:
    return tuple(found[1] or found[2] for found in _VARIABLE.finditer(text))
