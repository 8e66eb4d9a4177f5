import pytest

from lanes.replay.runner.step_files import named_values, read_effects


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("A=1\n\nB=x=y\nA=2\n", {"A": "2", "B": "x=y"}),
        ("A<<END\none\nB=2\n\nEND\nC=a<<b\n", {"A": "one\nB=2\n", "C": "a<<b"}),
        ("=1\nwords\nA=\n", {"A": ""}),
    ],
)
def test_named_values(text, values):
    assert named_values(text) == values


def test_a_link_is_not_followed_and_the_last_path_comes_first(tmp_path):
    (tmp_path / "private").write_text("KEY=secret\n")
    (tmp_path / "GITHUB_OUTPUT").symlink_to(tmp_path / "private")
    (tmp_path / "GITHUB_PATH").write_text("/a\n/b\n")
    (tmp_path / "GITHUB_ENV").write_text("NODE_OPTIONS=--inspect\nA=1\n")
    effects = read_effects(tmp_path, failed=False)
    assert (effects.outputs, effects.path, effects.env) == ({}, ("/b", "/a"), {"A": "1"})
