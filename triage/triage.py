"""`python3 triage/triage.py ARGS` is `dawnpatrol triage ARGS`, from a checkout."""

import importlib.util
import os
import sys
from pathlib import Path

_NEEDED = ("click", "defusedxml", "filelock", "pydantic", "pytest", "requests", "rich", "yaml")
_RERUN = "DAWNPATROL_SHIM_RERUN"


def _run() -> None:
    checkout = Path(__file__).resolve().parent.parent
    # Python put this folder first, where this file would hide the package of the same name.
    sys.path[0] = str(checkout)
    is_rerun = os.environ.pop(_RERUN, None)
    is_usable = sys.version_info >= (3, 11) and all(map(importlib.util.find_spec, _NEEDED))
    python = checkout / ".venv" / "bin" / "python"
    # The checkout's environment has the locked versions, so it wins once `make setup` has finished it.
    is_better = python.exists() and (not is_usable or (checkout / ".venv" / ".ready").exists())
    if is_better and not is_rerun and Path(sys.prefix).resolve() != python.parent.parent.resolve():
        os.execve(python, [str(python), __file__, *sys.argv[1:]], {**os.environ, _RERUN: "1"})
    if not is_usable:
        sys.stderr.write(f"dawnpatrol's dependencies are not installed. Set them up with: make -C {checkout} setup\n")
        sys.exit(2)

    from dawnpatrol.entry import main

    sys.argv.insert(1, "triage")
    main()


if __name__ == "__main__":
    _run()
