"""The report on routines, approvals and subjects, and that it shows each finding once."""

from pathlib import Path

from routines.runner.trigger import RunTrigger
from state.models.ledger import Ledger
from state.models.triage_state import TriageState
from tests.dawnpatrol.report import states
from tests.dawnpatrol.report.support import report
from tests.routines.subjects.chain import FIRST, GATE, Chain, stage

PATCH = "--- a/notes.md\n+++ b/notes.md\n@@ -1 +1 @@\n-old private line\n+new <b>private</b> line\n"


def store_busy_routines(project, triage=None, history=None):
    """Subjects at three stages, an approval with a diff and no target, and a failed delivery."""
    agent = {"agent": "claude", "include": "README.md", "tools": ["Read", "Bash(git log *)"], "env": ["CRM_KEY"]}
    chain = Chain(
        project.path,
        research=FIRST | GATE | {"max_jobs": 3, "mode": "renewal"},
        letter={"after": "research", "start": "ready", "deliver": "${HOOK}"} | GATE | agent,
        send=stage("letter", **GATE),
        notes={"run": "true"} | GATE,
        digest={"run": "true", "deliver": "${HOOK}"},
    )
    project.commit({})
    chain.list_items("research", "acme", "bolt", "cora", "dune", "elm")
    research = chain.run_ready("research", text="private research")
    chain.approve(research["acme"])
    chain.reject(research["cora"])
    chain.run_ready("letter", text="Dear Acme,\n\na private letter.")
    notes, digest = (chain.end(chain.start(name, RunTrigger()), text="private notes") for name in ("notes", "digest"))
    chain.local.outbox.write(chain.local.outbox.patch_of(notes), PATCH)
    failed = digest.deliveries[0].but(attempts=1, tried_at=digest.ended_at, error="The server answered 503.")
    states.store(project, triage or TriageState(), history, chain.state.with_run(digest.but(deliveries=(failed,))))


def test_it_says_what_is_being_decided_and_where_each_subject_stands(project):
    store_busy_routines(project)
    facts, text = report(project)
    assert [(need["title"], need["detail"]) for need in facts["needs"]] == [
        ("research for bolt", "Once approved, `letter` may build on it."),
        ("letter for acme", "Once approved, it goes to webhook $HOOK, and `send` may build on it."),
        ("notes: its output waits for approval", "Once approved, it stays in the outbox: it has no target."),
        ("1 message from digest did not reach webhook $HOOK", "The server answered 503."),
    ]
    assert [f"{job['subject']} {job['stage']} {job['status']}" for job in facts["subjects"]] == [
        "acme letter awaiting-approval",
        "bolt research awaiting-approval",
        "dune research queued",
        "elm research queued",
        "cora research rejected",
    ]
    routines = {routine["name"]: routine for routine in facts["routines"]}
    assert routines["digest"]["runs"][0]["tone"] == "bad"
    assert routines["letter"]["may"] == {
        "read": ["The repository's files", "The output of `research`", "The variables `CRM_KEY`"],
        "run": ["The agent claude, with `Read`, `Bash(git log *)`", "Up to $2.00 a run and $10.00 a day"],
        "send": ["To webhook $HOOK, once a person approves"],
    }
    assert "private" not in text

    facts, text = report(project, "--with-output")
    assert [need["output"] for need in facts["needs"]][:2] == ["private research", "Dear Acme,\n\na private letter."]
    assert "<ins>+new &lt;b&gt;private&lt;/b&gt; line</ins>" in text


def test_a_finding_is_shown_once_with_a_way_to_its_diff(project):
    waiting, quiet = (
        states.drafted("f1", None, "unverified"),
        states.drafted("f2", None, "unverified").but(state="snoozed"),
    )
    states.store(project, TriageState(Ledger(findings=(waiting, quiet))))
    facts, _ = report(project)
    page = Path(facts["path"]).read_text().replace("<wbr>", "")
    assert page.count("Build failure in") == 2
    for name in ("f1", "f2"):
        assert page.count(f'id="finding-{name}"') == 1
        assert f"git diff {'a' * 12}...triage/finding-{name}" in page
