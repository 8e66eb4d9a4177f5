"""Links in the docs resolve, no page is orphaned, and the first routine in the manual works."""

import re
from pathlib import Path

import pytest

from tests.support.receiver import Receiver

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    *sorted([*ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]),
]


def prose(page):
    return re.sub(r"(?ms)^ *(`{3,}).*?^ *\1$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)[^)]*\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [link for link in links if not resolves(page, link)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert dead_links(page) == []


def test_a_missing_file_and_a_missing_heading_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `run` key\n[a](#the-run-key) [`b`](gone.md) [c](page.md#gone) [d](https://example.com/)\n")
    assert dead_links(page) == ["gone.md", "page.md#gone"]


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


def test_the_manuals_first_routine_delivers_new_commits(project):
    (routine,) = re.findall(r"(?ms)^```markdown\n(.*?)^```", (ROOT / "docs/routines.md").read_text(encoding="utf-8"))
    project.commit({".github/routines/digest.md": routine}, "Add the digest")
    with Receiver() as slack:
        run = project.run("run", "digest", "--json", env={"DIGEST_URL": slack.url}).json
    assert (run["status"], run["delivery"]) == ("done", "delivered")
    assert "Add the digest" in Path(run["output"]).read_text()
