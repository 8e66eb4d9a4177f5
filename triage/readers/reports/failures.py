"""Make a `Failure` of the pieces that reports give: a message, a trace, or only the test's output."""

from textwrap import dedent

from state.models.reading import Failure
from triage.readers.logs.error_lines import states_an_error
from triage.readers.text import NO_ERROR_SHOWN, clip_middle, headline, plain

_MOST_CHARS_SEARCHED = 40_000


def plain_dedented(text: str) -> str:
    return dedent(plain(text)).strip()


def failure_of(test: str | None, message: str, trace: str = "", *, runner: str | None = None) -> Failure:
    message, trace = plain_dedented(message), plain_dedented(trace)
    detail = trace if message in trace else f"{message}\n{trace}".strip()
    stated = headline(message) or main_error_line(trace)
    return Failure(test=test, message=stated, detail=clip_middle(detail), runner=runner)


def main_error_line(output: str) -> str:
    """Give the first line that states an error, else the first of all."""
    lines = [line for line in clip_middle(output, _MOST_CHARS_SEARCHED).splitlines() if line.strip()]
    at = next((at for at, line in enumerate(lines) if states_an_error(line)), 0)
    return headline("\n".join(lines[at : at + 2])) or NO_ERROR_SHOWN


def dotted_id(owner: str, name: str) -> str | None:
    """Make `owner.name`, unless the name already holds its owner."""
    if owner and name and name != owner and not name.startswith(f"{owner}."):
        name = f"{owner}.{name}"
    return plain(name or owner) or None
