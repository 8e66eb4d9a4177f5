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
from lanes.checkout.home import prepare_home
from lanes.checkout.interpreter import VENV_NAMES, users_interpreter
from lanes.checkout.removal import remove
from lanes.checkout.stub_git_dir import object_folders
from lanes.checkout.venv import Venv
from state.config.project import Config

FIXED_ROOT = Path("/tmp/dawnpatrol-checkout")
"""Exists only in the sandbox."""
_MOST_OUTPUT_BYTES = 1 << 20
_INSTALLS_PYTHON = re.compile(r"\b(?:pip[\d.]*|uv|poetry|pdm|pipenv|hatch)\b")
_MAKES_A_VENV = re.compile(r"(?:-m\s+venv|\buv\s+venv|\bvirtualenv)\b")
_NAME_A_VENV = {"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"}


class CheckoutEnvironment:
    def __init__(
        self,
        repository: Repository,
        config: Config,
        checkout: Path,
        scratch: Path,
        *,
        confined: bool,
        at_fixed_path: bool,
    ) -> None:
        """With `at_fixed_path`, commands see every checkout at the same path. Call `start_afresh` first."""
        self._repository, self._config, self._checkout, self.scratch = repository, config, checkout, scratch
        self._deadline, self._confined = repository.git.deadline, confined
        self._mains = repository.roots
        self.seen_as = FIXED_ROOT / "tree" / checkout.name if at_fixed_path else checkout
        self._scratch_seen_as = FIXED_ROOT / scratch.name if at_fixed_path else scratch
        self._home = scratch / "home"
        self._commands = "\n".join(filter(None, [config.test, *config.checks.values(), config.setup]))
        self._interpreter = users_interpreter(self._mains, self._commands, self._deadline)

    def start_afresh(self, tracked: list[str]) -> None:
        """Make a new HOME and virtual environment, for a checkout with these files."""
        checkout, setup = self._checkout, self._config.setup or ""
        remove(self.scratch)
        self._home.mkdir(parents=True)
        (self.scratch / "tmp").mkdir()
        self._home_variables, self._home_visible = prepare_home(self._home, self._scratch_seen_as / "home")
        # pip would take the system's packages for the project's, and install nothing in their place.
        starts_empty = self._interpreter.is_systems and _INSTALLS_PYTHON.search(setup) is not None
        path, seen_as = self.scratch / "venv", self._scratch_seen_as / "venv"
        self.venv = Venv(path, seen_as, self._interpreter, self.seen_as, self._mains, starts_empty=starts_empty)
        self._names = {name.rpartition("/")[2] for name in tracked}
        self._packages = [PurePosixPath(name).parent for name in tracked if name.rpartition("/")[2] == "package.json"]
        self._reused: ReusedDownloads | None = None
        self.additions = [str(folder / "node_modules") for folder in self._packages]
        """Paths in the checkout that are ours, not the project's."""
        for name in () if _MAKES_A_VENV.search(setup) else VENV_NAMES:
            is_named = re.search(rf"(?<![\w.]){re.escape(name)}/bin/", self._commands)
            if (is_named or self._in_main(f"{name}/pyvenv.cfg")) and not os.path.lexists(checkout / name):
                (checkout / name).symlink_to(self.venv.seen_as)
                self.additions.append(name)

    def variables(self) -> dict[str, str]:
        found = self._inherited | self._home_variables | self._downloads().variables
        if users_options := self._inherited.get("JAVA_TOOL_OPTIONS"):
            found["JAVA_TOOL_OPTIONS"] += f" {users_options}"
        for name in found.keys() & {"PATH", "PYTHONPATH", "NODE_PATH"}:
            found[name] = os.pathsep.join(self._moved(entry) for entry in found[name].split(os.pathsep) if entry)
        venv = self._venv_in_use()
        programs = [venv / "bin", *([self.seen_as / "node_modules" / ".bin"] if self._packages else [])]
        return found | {
            "PATH": os.pathsep.join([*map(str, programs), found.get("PATH", os.defpath)]),
            "HOME": str(self._scratch_seen_as / "home"),
            "TMPDIR": str(self._scratch_seen_as / "tmp"),
            "VIRTUAL_ENV": str(venv),
            "UV_PROJECT_ENVIRONMENT": str(venv),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "npm_config_update_notifier": "false",
        }

    def variables_for_setup(self) -> dict[str, str]:
        """Return the variables for `setup`. One that makes a virtual environment is not pointed at ours."""
        found = self.variables()
        if not _MAKES_A_VENV.search(self._config.setup or ""):
            return found
        # uv would make its environment over ours, and install there. On a second run, it would refuse its own.
        return {name: found[name] for name in found.keys() - _NAME_A_VENV} | {"UV_VENV_CLEAR": "1"}

    def redirect(self, command: str, *, is_projects: bool) -> str:
        """Point a command at this checkout's Python, and the project's own commands at its files too."""
        command = self.venv.redirect(command, any_python=is_projects)
        if is_projects:
            command = command.replace(f"{self.venv.seen_as}/bin/python", f"{self._venv_in_use()}/bin/python")
        for main in self._mains if is_projects else ():
            spelled = rf"""(?<![^\s;&|(=:'"]){re.escape(str(main))}(?![^\s;&|):/'"])"""
            command = re.sub(spelled, lambda _: str(self.seen_as), command)
        return command

    def _venv_in_use(self) -> Path:
        """Return the virtual environment that `setup` made in the checkout, or else ours."""
        made_by_setup = (name for name in VENV_NAMES if name not in self.additions)
        name_of_own = next((name for name in made_by_setup if (self._checkout / name / "pyvenv.cfg").is_file()), None)
        return self.seen_as / name_of_own if name_of_own else self.venv.seen_as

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
        return process.run(
            self.argv_for(command, network=network, visible=visible, writable=writable),
            cwd=self._checkout,
            env=env,
            deadline=self._deadline,
            doing=doing,
            stdin=stdin,
            log=log,
            timeout=timeout,
            keep=_MOST_OUTPUT_BYTES,
        )

    def argv_for(
        self, command: str | Sequence[str], *, network: bool, visible: Sequence[Path], writable: Sequence[Path]
    ) -> Sequence[str]:
        argv = process.shell(command) if isinstance(command, str) else command
        if self._confined:
            git_dir = self._repository.common_dir
            own = [(self._checkout, self.seen_as), (self.scratch, self._scratch_seen_as)]
            view = sandbox.SandboxMounts(
                hidden=[*self._mains, git_dir, *self._credentials],
                visible=[*self._toolchains, *self._downloads().visible, *object_folders(git_dir / "objects"), *visible],
                writable=[*(path for path, seen_as in own if path == seen_as), *writable],
                moved=[(path, seen_as) for path, seen_as in own if path != seen_as],
                network=network,
            )
            argv = sandbox.confine(argv, self.seen_as, view)
        return argv

    def _downloads(self) -> ReusedDownloads:
        """Link or copy the user's downloads, once. Copies are slow, so this waits for the first command."""
        if self._reused:
            return self._reused
        self._reused, has_setup = ReusedDownloads(), bool(self._config.setup)
        if "go.mod" in self._names:
            self._reused.add_go(self._home, self._scratch_seen_as / "home", has_setup=has_setup)
        if "Cargo.toml" in self._names and not has_setup:
            self._reused.add_cargo(self._home)
        if "pom.xml" in self._names and not has_setup:
            self._reused.add_maven(self._home)
        if self._names & {"build.gradle", "build.gradle.kts"} and not has_setup:
            self._reused.add_gradle(self._home)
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
        outside = (path for path in paths if self._moved(str(path)) == str(path))
        return [*self.venv.visible, *self._home_visible, *outside]

    @cached_property
    def _credentials(self) -> list[Path]:
        return toolchains.credential_files(self._toolchains)

    def _moved(self, entry: str) -> str:
        """Map a search path's entry in the main checkout to the same place in this one, if that exists."""
        path = Path(entry)
        main = next((main for main in self._mains if path.is_relative_to(main)), None)
        if not main or sandbox.is_within(path, self.venv.visible):
            return entry
        inner = path.relative_to(main)
        return str(self.seen_as / inner) if (self._checkout / inner).exists() else entry

    def _in_main(self, name: str | PurePosixPath) -> Path | None:
        return next((main / name for main in self._mains if (main / name).exists()), None)
