import subprocess

import pytest

from gateways.clock import Deadline
from gateways.git import Git
from lanes.verifier.inspection import BadPatchError, forbidden, read_patch
from state.config.project import Config
from tests.support.project import Project, clean_environment

BEFORE = {"src/a.py": "one\n\ntwo é\n", "dos.txt": "x\r\ny\r\n", "gone.txt": "bye\n"}
AFTER = {"src/a.py": "one\n\nthree é\n", "dos.txt": "x\r\nz\r\n", "gone.txt": None, "src/new file.py": "new"}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("patches")
    project = Project.create(root / "repo", clean_environment(root), BEFORE)
    project.commit(AFTER)
    project.git("config", "diff.mnemonicPrefix", "true")
    return project


def output(repo, *command):
    return subprocess.run(command, cwd=repo.path, env=repo.env, capture_output=True).stdout


def read(repo, patch, folder="."):
    return read_patch(Git(repo.path / folder, Deadline(60)), "HEAD~", patch)


def windows(patch):
    return patch.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("command", "save"),
    [
        ("diff HEAD~ HEAD", bytes),
        ("diff --no-prefix HEAD~ HEAD", bytes),
        ("format-patch -1 --stdout", bytes),
        ("diff HEAD~ HEAD", windows),
        ("diff HEAD~ HEAD", lambda patch: patch.replace(b"\n", b"\r\n")),
        ("diff HEAD~ HEAD", lambda patch: b"\xef\xbb\xbf" + patch.rstrip()),
        ("diff HEAD~ HEAD", lambda patch: patch.replace(b"\n \n", b"\n\n")),
        ("diff HEAD~ HEAD", lambda patch: windows(patch).decode().encode("utf-16")),
        ("diff HEAD~ HEAD", lambda patch: patch.decode().encode("utf-32")),
    ],
)
def test_every_spelling_gives_the_same_tree_and_patch(repo, command, save):
    result = read(repo, save(output(repo, "git", *command.split())))
    assert result.tree == repo.git("rev-parse", "HEAD^{tree}")
    assert result.patch == output(repo, "git", "diff", "--binary", "--full-index", "--no-renames", "HEAD~", "HEAD")


def test_changes_come_from_the_trees_and_the_checkout_is_untouched(repo):
    index = (repo.path / ".git/index").read_bytes()
    result = read(repo, output(repo, "git", "diff", "HEAD~", "HEAD"), folder="src")
    assert {change.path: change.new and change.new.decode() for change in result.changes} == AFTER
    assert {path: result.base.read(path).decode() for path in result.base.paths} == BEFORE
    assert (repo.path / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("old", "new"),
    [("src/a.py.orig", "src/a.py"), ("old/src/a.py", "new/src/a.py"), ("./src/a.py", "./src/a.py")],
)
def test_plain_diff(repo, old, new):
    patch = f"--- {old}\t2026-01-01 10:00:00\n+++ {new}\t2026-01-01 10:00:01\n@@ -1,2 +1,2 @@\n-one\n+1\n \n"
    (change,) = read(repo, patch.encode()).changes
    assert (change.path, change.new_text, change.added) == ("src/a.py", "1\n\ntwo é\n", {1})


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_bytes_that_are_not_utf_8_are_kept(repo, mark):
    (change,) = read(repo, mark + b"--- /dev/null\n+++ b/old.txt\n@@ -0,0 +1 @@\n+caf\xe9 \x81\n").changes
    assert change.new == b"caf\xe9 \x81\n"


def test_a_new_file_without_a_prefix_keeps_its_folder(repo):
    (change,) = read(repo, b"--- /dev/null\n+++ src/b.py\n@@ -0,0 +1 @@\n+b\n").changes
    assert change.path == "src/b.py"


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (b" \n", "is empty"),
        (b"Here is my fix.\n", "no unified diff"),
        (b"--- a/gone.txt\n+++ b/gone.txt\n@@ -1 +1 @@\n-other\n+text\n", "does not apply.*gone.txt"),
        (b"--- a/gone.txt\n+++ b/gone.txt\n@@ -1 +1 @@\n-bye\n+bye\n", "changes nothing"),
        (b"--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n", "outside the tree"),
        (b"--- /dev/null\n+++ /x/y\n@@ -0,0 +1 @@\n+x\n", "outside the tree"),
        (b"--- /dev/null\n+++ b/.GIT/config\n@@ -0,0 +1 @@\n+x\n", "outside the tree"),
    ],
)
def test_a_bad_patch_names_cause_and_remedy(repo, patch, cause):
    with pytest.raises(BadPatchError, match=f"{cause}.*git diff"):
        read(repo, patch)


def test_a_submodule_pointer_is_rejected(repo):
    patch = "diff --git a/lib b/lib\nnew file mode 160000\n--- /dev/null\n+++ b/lib\n@@ -0,0 +1 @@\n"
    result = read(repo, f"{patch}+Subproject commit {'1' * 40}\n".encode())
    assert [check.name for check in forbidden(result, Config())] == ["submodule"]
