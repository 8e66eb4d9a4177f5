"""The machine that a job asks for, and what of it a replay cannot have."""

import re
from collections.abc import Iterator, Mapping

from lanes.replay.workflow.document import Table, items, table
from lanes.replay.workflow.expressions import Contexts
from lanes.replay.workflow.expressions.values import to_text
from lanes.replay.workflow.filling import filled
from lanes.replay.workflow.folders import TEMP, TOOLS

# GitHub's larger runners, and those of services that copy its image, have the image's name within theirs.
_HOSTED_UBUNTU = re.compile(
    r"((blacksmith|buildjet|depot|warp)-(\d+vcpu-)?)?ubuntu-(latest|slim|\d\d\.?\d\d)(?!.*gpu).*"
)


def runner_labels(spec: Table, contexts: Contexts) -> tuple[str, ...]:
    runs_on = filled(spec.get("runs-on"), contexts)
    if isinstance(runs_on, Mapping):
        runs_on = [*items(runs_on.get("group")), *items(runs_on.get("labels"))]
    return tuple(filter(None, map(to_text, items(runs_on))))


def runner_context(labels: tuple[str, ...]) -> Table:
    text = " ".join(labels).lower()
    system = "Windows" if re.search(r"windows|\bwin\b", text) else "macOS" if "macos" in text else "Linux"
    is_arm = re.search(r"\barm(64)?\b|aarch64", text)
    about = {"name": "replay", "environment": "github-hosted", "temp": str(TEMP), "tool_cache": str(TOOLS)}
    return {"os": system, "arch": "ARM64" if is_arm else "X64", **about}


def machine_needs(spec: Table, labels: tuple[str, ...], contexts: Contexts) -> Iterator[str]:
    runner = runner_context(labels)
    if runner["os"] != "Linux":
        yield str(runner["os"])
    elif not labels:
        yield "a runner that is chosen when the workflow runs"
    elif not all(_HOSTED_UBUNTU.fullmatch(label.lower()) for label in labels):
        yield f"a self-hosted runner ({', '.join(labels)})"
    elif runner["arch"] != "X64":
        yield "an Arm machine"
    if _has_image(spec.get("container"), contexts):
        yield "a container"
    services = spec.get("services")
    for name, service in table(filled(services, contexts) if isinstance(services, str) else services).items():
        if _has_image(service, contexts):
            yield f"the service {name}"


def _has_image(container: object, contexts: Contexts) -> bool:
    """An image that a matrix leaves empty means none. One that another job names is unknown here, and counts."""
    value = filled(container, contexts)
    image = table(container).get("image", container)
    is_named_later = re.search(r"\b(needs|vars|secrets)\.", to_text(image))
    return bool(value.get("image") if isinstance(value, Mapping) else value) or bool(is_named_later)
