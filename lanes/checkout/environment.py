"""Everything that a command in a checkout gets: its variables, its Python, its packages and its view of the machine."""

import os
import re
from functools import cached_property
from pathlib import Path, PurePosixPath

from gateways.clock import Deadline
from gateways.git import Repository
from gateways.sandbox import SandboxMounts, is_within
from lanes.checkout import downloads, toolchains, variables
from lanes.checkout.interpreter import VENV_NAMES, users_interpreter
from lanes.checkout.stub_git_dir import object_folders
from lanes.checkout.venv import Venv
from state.config.project import Config

_MAKES_A_VENV = re.compile(r"(?:-m\s+venv|\buv\s+venv|\bvirtualenv)\b")


class CheckoutEnvironment:
    def __init__(
        self,
        repository: Repository,
        config: Config,
        deadline: Deadline,
        checkout: Path,
        scratch: Path,
        tracked: list[str],
    ) -> None:
        self._repository, self._config, self._checkout, self._scratch = repository, config, checkout, scratch
        self._mains = list(dict.fromkeys([repository.root, repository.main_root]))
        self._home = scratch / "home"
        self._home.mkdir(parents=True)
        (scratch / "tmp").mkdir()
        commands = "\n".join(filter(None, [config.test, *config.checks.values(), config.setup]))
        self.venv = Venv(scratch / "venv", users_interpreter(self._mains, commands, deadline), checkout, self._mains)
        self._names = {name.rpartition("/")[2] for name in tracked}
        self._packages = [PurePosixPath(name).parent for name in tracked if name.rpartition("/")[2] == "package.json"]
        self._reused: list[downloads.ReusedFiles] | None = None
        self.additions = [str(folder / "node_modules") for folder in self._packages]
        """Paths in the checkout that are ours, not the project's."""
        for name in () if _MAKES_A_VENV.search(config.setup or "") else VENV_NAMES:
            is_used = re.search(rf"(?<![\w.]){re.escape(name)}/bin/", commands) or self._in_main(f"{name}/pyvenv.cfg")
            if is_used and not os.path.lexists(checkout / name):
                (checkout / name).symlink_to(self.venv.path)
                self.additions.append(name)

    def reuse_downloads(self, *, confined: bool) -> None:
        """Link or copy the user's downloads, once. Copies are slow, so this waits for the first command."""
        if self._reused is not None:
            return
        self._reused, has_setup = [], bool(self._config.setup)
        if "go.mod" in self._names:
            self._reused.append(downloads.reuse_go(self._home, has_setup=has_setup))
        if "Cargo.toml" in self._names:
            self._reused.append(downloads.reuse_cargo(self._home, has_setup=has_setup))
        for folder in () if has_setup else self._packages:
            source, target = self._in_main(folder / "node_modules"), self._checkout / folder / "node_modules"
            if source and target.resolve() == target and target.parent.is_dir() and not target.exists():
                self._reused.append(downloads.reuse_node_modules(source, target, confined=confined))

    def variables(self) -> dict[str, str]:
        found = dict(self._inherited)
        for name in found.keys() & {"PATH", "PYTHONPATH", "NODE_PATH"}:
            found[name] = os.pathsep.join(self._moved(entry) for entry in found[name].split(os.pathsep) if entry)
        made_by_setup = (self._checkout / name for name in VENV_NAMES if name not in self.additions)
        venv = next((path for path in made_by_setup if (path / "pyvenv.cfg").is_file()), self.venv.path)
        programs = [venv / "bin", *([self._checkout / "node_modules" / ".bin"] if self._packages else [])]
        for reused in self._reused or ():
            found |= reused.variables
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

    def view(self, *, network: bool, visible: list[Path], writable: list[Path]) -> SandboxMounts:
        shown = [*self._toolchains, *(path for reused in self._reused or () for path in reused.visible)]
        return SandboxMounts(
            hidden=[*self._mains, self._repository.common_dir, *self._credentials],
            visible=[*shown, *object_folders(self._repository.common_dir / "objects"), *visible],
            writable=[self._checkout, self._scratch, *writable],
            network=network,
        )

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
        if not main or is_within(path, self.venv.visible) or not (self._checkout / path.relative_to(main)).exists():
            return entry
        return str(self._checkout / path.relative_to(main))

    def _in_main(self, name: str | PurePosixPath) -> Path | None:
        return next((main / name for main in self._mains if (main / name).exists()), None)
