"""A progress bar on stderr. Only a terminal gets one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn


@contextmanager
def progress_bar(before: str, during: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes the steps done and their total. Until its first call, the bar says `before`."""
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(before, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, description=during, refresh=True)
