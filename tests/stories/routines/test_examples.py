"""Each of examples/ is copied into a scratch project, as `init --routine` does, and run for real."""

import json
import shutil
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from dawnpatrol.install.example_routines import EXAMPLES, copy_example
from gateways.errors import UsageError
from state.config.catalog import load_catalog
from state.config.cron import Cron
from state.config.project import Config
from tests.lanes.agents import conftest as agents
from tests.support.fake_model import Say
from tests.support.routines import output_of

model, agent_env = agents.model, agents.agent_env
slow = pytest.mark.slow


def install(project, *names):
    for name in names:
        copy_example(name, project.path)
    project.commit({}, "chore: add routines")


def run(project, name, **options):
    return project.run("run", name, "--json", **options).json


@pytest.fixture
def index(project):
    """A package index for pip and npm, on loopback. It has what the test puts in the dictionary."""
    releases = {}

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, name = self.path.strip("/").split("/")
            versions = releases.get(name, [])
            if kind == "npm":
                listed = {version: {"name": name, "version": version} for version in versions}
                body = json.dumps({"name": name, "versions": listed, "dist-tags": {"latest": (versions or [""])[-1]}})
            else:
                files = [f"{name.replace('-', '_')}-{version}-py3-none-any.whl" for version in versions]
                body = "<!DOCTYPE html>" + "".join(f'<a href="{file}">{file}</a>' for file in files)
            self.send_response(200 if versions else 404)
            self.send_header("Content-Type", "application/json" if kind == "npm" else "text/html")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        pip = f"[global]\nindex-url = {url}/simple\nextra-index-url = {url}/simple\nfind-links =\n"
        project.at(project.env["HOME"]).write({".config/pip/pip.conf": pip, ".npmrc": f"registry={url}/npm/\n"})
        yield releases
        server.shutdown()


def test_the_whole_folder_loads_and_its_readme_names_each_routine(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / ".github/routines")
    catalog = load_catalog(tmp_path, Config())
    assert (catalog.broken, len(catalog.routines)) == ({}, 8)
    readme = (EXAMPLES / "README.md").read_text()
    assert [name for name in catalog.routines if f"{name}.md" not in readme] == ["triage"]


def test_an_example_comes_with_what_it_needs_and_replaces_nothing(tmp_path):
    folder = tmp_path / ".github/routines"
    copy_example("notes-send", tmp_path)
    copied = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert copied == {"notes-send.md", "notes-draft.md", "scripts/notes.py", "scripts/git_news.py"}
    (folder / "notes-send.md").write_text("Mine")
    again = copy_example("notes-send", tmp_path)
    assert (again.written, again.kept) == ([], [".github/routines/notes-send.md"])
    with pytest.raises(UsageError, match="Choose one of: dependency-update, digest"):
        copy_example("../README", tmp_path)


@slow
@pytest.mark.parametrize("name", ["digest", "dependency-update", "docs-check"])
def test_an_examples_cases_pass(project, name):
    install(project, name)
    cases = project.run("eval", name, "--repeat", "1", "--json").json["cases"]
    assert [case["result"] for case in cases] == ["passed", "passed"]


@slow
def test_init_copies_the_digest_into_the_workflow_and_it_tells_each_thing_once(hosted):
    written = hosted.maintainer.run("init", "--yes", "--source", ".", "--routine", "digest", "--json").json["written"]
    assert {".github/routines/digest.md", ".github/workflows/dawnpatrol-routines.yml"} <= set(written)
    commit = hosted.push(message='Serve กาแฟ "hot"\n\nA body.')
    hosted.hub.add_issue("Too bitter", author="visitor")
    clone = hosted.clone()

    told = output_of(run(clone, "digest"))
    assert told.startswith("Open issues, new or changed:\n- #1 Too bitter (visitor, from outside)\n\nCommits:\n")
    assert told.endswith(f'- {commit[:10]} Serve กาแฟ "hot" (maintainer)\n')
    assert run(clone, "digest")["status"] == "silent"


def test_the_source_of_commits_outlasts_a_shallow_clone_and_a_rewritten_history(project, tmp_path):
    project.commit({}, "Second")
    project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), tmp_path / "clone")
    clone = project.at(tmp_path / "clone")

    def news():
        reply = clone.shell(f"python3 {EXAMPLES}/scripts/git_news.py").json
        clone.env["CHECKPOINT"] = json.dumps(reply["checkpoint"])
        return [item["subject"] for item in reply["items"]]

    assert len(news()) == 2
    clone.commit({}, "Draft")
    assert news() == ["Draft"]
    clone.git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Reworded")
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "--quiet", "--prune=now")
    assert news()[-1] == "Reworded"


@slow
def test_the_agents_digest_is_given_the_commits_and_is_not_asked_without_any(hosted, agent_env, model):
    install(hosted.maintainer, "digest-by-agent")
    hosted.push(message="Rename the --fast flag")
    model.play(Say("The flag has a new name."))
    clone = hosted.clone()

    assert output_of(run(clone, "digest-by-agent", env=agent_env)).strip() == "The flag has a new name."
    asked = len(model.requests)
    assert "Rename the --fast flag" in str(model.requests)
    assert (run(clone, "digest-by-agent", env=agent_env)["status"], len(model.requests)) == ("skipped", asked)


@slow
@pytest.mark.skipif(not shutil.which("npm"), reason="Needs npm")
def test_the_dependency_update_ends_in_a_draft_and_an_outage_is_not_quiet(hosted, index):
    install(hosted.maintainer, "dependency-update")
    pins = "Made_Up[x]==1.9.0\r\n# note\r\n-r more.txt\r\nlevel==2.0 ; python_version>'3'\r\nfree==1.*\r\n"
    lock = '[[package]]\nname = "locked"\nversion = "0.3.1"\nsource = {registry = "x"}\n'
    files = {
        "requirements.txt": pins,
        "requirements-wide.txt": "wide==1.0\r\n".encode("utf-16"),
        "pyproject.toml": '[project]\ndependencies = ["locked>=0.1"]\n',
        "uv.lock": lock,
        "package.json": json.dumps({"dependencies": {"padder": "1.2.0", "ours": "file:../ours"}}),
        ".github/dawnpatrol.yml": "setup: 'true'\ntest: grep -q level requirements.txt\n",
    }
    hosted.push(files)
    clone = hosted.clone()
    outage = clone.shell("python3 .github/routines/scripts/outdated.py npm")
    assert (outage.code, "answered for no package" in outage.stderr) == (1, True)

    index |= {"made-up": ["1.9.0", "1.10.0", "2.0rc1"], "locked": ["0.4.0"], "padder": ["1.3.0"], "wide": ["1.1"]}
    assert output_of(run(clone, "dependency-update")) == (
        "Update 2 dependencies\n\n- made-up from 1.9.0 to 1.10.0\n- padder from 1.2.0 to 1.3.0\n\nLeft as they are:\n"
        "- level 2.0: it could not be checked\n- locked 0.3.1: 0.4.0 is a new major version\n"
        "- wide 1.0: a range, hashes or the file's encoding keep it from 1.1\n"
    )
    assert hosted.pull.draft and "Update 2 dependencies" in hosted.pull.title
    proposed = hosted.hub.repo.blob(f"{hosted.pull.head_sha}:requirements.txt")
    assert proposed == pins.replace("1.9.0", "1.10.0").encode()


def test_the_docs_check_follows_a_rename_and_leaves_what_it_cannot_know(project):
    links = "[a](old.md#set-up) [b](#version-12) [c](../../issues) [d](https://example.com/x.md)\n[e]: old.md\n"
    project.commit({"README.md": f"# Version 1.3\n{links}```\n[f](old.md)\n```\n", "old.md": "Set-up\n======\n"})
    project.commit({"old.md": None, "docs/new name.md": "Set-up\n======\n"})
    script = f"python3 {EXAMPLES}/scripts/links.py"
    items = project.shell(f"{script} find").json
    assert [item["link"] for item in items] == ["old.md#set-up", "#version-12", "old.md"]

    told = project.shell(f"echo '{json.dumps({'items': items})}' | {script} mend").stdout
    assert told.startswith("Mend 2 broken links") and told.endswith("- README.md: #version-12\n")
    assert (project.path / "README.md").read_text().count("docs/new%20name.md") == 2


@slow
def test_the_flaky_report_names_only_tests_that_come_and_go(project):
    install(project, "flaky-tests")
    assert "Check the test command" in " ".join(run(project, "flaky-tests", expect=1)["errors"])
    project.commit({"test_steady.py": "def test_fine(): pass\ndef test_broken(): assert False\n"})
    assert run(project, "flaky-tests")["status"] == "silent"

    moody = "def test_moody():\n    f = open('turns', 'a')\n    f.write('x')\n    assert f.tell() % 2, 'even'\n"
    project.commit({"test_moody.py": moody})
    title, line = output_of(run(project, "flaky-tests")).splitlines()
    assert title == "Flaky tests:"
    assert line.startswith("- test_moody.py::test_moody failed 2 of 5 runs") and "even" in line


@slow
def test_release_notes_pass_two_gates_before_they_are_sent(project, routines):
    install(project, "notes-draft", "notes-send")
    fix = project.commit({}, "Fix the crash on start")
    project.env["ANNOUNCE_URL"] = routines.receiver.url
    friday = Cron("0 9 * * 5").next_after(datetime.now(UTC))

    def tick(**later):
        return {run["routine"]: run for run in routines.do("tick", at=friday + timedelta(**later))["runs"]}

    first = tick(minutes=0)
    assert {name: run["status"] for name, run in first.items()} == {"notes-draft": "awaiting-approval"}
    draft = Path(first["notes-draft"]["output"])
    assert f"## Fixed\n- Fix the crash on start ({fix[:10]})" in draft.read_text() and "chore" not in draft.read_text()
    draft.write_text(draft.read_text().replace("Fix the crash on start", "It starts again"))
    routines.do("approve", "notes-draft", at=friday + timedelta(hours=1))

    assert (tick(hours=2)["notes-send"]["status"], routines.sent) == ("awaiting-approval", [])
    routines.do("approve", "notes-send", at=friday + timedelta(hours=3))
    assert routines.sent == []
    tick(hours=4)
    (text,) = routines.texts
    assert text.startswith("Here is what is new") and "It starts again" in text

    assert [run["status"] for run in tick(days=7).values()] == ["silent", "skipped"]
    assert len(routines.sent) == 1


@slow
def test_release_notes_that_cite_no_real_commit_fail_the_check(project):
    install(project, "notes-draft", "notes-send")
    draft = Path(run(project, "notes-draft")["output"])
    draft.write_text(draft.read_text() + "- Add time travel (abcdef0123)\n")
    project.run("approve", "notes-draft")

    failed = run(project, "notes-send", expect=1)
    assert (failed["status"], "time travel" in " ".join(failed["errors"])) == ("failed", True)
