"""Make throw-away checkouts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from lanes.checkout.checkout import Checkout
from lanes.checkout.environment import CheckoutEnvironment
from lanes.checkout.plain import PlainCheckout
from lanes.checkout.removal import remove, temporary_folder
from lanes.checkout.set_up.configured import ConfiguredSetUp
from lanes.checkout.set_up.saved import SavedSetUps
from lanes.checkout.work_tree import WorkTree
from state.config.project import Config


@dataclass(frozen=True)
class CheckoutFactory:
    """Makes checkouts of one repository. Safe to share between threads, unless its checkouts share their set-up."""

    repository: Repository
    config: Config
    deadline: Deadline
    confined: bool
    saved: SavedSetUps[None] | None = field(default=None, kw_only=True)

    @classmethod
    def for_lanes(cls, repository: Repository, config: Config, deadline: Deadline) -> "CheckoutFactory":
        """Confine the checkouts where that works, unless the agent's config says otherwise."""
        wanted = config.agent is None or config.agent.sandbox
        return cls(repository, config, deadline, wanted and sandbox.why_unavailable() is None)

    @contextmanager
    def sharing_set_up(self) -> Iterator["CheckoutFactory"]:
        """Give a factory whose checkouts start from a copy of what `setup` made in an earlier one."""
        with SavedSetUps[None].open() as saved:
            yield replace(self, saved=saved)

    @contextmanager
    def checkout(self, commit: str, *, at: Path | None = None, branch: str | None = None) -> Iterator[Checkout]:
        """Check out a commit in a temporary folder, or in `at`, which must not exist. Remove it afterwards."""
        repository = self.repository.until(self.deadline)
        with ExitStack() as cleanup:
            private = cleanup.enter_context(temporary_folder())
            path = at.parent.resolve() / at.name if at else private / "tree" / repository.main_root.name
            try:
                path.mkdir(parents=True)
            except OSError as error:
                remedy = "Move what is in the way, or set `worktree_root` in the config."
                raise DawnpatrolError(f"Cannot make the folder {path}: {error.strerror}", remedy) from error
            cleanup.callback(remove, path)
            tree = WorkTree(repository, path, private, branch)
            tree.switch(commit)
            yield self._with_environment(repository, path, private, tree)

    @property
    def plain(self) -> "CheckoutFactory":
        """A factory whose checkouts have the user's environment and the config's `setup`."""
        return self

    def _with_environment(self, repository: Repository, path: Path, private: Path, tree: WorkTree) -> Checkout:
        # What `setup` makes names its own path, so a copy works only where the sandbox can show it at that path.
        command = self.config.setup
        saved = self.saved if command and self.confined and path.is_relative_to(private) else None
        environment = CheckoutEnvironment(
            repository, self.config, path, private / "own", confined=self.confined, at_fixed_path=saved is not None
        )
        environment.start_afresh(tree.tracked())
        tree.keep(environment.additions)
        set_up = ConfiguredSetUp(command, environment, tree, path, saved, self.deadline) if command else None
        return PlainCheckout(path, private, tree, environment, self.config, set_up)
