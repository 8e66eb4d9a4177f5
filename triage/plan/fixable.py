"""Tell whether anything could make a patch for a finding."""

import re

from state.config.project import Config
from state.models.finding import Finding
from state.models.reading import Failure

STALE_LOCK = {
    "uv": r"The lockfile at `uv\.lock` needs to be updated",
    "poetry 1": r"poetry lock \[?--no-update",
    "poetry": r"Run `poetry lock` to fix",
    "npm": r"`npm ci` can only install",
    "pnpm": r"ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)",
    "yarn 1": r"Your lockfile needs to be updated",
    "yarn": r"\bYN0028\b",
    "cargo": r"the lock file .* needs to be updated|cannot update the lock file",
    "go": r"missing go\.sum entry|updates to go\.mod needed|(?m:^diff .*\bgo\.(?:mod|sum)$)",
}
"""How each package manager says that its lock file is out of date."""
_WITH_A_FIX_MODE = (
    "ruff",
    "black",
    "isort",
    "pre-commit",
    "prettier",
    "eslint",
    "biome",
    "gofmt",
    "rustfmt",
    "spotless",
)
_UNNAMED = (None, "formatter", "linter", "generated-files")


def has_fixer(finding: Finding, config: Config) -> bool:
    return config.has_fixer or has_built_in_fixer(finding)


def has_built_in_fixer(finding: Finding) -> bool:
    """Tell whether a fixer that needs no config may apply."""
    return may_have_fix_mode(finding) or may_get_pin(finding)


def may_get_pin(finding: Finding) -> bool:
    """Tell whether a lane blamed a dependency or, before any lane, whether a package that can be pinned has moved."""
    if finding.problem is None:
        return False
    if (result := finding.work.result) and result.cause:
        return result.cause.kind == "dependency" and result.cause.proven
    if result and not result.is_transient_failure:
        return False
    return any(change.registry in ("pypi", "npm") for change in finding.problem.changes)


def may_have_fix_mode(finding: Finding) -> bool:
    """Tell whether the tool that failed has a fix mode, or is a linter that the log does not name."""
    return finding.problem is not None and any(map(has_fix_mode, finding.problem.failures))


def has_fix_mode(failure: Failure) -> bool:
    if failure.failure_class == "lint":
        return failure.runner in (*_WITH_A_FIX_MODE, *_UNNAMED)
    is_stale_lock = any(re.search(pattern, failure.message) for pattern in STALE_LOCK.values())
    return failure.failure_class == "dependency" and is_stale_lock
