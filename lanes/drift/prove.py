"""Put back the green versions on the base, and find those that are to blame."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gateways.errors import OutOfTimeError
from lanes.drift.moves import GreenVersions, Move, NotKnownError, with_those_taken_along
from lanes.drift.search import Blame, blame, checks_of, first_bad
from lanes.drift.trials import Trials, green_versions
from state.markup import count, first_few

log = logging.getLogger(__name__)

NO_PACKAGES = "set-up installs nothing from PyPI or npm"
CONFIRMING_RUNS = 5
"""In each direction. A test that fails at random gets through them once in 1,024 times at most."""


@dataclass
class Drift:
    """What the search has shown so far, so that an error loses none of it."""

    moves: Sequence[Move] = ()
    clears_commits: bool = False
    """The base passes with the green versions."""
    blamed: Blame | None = None
    is_proven: bool = False
    first_bad: dict[Move, str] = field(default_factory=dict)
    why_not: str = ""
    """Why no package is proven, as a clause."""


def prove(trials: Trials, green: GreenVersions, drift: Drift) -> None:
    """Fill in `drift`, or raise NotKnownError."""
    _try_green_versions(trials, green, drift)
    moves = drift.moves
    drift.blamed = blamed = blame(moves, lambda back: trials.passes(green_versions(back)))
    _confirm(trials, blamed, drift)
    # The package is proven without its first bad release.
    with suppress(NotKnownError, OutOfTimeError):
        for move in blamed.moves:
            drift.first_bad[move] = _first_bad(trials, move, blamed, moves)


def _try_green_versions(trials: Trials, green: GreenVersions, drift: Drift) -> None:
    """Try the log's versions, and then those of the date for the packages that it does not name."""
    packages = trials.packages
    if not packages.releases:
        raise NotKnownError(NO_PACKAGES)
    sources = [*([green] if green.named else []), *([replace(green, is_by_date=True)] if green.at else [])]
    if not sources:
        raise NotKnownError("neither the versions nor the time of the last green run are known")
    problems: dict[str, None] = {}
    for source in sources:
        try:
            moves = packages.moves(source)
        except NotKnownError as error:
            problems[error.message.rstrip(".")] = None
            continue
        drift.moves = moves or drift.moves
        log.info("%s moved since the last green run", count(len(moves), "package"))
        if moves and trials.passes(green_versions(moves)):
            drift.clears_commits = True
            return
        if moves and not packages.is_as_put():
            raise NotKnownError("the check installs its own versions")
    reasons = []
    if packages.left_out:
        reasons.append(f"the registry does not offer {first_few(packages.left_out)}")
    elif drift.moves:
        reasons.append(f"it also fails with the green versions of the {count(len(drift.moves), 'package')} that moved")
    raise NotKnownError(", and ".join([*reasons, *problems]) or "no package that set-up installs has moved")


def _confirm(trials: Trials, blamed: Blame, drift: Drift) -> None:
    """Repeat the runs that the blame rests on, since the search made each only once."""
    for back, must_pass in checks_of(blamed, drift.moves):
        for seed in range(1, CONFIRMING_RUNS + 1):
            result = trials.run(green_versions(back), seed)
            # With some packages back, another's error may show. With none, it must be CI's.
            if (result == "passes") != must_pass or (not back and result == "differs"):
                drift.blamed, drift.clears_commits, drift.moves = None, False, ()
                raise NotKnownError("the check's result varies with the same versions, so it may be flaky")
            if not back and result == "unknown":
                drift.why_not = "CI left no error to compare the failure with"
    drift.is_proven = not drift.why_not


def _first_bad(trials: Trials, move: Move, blamed: Blame, moves: Sequence[Move]) -> str:
    back = green_versions(with_those_taken_along(blamed.needed if move in blamed.needed else [move], moves))

    def passes(version: str) -> bool:
        first, second = (trials.run(back | {move: version}, seed) == "passes" for seed in (1, 2))
        if first != second:
            raise NotKnownError("the check's result varies")
        return first

    return first_bad(move, trials.packages.releases_between(move), passes)
