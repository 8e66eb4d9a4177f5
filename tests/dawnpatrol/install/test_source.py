"""Where the workflow installs dawnpatrol from."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dawnpatrol.install.source import normalized
from gateways.errors import UsageError
from tests.dawnpatrol.install.support import COMMIT, SOURCE, init, installed_as, text_of, yaml_of
from tests.support.project import Project

URL = "https://git.example/tools/dawnpatrol"


def installed(project):
    env = yaml_of(project)["env"]
    return env["DAWNPATROL_SOURCE"], env["DAWNPATROL_COMMIT"]


@pytest.fixture
def upstream(tmp_path, env):
    return Project.create(tmp_path / "upstream", env, {"README.md": ""})


@pytest.fixture
def served(upstream):
    """Variables for a proxy on loopback that answers for any host with `upstream`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self._answer("advertisement", ["--advertise-refs"], b"")

        def do_POST(self):
            self._answer("result", [], self.rfile.read(int(self.headers["Content-Length"])))

        def _answer(self, kind, flags, given):
            argv = ["git", "upload-pack", "--stateless-rpc", *flags, upstream.path]
            done = subprocess.run(
                argv, input=given, capture_output=True, env=upstream.env | {"GIT_PROTOCOL": "version=2"}
            )
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            self.wfile.write(done.stdout)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {"http_proxy": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"git+https://me:p@ss@git.example/tools/dawnpatrol@{COMMIT}", f"{URL}@{COMMIT}"),
        (f"{URL}?token=secret#egg=dawnpatrol", URL),
        ("git@git.example:tools/dawnpatrol@release/1", f"{URL}@release/1"),
        ("ssh://git@git.example:2222/tools/dawnpatrol", URL),
        ("./", "."),
    ],
)
def test_a_source_loses_its_login(given, expected):
    assert normalized(given) == expected


@pytest.mark.parametrize(
    "given", ["", "dawnpatrol", "dawnpatrol==1", f"{URL}@", f"{URL}@-x", URL + "/${{ x }}", "ext::sh"]
)
def test_what_is_no_git_url_is_refused(given):
    with pytest.raises(UsageError, match="@COMMIT"):
        normalized(given)


@pytest.mark.slow
def test_a_tag_is_pinned_and_an_unpushed_commit_is_a_warning(project, upstream, served):
    url = URL.replace("https", "http")
    upstream.git("tag", "--annotate", "--message", "One", "v1")

    assert init(project, "--source", f"{url}@v1", env=served)["warnings"] == []
    assert installed(project) == (url, upstream.git("rev-parse", "HEAD"))

    (warning,) = init(project, "--source", f"{url}@{COMMIT}", env=served)["warnings"]
    assert "A runner may not reach" in warning
    assert "URL@COMMIT" in project.run("init", "--source", f"{url}@v2", env=served, expect=2).stderr
    assert installed(project) == (url, COMMIT)


@pytest.mark.slow
def test_a_git_install_is_its_own_source_and_a_newer_copy_moves_the_pin(tmp_path, project):
    for commit in (COMMIT, "f" * 40):
        origin = {"url": URL.replace("//", "//me:hunter2@"), "vcs_info": {"vcs": "git", "commit_id": commit}}

        shown = init(project, env=installed_as(tmp_path, origin))

        assert installed(project) == (URL, commit)
        assert "hunter2" not in text_of(project) + json.dumps(shown)


def test_an_editable_install_gives_its_origin_and_head(tmp_path, project, upstream):
    env = installed_as(tmp_path, {"url": upstream.path.as_uri(), "dir_info": {"editable": True}})

    assert "on this machine" in init(project, env=env)["warnings"][0]

    upstream.git("remote", "add", "origin", "git@git.example:tools/dawnpatrol")
    init(project, env=env)
    assert installed(project) == (URL, upstream.git("rev-parse", "HEAD"))


@pytest.mark.slow
def test_without_a_source_the_workflow_fails_clearly_or_keeps_the_one_it_has(tmp_path, project):
    env = installed_as(tmp_path, {"url": (tmp_path / "gone").as_uri(), "dir_info": {}})

    assert "will fail" in init(project, env=env)["warnings"][0]
    failed = project.shell(yaml_of(project)["jobs"]["plan"]["steps"][1]["run"])
    assert (failed.code, "init --source URL@COMMIT" in failed.stdout) == (1, True)

    init(project, "--source", SOURCE)
    assert "keeps its source" in init(project, "--source", "auto", env=env)["warnings"][0]
    assert "@".join(installed(project)) == SOURCE
