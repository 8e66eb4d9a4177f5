"""Judge a routine's patch: first by what it touches, and then by the project's checks before and after."""

from collections.abc import Iterable

from gateways.errors import DawnpatrolError
from gateways.message import quoting
from gateways.secrets import without_known_secrets
from lanes.checkout import CheckoutFactory
from lanes.verifier import Verifier
from lanes.verifier.inspection import Patched, forbidden, read_patch
from lanes.work.check_command import suite_command
from routines.core.workspace import Workspace
from state.models.receipt import Receipt, VerifyTarget


class RefusedPatchError(DawnpatrolError):
    """The patch may not become a draft, so trying again would not help."""


def allowed_patch(workspace: Workspace, base: str, patch: bytes, secrets: Iterable[str] = ()) -> Patched:
    """Read a patch without running any of it, or raise if a lane could not publish it. `secrets` are variables."""
    patched = read_patch(workspace.require_checkout().git, base, patch)
    for objection in forbidden(patched, workspace.config):
        raise RefusedPatchError("Its patch was refused", quote=objection.detail)
    for change in patched.changes:
        added = "\n".join([change.path, *(change.lines[number - 1] for number in sorted(change.added))])
        if without_known_secrets(added, secrets) != added:
            raise RefusedPatchError("Its patch holds the value of a secret variable", "Keep that out of the files.")
    return patched


def compare_checks(workspace: Workspace, base: str, patch: bytes) -> Receipt:
    """Run `test` and each of `checks`, without the patch and with it."""
    repository, config = workspace.require_checkout(), workspace.config
    commands = [*filter(None, [suite_command(None, config, workspace.root)]), *config.checks.values()]
    with CheckoutFactory.for_lanes(repository, config, workspace.deadline).sharing_set_up() as checkouts:
        return Verifier(checkouts, base, VerifyTarget(command=None)).compare(patch, commands)


def why_rejected(receipt: Receipt) -> str | None:
    check = next((check for check in receipt.checks if check.result == "rejected"), None)
    return quoting("The verifier rejected its patch, so there is no draft", check.detail) if check else None
