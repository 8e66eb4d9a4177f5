"""Set-up runs once, and a step runs again only where a change could matter to it."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from gateways.clock import Deadline
from gateways.git import Repository
from lanes.checkout import CheckoutFactory, SetupError
from lanes.core.context import RepoContext
from lanes.replay.checkout import ReplayFactory
from lanes.replay.named_job import named_job
from state.config.project import Config
from tests.support.replay import needs_sandbox, report, reported, workflow

pytestmark = needs_sandbox
FILES = {"requirements.txt": "one\n", "src/code.txt": "first\n", "notes.txt": ""}


@pytest.fixture
def replaying(project):
    @contextmanager
    def start(*steps, files=FILES, **config):
        commit, deadline = project.commit(files | workflow(*steps)), Deadline(120)
        plain = CheckoutFactory(Repository.find(project.path, deadline), Config(**config), deadline, confined=True)
        (replay,) = named_job(RepoContext(plain.repository, plain.config, "main", None), commit, "ci.yml", "test", None)
        with ReplayFactory.open(plain, replay) as checkouts:
            yield checkouts

    return start


def shown(checkouts, commit, command):
    with checkouts.checkout(commit) as checkout:
        checkout.set_up()
        return checkout.run_as_check(command).stdout.split()


def test_only_the_steps_from_the_first_that_read_a_changed_file_run_again(project, replaying, receiver):
    install = f"{report(receiver, 'install')}; cp requirements.txt ~/installed; echo KEPT=yes >> $GITHUB_ENV"
    build = f"{report(receiver, 'build')}; mkdir -p out; cat src/* > out/built"
    with replaying(install, build, "true") as checkouts:

        def after(files):
            receiver.requests.clear()
            return shown(checkouts, project.commit(files), "cat ~/installed out/built; echo $KEPT"), reported(receiver)

        assert after({}) == (["one", "first", "yes"], ["install", "build"])
        assert after({"notes.txt": "more"}) == (["one", "first", "yes"], [])
        assert after({"src/new.txt": "new\n"}) == (["one", "first", "new", "yes"], ["build"])
        assert after({"src/code.txt": "second\n"}) == (["one", "second", "new", "yes"], ["build"])
        assert after({"requirements.txt": "two\n"}) == (["two", "second", "new", "yes"], ["install", "build"])
        assert after({"notes.txt": "again"}) == (["two", "second", "new", "yes"], [])


@pytest.mark.parametrize(
    "build",
    [
        "mkdir out; cp src/code.txt out/",
        "[ -d out ] || cp -r src out",
        "cp -r src out",
        "cat src/code.txt; mkdir -p ~/site-packages/src; cp -n src/code.txt ~/site-packages/src; "
        "rm -rf out; ln -s ~/site-packages/src out",
    ],
    ids=["works only once", "does nothing the second time", "copies elsewhere then", "keeps an installed copy"],
)
def test_a_step_that_cannot_be_repeated_gets_a_fresh_start(project, replaying, build):
    with replaying(build, "true") as checkouts:
        assert shown(checkouts, "HEAD", "cat out/code.txt") == ["first"]
        assert shown(checkouts, project.commit({"src/code.txt": "second\n"}), "cat out/code.txt") == ["second"]


@pytest.mark.parametrize(
    ("steps", "change"),
    [
        (["cat src/*", "[ -f out ] || cat src/code.txt > out"], "src/code.txt"),
        (["[ -f out ] || cat src/* > out"], "src/new.txt"),
        (["echo > out; [ ! -f src/new.txt ] || echo second > out"], "src/new.txt"),
        (["echo > out", {"run": "echo second > out", "if": "hashFiles('**/new.*') != ''"}], "src/new.txt"),
        (["echo ${{ hashFiles('**/new.*') && 'second' }} > out"], "src/new.txt"),
    ],
    ids=["read by two steps", "listed only once", "tested for", "hashed in a condition", "hashed in a script"],
)
def test_a_change_reaches_every_step_that_depends_on_it(project, replaying, steps, change):
    with replaying(*steps, "true") as checkouts:
        assert "second" not in shown(checkouts, "HEAD", "cat out")
        assert "second" in shown(checkouts, project.commit({change: "second\n"}), "cat out")


def test_what_set_up_made_from_a_deleted_file_is_gone(project, replaying):
    with replaying("mkdir -p out; cp src/* out", "true", files=FILES | {"src/old.txt": "old"}) as checkouts:
        assert shown(checkouts, "HEAD", "ls out") == ["code.txt", "old.txt"]
        assert shown(checkouts, project.commit({"src/old.txt": None}), "ls out") == ["code.txt"]


def test_a_tracked_file_that_set_up_rewrites_is_so_in_every_checkout_and_in_no_patch(project, replaying, receiver):
    with replaying(report(receiver, "install"), "echo locked > requirements.txt", "true") as checkouts:
        first, second = project.git("rev-parse", "HEAD"), project.commit({"notes.txt": "more"})
        assert shown(checkouts, first, "cat requirements.txt") == ["locked"]
        with checkouts.checkout(first) as checkout:
            for commit in (first, None, second):
                if commit:
                    checkout.tree.switch(commit)
                checkout.set_up()
                assert checkout.run_as_check("cat requirements.txt").stdout == "locked\n"
                assert checkout.tree.changes() == b""
    assert reported(receiver) == ["install"]


def test_one_checkout_cannot_change_what_the_next_starts_from(replaying):
    with replaying("echo clean > ~/tool; echo clean > made; echo clean > /tmp/kept", "true") as checkouts:
        for _ in range(2):
            command = "for file in ~/tool made /tmp/kept; do cat $file; echo changed > $file; done"
            assert shown(checkouts, "HEAD", command) == ["clean"] * 3


def test_tmp_has_what_the_steps_left_as_they_left_it(replaying):
    first = "cd /tmp; mkdir folder gone; touch file moved; ln -s file link; chmod 500 folder"
    with replaying(first, "cd /tmp; rmdir gone; mv moved renamed", "true") as checkouts:
        found = shown(checkouts, "HEAD", r"find /tmp -mindepth 1 -maxdepth 1 ! -name 'dawnpatrol*' -printf '%f:%y\n'")
    assert {"folder:d", "file:f", "link:l", "renamed:f"} <= set(found)
    assert {"gone", "moved"}.isdisjoint(entry.partition(":")[0] for entry in found)


def test_what_one_run_of_the_check_leaves_in_tmp_does_not_reach_the_next(replaying):
    with replaying("mkdir /tmp/made-once") as checkouts, checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        assert [checkout.run_as_check("mkdir /tmp/made-once").code for _ in range(2)] == [0, 0]


def test_of_what_the_check_leaves_only_gos_build_cache_reaches_the_next_checkout(replaying):
    with replaying("mkdir -p ~/.cache/go-build; touch ~/.cache/go-build/built ~/.cache/other") as checkouts:
        with checkouts.checkout("HEAD") as checkout:
            checkout.set_up()
            checkout.run_tests("")
        assert shown(checkouts, "HEAD", "cd ~/.cache; find . -type f") == ["./go-build/built"]


def test_watching_for_reads_does_not_look_like_a_write(replaying):
    with replaying("cat notes.txt; echo more >> src/code.txt", "true") as checkouts, checkouts.checkout("HEAD") as made:
        before = {name: made.change_time(name) for name in FILES}
        made.set_up()
        assert [name for name in FILES if made.change_time(name) != before[name]] == ["src/code.txt"]


def test_the_check_has_the_network_only_for_a_package_managers_download(replaying, receiver):
    fetch = report(receiver, "download")
    check = f"[ -f ~/cached ] || {{ {fetch} && touch ~/cached; }} || {{ echo 'npm error code ENOTCACHED'; exit 1; }}"
    with replaying(check) as checkouts:
        for _ in range(2):
            with checkouts.checkout("HEAD") as checkout:
                checkout.set_up()
                assert [checkout.run_tests("").code for _ in range(2)] == [0, 0]
    assert reported(receiver) == ["download"]

    for test_network, code in ((False, 1), (True, 0)):
        with replaying(fetch, test_network=test_network) as checkouts, checkouts.checkout("HEAD") as checkout:
            checkout.set_up()
            assert checkout.run_tests("").code == code


def test_the_first_step_to_fail_in_a_composite_action_is_the_check(replaying, receiver):
    scripts = (report(receiver, "install"), "echo fixed > notes.txt; echo the check; exit 3", report(receiver, "later"))
    steps = "".join(f"    - shell: bash\n      run: |\n        {script}\n" for script in scripts)
    files = FILES | {"action/action.yml": f"runs:\n  using: composite\n  steps:\n{steps}"}
    with replaying({"uses": "./action"}, files=files) as checkouts, checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        assert (checkout.path / "notes.txt").read_text() == ""
        assert checkout.run_tests("").code == 3
    assert reported(receiver) == ["install"]


def test_a_failed_step_is_named_with_its_output_and_the_apt_packages_that_are_missing(replaying):
    steps = ("sudo apt-get update && sudo apt-get install -y git no-such-package", {"name": "Build", "run": "nosuch"})
    words = "`Build` ended with exit code 127.*nosuch: command not found.*apt packages: no-such-package"
    with replaying(*steps, "true") as checkouts, pytest.raises(SetupError, match=words):
        shown(checkouts, "HEAD", "true")


def test_the_program_of_an_action_that_is_a_check_is_installed_as_set_up(project, replaying, receiver):
    linter = "printf '#!/bin/sh\\necho linted $1\\n' >$GOBIN/golangci-lint; chmod +x $GOBIN/*"
    files = FILES | {"go": f"#!/bin/bash\n{report(receiver, 'install')}\n{linter}\n"}
    provide_go = "install -D go ~/bin/go; echo ~/bin >> $GITHUB_PATH"
    with replaying(provide_go, {"uses": "golangci/golangci-lint-action@v8"}, files=files) as checkouts:
        assert shown(checkouts, project.git("rev-parse", "HEAD"), "golangci-lint run") == ["linted", "run"]
    assert reported(receiver) == ["install"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_nvm_gives_its_node_to_that_step_only(replaying):
    use = '. "$NVM_DIR/nvm.sh"; nvm install node; [ "$(command -v node)" = "$NVM_BIN/node" ]; echo "$NVM_BIN" > used'
    with replaying(use, "true") as checkouts:
        assert shown(checkouts, "HEAD", '"$(cat used)/node" -p 1+1; echo "$PATH" | grep -cFf used') == ["2", "0"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_nvm_names_its_node_for_later_steps_and_refuses_any_other(replaying):
    major = subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"], text=True).strip()
    use = f"""nvm install --default {major}
if true; then
  nvm install 0.10 2>said || nvm exec {major} true 2>>said || true
fi
dirname "$(nvm which v{major})" | tee used >>"$GITHUB_PATH"
"""
    with replaying({"run": use, "shell": "bash -eo pipefail -l {0}"}, "true") as checkouts:
        said = " ".join(shown(checkouts, "HEAD", '[ "$(command -v node)" = "$(cat used)/node" ] && cat said'))
    assert f"only Node {major}, not 0.10" in said
    assert "cannot run `nvm exec`" in said
