"""How the commands about routines begin."""

from dawnpatrol.options import open_workspace
from routines.runner.desk import Desk
from routines.runner.recovery import recover


def open_desk(repo: str | None, *, local: bool) -> Desk:
    workspace, _ = open_workspace(repo, local=local)
    desk = Desk.open(workspace)
    recover(desk)
    return desk
