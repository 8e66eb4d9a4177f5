"""A subject in the style of the subjects before it."""

import pytest

from lanes.publish.commit_style import CommitStyle, PastCommit


def style(*history):
    """Each commit is a subject, with its files after a bar."""
    parts = (each.partition(" | ") for each in history)
    return CommitStyle.of(PastCommit(subject, tuple(paths.split())) for subject, _, paths in parts)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], "Handle empty input"),
        (["Add a flag (#3)", "Drop the cache", "fix: the port"], "Handle empty input"),
        (["add a flag", "drop the cache"], "handle empty input"),
        (["Add a flag.", "Drop the cache. (#4)"], "Handle empty input."),
        (["feat: add a flag", "docs: say more", "v1.2.0", "1.2.1"], "fix: handle empty input"),
        (["Feat: Add a flag", "Fix: The port"], "Fix: Handle empty input"),
        (["ENH: Add a flag", "BUG: The port"], "BUG: Handle empty input"),
        (["feat(cli): add a flag | cli.py", "fix(os): the port | os.py"], "fix: handle empty input"),
        (["feat(cli): add a flag | cli.py", "fix(url): the port | docs/a.md"], "fix(url): handle empty input"),
        (["feat(io): a flag | net/url/parse.go", "fix(io): a port | net/url/parse.go"], "fix(io): handle empty input"),
        (["feat(io): a flag | net/url/parse.go", "fix(os): a port | net/url/parse.go"], "fix: handle empty input"),
        (["net/http: add a flag | net/http/a.go", "os: drop it | os/b.go"], "net/url: handle empty input"),
        (["http: add a flag | net/http/a.go", "exec: drop it | os/exec/b.go"], "url: handle empty input"),
        (["web: add a flag | net/url/a.go", "core: drop it | os/b.go"], "web: handle empty input"),
        (["test: add a case | test/a.js", "doc: say more | doc/a/b.md"], "net: handle empty input"),
        (["[http] Add a flag | net/http/a.go", "[os] Drop it | os/b.go"], "[url] Handle empty input"),
        (["✨ Add a flag", "⬆️ Bump it"], "🐛 Handle empty input"),
        ([":sparkles: add a flag", ":fire: drop it"], ":bug: handle empty input"),
        (["✨ feat: add a flag", "🐛 fix: the port"], "🐛 fix: handle empty input"),
        (["PROJ-12. Add a flag", "[PROJ-13] Drop it", "gh-14: Say more"], "Handle empty input"),
        (["[PROJ-12] feat: add a flag", "PROJ-13: fix: the port"], "fix: handle empty input"),
        (["📝 Update notes"] * 5 + ["add a flag", "drop it"], "handle empty input"),
    ],
)
def test_the_majority_sets_the_style(history, expected):
    assert style(*history).subject("Handle empty input", "fix", ["net/url/parse.go"]) == expected


@pytest.mark.parametrize(
    "written",
    ["feat(api)!: Handle it", "🐛 handle it.", "PROJ-7: Handle it", "Handle it (#7)", "[PROJ-7] chore: handle it"],
)
def test_an_author_chooses_no_type_and_no_ticket(written):
    assert style("feat: add a flag").subject(written, "fix", ["a.py"]) == "fix: handle it"


@pytest.mark.parametrize("text", ["parse_date takes a zone", "URLs keep their port", "Parser.read() stops at the end"])
def test_a_name_from_the_code_keeps_its_case(text):
    assert {style(past).subject(text, "fix", []) for past in ("Add a flag", "add a flag")} == {text}


def test_our_own_verbs_follow_a_past_tense():
    assert style("Fixed #12 -- Added a flag.").subject("Update uv.lock", "dependencies", []) == "Updated uv.lock."


@pytest.mark.parametrize(("past", "expected"), [("style: a", "style"), ("chore: a", "chore"), ("feat: a", "fix")])
def test_a_type_other_than_fix_is_one_in_use(past, expected):
    assert style(past, "feat: b").subject("Format a.py", "style", []) == f"{expected}: format a.py"


def test_a_revert_is_in_gits_form_unless_the_repository_has_a_type_for_it():
    assert style("feat: a").revert("feat: add a flag (#3)") == 'Revert "feat: add a flag"'
    assert style("feat: a", "revert: b").revert("feat: add a flag (#3)") == "revert: add a flag"
