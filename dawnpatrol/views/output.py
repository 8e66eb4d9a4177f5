"""Print text, JSON and tables. All output is made safe here, because an Actions runner obeys commands in its log."""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import click

from state.markup import one_line, printable

_PLAIN_WIDTH = 150
_MAX_WIDTHS = {"State": 20, "Title": 44}
_COLOURED_COLUMNS = ("State", "Status", "Delivery", "Why")
_COLOURS = {
    "green": r"^(done|delivered)$|(?<=patch is )proven",
    "cyan": r"^awaiting-\w+",
    "yellow": r"^(stalled|vetoed)|(?<=patch is )(suspect|unverified)",
    "red": r"^(red\b|failed$|timed-out$|interrupted$|delivery-failed$)",
}


class _ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage(), aside=True)


_PROGRESS = _ProgressHandler()


def send_progress_to_stderr() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    for package in ("routines", "lanes", "triage", "state"):
        logger = logging.getLogger(package)
        logger.setLevel(logging.INFO)
        logger.handlers = [_PROGRESS]


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collect the distinct warnings instead of printing them, and drop the other progress."""
    warnings: list[str] = []

    def hold(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING and record.getMessage() not in warnings:
            warnings.append(record.getMessage())
        return False

    _PROGRESS.addFilter(hold)
    try:
        yield warnings
    finally:
        _PROGRESS.removeFilter(hold)


def say(text: str = "", *, aside: bool = False) -> None:
    click.echo(printable(text), err=aside)


def ring() -> None:
    if sys.stderr.isatty():
        click.echo("\a", nl=False, err=True)


def say_error(message: str) -> None:
    say(f"Error: {message}", aside=True)


def say_warning(message: str) -> None:
    say(f"Warning: {message}", aside=True)


def print_json(value: object) -> None:
    # On one line, so no line starts with `::`. The escape reads back as the same text.
    click.echo(json.dumps(value).replace("##[", "#\\u0023["))


def print_result(value: object, text: str, *, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    is_terminal = sys.stdout.isatty()
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", max_width=_MAX_WIDTHS.get(heading) if is_terminal else None)
    for row in rows:
        cells = [Text(printable(one_line(str(value), 400))) for value in row]
        for heading, cell in zip(headings, cells, strict=True):
            for colour, words in _COLOURS.items() if heading in _COLOURED_COLUMNS else ():
                cell.highlight_regex(words, colour)
        table.add_row(*cells)
    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    console = Console(width=None if is_terminal else _PLAIN_WIDTH, highlight=False, color_system=colours)
    with console.capture() as captured:
        console.print(table)
    lines = "\n".join(line.rstrip() for line in captured.get().splitlines())
    # Wrapping can move `::` to the start of a line.
    click.echo(lines if console.is_terminal else printable(lines), color=console.is_terminal)
