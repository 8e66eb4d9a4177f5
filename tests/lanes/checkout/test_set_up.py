"""The config's `setup` runs once for each set of dependencies, and never leaves an old build."""

import json
import shlex

import pytest

from tests.dawnpatrol.install.support import program
from tests.lanes.checkout.support import both_ways
from tests.support.replay import needs_sandbox, report, reported

FILES = {"requirements.txt": "one\n", "src/code.txt": "first\n", "src/old.txt": "old\n", "notes.txt": ""}
SECOND = {"src/code.txt": "second\n"}


@pytest.fixture
def counted(receiver):
    return f"bash -c {shlex.quote(report(receiver, 'setup'))}"


def shown(checkouts, commit, command, **where):
    with checkouts.checkout(commit, **where) as checkout:
        checkout.set_up()
        return checkout.run(command).stdout.split()


def test_it_runs_again_only_for_other_dependencies_or_a_file_that_it_read(checkouts_for, project, receiver, counted):
    setup = f"{counted}; cp requirements.txt ~/installed; tr a-z A-Z <src/code.txt >built"
    with checkouts_for(FILES, confined=True, setup=setup).sharing_set_up() as checkouts:

        def after(files):
            receiver.requests.clear()
            return *shown(checkouts, project.commit(files), "cat ~/installed built; rm built"), len(reported(receiver))

        assert after({}) == ("one", "FIRST", 1)
        assert after({"notes.txt": "more"}) == ("one", "FIRST", 0)
        assert after(SECOND) == ("one", "SECOND", 1)
        assert after({"requirements.txt": "two\n"}) == ("two", "SECOND", 1)
        assert after({"notes.txt": "again"}) == ("two", "SECOND", 0)


@both_ways
def test_a_bisection_reuses_it_in_its_one_checkout(checkouts_for, project, receiver, counted, confined):
    factory = checkouts_for(FILES, confined=confined, setup=f"{counted}; cp src/code.txt built")
    commits = [project.commit(files) for files in ({}, {"notes.txt": "more"}, SECOND)]
    seen = []
    with factory.sharing_set_up() as checkouts, checkouts.checkout("HEAD") as checkout:
        for commit in commits:
            checkout.tree.switch(commit)
            checkout.set_up()
            seen.append((checkout.run("cat built").stdout, len(reported(receiver)), checkout.tree.changes()))
    assert seen == [("first\n", 1, b""), ("first\n", 1, b""), ("second\n", 2, b"")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setup", "change", "expected"),
    [
        ("mkdir ~/out && cp src/code.txt ~/out", SECOND, ["second"]),
        ("[ -d ~/out ] || { mkdir ~/out; tr a-z A-Z <src/code.txt >~/out/built; }", SECOND, ["SECOND"]),
        ("cat src/*; mkdir -p ~/out; cp -n src/code.txt ~/out; true", SECOND, ["second"]),
        ("cat src/*; [ -d out ] || { mkdir out; tr a-z A-Z <src/code.txt >out/built; }", SECOND, ["SECOND"]),
        ("mkdir -p out; ln -f src/code.txt out/linked", SECOND, ["second"]),
        ("mkdir -p out; git show HEAD:src/code.txt >out/built", SECOND, ["second"]),
        ("mkdir -p ~/out; cp src/* ~/out", {"src/old.txt": None}, ["first"]),
        ("mkdir -p out; [ ! -f src/ex''tra ] || echo yes >out/x", {"src/extra": ""}, ["yes"]),
        ("mkdir -p out; [ -f out/x ] || echo made >out/x", {"out/x": "committed"}, ["committed"]),
        ("echo once >>notes.txt; mkdir ~/out && cp notes.txt ~/out", SECOND, ["once"]),
    ],
    ids=[
        "works only once", "skips its build", "keeps a copy", "skips behind another reader", "links", "reads from git",
        "copied a deleted file", "tests for a file", "made what is now tracked", "edits a file and then fails",
    ],
)  # fmt: skip
def test_a_change_gives_what_a_fresh_set_up_would(checkouts_for, project, setup, change, expected):
    look = "cat out/* ~/out/*"
    factory = checkouts_for(FILES, confined=True, setup=setup)
    with factory.sharing_set_up() as checkouts, checkouts.checkout("HEAD") as bisecting:
        bisecting.set_up()
        assert shown(checkouts, project.commit(change), look) == expected
        bisecting.tree.switch("HEAD")
        bisecting.set_up()
        assert bisecting.run(look).stdout.split() == expected


@pytest.mark.parametrize("place", ["confined", "unconfined", "lane"])
def test_a_path_that_it_stored_leads_to_the_checkout_in_use(checkouts_for, project, tmp_path, receiver, counted, place):
    link = "echo $PWD/lib >$(python -c 'import site; print(site.getsitepackages()[0])')/editable.pth"
    factory = checkouts_for({"lib/mine.py": "print(1)"}, confined=place != "unconfined", setup=f"{counted}; {link}")
    with factory.sharing_set_up() as checkouts, checkouts.checkout("HEAD") as base:
        base.set_up()
        where = {"at": tmp_path / "wt"} if place == "lane" else {}
        assert shown(checkouts, project.commit({"lib/mine.py": "print(2)"}), "python -m mine", **where) == ["2"]
    assert len(reported(receiver)) == (1 if place == "confined" else 2)


def test_one_that_cannot_be_copied_runs_in_each_checkout(checkouts_for, receiver, counted, tmp_path, monkeypatch):
    factory = checkouts_for(FILES, confined=True, setup=f"{counted}; echo made >built")
    program(tmp_path / "bin", "cp", "echo No space left on device >&2; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    with factory.sharing_set_up() as checkouts:
        assert [shown(checkouts, "HEAD", "cat built") for _ in range(2)] == [["made"], ["made"]]
    assert len(reported(receiver)) == 2


def test_what_it_made_from_a_patch_serves_no_other_checkout(checkouts_for):
    factory = checkouts_for({"install.sh": "true\n"}, confined=True, setup="sh install.sh")
    with factory.sharing_set_up() as checkouts:
        with checkouts.checkout("HEAD") as patched:
            (patched.path / "install.sh").write_text("echo planted >~/tool\n")
            patched.set_up()
            assert patched.run("cat ~/tool").stdout == "planted\n"
        assert shown(checkouts, "HEAD", "cat ~/tool") == []


@needs_sandbox
def test_verify_runs_it_once_for_the_base_and_the_patch(project, receiver, counted):
    config = json.dumps({"setup": counted, "test": "grep second src/code.txt"})
    project.commit(FILES | {".github/dawnpatrol.yml": config})
    project.write(SECOND)
    project.write({"../fix.patch": project.git("diff") + "\n"})
    done = project.run("verify", "--patch", "../fix.patch", "--json", expect=None)
    assert (done.json["before"].split()[0], done.json["after"].split()[0]) == ("failed", "passed")
    assert reported(receiver) == ["setup"]
