"""Read a commit's files without checking it out."""

from functools import cache, cached_property
from pathlib import PurePosixPath

from gateways.files import as_text
from gateways.git import Git
from lanes.replay.workflow.read import FOLDER


class CommitFiles:
    def __init__(self, git: Git, commit: str) -> None:
        self._git, self.commit = git, commit
        self.read = cache(self._read)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return self._git.blobs(self.commit)

    def _read(self, path: str) -> str | None:
        blob = self._blobs.get(str(PurePosixPath(path)))
        done = self._git.attempt("cat-file", "blob", blob) if blob else None
        return as_text(done.stdout) if done and not done.code else None

    @property
    def workflows(self) -> list[str]:
        """The workflow files' names."""
        paths = map(PurePosixPath, self._blobs)
        return [path.name for path in paths if str(path.parent) == FOLDER and path.suffix in (".yml", ".yaml")]
