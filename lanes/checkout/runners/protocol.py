"""What a checkout needs of a test runner."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from state.models.reading import Reading

_MOST_REPORT_BYTES = 256 << 20


@dataclass(frozen=True)
class SuiteRun:
    """One run of a test command."""

    checkout: Path
    folder: Path
    """New for this run, and outside the checkout. Requests and reports go here."""
    env: dict[str, str]
    only: Sequence[str]
    order: Sequence[str] = ()
    """For pytest: the exact ids of the only tests to run, in their order."""

    def reports(self, pattern: str) -> Iterator[bytes]:
        for path in sorted(self.folder.glob(pattern)):
            # The tests could write here, and we are not confined.
            if not path.is_symlink() and path.is_file():
                with path.open("rb") as file:
                    yield file.read(_MOST_REPORT_BYTES)

    def wrap(self, program: str, script: str) -> None:
        """Put a shell script in a program's place on PATH. It has the program as $real, and this folder as $folder."""
        real, shims = shutil.which(program, path=self.env["PATH"]), self.folder / "bin"
        if not real:
            return
        if not shims.exists():
            shims.mkdir()
            self.env["PATH"] = f"{shims}{os.pathsep}{self.env['PATH']}"
        names = f"real={shlex.quote(real)}\nfolder={shlex.quote(str(self.folder))}"
        # Leave alone a runner that a test starts.
        nested = '[ -z "$DAWNPATROL_WRAPPED" ] || exec "$real" "$@"'
        (shims / program).write_text(f"#!/bin/sh\n{names}\n{nested}\n{script}")
        (shims / program).chmod(0o755)


@dataclass(frozen=True)
class Selection:
    """A command for people, which runs just some tests."""

    launcher: str
    """From the project's own command."""
    arguments: Sequence[str]
    """Made from test ids, so outside text."""

    def __str__(self) -> str:
        return f"{self.launcher} {shlex.join(self.arguments)}"


class Runner(Protocol):
    name: str
    usual_command: str

    def prepare(self, run: SuiteRun) -> None:
        """Arrange that, should this runner start, it runs `run.only` to the end and leaves a report."""

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        """Read its report, or return None if it left none."""

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        """Return a command for these tests, or None if `command` lacks this runner or it cannot take the ids."""
