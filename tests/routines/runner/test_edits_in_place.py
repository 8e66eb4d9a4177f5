"""An agent with no draft edits the user's checkout. If its output is rejected, its edits go, and the user's stay."""

import json
import shutil
from pathlib import Path

import pytest

from gateways.clock import Deadline, now
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from routines.runner import working_copy as copies
from routines.runner.edits_in_place import apply_edits, undo_edits
from routines.runner.outbox import Outbox
from state.models.run_record import RunRecord
from tests.support.processes import wait_for

EDITS = "echo theirs >> README.md; echo new > new.md; rm old.md; echo Edited"
RUN = RunRecord(run_id="1", routine="tidy", started_at=now())


@pytest.fixture
def dirty(project):
    project.commit({"old.md": "old\n", "other.md": "other\n", ".gitignore": "build/\n*.log\n.env\n"})
    project.write({"README.md": "Widgets\nmine\n", "untracked.md": "mine\n", "build/kept": "kept\n", ".env": "a-login"})
    return project


@pytest.fixture
def repository(dirty):
    return Repository.find(dirty.path, Deadline(60))


def contents(project):
    return {path.name: path.read_text() for path in project.path.glob("*.md")}


def edit_a_copy(project, repository, command):
    outbox = Outbox(repository)
    with copies.working_copy(repository) as copy:
        copy.link_shared(Path(project.env["HOME"]))
        said = project.at(copy.path).shell(command).stdout
        outbox.write(outbox.patch_of(RUN), copy.changes())
        copy.move_new_ignored_files()
    return outbox.patch_of(RUN), said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "sandbox"), [({"check": "! test -e new.md"}, False), ({"approval": "required"}, True)]
)
def test_a_rejection_leaves_the_users_edits_from_before_and_during_the_run(dirty, keys, sandbox):
    if sandbox and not shutil.which("bwrap"):
        pytest.skip("Needs bubblewrap")
    waits = "pwd > build/began; while ! test -e build/go; do sleep .05; done; cat .env .github/x.log > build/read"
    command = f"{waits}; echo x > .github/x.log; {EDITS}"
    front = {"agent": {"command": command, "sandbox": sandbox}, "tools": ["Edit"], "timeout": "2m", **keys}
    dirty.write({".github/routines/tidy.md": f"---\n{json.dumps(front)}\n---\nTidy up.", ".github/x.log": ""})

    child = dirty.start("run", "tidy")
    wait_for(dirty.path / "build/began")
    dirty.write({"other.md": "meanwhile\n", "begun.md": "meanwhile\n", "untracked.md": None})
    mine = contents(dirty)
    dirty.write({"build/go": ""})
    said = child.communicate()[1]
    if sandbox:
        seen = [(dirty.path / name).read_text() for name in ("new.md", "build/began", "build/read", ".github/x.log")]
        assert seen == ["new\n", f"{dirty.path}\n", "", ""], said
        said = dirty.run("approve", "tidy", "--reject").stderr

    assert contents(dirty) == mine
    dirty.shell(said.partition("To have them back: ")[2].splitlines()[0])
    assert contents(dirty)["README.md"] == "Widgets\nmine\ntheirs\n"


def test_the_copy_has_the_same_repository_and_ignored_files(dirty, repository):
    dirty.shell(
        "git init -q lib && git -C lib commit -q --allow-empty -m Start && git add lib; mkdir -p 'a [b]/build/c'"
    )
    status = dirty.shell("git status --short").stdout
    writes = "cat build/kept > build/more; echo a > new.log; mkdir -p docs/build; echo b > docs/build/out"
    patch, said = edit_a_copy(dirty, repository, f"{writes}; git status --short")

    assert (said, patch.read_text()) == (status, "")
    assert dirty.shell("cat build/more new.log docs/build/out").stdout == "kept\na\nb\n"


def test_edits_that_meet_the_users_are_not_applied(dirty, repository):
    patch, _ = edit_a_copy(dirty, repository, EDITS)
    dirty.write({"old.md": "I still need this.\n"})
    mine = contents(dirty)

    with pytest.raises(DawnpatrolError, match=r"none of its edits was applied.*old\.md"):
        apply_edits(repository, patch)
    assert contents(dirty) == mine


@pytest.mark.parametrize("since", ["git add -A", "echo reworded > new.md"])
def test_edits_that_a_person_has_taken_up_stay(dirty, repository, since, caplog):
    apply_edits(repository, edit_a_copy(dirty, repository, EDITS)[0])
    dirty.shell(since)
    before = contents(dirty)

    undo_edits(repository, Outbox(repository), RUN)

    assert (contents(dirty), "stay" in caplog.text) == (before, True)


def test_a_tree_that_cannot_be_copied_is_edited_as_it_is(repository, monkeypatch, caplog):
    monkeypatch.setattr(copies, "MOST_SHARED", 1)
    with copies.working_copy(repository) as copy:
        assert (copy, "a rejection will not undo it" in caplog.text) == (None, True)
