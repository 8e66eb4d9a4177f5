"""The tests mirror the packages, and the paths that the contributors' pages name exist."""

import ast
import re

import pytest

from tests.support.project import CHECKOUT

TESTS = CHECKOUT / "tests"
PACKAGES = ("dawnpatrol", "routines", "lanes", "triage", "state", "gateways")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_test_imports_another_test_module():
    imports = [(path.name, name) for path in TESTS.rglob("*.py") for name in imported_modules(path)]
    assert [pair for pair in imports if re.match(r"tests\.(.*\.)?test_", pair[1])] == []


def test_each_folder_of_tests_mirrors_a_folder_of_source():
    folders = {path.parent.relative_to(TESTS) for name in PACKAGES for path in (TESTS / name).rglob("test_*.py")}
    assert {folder.parts[0] for folder in folders} == set(PACKAGES)
    assert [folder for folder in folders if not (CHECKOUT / folder / "__init__.py").exists()] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_paths_in_a_page_exist(page):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    paths = re.findall(rf"`((?:{'|'.join(PACKAGES)}|tests)/[\w/]*(?:\.py|/))`", text)
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []
