"""Find the project's CI workflows, whose failure can start ours."""

from pathlib import Path

import yaml

from gateways.errors import UsageError
from gateways.files import read_text
from state.config.project import MAX_CONFIG_BYTES, Config

WORKFLOWS = Path(".github/workflows")


def ci_workflow_names(root: Path, config: Config) -> list[str]:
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
        if ("push" in events or "schedule" in events) and config.watches("workflows", name, path.name):
            names.add(name)
    return sorted(names)
