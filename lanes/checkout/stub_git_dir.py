"""A `.git` for the project's own tools to read. We write it and never read it."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from gateways.git import Repository
from lanes.checkout.removal import remove

_SHA256_LENGTH = 64


def write_stub_git_dir(repository: Repository, root: Path, commit: str, branch: str | None, index: Path) -> None:
    stub = root / ".git"
    remove(stub)
    for folder in ("objects/info", "refs/heads", "refs/tags", "info"):
        (stub / folder).mkdir(parents=True)
    refs = repository.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags").stdout
    (stub / "packed-refs").write_bytes(refs + (f"{commit} refs/heads/{branch}\n".encode() if branch else b""))
    (stub / "HEAD").write_text(f"ref: refs/heads/{branch}\n" if branch else f"{commit}\n")
    config = "[core]\n\trepositoryformatversion = 0\n"
    if len(commit) == _SHA256_LENGTH:
        config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
    (stub / "config").write_text(config)
    (stub / "info" / "exclude").write_text("/.venv\n/venv\nnode_modules\n")
    borrow_objects(repository, stub / "objects")
    shutil.copy2(index, stub / "index")
    if (repository.common_dir / "shallow").exists():
        shutil.copyfile(repository.common_dir / "shallow", stub / "shallow")


def borrow_objects(repository: Repository, objects: Path) -> None:
    (objects / "info").mkdir(parents=True, exist_ok=True)
    (objects / "info" / "alternates").write_bytes(bytes(repository.common_dir / "objects") + b"\n")


def object_folders(objects: Path, depth: int = 5) -> Iterable[Path]:
    """Yield an object store, and its alternates in turn."""
    yield objects
    alternates = objects / "info" / "alternates"
    if depth and alternates.is_file():
        for line in alternates.read_text(errors="surrogateescape").splitlines():
            if line and not line.startswith("#"):
                yield from object_folders(objects / line, depth - 1)
