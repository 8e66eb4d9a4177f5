"""A copy of the user's working tree for an agent to edit, which keeps its edits apart from the user's.

It has the files that git tracks or would add. The rest, such as `.git` and installed packages, is shared.
"""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.files import is_real_path
from gateways.git import Repository
from lanes.checkout.removal import temporary_folder
from lanes.checkout.work_tree import WorkTree

log = logging.getLogger(__name__)

MOST_SHARED = 2000
"""Each is a mount in the sandbox, and bubblewrap takes at most 9,000 arguments."""


class WorkingCopy:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self._root, self.path = repository.root, folder / "copy" / repository.root.name
        users = WorkTree(repository, self._root, folder / "user", None)
        users.adopt()
        self._not_in_git = set(filter(_is_not_bytecode, users.not_in_git()))
        links = {name for name in self._not_in_git if (self._root / name).is_symlink()}
        self.shared = [self._root / name for name in sorted(self._not_in_git - links)]
        if len(self.shared) > MOST_SHARED:
            raise DawnpatrolError(
                f"Git ignores over {MOST_SHARED:,} files and folders", "Gather them in fewer folders."
            )
        self.path.mkdir(parents=True)
        for name in {*users.tracked(), *links} - users.submodules():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # A sparse checkout lacks some.
                shutil.copy2(self._root / name, self.path / name, follow_symlinks=False)
        self._tree = WorkTree(repository, self.path, folder / "agent", None)
        # The link leads to the index. It cannot stay, since a sandbox mounts its own `.git`.
        self._link(".git")
        self._tree.adopt()
        (self.path / ".git").unlink()

    def link_shared(self, home: Path) -> None:
        """Link what is shared, for an agent that has no sandbox to mount it, and this folder as its home."""
        names, submodules = [".git"], self._tree.submodules()
        for path in self.shared:
            name = path.relative_to(self._root).as_posix()
            # Git refuses a submodule that is a link.
            names += [f"{name}/{inner.name}" for inner in path.glob("*")] if name in submodules else [name]
        for name in names:
            self._link(name)
        # A pattern such as `build/` does not match a link, so neither our git nor the agent's would ignore it.
        self._tree.keep(names)
        (home / ".config/git").mkdir(parents=True)
        patterns = "".join("/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", name) + "\n" for name in names)
        (home / ".config/git/ignore").write_bytes(os.fsencode(patterns))

    def changes(self) -> bytes:
        return self._tree.changes()

    def move_new_ignored_files(self) -> None:
        """Move to the user's tree what the agent made and no patch holds. It replaces nothing."""
        for name in set(filter(_is_not_bytecode, self._tree.not_in_git())) - self._not_in_git:
            target = self._root / name
            if is_real_path(target) and not target.exists() and not (self.path / name).is_symlink():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.path / name, target)

    def _link(self, name: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).symlink_to(self._root / name)


@contextmanager
def working_copy(repository: Repository) -> Iterator[WorkingCopy | None]:
    """Yield None, with a warning, if no copy can be made. A file that cannot be read is no reason to fail a run."""
    with temporary_folder() as folder:
        copy = None
        try:
            copy = WorkingCopy(repository, folder)
        except OutOfTimeError:
            raise
        except (DawnpatrolError, OSError) as error:
            log.warning(
                "No copy can be made, so the agent edits your files, and a rejection will not undo it. %s", error
            )
        yield copy


def _is_not_bytecode(name: str) -> bool:
    return "__pycache__" not in Path(name).parts
