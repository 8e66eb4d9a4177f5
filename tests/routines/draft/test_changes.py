"""The same change is known again on another base."""

from gateways.clock import Deadline
from gateways.git import Git
from routines.draft.changes import change_id, has_change


def test_a_change_is_its_files_and_lines_and_not_their_place(project):
    def change(before, after):
        base = project.commit(before)
        return change_id(Git(project.path, Deadline(60)), base, project.commit(after))

    first = change({"a": "six==1\n"}, {"a": "six==2\n"})

    assert change({"a": "new\nsix==1\nlines\n"}, {"a": "new\nsix==2\nlines\n"}) == first
    assert change({"a": "six==1\n"}, {"a": "six==3\n"}) != first
    assert change({"b": "six==1\n"}, {"b": "six==2\n"}) != first
    assert change({"c": "\0one"}, {"c": "\0two"}) != change({"c": "\0one"}, {"c": "\0three"})


def test_a_later_commit_has_a_change_only_if_it_made_it(project):
    git, base = Git(project.path, Deadline(60)), project.commit({"docs/old": "old\n"})
    without = project.commit({"other": "x\n"})
    removed = project.commit({"docs/old": None})
    project.git("update-index", "--chmod=+x", "other")
    made_executable = project.git("write-tree")

    assert (has_change(git, base, without, removed), has_change(git, removed, without, removed)) == (False, True)
    assert not has_change(git, without, removed, made_executable)
