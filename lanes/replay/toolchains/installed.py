"""Ask each program that may be a tool's installation what it is."""

import re
from dataclasses import dataclass
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.secrets import environment_without_credentials
from lanes.replay.toolchains.places import programs_of
from lanes.replay.toolchains.request import Tool

_ASK_PYTHON = (
    "import platform, sys, sysconfig; print('%s %s%s\\n%s' % (platform.python_version(),"
    " platform.python_implementation().lower(), sysconfig.get_config_var('Py_GIL_DISABLED') and '-t' or '',"
    " getattr(sys, 'base_prefix', sys.prefix)))"
)
_VERSION = r"(?P<version>\d+\.\d+\S*)"
_QUESTIONS: dict[Tool, tuple[tuple[str, ...], str]] = {
    "python": (("-E", "-s", "-B", "-c", _ASK_PYTHON), rf"{_VERSION} (?P<kind>\S+)\n(?P<root>/.*)"),
    "uv": (("--version",), rf"uv {_VERSION}"),
    "node": (("-p", "process.versions.node + ' ' + (process.release.lts || '')"), rf"{_VERSION} (?P<kind>\w*)"),
    "pnpm": (("--version",), _VERSION),
    "go": (("env", "GOVERSION", "GOROOT"), rf"go{_VERSION}.*\n(?P<root>/.*)"),
    "rust": (("--version",), rf"rustc {_VERSION}"),
    "java": (("-version",), r'\w+ version "(?:1\.)?(?P<version>[^"]+)"'),
    "ruby": (("-e", "puts [RUBY_ENGINE_VERSION, RUBY_ENGINE].join(' ')"), rf"{_VERSION} (?P<kind>\w+)"),
}
_SECONDS_TO_ANSWER = 20


@dataclass(frozen=True)
class Installed:
    program: Path
    version: str
    kind: str
    """Python's or Ruby's implementation (`cpython-t` is free-threaded), Node's LTS name, or rustup's name for it."""
    root: Path


_answers: dict[tuple[Path, int], Installed | None] = {}


def installed(tool: Tool, deadline: Deadline) -> list[Installed]:
    """List the installations that work, with those on PATH first."""
    found = []
    for program in programs_of(tool):
        key = (program, program.stat().st_mtime_ns)
        if key not in _answers:
            _answers[key] = _ask(tool, program, deadline)
        found.append(_answers[key])
    return [one for one in found if one]


def _ask(tool: Tool, program: Path, deadline: Deadline) -> Installed | None:
    arguments, answer = _QUESTIONS[tool]
    env = {name: value for name, value in environment_without_credentials().items() if name != "GOROOT"}
    try:
        done = process.run(
            [str(program), *arguments],
            cwd=Path("/"),
            env=env | {"GOTOOLCHAIN": "local"},
            deadline=deadline,
            doing=f"looking for {tool}",
            timeout=_SECONDS_TO_ANSWER,
        )
    except OutOfTimeError:
        raise
    except DawnpatrolError:
        return None  # Such as a program for another processor.
    found = re.search(f"(?m)^{answer}", (done.stdout + done.stderr).decode(errors="replace"))
    if done.code or not found:
        return None
    parts = found.groupdict()
    root = Path(parts["root"]) if "root" in parts else program.parent.parent
    kind = parts.get("kind", "").lower()
    if tool == "rust" and root.parent.name == "toolchains":
        kind = root.name
    if tool == "java" and root.name == "jre":
        root = root.parent
    return Installed(program, parts["version"].replace("_", "+"), kind, root)
