"""What a loop says as it goes."""

from dawnpatrol.views import output, run_view, task_view
from gateways import clock
from gateways.files import decode
from gateways.message import as_message
from routines.loop.intervals import in_words, jitter_of
from routines.loop.main_loop import LiveTask, TaskEnding
from routines.loop.run_task import TaskRun
from routines.runner.context import RoutineContext
from routines.runner.timetable import DueRun
from state.config.project import CONFIG_PATH
from state.config.routine_files import path_of
from state.markup import count
from state.models.run_record import RunRecord
from state.models.task import NAME_PREFIX, LoopTask

_MOST_SHOWN = 20_000


class Narrator:
    """With `as_json`, its words go to stderr, and the runs are kept for the one object at the end."""

    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._runs: list[dict[str, object]] = []
        self._errors: list[str] = []
        self._unmeasured: set[str] = set()

    def say(self, text: str) -> None:
        output.say(text, aside=self._as_json)

    def began(self, task: LoopTask, notes: list[str]) -> None:
        self.say(f"Task {task.id}: {task_view.describe_action(task)}, {task_view.describe_pace(task)}.")
        if jitter := jitter_of(task):
            notes = [*notes, f"Runs after the first come {in_words(jitter)} late: that is this task's jitter."]
        if task.next_at and task.next_at > clock.now():
            notes = [*notes, f"It runs at {task_view.local_time(task.next_at)}."]
        if task.pace != "once":
            notes = [*notes, f"It expires at {task_view.local_time(task.expires_at)}. Ctrl-C stops the loop."]
        for note in notes:
            self.say(f"  {note}")

    def ran(self, task_run: TaskRun, due: DueRun) -> None:
        task, context, run = task_run.task, task_run.context, task_run.run
        if task.pace == "once":
            output.ring()
        if task.job.kind == "reminder":
            is_late = (clock.now() - due.due_at).total_seconds() > 60
            self._note(task, f"Reminder{f' for {task_view.local_time(due.due_at)}' * is_late}: {task.job.text}")
        if task_run.error:
            self._error(task, task_run.error)
        for each in filter(None, [run, *task_run.later_runs]):
            assert context is not None
            self._ran_one(task, context, each)

    def _ran_one(self, task: LoopTask, context: RoutineContext, run: RunRecord) -> None:
        if self._as_json:
            self._runs.append({"task": task.id, **run_view.as_json(context.local.outbox, run)})
        if task.job.kind != "reminder":
            self._show(task, context, run)
        is_unmeasured = run.agent and run.cost is None and run.status in ("done", "silent")
        if is_unmeasured and task.max_cost is not None and task.id not in self._unmeasured:
            self._unmeasured.add(task.id)
            self.warn(task, "Its agent reports no cost, so --max-cost cannot stop it. Bound it with --max-runs.")

    def waits(self, task: LoopTask, reason: str) -> None:
        self._note(task, f"waits. {reason}")

    def scheduled(self, task: LoopTask, reason: str) -> None:
        if task.next_at and reason:
            self._note(task, f"next in {in_words(task.seconds)}, at {task_view.local_time(task.next_at)}: {reason}")
        elif task.next_at:
            self._note(task, f"next at {task_view.local_time(max(task.next_at, clock.now()))}")

    def warn(self, task: LoopTask, message: str) -> None:
        output.say_warning(f"{task.id}: {message}")

    def ended(self, task: LoopTask, ending: TaskEnding) -> None:
        if ending.cause == "failed":
            self._error(task, ending.reason)
        elif task.job.kind != "reminder" or ending.cause != "done":
            self._note(task, f"ended. {ending.reason}")

    def finish(self, status: str, tasks_run: list[LiveTask]) -> None:
        if kept := " ".join(entry.task.id for entry in tasks_run if entry.ending is None):
            output.say(f"\nStopped. To go on: dawnpatrol loop --resume {kept}", aside=True)
        if self._as_json:
            tasks = [
                {
                    **task_view.as_json(entry.task),
                    **({"next_at": None} if entry.ending else {}),
                    "ended": entry.ending and entry.ending.cause,
                    "reason": entry.ending.reason if entry.ending else "",
                }
                for entry in tasks_run
            ]
            output.print_json({"status": status, "tasks": tasks, "runs": self._runs, "errors": self._errors})

    def _show(self, task: LoopTask, context: RoutineContext, run: RunRecord) -> None:
        facts = [
            run.run_id,
            "" if run.cost is None else f"${run.cost:.2f}",
            f"in place of {count(run.missed, 'missed due')} too" if run.missed else "",
        ]
        note = "" if run.errors else run_view.note_on(run)
        is_other = run.job or (task.job.kind == "routine" and run.routine != task.job.text)
        name = f"{run_view.name_of(run)}: " if is_other else ""
        self._note(task, f"{name}{run_view.status_of(run)} ({', '.join(filter(None, facts))}) {note}".rstrip())
        text = decode(context.output_of(run) or b"").rstrip() if run.status != "silent" and not run.lists_items else ""
        if len(text) > _MOST_SHOWN:
            text = f"… All of it is in {context.local.outbox.path_of(run)}\n{text[-_MOST_SHOWN:].partition(chr(10))[2]}"
        if text:
            self.say(text)
        log = context.local.outbox.log_of(run)
        complaints = decode(log.read_bytes()).removeprefix("--- The command\n").rstrip() if log.exists() else ""
        if complaints:
            output.say(complaints[-_MOST_SHOWN:], aside=True)
        for error in run.errors:
            self._error(task, as_message(error).without_output if complaints and not run.agent else error)
        for delivery in run.deliveries:
            if delivery.carries == "output" and delivery.state == "delivered":
                self._note(task, f"delivered to {delivery.label}")

    def _note(self, task: LoopTask, text: str) -> None:
        self.say(f"[{task_view.local_time(clock.now())} {task.id}] {text}")

    def _error(self, task: LoopTask, message: str) -> None:
        if task.job.kind != "routine":
            # The runner's remedies name a routine's file and keys, and this one has neither.
            message = message.replace(path_of(NAME_PREFIX + task.id), str(CONFIG_PATH))
            message = message.replace("raise `timeout`", "raise --timeout")
        if self._as_json:
            self._errors.append(message)
        output.say_error(f"{task.id}: {message}")
