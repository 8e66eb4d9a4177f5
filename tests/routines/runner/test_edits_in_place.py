"""An agent with no draft edits the user's checkout. If its output is rejected, no edit remains."""

import json

import pytest

from gateways.clock import Deadline, now
from gateways.git import Repository
from routines.runner.edits_in_place import recording_edits, undo_edits
from routines.runner.outbox import Outbox
from state.models.run_record import RunRecord

EDITS = "echo theirs >> README.md; echo new > new.md; rm old.md; echo Edited"


@pytest.fixture
def dirty(project):
    project.commit({"old.md": "old\n"})
    project.write({"README.md": "Widgets\nmine\n", "untracked.md": "mine\n"})
    return project


def contents(project):
    return {path.name: path.read_text() for path in project.path.glob("*.md")}


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"check": "! test -e new.md"}, {"approval": "required"}])
def test_a_rejection_by_the_check_or_a_person_leaves_only_the_users_own_edits(dirty, keys):
    front = {"agent": {"command": EDITS, "sandbox": False}, "tools": ["Edit"], **keys}
    dirty.write({".github/routines/tidy.md": f"---\n{json.dumps(front)}\n---\nTidy up."})
    before = contents(dirty)

    said = dirty.run("run", "tidy", expect=None)
    if "approval" in keys:
        assert contents(dirty)["new.md"] == "new\n"
        said = dirty.run("approve", "tidy", "--reject")

    assert contents(dirty) == before
    dirty.shell(said.stderr.partition("To have them back: ")[2].splitlines()[0])
    assert contents(dirty)["README.md"] == "Widgets\nmine\ntheirs\n"


@pytest.mark.parametrize("since", ["git add -A", "echo reworded > new.md"])
def test_edits_that_a_person_has_taken_up_stay(dirty, since, caplog):
    repository = Repository.find(dirty.path, Deadline(60))
    run, outbox = RunRecord(run_id="1", routine="tidy", started_at=now()), Outbox(repository)
    with recording_edits(repository, outbox, run):
        dirty.shell(EDITS)
    dirty.shell(since)
    before = contents(dirty)

    undo_edits(repository, outbox, run)

    assert (contents(dirty), "stay" in caplog.text) == (before, True)
