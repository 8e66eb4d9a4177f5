"""What a run has done so far. One step's failure is noted, and leaves the others whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from gateways.errors import DawnpatrolError, OutOfTimeError
from state.models.finding import Finding
from state.models.work import LaneResult


@dataclass
class Effects:
    opened: list[Finding] = field(default_factory=list)
    reaped: set[str] = field(default_factory=set)
    """Branches."""
    results: list[LaneResult] = field(default_factory=list)
    overshoot: float = 0
    errors: list[str] = field(default_factory=list)
    out_of_time: bool = False

    @property
    def cost(self) -> float | None:
        costs = [result.cost for result in self.results if result.cost is not None]
        return round(sum(costs), 6) if costs else None

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except OutOfTimeError:
            self.out_of_time = True
        except DawnpatrolError as error:
            if str(error) not in self.errors:
                self.errors.append(str(error))
