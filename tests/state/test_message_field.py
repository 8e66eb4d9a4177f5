import json
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from gateways.message import Message, as_message, quoting
from state.models.message_field import from_job_json, to_job_json
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.store.triage_files import read_runs, write_runs
from state.store.versions import from_versioned, to_versioned

RUN = RunRecord(run_id="r", routine="triage", started_at=datetime(2027, 1, 1, tzinfo=UTC), triage_status="failed")
FILES = {
    "state": (
        lambda run: to_versioned(RoutineState(runs=(run,))),
        lambda content: from_versioned(RoutineState, content, "logbook.json").runs[0],
    ),
    "lines": (lambda run: write_runs([run]), lambda content: read_runs(content)[0]),
    "job": (to_job_json, lambda content: from_job_json(RunRecord, content)),
}


@pytest.mark.parametrize(("write", "read"), FILES.values(), ids=FILES)
def test_positions_are_stored_beside_plain_strings(write, read):
    messages = (Message("Held: no money"), quoting("Held: git failed", "private"), Message("Saw private", quote_at=3))
    stored = write(RUN.but(reason=messages[0], errors=messages))
    run = read(stored.encode()).but(items=1)
    assert [text.own_words for text in (run.reason, *run.errors)] == [m.own_words for m in (messages[0], *messages)]
    as_the_release_writes = json.loads(write(RUN.but(reason=str(messages[0]), errors=tuple(map(str, messages)))))
    assert json.loads(stored) == as_the_release_writes | {"quotes": json.loads(stored)["quotes"]}
    assert as_message(read(json.dumps(as_the_release_writes).encode()).errors[1]).own_words == "Held: …"


def test_half_a_surrogate_pair_keeps_its_positions():
    write, read = FILES["state"]
    stored = write(RUN.but(reason=quoting("Held: git failed", "\ud800"))).encode(errors="replace")
    assert read(stored).reason.own_words == "Held: git failed: …"


@pytest.mark.parametrize("quotes", [[], {"a": 1}, {"a": [-1, 0]}, {"a": ["x", 0]}])
def test_a_job_cannot_send_positions_of_another_shape(quotes):
    with pytest.raises(ValidationError):
        from_job_json(RunRecord, json.dumps(json.loads(to_job_json(RUN)) | {"quotes": quotes}).encode())
