"""Decide from metadata which Python packages are the project's, and which versions of them fit together."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from pydantic import BaseModel

from triage.readers.versions.forms import is_well_formed

# Another version of one of these would build the environment anew.
_INSTALLERS = frozenset({"pip", "uv", "tox", "tox-uv", "nox", "poetry", "hatch", "pdm", "pipenv", "pipx"})


class Upload(NamedTuple):
    filename: str
    time: str
    requires_python: str = ""
    is_yanked: bool = False


class Distribution(BaseModel):
    version: str
    requires: list[str] = []
    is_own: bool = True
    """It is in the checkout's own environment, and not lent from the user's."""
    is_from_index: bool = True


class Environment(BaseModel):
    packages: dict[str, Distribution]
    python: str
    is_venv: bool = True

    def requirements_of(self, name: str) -> dict[str, SpecifierSet]:
        """List what a package requires on this Python, without its extras."""
        python = {"python_full_version": self.python, "python_version": ".".join(self.python.split(".")[:2])}
        found: dict[str, SpecifierSet] = {}
        for text in self.packages[name].requires if name in self.packages else ():
            with suppress(ValueError, UndefinedComparison, UndefinedEnvironmentName):
                each = Requirement(text)
                if not each.url and (not each.marker or each.marker.evaluate(python | {"extra": ""})):
                    other = canonicalize_name(each.name)
                    found[other] = found.get(other, SpecifierSet()) & each.specifier
        return found

    def reached_from(self, names: Iterable[str]) -> set[str]:
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) in self.packages and name not in found:
                found.add(name)
                pending += self.requirements_of(name)
        return found

    def installed_by_set_up(self, named: set[str]) -> dict[str, str]:
        """List the versions that may be replaced. A lent package counts if set-up names it, or needs it."""
        own = {name for name, each in self.packages.items() if each.is_own}
        roots = (own - self.reached_from(_INSTALLERS)) | (named if self.is_venv else named & own)
        return {
            name: each.version
            for name in sorted(self.reached_from(roots - _INSTALLERS) - _INSTALLERS)
            if (each := self.packages[name]).is_from_index and is_well_formed("pypi", name, each.version)
        }


def fits(version: str, specifier: SpecifierSet) -> bool:
    return specifier.contains(version, prereleases=True)


def released_by(files: Iterable[Upload], at: datetime | None, python: str) -> list[Version]:
    """List the versions that this Python could install at a time, oldest first."""
    found = set()
    for filename, uploaded, requires_python, _ in files:
        with suppress(ValueError):
            version = (parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename)(filename)[1]
            if (at is None or datetime.fromisoformat(uploaded) <= at) and fits(python, SpecifierSet(requires_python)):
                found.add(version)
    return sorted(found)


def offered(files: Iterable[Upload]) -> list[Upload]:
    return [file for file in files if not file.is_yanked]


def version_then(installed: str, files: Sequence[Upload], at: datetime | None, python: str) -> tuple[str, str]:
    """Pick what stood in for a release that came after `at`. Return it, and any later one that is now yanked.

    It is never a higher one, since the project may have ruled that out. Either is empty if there is none.
    """
    now, then = Version(installed), released_by(files, at, python)
    # A release with no date, such as one from another index, is not known to be new.
    if Version(now.public) not in set(released_by(files, None, python)) - set(then):
        return "", ""
    older = [each for each in then if each < now and (now.is_prerelease or not each.is_prerelease)]
    usable = set(released_by(offered(files), at, python))
    best = next((str(each) for each in reversed(older) if each in usable), "")
    return best, str(older[-1]) if older and older[-1] not in usable else ""


def unmet(environment: Environment, of: Iterable[str]) -> dict[str, SpecifierSet]:
    """List the requirements of these packages that what is installed does not meet."""
    wanted: dict[str, SpecifierSet] = {}
    for name in of:
        for other, specifier in environment.requirements_of(name).items():
            wanted[other] = wanted.get(other, SpecifierSet()) & specifier
    present: Mapping[str, Distribution] = environment.packages
    return {name: each for name, each in wanted.items() if not (name in present and fits(present[name].version, each))}
