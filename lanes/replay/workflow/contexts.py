"""What expressions see in a replay, and what is withheld from them."""

from collections.abc import Mapping

from lanes.replay.workflow.document import Table, items, table
from lanes.replay.workflow.expressions import references
from lanes.replay.workflow.folders import workspace_of

OTHER_JOB = "another job's output"
EVENT = "details of the event that started the run"
TOKEN = "a GitHub token"
INPUT = "an input that has no default"
SECRET = "the secret"

# What each event tells a run and a replay leaves out. The last two stand in where a job runs under none of the others.
_WITHHELD_BY_EVENT = {
    "push": ("event.head_commit", "event.commits", "event.before", "event.after", "event.pusher", "event.compare"),
    "schedule": ("event.schedule",),
    "workflow_dispatch": (),
    "merge_group": ("event.merge_group",),
    "pull_request": ("event.pull_request", "event.number", "event.action", "event.label", "base_ref", "head_ref"),
    "workflow_call": (),
}


def events_of(workflow: Table) -> list[str]:
    """List the workflow's events that a replay can stand for, the best first."""
    triggers = triggers_of(workflow)
    push = table(triggers.get("push")).keys()
    only_tags = push & {"tags", "tags-ignore"} and not push & {"branches", "branches-ignore"}
    return [event for event in _WITHHELD_BY_EVENT if event in triggers and not (event == "push" and only_tags)]


def triggers_of(workflow: Table) -> Table:
    return table(workflow.get("on")) or dict.fromkeys(map(str, items(workflow.get("on"))))


def default_inputs(workflow: Table, event: str) -> dict[str, object]:
    blanks: dict[str, object] = {"boolean": False, "number": 0}
    return {
        name: spec.get("default", blanks.get(str(spec.get("type")), next(iter(items(spec.get("options"))), "")))
        for name, spec in _declared_inputs(workflow, event).items()
    }


def withheld_under(workflow: Table, event: str) -> dict[str, str]:
    """Find the values that a run under this event has and a replay does not, each with its need."""
    declared = _declared_inputs(workflow, event).items()
    unset = [
        name for name, spec in declared if spec.get("required") is True and not spec.keys() & {"default", "options"}
    ]
    inputs = {f"{context}.{name}": INPUT for name in unset for context in ("inputs", "github.event.inputs")}
    return {f"github.{path}": EVENT for path in _WITHHELD_BY_EVENT[event]} | inputs


def _declared_inputs(workflow: Table, event: str) -> dict[str, Table]:
    return {name: table(spec) for name, spec in table(table(triggers_of(workflow).get(event)).get("inputs")).items()}


def github_context(event: str, repository: str, branch: str, commit: str, workflow: str, inputs: Table) -> Table:
    owner, _, name = repository.partition("/")
    about = {"name": name, "full_name": repository, "default_branch": branch, "fork": False, "owner": {"login": owner}}
    return {
        "event_name": "push" if event == "workflow_call" else event,
        "event": {"repository": about, **({"inputs": inputs} if event == "workflow_dispatch" else {})},
        "repository": repository,
        "repository_owner": owner,
        "ref": f"refs/heads/{branch}",
        "ref_name": branch,
        "ref_type": "branch",
        "sha": commit,
        "workflow": workflow,
        "workspace": str(workspace_of(repository)),
        "server_url": "https://github.com",
        "api_url": "https://api.github.com",
        **dict.fromkeys(("run_id", "run_number", "run_attempt"), "1"),
        **dict.fromkeys(("token", "actor", "triggering_actor", "head_ref", "base_ref"), ""),
    }


def withheld_in(text: str, withheld: Mapping[str, str]) -> list[str]:
    """Name what the expressions in a text read and a replay leaves empty."""
    return [need for path in references(text) if (need := need_for(path, withheld))]


def withheld_values(context: str, values: Mapping[str, str], withheld: Mapping[str, str]) -> dict[str, str]:
    """Find the values of an `env` or `with` that a replay cannot fill in, each with the first thing it needs."""
    return {f"{context}.{key}": found[0] for key, text in values.items() if (found := withheld_in(text, withheld))}


def need_for(path: str, withheld: Mapping[str, str]) -> str | None:
    """Name what it would take to know the value at a path, if a replay leaves it empty."""
    context, _, rest = path.partition(".")
    lowered = path.lower()
    if lowered in ("github.token", "secrets.github_token"):
        return TOKEN
    if context == "secrets":
        return f"{SECRET} {rest or '*'}"
    if context == "vars":
        return f"the repository variable {rest or '*'}"
    if context == "needs":
        return OTHER_JOB
    return next((need for key, need in withheld.items() if f"{lowered}.".startswith(f"{key.lower()}.")), None)
