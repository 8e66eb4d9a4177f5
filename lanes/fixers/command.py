"""Run a configured command, such as a formatter or a lock-file update."""

from lanes.fixers.task import FixTask
from state.config.project import FixCommand, matches_any
from state.markup import one_line
from state.models.finding import Problem
from state.models.work import Attempt, PatchOrigin
from triage.findings.fingerprint import without_matrix_cell


def try_commands(task: FixTask) -> None:
    problem, config = task.order.finding.problem, task.context.config
    if (revision := task.order.finding.work.revision) and revision.kind == "review":
        return
    for command in (command for command in config.fixers if problem and _applies(command, problem)):
        with task.checkout() as checkout:
            task.reset_checkout(checkout)
            # The owner's own command, and a lock-file update needs the network.
            done = checkout.run(command.run, network=True, timeout=config.test_timeout)
            patch = b"" if done.timed_out else checkout.tree.changes()
        attempt = Attempt(fixer=f"the command {command.run}", outcome="timed-out" if done.timed_out else "no-change")
        # Formatters exit with 1 when they change something, so only a failure with no change is one.
        if done.code != 0 and not patch:
            note = one_line((done.stderr or done.stdout)[-300:], 300)
            attempt = attempt.but(outcome="timed-out" if done.timed_out else "crashed", note=note)
        task.submit(attempt, patch, origin=PatchOrigin(kind="command", name=one_line(command.run)))
        if task.progress.has_patch:
            return


def _applies(command: FixCommand, problem: Problem) -> bool:
    names = [name for red in problem.red for name in (red.job, red.label, without_matrix_cell(red.job))]
    is_for_job = command.job is None or matches_any((command.job,), *names)
    return is_for_job and command.failure_class in (None, problem.failure_class)
