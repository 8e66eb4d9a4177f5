"""The routines' own workflow on GitHub Actions: a job for each routine, between jobs that hold the write token."""

import math
from dataclasses import dataclass

from dawnpatrol.install import job_variables
from dawnpatrol.install.actions import LONGEST_JOB_MINUTES, WORKFLOW_PATH, render_workflow, source_in
from dawnpatrol.install.choices import Choices
from dawnpatrol.install.generated import ExistingFile, GeneratedFile, HeartbeatSetup
from dawnpatrol.install.lane_variables import lane_variables
from dawnpatrol.install.project import WORKFLOWS, InitProject
from dawnpatrol.install.routine_triggers import retry_cron, triggers_for
from dawnpatrol.install.source import find_source
from lanes.agents.installs import PACKAGES
from routines.actions.layout import (
    WORKFLOW_FILE,
    Layout,
    job_of,
    layout_of,
    listing_job_of,
    most_runs_in_a_job,
    own_routines,
    verify_job_of,
)
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.config.routine_files import path_of

ROUTINES_WORKFLOW_PATH = WORKFLOWS / WORKFLOW_FILE
_MINUTES_TO_SET_UP = 10


@dataclass(frozen=True)
class _BodyJob:
    id: str
    routine: Routine
    follows: list[str]
    """The jobs of its round that share its lock and go first."""
    variables: list[str]
    withheld: list[str]
    most_runs: int = 1
    """One for each subject that is ready."""

    @property
    def verifier(self) -> str | None:
        """The id of the job that verifies its patch."""
        has_patch = self.routine.opens_draft and self.id == job_of(self.routine.name)
        return verify_job_of(self.routine.name) if has_patch else None

    @property
    def required(self) -> list[str]:
        agent = self.routine.agent
        optional = job_variables.other_logins(agent.name) if agent and agent.name else []
        return [name for name in self.variables if name not in optional]

    @property
    def read_tokens(self) -> list[str]:
        return [name for name in job_variables.READ_TOKENS if name in self.routine.env]

    @property
    def package(self) -> str | None:
        agent = self.routine.agent
        return PACKAGES[agent.name] if agent and agent.name else None

    @property
    def minutes(self) -> int:
        return min(math.ceil(self.most_runs * self.routine.timeout / 60) + _MINUTES_TO_SET_UP, LONGEST_JOB_MINUTES)


def routines_on_actions(project: InitProject, choices: Choices) -> HeartbeatSetup:
    """Generate the routines' workflow. A project whose only routine is triage gets none."""
    config, catalog = project.config, project.catalog
    existing = ExistingFile.read(project.root, ROUTINES_WORKFLOW_PATH)
    routines = own_routines(catalog)
    warnings = [f"`{name}` is left out of the workflow. {error}" for name, error in catalog.broken.items()]
    if not routines:
        if existing.text:
            warnings.append(f"{existing.path.as_posix()} has no routine left to run. Delete it.")
        return HeartbeatSetup([], [], warnings)

    previous = source_in(ExistingFile.read(project.root, WORKFLOW_PATH).text or existing.text or "")
    # The triage workflow has the same source, and warns about it.
    source, _ = find_source(choices.source, project.root, previous)
    layout, delivery = layout_of(catalog, config), job_variables.for_delivery(catalog, config)
    rounds, triggers = _rounds(layout, catalog, delivery), triggers_for(routines.values())
    can_wait = bool(config.report_to) or any(
        r.deliver or r.after or r.lock or r.for_each for r in catalog.routines.values()
    )
    workflow = render_workflow(
        "routines.yml",
        project,
        source,
        triggers=triggers,
        retry_cron=retry_cron(" ".join(sorted(routines))) if can_wait else None,
        layout=layout.values(),
        rounds=rounds,
        delivery=delivery,
        for_tests=lane_variables(config, None, delivery).verify,
    )
    jobs = [job for jobs in rounds for job in jobs]
    warnings += [*triggers.warnings, *dict.fromkeys(warning for job in jobs for warning in _warnings(job))]
    last = f"Try a routine: `gh workflow run {WORKFLOW_FILE} -f routine={jobs[0].routine.name}`."
    return HeartbeatSetup([GeneratedFile(existing, workflow)], _steps(jobs, delivery), warnings, last_steps=[last])


def _rounds(layout: Layout, catalog: Catalog, delivery: list[str]) -> list[list[_BodyJob]]:
    rounds: list[list[_BodyJob]] = [[] for _ in range(max(slot.round for slot in layout.values()))]

    def add(jobs: list[_BodyJob], job_id: str, routine: Routine, most_runs: int) -> None:
        follows = [job.id for job in jobs if job.routine.lock_name == routine.lock_name]
        jobs.append(_BodyJob(job_id, routine, follows, *job_variables.for_body(routine, delivery), most_runs))

    for name, slot in layout.items():
        routine = catalog.routines[name]
        if routine.for_each:
            # Reading the sources takes no agent, and no model's key.
            add(rounds[0], listing_job_of(name), routine.but(agent=None), 1)
        add(rounds[slot.round - 1], job_of(name), routine, most_runs_in_a_job(catalog, routine))
    return rounds


def _warnings(job: _BodyJob) -> list[str]:
    path = path_of(job.routine.name)
    warnings = [
        f"{path} names {name} in `env`, but its job is not given it: with it, a body could write or send."
        for name in job.withheld
    ]
    if any(target.desktop for target in job.routine.deliver):
        warnings.append(f"{path} delivers to the desktop, and a runner has none. Choose another target.")
    if job.minutes == LONGEST_JOB_MINUTES:
        warnings.append(f"{path} has a `timeout` that a job cannot fit: GitHub stops one after 6 hours.")
    return warnings


def _steps(jobs: list[_BodyJob], delivery: list[str]) -> list[str]:
    users: dict[str, list[str]] = {name: ["delivery"] for name in delivery}
    for job in jobs:
        for name in job.required:
            users.setdefault(name, []).append(f"`{job.routine.name}`")
    steps = [job_variables.step_to_add(name, ", ".join(dict.fromkeys(names))) for name, names in users.items()]
    if any(job.verifier for job in jobs):
        steps.append("Keep routines' branches out of deploy previews too: nobody has reviewed what is on them.")
    if private := [f"`{job.routine.name}`" for job in jobs if not job.routine.public]:
        steps.append(
            f"If the repository is public, add `public: true` to {', '.join(dict.fromkeys(private))}. "
            "Anyone can read a routine's output there, so none runs without it."
        )
    return steps
