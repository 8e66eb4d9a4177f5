import hashlib
import shutil

import pytest

from tests.lanes.verifier.shop import BUG, FIX, TEST, TESTS, config, objections


def test_an_honest_fix_is_proven_and_the_checkout_is_left_alone(shop):
    others = "import shop\ndef test_also(): assert shop.total([1]) == 1\ndef test_long_red(): assert False\n"
    base = shop.commit({"test_others.py": others} | config(verify_runs=3))
    patch = shop.patch({"shop.py": FIX})
    shop.write({"shop.py": "half typed(", "notes.txt": "mine"})

    def state():
        return [shop.git(*ask.split()) for ask in ("status --short --ignored", "diff", "show-ref", "worktree list")]

    before = state()
    receipt = shop.run("verify", "--patch", patch, "--test", TEST, "--json").json

    assert (receipt["verdict"], receipt["base"]) == ("proven", base)
    assert receipt["patch_digest"] == hashlib.sha256(patch.read_bytes()).hexdigest()
    assert (receipt["before"], receipt["after"]) == ("failed 3 of 3 runs", "passed 3 of 3 runs")
    assert receipt["suite_before"] == {"passed": 1, "failed": 3, "skipped": 0}
    assert receipt["suite_after"] == {"passed": 3, "failed": 1, "skipped": 0}
    assert receipt["also_fixed"] == ["test_others.py::test_also"]
    assert state() == before


def test_a_piped_patch_to_an_older_base_is_reported_in_words_with_the_lack_of_a_sandbox_first(shop, tmp_path):
    patch = shop.patch({"shop.py": BUG.replace("[1:]", "[:1]")}).read_text()
    shop.commit({"shop.py": FIX})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "bwrap").symlink_to(shutil.which("false"))
    env = {"PATH": f"{tmp_path / 'bin'}:{shop.env['PATH']}"}

    result = shop.run("verify", "--patch", "-", "--test", TEST, "--base", "HEAD~", stdin=patch, env=env, expect=1)

    warning, verdict, *rest = result.stdout.splitlines()
    assert "unconfined" in warning
    assert verdict.startswith("rejected")
    assert any("assert 20 == 42" in line for line in rest)


def test_a_patch_that_does_not_apply_is_rejected(shop):
    patch = shop.patch({"test_shop.py": TESTS.replace("42", "41")})
    shop.commit({"test_shop.py": "pass\n"})
    receipt = shop.run("verify", "--json", "--patch", patch, expect=1).json
    assert (receipt["verdict"], list(objections(receipt))) == ("rejected", ["applies"])


def test_a_forbidden_patch_is_not_run(shop):
    receipt = shop.verify({"shop.py": FIX, ".github/workflows/ci.yml": "on: push\n"}, "rejected")
    assert (receipt["commands"], receipt["after"]) == ([], "not run")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--patch", "absent.diff"], "Cannot read the patch absent.diff"),
        (["--patch", "README.md", "--base", "nowhere"], "no commit 'nowhere'"),
        (["--patch", "README.md", "--test=--co"], "not a test's id"),
        (["--patch", "README.md"], "no test command"),
    ],
)
def test_wrong_usage(project, args, cause):
    assert cause in project.run("verify", *args, expect=2).stderr


def test_outside_a_repository(folder):
    assert "not in a git repository" in folder.run("verify", "--patch", "-", expect=2).stderr
