"""State as a commit on its own ref, saved by compare-and-swap."""

from dataclasses import dataclass
from typing import Protocol

from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Git
from gateways.guard import Guard
from gateways.remote import Remote
from state import loop_state
from state.memory import FILES, RUNS_FILE, Memory, NewerFormatError

LOCAL_REF = "refs/dawnpatrol/local"
_MOST_SWAPS = 8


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
        if self.read() != old:
            return False
        self.git.run("update-ref", self.name, new, old or "")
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
class Stored:
    """One version of the state."""

    commit: str | None
    entries: dict[str, str]
    """Each file's mode, type and id. Files that a person added are carried along."""
    memory: Memory


def load(git: Git, ref_name: str, commit: str | None) -> Stored:
    """A ref that is not ours, is damaged or is newer raises, so it is never overwritten."""
    if commit is None:
        return Stored(None, {}, Memory())
    listing = (entry.partition("\t") for entry in git.run("ls-tree", "-z", commit).text.split("\0") if entry)
    entries = {name: about for about, _, name in listing}
    if entries.keys() - set(FILES) and not entries.keys() >= {RUNS_FILE, loop_state.FILE_NAME}:
        raise UsageError(f"{ref_name} holds files that are not dawnpatrol's state", "Set state_ref to an unused name.")
    files = {name: git.run("cat-file", "blob", entries[name].split()[2]).stdout for name in FILES if name in entries}
    try:
        return Stored(commit, entries, Memory.from_files(files))
    except NewerFormatError as error:
        raise DawnpatrolError(f"The state in {ref_name} is too new: {error}", "Upgrade dawnpatrol.") from error
    except (ValueError, RecursionError) as error:
        remedy = "Reset that ref to its last good commit, or delete it: lanes and vetoes are rebuilt from the PRs."
        raise DawnpatrolError(f"The state in {ref_name} is damaged, and was left as it is: {error}", remedy) from error


class Store:
    def __init__(self, git: Git, ref: StateRef, stored: Stored) -> None:
        self._git, self._ref = git, ref
        self.stored = stored

    def try_save(self, memory: Memory, subject: str) -> bool:
        """False if another run saved first."""
        old = self.stored
        entries = dict(old.entries)
        for name, content in memory.to_files(old.memory if entries.keys() >= set(FILES) else None).items():
            entries[name] = "100644 blob " + self._git.run("hash-object", "-w", "--stdin", stdin=content).text
        listing = "".join(f"{about}\t{name}\0" for name, about in entries.items())
        tree = self._git.run("mktree", "-z", stdin=listing.encode(errors="surrogateescape")).text
        commit = self._git.make_commit(tree, old.commit, f"{subject} [skip ci]\n")
        if swapped := self._ref.swap(old.commit, commit):
            self.stored = Stored(commit, entries, memory)
        return swapped

    def save(self, memory: Memory, subject: str) -> Memory:
        """Reload and reapply until the swap holds. Returns what was stored."""
        for _ in range(_MOST_SWAPS):
            if self.try_save(memory, subject):
                return memory
            base, self.stored = self.stored, load(self._git, self._ref.name, self._ref.read())
            memory = memory.reapplied(base.memory, self.stored.memory)
        raise DawnpatrolError(f"Other runs kept changing {self._ref.name}", "Give them one concurrency group.")
