"""Chains through the real command, on a simulated clock."""

import json
import signal
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.processes import wait_for
from tests.support.routines import everything_in, output_of

pytestmark = pytest.mark.slow

START = datetime(2027, 3, 1, 9, tzinfo=UTC)
OFTEN, GATE = "*/5 * * * *", {"approval": "required"}
MODES = {"acme": "new", "bolt": "renewal", "cora": "new", "dune": "renewal", "elm": "new"}
STAGES = ("research", "brief", "letter", "send")
# Adds a line to its upstream's output. While the file `hang` is there, it stops at Elm's letter.
STAGE = """\
import json, os, sys, time
given = json.load(sys.stdin)
if (given["routine"], given["subject"]) == ("letter", "elm") and os.path.exists("hang"):
    open("hanging", "w").write("yes\\n")
    time.sleep(200)
before = given["upstream"]["output"] if given["upstream"] else given["items"][0]["note"] + "\\n"
print(before + " ".join(filter(None, [given["routine"], given["subject"], given["mode"], given["feedback"]])))
"""


class Operator:
    """Each command comes some minutes after the last."""

    def __init__(self, routines):
        self.routines, self.now = routines, START

    def do(self, *args, minutes=0, **options):
        self.now += timedelta(minutes=minutes, seconds=10)
        return self.routines.do(*args, at=self.now, **options)

    def tick(self):
        return self.do("tick", minutes=5)["runs"]


def test_five_subjects_in_two_modes_go_through_four_gates(routines):
    project, operator, approved = routines.project, Operator(routines), set()
    items = [{"id": subject, "mode": mode, "note": f"private note on {subject}"} for subject, mode in MODES.items()]
    report_to = "report_to: {webhook: '${HOOK}/ops', also: [approvals, rejections, withdrawals]}"
    project.write({"stage.py": STAGE, "hang": "", ".github/dawnpatrol.yml": report_to})
    body, crm = {"run": "python -S stage.py", **GATE}, routines.source("crm", *items)
    routines.write("research", for_each="item", max_jobs=4, schedule="0 9 * * *", sources={"crm": crm}, **body)
    routines.write("brief", after="research", start="ready", **body)
    routines.write("letter", after="brief", start="ready", **body)
    routines.write("send", after="letter", schedule=OFTEN, deliver=["${HOOK}"], **body)

    def tick():
        return {(run["routine"], run["subject"]): run for run in operator.tick() if run["job"]}

    def approve(*runs):
        for run in runs:
            operator.do("approve", run["run_id"])
            approved.add(output_of(run))

    first = tick()
    assert list(first) == [("research", subject) for subject in ("acme", "bolt", "cora", "dune")]
    assert operator.do("subjects", "--cancel", "dune")["subjects"][3]["status"] == "queued"
    approve(*(first["research", subject] for subject in ("acme", "bolt", "cora")))

    second = tick()
    operator.do("approve", "brief", "--subject", "bolt", "--reject", "--reason", "in fewer words")
    operator.do("approve", "brief", "--subject", "cora", "--reject")
    approve(second["brief", "acme"], second["research", "elm"])

    third = tick()
    assert set(third) == {("brief", "bolt"), ("brief", "elm"), ("letter", "acme")}
    approve(*third.values())
    # Acme's letter is approved, and then the brief that it was built on is edited.
    edited = Path(second["brief", "acme"]["output"])
    edited.write_text(edited.read_text() + "edited by hand\n")

    operator.now += timedelta(minutes=5)
    killed = project.start("tick", env=routines.clock(operator.now))
    wait_for(project.path / "hanging")
    killed.send_signal(signal.SIGKILL)
    killed.communicate()
    project.write({"hang": None})

    assert set(tick()) == {("letter", "elm")}
    assert [message for message in routines.sent if message["type"] == "output"] == []
    approve(*operator.do("approve")["runs"])
    for _ in range(2):
        approve(*tick().values())
    tick()
    assert [run for run in operator.do("tick", minutes=24 * 60)["runs"] if run["job"]] == []

    def letter(subject, after_brief="\n"):
        lines = [f"{stage} {subject} {MODES[subject]}" for stage in STAGES]
        return f"private note on {subject}\n{lines[0]}\n{lines[1]}{after_brief}{lines[2]}\n{lines[3]}\n"

    sent = [(m["subject"], m["mode"], m["text"]) for m in routines.sent if m["type"] == "output"]
    assert sorted(sent) == [
        ("acme", "new", letter("acme", "\nedited by hand\n")),
        ("bolt", "renewal", letter("bolt", " in fewer words\n")),
        ("elm", "new", letter("elm")),
    ]
    assert {text for _, _, text in sent} <= approved
    endings = [(job["subject"], job["status"]) for job in operator.do("subjects")["subjects"]]
    assert sorted(endings) == list(zip(MODES, ("done", "done", "rejected", "cancelled", "done"), strict=True))
    notices = Counter((m["type"], m["job"]["subject"]) for m in routines.sent if m["type"] not in ("end", "output"))
    assert {key: number for key, number in notices.items() if key[0] != "approval"} == {
        ("withdrawal", "dune"): 1,
        ("rejection", "bolt"): 1,
        ("rejection", "cora"): 1,
        ("withdrawal", "acme"): 2,
    }
    assert [m["job"]["subject"] for m in routines.sent if m.get("status") == "interrupted"] == ["elm"]
    assert "private note" not in everything_in(project)


def test_an_approved_stage_goes_on_although_its_whole_chain_is_due(routines):
    operator = Operator(routines)
    routines.write("a", schedule=OFTEN, run="echo $DAWNPATROL_RUN_ID")
    routines.write("b", schedule=OFTEN, after="a", run='cat "$DAWNPATROL_UPSTREAM"', **GATE)
    routines.write("c", schedule=OFTEN, after="b", run='cat "$DAWNPATROL_UPSTREAM"', deliver=["${HOOK}"])
    operator.tick()
    approved = operator.do("approve", "b")
    assert [run["routine"] for run in operator.tick()] == ["c", "a", "b"]
    assert routines.texts == [output_of(approved)]


def test_run_and_loop_take_new_items_through_the_stages_that_are_ready(routines):
    routines.write("first", for_each="item", max_jobs=1, sources={"feed": routines.source("feed", 1, 2)}, run="cat")
    routines.write("second", after="first", start="ready", run="cat", deliver=["${HOOK}"])
    asked = routines.run("first")
    assert (asked["items"], asked["job"]) == (2, None)
    steps = [f"{run['routine']} {run['subject']}" for run in asked["later_runs"]]
    assert steps == ["first 1", "second 1", "first 2", "second 2"]

    routines.source("feed", 2, 3, {"name": "no id"})
    assert "without an `id`" in routines.run("first", expect=1)["errors"][0]
    routines.source("feed", 2, 3)
    assert len(routines.do("loop", "5m", "first", "--max-runs", "1")["runs"]) == 3
    assert [json.loads(text)["subject"] for text in routines.texts] == ["1", "2", "3"]


def test_pause_says_that_routines_go_on_and_the_variable_stops_them(routines):
    routines.write("digest", run="echo News")
    assert "Routines still run" in routines.do("pause")["reply"]
    assert routines.run("digest", env={"DAWNPATROL_PAUSED": "true"})["status"] == "skipped"
    assert (routines.run("digest")["status"], routines.trace()) == ("done", ["digest.run"])
