"""Reaping never removes a person's work."""

import json
import shutil

import pytest

from tests.support.logs import SLUG, pytest_log

BRIEF = "DAWNPATROL_BRIEF.md"


def with_bugs(project, *numbers):
    project.write({"issues.json": json.dumps([{"number": number, "title": "Crash"} for number in numbers])})
    return project.triage("--issues", "issues.json", "--max-lanes", "20", "--max-open-prs", "20")


@pytest.mark.slow
def test_every_kind_of_work_is_kept_until_it_is_safe(project):
    project.commit({".gitignore": ".env\n"})
    with_bugs(project, *range(1, 11))
    lane = {number: project.at(project.path.parent / f"wt-finding-{number}") for number in range(1, 11)}
    lane[1].write({"README.md": "Edited\n"})
    lane[2].write({"notes.txt": "Untracked\n"})
    lane[3].write({".env": "IGNORED=1\n"})
    lane[4].commit({"fix.py": "unpushed = 1\n"})
    lane[5].write({BRIEF: "My notes\n"})
    lane[6].write({"fix.py": "amended = 1\n"})
    lane[6].git("add", "fix.py")
    lane[6].git("commit", "--amend", "--no-edit")
    lane[7].git("switch", "--detach")
    lane[7].commit({"fix.py": "detached = 1\n"})
    lane[8].commit({"fix.py": "only_the_branch_is_left = 1\n"})
    shutil.rmtree(lane[8].path)
    lane[9].write({"__pycache__/x.pyc": "litter"})
    shutil.rmtree(lane[10].path)

    assert with_bugs(project, *range(1, 11)).states["4"] == "claimed"
    assert with_bugs(project).status == "empty"
    listed = project.run("lanes", "--json").json["lanes"]
    assert {row["finding"]: row["note"][:5] for row in listed} == {str(number): "kept:" for number in range(1, 9)}
    assert not lane[9].path.exists()

    lane[1].git("restore", "README.md")
    project.git("merge", "triage/finding-4")
    assert project.run("lanes", "--reap", "--json").json["reaped"] == ["triage/finding-1", "triage/finding-4"]
    assert (lane[2].path / "notes.txt").exists()
    assert "only_the_branch" in project.git("show", "triage/finding-8:fix.py")


def test_a_path_that_is_taken_replaced_or_moved_is_left_alone_and_a_deleted_lane_is_opened_again(project):
    taken, replaced, left, deleted = (project.path.parent / f"wt-finding-{number}" for number in (1, 2, 3, 4))
    project.write({"../wt-finding-1/mine.txt": "Mine\n"})
    assert with_bugs(project, 1, 2, 3, 4).findings["1"]["lane"]["worktree"] == f"{taken}-widgets"
    shutil.rmtree(replaced)
    project.write({"../wt-finding-2/mine.txt": "Mine\n"})
    moved = project.at(shutil.move(left, project.path.parent / "my-fix"))
    project.git("worktree", "remove", "--force", deleted)
    project.git("branch", "-D", "triage/finding-4")

    assert with_bugs(project, 4).json["usage"]["lanes_opened"] == 1
    assert [sorted(path.name for path in folder.iterdir()) for folder in (taken, replaced)] == [["mine.txt"]] * 2
    assert moved.git("branch", "--show-current") == "triage/finding-3"


def test_lanes_are_cut_from_the_default_branch_under_the_configured_root(project):
    main = project.commit({".github/dawnpatrol.yml": "worktree_root: .lanes\nbranch_prefix: claude/\n"})
    project.git("switch", "--create", "feature")
    project.commit({"ci.log": pytest_log(SLUG)})
    lane = project.triage("--ci", "ci.log").only["lane"]
    assert lane["branch"].startswith("claude/finding-")
    assert project.at(lane["worktree"]).git("rev-parse", "HEAD^") == main
    assert lane["worktree"].startswith(str(project.path / ".lanes"))
    assert project.git("status", "--porcelain", "--branch") == "## feature"


def test_a_run_inside_a_lane_reads_the_main_checkout(project):
    project.commit({".github/dawnpatrol.yml": "issues: issues.json\n", "issues.json": "[]"})
    lane = project.at(with_bugs(project, 1).only["lane"]["worktree"])
    assert lane.triage().status == "unchanged"
