"""Choose the environment variables that the project's code may see."""

import configparser
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gateways.secrets import SHORTEST_SECRET
from state.config.project import matches_any

_ALWAYS = re.compile(
    r"PATH|LANG|LANGUAGE|LC_\w+|TZ|CI|USER|LOGNAME|SOURCE_DATE_EPOCH"
    r"|CC|CXX|(C|CXX|CPP|LD)FLAGS|(LD_|DYLD_)?LIBRARY_PATH|CPATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR"
    r"|PYTHON(PATH|HASHSEED|UTF8|WARNINGS)|PYTEST_DISABLE_PLUGIN_AUTOLOAD|PYENV_(ROOT|VERSION)|CONDA_PREFIX"
    r"|NODE_(PATH|OPTIONS|ENV)|NVM_(DIR|BIN)|(VOLTA|PNPM|COREPACK|JAVA|RUSTUP|GEM)_HOME|GEM_PATH|RBENV_(ROOT|VERSION)"
    r"|GO(ROOT|FLAGS|OS|ARCH|TOOLCHAIN|EXPERIMENT)|CGO_\w+|RUSTUP_TOOLCHAIN|RUST(DOC)?FLAGS|DOTNET_ROOT"
    r"|(ASDF|MISE)_DATA_DIR|ASDF_DIR|UV_PYTHON_INSTALL_DIR"
)
_CONNECTION = re.compile(
    r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO"
    r"|PIP_CERT|CARGO_HTTP_(CAINFO|PROXY)|npm_config_(cafile|(https_|no)?proxy)|UV_(NATIVE_TLS|SYSTEM_CERTS)"
)
_INDEXES = re.compile(
    r"(?i)(PIP|UV)_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|NO_INDEX|FIND_LINKS|(TRUSTED|INSECURE)_HOST|CONSTRAINT)"
    r"|PIP_(DEFAULT_)?TIMEOUT|(npm_config|YARN|COREPACK_NPM)_REGISTRY|YARN_NPM_REGISTRY_SERVER"
    r"|COREPACK_INTEGRITY_KEYS"
    r"|GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE)|CARGO_REGISTRIES_\w+_(INDEX|PROTOCOL)"
)
_GITHUB = re.compile(r"(GITHUB|ACTIONS|RUNNER|INPUT)_\w*|GH_\w*TOKEN")
_MODEL = re.compile(r"(ANTHROPIC|OPENAI|CODEX|CLAUDE|GEMINI)_\w+")
_LOGIN_IN_URL = re.compile(r"://[^/\s]+@")


def for_any_command(allowed: tuple[str, ...]) -> dict[str, str]:
    names = [name for name in os.environ if _ALWAYS.fullmatch(name) or matches_any(allowed, name)]
    if "GITHUB_ACTIONS" in os.environ:
        # The workflow gives an empty value to a name that has no secret and no variable.
        names = [name for name in names if os.environ[name]]
    return _without(_MODEL, without_github({name: os.environ[name] for name in names}))


def is_kept_from_tests(name: str) -> bool:
    return bool(_GITHUB.fullmatch(name) or _MODEL.fullmatch(name))


def for_connecting() -> dict[str, str]:
    return _for_network(_CONNECTION)


def for_installing(*, with_logins: bool) -> dict[str, str]:
    indexes = {name: value for name, value in _for_network(_INDEXES).items() if with_logins or not has_login(value)}
    return for_connecting() | indexes


def indexes_among(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if _INDEXES.fullmatch(name)}


def without_github(variables: Mapping[str, str]) -> dict[str, str]:
    return _without(_GITHUB, variables)


def has_login(text: str) -> bool:
    return _LOGIN_IN_URL.search(text) is not None


def paths_in(variables: Mapping[str, str]) -> list[Path]:
    words = (word for value in variables.values() for word in (value, *value.split()))
    return [Path(path) for word in words if (path := word.removeprefix("file://")).startswith("/")]


def _without(names: re.Pattern[str], variables: Mapping[str, str]) -> dict[str, str]:
    """Drop these variables, and their credentials under any other name."""
    secrets = [
        value
        for name, value in os.environ.items()
        if names.fullmatch(name) and name.endswith(("TOKEN", "KEY")) and len(value) >= SHORTEST_SECRET
    ]
    return {
        name: value
        for name, value in variables.items()
        if not names.fullmatch(name) and not any(secret in value for secret in secrets)
    }


def _for_network(names: re.Pattern[str]) -> dict[str, str]:
    found = {name: value for name, value in (_from_home() | dict(os.environ)).items() if names.fullmatch(name)}
    return _without(_MODEL, without_github(found))


def _from_home() -> dict[str, str]:
    """Read pip's and npm's settings as variables. Their files stay hidden, since they may hold logins."""
    home = Path.home()
    found: dict[str, str] = {}
    pip = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        pip.read([home / ".pip/pip.conf", home / ".config/pip/pip.conf", os.environ.get("PIP_CONFIG_FILE", "")])
    for section in filter(pip.has_section, ("global", "install")):
        found |= {f"PIP_{key.upper().replace('-', '_')}": " ".join(value.split()) for key, value in pip.items(section)}
    with suppress(OSError):
        for key, value in re.findall(r"(?m)^([\w-]+) *= *(\S+)", (home / ".npmrc").read_text(errors="replace")):
            if f"NPM_CONFIG_{key.upper()}" not in os.environ:
                found[f"npm_config_{key.replace('-', '_')}"] = value
    return {name: value for name, value in found.items() if not has_login(value)}
