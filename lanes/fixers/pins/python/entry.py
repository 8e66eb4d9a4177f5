"""One declared dependency in a Python project's file, and how to narrow it or add another beside it."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from lanes.fixers.pins.pin import Pin, narrowed_range
from lanes.fixers.pins.text_file import Edit, indent_at, item_after, line_after, line_end, line_start

RUNTIME = ""
"""The group of the dependencies that every install of the project gets."""
_PARTS = re.compile(
    r"(?P<name>[\w.-]+(?:\s*\[[^\]]*\])?)(?P<gap>\s*\(?\s*)(?P<bounds>[^;)]*?)[\s,]*\)?(?P<marker>\s*;.*)?"
)
_UPPER_BOUND = re.compile(r"<=?\s*[^\s,]+")


@dataclass(frozen=True)
class Entry(ABC):
    group: str
    """The list that it is in, such as an extra's name."""
    name: str
    """In canonical form."""
    start: int
    end: int

    @abstractmethod
    def narrowed(self, text: str, pin: Pin) -> Edit | None:
        """Add the pin's bound. Return None unless the entry allows both the good and the bad release."""

    @abstractmethod
    def followed_by(self, text: str, pin: Pin, *, under_its_conditions: bool) -> list[Edit]:
        """Add the pin as the next entry. Return nothing if none can stand there."""


@dataclass(frozen=True)
class RequirementEntry(Entry):
    """An entry that is written as pip takes it. Its span is that text, without any quotes."""

    def narrowed(self, text: str, pin: Pin) -> Edit | None:
        parts, requirement = self._parts(text), parse_requirement(text[self.start : self.end])
        if not (parts and requirement) or requirement.url:
            return None
        if not all(requirement.specifier.contains(version, prereleases=True) for version in (pin.good, pin.bad)):
            return None
        bounds, bound = parts["bounds"], pin.bound(self._space(text))
        if not bounds:
            return Edit(parts.end("name"), parts.end("name"), bound)
        if pin.is_upper_bound and (looser := _UPPER_BOUND.search(text, *parts.span("bounds"))):
            return Edit(*looser.span(), bound)
        separator = ", " if ", " in bounds or ("," not in bounds and self._space(text)) else ","
        return Edit(parts.end("bounds"), parts.end("bounds"), separator + bound)

    def _written_alike(self, text: str, pin: Pin, *, with_marker: bool) -> str:
        parts = self._parts(text)
        gap = " " if parts and parts["bounds"] and parts["gap"].startswith(" ") else ""
        bound = pin.bound(self._space(text))
        marker = (parts["marker"] or "") if parts and with_marker else ""
        return pin.name + gap + (f"({bound})" if parts and "(" in parts["gap"] else bound) + marker

    def _parts(self, text: str) -> re.Match[str] | None:
        return _PARTS.fullmatch(text, self.start, self.end)

    def _space(self, text: str) -> str:
        parts = self._parts(text)
        return " " if parts and re.search(r"[<>=] ", parts["bounds"]) else ""


@dataclass(frozen=True)
class LineEntry(RequirementEntry):
    """A requirement on a line of its own, in a requirements file or an INI file."""

    lead: str = ""
    """What a further line of its list begins with."""
    condition: str = ""
    """tox's factors, such as `py312: `."""

    def followed_by(self, text: str, pin: Pin, *, under_its_conditions: bool) -> list[Edit]:
        if text[: line_end(text, self.end)].endswith("\\"):
            return []
        line = self._written_alike(text, pin, with_marker=under_its_conditions)
        return [line_after(text, self.end, self.lead + (self.condition if under_its_conditions else "") + line)]


@dataclass(frozen=True)
class ListEntry(RequirementEntry):
    """A quoted requirement, in a list in TOML or Python."""

    def followed_by(self, text: str, pin: Pin, *, under_its_conditions: bool) -> list[Edit]:
        quote, item = text[self.end], self._written_alike(text, pin, with_marker=under_its_conditions)
        return item_after(text, self.start - 1, self.end + 1, f"{quote}{item}{quote}")


@dataclass(frozen=True)
class PoetryEntry(Entry):
    """A key in one of Poetry's tables. Its span is the range, without its quotes."""

    in_extras: tuple[tuple[int, int], ...] = ()
    """Where Poetry's extras list it, with the quotes. It is optional if any does."""

    def narrowed(self, text: str, pin: Pin) -> Edit | None:
        new = narrowed_range(text[self.start : self.end], pin)
        return Edit(self.start, self.end, new) if new else None

    def followed_by(self, text: str, pin: Pin, *, under_its_conditions: bool) -> list[Edit]:
        quote, key = text[self.end], f'"{pin.name}"' if "." in pin.name else pin.name
        equals = " = " if " = " in text[line_start(text, self.start) : self.start] else "="
        value = f"{quote}{pin.bound()}{quote}"
        if self.in_extras:
            value = f"{{ version{equals}{value}, optional{equals}true }}"
        listed = (edit for span in self.in_extras for edit in item_after(text, *span, f"{quote}{pin.name}{quote}"))
        return [line_after(text, self.end, f"{indent_at(text, self.start)}{key}{equals}{value}"), *listed]


def parse_requirement(written: str) -> Requirement | None:
    try:
        return Requirement(written.replace('\\"', '"').replace("\\'", "'"))
    except (InvalidRequirement, RecursionError):
        return None


def name_in(written: str) -> str | None:
    requirement = parse_requirement(written)
    return canonicalize_name(requirement.name) if requirement else None
