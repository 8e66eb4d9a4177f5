"""What every command about routines works with: their files, their logbook and the outbox."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from gateways.guard import Guard
from gateways.hosting import Hosting
from gateways.remote import Remote
from routines.core.workspace import Workspace
from routines.runner.outbox import Outbox, digest_of
from state.config.catalog import Catalog, load_catalog
from state.config.routine_files import path_of
from state.models.routine_state import ON_ACTIONS, RoutineRun, RoutineState
from state.store.commit import LocalRef, RemoteRef, StateRef
from state.store.routine_store import RoutineStore

_SECONDS_FOR_STATE = 120


@dataclass
class RoutineContext:
    workspace: Workspace
    repository: Repository
    catalog: Catalog
    store: RoutineStore
    outbox: Outbox
    home: str
    """Names this clone in the logbook."""
    hosting: Hosting | None
    """With it, the logbook is on GitHub."""

    @classmethod
    def open(cls, workspace: Workspace, home: str | None = None) -> "RoutineContext":
        repository, config, github = workspace.require_checkout(), workspace.config, workspace.github
        catalog, hosting = load_catalog(workspace.root, config), None
        ref: StateRef = LocalRef(repository.git)
        if github:
            remote = Remote(repository, github.address)
            refs = remote.refs(config.state_ref)
            guard = Guard(config.lane_prefix, config.state_ref, refs.head_branch or "main")
            hosting, ref = Hosting(github, remote, guard), RemoteRef(remote, guard)
            if commit := refs.commits.get(config.state_ref):
                remote.fetch(commit)
            if home == ON_ACTIONS or os.environ.get("GITHUB_ACTIONS") == "true":
                catalog = _fit_to_be_seen(catalog, hosting)
        else:
            commit = ref.read()
        store = RoutineStore(repository.git, ref, commit)
        return cls(workspace, repository, catalog, store, Outbox(repository), home or _clone_id(repository), hosting)

    @property
    def book(self) -> RoutineState:
        return self.store.book

    @property
    def deadline(self) -> Deadline:
        """The one that git and GitHub obey."""
        return self.repository.git.deadline

    def refresh(self) -> None:
        self.deadline.reset(_SECONDS_FOR_STATE)
        self.store.refresh()
        self.reread_routines()

    def reread_routines(self) -> None:
        """A tick can last hours, and an edit counts at once."""
        self.catalog = self.catalog.updated_from(load_catalog(self.workspace.root, self.workspace.config))

    def update(self, change: Callable[[RoutineState], RoutineState], subject: str) -> None:
        self.deadline.reset(_SECONDS_FOR_STATE)
        self.store.update(change, subject)

    def amend(self, run_id: str, change: Callable[[RoutineState, RoutineRun], RoutineRun], subject: str) -> RoutineRun:
        """Change a run that is on record, and return it as stored."""
        self.update(lambda book: book.recording(change(book, _on_record(book, run_id))), f"{subject} {run_id}")
        return self.on_record(run_id)

    def on_record(self, run_id: str) -> RoutineRun:
        return _on_record(self.book, run_id)

    def output_of(self, run: RoutineRun) -> bytes | None:
        """As it is now. None where this machine cannot get at it. An artifact that is gone or altered is an error."""
        if run.artifact and run.digest and self.hosting:
            from routines.actions.artifact import OUTPUT_FILE, Artifact  # slow to import, and only Actions makes one

            self.deadline.reset(_SECONDS_FOR_STATE)
            return Artifact(self.hosting.github, run.artifact).read(OUTPUT_FILE, run.digest)
        return run.text.encode(errors="replace") if run.text is not None else self.outbox.read(run)

    def digest_now(self, run: RoutineRun) -> str | None:
        """Only its home can see that an output was edited or removed."""
        if run.home != self.home or run.artifact or run.text is not None:
            return run.hold.offer.digest if run.hold else run.digest
        content = self.outbox.read(run)
        return None if content is None else digest_of(content)


def _on_record(book: RoutineState, run_id: str) -> RoutineRun:
    if run := book.find(run_id):
        return run
    raise DawnpatrolError(f"Run {run_id} is no longer in the state", "If the state was deleted, run the routine again.")


def _clone_id(repository: Repository) -> str:
    # A link is made with its content in one step, so two first commands agree.
    link = repository.private_dir / "home"
    with suppress(FileExistsError):
        link.symlink_to(secrets.token_hex(6))
    # A copy of the clone has the same link, and must not take the first one's runs for its own.
    return digest_of(os.fsencode(link.parent.resolve() / link.readlink()))[:12]


def _fit_to_be_seen(catalog: Catalog, hosting: Hosting) -> Catalog:
    """Anyone can read a public repository's logs and artifacts."""
    private = [routine.name for routine in catalog.routines.values() if not (routine.public or routine.is_builtin)]
    if not private or hosting.github.get("").get("private"):
        return catalog
    refusals = {
        name: f"{path_of(name)} lacks `public: true`, and this repository is public: anyone can read what a routine "
        "prints on Actions. Add the key if that is fine, or run it from cron or systemd."
        for name in private
    }
    return Catalog({n: r for n, r in catalog.routines.items() if n not in refusals}, catalog.broken | refusals)
