"""Make Maven, Gradle, Cargo and rustup work in an empty, writable HOME, with the user's mirrors and no login."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from json import dumps
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import ElementTree

from gateways.files import as_text

_JAVA_CONNECTION = r"(?:https?\.(?:proxyHost|proxyPort|nonProxyHosts)|javax\.net\.ssl\.trustStore(?:Type)?)"
_MAVEN_SECTIONS = ("mirrors", "proxies", "profiles", "activeProfiles")
_MAVEN_LOGINS = ("username", "password", "properties")
_LOGIN_IN_URL = re.compile(r"(?<=://)(?!git@)[^/\s]+@|^[^/\s:]+:[^/\s]+@")
_CARGO_SECTIONS = ("source", "registries", "http", "net", "target")
_CARGO_LOGIN = re.compile(r"(?i)token|secret|passw|credential")


def prepare_home(home: Path, home_in_sandbox: Path) -> tuple[dict[str, str], list[Path]]:
    """Write the tools' settings in `home`. Return the variables to set, and the paths that the sandbox must show."""
    connection, maven, cargo = _java_connection(), _maven_settings(), dict(_without_logins(_cargo_settings()))
    _write(home / ".m2" / "settings.xml", tostring(maven, encoding="unicode") if len(maven) else "")
    _write(home / ".m2" / "toolchains.xml", _read(Path.home() / ".m2" / "toolchains.xml"))
    # Apart from tables, TOML spells its values as JSON does.
    lines = (f"{key} = {dumps(value, ensure_ascii=False, default=str)}\n" for key, value in cargo.items())
    _write(home / ".cargo" / "config.toml", "".join(lines))
    # Java takes its home from passwd, not from HOME.
    properties = {"user.home": str(home_in_sandbox)} | connection
    variables = {
        "JAVA_TOOL_OPTIONS": shlex.join(f"-D{name}={value}" for name, value in properties.items()),
        "MAVEN_USER_HOME": str(home_in_sandbox / ".m2"),
        "GRADLE_USER_HOME": str(home_in_sandbox / ".gradle"),
        "CARGO_HOME": str(home_in_sandbox / ".cargo"),
        "RUSTUP_HOME": str(home_in_sandbox / ".rustup"),
    }
    if " " not in str(home_in_sandbox):
        # For a job that sets a JAVA_TOOL_OPTIONS of its own. Maven's script splits this at spaces.
        _write(home / ".mavenrc", 'MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS"\n')
    named = [*connection.values(), *(url.text or "" for url in maven.iter("url")), *map(str, cargo.values())]
    files = [Path(path) for name in named if (path := re.sub(r"^(\w+\+)?file://", "", name.strip())).startswith("/")]
    return variables, [*_link_rust_toolchains(home / ".rustup"), *files]


def users_folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if text:
        path.write_text(text, encoding="utf-8")


def _read(path: Path) -> str:
    with suppress(OSError):
        return as_text(path.read_bytes())
    return ""


def _java_connection() -> dict[str, str]:
    """Read the proxy and the trusted certificates from where Java, Maven and Gradle take them."""
    properties = _read(users_folder("GRADLE_USER_HOME", ".gradle") / "gradle.properties")
    options = " ".join(os.environ.get(name, "") for name in ("GRADLE_OPTS", "MAVEN_OPTS", "JAVA_TOOL_OPTIONS"))
    found = re.findall(rf"(?m)^\s*systemProp\.({_JAVA_CONNECTION})\s*[=:]\s*(\S+)", properties)
    found += re.findall(rf"""-D({_JAVA_CONNECTION})=["']?([^\s"']+)""", options)
    return dict(found)


def _maven_settings() -> Element:
    users, settings = Element("settings"), Element("settings")
    with suppress(OSError, ParseError, ValueError):
        users = ElementTree.fromstring((Path.home() / ".m2" / "settings.xml").read_bytes())
    for element in list(users.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.text = _LOGIN_IN_URL.sub("", element.text or "")
        element[:] = [child for child in element if child.tag.rpartition("}")[2] not in _MAVEN_LOGINS]
    settings.extend([section for section in users if section.tag in _MAVEN_SECTIONS])
    return settings


def _cargo_settings() -> dict[str, object]:
    folder = users_folder("CARGO_HOME", ".cargo")
    with suppress(tomllib.TOMLDecodeError):
        settings = tomllib.loads(_read(folder / "config") or _read(folder / "config.toml"))
        return {name: settings[name] for name in _CARGO_SECTIONS if name in settings}
    return {}


def _without_logins(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each setting under its dotted TOML key."""
    for name, value in table.items():
        key = prefix + dumps(name, ensure_ascii=False)
        if isinstance(value, dict):
            yield from _without_logins(value, f"{key}.")
        elif not _CARGO_LOGIN.search(name):
            yield key, _LOGIN_IN_URL.sub("", value) if isinstance(value, str) else value


def _link_rust_toolchains(target: Path) -> list[Path]:
    """Give rustup a folder that it can write in, with links to the user's toolchains."""
    source = users_folder("RUSTUP_HOME", ".rustup")
    toolchains = sorted(source.glob("toolchains/*"))
    if not toolchains:
        return []
    (target / "toolchains").mkdir(parents=True, exist_ok=True)
    _write(target / "settings.toml", _read(source / "settings.toml").partition("[overrides]")[0])
    names = {name: path for path in toolchains for name in _names_by_version(path)}
    for name, path in (names | {path.name: path for path in toolchains}).items():
        with suppress(FileExistsError):
            (target / "toolchains" / name).symlink_to(path)
    return toolchains


def _names_by_version(toolchain: Path) -> list[str]:
    """Name `stable` by its version too, or rustup would download it again for a rust-toolchain.toml that does."""
    channel, _, host = toolchain.name.partition("-")
    if channel != "stable":
        return []
    manifest = _read(toolchain / "lib" / "rustlib" / "multirust-channel-manifest.toml")
    found = re.search(r'\[pkg\.rustc\]\s+version = "((\d+\.\d+)\.\d+) ', manifest)
    return [f"{version}-{host}" for version in found.groups()] if found else []
