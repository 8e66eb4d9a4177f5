"""The plan, results and verdicts that pass between a triage's jobs on Actions."""

import hmac
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gateways.errors import UsageError
from routines.core.job_files import ForgeryError, read_checked, read_job_file, write_job_file
from state.models.base import Model
from state.models.message_field import from_job_json, to_job_json
from state.models.receipt import Receipt
from state.models.run_record import RunRecord
from state.models.work import ExistingFix
from triage.plan.planner import LaneOrder

PLAN_FILE, RESULT_FILE, VERDICT_FILE = "plan.json", "result.json", "verdict.json"
MAX_FILE_BYTES = 8 << 20

M = TypeVar("M", bound=Model)


class Handoff(Model):
    record: RunRecord
    base: str
    default_branch: str
    orders: tuple[LaneOrder, ...]
    dollars: float
    follows: dict[str, str] = {}
    """For a lane that is worked after another, the lane whose jobs work and verify both."""

    @property
    def lanes(self) -> list[str]:
        """The lanes that have jobs of their own."""
        return [order.finding.id for order in self.orders if order.finding.id not in self.follows]

    def job_of(self, name: str) -> str:
        return self.follows.get(name, name)

    def orders_for(self, lane: str) -> list[LaneOrder]:
        if lane not in self.lanes:
            raise UsageError(f"The plan has no lane {lane}", "Take the lanes from the plan job's output.")
        return [order for order in self.orders if self.job_of(order.finding.id) == lane]

    def file_of(self, name: str, file: str) -> str:
        """Name a lane's result or verdict within its job's artifact."""
        return f"{name}-{file}" if name in self.follows else file

    def save(self, folder: Path) -> str:
        """Write the plan, and return its digest."""
        return write_file(folder / PLAN_FILE, self)

    @classmethod
    def load(cls, folder: Path, digest: str) -> "Handoff":
        error = ForgeryError("The plan is missing, or is not the one that the plan job made", "Run all jobs again.")
        return from_job_json(cls, read_checked(folder / PLAN_FILE, digest, MAX_FILE_BYTES, error))


class SealedVerdict(Model):
    receipt: Receipt | None = None
    """None where there was no patch to judge, or it could not be judged."""
    also_fixes: tuple[str, ...] = ()
    fixed_by: ExistingFix | None = None
    note: str = ""
    signature: str = ""

    def signed(self, seal: str, run_id: str, lane: str) -> "SealedVerdict":
        """Sign it with the seal, a job output that the work job is not given, so an agent cannot forge a verdict."""
        message = "\0".join([run_id, lane, self.model_dump_json(exclude={"signature"})])
        return self.but(signature=hmac.new(seal.encode(), message.encode(), "sha256").hexdigest())

    def is_genuine(self, seal: str, run_id: str, lane: str) -> bool:
        return hmac.compare_digest(self.signature.encode(), self.signed(seal, run_id, lane).signature.encode())


def write_file(path: Path, value: Model) -> str:
    return write_job_file(path, to_job_json(value))


def read_file(path: Path, model: type[M]) -> M | None:
    """Read what a job left, or None if it left nothing."""
    content = read_job_file(path, MAX_FILE_BYTES)
    try:
        return None if content is None else from_job_json(model, content)
    except ValidationError as error:
        raise ForgeryError(f"{path.name} is not what its job writes") from error
