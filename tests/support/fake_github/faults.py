"""Trouble that a test arranges for chosen requests."""

import re
import threading
from dataclasses import dataclass


@dataclass
class Fault:
    method: str
    pattern: re.Pattern
    times: int | None  # None is for ever.
    effect: object


class Faults:
    """The faults of one kind. A method of `*` matches any, and the pattern is searched for in the path."""

    def __init__(self):
        self._lock = threading.Lock()
        self._faults = []

    def add(self, method, path_regex, times, effect):
        with self._lock:
            self._faults.append(Fault(method.upper(), re.compile(path_regex), times, effect))

    def clear(self):
        with self._lock:
            self._faults.clear()

    def take(self, method, *paths):
        """The effect of the oldest fault that applies, used up once; or None."""
        with self._lock:
            for fault in self._faults:
                if fault.times != 0 and fault.method in ("*", method) and any(map(fault.pattern.search, paths)):
                    if fault.times is not None:
                        fault.times -= 1
                    return fault.effect
        return None
