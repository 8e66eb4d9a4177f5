"""Run the fix mode of the formatter, linter or package manager that failed.

We watch which tools the check starts, and run those same programs again with the arguments that make them fix.
"""

import logging
from collections.abc import Iterable

from gateways.git import Git
from lanes.checkout import Checkout
from lanes.fixers.fix_modes.calls import CheckRun, run_call, watch_check
from lanes.fixers.fix_modes.tools import PROGRAMS, Fix, fixes_for
from lanes.fixers.task import FixTask
from lanes.verifier.inspection import read_patch
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.file_roles import is_lock_file
from state.models.work import Attempt, PatchOrigin
from triage.plan.fixable import may_have_fix_mode

log = logging.getLogger(__name__)

_MOST_ROUNDS = 6
"""A check may chain several tools, and stop at the first that fails. Each round runs one tool's fix mode."""


def try_fix_modes(task: FixTask) -> None:
    finding, command = task.order.finding, task.target.command
    if not (finding.problem and command and may_have_fix_mode(finding) and task.reproduction.reproduced == "fails"):
        return
    if finding.work.revision and finding.work.revision.kind != "conflict":
        return
    said_in_ci = "\n".join(failure.message for failure in finding.problem.failures)
    with task.verifier.checkouts.checkout(task.verifier.base) as checkout:
        checkout.set_up()
        git, network = task.context.repository.git, task.context.config.test_network
        patch, tools = fix_until_green(git, checkout, command, said_in_ci, network=network)
    if not patch:
        return
    origin = PatchOrigin(kind="fix-mode", name=" and ".join(tools))
    proposal = task.submit(Attempt(fixer=f"the fix mode of {origin.name}", outcome="no-change"), patch, origin=origin)
    refusals = {each.name for each in proposal.receipt.checks if each.result == "rejected"} if proposal.receipt else ()
    if refusals == {"green-with-patch"}:
        task.partial_fix = patch


def fix_until_green(
    git: Git, checkout: Checkout, command: str, said_in_ci: str, *, network: bool
) -> tuple[bytes, list[str]]:
    """Return the patch that the fix modes make, and their tools. The patch may fix only a part."""
    patch, tools = b"", []
    # tox, uvx and pre-commit install their tools as they run, and only an installed tool can be watched.
    checkout.run_as_check(command, network=network)
    checkout.tree.keep_untracked()
    for _ in range(_MOST_ROUNDS):
        _reset_to(git, checkout, patch)
        run = watch_check(checkout, command, PROGRAMS, network=network)
        if run.passed:
            break
        # What the check itself wrote, such as a report, is no part of the fix.
        checkout.tree.keep_untracked()
        _reset_to(git, checkout, patch)
        tool, fixed = _first_fix(git, checkout, run, said_in_ci, patch, network=network)
        if fixed == patch:
            break
        patch = fixed
        tools.append(tool)
    return patch, list(dict.fromkeys(tools))


def _first_fix(
    git: Git, checkout: Checkout, run: CheckRun, said_in_ci: str, patch: bytes, *, network: bool
) -> tuple[str, bytes]:
    """Run fixes until one changes something. Return its tool, and the whole patch."""
    fixed_earlier = {change.path for change in _changes(git, checkout)}
    for fix in fixes_for(run.calls, f"{said_in_ci}\n{run.output}"):
        log.info("Running the fix mode of %s", fix.tool)
        for call in fix.calls:
            run_call(checkout, call, network=network or fix.is_for_lock_file)
        new = (change for change in _changes(git, checkout) if change.path not in fixed_earlier)
        _undo(checkout, (change for change in new if not _belongs(change, fix)))
        if (fixed := checkout.tree.changes()) != patch:
            return fix.tool, fixed
    return "", patch


def _belongs(change: FileChange, fix: Fix) -> bool:
    """Tell a fix's own edit from a by-product, such as a cache."""
    if is_lock_file(change.path) or change.name == "go.mod":
        return fix.is_for_lock_file or (fix.tool == "pre-commit" and change.old is not None)
    return change.old is not None and not fix.is_for_lock_file


def _reset_to(git: Git, checkout: Checkout, patch: bytes) -> None:
    """Leave only this patch in the checkout. Ignored files stay, since the tools may be among them."""
    if checkout.tree.changes() != patch:
        _undo(checkout, _changes(git, checkout))
        checkout.tree.apply(patch)


def _changes(git: Git, checkout: Checkout) -> tuple[FileChange, ...]:
    patch = checkout.tree.changes()
    return read_patch(git, checkout.tree.commit, patch).changes if patch else ()


def _undo(checkout: Checkout, changes: Iterable[FileChange]) -> None:
    if paths := [change.path for change in changes]:
        checkout.tree.restore(paths)
