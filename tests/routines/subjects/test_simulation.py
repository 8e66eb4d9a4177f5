"""Seeded days of approvals, edits, rejections, cancellations, failures and kills, with a real webhook."""

import random
from collections import Counter

import pytest

from gateways import clock
from routines.approval.approvals import review_requests
from routines.delivery.queue import send_everything
from routines.runner.trigger import RunTrigger
from routines.subjects.jobs import with_ended_job
from tests.routines.subjects.chain import FIRST, GATE, Chain, stage
from tests.support.receiver import Receiver

SUBJECTS, STAGES, MOST_JOBS = ("acme", "bolt", "cora", "dune", "elm"), ("brief", "check", "letter"), 2


class Day:
    def __init__(self, folder, receiver, seed):
        self.random, self.receiver, self.endings, self.approved = random.Random(seed), receiver, {}, {}
        self.chain = Chain(
            folder,
            brief=FIRST | GATE | {"max_jobs": MOST_JOBS},
            check=stage("brief"),
            letter=stage("check", **GATE, deliver=receiver.url),
        )
        self.chain.list_items("brief", *SUBJECTS)

    def work(self, endings=("done", "done", "failed", "killed")):
        for name in STAGES:
            for trigger in self.chain.ready(name, RunTrigger()):
                started = self.chain.start(name, trigger)
                if (ending := self.random.choice(endings)) != "killed":
                    self.chain.end(started, ending, text=f"{started.upstream and started.upstream.output}|{name}")

    def approve(self):
        for run in review_requests(self.chain.context):
            self.approved[run.run_id] = self._text(run)
            self.chain.approve(run)

    def send(self):
        """What arrives is approved as it stands, and is built on an approved brief as that stands."""
        self.receiver.requests.clear()
        send_everything(self.chain.context)
        for message in (request.json for request in self.receiver.requests):
            job = self.chain.state.find(message["run_id"]).job
            brief = self.chain.state.newest_output("brief", job)
            assert job not in self.endings
            assert message["text"] == self.approved[message["run_id"]]
            assert (
                message["text"].startswith(self.approved[brief.run_id])
                and self._text(brief) == self.approved[brief.run_id]
            )

    def edit(self):
        if runs := [run for run in self.chain.state.runs if run.has_output and run.job not in self.endings]:
            run = self.random.choice(runs)
            self.chain.local.outbox.save(run, f"{self._text(run)} edited")

    def reject(self):
        if waiting := review_requests(self.chain.context):
            self.chain.reject(self.random.choice(waiting), self.random.choice(["", "Again", "Again"]))

    def cancel(self):
        job, local = self.random.choice(self.chain.state.jobs), self.chain.local
        self.chain.context.store.update(lambda s: with_ended_job(local, s, job.id, "cancelled", "No.", clock.now()), "")

    def check(self):
        state = self.chain.state
        assert len(state.started_jobs() & {job.id for job in state.open_jobs()}) <= MOST_JOBS
        for job in state.jobs:
            assert self.endings.setdefault(job.id, job) == job if job.ending else job.id not in self.endings

    def _text(self, run):
        return self.chain.local.outbox.read(run).decode()


@pytest.mark.parametrize("seed", range(4))
def test_each_job_ends_once_and_sends_only_what_is_approved(tmp_path, seed):
    with Receiver() as receiver:
        day = Day(tmp_path, receiver, seed)
        steps = [day.work, day.approve, day.send, day.edit, day.reject, day.cancel]
        to_the_end = [day.send, lambda: day.work(["done"]), day.approve] * 12
        for step in [*day.random.choices(steps, [8, 6, 3, 4, 2, 0.5], k=40), *to_the_end]:
            step()
            day.check()

    state = day.chain.state
    sent = Counter(run.job for run in state.runs if run.delivery_status == "delivered")
    assert state.open_jobs() == []
    assert sent == Counter(job.id for job in state.jobs if job.ending == "done")
