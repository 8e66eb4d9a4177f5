"""Choose the variables that an agent may see."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

KEY_VARIABLE = {"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY"}
CREDENTIALS = {
    "claude": (KEY_VARIABLE["claude"], "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    "codex": ("CODEX_API_KEY", KEY_VARIABLE["codex"]),
}
ENDPOINT = {"claude": "ANTHROPIC_BASE_URL", "codex": "OPENAI_BASE_URL"}
CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
"""Each sends Claude Code to a cloud provider, whose credentials `agent.env` names."""

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CA_BUNDLES = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "CODEX_CA_CERTIFICATE")
_GOOGLE_LOGIN = "GOOGLE_APPLICATION_CREDENTIALS"
_CLOUD_FILES = (
    *(_GOOGLE_LOGIN, "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"),
    "AWS_CA_BUNDLE",
)
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", *_CA_BUNDLES)
_GITHUB_NAME = re.compile(r"(\w*_)?(GITHUB|GH)_(\w*_)?(TOKEN|PAT)(_\w*)?|ACTIONS_\w*TOKEN\w*|INPUT_\w*TOKEN", re.I)
_GITHUB_VALUE = re.compile(r"(?<![A-Za-z0-9])(gh[pousr]_[A-Za-z0-9._-]{20,}|github_pat_\w{20,})")
_SHORTEST_TOKEN = 8


def environment_for(agents: Iterable[str], extra: Iterable[str]) -> dict[str, str]:
    """Return these agents' keys and endpoints, the network settings, and `extra`. Never a GitHub token."""
    # Actions turns a missing secret into an empty variable, and a pasted key often ends in a newline.
    names = [name for agent in agents for name in (*CREDENTIALS[agent], ENDPOINT[agent])]
    names += [*_PROXIES, *map(str.lower, _PROXIES), *_CERTIFICATES, *extra]
    chosen = {name: value for name in names if (value := os.environ.get(name, "").strip())}
    return {name: value for name, value in chosen.items() if not _holds_github_token(name, value)}


def credential_in(env: Mapping[str, str], agent: str) -> str | None:
    return next((name for name in CREDENTIALS[agent] if name in env), None)


def no_key(agent: str, title: str) -> str:
    other = ", or CLAUDE_CODE_OAUTH_TOKEN for a subscription" if agent == "claude" else ""
    return (
        f"{title} has no key. Set {KEY_VARIABLE[agent]}{other} (on Actions, as a repository secret): "
        "an agent has a home folder of its own, so a saved login does not reach it."
    )


def files_in(env: Mapping[str, str]) -> list[Path]:
    """List the certificates and cloud logins that these variables name, which a sandbox must show."""
    paths = [Path(part) for name in (*_CERTIFICATES, *_CLOUD_FILES) for part in env.get(name, "").split(os.pathsep)]
    return [path for path in paths if path.is_absolute() and os.access(path, os.R_OK)]


@contextmanager
def with_login_file(env: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
    """Put Google's login in a file while the agent runs, if the variable holds the JSON itself, as a secret must."""
    if not env.get(_GOOGLE_LOGIN, "").startswith("{"):
        yield env
        return
    with tempfile.NamedTemporaryFile(prefix="dawnpatrol-", suffix=".json") as file:
        file.write(os.fsencode(env[_GOOGLE_LOGIN]))
        file.flush()
        yield {**env, _GOOGLE_LOGIN: file.name}


def names_github_token(name: str) -> bool:
    return _GITHUB_NAME.fullmatch(name) is not None


def _holds_github_token(name: str, value: str) -> bool:
    tokens = [token.strip() for known, token in os.environ.items() if _GITHUB_NAME.fullmatch(known)]
    copied = any(token in value for token in tokens if len(token) >= _SHORTEST_TOKEN)
    return copied or names_github_token(name) or _GITHUB_VALUE.search(value) is not None
