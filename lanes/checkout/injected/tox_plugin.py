"""A tox plugin that lets our pytest plugin through tox's filter of the environment, whatever its config says."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pluggy


@pluggy.HookimplMarker("tox")(optionalhook=True)
def tox_before_run_commands(tox_env: Any) -> None:
    if "DAWNPATROL_PYTEST" not in os.environ:
        return
    own = tox_env.environment_variables
    added = {
        "DAWNPATROL_PYTEST": os.environ["DAWNPATROL_PYTEST"],
        "PYTEST_PLUGINS": ",".join(filter(None, [own.get("PYTEST_PLUGINS"), "_dawnpatrol_pytest"])),
        "PYTHONPATH": os.pathsep.join(filter(None, [own.get("PYTHONPATH"), str(Path(__file__).parent)])),
    }
    tox_env.conf["set_env"].update(added)
    own.update(added)
