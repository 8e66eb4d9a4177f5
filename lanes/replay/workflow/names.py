"""Find a job or a step by the name that GitHub lists it under."""

import re
from collections import Counter
from collections.abc import Sequence

from lanes.replay.workflow.expressions import ExpressionError, split_template
from lanes.replay.workflow.job import Job

_MAX_STEP_NAME = 2_000
_TWIN_SUFFIX = re.compile(r" \([0-9a-f]{6}-[0-9]+\)$")
_REPEAT_SUFFIX = re.compile(r"(.*) \(([0-9]{1,4})\)", re.DOTALL)
_CUT_MARKS = ("...", "…")


def first_line(step_name: str) -> str:
    return re.split(r"[\r\n]", step_name.lstrip(), maxsplit=1)[0][:_MAX_STEP_NAME]


def find_job(jobs: Sequence[Job], name: str) -> Job | None:
    """Find a job by its listed name or its key. Of several that share a name, the first with no `needs` is taken."""
    for listed in (name, _TWIN_SUFFIX.sub("", name)):
        found = (
            [job for job in jobs if job.name == listed]
            or [job for job in jobs if _fits(job.name, listed)]
            or [job for job in jobs if any(_fits(pattern, listed) for pattern in job.other_names)]
        )
        if found:
            return min(found, key=lambda job: bool(job.needs))
    return None


def step_index(job: Job, name: str) -> int | None:
    """Find a step by its listed name, in which ` (2)` marks the second of that name. The runner's own give None."""
    seen: Counter[str] = Counter()
    for index, step in enumerate(job.steps):
        seen[step.name] += 1
        if name == (step.name if seen[step.name] == 1 else f"{step.name} ({seen[step.name]})"):
            return index
    if name.startswith(("Set up job", "Complete job", "Post ", "Pre ", "Initialize containers", "Stop containers")):
        return None
    repeat = _REPEAT_SUFFIX.fullmatch(name)
    for listed, number in [*([(repeat[1], int(repeat[2]))] if repeat else []), (name, 1)]:
        found = [index for index, step in enumerate(job.steps) if _fits(step.name, listed)] or [
            index for index, step in enumerate(job.steps) if _fits(first_line(step.written_name), listed)
        ]
        if 0 < number <= len(found):
            return found[number - 1]
    return None


def _fits(pattern: str, listed: str) -> bool:
    """Tell whether a listed name, which may be cut, fits a pattern whose expressions stand for any text."""
    try:
        parts = split_template(pattern.strip())[::2]
    except ExpressionError:
        parts = [pattern.strip()]
    listed = listed.strip()
    for mark in _CUT_MARKS:
        kept = listed.removesuffix(mark)
        if kept and kept != listed and (parts[0].startswith(kept) or (len(parts) > 1 and kept.startswith(parts[0]))):
            return True
    if len(parts) == 1 or not listed.startswith(parts[0]):
        return listed == parts[0]
    position = len(parts[0])
    for part in parts[1:-1]:
        position = listed.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return listed[position:].endswith(parts[-1])
