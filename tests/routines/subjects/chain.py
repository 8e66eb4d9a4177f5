"""Chains in this process, on the local state. Runs are started and ended by hand, so no body is executed."""

from types import SimpleNamespace

from gateways import clock
from routines.approval import approvals, rejections
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run
from routines.runner.inputs import RunInput, RunResult
from routines.runner.local_routines import LocalRoutines
from routines.runner.outbox import Outbox
from routines.runner.ready import ready_triggers
from routines.runner.recover import end_abandoned
from routines.runner.start import start_run
from routines.runner.trigger import READY, RunTrigger
from routines.subjects.overview import overviews
from state.config.catalog import load_catalog
from state.config.project import Config
from state.models.base import short_digest
from state.models.routine_state import RoutineState
from state.models.run_record import new_run_id
from state.models.subject_job import NewSubject
from state.store.routine_store import RoutineStore
from state.store.versions import from_versioned, to_versioned
from tests.support.beats import routine_files

FIRST = {"for_each": "item", "sources": {"feed": "true"}, "run": "true"}
GATE = {"approval": "required"}


def stage(after, **keys):
    return {"after": after, "start": "ready", "run": "true"} | keys


class _StoreInMemory(RoutineStore):
    def __init__(self):
        self.state = RoutineState()

    def refresh(self):
        pass

    def update(self, change, subject):
        self.state = change(self.state)


class Chain:
    def __init__(self, folder, report_to=(), **routines):
        self._folder, self._store = folder, _StoreInMemory()
        self._config = Config(report_to=report_to)
        self.write(**routines)

    def write(self, **routines):
        for name, text in routine_files(**routines).items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_text(text)
        (self._folder / ".git/dawnpatrol").mkdir(parents=True, exist_ok=True)
        repository = SimpleNamespace(private_dir=self._folder / ".git/dawnpatrol", root=self._folder)
        workspace = SimpleNamespace(
            root=self._folder, config=self._config, github=None, require_checkout=lambda: repository
        )
        workspace.within = lambda seconds: SimpleNamespace(hosting=lambda branch: None)
        catalog = load_catalog(self._folder, self._config)
        self.local = LocalRoutines(catalog, Outbox(repository), "here", self._config.report_to, False)
        self.context = RoutineContext(workspace, self.local, self._store, "main")

    @property
    def state(self):
        return self._store.state

    def store_again(self):
        """Write the state and read it back."""
        self._store.state = from_versioned(RoutineState, to_versioned(self.state).encode(), "state")

    def start(self, name, trigger):
        return start_run(self.context, self.local.catalog.get(name), trigger, new_run_id(clock.now()))

    def end(self, started, status="done", text=None, **result):
        assert isinstance(started, RunInput), started
        run = started.run
        digest = self.local.outbox.save(run, run.run_id if text is None else text) if status == "done" else None
        return finish_run(self.context, RunResult(run_id=run.run_id, status=status, digest=digest, **result))

    def list_items(self, name, *subjects, checkpoint="later"):
        new = tuple(NewSubject(digests=(short_digest(f"{s} {checkpoint}"),), subject=s) for s in subjects)
        items = ", ".join(f'{{"id": "{subject}"}}' for subject in subjects)
        return self.end(
            self.start(name, RunTrigger()),
            text=f'{{"items": [{items}]}}',
            subjects=new,
            new_ids=tuple(subject.digests[0] for subject in new),
            checkpoints={"feed": checkpoint},
        )

    def ready(self, name, trigger=READY):
        end_abandoned(self.context)
        return ready_triggers(self.local, self.state, self.local.catalog.get(name), trigger, clock.now())

    def run_ready(self, name, status="done", **result):
        """Run a stage for each subject that is ready, and return the runs by subject."""
        runs = [self.end(self.start(name, trigger), status, attempts=1, **result) for trigger in self.ready(name)]
        return {run.subject: run for run in runs}

    def approve(self, run):
        waiting = approvals.run_awaiting_approval(self.context, run.run_id)
        return approvals.approve(self.context, run.run_id, waiting.approval_request.scope, "ada", clock.now())

    def reject(self, run, reason=""):
        return rejections.reject(self.context, run.run_id, "ada", clock.now(), reason)

    @property
    def standing(self):
        return {job.subject: f"{job.stage} {job.status}" for job in overviews(self.local, self.state, clock.now())}
