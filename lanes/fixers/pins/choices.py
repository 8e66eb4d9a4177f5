"""List the ways to hold back the packages that are to blame, narrowest and likeliest first."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from lanes.fixers.pins import npm, python
from lanes.fixers.pins.pin import Pin
from lanes.fixers.pins.python.parents import distances_to
from lanes.fixers.pins.set_up_use import SetUpUse

MOST_TRIES = 4
"""Each costs a set-up and a run of the tests."""


@dataclass(frozen=True)
class DependencyFiles:
    texts: Mapping[str, str]
    use: SetUpUse
    installed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What each installed Python package requires."""
    tracked: Collection[str] = ()


@dataclass(frozen=True)
class Choice:
    pins: Sequence[Pin]
    texts: Mapping[str, str]
    """The files that change."""


def choices(pins: Sequence[Pin], files: DependencyFiles) -> list[Choice]:
    """Of packages that fail only together, one may be enough to hold back, so each is tried alone before all."""
    subsets = [*([pin] for pin in pins[: MOST_TRIES - 1]), pins] if len(pins) > 1 else [pins]
    found = (_choice(subset, files, place) for place in range(MOST_TRIES) for subset in subsets)
    return list(islice(filter(None, found), MOST_TRIES))


def _choice(pins: Sequence[Pin], files: DependencyFiles, place: int) -> Choice | None:
    changed: dict[str, str] = {}
    for pin in pins:
        way = next(islice(_ways(pin, files, {**files.texts, **changed}), place, None), None)
        if way is None:
            return None
        changed |= way
    return Choice(pins, changed) if changed else None


def _ways(pin: Pin, files: DependencyFiles, texts: Mapping[str, str]) -> Iterator[dict[str, str]]:
    if pin.registry == "npm":
        return npm.pinned(texts, pin, files.use, files.tracked)
    return python.pinned(texts, pin, files.use, distances_to(pin.name, files.installed))
