"""Start from an earlier set-up where that is seen to give what a fresh one would, and otherwise start afresh."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic

from gateways.clock import Deadline
from gateways.files import is_real_path
from lanes.checkout.checkout import SetupError
from lanes.checkout.removal import remove
from lanes.checkout.set_up.file_reads import FileReads
from lanes.checkout.set_up.record import CommandRecord, Details, Files, SetUpRecord, dependencies_of, tracks_any
from lanes.checkout.set_up.saved import SavedSetUps
from lanes.checkout.set_up.stale_copies import has_stale_copy
from lanes.checkout.work_tree import WorkTree


class OtherCommandsError(Exception):
    """A set-up's commands are not those that it had before."""


class SetUp(ABC, Generic[Details]):
    """The set-up of one checkout."""

    def __init__(
        self, tree: WorkTree, path: Path, folder: Path, saved: SavedSetUps[Details] | None, deadline: Deadline
    ) -> None:
        """`folder` holds all that set-up leaves outside the checkout."""
        self._tree, self._path, self._folder, self._saved, self._deadline = tree, path, folder, saved, deadline
        self.reads = FileReads(path, folder.with_name("probe"))
        self._record: SetUpRecord[Details] | None = None
        self._made: Sequence[str] = ()
        self._is_patched = False
        self.is_first_of_its_kind = False
        """It ran every command, and nothing has changed since."""

    @property
    def commands(self) -> Sequence[CommandRecord[Details]]:
        return self._record.commands if self._record else ()

    @abstractmethod
    def _start_afresh(self) -> None:
        """Make the folder as it is before any command."""

    @abstractmethod
    def _run(self, files: Files, earlier: Sequence[CommandRecord[Details]], done: int) -> SetUpRecord[Details]:
        """Run the commands after the first `done`."""

    @abstractmethod
    def _keep_untracked(self) -> None:
        """Tell the tree which files are set-up's own."""

    def _first_outdated(self, record: SetUpRecord[Details], files: Files) -> int:
        return record.first_outdated(files)

    def _bring_up_to_date(self, files: Files) -> None:
        record, self._record, self.is_first_of_its_kind = self._record, None, False
        before = record.as_before_set_up(files) if record else files
        if record and dependencies_of(before) == dependencies_of(record.files) and not tracks_any(files, self._made):
            files = before
        else:
            self._discard()
            record = self._restore(files)
        if record:
            snapshot = self._tree.snapshot()
            self._record = self._updated(record, files)
            if self._record is None:
                self._discard()
                self._tree.reset_to(snapshot)
        if self._record is None:
            self._is_patched = self._tree.differs_from_commit()
            self._record, self.is_first_of_its_kind = self._run(files, (), 0), True
        self.keep_what_was_made()
        self._tree.mark()

    def keep_what_was_made(self) -> None:
        self._keep_untracked()
        self._made = self._tree.not_in_git()
        if self._saved and self._record and self.is_first_of_its_kind:
            self._saved.save(self._record, self._folder, self._path, self._made, self._is_patched, self._deadline)

    def _discard(self) -> None:
        for name in self._tree.not_in_git():
            remove(self._path / name)
        for name in self._tree.submodules():
            if is_real_path((self._path / name).parent):
                (self._path / name).mkdir(parents=True, exist_ok=True)
        self._start_afresh()

    def _restore(self, files: Files) -> SetUpRecord[Details] | None:
        saved = self._saved.find(files) if self._saved else None
        if saved:
            saved.restore(self._folder, self._path, self._deadline)
            self._keep_untracked()
        return saved.record if saved else None

    def _updated(self, record: SetUpRecord[Details], files: Files) -> SetUpRecord[Details] | None:
        """Run the outdated commands again. Return None unless that is seen to do what a fresh set-up would."""
        if record.changed_and_read(files) - files.keys():
            return None
        try:
            updated = self._run(files, record.commands, self._first_outdated(record, files))
        except (SetupError, OtherCommandsError):
            # Many commands work only once, such as `mkdir build`.
            return None
        if record.missed_a_change(files, updated.commands):
            return None
        # Also the files that seem unread, since some file systems copy without reading.
        changed = {name: record.files.get(name, "") for name in record.changed(files)}
        places = [self._folder, *(self._path / name for name in self._tree.not_in_git())]
        if changed and has_stale_copy(places, self._path, changed):
            return None
        return updated.with_reads_of(record)

    def _record_of(
        self, files: Files, records: Sequence[CommandRecord[Details]], written: Sequence[set[str]]
    ) -> SetUpRecord[Details]:
        """Note which commands changed tracked files. `written` has all that was written up to each command."""
        by_set_up = written[len(records) - 1] if records else set()
        self._tree.refresh()
        self._keep_untracked()
        if written and (by_check := (written[-1] - by_set_up) & files.keys()):
            self._tree.restore(by_check)
        now = self._tree.blobs()
        rewritten = {name: now.get(name, "") for name in by_set_up & files.keys() if now.get(name) != files[name]}
        marked = (replace(each, rewrote_files=bool(written[at] & rewritten.keys())) for at, each in enumerate(records))
        return SetUpRecord(files, tuple(marked), rewritten)
