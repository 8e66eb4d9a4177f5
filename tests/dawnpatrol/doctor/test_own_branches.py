"""`doctor` foresees each push that would be refused, and the push itself names the same cause and cure."""

import pytest

from dawnpatrol.doctor import CHECKS
from dawnpatrol.doctor.context import DoctorContext
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.guard import Guard

STATE, LANE = "refs/heads/dawnpatrol/state", "refs/heads/triage/finding-14"
GUARD = Guard("triage/finding-", STATE, "main")


def pattern(kind, operator, text, negate=False):
    return {"type": f"{kind}_pattern", "parameters": {"operator": operator, "pattern": text, "negate": negate}}


@pytest.fixture
def context(hosted, monkeypatch):
    monkeypatch.chdir(hosted.maintainer.path)
    for name, value in (hosted.maintainer.env | hosted.hub.env).items():
        monkeypatch.setenv(name, value)
    return lambda: DoctorContext(Deadline(60), None, local=False, run_tests=False)


def refusal(context, ref, guard=GUARD):
    """Create the ref and move it on, as two runs would. Returns the error, if any."""
    remote = context().origin.get()
    git = remote.repository.git
    first = git.make_commit(git.ask("rev-parse", "HEAD^{tree}"), None, "First")
    try:
        assert remote.swap(guard, ref, old=None, new=first)
        assert remote.swap(guard, ref, old=first, new=git.make_commit(f"{first}^{{tree}}", first, "Second"))
    except DawnpatrolError as error:
        return error.message
    return None


@pytest.mark.parametrize(
    ("branch", "ref", "key"),
    [
        ("dawnpatrol", STATE, "state_ref"),
        ("dawnpatrol/state/old", STATE, "state_ref"),
        ("triage", LANE, "branch_prefix"),
        ("triage/finding-14/notes", LANE, "branch_prefix"),
    ],
)
def test_a_branch_that_collides(hosted, context, branch, ref, key):
    hosted.origin.git("branch", branch, "main")
    result = CHECKS["branch names"](context())
    assert result.status == "problem"
    for text in (f"{result.detail} {result.remedy}", refusal(context, ref)):
        assert f"The branch `{branch}` on origin" in text and f"Rename or delete `{branch}`, or set `{key}`" in text


def test_similar_names_do_not_collide_and_only_lanes_collide_in_the_clone(hosted, context):
    for branch in ("dawnpatrol/setup", "dawnpatrol/state-2", "triage/notes", "old/triage", "triage-old"):
        hosted.origin.git("branch", branch, "main")
    hosted.maintainer.git("branch", "dawnpatrol")
    assert CHECKS["branch names"](context()).status == "ok"
    hosted.maintainer.git("branch", "triage")
    assert "`triage` in this clone" in CHECKS["branch names"](context()).detail


@pytest.mark.parametrize(
    ("rule", "ref", "words"),
    [
        ("required_signatures", STATE, "require signed commits"),
        ("required_signatures", LANE, "require signed commits"),
        ("creation", LANE, "forbid creating it"),
        ("update", STATE, "forbid pushing to it"),
        ("pull_request", STATE, "require a pull request"),
        (pattern("branch_name", "regex", "^(feat|fix)/"), LANE, "do not allow its name"),
        (pattern("commit_author_email", "ends_with", "@acme.example"), STATE, "do not allow the author dawnpatrol@"),
        (pattern("committer_email", "contains", "noreply", True), LANE, "do not allow the committer dawnpatrol@"),
    ],
)
def test_a_rule_that_refuses_our_pushes(hosted, context, rule, ref, words):
    ours = "dawnpatrol/state" if ref == STATE else "triage/finding-*"
    hosted.hub.restrict_pushes(rule, include=ours)
    result, error = CHECKS["push rules"](context()), refusal(context, ref)
    assert result.status == "problem" and words in result.detail and f"Exclude `{ours}`" in result.remedy
    assert words in error.own_words and error.endswith(result.remedy) and "contents: write" not in error


def test_the_cures_work(hosted, context):
    hosted.hub.restrict_pushes("required_signatures", "creation", exclude=["triage/finding-*"])
    hosted.hub.restrict_pushes(pattern("branch_name", "starts_with", "triage/"), "required_linear_history")
    hosted.maintainer.write({".github/dawnpatrol.yml": "state_ref: refs/dawnpatrol/state"})
    assert CHECKS["push rules"](context()).status == "ok"
    guard = Guard("triage/finding-", "refs/dawnpatrol/state", "main")
    assert (refusal(context, guard.state_ref, guard), refusal(context, LANE)) == (None, None)


def test_rules_that_may_or_may_not_refuse(hosted, context):
    for rule, options, status in [
        ("required_signatures", {"bypass": "always"}, "unknown"),
        (pattern("commit_message", "regex", "^feat"), {}, "unknown"),
        (pattern("branch_name", "regex", r"^\pL+"), {}, "unknown"),
        ("deletion", {"include": "dawnpatrol/*"}, "ok"),
        ("deletion", {"include": "triage/*"}, "problem"),
    ]:
        hosted.hub.lift_push_restrictions()
        hosted.hub.restrict_pushes(rule, **options)
        assert CHECKS["push rules"](context()).status == status, (rule, options)


def test_a_moved_repository(hosted, context):
    hosted.hub.move_to("megacorp/gadgets")
    result = CHECKS["token"](context())
    assert "acme/widgets was renamed or transferred, and is now megacorp/gadgets" in result.detail
    assert "git remote set-url origin https://github.com/megacorp/gadgets" in result.remedy


def test_a_fine_grained_token_with_and_without_a_read_token(hosted, context, monkeypatch):
    hosted.hub.is_private = True
    monkeypatch.setenv("GITHUB_TOKEN", hosted.hub.add_fine_grained_token())
    assert CHECKS["read access"](context()).remedy.startswith("No fine-grained token can read")
    monkeypatch.setenv("DAWNPATROL_READ_TOKEN", hosted.hub.token)
    assert CHECKS["read access"](context()).status == "ok"
