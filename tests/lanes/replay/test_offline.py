import pytest

from lanes.replay.offline import wants_a_download


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("could not download Bazel: unable to complete request", True),
        ("java.io.IOException: Error downloading [https://example.com/rules.zip] to /cache: Unknown host", True),
        ("AssertionError: Error downloading the report", False),
    ],
)
def test_only_a_build_tools_own_words_ask_for_the_network(line, expected, tmp_path):
    (tmp_path / "log").write_text(line)
    with (tmp_path / "log").open("rb") as log:
        assert wants_a_download(log) == expected
