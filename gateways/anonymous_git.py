"""Fetch from a git URL as a runner would: with no login and none of the user's git config."""

import os
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError

_SECONDS = 15
_KEPT_VARIABLES = re.compile(r"(?i)PATH|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|GIT_EXEC_PATH")


def is_this_machine(url: str) -> bool:
    return url.startswith("file:") or bool(re.fullmatch(r"localhost|127[\d.]+|::1", urlsplit(url).hostname or ""))


def look_up(url: str, revision: str) -> str:
    """Return the commit that the revision names at the URL."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {name: value for name, value in os.environ.items() if _KEPT_VARIABLES.fullmatch(name)}
        env |= {"HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        for args in (
            ("init", "--quiet", "--bare"),
            ("fetch", "--quiet", "--depth=1", "--", url, revision),
            ("rev-parse", "FETCH_HEAD^{commit}"),
        ):
            done = process.run(
                ["git", *args],
                cwd=Path(scratch),
                env=env,
                deadline=Deadline(2 * _SECONDS),
                timeout=_SECONDS,
                doing="trying the source",
            )
            if done.code:
                reason = f"no answer in {_SECONDS} seconds" if done.timed_out else done.error_text
                raise DawnpatrolError(f"Could not fetch {revision} from {url} without a login", quote=reason)
        return done.text
