"""Which step of a job is replayed."""

from types import SimpleNamespace

from lanes.replay.failed_job import _replay_of
from state.models.finding import JobResult
from tests.lanes.replay.workflow.support import jobs_in, workflow


def test_a_test_that_passed_on_a_retry_is_replayed_in_the_jobs_last_check():
    jobs, files = jobs_in(workflow("pip install .", "pytest")), SimpleNamespace(read={}.get)
    red = JobResult(suite="actions:CI", job="test", label="CI / test", run="1")
    assert _replay_of(red.but(outcome="passed"), [jobs], files).command == "pytest"
    assert "does not say which step" in _replay_of(red, [jobs], files)
