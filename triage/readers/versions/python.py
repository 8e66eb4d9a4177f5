"""What pip, uv, Poetry, tox, nox and pytest print about Python packages."""

import re

from packaging.utils import canonicalize_name

from triage.readers.versions.collector import Collector, Rule

_NAME, _VERSION = r"[A-Za-z0-9][\w.-]*+", r"\d[\w.+!]*+"
_FILE = r"([A-Za-z0-9][\w.-]{0,200}?)-(\d[\w.+!]{0,100}?)(?:-\S{1,200}\.whl|\.tar\.gz|\.zip)"
_FROM_A_CHECKOUT = re.compile(r"\+[\w.]{0,60}g[0-9a-f]{7}")
_BUILT_HERE = re.compile(r"(?:^|[\\/])(?:dist|\.tox|\.nox)[\\/]")
_FROZEN = re.compile(rf"({_NAME})(?:==({_VERSION})$| @ file:)")


def end_install(found: Collector) -> None:
    """Note what pip fetched and never installed, since a release that does not build is a change too."""
    for name, version in found.take("fetched").items():
        found.package("pypi", name, version)
    for name, version in found.take("pip or gem").items():
        _installed(found, name, version)


def _installed(found: Collector, name: str, version: str) -> None:
    if _FROM_A_CHECKOUT.search(version):
        found.own("pypi", name)
    found.package("pypi", name, version, "whole", is_new_copy=True)


def _pip_installed(found: Collector, line: re.Match[str]) -> None:
    packages = [word.rpartition("-")[::2] for word in line[1].split()]
    if len(packages) == 1 and "pip" not in found.seen_in_step:
        found.hold("pip or gem", *packages[0])  # RubyGems prints the same words.
        return
    found.take("fetched")
    found.start_listing()
    for name, version in packages:
        _installed(found, name, version)
    found.start_listing()


def _pip_collecting(found: Collector, line: re.Match[str]) -> None:
    found.seen_in_step.add("pip")
    found.hold("collected", canonicalize_name(line[1]), "")


def _pip_fetching(found: Collector, line: re.Match[str]) -> None:
    if "pip" in found.seen_in_step:
        found.hold("fetched", line[1], line[2])


def _pip_processing(found: Collector, line: re.Match[str]) -> None:
    last = re.split(r"[\\/]", line[1].rstrip("/"))[-1]
    if not (file := re.fullmatch(_FILE, last)):
        found.seen_in_step.add("pip builds a folder")
        found.own("pypi", last)
    elif _BUILT_HERE.search(line[1]):
        found.own("pypi", file[1])


def _pip_built(found: Collector, line: re.Match[str]) -> None:
    """Take for the project's own what pip built from a folder. It also builds what it collected without a wheel."""
    collected = found.take("collected") if "pip builds a folder" in found.seen_in_step else None
    for name in line[1].split():
        if collected is not None and canonicalize_name(name) not in collected:
            found.own("pypi", name)


def _pip_list_row(found: Collector, line: re.Match[str]) -> None:
    if found.heading == "pip list":
        found.package("pypi", line[1], line[2], "whole")
        # `pip list --verbose` gives every package's folder, and not only an editable one's.
        if line[3] and "Installer" not in found.subject:
            found.own("pypi", line[1])


def _frozen(found: Collector, text: str) -> None:
    if package := _FROZEN.match(text):
        if package[2]:
            found.package("pypi", package[1], package[2], "whole")
        elif _BUILT_HERE.search(text):  # conda's packages come from folders too.
            found.own("pypi", package[1])


def _uv(found: Collector, line: re.Match[str]) -> None:
    sign, name, version, source = line.groups()
    if source:
        found.own("pypi", name)
    elif sign == "-":
        found.uninstalled("pypi", name, version)
    else:
        found.package("pypi", name, version, "whole", is_new_copy=sign == "+")


def _poetry(found: Collector, line: re.Match[str]) -> None:
    verb, name, old, version = line.groups()
    if old or verb == "Removing":
        found.uninstalled("pypi", name, old or version)
    if verb != "Removing":
        found.package("pypi", name, version, "growing")


def _enter(found: Collector, environment: str) -> None:
    if environment != found.environment:
        end_install(found)
        found.environment = environment
        found.start_listing()


def _tox_freeze(found: Collector, line: re.Match[str]) -> None:
    _enter(found, line[1])
    found.start_listing()
    for text in line[2].split(","):
        _frozen(found, text)
    found.start_listing()


def _pytest(found: Collector, line: re.Match[str]) -> None:
    found.tool("toolchain", "python", line[1])
    found.package("pypi", "pytest", line[2])


RULES: tuple[Rule, ...] = (
    (r"(?:INFO:\w++:)?Successfully installed (\S.*)", _pip_installed),
    (r"(?:INFO:\w++:)?Installing collected packages: ", lambda found, _: found.seen_in_step.add("pip")),
    (
        r"Successfully uninstalled (\S{1,214})-(\d\S*+)$",
        lambda found, line: found.uninstalled("pypi", line[1], line[2]),
    ),
    (
        rf"Requirement already (?:satisfied|up-to-date)[a-z, ]*+: ({_NAME})\S*+ in .* \(({_VERSION})\)$",
        lambda found, line: found.package("pypi", line[1], line[2]),
    ),
    (rf"Collecting ({_NAME})", _pip_collecting),
    (
        rf"(?:Downloading|Using cached) (?:\S*/)?{_FILE}(?:\.metadata)?(?: \(|$)",
        _pip_fetching,
    ),
    (r"(?:Processing|Obtaining(?: \S++ from)?) ((?:file:|[./]|[A-Za-z]:\\)\S*+)(?: \(from |$)", _pip_processing),
    (r"Successfully built (\S.*)", _pip_built),
    (
        rf"(?:Building editable for|Running setup\.py develop for|# Editable [^(]*+\() ?({_NAME})",
        lambda found, line: found.own("pypi", line[1]),
    ),
    (r"Package ++Version\b", lambda found, line: found.start_listing("pip list", line.string)),
    (rf"{_NAME}(?:==\d++\.[\w.+!]++$| @ file:)", lambda found, line: _frozen(found, line.string)),
    (r"(?:Uni|I)nstalled \d++ packages? in ", lambda found, _: found.start_listing()),
    (rf"([-+~]) ({_NAME})==({_VERSION})(?:$|( \(from file:))", _uv),
    (r"Package operations: ", lambda found, _: found.start_listing()),
    (
        rf"[-•] (Installing|Updating|Downgrading|Removing) ({_NAME}) \((?:({_VERSION}) -> )?({_VERSION})\)(?:$|:)",
        _poetry,
    ),
    (rf"([\w.-]++)(?::| installed:) ((?:-e |# |{_NAME}(?:==\d| @ )).*==\d.*|{_NAME}=={_VERSION})$", _tox_freeze),
    (
        r"([\w.-]++)(?:: (?:install_\w++|freeze|commands\w*+\[\d++\]|venv|uv-sync)>"
        r"| (?:create|installdeps|run-test): )",
        lambda found, line: _enter(found, line[1]),
    ),
    (r"nox > Running session (.{1,100})", lambda found, line: _enter(found, line[1])),
    (r"congratulations :\)|evaluation failed :\(", lambda found, _: _enter(found, "")),
    (rf"platform \w++ -- Python ({_VERSION})[^,]*+, pytest-({_VERSION})", _pytest),
)
# It fits many lines, so every other rule is tried first.
LAST_RULES: tuple[Rule, ...] = ((rf"({_NAME}) ++({_VERSION})(?: ++\d++)?( ++(?:/|[A-Za-z]:\\).*)?$", _pip_list_row),)
