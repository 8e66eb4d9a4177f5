"""One job's folders and variables, and the sandbox in which each of its commands runs."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from gateways import process, sandbox
from gateways.git import Repository
from lanes.checkout import SetupError, toolchains, variables
from lanes.checkout.home import prepare_home
from lanes.checkout.removal import remove
from lanes.checkout.stub_git_dir import object_folders
from lanes.replay.replay import Replay
from lanes.replay.runner import step_files
from lanes.replay.steps import Command, Effects
from lanes.replay.workflow.folders import HOME, ROOT, TEMP, TOOLS, WORK
from state.config.project import Config

PROGRAMS = Path(__file__).with_name("programs")
_KEPT_TMP = ROOT / "tmp"
_OWN_FOLDERS = (HOME, TEMP, TOOLS, WORK, _KEPT_TMP)
_ON_PATH = (".local/bin", ".cargo/bin", "go/bin", ".gem/bin")
# A step may install into these, so they must not be the user's.
_NOT_INHERITED = ("PYTHONPATH", "NODE_PATH", "COREPACK_HOME", "UV_PYTHON_INSTALL_DIR", "PNPM_HOME", "CONDA_PREFIX")
_SHELLS = {
    "": "bash -e {0}",
    "bash": "bash --noprofile --norc -eo pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}


class Machine:
    def __init__(self, repository: Repository, config: Config, replay: Replay, checkout: Path, private: Path) -> None:
        self._repository, self._checkout, self._private = repository, checkout, private
        self.folder = private / "runner"
        """Holds all that the job's steps leave outside the checkout."""
        self.workspace, self.checkout_folder = replay.workspace, replay.checkout_folder
        self._mains = repository.roots
        inherited = toolchains.manager_variables() | variables.for_any_command(config.test_env)
        self._inherited = {name: value for name, value in inherited.items() if name not in _NOT_INHERITED}
        entries = self._inherited.get("PATH", os.defpath).split(os.pathsep)
        self._inherited["PATH"] = os.pathsep.join(e for e in entries if not sandbox.is_within(Path(e), self._mains))
        self._toolchains = toolchains.toolchain_paths(self._inherited)
        self.start_afresh()

    def start_afresh(self) -> None:
        remove(self.folder)
        for own in _OWN_FOLDERS:
            (self.folder / own.name).mkdir(parents=True)
        # Steps unpack programs into these, which a hosted runner already has.
        for name in _ON_PATH:
            (self.folder / HOME.name / name).mkdir(parents=True)
        (self.folder / HOME.name / ".nvm").mkdir()
        shutil.copyfile(PROGRAMS / "nvm.sh", self.folder / HOME.name / ".nvm" / "nvm.sh")
        self._for_home, self._for_home_visible = prepare_home(self.folder / HOME.name, HOME)
        self.visible: list[Path] = []
        """The toolchains that the job's steps asked for."""

    def variables(self, command: Command) -> dict[str, str]:
        found = self._inherited | self._for_home
        found |= {
            "HOME": str(HOME),
            "RUNNER_TEMP": str(TEMP),
            "RUNNER_TOOL_CACHE": str(TOOLS),
            "GITHUB_WORKSPACE": str(self.workspace),
            "npm_config_prefix": str(HOME / ".local"),
            "NVM_DIR": str(HOME / ".nvm"),
            "GEM_HOME": str(HOME / ".gem"),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "npm_config_update_notifier": "false",
            "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
        }
        found |= command.env
        usual = [str(HOME / folder) for folder in _ON_PATH]
        # Ours first, also before a toolchain's own `corepack`.
        return found | {"PATH": os.pathsep.join([str(PROGRAMS), *command.path, *usual, found["PATH"]])}

    def run_step(
        self,
        command: Command,
        env: Mapping[str, str],
        *,
        network: bool,
        log: IO[bytes] | None = None,
        visible: Sequence[Path] = (),
        writable: Sequence[Path] = (),
        stdin: bytes = b"",
        timeout: float | None = None,
    ) -> tuple[process.Finished, Effects]:
        """Run a command's script as the runner does: from a file, with its shell, in its folder."""
        files = Path(tempfile.mkdtemp(dir=self._private))
        try:
            script = files / ("step.py" if command.shell == "python" else "step.sh")
            script.write_text(command.script, encoding="utf-8")
            (files / "GITHUB_EVENT_PATH").write_text("{}")
            for name in step_files.NAMES:
                (files / name).touch()
            named = {name: str(files / name) for name in (*step_files.NAMES, "GITHUB_EVENT_PATH")}
            # Set only inside the sandbox: a step's LD_PRELOAD must not reach bubblewrap itself.
            settings = [f"{name}={value}" for name, value in {**env, **named}.items()]
            (files / "command").write_bytes(os.fsencode(f"set -- {shlex.join([*settings, *_shell(command, script)])}"))
            # What runs offline installs nothing, and what it leaves in /tmp could decide the next run.
            new_in_tmp = "keep" if network else "drop"
            argv = ["/bin/sh", str(PROGRAMS / "run-step"), str(_KEPT_TMP), new_in_tmp, str(files / "command")]
            view = self._view(network, [*visible, *variables.paths_in(_settings_in(env))], [files, *writable])
            done = process.run(
                sandbox.confine(argv, self.workspace / command.working_directory, view),
                cwd=self._private,
                env={"PATH": os.defpath},
                deadline=self._repository.git.deadline,
                doing="replaying a step",
                stdin=stdin,
                log=log,
                timeout=timeout,
                keep=1 << 20,
            )
            return done, step_files.read_effects(files, failed=done.code != 0)
        finally:
            remove(files)

    def _view(self, network: bool, visible: Sequence[Path], writable: Sequence[Path]) -> sandbox.SandboxMounts:
        git_dir = self._repository.common_dir
        tools = [*self._toolchains, *self._for_home_visible, *self.visible]
        return sandbox.SandboxMounts(
            hidden=[*self._mains, git_dir, *toolchains.credential_files(tools)],
            visible=[PROGRAMS, *tools, *object_folders(git_dir / "objects"), *visible],
            writable=writable,
            moved=self._mounts(),
            network=network,
        )

    def _mounts(self) -> list[tuple[Path, Path]]:
        """Mount each folder by itself, so that no step can put a link in its place."""
        place = self.folder / self.checkout_folder.relative_to(ROOT)
        if place.resolve() != place:
            raise SetupError("A step put a link in the way of the checkout", "Set `checks` in the config.")
        place.mkdir(parents=True, exist_ok=True)
        return [*((self.folder / own.name, own) for own in _OWN_FOLDERS), (self._checkout, self.checkout_folder)]


def _settings_in(env: Mapping[str, str]) -> dict[str, str]:
    """Return the user's own network settings. A path that a step names is never shown for that."""
    return {name: value for name, value in variables.for_installing(with_logins=True).items() if name in env}


def _shell(command: Command, script: Path) -> list[str]:
    template = _SHELLS.get(command.shell, command.shell)
    if "{0}" not in template or not re.fullmatch(r"""([^'"]|'[^']*'|"[^"]*")*""", template):
        remedy = "Give it bash, sh, python or a command with {0}, or set `checks` in the config."
        raise SetupError(f"The step `{command.name}` has a shell that cannot be replayed", remedy, quote=template)
    return [word.replace("{0}", str(script)) for word in shlex.split(template)]
