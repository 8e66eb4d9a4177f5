"""What a step of a triage did. Each step returns its own, and the run adds them up."""

from dataclasses import dataclass

from gateways.errors import DawnpatrolError, OutOfTimeError
from state.models.finding import Finding
from state.models.work import LaneResult


@dataclass(frozen=True)
class Effects:
    opened: tuple[Finding, ...] = ()
    reaped: frozenset[str] = frozenset()
    """Branches."""
    kept: frozenset[str] = frozenset()
    """Branches whose worktree had to stay. They do not count as reaped, even if their draft was closed."""
    results: tuple[LaneResult, ...] = ()
    overshoot: float = 0
    errors: tuple[str, ...] = ()
    out_of_time: bool = False

    @classmethod
    def of_error(cls, error: DawnpatrolError) -> "Effects":
        return cls(out_of_time=True) if isinstance(error, OutOfTimeError) else cls(errors=(error.message,))

    def __add__(self, later: "Effects") -> "Effects":
        return Effects(
            opened=self.opened + later.opened,
            reaped=(self.reaped | later.reaped) - later.kept,
            kept=self.kept | later.kept,
            results=self.results + later.results,
            overshoot=self.overshoot + later.overshoot,
            errors=tuple(dict.fromkeys(self.errors + later.errors)),
            out_of_time=self.out_of_time or later.out_of_time,
        )

    @property
    def cost(self) -> float | None:
        costs = [result.cost for result in self.results if result.cost is not None]
        return round(sum(costs), 6) if costs else None
