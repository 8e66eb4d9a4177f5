"""The narrowest bound that keeps a bad release out."""

import re
from dataclasses import dataclass
from typing import Literal

from packaging.version import Version

from lanes.replay.toolchains.versions import fits, numbers_of
from state.models.cause import MovedPackage
from triage.readers.versions.forms import is_well_formed

_HYPHEN_RANGE = re.compile(r"(\S+)\s+-\s+\S+")
_UPPER_BOUND = re.compile(r"<=?\s*[^\s,]+")


@dataclass(frozen=True)
class Pin:
    registry: str
    name: str
    operator: Literal["<", "<=", "!=", ">"]
    version: str
    good: str
    bad: str
    """The release that the red run installed."""

    def __str__(self) -> str:
        return f"{self.name}{' ' if self.registry == 'npm' else ''}{self.bound()}"

    def bound(self, space: str = "") -> str:
        return f"{self.operator}{space}{self.version}"

    @property
    def is_upper_bound(self) -> bool:
        return self.operator.startswith("<")


def pin_for(package: MovedPackage) -> Pin | None:
    """Return None unless it moved between two releases, and its name and versions have their registry's form."""
    name, registry = package.name, package.registry
    good, bad, first_bad = (_checked(each, package) for each in (package.before, package.after, package.first_bad))
    if not (good and bad and good != bad):
        return None
    if Version(bad) < Version(good) if registry == "pypi" else numbers_of(bad) < numbers_of(good):
        # Only here is a later release known to be good.
        return Pin(registry, name, "!=" if registry == "pypi" else ">", bad, good, bad)
    return Pin(registry, name, "<", first_bad, good, bad) if first_bad else Pin(registry, name, "<=", good, good, bad)


def _checked(version: str | None, package: MovedPackage) -> str | None:
    registry = package.registry
    if not (version and registry in ("pypi", "npm") and is_well_formed(registry, package.name, version)):
        return None
    # A bound may not have a local part, such as `+cpu`.
    return Version(version).public if registry == "pypi" else version.partition("+")[0]


def narrowed_range(text: str, pin: Pin) -> str | None:
    """Add the pin to a range of npm's or Poetry's. Return None unless it allows both the good and the bad release."""
    if text.strip() in ("", "*", "x", "latest"):
        return pin.bound()
    choices = re.split(r"\s*\|\|?\s*", text.strip())
    if not all(any(_allows(choice, version) for choice in choices) for version in (pin.good, pin.bad)):
        return None
    kept = [_narrowed_choice(choice, pin) for choice in choices]
    between = re.search(r"\s*\|\|?\s*", text)
    return (between[0] if between else "").join(filter(None, kept))


def _narrowed_choice(choice: str, pin: Pin) -> str | None:
    """Narrow one side of a `||`, or return None if nothing would be left of it."""
    if not pin.is_upper_bound:
        return _with_bound(choice, pin) if _allows(choice, pin.bad) else choice
    lowest = re.search(r"\d[\d.]*", _UPPER_BOUND.sub("", choice))
    if lowest and not fits(lowest[0], pin.bound()) and not _allows(choice, pin.good):
        return None
    reaches_it = _allows(choice, pin.bad) or _allows(choice, pin.version)
    return _with_bound(choice, pin) if reaches_it else choice


def _with_bound(choice: str, pin: Pin) -> str:
    bound = pin.bound(" " if re.search(r"[<>=] ", choice) else "")
    if pin.is_upper_bound and _HYPHEN_RANGE.fullmatch(choice):
        return _HYPHEN_RANGE.sub(rf">=\1 {bound}", choice)
    if pin.is_upper_bound and _UPPER_BOUND.search(choice):
        return _UPPER_BOUND.sub(bound, choice, count=1)
    separator = " " if pin.registry == "npm" else ", " if ", " in choice else ","
    return f"{choice}{separator}{bound}"


def _allows(choice: str, version: str) -> bool:
    # Poetry joins terms with commas, and mixes npm's operators with Python's.
    return all(fits(version, term.strip()) for term in choice.split(","))
