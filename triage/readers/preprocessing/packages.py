"""Find which package of a monorepo printed each part of a step's output."""

import re
from collections.abc import Sequence

_NAME = r"[@\w/.-]++"
# Each alternative captures the package.
_HEADING = re.compile(
    r"> (@?[\w/.-]++)@\S*+ \S"  # npm and pnpm
    rf"|(?:##\[group\]|::group::)?(?:\S{{1,2}} )?> (?:nx run )?({_NAME}):[a-z]"  # Nx and Lerna
    rf"|lerna (?:ERR!|info run) .{{0,200}} in '({_NAME})'"
    r"| ++Running .{0,300}[/\\]deps[/\\](\w++)-[0-9a-f]{16}"  # Cargo
    r"|g?make(?:\[\d++\])?: Entering directory .{0,300}/([^/']++)'$"
)
# Turborepo and Yarn head a package's output with little more than its name, so the next line must confirm it.
_CONFIRMATION = ("cache miss", "cache hit", "cache bypass", "yarn run v")
_OPENINGS = (">", "#", ":", " ", "✅", "❌", "🔁", "⏩", "lerna", "make", "gmake", *_CONFIRMATION)
_BARE_HEADING = re.compile(rf"(?:##\[group\]|::group::|> )?({_NAME})(?::[\w:-]++)?$")


def package_starts(lines: Sequence[str], labels: Sequence[str]) -> list[tuple[int, str]]:
    """List the lines at which the package changes. A line's own label outranks the heading above it."""
    starts, heading = [(0, "")], ""
    for at, (line, label) in enumerate(zip(lines, labels, strict=True)):
        if not label and line.startswith(_OPENINGS):
            confirms = at and line.startswith(_CONFIRMATION)
            if found := _BARE_HEADING.match(lines[at - 1]) if confirms else _HEADING.match(line):
                heading = found[found.lastindex or 0]
        if (label or heading) != starts[-1][1]:
            starts.append((at, label or heading))
    return starts
