"""The money that the lanes of one run share."""

import threading
from dataclasses import dataclass, field


@dataclass
class SharedBudget:
    dollars: float
    agent_error: str = ""
    """Once the model refuses one lane, no other asks."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def pay(self, dollars: float) -> None:
        with self._lock:
            self.dollars -= dollars
