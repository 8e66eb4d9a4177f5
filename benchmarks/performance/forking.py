"""Run the real entry point many times and import it once. Each line of input is a clock offset, then arguments."""

import importlib
import os
import sys

from dawnpatrol.entry import main
from state.models.base import Model

_SLOW_TO_IMPORT = (
    "github",
    "dawnpatrol.cli",
    "dawnpatrol.commands.triage",
    "triage.findings.linking",
    "triage.sources.actions",
    "triage.sources.checks",
    "triage.readers.archive",
    "triage.readers.logs.runners",
    "triage.readers.reports.registry",
    "triage.readers.logs.job",
)


def _build_schemas(base):
    for model in base.__subclasses__():
        model.model_rebuild()
        _build_schemas(model)


def _run(offset, *args):
    os.environ["DAWNPATROL_CLOCK_OFFSET"] = offset
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.argv[1:], code = args, 1
    try:
        main()
    except SystemExit as ending:
        code = ending.code or 0
    finally:
        os._exit(code)


if __name__ == "__main__":
    for name in _SLOW_TO_IMPORT:
        importlib.import_module(name)
    _build_schemas(Model)
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(*line.split())
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
