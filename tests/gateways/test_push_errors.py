"""What a refused push says, for refusals that the fake GitHub does not make."""

import pytest

from gateways.guard import Guard
from gateways.process import Finished
from gateways.push_errors import push_error

GUARD = Guard("triage/finding-", "refs/heads/dawnpatrol/state", "main")
CLASSIC = "remote: error: GH006: Protected branch update failed for refs/heads/triage/finding-1.\nremote: "
RULESET = "remote: error: GH013: Repository rule violations found for refs/heads/triage/finding-1.\nremote: - "


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (CLASSIC + "error: Commits must have verified signatures.", "require signed commits"),
        (CLASSIC + "- You're not authorized to push to this branch.", "forbid pushing to it"),
        (RULESET + "A rule of the future.", "forbid it: A rule of the future. Exclude `triage/finding-*`"),
        (RULESET + "GITHUB PUSH PROTECTION\nremote:   - Push cannot contain secrets", "found a secret"),
        ("refusing to allow a GitHub App to create or update workflow `x` without `workflows` permission", "yourself"),
        ("fatal: Authentication failed for 'https://github.com/acme/widgets/'", "Renew the token"),
        ("remote: Permission to acme/widgets.git denied to github-actions[bot].", "`contents: write`"),
        ("remote: Write access to repository not granted.", "`contents: write`"),
        ("remote: fatal: Internal Server Error", "Fix what git names"),
    ],
)
def test_the_remedy_fits_the_refusal(said, words):
    done = Finished(1, b"", said.encode())
    message = push_error(GUARD, "refs/heads/triage/finding-1", done, "https://github.com/acme/widgets").message
    assert words in message
    assert ("contents: write" in message) == ("contents: write" in words)
