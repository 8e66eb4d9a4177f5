"""A small project with one bug, and patches to it."""

import json

from tests.support.project import Project

BUG = "def total(prices):\n    return sum(prices[1:])\n\n\ndef label(name):\n    return name.title()\n"
FIX = BUG.replace("[1:]", "")
TESTS = """import shop


def test_total():
    assert shop.total([20, 22]) == 42


def test_label():
    assert shop.label("tea") == "Tea"
"""
TEST = "test_shop.py::test_total"
COMMAND = "python -m pytest -q -p no:cacheprovider --disable-plugin-autoload"


def config(**settings):
    return {".github/dawnpatrol.yml": json.dumps({"test": COMMAND, "verify_runs": 2} | settings)}


def objections(receipt):
    return {check["name"]: check for check in receipt["checks"] if check["result"] != "ok"}


class Shop(Project):
    @classmethod
    def open(cls, path, env):
        return cls.create(path, env, {"shop.py": BUG, "test_shop.py": TESTS} | config())

    def patch(self, files):
        self.write(files)
        self.git("add", "--all")
        file = self.path.parent / "fix.diff"
        self.git("diff", "--cached", "--binary", f"--output={file}")
        self.git("reset", "--quiet", "--hard")
        return file

    def verify(self, files, verdict, *args, tests=(TEST,)):
        named = [word for test in tests for word in ("--test", test)]
        result = self.run("verify", "--json", "--patch", self.patch(files), *named, *args, expect=None)
        assert (result.json.get("verdict"), result.code) == (verdict, int(verdict != "proven")), result.stdout
        return result.json
