"""What the verifier saw. Nothing in here comes from the author of the patch."""

import hashlib
from typing import Literal

from state.models.base import Model
from state.models.message_field import MessageText
from state.models.reading import Failure, Tally

Verdict = Literal["proven", "unbroken", "suspect", "unverified", "rejected"]
"""`unbroken` is the best for a patch with no failure to fix, as a routine's is."""


class ReplayedStep(Model):
    """A workflow's step that stood as the check."""

    workflow: str
    job: str
    step: str


class VerifyTarget(Model):
    """What a patch must turn green."""

    command: str | None
    """The project's whole check. None where there is none to run."""
    tests: tuple[str, ...] = ()
    """In any runner's spelling. Without any, the whole command judges."""
    needs_new_test: bool = False
    """For a bug with no failing check: the patch must bring a test that is red on the base."""
    job: ReplayedStep | None = None
    ci_failures: tuple[Failure, ...] = ()
    """What CI showed. If there is any, the base must fail in the same way."""
    hash_seed: int | None = None
    """The PYTHONHASHSEED under which it was found to fail, for bisecting and for the agent's runs."""
    is_ci_command: bool = False
    """The command is the very one that failed, so it counts even where that failure states no error."""
    is_flaky: bool = False
    """The tests fail only under `command`, or only sometimes. It is run as given, as often as their rate calls for."""


class Check(Model):
    name: str
    """A stable id, such as `red-on-base`."""
    result: Literal["ok", "unverified", "suspect", "rejected"]
    """The worst result among the checks is the verdict."""
    detail: MessageText = ""
    """One sentence. It may quote outside text, so it is escaped when shown."""
    path: str | None = None
    line: int | None = None
    code: str | None = None
    """The line of the patch, or of the output, that the sentence is about."""
    is_note: bool = False
    """It does not change the verdict, but a reviewer should read it."""


class Receipt(Model):
    verdict: Verdict
    checks: tuple[Check, ...]
    base: str
    patch_digest: str
    confined: bool
    platform: str
    commands: tuple[str, ...] = ()
    job: ReplayedStep | None = None
    before: str = ""
    """The target on the base, such as "failed 3 of 3 runs"."""
    after: str = ""
    suite_before: Tally | None = None
    suite_after: Tally | None = None
    also_fixed: tuple[str, ...] = ()
    """Other tests that were red on the base and pass with the patch."""
    seconds: float = 0

    @property
    def notes(self) -> list[Check]:
        return [check for check in self.checks if check.is_note]

    @property
    def objections(self) -> list[Check]:
        return [check for check in self.checks if check.result != "ok"]


def patch_digest(patch: bytes) -> str:
    return hashlib.sha256(patch).hexdigest()
