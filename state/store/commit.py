"""State as a commit on its own ref, moved by compare-and-swap. Triage and the routines each keep files in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Git, GitError
from gateways.guard import Guard
from gateways.remote import Remote

LOCAL_REF = "refs/dawnpatrol/local"
MOST_SWAPS = 8
PAGE_FILE, LEDGER_FILE, ISSUES_FILE, RUNS_FILE = "LOOP_STATE.md", "ledger.json", "issues.jsonl", "runs.jsonl"
TRIAGE_FILES = (PAGE_FILE, LEDGER_FILE, ISSUES_FILE, RUNS_FILE)
LOGBOOK_FILE, HISTORY_FILE = "logbook.json", "history.json"


class StateRef(Protocol):
    @property
    def name(self) -> str: ...

    def read(self) -> str | None:
        """The ref's commit, with its objects at hand."""

    def swap(self, old: str | None, new: str) -> bool: ...


@dataclass(frozen=True)
class LocalRef:
    git: Git
    name: str = LOCAL_REF

    def read(self) -> str | None:
        return self.git.commit_of(self.name)

    def swap(self, old: str | None, new: str) -> bool:
        try:
            self.git.run("update-ref", self.name, new, old or "")
        except GitError:
            if self.read() == old:
                raise
            return False
        return True


@dataclass(frozen=True)
class RemoteRef:
    remote: Remote
    guard: Guard

    @property
    def name(self) -> str:
        return self.guard.state_ref

    def read(self) -> str | None:
        if commit := self.remote.commit_at(self.name):
            self.remote.fetch(commit)
        return commit

    def swap(self, old: str | None, new: str) -> bool:
        if swapped := self.remote.swap(self.guard, self.name, old=old, new=new):
            # Without a ref, the next fetch would bring the whole history again.
            self.remote.repository.git.attempt("update-ref", "refs/dawnpatrol/pushed", new)
        return swapped


@dataclass(frozen=True)
class StateCommit:
    id: str | None = None
    entries: Mapping[str, str] = field(default_factory=dict)
    """Each file's mode, type and id. Files that a person added are carried along."""

    @classmethod
    def open(cls, git: Git, ref_name: str, commit: str | None) -> "StateCommit":
        """A ref that is not ours raises, so it is never overwritten."""
        if commit is None:
            return cls()
        listing = (entry.partition("\t") for entry in git.run("ls-tree", "-z", commit).text.split("\0") if entry)
        entries = {name: about for about, _, name in listing}
        is_ours = LOGBOOK_FILE in entries or entries.keys() >= {RUNS_FILE, PAGE_FILE}
        if entries.keys() - set(TRIAGE_FILES) and not is_ours:
            cause = f"{ref_name} holds files that are not dawnpatrol's state"
            raise UsageError(cause, "Set state_ref to an unused name.")
        return cls(commit, entries)

    def read(self, git: Git, *names: str) -> dict[str, bytes]:
        """Those of the files that it has."""
        ids = {name: self.entries[name].split()[2] for name in names if name in self.entries}
        return dict(zip(ids, git.contents(list(ids.values())), strict=True))

    def has_same(self, other: "StateCommit", *names: str) -> bool:
        return all(self.entries.get(name) == other.entries.get(name) for name in names)

    def with_files(self, git: Git, files: Mapping[str, bytes], subject: str) -> "StateCommit":
        """The next commit, on no ref yet."""
        entries = dict(self.entries)
        for name, content in files.items():
            entries[name] = "100644 blob " + git.run("hash-object", "-w", "--stdin", stdin=content).text
        listing = "".join(f"{about}\t{name}\0" for name, about in entries.items())
        tree = git.run("mktree", "-z", stdin=listing.encode(errors="surrogateescape")).text
        return StateCommit(git.make_commit(tree, self.id, f"{subject} [skip ci]\n"), entries)


def kept_changing(ref: StateRef) -> DawnpatrolError:
    return DawnpatrolError(f"Other runs kept changing {ref.name}", "Give them one concurrency group.")
