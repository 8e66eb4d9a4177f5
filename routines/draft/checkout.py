"""The throw-away checkout in which the body of a routine with a draft runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from gateways import sandbox
from gateways.clock import Deadline
from gateways.remote import Remote
from lanes.checkout import CheckoutFactory
from lanes.checkout.plain import PlainCheckout
from routines.core.workspace import Workspace
from state.config.routine import Routine


def default_base(workspace: Workspace) -> str:
    """Fetch and return the default branch's newest commit."""
    repository = workspace.require_repository()
    if workspace.github:
        branch = Remote(repository, workspace.github.address).refs().head_branch
    else:
        branch = workspace.config.default_branch or repository.guess_default_branch()
    return workspace.repo_context(branch or "main").base()


@contextmanager
def open_checkout(workspace: Workspace, routine: Routine, base: str, deadline: Deadline) -> Iterator[PlainCheckout]:
    """Check out `base`, and run the config's `setup` there."""
    checkouts = CheckoutFactory.for_lanes(workspace.require_repository(), workspace.config, deadline)
    if routine.agent:
        checkouts = replace(checkouts, confined=routine.agent.sandbox and sandbox.why_unavailable() is None)
    with checkouts.checkout(base) as checkout:
        assert isinstance(checkout, PlainCheckout)
        checkout.set_up()
        yield checkout
