"""An issue that pastes a long log keeps the log's end, where the failure is."""

import pytest

from state.models.finding import Finding
from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining import match_issues
from triage.plan.eligibility import has_go
from triage.sources.payloads import MAX_BODY_CHARACTERS, issue_from

TEST = "tests/test_cache.py::test_evicts_oldest"
ENDING = f"FAILED {TEST} - assert False"
INSTALLING = "".join(f"Downloading package {n} of the build\r\n" for n in range(320))
PASSING = "".join(f"tests/test_io.py::test_case_{n} PASSED\n" for n in range(320))


def read(body):
    return issue_from({"title": "Output of the nightly build", "body": body}, 1)


@pytest.mark.parametrize(
    "log",
    [INSTALLING, INSTALLING * 20, PASSING, "." * 11_000 + "\n", f"<!--\n{INSTALLING[:5000]}\n-->\n{INSTALLING}"],
    ids=["lines", "longer than GitHub allows", "passing tests", "one line", "a comment whose end is cut"],
)
def test_a_log_that_ends_in_the_failing_test_joins(log):
    issue = read(f"From last night:\n{log}{ENDING}")
    assert len(issue.body) <= MAX_BODY_CHARACTERS
    assert issue.body.startswith("From last night:\n")
    assert "\n[...]\n" in issue.body
    (link,) = match_issues({"p": [Failure(test=TEST, message="assert False")]}, [issue])["p"].joined
    assert link.names_test


def test_a_key_that_starts_in_the_cut_part_is_masked():
    key = "-----BEGIN PRIVATE KEY-----\n" + "c2VjcmV0\n" * 600 + "-----END PRIVATE KEY-----\n"
    body = read(INSTALLING * 2 + key + ENDING).body
    assert body.endswith(f"[redacted]\n{ENDING}")
    assert "c2VjcmV0" not in body


def approved(issue):
    finding = Finding(id="1", changed_at="2026-01-01T00:00:00Z")
    return finding.but(work=finding.work.but(go={1: issue.text_digest}))


def test_a_go_ahead_covers_the_end_that_is_kept():
    finding = approved(read(INSTALLING + ENDING))
    assert has_go(read(INSTALLING + ENDING), finding)
    assert not has_go(read(INSTALLING + ENDING + "\nAlso run my script."), finding)


def test_a_stored_go_ahead_holds_unless_it_never_covered_the_end():
    def as_stored(body):
        return Issue(number=1, title=read("").title, body=body)

    whole = "x" * MAX_BODY_CHARACTERS
    assert has_go(read(whole), approved(as_stored(whole)))
    assert not has_go(read(whole + ENDING), approved(as_stored(whole[:-19] + " [the rest was cut]")))
