"""Load a repository's routines. A bad file is set aside with its error, and the others still load."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from gateways.errors import UsageError
from gateways.files import read_text
from state.config.project import MAX_CONFIG_BYTES, Config
from state.config.routine import FrontMatter, Routine, checked_name
from state.config.routine_files import path_of, routine_files
from state.config.yaml_file import load_yaml
from state.models.run_record import TRIAGE

_FRONT_MATTER = re.compile(r"(\s*^---[ \t]*\n.*?)^(?:---|\.\.\.)[ \t]*$\n?(.*)", re.S | re.M)
_FOR_AGENTS = ("tools", "include", "mcp")
_FOR_TRIAGE = {"description", "schedule", "timezone", "events", "lock", "when", "env", "timeout", "deliver", "public"}


@dataclass(frozen=True)
class Catalog:
    routines: dict[str, Routine]
    """Ordered so that each follows the one that it waits for."""
    broken: dict[str, str]
    """For each bad file's routine, what is wrong with it."""
    fileless: frozenset[str] = frozenset()

    def get(self, name: str) -> Routine:
        if name in self.routines:
            return self.routines[name]
        if name in self.broken:
            raise UsageError(self.broken[name])
        nearest = difflib.get_close_matches(name, [*self.routines, *self.broken], n=1)
        remedy = f"Did you mean `{nearest[0]}`?" if nearest else f"Write it as {path_of(name)}."
        raise UsageError(f"There is no routine `{name}`", remedy)

    def including(self, routine: Routine) -> "Catalog":
        """Add a routine that has no file."""
        return Catalog(self.routines | {routine.name: routine}, self.broken, self.fileless | {routine.name})

    def updated_from(self, fresh: "Catalog") -> "Catalog":
        """Take the current version of each routine. One whose file is now gone or bad stays as it was."""
        edited = {name: new for name, new in fresh.routines.items() if name in self.routines.keys() - self.fileless}
        return Catalog(self.routines | edited, self.broken, self.fileless)


def load_catalog(root: Path, config: Config) -> Catalog:
    found = {TRIAGE: Routine(name=TRIAGE)}
    broken: dict[str, str] = {}
    for file in routine_files(root):
        found.pop(file.stem, None)
        try:
            found[file.stem] = parse_routine(file.stem, read_text(file, "routine", MAX_CONFIG_BYTES), config)
        except UsageError as error:
            broken[file.stem] = error.message
    depths = {}
    for name in found:
        try:
            depths[name] = _depth(name, found, broken)
        except UsageError as error:
            broken[name] = error.message
    return Catalog({name: found[name] for name in sorted(depths, key=depths.__getitem__)}, broken)


def parse_routine(name: str, text: str, config: Config) -> Routine:
    path = path_of(name)
    try:
        checked_name(name)
    except ValueError as error:
        raise UsageError(f"{path} has a name that a routine cannot have", f"{error}.") from error
    parts = _FRONT_MATTER.match(text)
    if parts is None:
        raise UsageError(f"{path} has no front matter", "Start it with its keys, between two lines of `---`.")
    front = load_yaml(parts[1], FrontMatter, path)
    routine = Routine.model_construct(**dict(front), name=name, prompt=parts[2].strip())
    if name == TRIAGE and routine.is_builtin:
        if extra := sorted(front.model_fields_set - _FOR_TRIAGE):
            remedy = f"The built-in routine takes only: {', '.join(sorted(_FOR_TRIAGE))}."
            raise UsageError(f"{path} sets `{extra[0]}`", remedy)
        return routine
    return _with_checked_body(routine, path, config)


def _with_checked_body(routine: Routine, path: str, config: Config) -> Routine:
    if routine.run is not None:
        if extra := [key for key in ("agent", *_FOR_AGENTS) if getattr(routine, key)]:
            raise UsageError(f"{path} sets both `run` and `{extra[0]}`", "A body is a command or an agent: keep one.")
        return routine
    agent = routine.agent or (config.agent if routine.prompt else None)
    if agent is None:
        raise UsageError(f"{path} lacks the key `run` or `agent`", "Add `run: COMMAND`, or `agent: claude`.")
    if not routine.prompt and not routine.include:
        raise UsageError(f"{path} sets `agent` and has no prompt", "Write the prompt after the second `---`.")
    # The config's tools and variables were granted to lanes, not to this routine.
    return routine if routine.agent else routine.but(agent=agent.but(tools=(), env=()))


def _depth(name: str, routines: dict[str, Routine], broken: dict[str, str]) -> int:
    chain = [name]
    while (upstream := routines[chain[-1]].after) is not None:
        wrong = f"{path_of(name)} has a wrong value for `after`: {routines[name].after!r}"
        if upstream in chain:
            raise UsageError(wrong, f"It makes a circle: {' -> '.join([*chain, upstream])}.")
        if upstream not in routines:
            raise UsageError(wrong, f"{'Mend' if upstream in broken else 'Write'} {path_of(upstream)} first.")
        chain.append(upstream)
    return len(chain)
