"""An option that takes one value is not given two."""

import click
import pytest

from dawnpatrol.cli import cli
from dawnpatrol.commands.helpers.repeated_options import refuse_repeated_options


def check(line):
    name, *args = line.split()
    root = click.Context(cli)
    refuse_repeated_options(cli.get_command(root, name), args, root)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("triage --repo a/b --json --repo=a/c", "--repo"),
        ("triage --budget-runs 1 --max-runs 2", "--max-runs"),
        ("init --on-failure --no-on-failure", "--on-failure"),
        ("loop 5m --max-runs 1 true --max-runs 2", "--max-runs"),
        ("job plan --out a --out b", "--out"),
    ],
)
def test_two_values_are_refused(line, option):
    with pytest.raises(click.UsageError, match=f"{option}.* more than once"):
        check(line)


def test_the_same_value_a_list_and_words_after_two_dashes_pass():
    for line in ("triage --repo a/b --repo a/b --json --json --ci a --ci b", "loop 5m -- x --repo a --repo b"):
        assert check(line) is None


def test_the_command_exits_2(folder):
    result = folder.triage("--repo", "acme/widgets", "--repo", "acme/gadgets", expect=2)
    assert result.json["errors"] == ["--repo was given more than once, with different values. Give it once."]
    assert "more than once" in folder.run("--env-file", "a", "--env-file", "b", "runs", expect=2).stderr
