"""Show a loop's task as text or JSON."""

from datetime import datetime, timedelta

from gateways import clock
from gateways.secrets import redact
from routines.loop.intervals import in_words, jitter_of
from state.markup import one_line
from state.models.task import LoopTask


def local_time(moment: datetime) -> str:
    is_near = abs(moment - clock.now()) < timedelta(hours=12)
    return moment.astimezone().strftime("%H:%M:%S" if is_near else "%Y-%m-%d %H:%M")


def describe_action(task: LoopTask) -> str:
    job = task.job
    return "the prompt in loop.md" if job.kind == "loop.md" else f"the {job.kind} `{one_line(job.text, 80)}`"


def describe_pace(task: LoopTask) -> str:
    if task.watch:
        return f"on new lines from `{one_line(task.watch, 60)}`"
    if task.pace == "once":
        return f"once, after {in_words(task.seconds)}"
    return f"every {in_words(task.seconds)}" if task.pace == "fixed" else "self-paced"


def as_json(task: LoopTask) -> dict[str, object]:
    stamps = {"created_at": task.created_at, "next_at": task.next_at, "expires_at": task.expires_at}
    commands = {"watch": task.watch, "until": task.until}
    return {
        "kind": task.job.kind,
        "task": redact(task.job.text),
        **task.model_dump(include={"id", "folder", "pace", "seconds", "fires", "spent", "max_runs", "max_cost"}),
        "jitter": jitter_of(task),
        **{name: command and redact(command) for name, command in commands.items()},
        **{name: moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ") for name, moment in stamps.items()},
    }
