"""`dawnpatrol explain`, outside any repository."""

import io
import zipfile

from tests.support.logs import SLUG, junit, pytest_log


def test_it_reads_standard_input_and_hides_secrets(folder):
    log = pytest_log((SLUG, "ValueError: bad token ghp_" + "a1" * 18))
    answer = folder.run("explain", "-", "--json", stdin=log).json
    assert (answer["class"], answer["flaky"]) == ("test", [])
    assert [(f["test"], f["message"]) for f in answer["failures"]] == [(SLUG, "ValueError: bad token [redacted]")]
    assert SLUG in folder.run("explain", "-", stdin=log).stdout
    assert "ghp_" not in answer["excerpt"]


def test_it_reads_a_downloaded_artifact(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("../out/junit.xml", junit([SLUG]))
    folder.write({"artifact.zip": packed.getvalue()})
    assert folder.run("explain", "artifact.zip", "--json").json["failures"][0]["test"] == SLUG


def test_a_projects_own_pattern_names_the_test_and_the_class(folder):
    config = "patterns:\n  - match: '^SCENARIO (?P<test>\\S+) went wrong: (?P<message>.*)'\n    class: test\n"
    folder.write({".github/dawnpatrol.yml": config, "ci.log": "start\nSCENARIO checkout went wrong: no cart\n"})
    (failure,) = folder.run("explain", "ci.log", "--json").json["failures"]
    assert (failure["test"], failure["message"]) == ("checkout", "no cart")


def test_an_unreadable_report_is_never_no_failures(folder):
    folder.write({"cut.xml": junit(passed=[SLUG])[:70]})
    result = folder.run("explain", "cut.xml", "--json", expect=1)
    assert "failures" not in result.json
    assert "Cannot read cut.xml" in result.stderr
