"""What is due, and when."""

import json
import random
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from routines.runner.timetable import latest_due
from state.config.cron import Cron
from tests.support.routines import output_of

BANGKOK = ZoneInfo("Asia/Bangkok")
WEEKDAYS = [(7, 0), (7, 30), (8, 50), (9, 0), (9, 5), (9, 10)]
EIGHT = {
    **{f"at-{h}-{m}": (f"{m} {h} * * 1-5", time(h, m), lambda day: day.weekday() < 5) for h, m in WEEKDAYS},
    "weekly": ("0 8 * * 1", time(8), lambda day: day.weekday() == 0),
    "monthly": ("0 8 1 * *", time(8), lambda day: day.day == 1),
}


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def ran(ticked):
    return [run["routine"] for run in ticked["runs"]]


@pytest.mark.slow
def test_every_fire_of_a_quarter_is_accounted_for(routines):
    start, chance = datetime(2027, 1, 1, tzinfo=BANGKOK), random.Random(6)
    days = [start + timedelta(days=number) for number in range(90)]
    fires = {
        name: [datetime.combine(day, at, BANGKOK) for day in days if falls_on(day)]
        for name, (_, at, falls_on) in EIGHT.items()
    }
    crash = routines.project.path / "crash"
    for name, (schedule, _, _) in EIGHT.items():
        routines.write(name, schedule=schedule, timezone="Asia/Bangkok", run="! rm crash || kill -9 $PPID; echo ok")
    beats = [start]
    for number, day in enumerate(days):
        habit = "away" if 38 <= number < 47 else chance.choices(["awake", "naps", "away"], [1, 5, 2])[0]
        if habit == "awake":
            beats += sorted({datetime.combine(day, at, BANGKOK) for _, at, _ in EIGHT.values()})
        elif habit == "naps":
            beats.append(day + timedelta(minutes=chance.randrange(400, 620, 7)))
    beats.append(days[-1] + timedelta(hours=23))

    crashes = 0
    for beat in beats:
        if chance.random() < 0.06:
            crash.touch()
            routines.project.run("tick", env=routines.clock(beat), expect=None)
            crashes += not crash.exists()
            crash.unlink(missing_ok=True)
        routines.do("tick", at=beat)

    runs = routines.do("runs", at=beats[-1])["runs"][::-1]
    assert sum(map(len, fires.values())) == 400
    for name, expected in fires.items():
        spans = [[fire for fire in expected if last < fire <= beat] for last, beat in pairwise(beats)]
        own = [run for run in runs if run["routine"] == name]
        assert [(datetime.fromisoformat(run["due_at"]), run["missed"]) for run in own] == [
            (span[-1], len(span) - 1) for span in spans if span
        ]
        assert sum(run["missed"] + 1 for run in own) == len(expected)
    statuses = [run["status"] for run in runs]
    assert crashes and statuses.count("interrupted") == crashes == len(runs) - statuses.count("done")
    assert len(routines.trace()) == len(runs)


@pytest.mark.parametrize(
    ("schedule", "zone", "start", "expected"),
    [
        ("30 2 * * *", "America/New_York", utc(2027, 3, 13), [(13, 7, 30), (14, 7, 0), (15, 6, 30)]),
        ("30 1 * * *", "America/New_York", utc(2027, 11, 6), [(6, 5, 30), (7, 5, 30), (8, 6, 30)]),
        ("30 7 * * *", "Europe/Berlin", utc(2027, 3, 27), [(27, 6, 30), (28, 5, 30), (29, 5, 30)]),
        ("45 1 * * *", "Australia/Lord_Howe", utc(2027, 4, 2), [(2, 14, 45), (3, 14, 45), (4, 15, 15)]),
        ("0 0 * * *", "America/Santiago", utc(2027, 9, 4), [(4, 4, 0), (5, 4, 0), (6, 3, 0)]),
    ],
)
def test_a_daily_schedule_fires_once_on_the_day_that_the_clocks_change(schedule, zone, start, expected):
    # The cursor follows every beat, so the search also starts from inside the repeated hour.
    beats = [start + timedelta(minutes=minute) for minute in range(0, 3 * 1440, 5)]
    fires = [latest_due(Cron(schedule, zone), last, beat) for last, beat in pairwise(beats)]
    assert [(fire.due_at.day, fire.due_at.hour, fire.due_at.minute) for fire in fires if fire] == expected


def test_an_hourly_schedule_keeps_its_beat_through_the_repeated_hour():
    fire = latest_due(Cron("15 * * * *", "Europe/Berlin"), utc(2027, 10, 30, 22), utc(2027, 10, 31, 4))
    assert (fire.due_at, fire.missed) == (utc(2027, 10, 31, 3, 15), 5)


def test_a_gap_gives_one_catch_up_and_a_quiet_tick_writes_nothing(routines):
    routines.write("digest", schedule="30 7 * * 1-5", timezone="Asia/Bangkok", run="echo News")
    routines.write("unscheduled", run="echo News")
    assert ran(routines.do("tick", at=utc(2027, 1, 4, 0, 29))) == []

    (run,) = routines.do("tick", at=utc(2027, 1, 13, 9))["runs"]
    assert (run["due_at"], run["missed"], run["trigger"]) == ("2027-01-13T00:30:00Z", 7, "schedule")
    state = routines.project.git("rev-parse", "refs/dawnpatrol/local")
    assert routines.project.run("tick", env=routines.clock(utc(2027, 1, 14))).stdout == ""
    assert (routines.project.git("rev-parse", "refs/dawnpatrol/local"), routines.trace()) == (state, ["digest.run"])


@pytest.mark.slow
def test_a_dry_run_shows_what_is_due_and_a_wrong_clock_stops_nothing(routines):
    routines.write("digest", schedule="30 7 * * *", run="echo News")
    shown = routines.do("tick", "--dry-run", at=utc(2027, 1, 4, 7, 31))["routines"][1]
    assert (shown["due"], shown["next"], routines.trace()) == (True, "2027-01-05T07:30:00Z", [])
    assert "07:30" in shown["schedule"]

    routines.do("tick", at=utc(2099, 1, 1))
    assert ran(routines.do("tick", at=utc(2027, 1, 4, 7, 31))) == ["digest"]
    assert ran(routines.do("tick", at=utc(2027, 1, 4, 7, 0))) == []
    assert ran(routines.do("tick", at=utc(2027, 1, 4, 7, 31))) == []


def test_after_waits_on_state_and_not_on_the_clock(routines):
    routines.write("a-send", after="b-draft", schedule="0 7 * * *", run='cat "$DAWNPATROL_UPSTREAM"')
    routines.write("b-draft", schedule="30 7 * * *", run="echo Draft", approval="required")

    assert "has not run yet" in routines.do("tick", at=utc(2027, 1, 4, 7))["waiting"][0]["reason"]
    ticked = routines.do("tick", at=utc(2027, 1, 4, 7, 30))
    assert ran(ticked) == ["b-draft"] and "awaits approval" in ticked["waiting"][0]["reason"]
    routines.do("approve", "b-draft", at=utc(2027, 1, 4, 15))
    (run,) = routines.do("tick", at=utc(2027, 1, 4, 15, 1))["runs"]
    assert (output_of(run), routines.trace()) == ("Draft\n", ["b-draft.run", "a-send.run"])


@pytest.mark.slow
def test_an_upstream_output_is_used_once_and_not_past_a_failure(routines):
    routines.write("collect", run="cat data")
    routines.write("report", after="collect", run='cat "$DAWNPATROL_UPSTREAM"')
    assert "has not run yet" in routines.run("report", expect=1)["reason"]
    routines.project.write({"data": "one"})
    routines.run("collect")
    assert [routines.run("report")["status"] for _ in range(2)] == ["done", "skipped"]
    assert output_of(routines.do("run", "report", "--again")) == "one"

    routines.project.write({"data": None})
    routines.run("collect", expect=1)
    assert "ended as failed" in routines.do("run", "report", "--again", expect=1)["errors"][0]


def test_an_event_runs_its_listeners_with_the_payload_as_data(routines):
    routines.write("notes", events=["release"], when='grep -q v2 "$DAWNPATROL_INPUT"', run="cat")
    routines.write("other", events=["push"], schedule="* * * * *", run="cat")
    payload = {"tag": "v2 $(touch owned)"}

    (run,) = routines.do("tick", "--event", "release", "--payload", "-", stdin=json.dumps(payload))["runs"]
    assert json.loads(output_of(run))["event"] == {"name": "release", "payload": payload}
    assert routines.trace() == ["notes.when", "notes.run"] and not (routines.project.path / "owned").exists()
