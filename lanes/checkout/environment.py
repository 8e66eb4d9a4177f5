"""Start a command in a checkout, with its own variables, Python, packages and view of the machine."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from gateways import process, sandbox
from gateways.git import Repository
from lanes.checkout import toolchains, variables
from lanes.checkout.downloads import ReusedDownloads
from lanes.checkout.interpreter import VENV_NAMES, users_interpreter
from lanes.checkout.stub_git_dir import object_folders
from lanes.checkout.venv import Venv
from state.config.project import Config

_MOST_OUTPUT_BYTES = 1 << 20
_MAKES_A_VENV = re.compile(r"(?:-m\s+venv|\buv\s+venv|\bvirtualenv)\b")


class CheckoutEnvironment:
    def __init__(
        self, repository: Repository, config: Config, checkout: Path, scratch: Path, tracked: list[str], confined: bool
    ) -> None:
        self._repository, self._config, self._checkout, self._scratch = repository, config, checkout, scratch
        self._deadline, self._confined = repository.git.deadline, confined
        self._mains = list(dict.fromkeys([repository.root, repository.main_root]))
        self._home = scratch / "home"
        self._home.mkdir(parents=True)
        (scratch / "tmp").mkdir()
        commands = "\n".join(filter(None, [config.test, *config.checks.values(), config.setup]))
        interpreter = users_interpreter(self._mains, commands, self._deadline)
        self.venv = Venv(scratch / "venv", interpreter, checkout, self._mains)
        self._names = {name.rpartition("/")[2] for name in tracked}
        self._packages = [PurePosixPath(name).parent for name in tracked if name.rpartition("/")[2] == "package.json"]
        self._reused: ReusedDownloads | None = None
        self.additions = [str(folder / "node_modules") for folder in self._packages]
        """Paths in the checkout that are ours, not the project's."""
        for name in () if _MAKES_A_VENV.search(config.setup or "") else VENV_NAMES:
            is_used = re.search(rf"(?<![\w.]){re.escape(name)}/bin/", commands) or self._in_main(f"{name}/pyvenv.cfg")
            if is_used and not os.path.lexists(checkout / name):
                (checkout / name).symlink_to(self.venv.path)
                self.additions.append(name)

    def variables(self) -> dict[str, str]:
        found = self._inherited | self._downloads().variables
        for name in found.keys() & {"PATH", "PYTHONPATH", "NODE_PATH"}:
            found[name] = os.pathsep.join(self._moved(entry) for entry in found[name].split(os.pathsep) if entry)
        made_by_setup = (self._checkout / name for name in VENV_NAMES if name not in self.additions)
        venv = next((path for path in made_by_setup if (path / "pyvenv.cfg").is_file()), self.venv.path)
        programs = [venv / "bin", *([self._checkout / "node_modules" / ".bin"] if self._packages else [])]
        return found | {
            "PATH": os.pathsep.join([*map(str, programs), found.get("PATH", os.defpath)]),
            "HOME": str(self._home),
            "TMPDIR": str(self._scratch / "tmp"),
            "VIRTUAL_ENV": str(venv),
            "UV_PROJECT_ENVIRONMENT": str(venv),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "npm_config_update_notifier": "false",
        }

    def redirect(self, command: str, *, is_projects: bool) -> str:
        """Point a command at this checkout's Python, and the project's own commands at its files too."""
        command = self.venv.redirect(command, any_python=is_projects)
        for main in self._mains if is_projects else ():
            spelled = rf"""(?<![^\s;&|(=:'"]){re.escape(str(main))}(?![^\s;&|):/'"])"""
            command = re.sub(spelled, lambda _: str(self._checkout), command)
        return command

    def start(
        self,
        command: str | Sequence[str],
        env: Mapping[str, str],
        *,
        doing: str,
        network: bool,
        visible: Sequence[Path],
        writable: Sequence[Path] = (),
        stdin: bytes = b"",
        log: IO[bytes] | None = None,
        timeout: float | None = None,
    ) -> process.Finished:
        argv = process.shell(command) if isinstance(command, str) else command
        if self._confined:
            git_dir = self._repository.common_dir
            view = sandbox.SandboxMounts(
                hidden=[*self._mains, git_dir, *self._credentials],
                visible=[*self._toolchains, *self._downloads().visible, *object_folders(git_dir / "objects"), *visible],
                writable=[self._checkout, self._scratch, *writable],
                network=network,
            )
            argv = sandbox.confine(argv, self._checkout, view)
        return process.run(
            argv,
            cwd=self._checkout,
            env=env,
            deadline=self._deadline,
            doing=doing,
            stdin=stdin,
            log=log,
            timeout=timeout,
            keep=_MOST_OUTPUT_BYTES,
        )

    def _downloads(self) -> ReusedDownloads:
        """Link or copy the user's downloads, once. Copies are slow, so this waits for the first command."""
        if self._reused:
            return self._reused
        self._reused, has_setup = ReusedDownloads(), bool(self._config.setup)
        if "go.mod" in self._names:
            self._reused.add_go(self._home, has_setup=has_setup)
        if "Cargo.toml" in self._names:
            self._reused.add_cargo(self._home, has_setup=has_setup)
        for folder in () if has_setup else self._packages:
            source, target = self._in_main(folder / "node_modules"), self._checkout / folder / "node_modules"
            if source and target.resolve() == target and target.parent.is_dir() and not target.exists():
                self._reused.add_node_modules(source.resolve(), target, confined=self._confined)
        return self._reused

    @cached_property
    def _inherited(self) -> dict[str, str]:
        return toolchains.manager_variables() | variables.for_any_command(self._config.test_env)

    @cached_property
    def _toolchains(self) -> list[Path]:
        paths = toolchains.toolchain_paths(self._inherited)
        return [*self.venv.visible, *(path for path in paths if self._moved(str(path)) == str(path))]

    @cached_property
    def _credentials(self) -> list[Path]:
        return toolchains.credential_files(self._toolchains)

    def _moved(self, entry: str) -> str:
        """Map a search path's entry in the main checkout to the same place in this one, if that exists."""
        path = Path(entry)
        main = next((main for main in self._mains if path.is_relative_to(main)), None)
        if not main or sandbox.is_within(path, self.venv.visible):
            return entry
        moved = self._checkout / path.relative_to(main)
        return str(moved) if moved.exists() else entry

    def _in_main(self, name: str | PurePosixPath) -> Path | None:
        return next((main / name for main in self._mains if (main / name).exists()), None)
