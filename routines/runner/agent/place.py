"""Where a routine's agent works: the user's checkout, a copy of it or a draft's, with a home folder of its own."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gateways import process, sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from lanes.checkout import toolchains, variables
from lanes.checkout.plain import PlainCheckout
from lanes.checkout.removal import temporary_folder
from lanes.checkout.results import CommandResult
from lanes.checkout.stub_git_dir import object_folders
from routines.runner.working_copy import WorkingCopy
from state.config.routine import Routine

_SETTINGS_FOLDER = ".github"
"""Sealed whole: otherwise an agent could move it aside, or add a config file where there was none."""
_SECRETS_FILE = ".env"
_MOST_OUTPUT_BYTES = 32 << 20
# Enough to read history. Git's config may hold a token, and our private folder lies beside it.
_VISIBLE_GIT_FILES = ("HEAD", "index", "refs", "packed-refs", "shallow", "info", "worktrees")


@dataclass(frozen=True)
class RoutinePlace:
    routine: Routine
    run_id: str
    repository: Repository
    deadline: Deadline
    scratch: Path
    confined: bool
    edits: bool
    checkout: PlainCheckout | None
    copy: WorkingCopy | None
    unreadable = (".git", _SECRETS_FILE)

    @property
    def path(self) -> Path:
        if self.copy and not self.confined:
            return self.copy.path
        return self.checkout.path if self.checkout else self.repository.root

    @property
    def unwritable(self) -> list[str]:
        """The files that decide what later runs do, and the targets of links among them."""
        settings = self.path / _SETTINGS_FOLDER
        named = [self.path / name for name in (*self.routine.include, self.routine.mcp) if name]
        links = [path for pattern in ("*", "routines/*") for path in settings.glob(pattern) if path.is_symlink()]
        real = dict.fromkeys(Path(os.path.realpath(path)) for path in (settings, *named, *links))
        return [path.relative_to(self.path).as_posix() for path in real if path.is_relative_to(self.path)]

    def run(
        self,
        command: str | Sequence[str],
        *,
        network: bool = False,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        visible: Sequence[Path] = (),
        timeout: float | None = None,
    ) -> CommandResult:
        inherited = toolchains.manager_variables() | variables.for_any_command(())
        readable = [*visible, *toolchains.toolchain_paths(inherited)]
        if not isinstance(command, str):
            readable += toolchains.installation_of(Path(command[0]))
            command = f"exec {shlex.join(command)}"
        argv: Sequence[str] = process.shell(command)
        folders = {"HOME": str(self.scratch / "home"), "TMPDIR": str(self.scratch / "tmp")}
        if self.checkout:
            argv, inherited = self.checkout.launch_for(
                command, with_logins=False, visible=readable, writable=[self.scratch]
            )
            folders = {name: inherited[name] for name in folders}
        elif self.confined:
            argv = sandbox.confine(argv, self.path, self._view(readable, network))
        names = {"DAWNPATROL_ROUTINE": self.routine.name, "DAWNPATROL_RUN_ID": self.run_id}
        done = process.run(
            argv,
            cwd=self.path,
            env=inherited | dict(env or {}) | folders | names,
            deadline=self.deadline,
            doing="running the agent",
            stdin=stdin,
            timeout=timeout,
            keep=_MOST_OUTPUT_BYTES + 1,
            most_stdout=_MOST_OUTPUT_BYTES,
        )
        if len(done.stdout) > _MOST_OUTPUT_BYTES:
            raise DawnpatrolError(f"The agent printed more than {_MOST_OUTPUT_BYTES >> 20} MB", "Make it print less.")
        stdout, stderr = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return CommandResult(done.code, stdout, stderr, done.timed_out)

    def _view(self, readable: list[Path], network: bool) -> sandbox.SandboxMounts:
        root, git = self.path, self.repository.common_dir
        history = [*(git / name for name in _VISIBLE_GIT_FILES), *object_folders(git / "objects")]
        # In a linked worktree or a submodule, `.git` is a file that says where the real one is.
        protected = [*self.unwritable, *([".git"] if (root / ".git").is_file() else [])]
        secrets = [root / _SECRETS_FILE] if (root / _SECRETS_FILE).is_file() else []
        hidden = [git, *secrets, *toolchains.credential_files(readable)]
        sealed = [root / name for name in protected] if self.edits else [root]
        # Where paths nest the deeper one decides, so none of these may lie in what is closed.
        shared = (
            [path for path in self.copy.shared if not sandbox.is_within(path, hidden + sealed)] if self.copy else []
        )
        return sandbox.SandboxMounts(
            hidden=hidden,
            visible=[*readable, *history],
            writable=[self.scratch, *([root] if self.edits else []), *shared],
            sealed=sealed,
            replaced={root: self.copy.path} if self.copy else {},
            network=network,
        )


@contextmanager
def open_place(
    routine: Routine,
    run_id: str,
    repository: Repository,
    deadline: Deadline,
    checkout: PlainCheckout | None,
    copy: WorkingCopy | None,
    *,
    confined: bool,
    edits: bool,
) -> Iterator[RoutinePlace]:
    with temporary_folder() as scratch:
        for name in ("home", "tmp"):
            (scratch / name).mkdir()
        if confined and edits and not checkout:
            # Only what exists can be sealed. It stays, since removing it would unseal it for an overlapping run.
            with suppress(FileExistsError):
                (repository.root / _SETTINGS_FOLDER).mkdir()
        if copy and not confined:
            copy.link_shared(scratch / "home")
        yield RoutinePlace(routine, run_id, repository, deadline, scratch, confined, edits, checkout, copy)
