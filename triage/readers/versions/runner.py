"""What the runner's header and the set-up actions print: the image, the actions' commits and the toolchains."""

import re

from triage.readers.versions.collector import Collector, Handler, Rule
from triage.readers.versions.inventory import RUNNER

_VERSION = r"\d++\.\d[\w.+-]*+"
_ACTION = r"'([\w.-]++/[\w./-]++)@[^']*+'"


def _toolchain(name: str) -> Handler:
    return lambda found, line: found.tool("toolchain", name, line[1])


def _named_toolchain(found: Collector, line: re.Match[str]) -> None:
    found.tool("toolchain", line[1].lower().replace("cpython", "python"), line[2])


def _image_version(found: Collector, line: re.Match[str]) -> None:
    # The provisioner's version looks the same, but follows no image's name.
    if found.heading == "image":
        found.tool("image", RUNNER, f"{found.subject}/{line[1]}")
        found.start_listing()


def _action_commit(found: Collector, line: re.Match[str]) -> None:
    if found.heading == "action":
        found.tool("action", found.subject, line[1])


def _container(found: Collector, line: re.Match[str]) -> None:
    if found.heading == "digest":
        found.tool("image", line[1], found.subject)


def _image_digest(found: Collector, line: re.Match[str]) -> None:
    if found.heading != "action":
        found.start_listing("digest", line[1])


def _immutable_action(found: Collector, line: re.Match[str]) -> None:
    found.start_listing("action", line[1])


def _rust(found: Collector, line: re.Match[str]) -> None:
    """Add the date to a nightly's version, which stays the same for six weeks."""
    found.tool("toolchain", "rust", f"{line[1]}-{line[2]}" if "nightly" in line[1] else line[1])


RULES: tuple[Rule, ...] = (
    (
        r"(?:Image|Environment): ((?:ubuntu|windows|macos)[\w.-]*+)$",
        lambda found, line: found.start_listing("image", line[1]),
    ),
    (r"Version: (\d{8}\.[\d.]++)$", _image_version),
    (
        rf"Download action repository {_ACTION} \(SHA:([0-9a-f]{{7,64}})\)",
        lambda found, line: found.tool("action", line[1], line[2]),
    ),
    (rf"(?:##\[group\])?Download immutable action package {_ACTION}", _immutable_action),
    (r"Source commit SHA: ([0-9a-f]{40,64})$", _action_commit),
    (r"Digest: sha256:([0-9a-f]{64})$", _image_digest),
    (r"Status: (?:Downloaded newer image|Image is up to date) for (\S++)$", _container),
    (rf"Successfully set ?up (CPython|PyPy) \(({_VERSION})\)", _named_toolchain),
    (rf"Using (CPython|Python|PyPy) ({_VERSION})(?:$| interpreter| environment)", _named_toolchain),
    (rf"(node|npm|yarn): v?({_VERSION})$", _named_toolchain),
    (rf"Found in cache @ \S*[\\/](node|go)[\\/]({_VERSION})[\\/]", _named_toolchain),
    (rf"Acquiring ({_VERSION}) (?:- \w++ )?from \S*node", _toolchain("node")),
    (rf"Now using node v({_VERSION})", _toolchain("node")),
    (rf"Done in \S++ using pnpm v({_VERSION})", _toolchain("pnpm")),
    (rf"Successfully installed uv version ({_VERSION})", _toolchain("uv")),
    (rf"(bun) install v({_VERSION}) ", _named_toolchain),
    (rf"installed package ([\w.-]++) ({_VERSION}), installed using ", _named_toolchain),  # pipx
    (rf"go version go({_VERSION}) ", _toolchain("go")),
    (r"(?:Resolved|Downloading) Java (\d[\w.+-]*+) (?:from|\()", _toolchain("java")),
    (rf"(?:\S++ (?:installed|unchanged|updated) - )?rustc ({_VERSION}) \(\w++ ([\d-]{{10}})\)", _rust),
    (r"ruby (\d++\.\d++\.\d++)\w*+ \(\d{4}-", _toolchain("ruby")),
    (r"(?:dotnet-install: )?(?:Installed version is|\.NET Core SDK with version) '?(\d[\w.-]*+)", _toolchain("dotnet")),
)
