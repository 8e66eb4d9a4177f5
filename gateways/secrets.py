"""Keep credentials out of what we store, post and start."""

import os
import re
from collections.abc import Iterable
from functools import cache

MASK = "[redacted]"
_SECRET_NAME = re.compile(
    r"(TOKEN(_BEDROCK)?|SECRET|PASSWORD|PASSWD|(API|PRIVATE|ACCESS|SECRET)_?KEY|WEBHOOK(_URL)?)$", re.I
)
_SECRET_WORD = re.compile(r"(^|_)(\w*(KEY|TOKEN|SECRET)|PASS\w*|PAT|CREDENTIALS?|AUTH|DSN|COOKIE|WEBHOOK)(_|$)", re.I)
_OUR_CREDENTIALS = re.compile(
    r"(GITHUB|GH|DAWNPATROL)_\w*TOKEN|ACTIONS_\w*TOKEN\w*|INPUT_\w*TOKEN|(ANTHROPIC|OPENAI|CODEX|CLAUDE)_\w+"
)
SHORTEST_SECRET = 8

# Each pattern has lower-case words, one of which any match holds: most text needs no regex at all.
_SECRET_PATTERNS: list[tuple[tuple[str, ...], re.Pattern[str]]] = [
    (hints, re.compile(pattern))
    for hints, pattern in [
        (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(?P<secret>gh[pousr]_[A-Za-z0-9._-]{20,})"),
        (("github_pat_", "glpat-"), r"(?P<secret>(?:github_pat_|glpat-)[\w-]{20,})"),
        (("sk-", "k_live_"), r"\b(?P<secret>(?:sk-(?:ant-|proj-|(?=[A-Za-z0-9]{32}))|[sr]k_live_)[\w-]{16,})"),
        (("akia", "asia"), r"\b(?P<secret>A[KS]IA[A-Z0-9]{16})\b"),
        (("aiza",), r"\b(?P<secret>AIza[\w-]{35})"),
        (("xox",), r"\b(?P<secret>xox[abeprs]-[\w-]{10,})"),
        (("npm_", "pypi-"), r"\b(?P<secret>npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{30,})"),
        (("hooks.slack.com",), r"hooks\.slack\.com/\w{1,20}/(?P<secret>[\w/]{20,})"),
        (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,})"),
        (("private key",), r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{1,40}-----|\Z))"),
        (("://",), r"://[^\s/:@]{1,100}:(?P<secret>[^\s/@]{3,600})@"),
        (
            ("authorization",),
            r"(?i)authorization['\"]?\s?[:=]\s?['\"]?(?:bearer|basic|token) (?P<secret>[\w.~+/=-]{8,})",
        ),
        (
            ("secret", "passw", "token", "key"),
            r"(?i)(?:secret|password|passwd|token|api_?key|access_key|secret_key)['\"]? ?[:=] ?['\"]?"
            r"(?=[\w+/=-]{0,100}\d)(?P<secret>[\w+/=-]{16,}+)(?![(.\[])",
        ),
    ]
]


def redact(text: str, variables: Iterable[str] = ()) -> str:
    """Mask our environment's secrets, the values of `variables`, and whatever looks like a secret."""
    text = without_known_secrets(text, variables)
    lowered = text.lower()
    for hints, pattern in _SECRET_PATTERNS:
        if any(hint in lowered for hint in hints):
            text = pattern.sub(_masked, text)
    return text


def without_known_secrets(text: str, variables: Iterable[str] = ()) -> str:
    """Mask only secret values from our environment, and nothing that merely looks like one."""
    for value in _known_secrets(tuple(variables)):
        text = text.replace(value, MASK)
    return text


def may_be_secret(variable: str) -> bool:
    """Judge the name of a variable that is handed to a command. More names match than in the whole environment."""
    return _SECRET_WORD.search(variable) is not None


def environment_without_credentials() -> dict[str, str]:
    """Copy the user's environment, without the GitHub and model credentials that were meant for us."""
    return {name: value for name, value in os.environ.items() if not _OUR_CREDENTIALS.fullmatch(name)}


def _masked(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]


@cache
def _known_secrets(variables: tuple[str, ...]) -> list[str]:
    values = {value.strip() for name, value in os.environ.items() if name in variables or _SECRET_NAME.search(name)}
    secrets = [value for value in values if len(value) >= SHORTEST_SECRET and not value.startswith("/")]
    return sorted(secrets, key=len, reverse=True)
