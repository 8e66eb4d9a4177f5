"""What npm, pnpm and Yarn print about packages. A plain `npm ci` or `yarn install` names none."""

import re

from triage.readers.versions.collector import Collector, Rule

_NAME, _VERSION = r"(?:@[\w.-]++/)?[\w.-]++", r"\d++\.\d++\.\d[\w.+-]*+"


def _named(found: Collector, line: re.Match[str]) -> None:
    found.package("npm", line[1], line[2])


def _tree_row(found: Collector, line: re.Match[str]) -> None:
    if line[3]:
        found.own("npm", line[1])
    else:
        found.package("npm", line[1], line[2], "whole")


def _pnpm(found: Collector, line: re.Match[str]) -> None:
    sign, name, version, link = line.groups()
    if found.heading != "pnpm":
        return
    if link:
        found.own("npm", name)
    elif sign == "-":
        found.uninstalled("npm", name, version)
    else:
        found.package("npm", name, version, "whole")


def _npm_changed(found: Collector, line: re.Match[str]) -> None:
    found.uninstalled("npm", line[1], line[2])
    found.package("npm", line[1], line[3])


def _yarn_resolved(found: Collector, line: re.Match[str]) -> None:
    for word in line[2].split(", "):
        if package := re.fullmatch(rf"({_NAME})@npm:({_VERSION})", word):
            (found.package if line[1] == "+" else found.uninstalled)("npm", package[1], package[2])


RULES: tuple[Rule, ...] = (
    (rf"[│| ]*+[├└+`][─-][─┬-]? ({_NAME})@({_VERSION})(?:( -> \.)|$| )", _tree_row),
    (rf"\+ ({_NAME})@({_VERSION})(?:$| \()", _named),
    (rf"add ({_NAME}) ({_VERSION})$", _named),
    (rf"change ({_NAME}) ({_VERSION}) => ({_VERSION})$", _npm_changed),
    (rf"npm http (?:fetch GET 200|cache) \S*?/({_NAME})/-/[\w.-]{{1,214}}?-(\d+\.\d+\.\d[\w.+-]{{0,90}})\.tgz", _named),
    (r"(?:d|devD|optionalD)ependencies:$", lambda found, _: found.start_listing("pnpm")),
    (rf"([-+]) ({_NAME}) ({_VERSION})(?:( <- )|$| )", _pnpm),
    (rf"➤ YN00(?:07|13): [│ ]*+({_NAME})@npm:({_VERSION}) ", _named),
    (r"➤ YN0085: [│ ]*+([-+]) (.*)", _yarn_resolved),
)
