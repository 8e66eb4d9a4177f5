"""A task as a routine."""

from routines.core.workspace import Workspace
from routines.loop.task_routine import routine_for
from state.config.catalog import Catalog
from state.config.project import Config
from state.models.task import LoopTask, TaskAction
from tests.triage.plan.builders import NOW


def test_a_typed_command_is_run_as_typed(tmp_path):
    action = TaskAction(kind="command", text="echo a\\ ")
    task = LoopTask(id="1", job=action, folder="/caf\udce9", created_at=NOW, pace="once")
    routine = routine_for(task, Workspace(tmp_path, None, Config(), None, None), Catalog({}, {}))
    assert routine.run == "cd '/caf\udce9' || exit; echo a\\ "
