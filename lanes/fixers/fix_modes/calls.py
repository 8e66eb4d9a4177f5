"""See which tools a check starts, behind any wrapper, and start one of them again."""

import base64
import logging
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lanes.checkout import Checkout

log = logging.getLogger(__name__)

_RECORD = re.compile(r"(?m)^dawnpatrol-call ((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)$")
_MOST_COMMAND_BYTES = 120_000
"""Linux takes no longer argument, and the shell gets the command as one."""


@dataclass(frozen=True)
class Call:
    """One start of a tool. Its paths are those inside the sandbox."""

    tool: str
    arguments: tuple[str, ...]
    program: tuple[str, ...]
    """What comes before the arguments, such as `python -m black`."""
    folder: str = "."
    variables: tuple[str, ...] | None = None
    """Each as NAME=value. None for the check's own."""


@dataclass(frozen=True)
class CheckRun:
    passed: bool
    output: str
    calls: tuple[Call, ...]
    """In the order in which they started."""


def watch_check(checkout: Checkout, command: str, programs: Iterable[str], *, network: bool) -> CheckRun:
    """Run the check, and list its calls of these programs. This alters the checkout's installed tools."""
    watch = Path(__file__).with_name("watch.sh").read_text(encoding="utf-8")
    script = f"dawnpatrol_programs={shlex.quote(' '.join(programs))}\n{watch}(\n{command}\n)"
    done = checkout.run_as_check(script, network=network)
    calls: dict[tuple[object, ...], Call] = {}
    for call in filter(None, map(read_record, _RECORD.findall(done.stdout))):
        # One start may pass through several of our wrappers. The last is the nearest to the tool.
        calls[call.tool, call.folder, call.arguments] = call
    return CheckRun(done.code == 0, f"{_RECORD.sub('', done.stdout)}\n{done.stderr}", tuple(calls.values()))


def read_record(record: str) -> Call | None:
    """Read what watch.sh recorded. Return None if it is damaged."""
    head, _, tail = os.fsdecode(base64.b64decode(record)).partition("\0\n\0")
    facts, words = head.split("\0"), tail.split("\0")[:-1]
    if len(facts) < 2 or not words:
        return None
    is_node = Path(words[0]).name in ("node", "nodejs")
    size = 2 if is_node else 3 if words[1:2] == ["-m"] and Path(words[0]).name.startswith(("python", "pypy")) else 1
    return Call(facts[0], tuple(words[size:]), tuple(words[:size]), facts[1], tuple(facts[2:]))


def run_call(checkout: Checkout, call: Call, *, network: bool) -> None:
    """Run a call for its edits. The exit code says nothing: some tools fail because they fixed a file."""
    variables = () if call.variables is None else ("env", "-i", *call.variables)
    command = f"cd {shlex.quote(call.folder)} && {shlex.join([*variables, *call.program, *call.arguments])}"
    if len(os.fsencode(command)) > _MOST_COMMAND_BYTES:
        log.warning("Not running %s: its command is over %s bytes", call.tool, f"{_MOST_COMMAND_BYTES:,}")
    else:
        checkout.run_as_check(command, network=network)
