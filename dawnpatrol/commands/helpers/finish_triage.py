from dawnpatrol.views import output, triage_view
from gateways.errors import DawnpatrolError
from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome
from state.config.routine_files import routine_files


def finish_triage(outcome: Outcome, workspace: Workspace, *, as_json: bool, home: str | None = None) -> int:
    """Announce a triage's outcome to routines and `report_to`, show it, and return the exit code."""
    is_announced = True
    if not outcome.dry_run and (workspace.config.report_to or routine_files(workspace.root)):
        from routines.runner.report_triage import report_triage  # slow to import, and most projects have no use for it

        try:
            run = report_triage(workspace, outcome, home)
            is_announced = run is None or run.delivery_status != "delivery-failed"
        except DawnpatrolError as error:
            output.say_error(f"The end of this run was not announced: {error}")
            is_announced = False
    triage_view.show(outcome, workspace, as_json=as_json)
    return outcome.exit_code or int(not is_announced)
