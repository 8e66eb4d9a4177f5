"""Rules that reject a patch. Each is a file with a `check` function."""

from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.rules import links, protected, secrets, size
from state.config.project import Config
from state.models.receipt import Check

RULES = (protected.check, size.check, secrets.check, links.check)


def forbidden(patched: Patched, config: Config) -> list[Check]:
    return [check for rule in RULES for check in rule(patched, config)]
