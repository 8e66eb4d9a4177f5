"""Find the Python that the user runs the project with."""

import json
import os
import re
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.secrets import environment_without_credentials
from lanes.checkout.injected import source_of

VENV_NAMES = (".venv", "venv")
_PROGRAM = r"(?P<program>python[\d.]*|pip[\d.]*|pytest)"
ABSOLUTE_PYTHON = re.compile(
    rf"""(?<![^\s;&|(=])(?:(?P<quote>['"])(?P<quoted>/[^'"]*?bin)|(?P<bare>/[^\s'";&|]*?bin))/{_PROGRAM}"""
    r"(?(quote)(?P=quote))(?![^\s;&|)])"
)


@dataclass(frozen=True)
class Interpreter:
    executable: str
    prefix: str
    base_prefix: str
    version: list[int]
    library: str
    sites: list[str]
    search_path: list[str]
    has_pytest: bool
    pip_wheels: list[str]
    is_systems: bool
    """Its packages are the operating system's, not the project's."""


_probed: dict[tuple[object, ...], Interpreter] = {}
_probe_lock = threading.Lock()


def users_interpreter(roots: list[Path], commands: str, deadline: Deadline) -> Interpreter:
    """Pick the Python that the commands spell out, else the project's, else PATH's, else ours."""
    candidates: list[str | Path | None] = []
    for found in ABSOLUTE_PYTHON.finditer(commands):
        names = (found["program"],) if found["program"].startswith("python") else ("python", "python3")
        candidates += [Path(found["quoted"] or found["bare"], name) for name in names]
    candidates += [root / name / "bin" / "python" for root in roots for name in VENV_NAMES]
    candidates += [shutil.which("python"), shutil.which("python3"), sys.executable]
    for candidate in candidates:
        if candidate and os.access(candidate, os.X_OK) and (found_one := _probe(str(candidate), roots[0], deadline)):
            return found_one
    raise DawnpatrolError("No Python here answers", "Check that `python -c pass` works.")


def _probe(program: str, root: Path, deadline: Deadline) -> Interpreter | None:
    key = (program, root, Path(program).parent.stat().st_mtime_ns)
    with _probe_lock:
        if key not in _probed:
            # In the project's folder, because a version manager's shim chooses by it.
            done = process.run(
                [program, "-E", "-B", "-c", source_of("probe.py")],
                cwd=root,
                env=environment_without_credentials(),
                deadline=deadline,
                doing="looking at the project's Python",
            )
            with suppress(ValueError, TypeError):
                _probed[key] = Interpreter(**json.loads(done.text.rpartition("\n")[2]))
        return _probed.get(key)
