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
_TOOLS_FOR_A_DRAFT = ("Read", "Glob", "Grep", "Edit", "Write")
_STRANGERS_EVENT = re.compile(r"(?:issues|issue_comment|discussion\w*|pull_request\w*|fork|gollum)(?:\.|$)")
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

    def first_stage(self, name: str) -> Routine:
        return self._stages_up_from(self.routines[name])[-1]

    def _stages_up_from(self, routine: Routine) -> list[Routine]:
        chain = [routine]
        # An edit in the middle of a tick can make a circle.
        while (before := self.routines.get(chain[-1].after or "")) and before not in chain:
            chain.append(before)
        return chain

    def stages_from(self, name: str) -> list[Routine]:
        """Return a routine and all that come after it, in order."""
        stages: dict[str | None, Routine] = {}
        for routine in self.routines.values():
            if routine.name == name or routine.after in stages:
                stages[routine.name] = routine
        return list(stages.values())

    def has_jobs(self, name: str) -> bool:
        """Tell whether a routine is a stage of a `for_each` chain."""
        return name in self.routines and self.first_stage(name).for_each is not None

    def bars_strangers(self, routine: Routine) -> bool:
        """Tell whether strangers' text must be kept from a routine's agent."""
        if routine.trust_strangers is not None:
            return routine.can_edit and not routine.trust_strangers
        # Release 0.1.0 kept nothing back, so a chain that it could run must ask with `trust_strangers: false`.
        is_newer = routine.opens_draft or any(
            stage.for_each or any(source.github for source in stage.sources.values())
            for stage in self._stages_up_from(routine)
        )
        return routine.can_edit and is_newer

    def strangers_event(self, routine: Routine) -> str | None:
        """Name an event that can bring a stranger's text to a routine's agent, if that can edit and has no trust."""
        if routine.trust_strangers or not routine.can_edit:
            return None
        # A `for_each` stage gives its jobs no payload.
        events = (event for stage in self._stages_up_from(routine) if not stage.for_each for event in stage.events)
        return next(filter(_STRANGERS_EVENT.match, events), None)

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
    unchecked = Catalog(dict(found), {})
    for name, routine in unchecked.routines.items():
        if unchecked.bars_strangers(routine) and (event := unchecked.strangers_event(routine)):
            broken[name] = open_to_strangers(routine, event).message
            del found[name]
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
        if routine.opens_draft:
            raise UsageError(f"{path} delivers to `pull_request`", "Remove that target: triage opens its own drafts.")
        return routine
    _check_chain_keys(front, path)
    routine = _with_checked_body(routine, path, config)
    if routine.opens_draft and routine.agent and not (routine.tools or routine.agent.tools):
        return routine.but(tools=_TOOLS_FOR_A_DRAFT)
    return routine


def _check_chain_keys(front: FrontMatter, path: str) -> None:
    if front.for_each and (front.after or not front.sources):
        raise UsageError(f"{path} sets `for_each`", "That goes on a chain's first stage, which needs `sources`.")
    if "max_jobs" in front.model_fields_set and not front.for_each:
        raise UsageError(f"{path} sets `max_jobs`", "That goes beside `for_each`, on the chain's first stage.")
    if front.start and (front.schedule or not front.after):
        raise UsageError(f"{path} sets `start: ready`", "That goes on a stage with `after` and no `schedule`.")
    if any(target.also for target in front.deliver):
        raise UsageError(f"{path} sets `deliver.also`", "That goes on a target in the config's `report_to`.")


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


def open_to_strangers(routine: Routine, event: str) -> UsageError:
    return UsageError(
        f"{path_of(routine.name)} lets an agent edit, and `{event}` can bring it a stranger's text",
        "Set `trust_strangers: true` to allow that, or use a `github` source on a `schedule`.",
    )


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
