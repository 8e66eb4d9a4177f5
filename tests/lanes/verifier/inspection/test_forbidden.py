import pytest

from lanes.verifier.inspection import forbidden
from state.config.project import Config
from tests.lanes.verifier.inspection.support import BASE, Symlink, patched

TOKEN = "ghp_" + "a1" * 18


def names(edits, base=BASE, **config):
    return [check.name for check in forbidden(patched(edits, base), Config(**config))]


@pytest.mark.parametrize(
    "path",
    [
        *(".github/workflows/ci.yml", ".GitHub/routines/a.md", ".github/dawnpatrol.yml", "docs/CODEOWNERS"),
        *(".claude/settings.json", "pkg/agents.MD", ".mcp.json", ".cursor", ".gitlab-ci.yml", "Jenkinsfile"),
        *("sub/.gitattributes", ".gitmodules", "Deploy/prod/a.tf", "app/db/migrations/1.sql", "a/b.pem"),
    ],
)
def test_protected(path):
    assert names({path: "x"}, protected=["deploy/", "**/migrations/**", "*.pem"]) == ["protected-path"]


def test_lookalikes_are_not_protected():
    assert names({"src/agents.py": "x", "deployment.py": "x", ".github/CONTRIBUTING.md": "x"}, protected="deploy") == []


def test_size():
    assert names({"a.py": "x\n" * 10, "uv.lock": "x\n" * 40}, max_patch_lines=10) == []
    assert names({"a.py": "x\n" * 11}, max_patch_lines=10) == ["patch-size"]
    assert names({"uv.lock": "x" * (2 << 20)}) == ["patch-size"]


def test_a_new_secret_is_rejected_and_never_quoted():
    (check,) = forbidden(patched({"a.py": f"x = 1\nkey = '{TOKEN}'\n"}), Config())
    assert (check.name, check.line) == ("secret", 2)
    assert TOKEN not in check.model_dump_json()


def test_a_secret_that_was_there_is_not_the_patch_s():
    assert names({"a.py": f"other = '{TOKEN}'\nx = 1\n"}, {"a.py": f"key = '{TOKEN}'\n"}) == []


@pytest.mark.parametrize(
    ("links", "leaves"),
    [
        ({"docs/a": "../README.md"}, False),
        ({"a": "/outside"}, True),
        ({"docs/a": "../../x"}, True),
        ({"a": ".git/config"}, True),
        ({"docs/up": "..", "a": "docs/up/.."}, True),
        ({"a": "a"}, True),
    ],
)
def test_links(links, leaves):
    assert names({path: Symlink(target) for path, target in links.items()}) == ["link-leaves-tree"] * leaves


def test_code_below_a_key_s_header_is_no_secret_but_a_key_s_body_is():
    base = {"a.py": 'HEADER = """-----BEGIN PRIVATE KEY-----\n'}
    assert names({"a.py": base["a.py"] + '"""\nx = 1\n'}, base) == []
    assert names({"a.py": base["a.py"] + "Ab1+" * 16}, base) == ["secret"]
