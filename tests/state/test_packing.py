"""A lasting clone keeps few loose objects and packs of the state, and the user's own stay as they are."""

import random

import pytest

from gateways.clock import Deadline
from gateways.git import Repository
from gateways.github_address import GitHubAddress
from gateways.guard import Guard
from gateways.remote import Remote
from state.store import packing
from state.store.commit import LocalRef, RemoteRef, StateCommit, commit_files
from state.store.packing import SAVES_BETWEEN_PACKING

LARGE = random.Random(0).randbytes(100_000).hex().encode()


def local_ref(project):
    return LocalRef(Repository.find(project.path, Deadline(120)).git)


def remote_ref(project, hub):
    address = GitHubAddress(hub.full_name, hub.url, hub.url, "unused")
    guard = Guard("triage/finding-", "refs/heads/dawnpatrol/state", "main")
    return RemoteRef(Remote(Repository.find(project.path, Deadline(120)), address), guard)


def save(ref, times=SAVES_BETWEEN_PACKING):
    for _ in range(times):
        base = StateCommit.open(ref, ref.read())
        commit_files(ref, base, lambda old: {"issues.jsonl": LARGE + str(old.id).encode(), "runs.jsonl": b""}, "Save")


def object_files(project):
    files = (path for path in (project.path / ".git/objects").rglob("*") if path.suffix in ("", ".pack"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def added_since(before, project):
    """The files that are new. All the earlier ones must be unchanged."""
    after = object_files(project)
    assert before.items() <= after.items()
    project.git("fsck", "--full")
    return [after[path] for path in after.keys() - before.keys()]


def test_all_versions_end_in_one_small_pack_and_nothing_of_the_users_is_touched(project):
    project.git("repack", "--quiet", "-d")
    project.commit({"mine.txt": "On no branch\n"})
    project.git("reset", "--quiet", "--hard", "HEAD^")
    project.git("reflog", "expire", "--expire=now", "--all")
    before, config = object_files(project), (project.path / ".git/config").read_bytes()
    save(local_ref(project), 3 * SAVES_BETWEEN_PACKING)
    (pack,) = added_since(before, project)
    assert len(pack) < len(LARGE)
    assert project.git("rev-list", "--count", "refs/dawnpatrol/local") == str(3 * SAVES_BETWEEN_PACKING)
    assert (project.path / ".git/config").read_bytes() == config


def test_a_deleted_state_is_not_pruned_since_a_person_may_rely_on_its_objects(project):
    save(ref := local_ref(project))
    project.git("branch", "kept", ref.name)
    project.git("update-ref", "-d", ref.name)
    for number in range(SAVES_BETWEEN_PACKING):
        commit_files(ref, StateCommit.open(ref, ref.read()), lambda _, n=number: {"runs.jsonl": b"%d" % n}, "Save")
    assert len(project.git("show", "kept:issues.jsonl")) > len(LARGE)
    project.git("fsck", "--full")


@pytest.mark.parametrize("reason", ["indexed", "kept", "full"])
def test_a_pack_that_git_relies_on_or_that_is_full_stays(project, monkeypatch, reason):
    save(ref := local_ref(project))
    (pack,) = (project.path / ".git/objects/pack").glob("*.pack")
    if reason == "indexed":
        project.git("multi-pack-index", "write")
    elif reason == "kept":
        pack.with_suffix(".keep").touch()
    else:
        monkeypatch.setattr(packing, "_OBJECTS_IN_A_FULL_PACK", 3 * SAVES_BETWEEN_PACKING)
    before = object_files(project)
    save(ref)
    assert len(added_since(before, project)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_shallow", [True, False])
def test_what_is_fetched_of_other_machines_saves_is_packed_too(hosted, is_shallow):
    clone = hosted.clone()
    if not is_shallow:
        clone.git("fetch", "--quiet", "--unshallow")
    before, here, there = object_files(clone), remote_ref(clone, hosted.hub), remote_ref(hosted.maintainer, hosted.hub)
    for _ in range(2 * SAVES_BETWEEN_PACKING):
        save(there, 2)
        save(here, 1)
    (pack,) = added_since(before, clone)
    assert len(pack) < len(LARGE)
