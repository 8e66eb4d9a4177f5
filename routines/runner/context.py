"""Open what a command about routines needs: their files, their stored state, and GitHub if it is in use."""

import os
from dataclasses import dataclass, replace

from gateways.clock import Deadline
from gateways.git import Repository
from gateways.github import GitHub
from gateways.hosting import Hosting
from routines.core.open_state import open_state
from routines.core.workspace import Workspace
from routines.runner.local_routines import LocalRoutines, clone_id
from routines.runner.outbox import Outbox
from state.config.catalog import Catalog, load_catalog
from state.config.routine_files import path_of
from state.models.routine_state import RoutineState
from state.models.run_record import ON_ACTIONS, RunRecord
from state.store.routine_store import RoutineStore

_SECONDS_FOR_GITHUB = 120


@dataclass(frozen=True)
class RoutineContext:
    """For the steps that store something. Those that only decide take `local` and a `RoutineState`."""

    workspace: Workspace
    local: LocalRoutines
    store: RoutineStore
    default_branch: str

    @classmethod
    def open(cls, workspace: Workspace, home: str | None = None) -> "RoutineContext":
        repository, config, github = workspace.require_checkout(), workspace.config, workspace.github
        catalog = load_catalog(workspace.root, config)
        opened = open_state(repository, config, github.address if github else None)
        if github and (home == ON_ACTIONS or os.environ.get("GITHUB_ACTIONS") == "true"):
            catalog = _without_private_routines(catalog, github)
        local = LocalRoutines(catalog, Outbox(repository), home or clone_id(repository), config.report_to, bool(github))
        return cls(workspace, local, RoutineStore(opened.ref, opened.commit), opened.remote_refs.head_branch or "main")

    @property
    def repository(self) -> Repository:
        return self.workspace.require_checkout()

    @property
    def catalog(self) -> Catalog:
        return self.local.catalog

    @property
    def state(self) -> RoutineState:
        return self.store.state

    def hosting(self, seconds: float = _SECONDS_FOR_GITHUB) -> Hosting | None:
        """Return GitHub with a time limit that starts now, or None where it is not in use."""
        return self.workspace.within(seconds).hosting(self.default_branch)

    def with_catalog(self, catalog: Catalog) -> "RoutineContext":
        return replace(self, local=replace(self.local, catalog=catalog))

    def with_current_files(self) -> "RoutineContext":
        """Read the routines' files again. A tick can last hours, and an edit counts at once."""
        return self.with_catalog(self.catalog.updated_from(load_catalog(self.workspace.root, self.workspace.config)))

    def output_of(self, run: RunRecord) -> bytes | None:
        """Read a run's output, or None if this machine lacks it. An artifact that is gone or altered is an error."""
        if run.artifact and run.digest and (github := self.workspace.github):
            from routines.actions.artifact import OUTPUT_FILE, Artifact, name_in_artifact  # slow to import

            files = Artifact(github.until(Deadline(_SECONDS_FOR_GITHUB)), run.artifact)
            return files.read(name_in_artifact(run, OUTPUT_FILE), run.digest)
        return run.text.encode(errors="replace") if run.text is not None else self.local.outbox.read(run)


def _without_private_routines(catalog: Catalog, github: GitHub) -> Catalog:
    """Refuse the routines that lack `public: true` in a public repository, whose logs and artifacts anyone can read."""
    private = [routine.name for routine in catalog.routines.values() if not (routine.public or routine.is_builtin)]
    if not private or github.get("").get("private"):
        return catalog
    refusals = {
        name: f"{path_of(name)} lacks `public: true`, and this repository is public: anyone can read what a routine "
        "prints on Actions. Add the key if that is fine, or run it from cron or systemd."
        for name in private
    }
    return Catalog({n: r for n, r in catalog.routines.items() if n not in refusals}, catalog.broken | refusals)
