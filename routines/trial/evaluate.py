"""Run a routine's cases, each several times and in one or two versions, within a cap on spending."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product

from gateways.errors import UsageError
from gateways.files import as_text
from routines.core.workspace import Workspace
from routines.runner.budget import MOST_UNMEASURED_ATTEMPTS, spent_by
from routines.trial.cases import Case
from routines.trial.input_file import fitted_to
from routines.trial.project_copy import OlderFiles, take_snapshot
from routines.trial.run_trial import Trial, require_own_body, run_trial, trial_input
from state.config.catalog import Catalog, parse_routine
from state.config.routine import Routine
from state.config.routine_files import FOLDER, path_of
from state.markup import count

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Version:
    routine: Routine
    revision: str | None = None
    """As it was typed. None for the working tree."""
    older: OlderFiles | None = None


@dataclass(frozen=True)
class CaseRun:
    case: str
    revision: str | None
    trial: Trial
    faults: list[str]


@dataclass
class Evaluation:
    runs: list[CaseRun] = field(default_factory=list)
    spent: float = 0
    """What counts against the cap: reported costs, and the whole grant of an agent that was cut short."""
    stopped: str = ""
    """Why not every run was made."""

    @property
    def has_passed(self) -> bool:
        """Whether the working tree's version passed every time. The older one is only there to compare with."""
        return not self.stopped and not any(run.faults for run in self.runs if run.revision is None)


def version_at(workspace: Workspace, name: str, revision: str) -> Version:
    """Return a routine as a commit has it, with the routines' folder and the files that it names."""
    git = workspace.require_checkout().git
    if (commit := git.commit_of(revision)) is None:
        raise UsageError(f"This clone has no commit {revision!r}", "Give --against a branch, a tag or a commit.")
    found = git.attempt("cat-file", "blob", f"{commit}:{path_of(name)}")
    if found.code:
        raise UsageError(f"{revision} has no {path_of(name)}", "Give --against a commit that has it.")
    try:
        routine = require_own_body(parse_routine(name, as_text(found.stdout), workspace.config))
    except UsageError as error:
        raise UsageError(f"In {revision}, {error}") from error
    return Version(
        routine, revision, OlderFiles(commit, [FOLDER.as_posix(), *routine.include, *filter(None, [routine.mcp])])
    )


def evaluate(
    workspace: Workspace, catalog: Catalog, versions: Sequence[Version], cases: Sequence[Case], repeat: int, cap: float
) -> Evaluation:
    with take_snapshot(workspace.require_checkout()) as snapshot:

        def run(version: Version, case: Case, dollars: float) -> Trial:
            routine, files = version.routine, case.expected.files
            run_input, given = trial_input(routine, dollars), fitted_to(routine, catalog, case.input)
            return run_trial(workspace, snapshot, routine, run_input, given, older=version.older, files=files)

        return run_within_cap(run, versions, cases, repeat, cap)


def run_within_cap(
    run: Callable[[Version, Case, float], Trial],
    versions: Sequence[Version],
    cases: Sequence[Case],
    repeat: int,
    cap: float,
) -> Evaluation:
    """Run every case once before any is repeated, so that stopping early costs repeats first."""
    done, planned, unmeasured = Evaluation(), list(product(range(repeat), cases, versions)), 0
    for _, case, version in planned:
        routine, progress = version.routine, f"after {len(done.runs)} of {count(len(planned), 'run')}"
        at_cap = f"Stopped at the cap of ${cap:.2f}, {progress}. Raise --max-cost, or lower --repeat."
        if routine.agent and done.spent >= cap:
            done.stopped = at_cap
        elif routine.agent and unmeasured >= MOST_UNMEASURED_ATTEMPTS:
            done.stopped = f"Stopped {progress}: the agent reports no cost, so no cap holds it. Lower --repeat."
        if done.stopped:
            break
        dollars = min(routine.max_cost, cap - done.spent) if routine.agent else 0
        trial = run(version, case, dollars)
        done.spent += spent_by(trial.run)
        unmeasured += routine.agent is not None and trial.run.cost is None
        if trial.run.status == "failed" and 0 < dollars < routine.max_cost and spent_by(trial.run) >= dollars:
            # Our cap cut it short, which says nothing about the routine.
            done.stopped = at_cap
            break
        done.runs.append(CaseRun(case.name, version.revision, trial, case.expected.faults(trial)))
        where = f" at {version.revision}" if version.revision else ""
        log.info("%s%s: %s", case.name, where, "failed" if done.runs[-1].faults else "passed")
    return done
