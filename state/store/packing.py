"""Pack the state's objects, so that a lasting clone holds each version of a large file as a small difference.

Objects are only moved, and only the state's: a copy is deleted after a new pack holds it. Nothing is pruned, because
git stores equal content once, and so a person's commit may rely on a file that we wrote first.
"""

import logging
from collections.abc import Collection, Mapping
from itertools import accumulate
from pathlib import Path

from filelock import FileLock, Timeout

from gateways.errors import DawnpatrolError
from gateways.git import Git

log = logging.getLogger(__name__)

SAVES_BETWEEN_PACKING = 8
_PACK_NAME = "dawnpatrol"
# These three bound the time that one packing takes.
_MOST_COMMITS = 2000
_MOST_LOOSE_BYTES = 32_000_000
_OBJECTS_IN_A_FULL_PACK = 8000


def note_save(git: Git, *commits: str | None) -> None:
    """Note the commits that a save read and made, and pack them every few saves. A failure only warns."""
    try:
        common_dir = Path(git.run("rev-parse", "--path-format=absolute", "--git-common-dir").text)
        saves = common_dir / "dawnpatrol" / "unpacked-saves"
        saves.parent.mkdir(exist_ok=True)
        with saves.open("a") as file:
            print(*filter(None, commits), file=file)
        if len(lines := saves.read_text().splitlines()) >= SAVES_BETWEEN_PACKING:
            with FileLock(saves.with_suffix(".lock"), timeout=0):
                saves.write_text("")
                _pack(git, common_dir / "objects", " ".join(lines).split())
    except Timeout:
        pass  # Another run is packing.
    except (DawnpatrolError, OSError) as error:
        log.warning("The state was saved, but could not be packed. If .git grows, run `git gc`. %s", error)


def _pack(git: Git, objects: Path, commits: Collection[str]) -> None:
    """Put the loose objects of these commits' history, and the state's earlier packs, in one new pack."""
    options = ["--objects", "--ignore-missing", "--missing=allow-any", f"--max-count={_MOST_COMMITS}"]
    listing = git.run("rev-list", *options, *commits, "--").text.splitlines()
    # A line has the file's name after its id, by which git finds similar files.
    lines = {line.split(" ")[0]: line for line in listing}
    loose = _loose_files(objects, lines)
    packs = _packs_to_merge(git, objects / "pack", lines.keys())
    if not (wanted := set(loose).union(*packs.values())):
        return
    ordered = [line for name, line in lines.items() if name in wanted] + sorted(wanted - lines.keys())
    new_index = git.write_pack(objects / "pack" / _PACK_NAME, ordered)
    for path in loose.values():
        path.unlink(missing_ok=True)
    for index in packs.keys() - {new_index}:
        for suffix in (".idx", ".pack", ".rev"):
            index.with_suffix(suffix).unlink(missing_ok=True)


def _loose_files(objects: Path, names: Collection[str]) -> Mapping[str, Path]:
    """Find the files of those objects that are loose, as many as one packing takes."""
    files = {name: path for name in names if (path := objects / name[:2] / name[2:]).exists()}
    bytes_before = accumulate((path.stat().st_size for path in files.values()), initial=0)
    return {name: files[name] for name, before in zip(files, bytes_before, strict=False) if before < _MOST_LOOSE_BYTES}


def _packs_to_merge(git: Git, folder: Path, state: Collection[str]) -> Mapping[Path, set[str]]:
    """Find our packs that have room, and those that a fetch of the state left, each with its objects."""
    listed = b"".join(path.read_bytes() for path in folder.glob("multi-pack-index*") if path.is_file())
    listed += b"".join(path.read_bytes() for path in folder.glob("multi-pack-index.d/*.midx"))
    packs = {}
    for index in folder.glob("*.idx"):
        # git relies on a pack that it has marked, or listed in its index of packs.
        is_marked = any(index.with_suffix(mark).exists() for mark in (".keep", ".promisor", ".bitmap", ".mtimes"))
        if is_marked or index.name.encode() in listed or _count_of_objects(index) >= _OBJECTS_IN_A_FULL_PACK:
            continue
        packs[index] = git.objects_in_pack(index)
    # A fetched pack also holds the older versions that its files differ from, which a shallow history does not reach.
    ours = set(state).union(*(inside for index, inside in packs.items() if index.name.startswith(f"{_PACK_NAME}-")))
    return {index: inside for index, inside in packs.items() if inside <= ours}


def _count_of_objects(index: Path) -> int:
    """Read the last of the 256 running totals that follow an index's 8-byte header."""
    with index.open("rb") as file:
        file.seek(8 + 255 * 4)
        return int.from_bytes(file.read(4))
