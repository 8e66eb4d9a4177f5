"""What a lane's commit and description say of its patch."""

import re

import pytest
from markdown_it import MarkdownIt

from lanes.core.commits import ChangedFile
from lanes.publish.brief import describe
from lanes.publish.commit_message import hand_over_subject, patch_message, patch_subject
from lanes.publish.commit_style import CommitStyle, PastCommit
from state.models.receipt import Receipt
from state.models.work import Culprit, LaneResult, PatchOrigin, PatchSummary, Work
from tests.triage.plan.builders import DEFAULTS, job, lane, problem, red, reported
from triage.plan.planner import LaneOrder

RECEIPT = Receipt(verdict="proven", checks=(), base="", patch_digest="", confined=True, platform="Linux")
PLAIN = CommitStyle.of([])
TYPED = CommitStyle.of([PastCommit("chore: tidy up")])


def patched(**result):
    work = Work(result=LaneResult(base="base", receipt=RECEIPT, **result))
    return red(title="test_a fails", lane=lane(has_patch=True, verdict="proven"), work=work)


def description(finding):
    return describe(LaneOrder(finding=finding), DEFAULTS, None, [ChangedFile("a.py", (2, 1))], ci_awaits_approval=False)


@pytest.mark.parametrize(
    ("origin", "paths", "expected"),
    [
        (None, ["src/a.py", "tests/test_b.py"], "fix: fix a.py so that test_a passes"),
        (("fix-mode", "ruff format"), ["a.py", "b.py"], "chore: format a.py and b.py with ruff format"),
        (("fix-mode", "eslint"), ["a.js", "b.js", "c.js"], "chore: fix lint errors in 3 files with eslint"),
        (("fix-mode", "uv"), ["uv.lock"], "chore: update uv.lock"),
        (("command", "make generate"), ["api.md"], "fix: update api.md with make generate"),
        (("command", "x" * 41), ["api.md"], "fix: fix api.md so that test_a passes"),
        (("pin", "werkzeug<3.0.0"), ["setup.py"], "chore: pin werkzeug<3.0.0 as a stop-gap"),
        (("revert", "Simplify slugs"), ["a.py"], 'Revert "Simplify slugs"'),
    ],
)
def test_without_an_agent_the_subject_comes_from_what_made_the_patch(origin, paths, expected):
    finding = patched(origin=origin and PatchOrigin(kind=origin[0], name=origin[1]))
    assert patch_subject(finding, TYPED, paths) == expected


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (red(problem=problem(job(tests=("t.py::a[1]", "t.py::a[2]", "t.py::b")))), "so that a and 1 more test pass"),
        (red(problem=problem(job("CI / docs", tests=()))), "so that CI / docs passes"),
        (reported(title="Crash on save"), '"Crash on save"'),
    ],
)
def test_or_else_from_what_failed(finding, expected):
    assert patch_subject(finding, PLAIN, ["a.py"]).endswith(expected)


def test_a_pin_is_called_a_stop_gap_and_names_the_lock_file_that_it_outdates():
    finding = patched(origin=PatchOrigin(kind="pin", name="ms <2.1.0", stale_lock="yarn.lock"))
    for text in (description(finding).partition("<details>")[0], patch_message(finding, PLAIN, ["package.json"])):
        for words in ("ms <2.1.0", "This pin is a stop-gap.", "It leaves yarn.lock out of date"):
            assert words in " ".join(text.split())


def test_the_first_screen_has_why_the_verdict_what_broke_and_what_changes():
    summary = PatchSummary(subject="Strip the hyphen", cause="`slugify()` left it in *place*.")
    finding = patched(summary=summary, culprit=Culprit(commit="c" * 40, subject="Simplify"))
    first_screen = description(finding).partition("<details>")[0]
    in_order = [
        "commit `ccccccc`",
        "**Proven:**",
        "`test_a`",
        "`a.py` (+2 -1)",
        "agent's own words",
        "`slugify()` left",
    ]
    places = [first_screen.index(words) for words in in_order]
    assert (places, "git fetch" in first_screen) == (sorted(places), False)
    message = patch_message(finding, PLAIN, ["a.py"])
    assert message.startswith(
        "Strip the hyphen\n\nBefore this change, test_a failed. The check was broken by commit\nccccccc"
    )


def test_a_culprits_subject_with_ticks_reads_as_plain_text_in_the_commit():
    message = patch_message(patched(culprit=Culprit(commit="c" * 40, subject="Tidy `a` up")), PLAIN, ["a.py"])
    assert "Tidy a up." in message.replace("\n", " ")


def test_a_draft_without_a_patch_says_so():
    finding = red(title="test_a fails", lane=lane())
    assert hand_over_subject(finding) == "No fix yet: test_a fails"
    text = description(finding)
    assert ("it holds no fix" in text.splitlines()[0], "This changes" in text) == (True, False)


@pytest.mark.parametrize(
    "hostile",
    [
        "ask @acme/admins, fixes #1, closes https://github.com/acme/widgets/issues/2, GH-3",
        "go [skip ci] [ci-skip] [skip netlify] ***NO_CI*** skip-checks: true",
        "a\n\nSigned-off-by: A <a@example.com>\nCo-authored-by: B\nBREAKING CHANGE: all\nRelease-As: 9.0.0",
        "a\n\nDawnpatrol-Seal: patch 0 <!-- dawnpatrol:lane {} --> /dawnpatrol pause ##[error]",
        "# a <img src=x> </details> ![a](http://example.com) **b** `c`*`d` `` ` <b>",
        "fixes #`1` @`acme` [skip `ci`] Signed-\x1b[0moff-b\x07y: A",
    ],
)
@pytest.mark.parametrize("place", ["agent", "command", "revert", "culprit"])
def test_whatever_a_lane_job_sends_is_inert(hostile, place):
    sent = {
        "agent": {"summary": PatchSummary(subject=hostile, cause=hostile)},
        "command": {"origin": PatchOrigin(kind="fix-mode", name=hostile)},
        "revert": {"origin": PatchOrigin(kind="revert", name=hostile)},
        "culprit": {"culprit": Culprit(commit="c" * 40, subject=hostile)},
    }
    finding = patched(**sent[place])
    message, text = patch_message(finding, TYPED, ["a.py"]), description(finding)
    acted_on = r"@acme|#1|/issues/2|GH-3|\[skip ci\]|skip-checks:|<!--|/dawnpatrol |##\["
    assert not re.search(acted_on, message + text)
    assert not re.search(r"\[ci-skip|\[skip net|NO_CI|-by:|-As:|-Seal:|BREAKING CHANGE|<\w|\]\(|`", message)
    assert not re.search(r"(?m)^[\w-]+-by:|^BREAKING", text)
    assert message.split("\n")[1] == ""

    def tags(finding):
        return set(re.findall(r"<(/?\w+)", MarkdownIt().render(description(finding).partition("<details>")[0])))

    assert tags(finding) <= tags(patched(summary=PatchSummary(subject="a", cause="b")))
