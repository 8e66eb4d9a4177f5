"""Run the config's `setup`, unless what it made earlier still holds."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gateways.clock import Deadline
from lanes.checkout import variables
from lanes.checkout.checkout import SetupError, last_lines
from lanes.checkout.environment import CheckoutEnvironment
from lanes.checkout.removal import remove
from lanes.checkout.set_up.base import SetUp
from lanes.checkout.set_up.record import CommandRecord, Files, SetUpRecord
from lanes.checkout.set_up.saved import SavedSetUps
from lanes.checkout.work_tree import WorkTree

log = logging.getLogger(__name__)

_READ_BY_GIT = ".git/HEAD"


class ConfiguredSetUp(SetUp[None]):
    def __init__(
        self,
        command: str,
        environment: CheckoutEnvironment,
        tree: WorkTree,
        path: Path,
        saved: SavedSetUps[None] | None,
        deadline: Deadline,
    ) -> None:
        super().__init__(tree, path, environment.scratch, saved, deadline)
        self._command, self._environment = command, environment

    def bring_up_to_date(self) -> None:
        """Set up for the files as they now are."""
        self._bring_up_to_date(self._tree.blobs())

    def _start_afresh(self) -> None:
        self._environment.start_afresh(self._tree.tracked())

    def _keep_untracked(self) -> None:
        self._tree.keep(self._environment.additions)
        self._tree.keep_untracked()

    def _first_outdated(self, record: SetUpRecord[None], files: Files) -> int:
        # Access times show neither a test for a file, nor what git takes from its history or writes in `.git`.
        is_unsure = files.keys() != record.files.keys() or _READ_BY_GIT in record.commands[0].read
        return 0 if is_unsure else record.first_outdated(files)

    def _run(self, files: Files, earlier: Sequence[CommandRecord[None]], done: int) -> SetUpRecord[None]:
        if done:
            return SetUpRecord(files, tuple(earlier))
        if earlier:
            self._remove_builds()
        self.reads.watch([*files, _READ_BY_GIT])
        self._run_command()
        record = CommandRecord(self._command, self.reads.newly_read(), None)
        return self._record_of(files, [record], [self.reads.written()])

    def _remove_builds(self) -> None:
        """Leave only packages and caches. In one command, a build that is skipped can hide behind another reader."""
        for name in set(self._tree.not_in_git()).difference(self._environment.additions, self._tree.submodules()):
            path = self._path / name
            if not any((path / mark).is_file() for mark in ("pyvenv.cfg", "CACHEDIR.TAG")):
                remove(path)

    def _run_command(self) -> None:
        log.info("Running `setup`")
        settings = variables.for_installing(with_logins=True)
        env, visible = self._environment.variables_for_setup() | settings, variables.paths_in(settings)
        redirected = self._environment.redirect(self._command, is_projects=True)
        with tempfile.TemporaryFile() as output:
            done = self._environment.start(
                redirected, env, doing="running setup", network=True, visible=visible, log=output
            )
            if code := done.code:
                raise SetupError(
                    f"The setup command `{self._command}` ended with exit code {code}: "
                    f"{last_lines(output) or 'no output'}",
                    "Fix `setup` in .github/dawnpatrol.yml, or install what it needs.",
                )
