"""Put back earlier versions in the Python environments that a checkout's set-up made."""

import re
from collections.abc import Mapping, Sequence

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from lanes.checkout import Checkout
from lanes.drift.ask import T, ask
from lanes.drift.moves import GreenVersions, Move, NotKnownError, Release
from lanes.drift.pip_settings import PYTHON_DEPENDENCY_FILE, index_settings, names_in
from lanes.drift.project_files import read_tracked
from lanes.drift.python_versions import (
    Environment,
    Upload,
    fits,
    offered,
    released_by,
    unmet,
    version_then,
)
from triage.readers.versions.forms import is_well_formed

_MOST_ENVIRONMENTS, _MOST_REPAIRS, _NAMES_A_REQUEST = 4, 6, 16
_GONE = re.compile(r"not offered: ((\S+) .*)")
_WITHOUT_OWN_MODULES = "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv[1])"
"""Runs a program so that no file of the project hides a standard module."""
_FIND_PYTHONS = r"""
for python in "$(command -v python || command -v python3)" \
    "$PWD"/{,*/}{.venv,venv,env,.env,.tox/*,.nox/*}/bin/python \
    "$HOME"/{.cache/pypoetry/virtualenvs/*,.local/share/virtualenvs/*,.local/share/hatch/env/virtual/*/*/*}/bin/python
do [ ! -x "$python" ] || echo "$(cd "${python%/*}" && pwd -P)/${python##*/}"; done
"""


def uses_python(checkout: Checkout) -> bool:
    has_files = any(map(PYTHON_DEPENDENCY_FILE.search, checkout.tree.tracked()))
    return has_files or bool(re.search(r"\b(?:pip[\d.]*|uv|tox|nox)\b", "\n".join(checkout.set_up_scripts)))


def python_packages(checkout: Checkout) -> list["PythonPackages"]:
    """Find the Python on PATH, and the environments that set-up or the check made."""
    if not uses_python(checkout):
        return []
    files = read_tracked(checkout, PYTHON_DEPENDENCY_FILE)
    pythons = checkout.run_as_set_up("bash -s", stdin=_FIND_PYTHONS.encode()).stdout.splitlines()
    settings = index_settings(checkout.set_up_scripts, files)
    named = names_in([*checkout.set_up_scripts, *files.values()])
    return [PythonPackages(checkout, each, settings, named) for each in [*dict.fromkeys(pythons)][:_MOST_ENVIRONMENTS]]


class PythonPackages:
    def __init__(self, checkout: Checkout, python: str, settings: Mapping[str, str], named: set[str]) -> None:
        self._checkout, self._python, self._settings = checkout, python, settings
        self._red = self._green = self._now = self._ask("installed", Environment)
        self._versions = self._red.installed_by_set_up(named)
        self._last_put: tuple[Mapping[str, str], Sequence[str]] = (self._versions, [])
        self.left_out: list[str] = []

    def installed(self) -> set[Release]:
        return {("pypi", name, version) for name, version in self._versions.items()}

    def requirements(self) -> dict[str, list[str]]:
        """List what each package requires, as set-up left them."""
        return {name: each.requires for name, each in self._red.packages.items()}

    def moves(self, green: GreenVersions) -> list[Move]:
        free = {name: now for name, now in self._versions.items() if green.allows(("pypi", name, now))}
        pairs = ((str(canonicalize_name(name)), then) for registry, name, then in green.named if registry == "pypi")
        named = {name: then for name, then in pairs if is_well_formed("pypi", name, then)}
        back = {name: then for name, then in named.items() if name in free}
        if green.is_by_date:
            back |= self._by_date({name: now for name, now in free.items() if name not in named}, green)
        back = {name: then for name, then in back.items() if Version(then) != Version(free[name])}
        back = self._install_all(back, free, named, green) if back else {}
        return [self._move(name, back) for name in back if name in free]

    def put(self, versions: Mapping[Move, str]) -> None:
        back = {move.name: version for move, version in versions.items() if version == move.before}
        dropped = self._green.reached_from(back) - self._red.packages.keys()
        back |= {name: self._green.packages[name].version for name in sorted(dropped)}
        # A release in between has requirements of its own, which pip works out.
        between = {move.name: version for move, version in versions.items() if version != move.before}
        self._install(back | between, [f"{name}=={version}" for name, version in between.items()])

    def is_as_put(self) -> bool:
        now = self._ask("installed", Environment).packages
        return all(now.get(name) == self._now.packages.get(name) for name in self._versions)

    def releases_between(self, move: Move) -> list[str]:
        answer = self._ask("releases", list[str], name=move.name)
        listed = (each for each in answer if is_well_formed("pypi", move.name, each))
        return sorted(
            (each for each in listed if Version(move.before) < Version(each) < Version(move.after)), key=Version
        )

    def _by_date(self, installed: Mapping[str, str], green: GreenVersions) -> dict[str, str]:
        uploads = self._uploads(list(installed))
        if uploads and not any(uploads.values()):
            raise NotKnownError("the package index gives no upload times")
        back: dict[str, str] = {}
        for name, now in installed.items():
            then, yanked = version_then(now, uploads[name], green.at, self._red.python)
            back |= {name: then} if then else {}
            self.left_out += [f"{name} {yanked} (yanked)"] if yanked else []
        return back

    def _install_all(
        self, back: dict[str, str], free: Mapping[str, str], named: Mapping[str, str], green: GreenVersions
    ) -> dict[str, str]:
        """Install the green versions, and then what those require. Return what differs from set-up's."""
        gone: set[str] = set()
        for _ in range(_MOST_REPAIRS):
            try:
                self._install(back)
            except NotKnownError as error:
                if not ((found := _GONE.match(error.message)) and found[2] in back):
                    raise
                gone.add(found[2])
                del back[found[2]]
                self.left_out.append(found[1])
                continue
            self._green = self._now
            wanted = unmet(self._green, [*back, *self._versions]).items()
            # Only for a package that went back: what set-up itself left unmet is no drift.
            of_old = {other for name in back for other in self._green.requirements_of(name)} - gone
            ours = {n: each for n, each in wanted if n in of_old and (n in free or n not in self._red.packages)}
            if not (repairs := self._meeting(ours, named, green)):
                return {name: then for name, then in back.items() if then != free.get(name)}
            back |= repairs
        raise NotKnownError("the green versions could not be installed together")

    def _meeting(
        self, wanted: Mapping[str, SpecifierSet], named: Mapping[str, str], green: GreenVersions
    ) -> dict[str, str]:
        """Pick a version for each requirement: the log's, or else the newest of that time."""
        found = {name: named[name] for name in wanted if name in named and fits(named[name], wanted[name])}
        for name, files in self._uploads([name for name in wanted if name not in found]).items():
            if usable := list(wanted[name].filter(released_by(offered(files), green.at, self._red.python))):
                found[name] = str(usable[-1])
        return {name: version for name, version in found.items() if is_well_formed("pypi", name, version)}

    def _move(self, name: str, back: Mapping[str, str]) -> Move:
        moved = [other for other in back if other in self._versions]
        wanted_by = {other: each[name] for other in moved if name in (each := self._red.requirements_of(other))}
        wants = self._green.requirements_of(name)
        along = [other for other in wanted_by if not fits(back[name], wanted_by[other])]
        along += [other for other in moved if other in wants and not fits(self._versions[other], wants[other])]
        keys = frozenset(f"{self._python}:{other}" for other in along)
        return Move("pypi", name, back[name], self._versions[name], self._python, keys, len(wanted_by))

    def _uploads(self, names: Sequence[str]) -> dict[str, list[Upload]]:
        files: dict[str, list[Upload]] = {}
        for at in range(0, len(names), _NAMES_A_REQUEST):
            files |= self._ask("uploads", dict[str, list[Upload]], names=names[at : at + _NAMES_A_REQUEST])
        return files

    def _install(self, changes: Mapping[str, str], with_requirements: Sequence[str] = ()) -> None:
        versions = {**self._versions, **changes}
        if (versions, list(with_requirements)) != self._last_put:
            self._last_put = ({}, [])
            kept = list(self._red.packages)
            self._now = self._ask("put", Environment, versions=versions, kept=kept, with_requirements=with_requirements)
            self._last_put = (versions, list(with_requirements))

    def _ask(self, action: str, shape: type[T], **arguments: object) -> T:
        request = {"do": action, "settings": self._settings, **arguments}
        return ask(self._checkout, [self._python, "-c", _WITHOUT_OWN_MODULES], "python_packages.py", request, shape)
