"""Each of examples/ is copied into a scratch project, as its README says, and run for real."""

import json
import shutil
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from state.config.catalog import load_catalog
from state.config.cron import Cron
from state.config.project import Config
from tests.lanes.agents import conftest as agents
from tests.support.fake_model import Say
from tests.support.project import CHECKOUT, Project
from tests.support.routines import output_of

model, agent_env = agents.model, agents.agent_env
slow = pytest.mark.slow
EXAMPLES = CHECKOUT / "examples"


def install(project, *names):
    folder = project.path / ".github/routines"
    shutil.copytree(EXAMPLES / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    for name in names:
        shutil.copy(EXAMPLES / f"{name}.md", folder)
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
    assert (catalog.broken, len(catalog.routines)) == ({}, 7)
    readme = (EXAMPLES / "README.md").read_text()
    assert [name for name in catalog.routines if f"{name}.md" not in readme] == ["triage"]


def test_the_digest_tells_each_commit_and_tag_once(tmp_path, env):
    long_ago = {f"GIT_{who}_DATE": "2020-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")}
    project = Project.create(tmp_path / "old", env | long_ago, {"README.md": ""})
    install(project, "digest")
    project.git("tag", "v0.9")
    project.env = env
    commit = project.commit({}, 'Serve กาแฟ "hot"\n\nA body.')
    project.git("tag", "v1.0")

    assert output_of(run(project, "digest")) == f'Tagged v1.0\n\nmaintainer:\n- Serve กาแฟ "hot" ({commit[:10]})\n'
    assert run(project, "digest")["status"] == "silent"


@slow
def test_the_digest_outlasts_a_shallow_clone_and_a_rewritten_history(project, tmp_path):
    install(project, "digest")
    project.commit({}, "Second")
    project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), tmp_path / "clone")
    clone = project.at(tmp_path / "clone")
    assert output_of(run(clone, "digest")).count("\n- ") == 3

    clone.commit({}, "Draft")
    run(clone, "digest")
    clone.git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Reworded")
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "--quiet", "--prune=now")
    told = output_of(run(clone, "digest"))
    assert (told.count("\n- "), "Reworded" in told) == (1, True)


@slow
def test_the_agents_digest_is_given_the_commits_and_is_not_asked_without_any(project, agent_env, model):
    install(project, "digest-by-agent")
    project.commit({}, "Rename the --fast flag")
    model.play(Say("The flag has a new name."))

    assert output_of(run(project, "digest-by-agent", env=agent_env)).strip() == "The flag has a new name."
    asked = len(model.requests)
    assert "Rename the --fast flag" in str(model.requests)
    assert (run(project, "digest-by-agent", env=agent_env)["status"], len(model.requests)) == ("skipped", asked)


@slow
@pytest.mark.skipif(not shutil.which("npm"), reason="Needs npm")
def test_the_dependency_report_tells_each_release_once_and_an_outage_is_not_quiet(project, index):
    install(project, "dependencies")
    assert run(project, "dependencies")["status"] == "silent"
    pins = "Made_Up[x]==1.9.0 \\\n  --hash=sha256:0\n# note\n-r more.txt\nlevel==2.0 ; python_version>'3'\nfree==1.*\n"
    lock = '[[package]]\nname = "locked"\nversion = "0.3.1"\nsource = {registry = "x"}\n'
    files = {
        "requirements.txt": pins.replace("\n", "\r\n").encode("utf-16"),
        "pyproject.toml": '[project]\ndependencies = ["locked>=0.1"]\n',
        "uv.lock": lock,
        "package.json": json.dumps({"dependencies": {"padder": "^1.0.0", "ours": "file:../ours"}}),
        "package-lock.json": json.dumps({"packages": {"node_modules/padder": {"version": "1.2.0"}}}),
    }
    project.commit(files)
    assert run(project, "dependencies", expect=1)["status"] == "failed"

    index |= {"made-up": ["1.9.0", "1.10.0", "2.0rc1"], "level": ["2.0.0"], "locked": ["0.4.0"], "padder": ["2.0.0"]}
    assert output_of(run(project, "dependencies")) == (
        "New major versions:\n- locked (python): 0.3.1 -> 0.4.0\n- padder (npm): 1.2.0 -> 2.0.0\n\n"
        "Other new releases:\n- made-up (python): 1.9.0 -> 1.10.0\n"
    )
    assert run(project, "dependencies")["status"] == "silent"
    del index["level"]
    assert output_of(run(project, "dependencies")) == "Could not be checked:\n- level (python): 2.0\n"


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
