"""Decide what is to blame for a finding, from its lane's result or else from what changed between two runs."""

import re
from collections.abc import Sequence

from state.markup import count, first_few, one_line
from state.models.cause import Change, RootCause
from state.models.finding import Finding, Problem

_MOST_NAMED = 3
_IMAGE_BUILD = re.compile(r"\d{8}\.")
_LONGEST_NAME, _LONGEST_LIST = 60, 240


def cause_of(finding: Finding) -> RootCause | None:
    """Give what the lane found, or else the likely cause that the logs suggest, which is never proven."""
    problem, result = finding.problem, finding.work.result
    if problem is None:
        return None
    if result and result.cause:
        return result.cause
    if result and (culprit := result.culprit):
        summary = f'The check was broken by commit {culprit.commit[:7]}, "{one_line(culprit.subject, 120)}".'
        return RootCause(kind="commit", summary=summary, proven=True, commit=culprit.commit)
    # A flaky test fails with nothing changed, so what did change says nothing about it.
    return None if finding.flaky else _likely_cause(problem)


def no_commit_changed(problem: Problem) -> bool:
    return problem.first_red is not None and problem.first_red == problem.last_green


def what_changed(problem: Problem) -> str:
    """Say in plain sentences what differs from the last green run, blaming nothing. Empty if nothing is known."""
    sentences = ["No commit changed."] if no_commit_changed(problem) else []
    if problem.changes:
        sentences.append(f"Since the last green run, {_listed(problem.changes)}. Whether that matters is not known.")
    elif problem.changes_unknown:
        sentences.append(f"Which versions changed is not known: {problem.changes_unknown}.")
    return " ".join(sentences)


def describe_change(change: Change) -> str:
    """Write a clause, such as "werkzeug went from 2.3.7 to 3.0.0"."""
    name = one_line(change.name, _LONGEST_NAME)
    if change.kind in ("image", "action"):
        name = "the runner's image" if name == "runner" else f"the {change.kind} {name}"
    before, after = (version and _short(version) for version in (change.before, change.after))
    if before and after:
        return f"{name} went from {before} to {after}"
    return f"{name} {after} was added" if after else f"{name} {before} was removed"


def _likely_cause(problem: Problem) -> RootCause | None:
    """Name a moved image, action or toolchain. Packages move most nights, so only a lane may blame one."""
    same_commit = no_commit_changed(problem)
    moved = [change for change in problem.changes if change.kind != "package"]
    if not any(same_commit or not _is_rebuilt_image(change) for change in moved):
        return None
    packages = sum(change.kind == "package" for change in problem.changes)
    others = [*([] if same_commit else ["the commit"]), *([count(packages, "package")] if packages else [])]
    sentences = [
        *(["No commit changed."] if same_commit else []),
        f"The likely cause, which is not proven: {_listed(moved)}.",
        *([f"But {' and '.join(others)} changed too."] if others else []),
    ]
    return RootCause(kind="environment", summary=" ".join(sentences))


def _is_rebuilt_image(change: Change) -> bool:
    """Say whether it is only a new build of an image. That happens weekly, so a new commit is the likelier cause."""
    return change.kind == "image" and all(
        _IMAGE_BUILD.match(version or "") for version in (change.before, change.after)
    )


def _listed(changes: Sequence[Change]) -> str:
    clauses = [describe_change(change) for change in changes]
    most = next((most for most in range(_MOST_NAMED, 1, -1) if len("".join(clauses[:most])) <= _LONGEST_LIST), 1)
    return first_few(clauses, most)


def _short(version: str) -> str:
    is_hash = len(version) >= 40 and version.isalnum()
    return version[:7] if is_hash else one_line(version, _LONGEST_NAME)
