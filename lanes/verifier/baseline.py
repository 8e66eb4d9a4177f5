"""The base's side of every comparison: run once, and kept for the next patch."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lanes.checkout import Checkout, CheckoutFactory, SuiteResult


class Baseline:
    def __init__(self, checkouts: CheckoutFactory, commit: str) -> None:
        self.checkouts, self.commit = checkouts, commit
        self._suites: dict[str, list[SuiteResult]] = {}
        self._held = ExitStack()
        self._checkout: Checkout | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within this, all runs share one checkout, which is made only if one of them is needed."""
        try:
            with self._held:
                yield
        finally:
            self._checkout = None

    def checkout(self) -> Checkout:
        if self._checkout is None:
            checkout = self._held.enter_context(self.checkouts.checkout(self.commit))
            checkout.set_up()
            self._checkout = checkout
        return self._checkout

    def remember(self, command: str, run: SuiteResult) -> None:
        self._suites.setdefault(command, []).append(run)

    def suite(self, command: str, index: int = 0) -> SuiteResult:
        """A higher `index` gives another run of it, to tell what varies on the base itself."""
        while len(self._suites.get(command, ())) <= index:
            self.remember(command, self.checkout().run_tests(command))
        return self._suites[command][index]
