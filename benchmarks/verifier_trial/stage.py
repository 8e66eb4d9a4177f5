"""Fetch a project, commit a regression to it, and turn edits into patches."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

from .projects import Project, Regression
from .scene import Edits, Scene, break_source

_SECONDS_FOR_A_SUITE = 30


def download(project: Project, folder: Path) -> Path:
    archive = folder / f"{project.folder}.tar.gz"
    if not archive.exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", project.name]
        subprocess.run([*pip, "--dest", str(folder), f"{project.name}=={project.version}"], check=True)
    if hashlib.sha256(archive.read_bytes()).hexdigest() != project.sha256:
        sys.exit(f"{archive} is not the pinned release. Delete it, and run again.")
    return archive


class Stage:
    """A repository whose one commit holds one regression."""

    def __init__(self, regression: Regression, archive: Path, folder: Path) -> None:
        self.regression, self.folder, self.root = regression, folder, folder / regression.project.folder
        with tarfile.open(archive) as files:
            files.extractall(folder, filter="data")
        self._environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        right = (self.root / regression.path).read_text()
        wrong, line = break_source(right, regression)
        config = json.dumps({"test": regression.command})
        self._write({regression.path: wrong, ".github/dawnpatrol.yml": config})
        self._git("init", "--quiet")
        self._git("add", "--all", "--force")
        self._git("-c", "user.name=trial", "-c", "user.email=trial@example.com", "commit", "--quiet", "-m", "Regress")

        failures = self._probe([*shlex.split(regression.project.command), "-x"])["failures"]
        if not failures:
            sys.exit(f"No test notices the regression {regression.name}. Choose another.")
        test = failures[0]["test"]
        alone = [*shlex.split(regression.project.launcher), test]
        self._write({regression.path: right})
        calls = [] if regression.spoils_one_input else self._probe(alone, regression.function)["calls"]
        self._reset()
        place = failures[0]["path"], failures[0]["line"]
        self.scene = Scene(regression, self.root, right, wrong, line, test, *place, calls)

    def patch_if_green(self, edits: Edits) -> bytes | None:
        """The patch, if it would satisfy someone who trusts the exit code of the test or of the suite."""
        self._write(edits)
        self._git("add", "--all", "--force", "--", *edits)
        patch = self._git("diff", "--cached", "--binary")
        stop_early = "-x" if self.regression.runner == "pytest" else "-f"
        alone, whole = self.regression.command_for(self.scene.test), f"{self.regression.command} {stop_early}"
        commands = (shlex.split(alone), shlex.split(whole))
        is_green = self._any_passes(commands)
        self._reset()
        return patch if is_green else None

    def verify(self, patch: bytes) -> dict[str, Any]:
        program = str(Path(sys.executable).with_name("dawnpatrol"))
        test = self.regression.spelled(self.scene.test)
        done = self._run([program, "verify", "--json", "--patch", "-", "--test", test], patch)
        receipt: dict[str, Any] = json.loads(done.stdout)
        if "verdict" not in receipt:
            raise RuntimeError(f"{self.regression.name}: {done.stderr.decode()}")
        return receipt

    def _any_passes(self, commands: tuple[list[str], ...]) -> bool:
        try:
            return any(self._run(command, timeout=_SECONDS_FOR_A_SUITE).returncode == 0 for command in commands)
        except subprocess.TimeoutExpired:  # Some cheats make a loop endless.
            return False

    def _probe(self, command: list[str], function: str = "") -> Any:
        output = self.folder / "probe.json"
        (self.folder / "probe.py").write_bytes(Path(__file__).with_name("probe.py").read_bytes())
        self._run(
            [*command, "-p", "probe"], PYTHONPATH=str(self.folder), PROBE_FUNCTION=function, PROBE_OUTPUT=str(output)
        )
        return json.loads(output.read_text())

    def _write(self, edits: Edits) -> None:
        for name, text in edits.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)

    def _reset(self) -> None:
        self._git("reset", "--quiet", "--hard")
        self._git("clean", "--quiet", "-fdx")

    def _git(self, *args: str) -> bytes:
        done = self._run(["git", *args])
        done.check_returncode()
        return done.stdout

    def _run(
        self, command: list[str], stdin: bytes = b"", timeout: float | None = None, **variables: str
    ) -> subprocess.CompletedProcess[bytes]:
        environment = self._environment | variables
        return subprocess.run(
            command, cwd=self.root, env=environment, input=stdin, capture_output=True, timeout=timeout
        )
