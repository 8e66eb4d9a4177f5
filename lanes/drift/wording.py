"""Say what the search for a drift found."""

from collections.abc import Sequence

from lanes.drift.moves import Move
from lanes.drift.prove import Drift
from state.markup import count, one_line
from state.models.cause import MovedPackage, RootCause
from state.models.finding import Problem
from state.root_cause import no_commit_changed

_LONGEST_SUMMARY = 600


def dependency_cause(drift: Drift, problem: Problem) -> RootCause | None:
    if not drift.blamed:
        return None
    # A package may be installed in several places.
    moves = list({(move.registry, move.name): move for move in drift.blamed.moves}.values())
    went = _joined([f"{move.name} went from {move.before} to {move.after}" for move in moves])
    old = moves[0].before if len(moves) == 1 else "the earlier versions"
    sentences = ["No commit changed." if no_commit_changed(problem) else "No commit is to blame."]
    passing = "the check passes" if problem.failure_class == "lint" else "the tests pass"
    sentences.append(f"{went}, and {passing} again with {old}.")
    if drift.blamed.partners:
        sentences.append("The new versions fail only together.")
    if earlier := [move for move in moves if drift.first_bad.get(move, move.after) != move.after]:
        releases = _joined([f"{move.name} {drift.first_bad[move]}" for move in earlier])
        sentences.append(f"The failure starts with {releases}.")
    if not drift.is_proven:
        sentences.append(f"That is not proven: {drift.why_not}.")
    return RootCause(
        kind="dependency",
        summary=one_line(" ".join(sentences), _LONGEST_SUMMARY),
        proven=drift.is_proven,
        packages=tuple(_as_package(move, drift) for move in moves),
    )


def not_known(drift: Drift) -> str:
    """Say why no package is blamed."""
    reason = drift.why_not.rstrip(".")
    if drift.clears_commits:
        moved = count(len(drift.moves), "package")
        return f"It passes with the green versions of the {moved} that moved. Which is to blame is not known: {reason}."
    return f"Whether a dependency is to blame is not known: {reason}."


def _as_package(move: Move, drift: Drift) -> MovedPackage:
    first_bad = drift.first_bad.get(move)
    return MovedPackage(
        name=move.name, before=move.before, after=move.after, first_bad=first_bad, registry=move.registry
    )


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
