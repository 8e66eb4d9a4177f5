"""Triage's workflow on GitHub Actions, and what a person must still do on GitHub."""

import math
import re
from contextlib import suppress
from pathlib import Path

import yaml
from pydantic import ValidationError

from dawnpatrol.install import job_variables
from dawnpatrol.install.choices import Choices
from dawnpatrol.install.generated import ExistingFile, GeneratedFile, HeartbeatSetup
from dawnpatrol.install.lane_variables import lane_variables
from dawnpatrol.install.project import WORKFLOWS, InitProject
from dawnpatrol.install.rendering import render
from dawnpatrol.install.source import CHECKOUT, RUNNER_SCRIPTS, InstallOrigin, find_source
from gateways.errors import UsageError
from gateways.files import read_text
from gateways.github_address import locate
from lanes.agents.installs import PACKAGES
from state.config.project import MAX_CONFIG_BYTES, Config

WORKFLOW_PATH = WORKFLOWS / "dawnpatrol.yml"
TOOLCHAIN = ".github/actions/dawnpatrol-toolchain"
LONGEST_JOB_MINUTES = 360
_SHORTEST_LANE_MINUTES, _MINUTES_TO_INSTALL = 35, 5
_NOT_ON_GITHUB = (
    "Put the project on GitHub: this clone has no origin there, and the workflow runs nowhere else. To do without "
    "GitHub, skip the steps for it, and run `dawnpatrol triage` yourself, or delete the workflow and run "
    "`dawnpatrol init --heartbeat cron` (or systemd)."
)


def remembered_choices(project: InitProject) -> Choices | None:
    found = re.search(r"(?m)^# options: (.*)", ExistingFile.read(project.root, WORKFLOW_PATH).text or "")
    with suppress(ValidationError):
        return Choices.model_validate_json(found[1]) if found else None
    return None


def triage_on_actions(project: InitProject, choices: Choices) -> HeartbeatSetup:
    existing, agent = ExistingFile.read(project.root, WORKFLOW_PATH), choices.agent_name
    source, warnings = find_source(choices.source, project.root, source_in(existing.text or ""))
    watched = _ci_workflow_names(project.root, project.config) if choices.on_failure else []
    if choices.on_failure and not watched:
        warnings.append(
            "--on-failure found no workflow that runs on a push or a schedule. Add one, or name your CI's event in "
            "the config's `events`, and run init again."
        )
    delivery = job_variables.for_triage(project.catalog, project.config)
    variables = lane_variables(project.config, agent, delivery)
    warnings += variables.warnings
    workflow = render_workflow(
        "workflow.yml",
        project,
        source,
        choices=choices,
        remembered=choices.model_dump_json(exclude_defaults=True),
        watched=watched,
        ci_events=list(dict.fromkeys(["push", "schedule", "workflow_dispatch", *project.config.events])),
        lane_minutes=lane_job_minutes(project.config),
        package=PACKAGES[agent] if agent else None,
        variables=variables,
        uses_ruby=_uses_ruby(project.root),
        delivery=delivery,
        reruns=bool(project.config.rerun),
    )
    steps = [*(job_variables.step_to_add(name, "delivery") for name in delivery), *variables.steps, *_steps(project)]
    if not locate(None, project.origin_url):
        steps.insert(0, _NOT_ON_GITHUB)
    last = "Commit the files to the default branch, then try it: `gh workflow run dawnpatrol.yml -f dry_run=true`."
    return HeartbeatSetup([GeneratedFile(existing, workflow)], steps, warnings, last_steps=[last])


def render_workflow(template: str, project: InitProject, source: InstallOrigin | None, **values: object) -> str:
    values |= {"source": source, "from_checkout": source == InstallOrigin(CHECKOUT), "scripts": RUNNER_SCRIPTS}
    return render(template, toolchain=TOOLCHAIN, default_branch=project.default_branch, **values)


def source_in(workflow: str) -> InstallOrigin | None:
    found = re.search(r'(?m)^  DAWNPATROL_SOURCE: "([\w.:~%+@/\[\]-]+)"\n  DAWNPATROL_COMMIT: "(\w+)"', workflow)
    return InstallOrigin(found[1], found[2]) if found else None


def lane_job_minutes(config: Config) -> int:
    """Choose a lane job's time-out. It outlasts our own limits, since a job that GitHub ends leaves no result."""
    minutes = math.ceil(max(config.max_duration, config.max_lane_duration) / 60) + _MINUTES_TO_INSTALL
    return min(max(minutes, _SHORTEST_LANE_MINUTES), LONGEST_JOB_MINUTES)


def _uses_ruby(root: Path) -> bool:
    """Look for Ruby's set-up action. It is not GitHub's own, and one forbidden action stops a whole workflow."""
    for path in (root / ".github").rglob("*.y*ml"):
        with suppress(UsageError):
            is_ours = path.stem == WORKFLOW_PATH.stem
            if not is_ours and "ruby/setup-ruby@" in read_text(path, "workflow", MAX_CONFIG_BYTES):
                return True
    return False


def _steps(project: InitProject) -> list[str]:
    state = project.config.state_ref.removeprefix("refs/heads/")
    return [
        'Turn on "Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General.',
        "Protect the default branch with a rule that requires a review. dawnpatrol never merges, but only branch "
        "protection stops a token that can push.",
        f"Keep the branches `{project.config.lane_prefix}*` and `{state}` out of deploy previews: nobody has "
        "reviewed what is on them.",
        f"If your tests need other tools than the failed job sets up, set them up in {TOOLCHAIN}/action.yml.",
    ]


def _ci_workflow_names(root: Path, config: Config) -> list[str]:
    """Find the project's CI workflows, whose failure can start ours."""
    names = set()
    for path in (root / WORKFLOWS).glob("*.y*ml"):
        try:
            workflow = yaml.load(read_text(path, "workflow", MAX_CONFIG_BYTES), yaml.BaseLoader)
        except (UsageError, yaml.YAMLError, RecursionError):
            continue
        if not isinstance(workflow, dict):
            continue
        name, events = workflow.get("name") or (WORKFLOWS / path.name).as_posix(), workflow.get("on", "")
        events = [events] if isinstance(events, str) else events
        if not isinstance(name, str) or any(word.lower().startswith("dawnpatrol") for word in (name, path.name)):
            continue
        is_ci = any(event in events for event in ("push", "schedule", *config.events))
        if is_ci and config.watches("workflows", name, path.name):
            names.add(name)
    return sorted(names)
