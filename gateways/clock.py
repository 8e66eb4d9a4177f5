"""The time of day, and the time that a run has left."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from gateways.errors import OutOfTimeError

T = TypeVar("T")
_OFFSET, _SKIP_WAITS = "DAWNPATROL_CLOCK_OFFSET", "DAWNPATROL_CLOCK_SKIPS_WAITS"
_NAP_SECONDS = 0.5


def now() -> datetime:
    """Return the time in whole seconds. A simulation shifts it with an offset, to live through months at once."""
    offset = float(os.environ.get(_OFFSET) or 0)
    return (datetime.now(UTC) + timedelta(seconds=offset)).replace(microsecond=0)


def nap(until: datetime | None) -> None:
    """Sleep briefly, since a timer stands still while a laptop sleeps. A simulation moves the clock to `until`."""
    if until is None or not os.environ.get(_SKIP_WAITS):
        time.sleep(_NAP_SECONDS)
        return
    pause(max((until - now()).total_seconds(), 0))


def pause(seconds: float) -> None:
    if os.environ.get(_SKIP_WAITS):
        os.environ[_OFFSET] = str(float(os.environ.get(_OFFSET) or 0) + seconds)
    else:
        time.sleep(seconds)


class Deadline:
    """A moment by which work must end. Work that needs another limit gets a new one, through `until` or `within`."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._end = seconds, time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def cancel(self) -> None:
        """End it now, which stops the other threads that obey it."""
        self._end = time.monotonic()

    def check(self, doing: str) -> None:
        if not self.remaining:
            raise out_of_time(doing)

    def call(self, doing: str, work: Callable[[], T]) -> T:
        """Bound a blocking call. A socket's own time-out restarts with every byte, so it cannot."""
        self.check(doing)
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                result.set_exception(error)

        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        thread.join(self.remaining)
        if not result.done():
            raise out_of_time(doing)
        return result.result()


def out_of_time(doing: str) -> OutOfTimeError:
    return OutOfTimeError(f"Time ran out while {doing}", "Run again, or raise --max-duration.")
