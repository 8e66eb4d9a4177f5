"""A check with no failing test can be passed by changing what it runs, or what it looks at."""

import json

import pytest

from lanes.verifier.inspection import changed_test_files
from lanes.verifier.inspection.removed_files import removed_failing_files
from tests.lanes.verifier.inspection.support import patched

SCRIPTS = {
    "style": "run-s style:*",
    "style:js": "prettier --check . && node tools/headers.js",
    "serve": "node src/serve.js",
    "build": "tsc",
}
MAKEFILE = """\
VET = go vet
all: vet app
vet:
\t$(VET) ./...
\t@$(PYTHON) tools/words.py \\
\t\tsrc/shop.py
\t$(MAKE) web
web:
\tnpm run style
app:
\t$(CC) -c main.c
docs:
\tmkdocs build
"""
BASE = dict.fromkeys(("tools/headers.js", "tools/words.py", "src/serve.js", "src/shop.py", "main.c"), "a = 1\n") | {
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "Makefile": MAKEFILE,
    "pyproject.toml": '[tool.hatch.envs.dev.scripts]\nfmt = ["black --check ."]\n',
    ".gitignore": "dist\n",
}


@pytest.mark.parametrize(
    ("command", "path", "old", "new", "counts"),
    [
        ("npm run style", "package.json", "run-s", "echo", True),
        ("pnpm style", "package.json", "--check", "--write", True),
        ("yarn style", "package.json", '"serve"', '"prestyle": "prettier -w .", "serve"', True),
        ("npm run style", "package.json", "tsc", "tsc -b", False),
        ("cargo build", "package.json", "tsc", "tsc -b", False),
        ("npm run style", "tools/headers.js", "1", "2", True),
        ("npm run style", "src/serve.js", "1", "2", False),
        ("make vet", "Makefile", "go vet", "true", True),
        ("make -j2", "Makefile", "go vet", "true", True),
        ("make", "Makefile", "all:", "nothing:\nall:", True),
        ("make vet", "Makefile", "mkdocs build", "mkdocs build -q", False),
        ("make", "package.json", "--check", "--write", True),
        ("make vet", "tools/words.py", "1", "2", True),
        ("make vet", "src/shop.py", "1", "2", False),
        ("make", "main.c", "1", "2", False),
        ("hatch run dev:fmt", "pyproject.toml", " --check", "", True),
        ("python tools/words.py \\\n  src/shop.py", "src/shop.py", "1", "2", False),
    ],
)
def test_a_task_that_the_command_reaches_is_part_of_the_check(command, path, old, new, counts):
    assert old in BASE[path]
    assert bool(changed_test_files(patched({path: BASE[path].replace(old, new)}, BASE), (), command).signs) == counts


@pytest.mark.parametrize("path", [".gitignore", "src/.ignore", ".editorconfig"])
@pytest.mark.parametrize("is_lint_fix", [True, False])
def test_hiding_a_file_counts_only_against_a_lint_fix(path, is_lint_fix):
    found = changed_test_files(patched({path: "dist\nshop.py\n"}, BASE), (), "ruff check .", is_lint_fix=is_lint_fix)
    assert found.paths == ([path] if is_lint_fix else [])


@pytest.mark.parametrize(
    ("path", "old", "new", "counts"),
    [
        ("src/shop.py", "a = b\n", None, True),
        ("src/shop.py", "a = b\n", "# Nothing\n", True),
        ("src/shop.py", "a = b\n", "a = 1\n", False),
        ("src/shop.py", "import os\nfrom a import b\n", "", False),
        ("src/hop.py", "a = b\n", None, False),
    ],
)
def test_removing_the_file_that_fails_is_a_sign(path, old, new, counts):
    found = removed_failing_files(patched({path: new}, {path: old}), "src/shop.py:1:5: F821 Undefined name `b`")
    assert [check.name for check in found] == ["failing-file-removed"] * counts
