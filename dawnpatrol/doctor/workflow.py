"""Check the workflow files in this checkout, and their state on GitHub."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CannotCheckError, CheckResult, ok, problem, unknown
from gateways.errors import UsageError
from gateways.files import read_text
from gateways.github import Json
from state.config.routine_files import path_of
from state.models.run_record import TRIAGE

_OUR_WORKFLOW = re.compile(r"\.github/workflows/dawnpatrol[^/]*\.ya?ml")
ROUTINES_WORKFLOW = re.compile(r"\.github/workflows/dawnpatrol-routines\.ya?ml")
_MAX_BYTES = 1 << 20
_NO_SOURCE = "::error::This workflow has no source"
"""What `init` writes in place of the installing step."""
_NEEDED = {
    **dict.fromkeys(("actions", "checks", "statuses"), "read"),
    **dict.fromkeys(("contents", "issues", "pull-requests"), "write"),
}
_WHY_DISABLED = {
    "disabled_inactivity": "GitHub disabled it after 60 days without activity",
    "disabled_manually": "someone disabled it",
    "disabled_fork": "it is disabled in this fork",
}


@dataclass(frozen=True)
class WorkflowFile:
    path: str
    text: str
    content: Json

    @property
    def schedules(self) -> list[Json]:
        entries = _mapping(self.content.get("on")).get("schedule")
        return [_mapping(entry) for entry in entries] if isinstance(entries, list) else []


def workflow_files(root: Path, named: re.Pattern[str] = _OUR_WORKFLOW) -> list[WorkflowFile]:
    return [_read(root, path) for path in _paths(root, named)]


def has_routines_workflow(root: Path) -> bool:
    return bool(_paths(root, ROUTINES_WORKFLOW))


def has_triage_workflow(root: Path) -> bool:
    return _paths(root, _OUR_WORKFLOW) != _paths(root, ROUTINES_WORKFLOW)


def result_without_actions(context: DoctorContext) -> CheckResult | None:
    """Return the result for a check about Actions in a project that does not use it, and otherwise None."""
    if _paths(context.root, _OUR_WORKFLOW):
        return None
    if context.scheduler:
        return ok(f"It does not apply: the heartbeat is {context.scheduler}, and there is no workflow.")
    catalog = context.catalog.or_none()
    if catalog and TRIAGE in catalog.routines and catalog.routines[TRIAGE].cron:
        reason = (
            f"There is no workflow, and {path_of(TRIAGE)} has a schedule, so the heartbeat may be on another machine."
        )
        return unknown(reason, "See `schedules`.")
    return None


def needed_files(context: DoctorContext) -> list[WorkflowFile]:
    """Read the triage workflows, for a check that cannot do without them."""
    context.need_address()
    try:
        files = [file for file in workflow_files(context.root) if not ROUTINES_WORKFLOW.fullmatch(file.path)]
    except UsageError as error:
        raise CannotCheckError("The workflow file could not be read.") from error
    if not files:
        raise CannotCheckError("There is no workflow file for triage here.")
    return files


def our_workflows(workflows: list[Json]) -> dict[str, Json]:
    ours = (item for item in workflows if _OUR_WORKFLOW.fullmatch(item["path"]))
    return {item["path"]: item for item in ours if item["state"] != "deleted"}


def check_workflow(context: DoctorContext) -> CheckResult:
    if skipped := result_without_actions(context):
        return skipped
    page = f"{context.web_url}/actions"
    files = workflow_files(context.root)
    if sourceless := [file.path for file in files if _NO_SOURCE in file.text]:
        remedy = "Run `dawnpatrol init --source URL@COMMIT`."
        return problem(f"{sourceless[0]} has no source to install dawnpatrol from, so every run fails.", remedy)
    here = [file.path for file in files]
    if (workflows := context.workflows.or_none()) is None:
        if not here and context.repository.or_none():
            return problem("This checkout has no .github/workflows/dawnpatrol*.yml.", "Run `dawnpatrol init`.")
        context.repo_info.need()
        raise CannotCheckError("GitHub did not list the workflows: see `read access`.")
    on_github = our_workflows(workflows)
    for path, workflow in on_github.items():
        if workflow["state"] != "active":
            why = _WHY_DISABLED.get(workflow["state"], f"its state is {workflow['state']}")
            return problem(f"{path} does not run: {why}.", f"Enable it at {page}/workflows/{Path(path).name}")
    if unpushed := [path for path in here if path not in on_github]:
        return problem(f"GitHub does not know {unpushed[0]}.", "Commit it, and push it to the default branch.")
    if not on_github:
        return problem("There is no .github/workflows/dawnpatrol*.yml.", "Run `dawnpatrol init`.")
    return ok(f"Active on GitHub: {', '.join(on_github)}.")


def check_workflow_permissions(context: DoctorContext) -> CheckResult:
    if skipped := result_without_actions(context):
        return skipped
    files = needed_files(context)
    grants = [
        _mapping(job).get("permissions", file.content.get("permissions"))
        for file in files
        for job in _mapping(file.content.get("jobs")).values()
    ]
    lacking = min((_lacking(granted) for granted in grants), key=len, default=_lacking(None))
    may_write_actions = any(each == "write-all" or _mapping(each).get("actions") == "write" for each in grants)
    if not lacking and (config := context.config.or_none()) and config.rerun and not may_write_actions:
        return problem("The config has `rerun`, and no job grants `actions: write`.", "Run `dawnpatrol init` again.")
    if not lacking:
        return ok("A job in the workflow file grants its token all that triage needs.")
    remedy = f"Add {', '.join(lacking)} to the `permissions` of the jobs that plan and publish."
    if None in grants:
        return unknown("A job names no permissions, so the repository's default decides.", remedy)
    if not any(re.search(r"github\.token|secrets\.GITHUB_TOKEN", file.text) for file in files):
        return unknown("No job grants all that triage needs, but the workflow may use another token.", remedy)
    return problem("No job in the workflow file grants its token all that triage needs.", remedy)


def _lacking(granted: object) -> list[str]:
    levels = dict.fromkeys(_NEEDED, granted.removesuffix("-all")) if isinstance(granted, str) else _mapping(granted)
    return [f"`{name}: {level}`" for name, level in _NEEDED.items() if levels.get(name) not in (level, "write")]


def _paths(root: Path, named: re.Pattern[str]) -> list[str]:
    return sorted(filter(named.fullmatch, (str(path.relative_to(root)) for path in root.glob(".github/workflows/*"))))


def _read(root: Path, path: str) -> WorkflowFile:
    text, remedy = read_text(root / path, "workflow", _MAX_BYTES), "Fix it, or delete it and run `dawnpatrol init`."
    try:
        content = yaml.load(text, Loader=yaml.BaseLoader)  # Other loaders read the key `on` as True.
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UsageError(f"{path} is not valid YAML" + (f" at line {mark.line + 1}" if mark else ""), remedy) from error
    if not _mapping(content).keys() >= {"on", "jobs"}:
        raise UsageError(f"{path} is not a workflow: it needs `on` and `jobs`", remedy)
    return WorkflowFile(path, text, content)


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
