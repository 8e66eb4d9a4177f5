"""Which installed version a request means."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from lanes.replay.toolchains.choice import fitting
from lanes.replay.toolchains.installed import Installed
from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.toolchains.versions import fits

HOST = "x86_64-unknown-linux-gnu"
HERE = {
    "python": "2.7.18:cpython 3.9.2:cpython 3.12.3:cpython 3.12.10:cpython 3.13.1:cpython 3.13.0:cpython-t "
    "3.15.0a2:cpython 3.10.14:pypy",
    "node": "22.1.0: 20.19.0:iron 22.20.0:jod 24.11.0:krypton 25.2.0:",
    "pnpm": "9.15.0: 10.4.1:",
    "uv": "0.5.9: 0.9.0:",
    "go": "1.25.3: 1.26.1: 1.26.10: 1.27rc1:",
    "rust": f"1.97.0-nightly:nightly-{HOST} 1.80.0-nightly:nightly-2024-05-01-{HOST} 1.95.0:stable-{HOST} "
    f"1.75.0:1.75-{HOST} 1.96.0:1.96.0-{HOST}",
    "java": "17.0.15: 8.0+402: 25:",
    "ruby": "3.3.6:ruby 3.4.1:ruby 9.4.8.0:jruby",
}
MEANINGS = {
    "python": {
        "": "3.9.2", "3.12": "3.12.10", "3.12.3": "3.12.3", "3.1": None, "3.x": "3.13.1", "3": "3.13.1",
        "3.13t": "3.13.0", "3.12t": None, "3.10": None, "pypy3.10": "3.10.14", "pypy-3.10-v7.3.17": "3.10.14",
        "pypy@3.10": "3.10.14", "pypy3.11": None, "3.15-dev": "3.15.0a2", "3.15": "3.15.0a2", "2.7": "2.7.18",
        "3.15.0-alpha.2": "3.15.0a2", ">=3.9 <3.13": "3.12.10", ">=3.9, <3.13, !=3.12.10": "3.12.3",
        "~=3.9.0": "3.9.2", "==3.12.*": "3.12.10", "cpython@3.12": "3.12.10", " 3.9\r\n": "3.9.2", "three": None,
        ">=3,,>": None, "3\n4": None,
    },
    "node": {
        "": "22.1.0", "22": "22.20.0", "v22.1.0": "22.1.0", "22.x": "22.20.0", "lts/*": "24.11.0",
        "lts/-1": "22.20.0", "lts/-3": None, "lts/Iron": "20.19.0", "latest": "25.2.0", "node": "25.2.0",
        "^18 || ^20": "20.19.0", "18": None,
    },
    "pnpm": {"9": "9.15.0", "10.4.1+sha512.abc": "10.4.1", "latest": "10.4.1", "latest-9": "9.15.0"},
    "uv": {"0.5.x": "0.5.9", "^0.5.1": "0.5.9", ">=0.6": "0.9.0", "==0.5.9": "0.5.9", "latest": "0.9.0"},
    "go": {
        "stable": "1.26.10", "oldstable": "1.25.3", "1.26": "1.26.10", "1.26.1": "1.26.1", "1.2": None,
        "^1.20": "1.26.10", "1.27.0-rc.1": "1.27rc1", "go1.25.3": "1.25.3", "1.26.0": "1.26.10", "go1.25.0": "1.25.3",
        "1.25.4": None, "1.24.0": None, "=1.26.0": None,
    },
    "rust": {
        "": "1.95.0", "stable": "1.95.0", "nightly": "1.97.0-nightly", "nightly-2024-05-01": "1.80.0-nightly",
        "nightly-2024-05-02": None, "beta": None, "1.75.0": "1.75.0", "1.95": "1.95.0", "1.97": None,
        f"stable-{HOST}": "1.95.0", "stable minus 20 releases": "1.75.0", "stable minus 1 release": None,
    },
    "java": {"8": "8.0+402", "1.8": "8.0+402", "17": "17.0.15", "25-ea": "25", "17.0.15+6": "17.0.15", "21": None},
    "ruby": {"3.3": "3.3.6", "ruby": "3.4.1", "ruby-3.3.6": "3.3.6", "jruby": "9.4.8.0", "9": None, "head": None},
}  # fmt: skip


@pytest.mark.parametrize("tool", MEANINGS)
def test_what_each_request_means(tool):
    here = [Installed(Path(), *each.split(":"), Path()) for each in HERE[tool].split()]
    found = {wanted: fitting(ToolRequest(tool, wanted), here) for wanted in MEANINGS[tool]}
    assert {wanted: ones[0].version if ones else None for wanted, ones in found.items()} == MEANINGS[tool]


def test_ranges_mean_what_they_do_to_npms_semver():
    """The set-up actions use that library, and npm comes with it."""
    if not (npm := shutil.which("npm")):
        pytest.skip("Needs npm")
    chance = random.Random(13)

    def version(parts):
        return ".".join(str(chance.randrange(3)) for _ in range(parts))

    def partial():
        parts = chance.randint(1, 3)
        return version(parts) + (chance.choice(["", ".x", ".*"]) if parts < 3 else "")

    def choice():
        if chance.random() < 0.15:
            return f"{partial()} - {partial()}"
        operators = ["", "v", "=", "^", "~", "<", "<=", ">", ">=", ">= "]
        return " ".join(chance.choice(operators) + partial() for _ in range(chance.randint(1, 2)))

    cases = [(version(3), " || ".join(choice() for _ in range(chance.randint(1, 2)))) for _ in range(3000)]
    script = """const {satisfies} = require("semver"), cases = JSON.parse(require("fs").readFileSync(0));
        console.log(JSON.stringify(cases.map(each => satisfies(...each))))"""
    folder = Path(npm).resolve().parent
    answers = json.loads(subprocess.check_output(["node", "-e", script], input=json.dumps(cases).encode(), cwd=folder))

    assert 500 < sum(answers) < 2500
    assert [case for case, answer in zip(cases, answers, strict=True) if fits(*case) != answer] == []
