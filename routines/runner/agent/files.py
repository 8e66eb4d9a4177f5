"""Read the files that a routine names."""

from pathlib import Path

from gateways.errors import UsageError
from gateways.files import read_text
from state.config.project import MAX_CONFIG_BYTES
from state.config.routine import Routine
from state.config.routine_files import path_of


def wrong_value(routine: Routine, field: str, problem: str) -> UsageError:
    return UsageError(f"{path_of(routine.name)} has a wrong value for `{field}`", problem)


def read_named(routine: Routine, field: str, name: str, root: Path) -> str:
    if "\0" in name or Path(name).is_absolute():
        raise wrong_value(routine, field, f"Give {name!r} as a path from the repository's root.")
    try:
        return read_text(root / name, "file", MAX_CONFIG_BYTES)
    except UsageError as error:
        raise wrong_value(routine, field, f"{error} Paths start at the repository's root.") from error
