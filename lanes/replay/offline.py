"""Tell package managers that there is no network, and notice when one could not do without."""

import re
from typing import IO

from gateways.process import tail
from lanes.checkout import checkout

OFFLINE = checkout.OFFLINE | {"UV_OFFLINE": "1", "PIP_RETRIES": "0", "YARN_ENABLE_NETWORK": "0"}
# Only package managers' own words: a test that wants the network needs `test_network`.
_COMPLAINTS = {
    "pip": "No matching distribution found",
    "uv": "[Nn]etwork (?:connectivity )?(?:was|is) disabled|uv is set to offline",
    "Poetry": r"All attempts to connect to \S+ failed",
    "git": "fatal: unable to access '",
    "npm": "ENOTCACHED",
    "pnpm": "ERR_PNPM_NO_OFFLINE",
    "Yarn": "has been blocked because of your configuration",
    "Corepack": "Error when performing the request to",
    "Go": "disabled by GOPROXY=off",
    "Cargo": r"--offline was specified|offline mode \(",
    "rustup": "could not download file from",
    "Maven": r"Could not transfer (?:artifact|metadata)|No plugin found for prefix|at org\.apache\.maven\.wrapper\.",
    "the Maven wrapper": "(?:curl|wget): Failed to fetch",
    "Gradle": r"Could not (?:GET|HEAD) '|Could not resolve plugin artifact|at org\.gradle\.wrapper\.",
    "Bazel": r"could not download Bazel|Error downloading \[",
    "govulncheck": "govulncheck: fetching vulnerabilities",
    "cargo-audit and cargo-deny": "(?:couldn't|failed to) fetch advisory database",
    "Bundler": "Could not (?:fetch specs|reach host) ",
}
_ANY_COMPLAINT = re.compile("|".join(_COMPLAINTS.values()).encode())
_SEARCHED_BYTES = 1 << 20


def wants_a_download(log: IO[bytes]) -> bool:
    return _ANY_COMPLAINT.search(tail(log, _SEARCHED_BYTES)) is not None
