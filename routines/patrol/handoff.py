"""What crosses between the jobs on Actions. Artifacts can be forged, so each file is bound to a job output."""

import hashlib
import hmac
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gateways.errors import DawnpatrolError, UsageError
from gateways.files import write_atomically
from state.models.base import Model
from state.models.receipt import Receipt
from state.models.run_record import RunRecord
from triage.plan.planner import LaneOrder

PLAN_FILE, RESULT_FILE, VERDICT_FILE = "plan.json", "result.json", "verdict.json"
MAX_FILE_BYTES = 8 << 20

M = TypeVar("M", bound=Model)


class ForgeryError(DawnpatrolError):
    pass


class Handoff(Model):
    record: RunRecord
    base: str
    default_branch: str
    orders: tuple[LaneOrder, ...]
    dollars: float

    def order_for(self, lane: str) -> LaneOrder:
        order = next((order for order in self.orders if order.finding.id == lane), None)
        if order is None:
            raise UsageError(f"The plan has no lane {lane}", "Take the lanes from the plan job's output.")
        return order

    def save(self, folder: Path) -> str:
        """Returns the digest."""
        return hashlib.sha256(write_file(folder / PLAN_FILE, self).read_bytes()).hexdigest()

    @classmethod
    def load(cls, folder: Path, digest: str) -> "Handoff":
        content = _content(folder / PLAN_FILE)
        if content is None or hashlib.sha256(content).hexdigest() != digest:
            raise ForgeryError("The plan is missing, or is not the one that the plan job made", "Run all jobs again.")
        return cls.model_validate_json(content)


class SealedVerdict(Model):
    receipt: Receipt | None = None
    """None where there was no patch to judge, or it could not be judged."""
    note: str = ""
    signature: str = ""

    def signed(self, seal: str, run_id: str, lane: str) -> "SealedVerdict":
        """The seal is a job output that the work job is not given, so the agent's job cannot write a verdict."""
        message = "\0".join([run_id, lane, self.model_dump_json(exclude={"signature"})])
        return self.but(signature=hmac.new(seal.encode(), message.encode(), "sha256").hexdigest())

    def is_genuine(self, seal: str, run_id: str, lane: str) -> bool:
        return hmac.compare_digest(self.signature.encode(), self.signed(seal, run_id, lane).signature.encode())


def write_file(path: Path, value: Model) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, value.model_dump_json())
    return path


def read_file(path: Path, model: type[M]) -> M | None:
    """None if its job left nothing."""
    content = _content(path)
    try:
        return None if content is None else model.model_validate_json(content)
    except ValidationError as error:
        raise ForgeryError(f"{path.name} is not what its job writes") from error


def _content(path: Path) -> bytes | None:
    if path.is_symlink() or (path.is_file() and path.stat().st_size > MAX_FILE_BYTES):
        raise ForgeryError(f"{path.name} is a link, or is larger than any that its job writes")
    return path.read_bytes() if path.is_file() else None
