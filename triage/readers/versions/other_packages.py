"""What Cargo, Go, Bundler, RubyGems and apt print about packages."""

import re

from triage.readers.versions.collector import Collector, Rule

_CRATE = r"([\w-]++) v(\d++\.\d++\.\d[\w.+-]*+)"
_GEM_VERSION = r"\d++\.[\w.]++"


def end_bundle(found: Collector) -> None:
    """Note Bundler's gems, if it ran in this step: other programs print "Using NAME VERSION" too."""
    gems = found.take("bundler")
    found.start_listing()
    for name, version in gems.items() if "bundler" in found.seen_in_step else ():
        found.package("rubygems", name, version, "growing")


def _gems_installed(found: Collector, _: re.Match[str]) -> None:
    for name, version in found.take("pip or gem").items():
        found.package("rubygems", name, version)


def _replaced(found: Collector, registry: str, line: re.Match[str]) -> None:
    found.uninstalled(registry, line[1], line[2])
    found.package(registry, line[1], line[3])


RULES: tuple[Rule, ...] = (
    # A crate of the workspace has its folder after its version.
    (
        rf"(?:Downloaded|Downloading|Compiling|Checking|Adding|Fresh) {_CRATE}(?:$| \((?:available|latest|requires))",
        lambda found, line: found.package("crates", line[1], line[2]),
    ),
    (rf"(?:Updating|Downgrading) {_CRATE} -> v(\S++)", lambda found, line: _replaced(found, "crates", line)),
    (r"go: (?:downloading|added) (\S++) (v\S++)$", lambda found, line: found.package("go", line[1], line[2])),
    (r"go: (?:up|down)graded (\S++) (v\S++) => (v\S++)$", lambda found, line: _replaced(found, "go", line)),
    (
        rf"(?:Using|Installing|Fetching) ([\w.-]++) ({_GEM_VERSION})(?:$| \(| with native)",
        lambda found, line: found.hold("bundler", line[1], line[2]),
    ),
    (rf"\* ([\w.-]++) \(({_GEM_VERSION})\)$", lambda found, line: found.hold("bundler", line[1], line[2])),
    (
        r"Fetching gem metadata |Bundle (?:complete|updated)!|Your bundle is complete|Gems included by the bundle",
        lambda found, _: found.seen_in_step.add("bundler"),
    ),
    (r"\d++ gems? installed$", _gems_installed),
    (
        r"Setting up ([^\s:]++)(?::\w++)? \(([^\s)]++)\) \.\.\.",
        lambda found, line: found.package("apt", line[1], line[2]),
    ),
    (
        r"(\S++) is already the newest version \(([^\s)]++)\)",
        lambda found, line: found.package("apt", line[1], line[2]),
    ),
)
