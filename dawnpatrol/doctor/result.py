"""What one check found."""

import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "problem", "unknown"]


@dataclass(frozen=True)
class CheckResult:
    status: Status
    detail: str
    remedy: str = ""
    overdue: str = ""
    """For the report: the routines that are overdue, without the verdict that `detail` leads with."""


class CannotCheckError(Exception):
    """Something that a check needs is absent. Where that is a problem, another check says so."""


def ok(detail: str) -> CheckResult:
    return CheckResult("ok", detail)


def problem(detail: str, remedy: str) -> CheckResult:
    return CheckResult("problem", detail, remedy)


def unknown(reason: str, remedy: str = "") -> CheckResult:
    return CheckResult("unknown", reason, remedy)


def from_error(status: Status, message: object, usual_remedy: str = "Fix that, and run again.") -> CheckResult:
    """Make a result from one of our own messages, whose last sentence is the remedy."""
    parts = re.fullmatch(r"(.*\.) ([A-Z].*)", str(message), re.DOTALL)
    return CheckResult(status, parts[1], parts[2]) if parts else CheckResult(status, str(message), usual_remedy)
