"""Find the runs that died before they stored their ending. The next command stores it for them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from gateways.git import Repository
from routines.core.locks import ENDING_FILE, RUNNING, RunDirectory
from state.models.run_record import RunRecord
from state.store.triage_files import read_runs

_TRIAGE_SUFFIX = ".triage"


def abandoned_runs(
    runs: Iterable[RunRecord],
    directory_of: Callable[[RunRecord], RunDirectory | None],
    is_dead_elsewhere: Callable[[RunRecord], bool],
) -> Iterator[tuple[RunRecord, RunDirectory | None]]:
    """Yield each of `runs` that is dead. One of this clone is dead if its directory is unlocked.

    The directory stays locked while the caller deals with that run, so that no other command does so too.
    """
    for run in runs:
        if (directory := directory_of(run)) is None:
            if is_dead_elsewhere(run):
                yield run, None
        elif directory.claim():
            with closing(directory):
                yield run, directory


def triage_directory(repository: Repository, run_id: str) -> RunDirectory:
    """Return a triage's own directory. Under the runner, the run has a second one, as it is stored in two files."""
    return RunDirectory(repository, run_id + _TRIAGE_SUFFIX)


def unsaved_triages(repository: Repository) -> list[RunRecord]:
    """Return the records that this clone's triages kept and have not stored. A triage keeps one from its start."""
    # The first release kept them as unsaved/ID.json.
    for file in repository.private_dir.glob("unsaved/*.json"):
        with suppress(OSError):
            os.renames(file, triage_directory(repository, file.stem).path / ENDING_FILE)
    records: list[RunRecord] = []
    for file in sorted(repository.private_dir.glob(f"{RUNNING}/*{_TRIAGE_SUFFIX}/{ENDING_FILE}")):
        with suppress(OSError, ValueError):
            records += read_runs(file.read_bytes())
    return records


def abandoned_triages(repository: Repository, stored: Iterable[RunRecord] = ()) -> list[RunRecord]:
    """Return the endings of the triages that did not store their own."""
    here = {run.run_id: run for run in unsaved_triages(repository)}
    runs = {run.run_id: run for run in stored if run.status == "running"} | here
    # If one is in fact alive on another machine, its own ending will replace this guess.
    dead = abandoned_runs(
        runs.values(),
        lambda run: triage_directory(repository, run.run_id) if run.run_id in here else None,
        is_dead_elsewhere=lambda run: True,
    )
    return [as_interrupted(run) if run.status == "running" else run for run, _ in dead]


def as_interrupted(triage: RunRecord) -> RunRecord:
    return triage.with_triage_status("interrupted", f"run {triage.run_id} was interrupted")
