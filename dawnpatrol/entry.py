"""The entry point. Our package names are generic, so it makes sure that they are ours before importing any."""

import atexit
import gc
import os
import sys
from pathlib import Path


def main() -> None:
    _put_our_packages_first()
    # Imports make many objects and no garbage. Collecting then, and again at exit, is much of a quiet run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from dawnpatrol.cli import cli

    cli(prog_name="dawnpatrol")


def _put_our_packages_first() -> None:
    """Reorder `sys.path`, so that with `PYTHONPATH=.` a project's `state/` or `yaml.py` does not replace ours."""
    foreign = {Path(entry).resolve() for entry in [*os.environ.get("PYTHONPATH", "").split(os.pathsep), "."]}
    sys.path.sort(key=lambda entry: Path(entry).resolve() in foreign)
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
