"""Put back earlier versions in the `node_modules` that a checkout's set-up made."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from pydantic import BaseModel

from gateways.files import is_real_file
from lanes.checkout import Checkout
from lanes.drift.ask import T, ask
from lanes.drift.moves import GreenVersions, Move, NotKnownError, Release
from lanes.drift.npm_settings import SETTINGS_FILE, registry_settings
from lanes.drift.project_files import read_tracked
from triage.readers.versions.forms import is_well_formed

_GONE = re.compile(r"No matching version found for (\S+)@(\S+?)\.?$")
_LEFT_BY_INSTALLERS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_MOST_PROJECTS, _MOST_LEFT_OUT = 4, 5


class _Installed(BaseModel):
    cli: str
    packages: dict[str, tuple[str, str]]
    """Each folder's name and version."""


class _Chosen(BaseModel):
    place: str
    before: str
    along: list[str]
    dependents: int


def uses_npm(checkout: Checkout) -> bool:
    return any(PurePosixPath(name).name == "package.json" for name in checkout.tree.tracked())


def npm_packages(checkout: Checkout) -> list["NpmPackages"]:
    """Find the folders in which set-up ran npm, pnpm or Yarn."""
    names = map(PurePosixPath, checkout.tree.tracked())
    folders = [name.parent for name in names if name.name == "package.json" and "node_modules" not in name.parts]
    marks = ((each, checkout.path / each / "node_modules" / mark) for each in folders for mark in _LEFT_BY_INSTALLERS)
    roots = sorted({folder for folder, mark in marks if is_real_file(mark)})[:_MOST_PROJECTS]
    settings = registry_settings(checkout.set_up_scripts, read_tracked(checkout, SETTINGS_FILE)) if roots else {}
    members = defaultdict(list)
    for folder in folders:
        if root := next((each for each in reversed(roots) if folder.is_relative_to(each)), None):
            members[root].append(str(folder.relative_to(root)))
    return [NpmPackages(checkout, str(root), members[root], settings) for root in roots]


class NpmPackages:
    def __init__(self, checkout: Checkout, root: str, projects: Sequence[str], settings: Mapping[str, str]) -> None:
        """`projects` are the folders under `root` that have a package.json."""
        self._checkout, self._root = checkout, root
        self._request: dict[str, object] = {"root": root, "projects": projects, "settings": settings}
        self._now = self._ask("installed", _Installed)
        self._request["cli"] = self._now.cli
        self._red = {place: each for place, each in self._now.packages.items() if is_well_formed("npm", *each)}
        self._green_at: str | None = None
        self._last_put: Mapping[Move, str] | None = {}
        self.left_out: list[str] = []

    def installed(self) -> set[Release]:
        return {("npm", name, version) for name, version in self._red.values()}

    def moves(self, green: GreenVersions) -> list[Move]:
        self._ask("checkRegistries", bool)
        self._green_at = green.at.isoformat() if green.at else None
        named = _by_name((name, version) for registry, name, version in green.named if registry == "npm")
        dated = _by_name(
            self._ask("resolvedAt", list[tuple[str, str]], before=self._green_at) if green.is_by_date else ()
        )
        free = {place: each for place, each in self._red.items() if green.allows(("npm", *each))}
        # A locked version is older than what a fresh install gave at that time, and has not moved.
        only_older = [place for place, (name, _) in free.items() if name not in named]
        for _ in range(_MOST_LEFT_OUT):
            then = {place: (named.get(name) or dated.get(name, []), now) for place, (name, now) in free.items()}
            candidates = {
                place: versions for place, (versions, now) in then.items() if versions and now not in versions
            }
            if not candidates:
                return []
            self._last_put = None
            answer = self._ask("moves", list[_Chosen], candidates=candidates, onlyOlder=only_older)
            moves = [self._move(each) for each in answer]
            try:
                self.put({move: move.before for move in moves})
            except NotKnownError as error:
                gone = _GONE.search(error.message)
                if not (gone and any((move.name, move.before) == gone.groups() for move in moves)):
                    raise
                self.left_out.append(" ".join(gone.groups()))
                free = {place: each for place, each in free.items() if each[0] != gone[1]}
            else:
                return moves
        raise NotKnownError("the registry does not offer several of the green versions")

    def put(self, versions: Mapping[Move, str]) -> None:
        if versions == self._last_put:
            return
        wanted = [
            {
                "place": str(PurePosixPath(move.place).relative_to(self._root)),
                "name": move.name,
                "version": version,
                "before": self._green_at if version == move.before else None,
            }
            for move, version in versions.items()
        ]
        self._last_put = None
        self._now, self._last_put = self._ask("put", _Installed, versions=wanted), versions

    def is_as_put(self) -> bool:
        return self._ask("installed", _Installed) == self._now

    def releases_between(self, move: Move) -> list[str]:
        listed = self._ask("releases", list[str], name=move.name, above=move.before, below=move.after)
        return [each for each in listed if is_well_formed("npm", move.name, each)]

    def _move(self, chosen: _Chosen) -> Move:
        def bare(place: str) -> Move:
            name, now = self._red[place]
            return Move("npm", name, chosen.before, now, str(PurePosixPath(self._root, place)))

        along = frozenset(bare(place).key for place in chosen.along)
        return replace(bare(chosen.place), takes_along=along, dependents=chosen.dependents)

    def _ask(self, action: str, shape: type[T], **arguments: object) -> T:
        request = {"do": action, **self._request, **arguments}
        return ask(self._checkout, ["node", "-e"], "npm_packages.cjs", request, shape)


def _by_name(releases: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, version in releases:
        if is_well_formed("npm", name, version):
            found.setdefault(name, []).append(version)
    return found
