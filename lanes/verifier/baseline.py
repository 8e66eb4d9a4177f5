"""Run the suite on the base once, and keep the result for every patch."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lanes.checkout import Checkout, CheckoutFactory, SuiteResult


class Baseline:
    def __init__(self, checkouts: CheckoutFactory, commit: str) -> None:
        self.checkouts, self.commit = checkouts, commit
        self._suites: dict[str, list[SuiteResult]] = {}
        self._cleanup = ExitStack()
        self._checkout: Checkout | None = None

    @contextmanager
    def shared_checkout(self) -> Iterator[None]:
        """Let all runs in this block share one checkout, which is made only if needed."""
        try:
            with self._cleanup:
                yield
        finally:
            self._checkout = None

    def checkout(self) -> Checkout:
        if self._checkout is None:
            checkout = self._cleanup.enter_context(self.checkouts.checkout(self.commit))
            checkout.set_up()
            self._checkout = checkout
        return self._checkout

    def remember(self, command: str, run: SuiteResult) -> None:
        self._suites.setdefault(command, []).append(run)

    def suite(self, command: str, index: int = 0) -> SuiteResult:
        """Return a run on the base. A higher `index` gives another, to tell what varies there."""
        while len(self._suites.get(command, ())) <= index:
            self.remember(command, self.checkout().run_tests(command))
        return self._suites[command][index]
