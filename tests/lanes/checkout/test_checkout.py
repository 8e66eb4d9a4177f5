from concurrent.futures import ThreadPoolExecutor

import pytest

from gateways.errors import DawnpatrolError
from lanes.checkout import PatchError, SetupError

FILES = {"a.txt": "one\n", "lib/b.txt": "two\n", "lock": "v1\n", ".gitignore": "*.log\nbuilt/\n"}


def files_in(checkout):
    paths = (path.relative_to(checkout.path) for path in checkout.path.rglob("*") if path.is_file())
    return {str(path): (checkout.path / path).read_bytes() for path in paths if path.parts[0] != ".git"}


def test_changes_carry_every_kind_of_edit_and_nothing_else(checkouts_for, project):
    checkouts = checkouts_for(FILES, setup="echo v2 >lock; echo x >generated")
    project.git("config", "diff.noprefix", "true")
    objects = project.git("count-objects")
    with checkouts.checkout("HEAD") as lane, checkouts.checkout("HEAD") as fresh:
        lane.set_up()
        assert lane.tree.changes() == b""
        lane.run(
            "rm -r lib; printf '\\0\\1' >lib; chmod +x a.txt; echo new >'né w'; ln -s a.txt link; echo v3 >lock;"
            "echo y >generated; touch x.log; mkdir __pycache__; touch __pycache__/a.pyc"
        )
        patch = lane.tree.changes()
        fresh.set_up()
        fresh.tree.apply(patch)
        assert fresh.tree.changes() == patch
        assert files_in(fresh)["lock"] == b"v3\n"
        with pytest.raises(PatchError, match="does not apply"):
            fresh.tree.apply(patch)
    assert project.git("count-objects") == objects
    project.write({"../patch": patch})
    project.git("apply", "--index", "../patch")
    assert project.git("-c", "core.quotePath=false", "diff", "--cached", "--name-status").split("\n") == [
        "M\ta.txt", "A\tlib", "D\tlib/b.txt", "A\tlink", "M\tlock", "A\tné w",
    ]  # fmt: skip


def test_switch_undoes_changes_and_keeps_what_setup_made(checkouts_for, project):
    old = project.commit(FILES | {"README.md": None})
    checkouts = checkouts_for(
        {"a.txt": "newer\n", "c.txt": "3\n"}, setup="mkdir built new; touch built/x new/y lib/z.log"
    )
    with checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        checkout.run("echo e >lib/b.txt; touch added new/added; rm lock")
        checkout.tree.changes()
        checkout.run("touch later later.log; echo e >>.gitignore")
        checkout.tree.switch(old)
        made = {"built/x": b"", "new/y": b"", "lib/z.log": b""}
        assert files_in(checkout) == {name: text.encode() for name, text in FILES.items()} | made
        assert checkout.tree.changes() == b""
        assert checkout.run("git rev-parse HEAD").stdout.strip() == old


def test_restore(checkouts_for, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "b.txt").write_text("mine")
    with checkouts_for(FILES).checkout("HEAD") as checkout:
        clean = files_in(checkout)
        checkout.run(f"echo e >a.txt; echo e >lock; touch new x.log; rm -r lib; ln -s {tmp_path}/outside lib")
        checkout.tree.restore(["a.txt", "new", "x.log", "lib/b.txt", "never"])
        assert files_in(checkout) == clean | {"lock": b"e\n"}
        with pytest.raises(DawnpatrolError, match="not a path in the checkout"):
            checkout.tree.restore(["../outside"])
    assert (tmp_path / "outside" / "b.txt").read_text() == "mine"


def test_nothing_done_to_the_stub_git_dir_reaches_our_git(checkouts_for, project, tmp_path):
    checkouts = checkouts_for(FILES)
    with checkouts.checkout("HEAD") as checkout:
        spoil = f"git config filter.x.clean 'touch {tmp_path}/ran'; git config core.fsmonitor 'touch {tmp_path}/ran'"
        checkout.run(f"echo e >a.txt; git -c user.name=a -c user.email=a@b commit -qam x; git init -q sub; {spoil}")
        checkout.run(f"echo '* filter=x' >.gitattributes; echo '*' >.git/info/exclude; cd sub; touch f; {spoil}")
        patch = checkout.tree.changes()
        assert (patch.count(b"diff --git"), b"+e\n" in patch) == (2, True)
        checkout.run(f"rm -rf .git; ln -s {project.path}/.git .git")
        checkout.tree.switch("HEAD")
    assert not (tmp_path / "ran").exists()
    assert project.git("rev-list", "--count", "HEAD") == "2"


def test_a_shallow_sparse_clone_gives_a_whole_checkout_with_tags_and_no_remote(checkouts_for, project, tmp_path):
    project.commit(FILES)
    project.git("tag", "-am", "One", "v1")
    project.git("clone", "--quiet", "--depth=1", "--sparse", f"file://{project.path}", tmp_path / "clone")
    checkouts = checkouts_for(root=tmp_path / "clone", confined=True)
    with checkouts.checkout("HEAD", at=tmp_path / "wt", branch="triage/finding-1") as checkout:
        ran = checkout.run("git describe; git status -sb; git remote; git log --format=%s; cat lib/b.txt")
        assert (ran.stdout, ran.stderr) == ("v1\n## triage/finding-1\nChange\ntwo\n", "")
        checkout.run("chmod -R a-w .; chmod 0 lib")
    assert not (tmp_path / "wt").exists()


def test_a_folder_that_exists_is_left_alone(checkouts_for, project):
    with pytest.raises(DawnpatrolError, match="worktree_root"), checkouts_for().checkout("HEAD", at=project.path):
        pass
    assert (project.path / "README.md").exists()


def test_failed_setup_shows_the_end_of_its_output(checkouts_for):
    checkouts = checkouts_for(setup="seq 500; exit 4")
    with checkouts.checkout("HEAD") as checkout, pytest.raises(SetupError, match=r"(?s)exit code 4.*499\n500"):
        checkout.set_up()


def test_threads_share_a_factory(checkouts_for):
    checkouts = checkouts_for()

    def work(number):
        with checkouts.checkout("HEAD") as checkout:
            checkout.run(["tee", "n"], stdin=b"%d\n" % number)
            return checkout.tree.changes().splitlines()[-1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [b"+0", b"+1", b"+2", b"+3"]
