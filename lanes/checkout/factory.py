"""Make throw-away checkouts."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Repository
from lanes.checkout.checkout import Checkout
from lanes.checkout.environment import CheckoutEnvironment
from lanes.checkout.removal import remove
from lanes.checkout.work_tree import WorkTree
from state.config.project import Config


@dataclass(frozen=True)
class CheckoutFactory:
    """Makes checkouts of one repository. Safe to share between threads."""

    repository: Repository
    config: Config
    deadline: Deadline
    confined: bool

    @classmethod
    def for_lanes(cls, repository: Repository, config: Config, deadline: Deadline) -> "CheckoutFactory":
        """Confine the checkouts where that works, unless the agent's config says otherwise."""
        wanted = config.agent is None or config.agent.sandbox
        return cls(repository, config, deadline, wanted and sandbox.why_unavailable() is None)

    @contextmanager
    def checkout(self, commit: str, *, at: Path | None = None, branch: str | None = None) -> Iterator[Checkout]:
        """Check out a commit in a temporary folder, or in `at`, which must not exist. Remove it afterwards."""
        repository = self.repository.until(self.deadline)
        with ExitStack() as cleanup:
            private = Path(tempfile.mkdtemp(prefix="dawnpatrol-")).resolve()
            cleanup.callback(remove, private)
            path = at.parent.resolve() / at.name if at else private / "tree" / repository.main_root.name
            try:
                path.mkdir(parents=True)
            except OSError as error:
                remedy = "Move what is in the way, or set `worktree_root` in the config."
                raise DawnpatrolError(f"Cannot make the folder {path}: {error.strerror}", remedy) from error
            cleanup.callback(remove, path)
            tree = WorkTree(repository, path, private, branch)
            tree.switch(commit)
            environment = CheckoutEnvironment(
                repository, self.config, path, private / "own", tree.tracked(), self.confined
            )
            tree.keep(environment.additions)
            yield Checkout(path, private, tree, environment, self.config)
