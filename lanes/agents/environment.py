"""Choose the variables that an agent may see."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

KEY_VARIABLE = {"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY"}
CREDENTIALS = {
    "claude": (KEY_VARIABLE["claude"], "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    "codex": ("CODEX_API_KEY", KEY_VARIABLE["codex"]),
}
ENDPOINT = {"claude": "ANTHROPIC_BASE_URL", "codex": "OPENAI_BASE_URL"}

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CA_BUNDLES = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "CODEX_CA_CERTIFICATE")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", *_CA_BUNDLES)
_GITHUB_NAME = re.compile(r"(\w*_)?(GITHUB|GH)_(\w*_)?(TOKEN|PAT)(_\w*)?|ACTIONS_\w*TOKEN\w*|INPUT_\w*TOKEN", re.I)
_GITHUB_VALUE = re.compile(r"(?<![A-Za-z0-9])(gh[pousr]_[A-Za-z0-9._-]{20,}|github_pat_\w{20,})")
_SHORTEST_TOKEN = 8


def environment_for(agents: Iterable[str], extra: Iterable[str]) -> dict[str, str]:
    """Return these agents' keys and endpoints, the network settings, and `extra`. Never a GitHub token."""
    # Actions turns a missing secret into an empty variable, and a pasted key often ends in a newline.
    names = [name for agent in agents for name in (*CREDENTIALS[agent], ENDPOINT[agent])]
    chosen = {name: value for name in names if (value := os.environ.get(name, "").strip())}
    for name in (*_PROXIES, *map(str.lower, _PROXIES), *_CERTIFICATES, *extra):
        if name in os.environ and name not in names:
            chosen[name] = os.environ[name]
    return {name: value for name, value in chosen.items() if not _holds_github_token(name, value)}


def credential_in(env: Mapping[str, str], agent: str) -> str | None:
    return next((name for name in CREDENTIALS[agent] if name in env), None)


def no_key(agent: str, title: str) -> str:
    return (
        f"{title} has no key. Set {KEY_VARIABLE[agent]} (on Actions, as a repository secret): "
        "an agent has a home folder of its own, so a saved login does not reach it."
    )


def certificate_paths(env: Mapping[str, str]) -> list[Path]:
    paths = [Path(part) for name in _CERTIFICATES for part in env.get(name, "").split(os.pathsep)]
    return [path for path in paths if path.is_absolute() and os.access(path, os.R_OK)]


def _holds_github_token(name: str, value: str) -> bool:
    tokens = [token.strip() for known, token in os.environ.items() if _GITHUB_NAME.fullmatch(known)]
    copied = any(token in value for token in tokens if len(token) >= _SHORTEST_TOKEN)
    return copied or bool(_GITHUB_NAME.fullmatch(name) or _GITHUB_VALUE.search(value))
